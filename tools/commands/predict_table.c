/* isitl predict --table: a pool for each row of a table of settings. */
#include "commands/predict.h"
#include "settings.h"

static outcome predict_row(app *a, const isitl_settings_table *table, int64_t row, double *values)
{
    const int32_t count = isitl_model_input_count(a->model);
    CALL(isitl_settings_table_row(table, row, values, count, &a->error));
    CALL(isitl_pool_predict(a->pool, values, count, &a->error));
    return DONE;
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

/* Rows are printed as they are predicted, so this is found out first. */
static outcome require_an_answer(app *a, const isitl_settings_table *table)
{
    const int64_t count = isitl_settings_table_row_count(table);
    double values[ISITL_MAX_INPUTS];
    for (int64_t row = 0; row < count; row++)
        if (predict_row(a, table, row, values) == DONE)
            return DONE;
    return count ? FAIL(a, "every row is refused; the last because %s", a->error.message) : DONE;
}

static outcome predict_rows(app *a, const isitl_settings_table *table, const char *path)
{
    const bool as_csv = path || !a->json;
    const int64_t count = isitl_settings_table_row_count(table);
    long long refused = 0, extrapolated = 0;
    TRY(require_an_answer(a, table));
    TRY(as_csv ? begin_text(a, path, ISITL_OUTPUT_RESULTS) : DONE);
    TRY(a->json ? begin_json_list(a, NULL) : DONE);
    if (as_csv)
        write_header(a);
    for (int64_t row = 0; row < count; row++) {
        double values[ISITL_MAX_INPUTS];
        json_t *entry = a->result = json_object();
        if (predict_row(a, table, row, values) != DONE || describe_pool(a, false, entry) != DONE) {
            put(entry, "error", text(a->error.message));
            refused++;
        }
        TRY(check_json_memory(a));
        extrapolated += json_is_true(json_object_get(entry, "extrapolated"));
        if (as_csv)
            write_row(a, values, entry);
        TRY(as_csv ? drain_text(a) : DONE);
        TRY(a->json ? print_json_item(a, json_incref(entry)) : DONE);
        json_decref(entry);
        a->result = NULL;
    }
    TRY(as_csv ? end_text(a) : DONE);
    if (a->json)
        end_json_list(a);
    if (refused || extrapolated)
        note("of %lld rows, %lld are refused and %lld extrapolated", (long long)count, refused,
             extrapolated);
    return DONE;
}

outcome predict_table(app *a, const double *inputs, const char *path)
{
    int32_t open = 0;
    for (int32_t i = 0; i < isitl_model_input_count(a->model); i++)
        open += isnan(inputs[i]) != 0;
    if (!open)
        return MISUSE(a, "every input is given as an option, which leaves none for the table");
    given_settings given;
    isitl_settings_table *table;
    TRY(collect_given(a, &given));
    TRY(outcome_of(isitl_settings_table_load(a->model, option_text(a, "table"), given.texts,
                                             given.count, &table, &a->error)));
    const outcome result = predict_rows(a, table, path);
    isitl_settings_table_destroy(table);
    return result;
}
