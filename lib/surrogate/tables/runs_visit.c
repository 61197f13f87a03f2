/* Taking each field of a table of runs to an imager, a dataset, frames or an evaluation. */
#include "surrogate/tables/runs.h"

#include "runtime/core/numeric.h"
#include "runtime/core/text.h"
#include "surrogate/imaging/dataset.h"
#include "surrogate/tables/model_columns.h"

/* The columns to read for each row, and what to read them as. */
typedef struct {
    const isitl_runs *runs;
    int32_t count, columns[ISITL_MAX_SETTINGS];
    itl_column as[ISITL_MAX_SETTINGS];
    int32_t model_settings[ISITL_MAX_SETTINGS]; /* which of a model's each one is */
    const isitl_model *model;
    void *target;
    bool together; /* several rows may be visited at once */
} visit;

typedef isitl_status (*visitor)(const visit *v, int32_t row, const isitl_field *field,
                                const double *values, isitl_error *error);

static isitl_status read_settings(const visit *v, int32_t row, double *values, isitl_error *error)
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
    const visit *v;
    visitor action;
    int32_t first, count;
    isitl_field *fields[AT_ONCE];
    isitl_status statuses[AT_ONCE];
    isitl_error errors[AT_ONCE];
} batch;

static void read_one(void *job, int32_t index)
{
    batch *b = job;
    b->statuses[index] =
        isitl_runs_field(b->v->runs, b->first + index, &b->fields[index], &b->errors[index]);
}

static void visit_one(void *job, int32_t index)
{
    batch *b = job;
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
    if (b->v->together)
        itl_parallel_for(context, b->count, visit_one, b);
    for (int32_t i = 0; i < b->count; i++) {
        if (!b->v->together)
            visit_one(b, i);
        if (b->statuses[i] != ISITL_OK)
            return ITL_FAIL(error, b->statuses[i], "%s", b->errors[i].message);
    }
    return ISITL_OK;
}

/* Every row's settings are checked before the first field is read. */
static isitl_status each_field(const visit *v, const char *stage, visitor action,
                               isitl_error *error)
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

static isitl_status own_settings(const isitl_runs *runs, void *target, visit *v, isitl_error *error)
{
    if (runs->setting_count > ISITL_MAX_SETTINGS)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "%s has %d numeric settings, and a model holds %d: remove some",
                        runs->table->path, runs->setting_count, ISITL_MAX_SETTINGS);
    *v = (visit){runs, runs->setting_count, .target = target};
    for (int32_t i = 0; i < v->count; i++)
        v->as[i] = runs->table->columns[v->columns[i] = runs->settings[i]];
    return ISITL_OK;
}

static isitl_status to_imager(const visit *v, int32_t row, const isitl_field *field,
                              const double *values, isitl_error *error)
{
    (void)row, (void)values;
    return isitl_imager_survey(v->target, field, error);
}

isitl_status isitl_runs_survey(const isitl_runs *runs, isitl_imager *imager, isitl_error *error)
{
    ITL_REQUIRE(runs && imager, error);
    visit v;
    ITL_TRY(own_settings(runs, imager, &v, error));
    return each_field(&v, "reading", to_imager, error);
}

static isitl_status to_dataset(const visit *v, int32_t row, const isitl_field *field,
                               const double *values, isitl_error *error)
{
    return itl_dataset_fill(v->target, row, field, values, v->runs->numbers[row], error);
}

static isitl_status fill_dataset(const isitl_runs *runs, isitl_dataset *dataset, isitl_error *error)
{
    visit v;
    ITL_TRY(own_settings(runs, dataset, &v, error));
    for (int32_t i = 0; i < v.count; i++)
        ITL_TRY_IN(isitl_dataset_add_setting(dataset, isitl_runs_setting_name(runs, i),
                                             v.as[i].unit, error),
                   error, "%s", runs->table->path);
    v.together = true;
    ITL_TRY(itl_dataset_reserve(dataset, runs->count, error));
    ITL_TRY(each_field(&v, "imaging", to_dataset, error));
    dataset->count = runs->count;
    return ISITL_OK;
}

isitl_status isitl_runs_image(const isitl_runs *runs, const isitl_imager *imager,
                              isitl_dataset **dataset, isitl_error *error)
{
    ITL_TRY(isitl_dataset_create(imager, dataset, error));
    const isitl_status status =
        runs ? fill_dataset(runs, *dataset, error)
             : ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "%s needs runs", __func__);
    if (status != ISITL_OK) {
        isitl_dataset_destroy(*dataset);
        *dataset = NULL;
    }
    return status;
}

typedef struct {
    isitl_frames *frames;
    double solidus, first_run;
    double (*settings)[ISITL_MAX_SETTINGS]; /* each run's, without the time */
    int32_t run_count;
    bool own_numbers; /* the frames keep the table's numbers for the runs */
} framing;

/* The whole number that labels a row's run, or NaN. */
static double run_label(const isitl_runs *runs, int32_t row)
{
    const char *text = runs->group < 0 ? "" : itl_table_text(runs->table, row, runs->group);
    const size_t digits = strspn(text, "0123456789");
    return digits && digits < 8 && !text[digits] ? (double)strtol(text, NULL, 10) : NAN;
}

static isitl_status to_frames(const visit *v, int32_t row, const isitl_field *field,
                              const double *values, isitl_error *error)
{
    static const char *const names[] = {"power", "speed", "time"};
    framing *f = v->target;
    const int32_t frame = isitl_frames_count(f->frames);
    ITL_TRY(isitl_frames_add_field(f->frames, field, f->solidus, error));
    double *key = f->settings[f->run_count];
    for (int32_t i = 0; i < v->count; i++) {
        const char *name = isitl_runs_setting_name(v->runs, i);
        key[i] = itl_same_setting(name, "time") ? 0 : values[i];
        for (size_t which = 0; which < ITL_LENGTH(names); which++)
            if (itl_same_setting(name, names[which]))
                ITL_TRY(isitl_frames_set_value(f->frames, frame, ISITL_FRAME_POWER + which,
                                               values[i], error));
    }
    if (f->own_numbers)
        return isitl_frames_set_value(f->frames, frame, ISITL_FRAME_RUN, run_label(v->runs, row),
                                      error);
    int32_t run = v->runs->numbers[row];
    if (run < 0) {
        for (run = 0; itl_squared_distance(f->settings[run], key, v->count) > 0;)
            run++;
        f->run_count += run == f->run_count;
    }
    return isitl_frames_set_value(f->frames, frame, ISITL_FRAME_RUN, f->first_run + run, error);
}

isitl_status isitl_runs_frames(const isitl_runs *runs, double solidus, isitl_frames *frames,
                               isitl_error *error)
{
    ITL_REQUIRE(runs && frames, error);
    framing f = {frames, solidus};
    for (int32_t i = 0; i < isitl_frames_count(frames); i++)
        f.first_run = fmax(f.first_run, isitl_frames_value(frames, i, ISITL_FRAME_RUN) + 1);
    /* A table of sections names runs by the numbers that the user knows them by. */
    f.own_numbers = true;
    for (int32_t row = 0; row < runs->count; row++)
        f.own_numbers &= run_label(runs, row) >= f.first_run;
    visit v;
    ITL_TRY(own_settings(runs, &f, &v, error));
    itl_arena arena = itl_arena_on(runs->table->arena.context);
    ITL_NEW(f.settings, runs->count, &arena, error);
    return itl_arena_end(&arena, each_field(&v, "imaging", to_frames, error));
}

static isitl_status to_window(const visit *v, int32_t row, const isitl_field *field,
                              const double *values, isitl_error *error)
{
    (void)row, (void)values;
    return isitl_evaluation_survey(v->target, field, error);
}

static isitl_status to_evaluation(const visit *v, int32_t row, const isitl_field *field,
                                  const double *values, isitl_error *error)
{
    (void)row;
    return isitl_evaluation_add(v->target, field, values, isitl_model_input_count(v->model), error);
}

static isitl_status report_unused(const visit *v, isitl_error *error)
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
    visit v = {runs, .model = model, .target = evaluation};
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
    ITL_TRY(each_field(&v, "reading", to_window, error));
    return each_field(&v, "scoring", to_evaluation, error);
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
