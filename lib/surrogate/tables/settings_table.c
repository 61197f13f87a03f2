/* A table of settings: reading its rows, and predicting them all. */
#include "formats/export/csv_writer.h"
#include "runtime/model/model.h"
#include "runtime/pool/prediction.h"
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

static isitl_status load(const isitl_model *model, const char *path, const char *const *given,
                         int32_t given_count, bool of_parts, isitl_settings_table **table,
                         isitl_error *error)
{
    ITL_REQUIRE(table, error);
    *table = NULL;
    ITL_REQUIRE(model, error);
    itl_model_columns columns;
    isitl_status status =
        itl_model_columns_open(&columns, model, path, NULL, given, given_count, true, error);
    if (status == ISITL_OK && of_parts)
        status = itl_model_columns_take_part(&columns, error);
    if (status == ISITL_OK)
        status = hand_over(&columns, table, error);
    if (status != ISITL_OK)
        isitl_table_destroy(columns.table);
    return status;
}

isitl_status isitl_settings_table_load(const isitl_model *model, const char *path,
                                       const char *const *given, int32_t given_count,
                                       isitl_settings_table **table, isitl_error *error)
{
    return load(model, path, given, given_count, false, table, error);
}

isitl_status isitl_settings_table_load_parts(const isitl_model *model, const char *path,
                                             const char *const *given, int32_t given_count,
                                             isitl_settings_table **table, isitl_error *error)
{
    return load(model, path, given, given_count, true, table, error);
}

isitl_status isitl_settings_table_part(const isitl_settings_table *table, int64_t row,
                                       double part[2], isitl_error *error)
{
    ITL_REQUIRE(table && part && row >= 0 && row < isitl_settings_table_row_count(table), error);
    part[0] = part[1] = NAN;
    const itl_model_columns *c = &table->columns;
    if (c->part[0] >= 0 && itl_table_is_blank(c->table, (size_t)row, c->part[0]))
        return itl_table_blame(
            c->table, (size_t)row, -1,
            ITL_FAIL(error, ISITL_ERROR_DATA, "its hatch is blank: write 0 for a single track"),
            error);
    return itl_model_columns_part(&table->columns, (size_t)row, part, error);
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

int32_t isitl_settings_table_input_count(const isitl_settings_table *table)
{
    return table ? itl_model_columns_input_count(&table->columns) : 0;
}

isitl_status isitl_settings_table_row(const isitl_settings_table *table, int64_t row,
                                      double *inputs, int32_t count, isitl_error *error)
{
    ITL_REQUIRE(table && inputs && row >= 0 && row < isitl_settings_table_row_count(table), error);
    const itl_model_columns *c = &table->columns;
    ITL_REQUIRE(itl_takes_input_count(c->model, count), error);
    if (count < isitl_settings_table_input_count(table))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "%s gives the %s too: ask for %d inputs",
                        c->table->path, isitl_model_setting_name(c->model, count), count + 1);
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

static isitl_status read_row(const void *source, int64_t row, double *inputs, isitl_error *error)
{
    const isitl_settings_table *table = source;
    return isitl_settings_table_row(table, row, inputs, isitl_settings_table_input_count(table),
                                    error);
}

static itl_prediction_batch batch_of(const isitl_settings_table *table, int32_t level)
{
    return (itl_prediction_batch){.model = table->columns.model,
                                  .level = level,
                                  .input_count = isitl_settings_table_input_count(table),
                                  .row_count = isitl_settings_table_row_count(table),
                                  .read = read_row,
                                  .source = table};
}

isitl_status isitl_settings_table_predict(const isitl_settings_table *table, int32_t level,
                                          const int32_t *wanted, int32_t wanted_count,
                                          double *values, isitl_error *error)
{
    ITL_REQUIRE(table && (values || !wanted_count), error);
    itl_prediction_batch batch = batch_of(table, level);
    batch.wanted = wanted;
    batch.wanted_count = wanted_count;
    batch.values = values;
    return itl_prediction_batch_run(&batch, error);
}

typedef struct {
    itl_csv_writer *csv;
    int32_t input_count, size_count;
} result_columns;

static isitl_status put_row(void *user, const double *inputs, const double *results,
                            const char *cause, isitl_error *error)
{
    const result_columns *columns = user;
    for (int32_t i = 0; i < columns->input_count; i++)
        itl_csv_number(columns->csv, inputs[i], 10);
    for (int32_t i = 0; i < columns->size_count; i++)
        itl_csv_number(columns->csv, results[ISITL_PREDICTION_RESULT_LENGTH + i], 7);
    const char *extrapolated = results[ISITL_PREDICTION_RESULT_EXTRAPOLATED] > 0 ? "true" : "false";
    itl_csv_text(columns->csv, *cause ? "" : extrapolated);
    itl_csv_text(columns->csv, cause);
    return itl_csv_end_row(columns->csv, error);
}

static isitl_status put_rows(itl_csv_writer *csv, const void *source, isitl_error *error)
{
    static const char *const size_headings[] = {"length_m", "width_m", "depth_m",
                                                "keyhole_depth_m"};
    const isitl_settings_table *table = source;
    const itl_description *d = table->columns.model->description;
    result_columns columns = {csv, isitl_settings_table_input_count(table),
                              d->imaging.has_surface ? 4 : 3};
    for (int32_t i = 0; i < columns.input_count; i++) {
        char heading[ITL_HEADING_SIZE];
        itl_label_heading(&d->settings[i].label, heading);
        itl_csv_text(csv, heading);
    }
    for (int32_t i = 0; i < columns.size_count; i++)
        itl_csv_text(csv, size_headings[i]);
    itl_csv_text(csv, "extrapolated");
    itl_csv_text(csv, "error");
    ITL_TRY(itl_csv_end_row(csv, error));
    itl_prediction_batch batch = batch_of(table, itl_pool_level(&d->imaging));
    batch.receive = put_row;
    batch.user = &columns;
    return itl_prediction_batch_run(&batch, error);
}

isitl_status isitl_settings_table_save(const isitl_settings_table *table, const char *path,
                                       isitl_error *error)
{
    ITL_REQUIRE(table && path, error);
    return itl_csv_write(table->columns.model->arena.context, (itl_csv_target){.path = path},
                         put_rows, table, error);
}

isitl_status isitl_settings_table_write(const isitl_settings_table *table, isitl_write_fn write,
                                        void *user, isitl_error *error)
{
    ITL_REQUIRE(table && write, error);
    return itl_csv_write(table->columns.model->arena.context,
                         (itl_csv_target){.write = write, .user = user}, put_rows, table, error);
}
