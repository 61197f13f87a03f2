/* Whole files as bytes. isitl_file_replace is the other half. */
#ifndef ITL_IO_BYTES_H
#define ITL_IO_BYTES_H

#include "core/arena.h"

#include <isitl/file.h>

/* Reads at most `limit` bytes, and ends them with a zero. */
isitl_status itl_file_read(const char *path, size_t limit, char **data, size_t *size,
                           itl_arena *arena, isitl_error *error);

/* Fails, with the system's reason, unless the path is a file that can be read. */
isitl_status itl_file_check(const char *path, isitl_error *error);

/* Past any UTF-8 byte-order mark. */
char *itl_skip_mark(char *text);

#endif
