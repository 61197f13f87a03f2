/* Zip archives, read from memory by libzip. */
#ifndef ITL_FORMATS_ZIP_ARCHIVE_H
#define ITL_FORMATS_ZIP_ARCHIVE_H

#include "runtime/core/arena.h"

typedef struct {
    const char *name; /* without any folder */
    char *data;       /* ended by a zero */
    size_t size;
} itl_archive_member;

typedef struct {
    size_t most_members, most_bytes; /* the limits, which the caller sets */
    itl_archive_member *members;
    size_t count;
} itl_archive;

/* Unpacks every file, and verifies its checksum. Folders and macOS's resource forks are left out.
 */
isitl_status itl_archive_unpack(const char *data, size_t size, itl_archive *archive,
                                itl_arena *arena, isitl_error *error);

#endif
