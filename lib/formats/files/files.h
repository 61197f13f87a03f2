/* Files as bytes. */
#ifndef ITL_FORMATS_FILES_FILES_H
#define ITL_FORMATS_FILES_FILES_H

#include "runtime/core/arena.h"

#include <isitl/file.h>

#include <limits.h>
#include <string.h>

/* Reads at most `limit` bytes, and ends them with a zero. */
isitl_status itl_file_read(const char *path, size_t limit, char **data, size_t *size,
                           itl_arena *arena, isitl_error *error);

/* The failure of a call to the system, with its reason. */
static inline isitl_status itl_file_failure(const char *action, const char *path, int reason,
                                            isitl_error *error)
{
    return ITL_FAIL(error, ISITL_ERROR_FILE, "cannot %s %s: %s", action, path, strerror(reason));
}

/* Fails, with the system's reason, unless the path is a file that can be read. */
isitl_status itl_file_check(const char *path, isitl_error *error);

bool itl_file_is_regular(const char *path);

/* The path of a file that another names, relative to that one's folder and perhaps as on
 * Windows. */
isitl_status itl_path_beside(const char *other, const char *name, char path[PATH_MAX],
                             isitl_error *error);

/* Up to `size` - 1 of a regular file's first bytes, and then a zero. Returns their number, which
 * is 0 for what cannot be read, and for a pipe, since looking into that would use it up. */
size_t itl_file_head(const char *path, char *head, size_t size);

/* Case does not count. */
bool itl_path_ends_with(const char *path, const char *ending);

/* A device, a pipe or an open descriptor: what is written to, and never replaced. */
bool itl_path_is_stream(const char *path);

isitl_status itl_file_check_writable(const char *path, isitl_error *error);
isitl_status itl_file_rename(const char *from, const char *to, isitl_error *error);

/* With any missing folders above it. */
isitl_status itl_folder_create(const char *folder, isitl_error *error);

/* False only if it is certain that there is none. */
bool itl_file_exists(const char *path);

/* Waits up to a minute for other processes. Making a folder is atomic even where file locks fail,
 * as on NFS and Lustre. */
isitl_status itl_lock_take(const char *path, char lock[PATH_MAX], isitl_error *error);
void itl_lock_release(const char *lock);

/* Past any UTF-8 byte-order mark. */
char *itl_skip_mark(char *text);

/* An atomic replacement of a file: it is written under a temporary name, and renamed at the end. */
typedef struct {
    const char *path;
    char target[PATH_MAX], temporary[PATH_MAX + 32]; /* empty for a device or a pipe */
    int file;
    uint64_t position;
} itl_output;

/* After a success, itl_output_end must follow. It passes on `status`, and keeps the file only if
 * that is a success. */
isitl_status itl_output_begin(itl_output *output, const char *path, isitl_error *error);
isitl_status itl_output_write(itl_output *output, uint64_t offset, const void *data, size_t size,
                              isitl_error *error);
isitl_status itl_output_end(itl_output *output, isitl_status status, isitl_error *error);

#endif
