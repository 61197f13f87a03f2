/* A blob is the serialisation of a model: a header, a table of sections, and the sections, each
 * tagged, checksummed and aligned to 64 bytes so that it can be read in place. docs/formats.md
 * gives the bytes, and says how to add a section.
 *
 * Each kind of model lists its sections once, in its `lay_out` function. That function is run to
 * measure a new blob, to write its table, and to find the sections of a stored one. */
#ifndef ITL_RUNTIME_BLOB_BLOB_H
#define ITL_RUNTIME_BLOB_BLOB_H

#include "runtime/core/arena.h"

enum {
    ITL_BLOB_VERSION = 2,
    ITL_MAX_BLOB_SIZE = 1 << 28
};

typedef struct {
    char *bytes; /* written only between itl_blob_create and itl_blob_write_checksums */
    size_t size;
} itl_blob;

/* The state of one pass of a `lay_out` function over a blob. */
typedef struct itl_layout itl_layout;

/* A kind of model. */
typedef struct {
    char magic[9];
    const char *name; /* for messages */
    /* The description is the first section, and the sizes of the core arrays follow from it. */
    size_t description_size;
    /* Whether everything in a stored description that is used as a size or an index is in range. */
    bool (*description_valid)(const void *description);
    /* Points a model's members at their sections, with the two functions below. */
    void (*lay_out)(void *model, void *description, itl_layout *layout);
} itl_blob_format;

/* One of the core arrays, which every blob has unless `count` is 0. Format 1 had exactly these, in
 * the order of the calls and with no table, so the calls must be neither reordered nor added to.
 * Returns NULL for an empty array. */
void *itl_blob_array(itl_layout *layout, const char *tag, uint64_t count, size_t item_size);

/* What a library that does not know a section's tag is to do. */
typedef enum {
    ITL_SECTION_OPTIONAL = 0, /* skip the section, since its answers are right without it */
    ITL_SECTION_REQUIRED = 1  /* refuse the model */
} itl_section_need;

/* Any other section, which an older blob may lack. `tag` has up to 15 characters. A new blob gets a
 * section of `*size` bytes, or none for 0. For a stored blob, `*size` receives the size, which the
 * caller must check. Returns NULL if there is no such section. */
void *itl_blob_section(itl_layout *layout, const char *tag, itl_section_need need, size_t *size);

/* Makes a blob that has a copy of the description and zeros in the other sections, and points the
 * model into it. */
isitl_status itl_blob_create(const itl_blob_format *format, void *model, const void *description,
                             itl_blob *blob, itl_arena *arena, isitl_error *error);

/* Completes a new blob, once its sections are filled. */
void itl_blob_write_checksums(itl_blob blob);

/* Checks a stored blob of format 1 or 2, and points the model into it. A checksum detects
 * accidents but not a forged file, so the caller must still check any sizes and indices that lie
 * outside the description. */
isitl_status itl_blob_open(const itl_blob_format *format, void *model, itl_blob blob,
                           isitl_error *error);

/* Replaces a blob of format 1 by a copy in format 2, which lies in the arena. It leaves any other
 * alone. The blob must have passed itl_blob_open. */
isitl_status itl_blob_migrate(const itl_blob_format *format, itl_blob *blob, itl_arena *arena,
                              isitl_error *error);

#define ITL_BLOB_DAMAGED(error) \
    ITL_FAIL(error, ISITL_ERROR_FORMAT, "the model is damaged: restore it or train again")

static inline bool itl_within(int32_t value, int32_t low, int32_t high)
{
    return value >= low && value <= high;
}

#define ITL_TERMINATED(text) ((text)[sizeof(text) - 1] == 0)

#endif
