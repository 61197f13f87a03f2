#include "runtime/blob/blob.h"

#include "runtime/core/numeric.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "blobs are little-endian and are read in place"
#endif

typedef struct {
    char magic[8];
    uint64_t version, size, checksum; /* the checksum covers all that follows it */
} header;

/* Every step is a bijection of the state, so a change to any one word always changes the result. */
static uint64_t checksum(const char *blob, size_t size)
{
    uint64_t state = size;
    for (size_t at = sizeof(header); at < size; at += sizeof state) {
        uint64_t word;
        memcpy(&word, blob + at, sizeof word);
        state = (state ^ word) * 0x9e3779b97f4a7c15u;
        state ^= state >> 32;
    }
    return state;
}

void *itl_blob_take(itl_cursor *at, uint64_t count, size_t size)
{
    const uint64_t start = at->used;
    at->used += (count * size + ITL_ALIGNMENT - 1) / ITL_ALIGNMENT * ITL_ALIGNMENT;
    return at->blob ? at->blob + start : NULL;
}

void itl_blob_write_checksum(const itl_blob_format *format, char *blob, size_t size)
{
    header head = {.version = format->version, .size = size, .checksum = checksum(blob, size)};
    memcpy(head.magic, format->magic, sizeof head.magic);
    memcpy(blob, &head, sizeof head);
}

isitl_status itl_blob_check(const itl_blob_format *format, const void *blob, size_t size,
                            isitl_error *error)
{
    header head = {0};
    memcpy(&head, blob, ITL_MIN(size, sizeof head));
    if (memcmp(head.magic, format->magic, sizeof head.magic) != 0)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "this is not a libisitl %s", format->name);
    if (head.version > format->version)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "the model has format %llu, and this library reads up to %d: upgrade it",
                        (unsigned long long)head.version, (int)format->version);
    if (head.size != size || size < ITL_ALIGNMENT + format->description_size)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "the model has %zu bytes but should have %llu",
                        size, (unsigned long long)head.size);
    if (head.version != format->version || size % ITL_ALIGNMENT ||
        head.checksum != checksum(blob, size))
        return ITL_BLOB_DAMAGED(error);
    return ISITL_OK;
}
