/* Saying how a table was read. */
#include "formats/table/columns.h"

#include "runtime/core/text.h"

#include <stdio.h>
#include <string.h>

/* An ignored column of numbers that may have been meant for the quantity, or NULL. */
static const itl_column *near_miss(const isitl_table *table, const itl_spellings *quantity)
{
    for (int32_t i = 0; quantity && quantity->unit && i < table->column_count; i++) {
        const itl_column *c = &table->columns[i];
        const itl_unit *unit = *c->symbol ? itl_unit_find(c->symbol) : NULL;
        if (c->role || c->given || (unit && strcmp(unit->si, quantity->unit) != 0) ||
            !itl_hints_at(c->name, quantity))
            continue;
        for (size_t row = 0; row < table->row_count; row++)
            if (itl_looks_numeric(itl_table_text(table, row, i)))
                return c;
    }
    return NULL;
}

isitl_status itl_table_lacks(const isitl_table *table, const char *name, const char *why,
                             isitl_error *error)
{
    const itl_column *near = near_miss(table, itl_quantity_named(name));
    char advice[200] = "";
    if (near)
        snprintf(advice, sizeof advice, "; if '%.100s' is the %s, rename it", near->name, name);
    return ITL_FAIL(error, ISITL_ERROR_DATA, "%s has no column named %s%s%s", table->path, name,
                    why, advice);
}

static void describe(const isitl_table *table, int32_t column, char *words, size_t size)
{
    const itl_column *c = &table->columns[column];
    const char *symbol = itl_column_symbol(c);
    char source[160] = "", unit[64] = "";
    if (!itl_same_name(c->name, c->role) || c->meaning.half)
        snprintf(source, sizeof source, " from %s'%.100s'", c->meaning.half ? "twice " : "",
                 c->name);
    if (c->unit && *symbol)
        snprintf(unit, sizeof unit, " in %s", symbol);
    else if (c->unit && table->row_count && itl_cell_has_unit(itl_table_text(table, 0, column)))
        snprintf(unit, sizeof unit, " in the cells' units");
    else if (c->unit && *c->unit)
        snprintf(unit, sizeof unit, " in %s (assumed)", c->unit);
    if (c->given)
        snprintf(words, size, "%s as given (%s)", c->role, c->fill);
    else
        snprintf(words, size, "%s%s%s", c->role, source, unit);
}

static void warn_of_absent(const isitl_table *table, const itl_spellings *quantity)
{
    const itl_column *near = near_miss(table, quantity);
    if (near)
        itl_note(table->arena.context, ISITL_NOTE_WARNING,
                 "%s: '%s' is not read as the %s%s; if it is that, head it '%s' with its unit",
                 table->path, near->name, itl_setting_find(quantity->name) < 0 ? "pool's " : "",
                 quantity->name, quantity->name);
    const int setting = itl_setting_find(quantity->name);
    if (setting >= 0 && table->settings_above >> setting & 1)
        itl_note(table->arena.context, ISITL_NOTE_WARNING,
                 "%s: the %s above the header is not read; give it as a column or an option",
                 table->path, quantity->name);
}

/* Whether a given value only fills in for one of the file's columns. */
static bool is_overridden(const isitl_table *table, const itl_column *given)
{
    for (const itl_column *c = table->columns; !c->given; c++)
        if (c->fill == given->fill)
            return true;
    return false;
}

isitl_status itl_table_report(const isitl_table *table, isitl_error *error)
{
    char read[640] = "", ignored[256] = "", words[256];
    size_t unlisted = 0;
    for (int32_t i = 0; i < table->column_count; i++) {
        const itl_column *c = &table->columns[i];
        if (c->given && !c->role)
            return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                            "%s is given, but it is not a setting that is used here", c->name);
        if (c->role && !(c->given && is_overridden(table, c))) {
            describe(table, i, words, sizeof words);
            itl_list_append(read, sizeof read, words);
        } else if (!c->role && *c->name) {
            snprintf(words, sizeof words, "'%.100s'", c->name);
            if (strlen(ignored) + strlen(words) + 3 < sizeof ignored)
                itl_list_append(ignored, sizeof ignored, words);
            else
                unlisted++;
        }
    }
    snprintf(words, sizeof words, " and %zu more", unlisted);
    itl_note(table->arena.context, ISITL_NOTE_READING, "%s: read %s%s%s%s", table->path, read,
             *ignored ? "; ignored " : "", ignored, unlisted ? words : "");
    for (size_t i = 0; i < table->absent_count; i++)
        warn_of_absent(table, table->absent[i]);
    return ISITL_OK;
}
