#include "formats/files/output.h"

#include "formats/text/number.h"
#include "runtime/core/numeric.h"
#include "runtime/core/text.h"

#include <stdarg.h>
#include <stdio.h>

struct isitl_output {
    itl_arena arena;
    itl_output file;
    bool open;
    isitl_status status; /* of the first write that failed */
    isitl_error cause;
    size_t used;
    char path[PATH_MAX], buffer[1 << 16];
};

static isitl_status open_output(isitl_output *output, const char *path, isitl_output_kind kind,
                                isitl_error *error)
{
    ITL_TRY(isitl_output_check(path, kind, error));
    itl_text_copy(output->path, sizeof output->path, path);
    ITL_TRY(itl_output_begin(&output->file, output->path, error));
    output->open = true;
    return ISITL_OK;
}

isitl_status isitl_output_create(const isitl_context *context, const char *path,
                                 isitl_output_kind kind, isitl_output **output, isitl_error *error)
{
    ITL_REQUIRE(output, error);
    *output = NULL;
    ITL_REQUIRE(context, error);
    isitl_output *made = itl_handle_create(context, sizeof *made);
    ITL_HAND_OVER(made, open_output(made, path, kind, error), output, error);
}

static void write_through(isitl_output *output, const void *data, size_t size)
{
    if (output->status == ISITL_OK)
        output->status =
            itl_output_write(&output->file, output->file.position, data, size, &output->cause);
}

static void flush(isitl_output *output)
{
    write_through(output, output->buffer, output->used);
    output->used = 0;
}

void itl_put(isitl_output *output, const void *data, size_t size)
{
    if (size > sizeof output->buffer - output->used)
        flush(output);
    if (size > sizeof output->buffer) {
        write_through(output, data, size);
    } else if (size) {
        memcpy(output->buffer + output->used, data, size);
        output->used += size;
    }
}

void itl_put_text(isitl_output *output, const char *text)
{
    itl_put(output, text, strlen(text));
}

void itl_put_format(isitl_output *output, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    itl_put_text(output, text);
}

void itl_put_number(isitl_output *output, double value, int digits, char after)
{
    char text[ITL_NUMBER_TEXT];
    const size_t length = strlen(itl_number_text(value, digits, text));
    text[length] = after;
    itl_put(output, text, length + 1);
}

static isitl_status first_failure(const isitl_output *output, isitl_error *error)
{
    if (output->status != ISITL_OK && error)
        *error = output->cause;
    return output->status;
}

isitl_status isitl_output_write(isitl_output *output, const void *data, size_t size,
                                isitl_error *error)
{
    ITL_REQUIRE(output && output->open && (data || !size), error);
    itl_put(output, data, size);
    return first_failure(output, error);
}

isitl_status isitl_output_finish(isitl_output *output, isitl_error *error)
{
    ITL_REQUIRE(output && output->open, error);
    flush(output);
    output->open = false;
    return itl_output_end(&output->file, first_failure(output, error), error);
}

void isitl_output_destroy(isitl_output *output)
{
    if (!output)
        return;
    if (output->open)
        itl_output_end(&output->file, ISITL_ERROR_CANCELLED, NULL);
    itl_arena_free(&output->arena);
}

isitl_status itl_output_close(isitl_output *output, isitl_status status, isitl_error *error)
{
    status = status ? status : isitl_output_finish(output, error);
    isitl_output_destroy(output);
    return status;
}
