/* isitl predict --table: a pool for each row of a table of settings. */
#include "predict.h"
#include "settings.h"

static outcome open_settings(app *a, const double *fixed, int32_t *columns)
{
    const char *path = option_text(a, "table");
    const int32_t count = isitl_model_input_count(a->model);
    int32_t key = 0;
    while (key < count && !isnan(fixed[key]))
        key++;
    if (key == count)
        return MISUSE(a, "every input is given as an option, which leaves none for the table");
    CALL(isitl_table_load(a->context, path, isitl_model_setting_name(a->model, key), &a->table,
                          &a->error));
    for (int32_t i = 0; i < isitl_model_setting_count(a->model); i++) {
        const char *name = isitl_model_setting_name(a->model, i);
        columns[i] = isitl_table_find(a->table, name);
        if (i < count && columns[i] >= 0 && !isnan(fixed[i]))
            return MISUSE(a, "%s is both an option and a column of %s", name, path);
        if (i < count && columns[i] < 0 && isnan(fixed[i]) &&
            isnan(isitl_model_setting_default(a->model, i)))
            return FAIL(a, "%s has no column named %s, which is an input of the model", path, name);
    }
    for (const char *const *name =
             (const char *const[]){"spot", "powder", "time", "preheat", "absorptivity", NULL};
         *name; name++)
        if (isitl_table_find(a->table, *name) >= 0 && isitl_model_find_setting(a->model, *name) < 0)
            note("the column %s has no effect, because the model's runs did not record it", *name);
    return DONE;
}

static outcome predict_row(app *a, int64_t row, const int32_t *columns, double *values,
                           json_t *entry)
{
    outcome result = DONE;
    for (int32_t i = 0; i < isitl_model_setting_count(a->model); i++) {
        /* The first fault is reported, and the other cells are still read, to be echoed. */
        isitl_error *error = result == DONE ? &a->error : NULL;
        if (columns[i] < 0) {
            values[i] = isnan(values[i]) ? isitl_model_setting_default(a->model, i) : values[i];
            continue;
        }
        if (isitl_table_number(a->table, row, columns[i], isitl_model_setting_unit(a->model, i),
                               &values[i], error)) {
            values[i] = NAN;
            result = FAILED;
        } else if (isitl_model_check_setting(a->model, i, values[i], error)) {
            result = FAILED;
        }
    }
    TRY(result);
    CALL(isitl_pool_predict(a->pool, values, isitl_model_input_count(a->model), &a->error));
    return describe_pool(a, false, entry);
}

static const char *const row_keys[] = {"length_m", "width_m", "depth_m", "keyhole_depth_m"};

static int row_key_count(const app *a)
{
    return 3 + isitl_model_has_free_surface(a->model);
}

static void write_header(const app *a)
{
    write_input_names(a);
    for (int i = 0; i < row_key_count(a); i++)
        fprintf(a->stream, "%s,", row_keys[i]);
    fputs("extrapolated,error\n", a->stream);
}

/* The sizes are the melt pool's, or without a solidus the coldest level's. */
static void write_row(const app *a, const double *values, const json_t *entry)
{
    const json_t *coldest = json_array_get(json_object_get(entry, "levels"), 0);
    const char *error = json_string_value(json_object_get(entry, "error"));
    for (int32_t i = 0; i < isitl_model_input_count(a->model); i++)
        fprintf(a->stream, isnan(values[i]) ? "," : "%.10g,", values[i]);
    for (int i = 0; i < row_key_count(a); i++) {
        const json_t *value =
            json_object_get(json_object_get(entry, row_keys[i]) ? entry : coldest, row_keys[i]);
        fprintf(a->stream, error ? "," : "%.7g,", json_number_value(value));
    }
    fputs(error                                                  ? ","
          : json_is_true(json_object_get(entry, "extrapolated")) ? "true,"
                                                                 : "false,",
          a->stream);
    write_cell(a->stream, error ? error : "");
    fputc('\n', a->stream);
}

outcome predict_table(app *a, const double *inputs, const char *path)
{
    int32_t columns[ISITL_MAX_SETTINGS] = {0};
    TRY(open_settings(a, inputs, columns));
    TRY(begin_text(a));
    write_header(a);
    a->result = json_array();
    const int64_t count = isitl_table_row_count(a->table);
    long long refused = 0, extrapolated = 0;
    for (int64_t row = 0; row < count; row++) {
        double values[ISITL_MAX_SETTINGS] = {0};
        memcpy(values, inputs, ISITL_MAX_INPUTS * sizeof *inputs);
        json_t *entry = json_object();
        if (predict_row(a, row, columns, values, entry) != DONE) {
            put(entry, "error", text(a->error.message));
            refused++;
        }
        extrapolated += json_is_true(json_object_get(entry, "extrapolated"));
        write_row(a, values, entry);
        if (a->json)
            json_array_append(a->result, entry);
        json_decref(entry);
    }
    if (refused && refused == count)
        return FAIL(a, "every row is refused; the last because %s", a->error.message);
    if (refused || extrapolated)
        note("of %lld rows, %lld are refused and %lld extrapolated", (long long)count, refused,
             extrapolated);
    return path || !a->json ? end_text(a, path) : DONE;
}
