#include "formats/export/csv_writer.h"

#include "formats/files/output.h"
#include "formats/text/number.h"

#include <isitl/units.h>

#include <math.h>

static constexpr size_t longest_cell = 1 << 13;

struct itl_csv_writer {
    itl_csv_target target;
    isitl_output *output; /* NULL when writing to the callback */
    isitl_status status;  /* of the first write that failed */
    isitl_error cause;
    bool in_row;
    size_t used;
    char buffer[1 << 17];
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

size_t isitl_table_format_text(const char *text, char *cell, size_t size)
{
    if (!cell || !size)
        return 0;
    size_t length = 0, quotes = 0;
    bool quoted = false;
    for (; text && text[length]; length++) {
        quotes += text[length] == '"';
        quoted |= text[length] == ',' || text[length] == '\r' || text[length] == '\n' || quotes;
    }
    const bool formula = length && (*text == '=' || *text == '+' || *text == '-' || *text == '@' ||
                                    *text == '\t' || *text == '\r');
    char *at = cell;
    if (length + quotes + (quoted ? 2 : 0) + formula < size) {
        if (quoted)
            *at++ = '"';
        if (formula)
            *at++ = '\'';
        for (size_t i = 0; i < length; i++) {
            if (text[i] == '"')
                *at++ = '"';
            *at++ = text[i];
        }
        if (quoted)
            *at++ = '"';
    }
    *at = 0;
    return at - cell;
}

void itl_csv_text(itl_csv_writer *csv, const char *text)
{
    start_cell(csv);
    if (sizeof csv->buffer - csv->used < longest_cell)
        flush(csv);
    const size_t length = isitl_table_format_text(text, csv->buffer + csv->used, longest_cell);
    csv->used += length;
    if (!length && *text && csv->status == ISITL_OK)
        csv->status =
            ITL_FAIL(&csv->cause, ISITL_ERROR_DATA, "'%.40s...' is too long for a cell", text);
}

void itl_csv_number(itl_csv_writer *csv, double value, int digits)
{
    start_cell(csv);
    if (sizeof csv->buffer - csv->used < ITL_NUMBER_TEXT)
        flush(csv);
    if (!isnan(value))
        csv->used += isitl_number_format(value, digits, csv->buffer + csv->used, ITL_NUMBER_TEXT);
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
