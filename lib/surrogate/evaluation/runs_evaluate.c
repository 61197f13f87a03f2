/* Evaluating a model on the fields of a table of runs. */
#include "runtime/core/text.h"
#include "surrogate/tables/model_columns.h"
#include "surrogate/tables/runs_visit.h"

static isitl_status to_window(const itl_runs_visit *v, int32_t row, const isitl_field *field,
                              const double *values, isitl_error *error)
{
    (void)row, (void)values;
    return isitl_evaluation_survey(v->target, field, error);
}

static isitl_status to_evaluation(const itl_runs_visit *v, int32_t row, const isitl_field *field,
                                  const double *values, isitl_error *error)
{
    (void)row;
    int32_t count = isitl_model_input_count(v->model);
    count += count < isitl_model_full_input_count(v->model) && count < v->count &&
             v->model_settings[count] == count;
    return isitl_evaluation_add(v->target, field, values, count, error);
}

static isitl_status report_unused(const itl_runs_visit *v, isitl_error *error)
{
    const isitl_runs *runs = v->runs;
    char unused[512] = "";
    for (int32_t i = 0; i < runs->setting_count; i++) {
        const char *name = isitl_runs_setting_name(runs, i);
        bool used = false;
        for (int32_t j = 0; j < v->count; j++)
            used |= v->columns[j] == runs->settings[i];
        if (!used && runs->table->columns[runs->settings[i]].given)
            return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                            "%s is given, but the model's runs did not record it", name);
        if (!used)
            itl_list_append(unused, sizeof unused, name);
    }
    if (*unused)
        itl_note(runs->table->arena.context, ISITL_NOTE_WARNING, "%s: " ITL_NO_EFFECT "%s",
                 runs->table->path, unused);
    return ISITL_OK;
}

/* The model's inputs come first, and then any of its constants that the table has, to
 * be checked. */
static isitl_status fill_evaluation(const isitl_runs *runs, const isitl_model *model,
                                    isitl_evaluation *evaluation, isitl_error *error)
{
    ITL_REQUIRE(runs, error);
    itl_runs_visit v = {runs, .model = model, .target = evaluation};
    for (int32_t i = 0; i < isitl_model_setting_count(model); i++) {
        const char *name = isitl_model_setting_name(model, i);
        const int32_t column = itl_runs_find(runs, name);
        if (column < 0 && i < isitl_model_input_count(model))
            return itl_table_lacks(runs->table, name, ITL_NEEDED_INPUT, error);
        if (column < 0)
            continue;
        v.columns[v.count] = column;
        v.as[v.count] = itl_runs_column_as(runs, column, model, i);
        v.model_settings[v.count++] = i;
    }
    ITL_TRY(report_unused(&v, error));
    ITL_TRY(itl_runs_each_field(&v, "reading", to_window, error));
    ITL_TRY(itl_runs_each_field(&v, "scoring", to_evaluation, error));
    if (isitl_evaluation_seen(evaluation))
        itl_note(runs->table->arena.context, ISITL_NOTE_WARNING,
                 "%d of the %d snapshots have the settings of a training run, so these errors "
                 "flatter the model",
                 isitl_evaluation_seen(evaluation), isitl_evaluation_count(evaluation));
    return ISITL_OK;
}

isitl_status isitl_runs_evaluate(const isitl_runs *runs, const isitl_model *model,
                                 isitl_evaluation **evaluation, isitl_error *error)
{
    ITL_TRY(isitl_evaluation_create(model, evaluation, error));
    const isitl_status status = fill_evaluation(runs, model, *evaluation, error);
    if (status != ISITL_OK) {
        isitl_evaluation_destroy(*evaluation);
        *evaluation = NULL;
    }
    return status;
}
