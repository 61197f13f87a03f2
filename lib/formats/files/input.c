#include "formats/files/input.h"

#include "formats/files/files.h"
#include "runtime/core/numeric.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static isitl_status run(itl_input *input, itl_input_fn body, void *user, itl_arena *arena,
                        isitl_error *error)
{
    struct stat status;
    if (fstat(input->file, &status) || !S_ISREG(status.st_mode))
        return ITL_FAIL(error, ISITL_ERROR_FILE,
                        "this must be an ordinary file, not a pipe or a device");
    input->size = status.st_size;
    ITL_NEW(input->window, ITL_INPUT_WINDOW + 1, arena, error);
    const isitl_status outcome = body(input, user, error);
    return input->failure ? ITL_FAIL(error, ISITL_ERROR_FILE, "it cannot be read: %s",
                                     strerror(input->failure))
                          : outcome;
}

isitl_status itl_input_read(const isitl_context *context, const char *path, itl_input_fn body,
                            void *user, isitl_error *error)
{
    ITL_TRY(itl_file_check(path, error));
    itl_input input = {open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    if (input.file < 0)
        return ITL_FAIL(error, ISITL_ERROR_FILE, "cannot read %s: %s", path, strerror(errno));
    itl_arena arena = itl_arena_on(context);
    const isitl_status status = itl_arena_end(&arena, run(&input, body, user, &arena, error));
    close(input.file);
    ITL_TRY_IN(status, error, "%s", path);
    return ISITL_OK;
}

size_t itl_input_refill(itl_input *input)
{
    input->end -= input->at;
    memmove(input->window, input->window + input->at, input->end);
    input->start += input->at;
    input->at = 0;
    while (input->end < ITL_INPUT_WINDOW && input->start + input->end < input->size) {
        const ssize_t got =
            pread(input->file, input->window + input->end, ITL_INPUT_WINDOW - input->end,
                  (off_t)(input->start + input->end));
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0) {
            input->failure = got ? errno : 0;
            input->size = input->start + input->end;
        }
        input->end += ITL_MAX(got, 0);
    }
    input->window[input->end] = 0;
    return input->end;
}

void itl_input_seek(itl_input *input, uint64_t offset)
{
    if (offset < input->start || offset > input->start + input->end) {
        input->start = offset;
        input->end = 0;
    }
    input->at = offset - input->start;
}

bool itl_input_copy(itl_input *input, void *bytes, size_t size)
{
    for (char *rest = bytes; size;) {
        const size_t ready = itl_input_ready(input, 1), some = ITL_MIN(ready, size);
        if (!some)
            return false;
        memcpy(rest, input->window + input->at, some);
        input->at += some;
        rest += some;
        size -= some;
    }
    return true;
}

bool itl_input_skip_space(itl_input *input)
{
    for (; itl_input_ready(input, 1); input->at++)
        if ((unsigned char)input->window[input->at] > ' ')
            return true;
    return false;
}

bool itl_input_line(itl_input *input, char *line, size_t size)
{
    const bool any = itl_input_ready(input, 1);
    size_t length = 0;
    while (itl_input_ready(input, 1)) {
        const char letter = input->window[input->at++];
        if (letter == '\n')
            break;
        if (letter != '\r' && length + 1 < size)
            line[length++] = letter;
    }
    line[length] = 0;
    return any;
}
