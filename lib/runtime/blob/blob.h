/* What every blob shares: a header with a version and a checksum, and arrays aligned to 64
 * bytes. */
#ifndef ITL_RUNTIME_BLOB_BLOB_H
#define ITL_RUNTIME_BLOB_BLOB_H

#include "runtime/core/arena.h"

typedef struct {
    char magic[9];
    const char *name; /* for messages */
    uint64_t version;
    size_t description_size; /* which follows the header */
} itl_blob_format;

typedef struct {
    char *blob;    /* NULL while only measuring */
    uint64_t used; /* starts at ITL_ALIGNMENT, past the header */
} itl_cursor;

/* The place of the next array. */
void *itl_blob_take(itl_cursor *at, uint64_t count, size_t size);

void itl_blob_write_checksum(const itl_blob_format *format, char *blob, size_t size);

/* After this, the description at ITL_ALIGNMENT may be read. A checksum guards against accidents,
 * not against a file that was made to do harm, so sizes and indices are still to be checked. */
isitl_status itl_blob_check(const itl_blob_format *format, const void *blob, size_t size,
                            isitl_error *error);

#define ITL_BLOB_DAMAGED(error) \
    ITL_FAIL(error, ISITL_ERROR_FORMAT, "the model is damaged: restore it or train again")

static inline bool itl_within(int32_t value, int32_t low, int32_t high)
{
    return value >= low && value <= high;
}

#define ITL_TERMINATED(text) ((text)[sizeof(text) - 1] == 0)

#endif
