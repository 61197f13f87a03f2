/* Replacing a file atomically: following its links, writing beside it, and renaming. */
#include "formats/files/files.h"
#include "runtime/core/numeric.h"
#include "runtime/core/text.h"

#include <errno.h>
#include <fcntl.h>

#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static int open_temporary(itl_output *output, const struct stat *old)
{
    for (int attempt = 0; output->file < 0; attempt++) {
        snprintf(output->temporary, sizeof output->temporary, "%s.%ld-%d.tmp", output->target,
                 (long)getpid(), attempt);
        output->file = open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                            old ? old->st_mode & 0777 : 0666);
        if (output->file < 0 && (errno != EEXIST || attempt == 1000))
            return errno;
    }
    if (old)
        fchmod(output->file, old->st_mode & 0777);
    return 0;
}

/* Where symbolic links lead, even if nothing is there yet. Returns 0, or the system's reason. */
static int follow_links(const char *path, char target[PATH_MAX])
{
    char link[PATH_MAX];
    if (!itl_text_copy(target, PATH_MAX, path))
        return ENAMETOOLONG;
    for (int hop = 0; hop < 40; hop++) {
        const ssize_t length = readlink(target, link, sizeof link);
        if (length < 0)
            return errno == EINVAL || errno == ENOENT ? 0 : errno;
        char *name = *link != '/' && strrchr(target, '/') ? strrchr(target, '/') + 1 : target;
        if (name + length >= target + PATH_MAX)
            return ENAMETOOLONG;
        memcpy(name, link, length);
        name[length] = 0;
    }
    return ELOOP;
}

/* Copies a path's folder, and returns its last name. */
static const char *split_path(const char *path, char folder[PATH_MAX])
{
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    snprintf(folder, PATH_MAX, "%.*s.", (int)(name - path), path);
    return name;
}

static bool is_same_node(const char *first, const char *second)
{
    struct stat a, b;
    return !stat(first, &a) && !stat(second, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

int32_t isitl_file_is_same(const char *first, const char *second)
{
    char targets[2][PATH_MAX], folders[2][PATH_MAX];
    if (!first || !second)
        return false;
    return is_same_node(first, second) ||
           (!follow_links(first, targets[0]) && !follow_links(second, targets[1]) &&
            !strcmp(split_path(targets[0], folders[0]), split_path(targets[1], folders[1])) &&
            is_same_node(folders[0], folders[1]));
}

/* The descriptor that a name such as /dev/stdout stands for, or -1. */
static int named_descriptor(const char *path)
{
    const char *number = !strncmp(path, "/dev/fd/", 8)          ? path + 8
                         : !strncmp(path, "/proc/self/fd/", 14) ? path + 14
                         : !strcmp(path, "/dev/stdout")         ? "1"
                         : !strcmp(path, "/dev/stderr")         ? "2"
                                                                : "";
    return *number && strlen(number) < 8 && !number[strspn(number, "0123456789")]
               ? (int)strtol(number, NULL, 10)
               : -1;
}

bool itl_path_is_stream(const char *path)
{
    struct stat status;
    return named_descriptor(path) >= 0 ||
           (!stat(path, &status) && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static isitl_status find_target(const char *path, char target[PATH_MAX], isitl_error *error)
{
    char folder[PATH_MAX];
    struct stat old;
    int reason = follow_links(path, target);
    split_path(target, folder);
    /* A file that is read-only stays as it is. */
    if (!reason && !stat(target, &old))
        reason = S_ISDIR(old.st_mode) ? EISDIR : access(target, W_OK) ? errno : 0;
    if (!reason && access(folder, W_OK))
        reason = errno;
    return reason ? itl_file_failure("write", path, reason, error) : ISITL_OK;
}

isitl_status itl_file_check_writable(const char *path, isitl_error *error)
{
    char target[PATH_MAX];
    return itl_path_is_stream(path) ? ISITL_OK : find_target(path, target, error);
}

isitl_status itl_output_begin(itl_output *output, const char *path, isitl_error *error)
{
    *output = (itl_output){.path = path, .file = -1};
    if (itl_path_is_stream(path)) {
        /* A descriptor may be a file that the shell appends to, and that must not be replaced. */
        const int descriptor = named_descriptor(path);
        output->file = descriptor >= 0 ? fcntl(descriptor, F_DUPFD_CLOEXEC, 0)
                                       : open(path, O_WRONLY | O_CLOEXEC);
        return output->file < 0 ? itl_file_failure("write", path, errno, error) : ISITL_OK;
    }
    struct stat old;
    ITL_TRY(find_target(path, output->target, error));
    const int reason = open_temporary(output, stat(output->target, &old) ? NULL : &old);
    return reason ? itl_file_failure("write", path, reason, error) : ISITL_OK;
}

isitl_status itl_file_rename(const char *from, const char *to, isitl_error *error)
{
    if (rename(from, to))
        return itl_file_failure("write", to, errno, error);
    /* The new name survives a power cut only once its folder is synced. Some file systems cannot
     * do that, and the file is in place either way. */
    char path[PATH_MAX];
    split_path(to, path);
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    return ISITL_OK;
}

isitl_status itl_output_write(itl_output *output, uint64_t offset, const void *data, size_t size,
                              isitl_error *error)
{
    /* A pipe cannot seek, and need not while the writes are in order. */
    if (offset != output->position &&
        lseek(output->file, (off_t)offset - (off_t)output->position, SEEK_CUR) < 0)
        return itl_file_failure("write", output->path, errno, error);
    output->position = offset + size;
    for (const char *rest = data; size;) {
        const ssize_t put = write(output->file, rest, size);
        if (put < 0 && errno != EINTR)
            return itl_file_failure("write", output->path, errno, error);
        rest += ITL_MAX(put, 0);
        size -= ITL_MAX(put, 0);
    }
    return ISITL_OK;
}

isitl_status itl_output_end(itl_output *output, isitl_status status, isitl_error *error)
{
    const bool staged = *output->temporary;
    int reason = !status && staged && fsync(output->file) ? errno : 0;
    if (close(output->file) && !reason)
        reason = errno;
    if (!status && reason)
        status = itl_file_failure("write", output->path, reason, error);
    if (!status && staged)
        status = itl_file_rename(output->temporary, output->target, error);
    if (status && staged)
        unlink(output->temporary);
    return status;
}

isitl_status isitl_file_replace(const char *path, const void *data, size_t size, isitl_error *error)
{
    ITL_REQUIRE(path && *path && (data || !size), error);
    itl_output output;
    ITL_TRY(itl_output_begin(&output, path, error));
    return itl_output_end(&output, itl_output_write(&output, 0, data, size, error), error);
}
