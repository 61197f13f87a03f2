#include "io/bytes.h"

#include "core/numeric.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static isitl_status system_failure(const char *action, const char *path, int reason,
                                   isitl_error *error)
{
    return ITL_FAIL(error, ISITL_ERROR_FILE, "cannot %s %s: %s", action, path, strerror(reason));
}

isitl_status itl_file_check(const char *path, isitl_error *error)
{
    struct stat status;
    if (stat(path, &status) || access(path, R_OK))
        return system_failure("read", path, errno, error);
    return S_ISDIR(status.st_mode) ? system_failure("read", path, EISDIR, error) : ISITL_OK;
}

static isitl_status read_all(int file, const char *path, size_t limit, char **data, size_t *size,
                             itl_arena *arena, isitl_error *error)
{
    /* The size is only a first guess, since this may be a pipe. */
    struct stat status = {0};
    fstat(file, &status);
    size_t capacity = ITL_MIN((size_t)status.st_size, limit) + 2;
    ssize_t got = 1;
    if ((size_t)status.st_size <= limit)
        ITL_NEW(*data, capacity, arena, error);
    for (*size = 0; (size_t)status.st_size <= limit && got && *size <= limit;
         *size += ITL_MAX(got, 0)) {
        ITL_GROW(*data, *size + 1, capacity, arena, error);
        got = read(file, *data + *size, capacity - *size - 1);
        if (got < 0 && errno != EINTR)
            return system_failure("read", path, errno, error);
    }
    return got ? ITL_FAIL(error, ISITL_ERROR_FILE, "%s is larger than the limit of %zu MiB", path,
                          limit >> 20)
               : ISITL_OK;
}

isitl_status itl_file_read(const char *path, size_t limit, char **data, size_t *size,
                           itl_arena *arena, isitl_error *error)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return system_failure("read", path, errno, error);
    const isitl_status status = read_all(file, path, limit, data, size, arena, error);
    close(file);
    return status;
}

char *itl_skip_mark(char *text)
{
    return strncmp(text, "\xef\xbb\xbf", 3) ? text : text + 3;
}

/* Writes, syncs if asked, and closes. Returns 0 or the reason for failing. */
static int write_all(int file, const char *data, size_t size, bool sync)
{
    int reason = 0;
    while (size && !reason) {
        const ssize_t put = write(file, data, size);
        reason = put < 0 && errno != EINTR ? errno : 0;
        data += ITL_MAX(put, 0);
        size -= ITL_MAX(put, 0);
    }
    if (!reason && sync && fsync(file))
        reason = errno;
    return close(file) && !reason ? errno : reason;
}

/* `old` is the file that is there already, or NULL. Returns 0 or the reason for failing. */
static int write_and_rename(const char *path, const struct stat *old, const void *data, size_t size)
{
    char temporary[PATH_MAX + 32];
    int file = -1;
    for (int attempt = 0; file < 0; attempt++) {
        snprintf(temporary, sizeof temporary, "%s.%ld-%d.tmp", path, (long)getpid(), attempt);
        file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                    old ? old->st_mode & 0777 : 0666);
        if (file < 0 && (errno != EEXIST || attempt == 1000))
            return errno;
    }
    if (old)
        fchmod(file, old->st_mode & 0777);
    int reason = write_all(file, data, size, true);
    if (!reason && rename(temporary, path))
        reason = errno;
    if (reason)
        unlink(temporary);
    return reason;
}

isitl_status isitl_file_replace(const char *path, const void *data, size_t size, isitl_error *error)
{
    ITL_REQUIRE(path && *path && (data || !size), error);
    struct stat old;
    char target[PATH_MAX];
    int reason;
    if (stat(path, &old)) {
        reason = errno == ENOENT ? write_and_rename(path, NULL, data, size) : errno;
    } else if (S_ISREG(old.st_mode)) {
        /* A link is followed, and a file that is read-only stays as it is. */
        reason = realpath(path, target) && !access(target, W_OK)
                     ? write_and_rename(target, &old, data, size)
                     : errno;
    } else {
        const int device = open(path, O_WRONLY | O_CLOEXEC);
        reason = device < 0 ? errno : write_all(device, data, size, false);
    }
    return reason ? system_failure("write", path, reason, error) : ISITL_OK;
}
