/* isitl predict --table: a pool for each row of a table of settings. */
#include "commands/predict.h"
#include "settings.h"

/* The pools are printed as they are predicted, so that memory does not grow with the rows. */
static outcome print_pools(app *a, const isitl_settings_table *table)
{
    const int32_t count = isitl_settings_table_input_count(table);
    TRY(begin_json_list(a, nullptr));
    for (int64_t row = 0; row < isitl_settings_table_row_count(table); row++) {
        double inputs[ISITL_MAX_INPUTS];
        json_t *entry = json_object();
        if (isitl_settings_table_row(table, row, inputs, count, &a->error) ||
            isitl_pool_predict(a->pool, inputs, count, &a->error) ||
            describe_pool(a, 0, entry) != DONE)
            put(entry, "error", text(a->error.message));
        TRY(print_json_item(a, entry));
    }
    end_json_list(a);
    return DONE;
}

static outcome predict_rows(app *a, const isitl_settings_table *table, const char *path)
{
    if (path)
        CALL(isitl_settings_table_save(table, path, &a->error));
    else if (!a->json)
        CALL(isitl_settings_table_write(table, print_piece, nullptr, &a->error));
    else /* with no results wanted, this only checks the rows and counts the refused ones */
        CALL(isitl_settings_table_predict(table, 0, nullptr, 0, nullptr, &a->error));
    return a->json ? print_pools(a, table) : DONE;
}

outcome predict_table(app *a, const double *inputs, const char *path)
{
    int32_t open = 0;
    for (int32_t i = 0; i < isitl_model_full_input_count(a->model); i++)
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
