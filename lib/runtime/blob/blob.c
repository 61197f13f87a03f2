#include "runtime/blob/blob.h"

#include "runtime/core/numeric.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "blobs are little-endian and are read in place"
#endif

enum {
    MAX_SECTIONS = 255
};

typedef struct {
    char tag[16];   /* padded with zeros */
    uint32_t flags; /* bit 0 is the itl_section_need; the others are written as 0 and ignored */
    uint32_t size;  /* without the padding */
    uint64_t checksum;
} table_entry;

typedef struct {
    char magic[8];
    uint64_t version, size;
    /* Of the rest of the header and the table. In format 1 it is of the rest of the blob. */
    uint64_t checksum;
    uint64_t section_count, zeros[3];
    table_entry table[];
} header;

_Static_assert(sizeof(header) == ITL_ALIGNMENT && sizeof(table_entry) == 32, "they are stored");

typedef enum {
    MEASURE,
    WRITE,
    READ,
    READ_FORMAT_1
} pass;

struct itl_layout {
    pass pass;
    itl_blob blob;
    uint64_t offset; /* of the next section, in every pass but READ */
    size_t count;    /* of the sections that were measured or written */
    bool damaged;    /* a core array is missing or has the wrong size */
    bool known[MAX_SECTIONS];
};

static header *header_of(itl_blob blob)
{
    return (header *)(void *)blob.bytes;
}

static uint64_t padded(uint64_t size)
{
    return (size + ITL_ALIGNMENT - 1) / ITL_ALIGNMENT * ITL_ALIGNMENT;
}

static size_t table_end(size_t section_count)
{
    return (size_t)padded(sizeof(header) + section_count * sizeof(table_entry));
}

/* A multiply-xorshift hash of the 64-bit words from `first` up to `size`. Each step is a bijection
 * of the state, so a change to any one word always changes the result. */
static uint64_t checksum(const char *bytes, size_t first, size_t size)
{
    uint64_t state = size;
    for (size_t at = first; at < size; at += sizeof state) {
        uint64_t word;
        memcpy(&word, bytes + at, sizeof word);
        state = (state ^ word) * 0x9e3779b97f4a7c15u;
        state ^= state >> 32;
    }
    return state;
}

static uint64_t header_checksum(itl_blob blob)
{
    const header *head = header_of(blob);
    return checksum(blob.bytes, offsetof(header, section_count),
                    head->version == 1 ? blob.size : table_end((size_t)head->section_count));
}

static void *find_section(itl_layout *layout, const char *tag, size_t *size)
{
    const header *head = header_of(layout->blob);
    size_t offset = table_end((size_t)head->section_count);
    for (size_t i = 0; i < head->section_count; i++) {
        const table_entry *entry = &head->table[i];
        if (!strcmp(entry->tag, tag)) {
            layout->known[i] = true;
            *size = entry->size;
            return *size ? layout->blob.bytes + offset : NULL;
        }
        offset += (size_t)padded(entry->size);
    }
    *size = 0;
    return NULL;
}

static void *next_section(itl_layout *layout, const char *tag, itl_section_need need, uint64_t size)
{
    if (!size)
        return NULL;
    if (layout->pass == WRITE) {
        table_entry *entry = &header_of(layout->blob)->table[layout->count];
        memcpy(entry->tag, tag, strlen(tag) + 1);
        entry->flags = need;
        entry->size = (uint32_t)size;
    }
    const uint64_t start = layout->offset;
    layout->count++;
    layout->offset += padded(size);
    return layout->offset <= layout->blob.size ? layout->blob.bytes + start : NULL;
}

void *itl_blob_array(itl_layout *layout, const char *tag, uint64_t count, size_t item_size)
{
    if (layout->pass != READ)
        return next_section(layout, tag, ITL_SECTION_REQUIRED, count * item_size);
    size_t size;
    void *array = find_section(layout, tag, &size);
    layout->damaged |= size != count * item_size;
    return array;
}

void *itl_blob_section(itl_layout *layout, const char *tag, itl_section_need need, size_t *size)
{
    if (layout->pass == READ)
        return find_section(layout, tag, size);
    if (layout->pass == READ_FORMAT_1)
        *size = 0;
    return next_section(layout, tag, need, *size);
}

static void *lay_out_description(const itl_blob_format *format, itl_layout *layout)
{
    return itl_blob_array(layout, "description", 1, format->description_size);
}

isitl_status itl_blob_create(const itl_blob_format *format, void *model, const void *description,
                             itl_blob *blob, itl_arena *arena, isitl_error *error)
{
    itl_layout layout = {.pass = MEASURE};
    lay_out_description(format, &layout);
    format->lay_out(model, (void *)description, &layout);
    const size_t count = layout.count;
    const uint64_t size = table_end(count) + layout.offset;
    if (size > ITL_MAX_BLOB_SIZE)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "the model would have over 2^28 bytes");
    ITL_NEW(blob->bytes, size, arena, error);
    blob->size = (size_t)size;

    header *head = header_of(*blob);
    *head = (header){.version = ITL_BLOB_VERSION, .size = size, .section_count = count};
    memcpy(head->magic, format->magic, sizeof head->magic);
    memcpy(blob->bytes + table_end(count), description, format->description_size);
    layout = (itl_layout){.pass = WRITE, .blob = *blob, .offset = table_end(count)};
    format->lay_out(model, lay_out_description(format, &layout), &layout);
    return ISITL_OK;
}

void itl_blob_write_checksums(itl_blob blob)
{
    header *head = header_of(blob);
    const char *section = blob.bytes + table_end((size_t)head->section_count);
    for (table_entry *entry = head->table; entry < head->table + head->section_count; entry++) {
        entry->checksum = checksum(section, 0, (size_t)padded(entry->size));
        section += padded(entry->size);
    }
    head->checksum = header_checksum(blob);
}

/* Whether the sections fill the blob exactly, and each has its checksum. */
static bool sections_intact(itl_blob blob)
{
    const header *head = header_of(blob);
    size_t offset = table_end((size_t)head->section_count);
    for (size_t i = 0; i < head->section_count; i++) {
        const table_entry *entry = &head->table[i];
        const uint64_t size = padded(entry->size);
        if (size > blob.size - offset || !ITL_TERMINATED(entry->tag) ||
            entry->checksum != checksum(blob.bytes + offset, 0, (size_t)size))
            return false;
        offset += (size_t)size;
    }
    return offset == blob.size;
}

static isitl_status check_integrity(const itl_blob_format *format, itl_blob blob,
                                    isitl_error *error)
{
    header head = {0};
    memcpy(&head, blob.bytes, ITL_MIN(blob.size, sizeof head));
    if (memcmp(head.magic, format->magic, sizeof head.magic) != 0)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "this is not a libisitl %s", format->name);
    if (head.version > ITL_BLOB_VERSION)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "the model has format %llu, and this library reads up to %d: upgrade it",
                        (unsigned long long)head.version, ITL_BLOB_VERSION);
    if (head.size != blob.size)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "the model has %zu bytes but should have %llu",
                        blob.size, (unsigned long long)head.size);
    const bool intact = head.version && blob.size % ITL_ALIGNMENT == 0 &&
                        head.section_count <= MAX_SECTIONS &&
                        table_end((size_t)head.section_count) <= blob.size &&
                        head.checksum == header_checksum(blob) &&
                        (head.version == 1 ? !head.section_count : sections_intact(blob));
    return intact ? ISITL_OK : ITL_BLOB_DAMAGED(error);
}

isitl_status itl_blob_open(const itl_blob_format *format, void *model, itl_blob blob,
                           isitl_error *error)
{
    ITL_TRY(check_integrity(format, blob, error));
    const header *head = header_of(blob);
    itl_layout layout = {
        .pass = head->version == 1 ? READ_FORMAT_1 : READ, .blob = blob, .offset = sizeof *head};
    void *description = lay_out_description(format, &layout);
    if (!description || layout.damaged || !format->description_valid(description))
        return ITL_BLOB_DAMAGED(error);
    format->lay_out(model, description, &layout);
    for (size_t i = 0; i < head->section_count; i++)
        if (!layout.known[i] && head->table[i].flags & ITL_SECTION_REQUIRED)
            return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                            "the model needs its section '%s', which this library does not know: "
                            "upgrade it",
                            head->table[i].tag);
    if (layout.damaged || (head->version == 1 && layout.offset != blob.size))
        return ITL_BLOB_DAMAGED(error);
    return ISITL_OK;
}

/* Format 1 has the same core arrays in the same order, so only the table is new. */
isitl_status itl_blob_migrate(const itl_blob_format *format, itl_blob *blob, itl_arena *arena,
                              isitl_error *error)
{
    if (header_of(*blob)->version != 1)
        return ISITL_OK;
    const char *arrays = blob->bytes + sizeof(header); /* of which the first is the description */
    const size_t size = blob->size - sizeof(header);
    char *scratch_model;
    ITL_NEW(scratch_model, ISITL_MODEL_MEMORY, arena, error);
    ITL_TRY(itl_blob_create(format, scratch_model, arrays, blob, arena, error));
    memcpy(blob->bytes + blob->size - size, arrays, size);
    itl_blob_write_checksums(*blob);
    return ISITL_OK;
}
