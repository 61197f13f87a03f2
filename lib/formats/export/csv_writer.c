#include "formats/export/csv_writer.h"

#include "formats/files/output.h"
#include "formats/text/number.h"

#include <math.h>
#include <string.h>

struct itl_csv_writer {
    itl_csv_target target;
    isitl_output *output; /* NULL when writing to the callback */
    isitl_status status;  /* of the first write that failed */
    isitl_error cause;
    bool in_row;
    size_t used;
    char buffer[1 << 16];
};

static void flush(itl_csv_writer *csv)
{
    if (csv->status == ISITL_OK && csv->output)
        csv->status = isitl_output_write(csv->output, csv->buffer, csv->used, &csv->cause);
    else if (csv->status == ISITL_OK && csv->target.write(csv->target.user, csv->buffer, csv->used))
        csv->status = ITL_FAIL(&csv->cause, ISITL_ERROR_FILE, "cannot write the table of results");
    csv->used = 0;
}

static void put_character(itl_csv_writer *csv, char character)
{
    if (csv->used == sizeof csv->buffer)
        flush(csv);
    csv->buffer[csv->used++] = character;
}

static void start_cell(itl_csv_writer *csv)
{
    if (csv->in_row)
        put_character(csv, ',');
    csv->in_row = true;
}

void itl_csv_text(itl_csv_writer *csv, const char *text)
{
    const bool quoted = strpbrk(text, ",\"\r\n") != nullptr;
    start_cell(csv);
    if (quoted)
        put_character(csv, '"');
    if (*text && strchr("=+-@\t\r", *text))
        put_character(csv, '\'');
    for (; *text; text++) {
        if (*text == '"')
            put_character(csv, '"');
        put_character(csv, *text);
    }
    if (quoted)
        put_character(csv, '"');
}

void itl_csv_number(itl_csv_writer *csv, double value, int digits)
{
    start_cell(csv);
    if (sizeof csv->buffer - csv->used < ITL_NUMBER_TEXT)
        flush(csv);
    if (!isnan(value))
        csv->used += strlen(itl_number_text(value, digits, csv->buffer + csv->used));
}

static isitl_status first_failure(const itl_csv_writer *csv, isitl_error *error)
{
    if (csv->status != ISITL_OK && error)
        *error = csv->cause;
    return csv->status;
}

isitl_status itl_csv_end_row(itl_csv_writer *csv, isitl_error *error)
{
    put_character(csv, '\n');
    csv->in_row = false;
    return first_failure(csv, error);
}

static isitl_status write_rows(itl_csv_writer *csv, itl_csv_rows_fn put_rows, const void *source,
                               isitl_error *error)
{
    ITL_TRY(put_rows(csv, source, error));
    flush(csv);
    return first_failure(csv, error);
}

isitl_status itl_csv_write(const isitl_context *context, itl_csv_target target,
                           itl_csv_rows_fn put_rows, const void *source, isitl_error *error)
{
    itl_arena arena = itl_arena_on(context);
    itl_csv_writer *csv;
    ITL_NEW(csv, 1, &arena, error);
    csv->target = target;
    if (!target.path)
        return itl_arena_end(&arena, write_rows(csv, put_rows, source, error));
    isitl_status status =
        isitl_output_create(context, target.path, ISITL_OUTPUT_RESULTS, &csv->output, error);
    if (status == ISITL_OK)
        status = itl_output_close(csv->output, write_rows(csv, put_rows, source, error), error);
    return itl_arena_end(&arena, status);
}
