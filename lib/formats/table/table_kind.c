/* What a table of unknown purpose is for, and its columns as a caller sees them. */
#include "formats/table/columns.h"
#include "runtime/core/numeric.h"
#include "runtime/core/text.h"

isitl_status isitl_table_inspect(const isitl_context *context, const char *path,
                                 isitl_table **table, isitl_error *error)
{
    const char *keys[] = {[ITL_SETTING_COUNT] = "width",
                          "depth",
                          "keyhole_depth",
                          "length",
                          "file",
                          "x",
                          "temperature"};
    for (int i = 0; i < ITL_SETTING_COUNT; i++)
        keys[i] = itl_known_settings[i].name;
    return itl_table_open(context, path, &(itl_table_request){keys, ITL_LENGTH(keys)}, table,
                          error);
}

int32_t isitl_table_column_count(const isitl_table *table)
{
    return table ? table->column_count : 0;
}

static const itl_column *column_of(const isitl_table *table, int32_t column)
{
    return column >= 0 && column < isitl_table_column_count(table) ? &table->columns[column] : NULL;
}

const char *isitl_table_column_name(const isitl_table *table, int32_t column)
{
    return column_of(table, column) ? table->columns[column].name : NULL;
}

const char *isitl_table_column_unit(const isitl_table *table, int32_t column)
{
    return column_of(table, column) ? itl_column_symbol(&table->columns[column]) : NULL;
}

const char *isitl_table_column_meaning(const isitl_table *table, int32_t column)
{
    const itl_column *c = column_of(table, column);
    if (!c)
        return NULL;
    const itl_spellings *quantity = c->meaning.quantity;
    return quantity && itl_table_find_meaning(table, quantity->name) == column ? quantity->name
                                                                               : "";
}

/* Whether any column could be one of these quantities. */
static bool has(const isitl_table *table, const char *names)
{
    for (int32_t i = 0; i < isitl_table_column_count(table); i++) {
        const itl_meaning *meaning = &table->columns[i].meaning;
        if (meaning->rank && meaning->rank != ITL_AMBIGUOUS &&
            itl_name_among(meaning->quantity->name, names))
            return true;
    }
    return false;
}

isitl_table_kind isitl_table_identify(const isitl_table *table)
{
    if (has(table, "file"))
        return ISITL_TABLE_RUNS;
    if (has(table, "temperature") && has(table, "counts|ratio|intensity"))
        return ISITL_TABLE_CAMERA;
    if (has(table, "run") && has(table, "depth") && !has(table, "power"))
        return ISITL_TABLE_SECTIONS;
    if (has(table, "length|width|depth|keyhole_depth"))
        return ISITL_TABLE_TRACKS;
    if (has(table, "x") && has(table, "y") && has(table, "z"))
        return ISITL_TABLE_POINTS;
    for (int i = 0; i < ITL_SETTING_COUNT; i++)
        if (has(table, itl_known_settings[i].name))
            return ISITL_TABLE_SETTINGS;
    return ISITL_TABLE_UNKNOWN;
}
