#include "formats/files/files.h"

#include "runtime/core/numeric.h"
#include "runtime/core/text.h"

#include <errno.h>
#include <fcntl.h>

#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

isitl_status itl_file_check(const char *path, isitl_error *error)
{
    struct stat status;
    if (stat(path, &status) || access(path, R_OK))
        return itl_file_failure("read", path, errno, error);
    return S_ISDIR(status.st_mode) ? itl_file_failure("read", path, EISDIR, error) : ISITL_OK;
}

bool itl_file_is_regular(const char *path)
{
    struct stat status;
    return !stat(path, &status) && S_ISREG(status.st_mode);
}

isitl_status itl_path_beside(const char *other, const char *name, char path[PATH_MAX],
                             isitl_error *error)
{
    const char *slash = strrchr(other, '/');
    const int folder = *name == '/' || !slash ? 0 : (int)(slash - other) + 1;
    if (!*name || snprintf(path, PATH_MAX, "%.*s%s", folder, other, name) >= PATH_MAX)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "its file is %s",
                        *name ? "too long a name" : "empty");
    for (char *letter = path + folder; *letter; letter++)
        *letter = (char)(*letter == '\\' ? '/' : *letter);
    return ISITL_OK;
}

isitl_status itl_folder_create(const char *folder, isitl_error *error)
{
    char path[PATH_MAX];
    for (size_t end = 1; end <= strlen(folder); end++) {
        if (folder[end] && folder[end] != '/')
            continue;
        snprintf(path, sizeof path, "%.*s", (int)end, folder);
        if (mkdir(path, 0777) && errno != EEXIST)
            return itl_file_failure("create", path, errno, error);
    }
    return ISITL_OK;
}

size_t itl_file_head(const char *path, char *head, size_t size)
{
    FILE *file = itl_file_is_regular(path) ? fopen(path, "rbe") : NULL;
    const size_t length = file ? fread(head, 1, size - 1, file) : 0;
    if (file)
        fclose(file);
    head[length] = 0;
    return length;
}

bool itl_path_ends_with(const char *path, const char *ending)
{
    return strlen(path) >= strlen(ending) &&
           itl_same_letters(path + strlen(path) - strlen(ending), ending);
}

bool itl_file_exists(const char *path)
{
    return !access(path, F_OK) || errno != ENOENT;
}

isitl_status itl_lock_take(const char *path, char lock[PATH_MAX], isitl_error *error)
{
    if (snprintf(lock, PATH_MAX, "%s.lock", path) >= PATH_MAX)
        return itl_file_failure("write", path, ENAMETOOLONG, error);
    for (int attempt = 0; mkdir(lock, 0777); attempt++) {
        if (errno != EEXIST)
            return itl_file_failure("write", path, errno, error);
        if (attempt == 3000)
            return ITL_FAIL(error, ISITL_ERROR_FILE,
                            "%s has been locked for a minute: if no job is writing it, remove %s",
                            path, lock);
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    }
    return ISITL_OK;
}

void itl_lock_release(const char *lock)
{
    rmdir(lock);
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
            return itl_file_failure("read", path, errno, error);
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
        return itl_file_failure("read", path, errno, error);
    const isitl_status status = read_all(file, path, limit, data, size, arena, error);
    close(file);
    return status;
}

char *itl_skip_mark(char *text)
{
    return strncmp(text, "\xef\xbb\xbf", 3) ? text : text + 3;
}
