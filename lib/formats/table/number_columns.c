/* The general reader takes the start of the file, which settles the header, the units, the
 * separator and the decimal mark. The later rows are parsed in place as long as they are plain: no
 * quotes, no units, no remarks and no second decimal mark. Any other row could change the meaning
 * of earlier ones, so it sends the whole file to the general reader, as does every fault. */
#include "formats/table/number_columns.h"

#include "formats/files/files.h"
#include "formats/files/input.h"
#include "formats/table/table.h"
#include "formats/text/number.h"
#include "runtime/core/numeric.h"

typedef struct {
    itl_number_columns *columns;
    itl_arena *arena;
    const char *path;
    isitl_table *head;
    int32_t found[ITL_MOST_NUMBER_COLUMNS];         /* the table's column for each name */
    const itl_unit *units[ITL_MOST_NUMBER_COLUMNS]; /* NULL for SI */
    int16_t slots[ITL_MOST_COLUMNS];                /* the name of each column, or -1 */
    char mark;
    bool ends_text[256]; /* a cell that is not read is skipped up to one of these */
} reader;

static isitl_status reserve(reader *r, size_t rows, isitl_error *error)
{
    itl_number_columns *c = r->columns;
    double *moved =
        itl_reallocate(r->arena, c->values, c->row_count, rows, c->count * sizeof(double));
    if (!moved)
        return ITL_OUT_OF_MEMORY(error);
    c->values = moved;
    c->row_capacity = rows;
    return ISITL_OK;
}

static isitl_status read_cells(reader *r, const isitl_table *table, isitl_error *error)
{
    itl_number_columns *c = r->columns;
    for (int32_t i = 0; i < c->count; i++) {
        r->found[i] = isitl_table_find(table, c->names[i]);
        if (r->found[i] < 0)
            return ITL_FAIL(error, ISITL_ERROR_DATA, "%s has no column named %s", r->path,
                            c->names[i]);
    }
    c->row_count = 0;
    ITL_TRY(reserve(r, table->row_count, error));
    for (; c->row_count < table->row_count; c->row_count++)
        for (int32_t i = 0; i < c->count; i++)
            ITL_TRY(isitl_table_number(table, (int64_t)c->row_count, r->found[i], c->unit,
                                       &c->values[c->row_count * c->count + i], error));
    return ISITL_OK;
}

/* False if the head leaves a unit or the decimal mark in doubt. */
static bool learn_layout(reader *r)
{
    const isitl_table *head = r->head;
    if (head->row_count < ITL_RIVAL_ROWS || (head->decimal_comma && head->decimal_point) ||
        (head->decimal_comma && head->delimiter == ',') ||
        (head->delimiter == ';' && !head->decimal_comma && !head->decimal_point))
        return false;
    r->mark = head->decimal_comma ? ',' : '.';
    const char ends[] = {head->delimiter, head->decimal_comma ? '.' : ',', '"', '\r', '\n', 0};
    for (size_t i = 0; i < sizeof ends; i++)
        r->ends_text[(unsigned char)ends[i]] = true;
    memset(r->slots, -1, sizeof r->slots);
    for (int32_t i = 0; i < r->columns->count; i++) {
        const char *unit = r->columns->unit, *symbol = itl_cell_symbol(head, r->found[i], unit);
        r->slots[r->found[i]] = (int16_t)i;
        if (!*symbol || !strcmp(symbol, unit))
            continue;
        r->units[i] = itl_unit_find(symbol);
        if (!r->units[i] || strcmp(r->units[i]->si, unit) != 0)
            return false;
    }
    return true;
}

static const char *skip_spaces(const char *at)
{
    while (*at == ' ')
        at++;
    return at;
}

/* Returns the row's line break, or NULL if the row is not plain. A zero follows the text. */
static const char *parse_row(const reader *r, const char *at, const char *end, double *row)
{
    const int32_t width = r->head->column_count;
    const char delimiter = r->head->delimiter;
    if (r->slots[0] < 0 && itl_may_start_remark(*skip_spaces(at)))
        return nullptr;
    for (int32_t column = 0;; at++) {
        const int slot = r->slots[column];
        if (slot < 0) {
            while (!r->ends_text[(unsigned char)*at])
                at++;
        } else {
            const char *start = skip_spaces(at);
            double value;
            at = itl_parse_marked(start, end, r->mark, &value);
            if (!at || (value == 0 && itl_underflowed(start, at, r->mark)))
                return nullptr;
            row[slot] = r->units[slot] ? itl_unit_to_si(r->units[slot], value) : value;
            if (!isfinite(row[slot]))
                return nullptr;
            at = skip_spaces(at);
        }
        if (++column == width)
            return *at == '\n' || *at == '\r' || at == end ? at : nullptr;
        if (*at != delimiter)
            return nullptr;
    }
}

static isitl_status not_plain(void)
{
    return ISITL_ERROR_FORMAT;
}

static isitl_status read_plain_rows(reader *r, itl_input *input, isitl_error *error)
{
    itl_number_columns *c = r->columns;
    while (itl_input_ready(input, ITL_HEADER_BYTES)) {
        const char *at = input->window + input->at, *end = input->window + input->end;
        if (*at == '\n' || *at == '\r') {
            input->at++;
            continue;
        }
        if (c->row_count == c->row_capacity) { /* the rest is taken to be like what was read */
            const double rows =
                (double)c->row_count * (double)input->size / (double)itl_input_tell(input);
            ITL_TRY(reserve(r, (size_t)(1.05 * rows) + 1, error));
        }
        at = parse_row(r, at, end, c->values + c->row_count++ * c->count);
        if (!at || (at == end && input->start + input->end < input->size))
            return not_plain();
        input->at = at - input->window + (at < end);
    }
    return ISITL_OK;
}

static isitl_status read_stream(itl_input *input, void *user, isitl_error *error)
{
    reader *r = user;
    const size_t least = ITL_HEADER_BYTES + sizeof "\ufeff";
    if (itl_input_ready(input, ITL_INPUT_WINDOW) < 2 * least)
        return not_plain();
    input->at = least + strcspn(input->window + least, "\r\n");
    if (input->at == input->end)
        return not_plain();
    ITL_TRY(itl_table_parse(r->arena->context, r->path, input->window, input->at,
                            r->columns->names[0], &r->head, error));
    ITL_TRY(read_cells(r, r->head, error));
    return learn_layout(r) ? read_plain_rows(r, input, error) : not_plain();
}

isitl_status itl_number_columns_read(itl_number_columns *columns, const char *path,
                                     itl_arena *arena, isitl_error *error)
{
    ITL_REQUIRE(columns->count <= ITL_MOST_NUMBER_COLUMNS, error);
    reader r = {columns, arena, path};
    if (itl_file_is_regular(path)) {
        const isitl_status status = itl_input_read(arena->context, path, read_stream, &r, nullptr);
        isitl_table_destroy(r.head);
        if (status == ISITL_OK)
            return ISITL_OK;
        if (status == ISITL_ERROR_MEMORY)
            return ITL_OUT_OF_MEMORY(error);
    }
    isitl_table *table;
    ITL_TRY(isitl_table_load(arena->context, path, columns->names[0], &table, error));
    return itl_arena_end(&table->arena, read_cells(&r, table, error));
}
