#include "surrogate/tables/runs_visit.h"

#include "runtime/core/numeric.h"

static isitl_status read_settings(const itl_runs_visit *v, int32_t row, double *values,
                                  isitl_error *error)
{
    const isitl_runs *runs = v->runs;
    for (int32_t i = 0; i < v->count; i++) {
        const char *file = isitl_runs_file(runs, row);
        ITL_TRY_IN(
            itl_table_value_as(runs->table, row, v->columns[i], &v->as[i], &values[i], error),
            error, "%s", file);
        const isitl_status status =
            v->model ? isitl_model_check_setting(v->model, v->model_settings[i], values[i], error)
                     : isitl_setting_check(v->as[i].role, values[i], error);
        ITL_TRY_IN(itl_table_blame(runs->table, row, v->columns[i], status, error), error, "%s",
                   file);
    }
    return ISITL_OK;
}

enum {
    AT_ONCE = 8 /* fields in memory */
};

typedef struct {
    const itl_runs_visit *v;
    itl_field_visitor action;
    int32_t first, count;
    isitl_field *fields[AT_ONCE];
    isitl_status statuses[AT_ONCE];
    isitl_error errors[AT_ONCE];
} batch;

static void read_one(void *user, int32_t index)
{
    batch *b = user;
    b->statuses[index] =
        isitl_runs_field(b->v->runs, b->first + index, &b->fields[index], &b->errors[index]);
}

static void visit_one(void *user, int32_t index)
{
    batch *b = user;
    const int32_t row = b->first + index;
    isitl_error *error = &b->errors[index];
    double values[ISITL_MAX_SETTINGS];
    if (b->statuses[index] == ISITL_OK &&
        !(b->statuses[index] = read_settings(b->v, row, values, error)))
        b->statuses[index] = itl_runs_blame(
            b->v->runs, row, b->action(b->v, row, b->fields[index], values, error), error);
}

/* The first row's failure is the one reported. */
static isitl_status visit_batch(batch *b, isitl_error *error)
{
    const isitl_runs *runs = b->v->runs;
    const isitl_context *context = runs->table->arena.context;
    b->count = ITL_MIN(ITL_MIN(context->threads, AT_ONCE), runs->count - b->first);
    itl_parallel_for(context, b->count, read_one, b);
    if (b->v->concurrent)
        itl_parallel_for(context, b->count, visit_one, b);
    for (int32_t i = 0; i < b->count; i++) {
        if (!b->v->concurrent)
            visit_one(b, i);
        if (b->statuses[i] != ISITL_OK)
            return ITL_FAIL(error, b->statuses[i], "%s", b->errors[i].message);
    }
    return ISITL_OK;
}

isitl_status itl_runs_each_field(const itl_runs_visit *v, const char *stage,
                                 itl_field_visitor action, isitl_error *error)
{
    const isitl_runs *runs = v->runs;
    double values[ISITL_MAX_SETTINGS];
    for (int32_t row = 0; row < runs->count; row++)
        ITL_TRY(read_settings(v, row, values, error));
    for (batch b = {v, action}; b.first < runs->count; b.first += b.count) {
        ITL_TRY(
            itl_progress(runs->table->arena.context, stage, (double)b.first / runs->count, error));
        const isitl_status status = visit_batch(&b, error);
        for (int32_t i = 0; i < b.count; i++)
            isitl_field_destroy(b.fields[i]);
        ITL_TRY(status);
    }
    return itl_progress(runs->table->arena.context, stage, 1, error);
}

isitl_status itl_runs_visit_init(const isitl_runs *runs, void *target, itl_runs_visit *v,
                                 isitl_error *error)
{
    if (runs->setting_count > ISITL_MAX_SETTINGS)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "%s has %d numeric settings, and a model holds %d: remove some",
                        runs->table->path, runs->setting_count, ISITL_MAX_SETTINGS);
    *v = (itl_runs_visit){runs, runs->setting_count, .target = target};
    for (int32_t i = 0; i < v->count; i++)
        v->as[i] = runs->table->columns[v->columns[i] = runs->settings[i]];
    return ISITL_OK;
}
