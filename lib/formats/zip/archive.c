#include "formats/zip/archive.h"

#include <string.h>
#include <zip.h>

/* Deflate packs no tighter, so a larger claim is false and nothing is allocated for it. */
static constexpr size_t best_ratio = 1032;

static isitl_status read_member(zip_t *zip, const zip_stat_t *entry, char *data, isitl_error *error)
{
    zip_file_t *file = zip_fopen_index(zip, entry->index, 0);
    if (!file)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "%s", zip_strerror(zip));
    /* Asking for one more byte reaches the end, where the checksum is verified. */
    const bool whole = zip_fread(file, data, entry->size) == (zip_int64_t)entry->size &&
                       zip_fread(file, data + entry->size, 1) == 0;
    zip_fclose(file);
    return whole ? ISITL_OK : ITL_FAIL(error, ISITL_ERROR_FORMAT, "it is damaged");
}

static isitl_status unpack(zip_t *zip, size_t room, itl_archive *archive, itl_arena *arena,
                           isitl_error *error)
{
    const size_t count = (size_t)zip_get_num_entries(zip, 0);
    if (count > archive->most_members)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "it holds %zu files, and the limit is %zu",
                        count, archive->most_members);
    ITL_NEW(archive->members, count, arena, error);
    for (size_t i = 0; i < count; i++) {
        zip_stat_t entry;
        if (zip_stat_index(zip, i, 0, &entry))
            return ITL_FAIL(error, ISITL_ERROR_FORMAT, "file %zu: %s", i + 1, zip_strerror(zip));
        const char *slash = strrchr(entry.name, '/'), *base = slash ? slash + 1 : entry.name;
        if (!*base || !strncmp(base, "._", 2))
            continue;
        if (entry.size > room)
            return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                            "%s claims %llu bytes, which is more than the archive can hold or "
                            "takes it past the limit of %zu",
                            base, (unsigned long long)entry.size, archive->most_bytes);
        room -= entry.size;
        itl_archive_member *member = &archive->members[archive->count++];
        const size_t name_size = strlen(base) + 1;
        ITL_NEW(member->data, entry.size + 1 + name_size, arena, error);
        member->name = memcpy(member->data + entry.size + 1, base, name_size);
        member->size = entry.size;
        ITL_TRY_IN(read_member(zip, &entry, member->data, error), error, "%s", base);
    }
    return ISITL_OK;
}

isitl_status itl_archive_unpack(const char *data, size_t size, itl_archive *archive,
                                itl_arena *arena, isitl_error *error)
{
    zip_error_t cause;
    zip_error_init(&cause);
    zip_source_t *source = zip_source_buffer_create(data, size, 0, &cause);
    zip_t *zip = source ? zip_open_from_source(source, ZIP_RDONLY, &cause) : nullptr;
    const size_t room =
        size < archive->most_bytes / best_ratio ? size * best_ratio : archive->most_bytes;
    const isitl_status status =
        zip ? unpack(zip, room, archive, arena, error)
            : ITL_FAIL(error, ISITL_ERROR_FORMAT,
                       "it is not a whole zip archive, and may have been cut short (%s)",
                       zip_error_strerror(&cause));
    if (zip)
        zip_discard(zip);
    else
        zip_source_free(source);
    zip_error_fini(&cause);
    return status;
}
