#include "formats/table/columns.h"

#include "formats/text/number.h"
#include "runtime/core/numeric.h"
#include "runtime/core/text.h"

#include <stdio.h>

bool itl_is_blank(const char *text)
{
    if (*text >= '0' && *text <= '9')
        return false;
    return !text[strspn(text, " -")] ||
           itl_name_among(text, "NA|N/A|#N/A|n.a.|NaN|null|nd|n.d.|\u2013|\u2014|\u00a0");
}

bool itl_table_is_blank(const isitl_table *table, size_t row, int32_t column)
{
    return column < 0 ||
           (!table->columns[column].fill && itl_is_blank(itl_table_text(table, row, column)));
}

const char *itl_column_symbol(const itl_column *column)
{
    const itl_unit *unit =
        column->meaning.suffix ? column->meaning.suffix : itl_unit_find(column->symbol);
    return unit ? unit->symbol : column->symbol;
}

isitl_status itl_table_value(const isitl_table *table, size_t row, int32_t column, double *value,
                             isitl_error *error)
{
    return itl_table_value_as(table, row, column, &table->columns[column], value, error);
}

isitl_status itl_table_value_as(const isitl_table *table, size_t row, int32_t column,
                                const itl_column *as, double *value, isitl_error *error)
{
    const bool filled = as->fill && itl_is_blank(itl_table_text(table, row, column));
    ITL_TRY(filled ? isitl_quantity_parse(as->fill, as->unit, value, error)
                   : isitl_table_number(table, (int64_t)row, column, as->unit, value, error));
    *value *= as->meaning.half && !filled ? 2 : 1;
    return ISITL_OK;
}

bool itl_cell_has_unit(const char *cell)
{
    return itl_looks_numeric(cell) && cell[strspn(cell, "+-0123456789.,eE /\u00b1()")];
}

/* Drops advice that is for a number with no unit. */
static void advise_on_unit(isitl_error *error, const char *advice)
{
    char *old = error ? strstr(error->message, ITL_BARE_NUMBER_ADVICE) : NULL;
    if (old)
        snprintf(old, sizeof error->message - (size_t)(old - error->message), "%s", advice);
}

isitl_status itl_table_blame(const isitl_table *table, size_t row, int32_t column,
                             isitl_status status, isitl_error *error)
{
    if (status == ISITL_OK)
        return status;
    if (column >= 0 && itl_cell_has_unit(itl_table_text(table, row, column))) {
        advise_on_unit(error, "; check the cell's unit");
    } else if (column >= 0 && *itl_column_symbol(&table->columns[column])) {
        const itl_column *c = &table->columns[column];
        const char *symbol = itl_column_symbol(c),
                   *old = error ? strstr(error->message, ITL_BARE_NUMBER_ADVICE ", so if") : NULL;
        char advice[160];
        /* Under a heading in SI, the number in the message is the cell's, so its hint holds. */
        if (old && c->unit && !strcmp(symbol, c->unit))
            snprintf(advice, sizeof advice, "; its heading says %s%s", symbol,
                     old + strlen(ITL_BARE_NUMBER_ADVICE));
        else
            snprintf(advice, sizeof advice, "; check that the cell is in %s, as its heading says",
                     symbol);
        advise_on_unit(error, advice);
    }
    itl_error_prefix(error, "%s, row %u", table->path, table->rows[row].line);
    return status;
}

/* ---- Choosing ---- */

/* "layer" with 1, 2, 3 counts layers, and with 30 um or 3e-5 it is a thickness. */
static bool cells_settle_it(const isitl_table *table, int32_t column)
{
    const char *unit = table->columns[column].meaning.quantity->unit;
    bool any = false;
    for (size_t row = 0; row < table->row_count; row++) {
        const char *text = itl_table_text(table, row, column);
        double value;
        if (itl_is_blank(text))
            continue;
        if (itl_cell_number(table, text, "", unit, &value, NULL) ||
            !(itl_cell_has_unit(text) ||
              (!strcmp(unit, "m") && value <= itl_known_settings[ITL_SETTING_POWDER].high)))
            return false;
        any = true;
    }
    return any;
}

static itl_rank rank_of(const isitl_table *table, int32_t column, const char *name,
                        const char *unit)
{
    const itl_column *c = &table->columns[column];
    const itl_spellings *quantity = itl_quantity_named(name);
    if (!quantity)
        return itl_same_name(c->name, name)                                   ? ITL_PREFERRED
               : unit && !*c->symbol && itl_suffix_after(c->name, name, unit) ? ITL_ORDINARY
                                                                              : ITL_NO_MATCH;
    if (c->meaning.quantity != quantity)
        return ITL_NO_MATCH;
    if (c->meaning.rank != ITL_AMBIGUOUS || c->given)
        return c->meaning.rank;
    return cells_settle_it(table, column) ? ITL_FALLBACK : ITL_NO_MATCH;
}

typedef struct {
    int32_t best, rival; /* columns of the highest rank, or -1 */
    itl_rank rank;
} choice;

/* Among the file's own columns, or among the given ones. */
static choice choose(const isitl_table *table, const char *name, const char *unit, bool given)
{
    choice found = {-1, -1};
    for (int32_t i = 0; i < table->column_count; i++) {
        const itl_column *c = &table->columns[i];
        if (c->given != given || (c->role && !itl_same_setting(c->role, name)))
            continue;
        const itl_rank rank = rank_of(table, i, name, unit);
        if (rank > found.rank)
            found = (choice){i, -1, rank};
        else if (rank && rank == found.rank)
            found.rival = i;
    }
    return found;
}

int32_t itl_table_find_meaning(const isitl_table *table, const char *name)
{
    const choice found = choose(table, name, NULL, false);
    return found.rival < 0 ? found.best : -1;
}

static size_t count_blanks(const isitl_table *table, int32_t column)
{
    size_t blanks = 0;
    for (size_t row = 0; row < table->row_count; row++)
        blanks += itl_is_blank(itl_table_text(table, row, column));
    return blanks;
}

static isitl_status check_given(const itl_column *given, isitl_error *error)
{
    double value;
    if (given->unit && isitl_quantity_parse(given->fill, given->unit, &value, error)) {
        itl_error_prefix(error, "%s", given->name);
        return ISITL_ERROR_ARGUMENT;
    }
    const isitl_status status =
        given->unit ? isitl_setting_check(given->role, value, error) : ISITL_OK;
    if (status != ISITL_OK && itl_cell_has_unit(given->fill))
        advise_on_unit(error, "");
    return status;
}

/* A column wins over a given value, unless it only stands in for the quantity, as a layer does. */
static isitl_status settle(isitl_table *table, choice *own, int32_t given, isitl_error *error)
{
    itl_column *column = &table->columns[own->best];
    const itl_column *option = &table->columns[given];
    const isitl_context *context = table->arena.context;
    const size_t blanks = count_blanks(table, own->best);
    if (own->rank < ITL_ORDINARY && !itl_same_setting(column->name, option->role)) {
        itl_note(context, ISITL_NOTE_WARNING, "%s: the %s is %s as given, and not the column '%s'",
                 table->path, option->role, option->fill, column->name);
        own->best = given;
        return ISITL_OK;
    }
    if (!blanks && table->options_must_apply)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "%s is both an option and a column of %s",
                        option->role, table->path);
    column->fill = option->fill;
    if (blanks)
        itl_note(context, ISITL_NOTE_WARNING,
                 "%s: the given %s, %s, is used only in the %zu of %zu rows where '%s' is blank",
                 table->path, option->role, option->fill, blanks, table->row_count, column->name);
    else
        itl_note(context, ISITL_NOTE_WARNING,
                 "%s: the column '%s' overrides the given %s, %s, which is not used", table->path,
                 column->name, option->role, option->fill);
    return ISITL_OK;
}

static isitl_status fill_preheat(isitl_table *table, int32_t column, isitl_error *error)
{
    const size_t blanks = count_blanks(table, column);
    if (!blanks)
        return ISITL_OK;
    char *text;
    ITL_NEW(text, ITL_NUMBER_TEXT, &table->arena, error);
    table->columns[column].fill =
        itl_number_text(itl_known_settings[ITL_SETTING_PREHEAT].usual, 6, text);
    itl_note(table->arena.context, ISITL_NOTE_WARNING,
             "%s: the preheat is blank in %zu of %zu rows, and is taken there as room temperature, "
             "%s K",
             table->path, blanks, table->row_count, text);
    return ISITL_OK;
}

static void assign(itl_column *column, const char *name, const char *unit)
{
    column->role = name;
    column->unit = unit;
    /* Each cell looks up its column's unit, which is quickest by the plain symbol. */
    const itl_unit *stated = unit && *unit ? itl_unit_find(column->symbol) : NULL;
    if (stated && !strcmp(stated->si, unit))
        column->symbol = stated->symbol;
    if (!itl_quantity_named(name))
        column->meaning = (itl_meaning){
            .suffix = unit && !*column->symbol ? itl_suffix_after(column->name, name, unit) : NULL};
}

isitl_status itl_table_take(isitl_table *table, const char *name, const char *unit, int32_t *column,
                            isitl_error *error)
{
    choice own = choose(table, name, unit, false);
    const choice given = choose(table, name, unit, true);
    *column = -1;
    if (given.rival >= 0)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "%s is given twice", name);
    if (own.rival >= 0)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "%s has both '%s' (column %d) and '%s' (column %d), and either could be "
                        "the %s: remove or rename one",
                        table->path, table->columns[own.best].name, own.best + 1,
                        table->columns[own.rival].name, own.rival + 1, name);
    if (given.best >= 0) {
        assign(&table->columns[given.best], name, unit);
        ITL_TRY(check_given(&table->columns[given.best], error));
        ITL_TRY(own.best >= 0 ? settle(table, &own, given.best, error) : ISITL_OK);
    }
    *column = own.best >= 0 ? own.best : given.best;
    const itl_spellings *quantity = itl_quantity_named(name);
    if (*column < 0) {
        if (quantity && table->absent_count < ITL_MOST_ABSENT)
            table->absent[table->absent_count++] = quantity;
        return ISITL_OK;
    }
    assign(&table->columns[*column], name, unit);
    return itl_setting_find(name) == ITL_SETTING_PREHEAT && !table->columns[*column].fill
               ? fill_preheat(table, *column, error)
               : ISITL_OK;
}

int32_t itl_table_take_layer(isitl_table *table)
{
    for (int32_t i = 0; i < table->column_count; i++) {
        const itl_rank rank = rank_of(table, i, "powder", "m");
        if (rank != ITL_FALLBACK && rank != ITL_AMBIGUOUS)
            continue;
        if (!table->columns[i].role) {
            assign(&table->columns[i], "powder", "m");
            table->columns[i].role = "layer";
        }
        return i;
    }
    return -1;
}

isitl_status itl_table_curve(isitl_table *table, int32_t x_column, int32_t y_column, double **x,
                             double **y, isitl_error *error)
{
    const size_t count = table->row_count;
    if (count > 1 << 20)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "%s has %zu rows, and the limit is 2^20",
                        table->path, count);
    double (*rows)[2];
    ITL_NEW(rows, count, &table->arena, error);
    ITL_NEW(*x, count, &table->arena, error);
    ITL_NEW(*y, count, &table->arena, error);
    for (size_t row = 0; row < count; row++) {
        ITL_TRY(itl_table_value(table, row, x_column, &rows[row][0], error));
        ITL_TRY(itl_table_value(table, row, y_column, &rows[row][1], error));
    }
    qsort(rows, count, sizeof *rows, itl_compare_doubles);
    for (size_t row = 0; row < count; row++) {
        (*x)[row] = rows[row][0];
        (*y)[row] = rows[row][1];
    }
    return ISITL_OK;
}
