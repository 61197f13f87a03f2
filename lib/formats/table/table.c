/* Splitting a table into cells. The only file that sees libcsv. */
#include "formats/table/table.h"

#include "runtime/core/numeric.h"
#include "runtime/core/text.h"
#include "runtime/settings/units.h"

#include <csv.h>

typedef struct {
    isitl_table *table;
    size_t used, cell_count;
    itl_row row;
    int last_end;
    isitl_status status;
} splitter;

static isitl_status store_cell(splitter *s, const char *text, size_t size)
{
    isitl_table *table = s->table;
    ITL_GROW(table->cells, s->cell_count, table->cell_capacity, &table->arena, NULL);
    table->cells[s->cell_count++] = (uint32_t)s->used;
    if (size) {
        memcpy(table->text + s->used, text, size);
        s->row.count = (uint32_t)(s->cell_count - s->row.first);
    }
    table->text[s->used + size] = 0;
    s->used += size + 1;
    return ISITL_OK;
}

static void on_cell(void *text, size_t size, void *user)
{
    splitter *s = user;
    s->last_end = 0;
    if (s->status == ISITL_OK)
        s->status = store_cell(s, text, size);
}

static isitl_status store_row(splitter *s)
{
    isitl_table *table = s->table;
    ITL_GROW(table->rows, table->row_count, table->row_capacity, &table->arena, NULL);
    table->rows[table->row_count++] = s->row;
    return ISITL_OK;
}

static void on_row(int end, void *user)
{
    splitter *s = user;
    s->row.line += end != CSV_LF || s->last_end != CSV_CR;
    s->last_end = end;
    if (s->status == ISITL_OK && s->row.count)
        s->status = store_row(s);
    s->row.first = (uint32_t)s->cell_count;
    s->row.count = 0;
}

static int is_padding(unsigned char letter)
{
    return letter == ' ' || letter == '\t';
}

/* A quote that is never closed would swallow the rest of the table, so in the whole that fails. */
static isitl_status split(isitl_table *table, const char *data, size_t size,
                          unsigned char delimiter, bool whole, isitl_error *error)
{
    splitter *s = &(splitter){table};
    table->row_count = 0;
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, delimiter);
    csv_set_space_func(&parser, is_padding);
    if (csv_parse(&parser, data, size, on_cell, on_row, s) != size)
        s->status = ISITL_ERROR_MEMORY;
    csv_set_opts(&parser, whole ? CSV_STRICT | CSV_STRICT_FINI : 0);
    const int unclosed = csv_fini(&parser, on_cell, on_row, s);
    csv_free(&parser);
    if (s->status != ISITL_OK)
        return ITL_OUT_OF_MEMORY(error);
    return unclosed ? ITL_FAIL(error, ISITL_ERROR_FORMAT, "a quote in row %u is never closed",
                               s->row.line + 1)
                    : ISITL_OK;
}

isitl_status itl_table_split(isitl_table *table, const char *data, size_t size, char delimiter,
                             isitl_error *error)
{
    return split(table, data, size, delimiter, false, error);
}

isitl_status itl_table_split_whole(isitl_table *table, const char *data, size_t size,
                                   char delimiter, isitl_error *error)
{
    return split(table, data, size, delimiter, true, error);
}

itl_column itl_name_and_unit(char *text)
{
    itl_fold_letters(text);
    text += strspn(text, " #");
    char *end = text + strlen(text);
    while (end > text && strchr(" \r\n", end[-1]))
        *--end = 0;
    char *open = end == text      ? NULL
                 : end[-1] == ')' ? strrchr(text, '(')
                 : end[-1] == ']' ? strrchr(text, '[')
                                  : NULL;
    if (!open)
        return (itl_column){text, ""};
    char *symbol = open + 1 + strspn(open + 1, " ");
    for (*--end = 0; end > symbol && end[-1] == ' ';)
        *--end = 0;
    for (*open = 0; open > text && strchr(" _\r\n", open[-1]);)
        *--open = 0;
    return (itl_column){text, symbol};
}

bool itl_may_start_remark(char letter)
{
    return letter == '#' || letter == '%' || letter == '`' || letter == 't' || letter == 'T' ||
           letter == '\t';
}

/* "#3" in a full row is a label, and "#DIV/0!" a fault. */
bool itl_row_is_remark(const isitl_table *table, size_t row, int32_t columns)
{
    const char *first = itl_table_text(table, row, 0);
    if (!itl_may_start_remark(first[0]))
        return false;
    if (first[0] == '#' || first[0] == '%')
        return first[1] == ' ' || !first[1] || table->rows[row].count != (uint32_t)columns;
    return !strcmp(first, "```") || itl_same_letters(first, "total");
}

bool itl_row_is_units(const isitl_table *table, size_t row)
{
    bool units = false;
    for (int32_t column = 0; column < (int32_t)table->rows[row].count; column++) {
        char cell[32];
        itl_text_copy(cell, sizeof cell, itl_table_text(table, row, column));
        if (itl_looks_numeric(cell))
            return false;
        const itl_column parts = itl_name_and_unit(cell);
        units |= *itl_table_text(table, row, column) &&
                 itl_unit_find(*parts.name ? parts.name : parts.symbol);
    }
    return units;
}

const char *itl_row_unit(isitl_table *table, size_t row, int32_t column)
{
    if (!*itl_table_text(table, row, column))
        return "";
    const itl_column parts =
        itl_name_and_unit(table->text + table->cells[table->rows[row].first + column]);
    const char *symbol = *parts.name ? parts.name : parts.symbol;
    return strcmp(symbol, "-") ? symbol : "";
}

void isitl_table_destroy(isitl_table *table)
{
    if (table)
        itl_arena_free(&table->arena);
}

int64_t isitl_table_row_count(const isitl_table *table)
{
    return table ? (int64_t)table->row_count : 0;
}
