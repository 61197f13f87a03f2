#include "runtime/model/model.h"
#include "surrogate/tables/model_columns.h"

#include <isitl/settings_table.h>

struct isitl_settings_table {
    itl_model_columns columns; /* it lies in the arena of their table */
};

static isitl_status hand_over(const itl_model_columns *columns, isitl_settings_table **table,
                              isitl_error *error)
{
    ITL_TRY(itl_model_columns_report(columns, error));
    ITL_NEW(*table, 1, &columns->table->arena, error);
    (*table)->columns = *columns;
    return ISITL_OK;
}

isitl_status isitl_settings_table_load(const isitl_model *model, const char *path,
                                       const char *const *given, int32_t given_count,
                                       isitl_settings_table **table, isitl_error *error)
{
    ITL_REQUIRE(table, error);
    *table = NULL;
    ITL_REQUIRE(model, error);
    itl_model_columns columns;
    isitl_status status =
        itl_model_columns_open(&columns, model, path, NULL, given, given_count, true, error);
    if (status == ISITL_OK)
        status = hand_over(&columns, table, error);
    if (status != ISITL_OK)
        isitl_table_destroy(columns.table);
    return status;
}

void isitl_settings_table_destroy(isitl_settings_table *table)
{
    if (table)
        isitl_table_destroy(table->columns.table);
}

int64_t isitl_settings_table_row_count(const isitl_settings_table *table)
{
    return table ? isitl_table_row_count(table->columns.table) : 0;
}

isitl_status isitl_settings_table_row(const isitl_settings_table *table, int64_t row,
                                      double *inputs, int32_t count, isitl_error *error)
{
    ITL_REQUIRE(table && inputs && row >= 0 && row < isitl_settings_table_row_count(table), error);
    const itl_model_columns *c = &table->columns;
    ITL_REQUIRE(count == isitl_model_input_count(c->model), error);
    isitl_status first = ISITL_OK;
    if (!itl_model_columns_select(c, (size_t)row)) {
        const char *own = isitl_model_material(c->model);
        first = ITL_FAIL(error, ISITL_ERROR_RANGE,
                         "%s, row %u: its alloy is %s, and the model is for %s", c->table->path,
                         c->table->rows[row].line, itl_table_text(c->table, (size_t)row, c->alloy),
                         *own ? own : "only one of the table's several");
    }
    for (int32_t i = 0; i < isitl_model_setting_count(c->model); i++) {
        double value;
        const isitl_status status =
            itl_model_columns_value(c, (size_t)row, i, &value, first ? NULL : error);
        first = first ? first : status;
        if (i < count)
            inputs[i] = value;
    }
    return first;
}
