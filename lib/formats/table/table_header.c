/* Finding a table's header, and loading the table below it. */
#include "formats/files/files.h"
#include "formats/table/columns.h"
#include "runtime/core/numeric.h"
#include "runtime/core/text.h"

static constexpr size_t most_bytes = 1 << 30;

typedef struct {
    size_t row;
    uint32_t known, width; /* its cells that have a meaning, and all; 0 if there is no header */
} candidate;

static bool is_key(const itl_table_request *request, const itl_column *column)
{
    for (int32_t i = 0; i < request->key_count; i++)
        if (itl_same_setting(column->name, request->keys[i]) ||
            (request->key_unit &&
             itl_suffix_after(column->name, request->keys[i], request->key_unit)) ||
            (column->meaning.rank && column->meaning.rank != ITL_AMBIGUOUS &&
             column->meaning.quantity == itl_quantity_named(request->keys[i])))
            return true;
    return false;
}

/* Interprets a cell as a heading, without changing it. Only the result's `meaning` is valid
 * afterwards. */
static itl_column peek(const isitl_table *table, size_t row, int32_t column, char cell[128])
{
    itl_text_copy(cell, 128, itl_table_text(table, row, column));
    itl_column parts = itl_name_and_unit(cell);
    if (!itl_looks_numeric(parts.name))
        parts.meaning = itl_meaning_of(parts.name, parts.symbol);
    return parts;
}

/* Of the rows that have a key, the first that names the most quantities. So a line such as
 * "Power,200 W" above the header is not taken for it. */
static candidate find_header(const isitl_table *table, const itl_table_request *request)
{
    candidate best = {0};
    size_t end = table->row_count;
    for (size_t row = 0; row < end; row++) {
        candidate this = {row, 0, table->rows[row].count};
        bool keyed = false;
        for (int32_t column = 0; column < (int32_t)this.width; column++) {
            char cell[128];
            const itl_column parts = peek(table, row, column, cell);
            const bool key = is_key(request, &parts);
            keyed |= key;
            this.known += key || parts.meaning.rank > ITL_AMBIGUOUS;
        }
        if (keyed && !best.known)
            end = ITL_MIN(end, row + ITL_RIVAL_ROWS);
        best = keyed && this.known > best.known ? this : best;
    }
    return best;
}

/* The delimiter whose header names the most quantities, and then is the widest. */
static isitl_status find_delimiter(isitl_table *table, const char *data, size_t size,
                                   const itl_table_request *request, char *delimiter,
                                   isitl_error *error)
{
    candidate best = {0};
    for (const char *other = ";\t,"; *other; other++) {
        ITL_TRY(itl_table_split(table, data, ITL_MIN(size, ITL_HEADER_BYTES), *other, error));
        const candidate header = find_header(table, request);
        if (header.known > best.known ||
            (header.known == best.known && header.width > best.width)) {
            best = header;
            *delimiter = *other;
        }
    }
    if (best.width > ITL_MOST_COLUMNS)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "it has %u columns, and the limit is %d",
                        best.width, ITL_MOST_COLUMNS);
    if (!best.known)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "it needs a header with a column named %s, separated by commas, semicolons "
                        "or tabs, but it starts '%.*s'",
                        request->keys[0], (int)ITL_MIN(strcspn(data, "\r\n"), 100), data);
    return ISITL_OK;
}

/* Such as "Preheat,500 C" or "# spot: 80 um". */
static void find_settings_above(isitl_table *table, size_t header)
{
    for (size_t row = 0; row < header; row++) {
        char cell[128];
        itl_text_copy(cell, sizeof cell, itl_table_text(table, row, 0));
        cell[strcspn(cell, ":=")] = 0;
        const itl_column parts = itl_name_and_unit(cell);
        const itl_meaning meaning = itl_meaning_of(parts.name, parts.symbol);
        const int setting = meaning.rank ? itl_setting_find(meaning.quantity->name) : -1;
        table->settings_above |= setting < 0 ? 0 : 1u << setting;
    }
}

static isitl_status take_units(isitl_table *table, size_t row, isitl_error *error)
{
    for (int32_t i = 0; i < table->column_count; i++) {
        itl_column *column = &table->columns[i];
        const char *symbol = itl_row_unit(table, row, i);
        const itl_unit *suffix = itl_meaning_of(column->name, column->symbol).suffix;
        const char *stated = suffix ? suffix->symbol : column->symbol;
        const bool same = !strcmp(symbol, stated) ||
                          (itl_unit_find(symbol) && itl_unit_find(symbol) == itl_unit_find(stated));
        if (*symbol && *stated && !same)
            return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                            "%s is in %s by the header, but in %s by row %u", column->name, stated,
                            symbol, table->rows[row].line);
        column->symbol = *symbol && !*stated ? symbol : column->symbol;
    }
    return ISITL_OK;
}

/* Returns the first row of data in `*below`. */
static isitl_status read_header(isitl_table *table, size_t header, int32_t spare, size_t *below,
                                isitl_error *error)
{
    const itl_row *row = &table->rows[header];
    ITL_NEW(table->columns, (size_t)row->count + spare, &table->arena, error);
    table->column_count = (int32_t)row->count;
    for (int32_t i = 0; i < table->column_count; i++) {
        char *text = table->text + table->cells[row->first + i];
        for (char *at = text; (at = strpbrk(at, "\r\n"));)
            *at = ' ';
        table->columns[i] = itl_name_and_unit(text);
    }
    *below = header + 1;
    if (*below < table->row_count && itl_row_is_units(table, *below))
        ITL_TRY(take_units(table, (*below)++, error));
    for (itl_column *c = table->columns; c < table->columns + table->column_count; c++)
        c->meaning = itl_meaning_of(c->name, c->symbol);
    return ISITL_OK;
}

/* Keeps the rows from `first` on, without remarks. */
static isitl_status keep_data(isitl_table *table, size_t first, isitl_error *error)
{
    size_t kept = 0;
    for (size_t row = first; row < table->row_count; row++) {
        const itl_row *r = &table->rows[row];
        if (itl_row_is_remark(table, row, table->column_count))
            continue;
        if (r->count > (uint32_t)table->column_count)
            return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                            "row %u has %u cells and the header has %d: quote any cell that holds "
                            "the separator",
                            r->line, r->count, table->column_count);
        table->rows[kept++] = *r;
    }
    table->row_count = kept;
    return ISITL_OK;
}

static isitl_status parse(isitl_table *table, char *data, size_t size,
                          const itl_table_request *request, isitl_error *error)
{
    if (memchr(data, 0, size))
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "this is not UTF-8 text: save it as CSV UTF-8");
    const char *text = itl_skip_mark(data);
    size -= text - data;

    char delimiter = ',';
    ITL_NEW(table->text, size + 2, &table->arena, error);
    ITL_TRY(find_delimiter(table, text, size, request, &delimiter, error));
    ITL_TRY(itl_table_split_whole(table, text, size, delimiter, error));
    table->delimiter = delimiter;
    const candidate header = find_header(table, request);
    if (!header.known || header.width > ITL_MOST_COLUMNS)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "it needs a header of at most %d columns, with one named %s",
                        ITL_MOST_COLUMNS, request->keys[0]);
    size_t below;
    find_settings_above(table, header.row);
    ITL_TRY(read_header(table, header.row, request->given_count, &below, error));
    ITL_TRY(keep_data(table, below, error));
    itl_table_find_marks(table);
    return ISITL_OK;
}

static isitl_status copy_text(isitl_table *table, const char *text, char **copy, isitl_error *error)
{
    ITL_NEW(*copy, strlen(text) + 1, &table->arena, error);
    memcpy(*copy, text, strlen(text) + 1);
    return ISITL_OK;
}

static isitl_status add_given(isitl_table *table, const char *given, isitl_error *error)
{
    ITL_REQUIRE(given, error);
    char *name;
    ITL_TRY(copy_text(table, given, &name, error));
    char *equals = strrchr(name, '=');
    if (!equals || equals == name || !equals[1])
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "a given setting is NAME=VALUE, not '%s'",
                        given);
    *equals = 0;
    const itl_meaning meaning = itl_meaning_of(name, "");
    if (meaning.half)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "'%s' is a radius: give the diameter, as %s",
                        given, meaning.quantity->name);
    if (meaning.suffix)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "in '%s' the unit belongs with the value, as in %s=1%s", given,
                        meaning.quantity->name, meaning.suffix->symbol);
    table->columns[table->column_count++] =
        (itl_column){name, "", meaning, .fill = equals + 1, .given = true};
    return ISITL_OK;
}

static isitl_status load(isitl_table *table, const char *path, const itl_table_request *request,
                         isitl_error *error)
{
    char *data;
    size_t size;
    ITL_TRY(copy_text(table, path, &table->path, error));
    ITL_TRY(itl_file_read(path, most_bytes, &data, &size, &table->arena, error));
    ITL_TRY_IN(parse(table, data, size, request, error), error, "%s", path);
    itl_release(&table->arena, data);
    for (int32_t i = 0; i < request->given_count; i++)
        ITL_TRY(add_given(table, request->given[i], error));
    return ISITL_OK;
}

isitl_status itl_table_open(const isitl_context *context, const char *path,
                            const itl_table_request *request, isitl_table **table,
                            isitl_error *error)
{
    const char *const *given = request->given;
    const int32_t given_count = request->given_count;
    ITL_REQUIRE(table, error);
    *table = NULL;
    ITL_REQUIRE(context && path, error);
    ITL_REQUIRE(given_count >= 0 && given_count <= ITL_MOST_COLUMNS && (given || !given_count),
                error);
    isitl_table *made = itl_handle_create(context, sizeof *made);
    ITL_HAND_OVER(made, load(made, path, request, error), table, error);
}

/* A caller may ask for any column by name, so no two may have the same. */
static isitl_status check_names(const isitl_table *table, isitl_error *error)
{
    for (int32_t column = 0; column < table->column_count; column++) {
        const char *name = table->columns[column].name;
        const int32_t earlier = *name ? isitl_table_find(table, name) : column;
        if (earlier != column)
            return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                            "%s: columns %d (%s) and %d (%s) are the same thing: rename one",
                            table->path, earlier + 1, table->columns[earlier].name, column + 1,
                            name);
    }
    return ISITL_OK;
}

isitl_status isitl_table_load(const isitl_context *context, const char *path, const char *key,
                              isitl_table **table, isitl_error *error)
{
    ITL_REQUIRE(table, error);
    *table = NULL;
    ITL_REQUIRE(key && *key, error);
    isitl_table *made;
    ITL_TRY(itl_table_open(context, path, &(itl_table_request){&key, 1}, &made, error));
    ITL_HAND_OVER(made, check_names(made, error), table, error);
}

static isitl_status parse_named(isitl_table *table, const char *path, char *text, size_t size,
                                const char *key, isitl_error *error)
{
    ITL_TRY(copy_text(table, path, &table->path, error));
    ITL_TRY_IN(parse(table, text, size, &(itl_table_request){&key, 1}, error), error, "%s", path);
    return check_names(table, error);
}

isitl_status itl_table_parse(const isitl_context *context, const char *path, char *text,
                             size_t size, const char *key, isitl_table **table, isitl_error *error)
{
    isitl_table *made = itl_handle_create(context, sizeof *made);
    ITL_HAND_OVER(made, parse_named(made, path, text, size, key, error), table, error);
}

int32_t isitl_table_find(const isitl_table *table, const char *name)
{
    if (!table || !name)
        return -1;
    for (int32_t column = 0; column < table->column_count; column++)
        if (itl_same_setting(table->columns[column].name, name))
            return column;
    /* A caller that reads the cells would not know to double a radius. */
    const int32_t column = itl_table_find_meaning(table, name);
    return column >= 0 && table->columns[column].meaning.half ? -1 : column;
}
