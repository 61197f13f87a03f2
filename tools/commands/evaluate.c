/* isitl evaluate: a model's errors on a table of runs, beside those of the nearest training run. */
#include "commands/plan.h"
#include "plots.h"
#include "settings.h"

static const struct metric {
    isitl_metric metric;
    const char *key, *label;
    double scale; /* for the label's unit */
} metrics[] = {
    {ISITL_NRMSE, "nrmse", "NRMSE", 1},
    {ISITL_SSIM, "ssim", "SSIM", 1},
    {ISITL_R2, "r2", "R2", 1},
    {ISITL_IOU, "iou", "IoU", 1},
    {ISITL_SIZE_ERROR, "size_error", "size error (%)", 100},
    {ISITL_LENGTH_ERROR, "length_error", "  length", 100},
    {ISITL_WIDTH_ERROR, "width_error", "  width", 100},
    {ISITL_DEPTH_ERROR, "depth_error", "  depth", 100},
    {ISITL_COVERAGE, "interval_coverage", "in the 90% interval (%)", 100},
    {ISITL_MISCALLED, "miscalled", "melting miscalled (%)", 100},
    {ISITL_BOX_MAE, "box_mae_K", "box MAE (K)", 1},
    {ISITL_SHELL_MAE, "shell_mae_K", "shell MAE (K)", 1},
    {ISITL_SHELL_RELATIVE, "shell_relative_error", "shell |dT|/T (%)", 100},
    {ISITL_MAX_AE, "max_ae_K", "largest error (K)", 1},
    {ISITL_GRADIENT_MAE, "gradient_mae_K_per_m", "gradient MAE (K/um)", 1e-6},
    {ISITL_GRADIENT_MAX_AE, "gradient_max_ae_K_per_m", "largest gradient error", 1e-6},
    {ISITL_PENETRATION, "penetration", "penetration (%)", 100},
    {ISITL_KEYHOLE_ERROR, "keyhole_depth_error_m", "keyhole depth error (um)", 1e6},
    {ISITL_EXTRAPOLATED, "extrapolated", "extrapolated (%)", 100},
};

static const struct metric *const metrics_end = metrics + sizeof metrics / sizeof *metrics;

/* One run's scores, or with a negative `run` a statistic over all. */
typedef struct {
    int32_t run;
    isitl_statistic statistic;
    isitl_predictor predictor;
} view;

static double value_of(const app *a, view v, isitl_metric metric, int32_t level)
{
    return v.run < 0
               ? isitl_evaluation_summary(a->evaluation, v.statistic, v.predictor, metric, level)
               : isitl_evaluation_score(a->evaluation, v.run, v.predictor, metric, level);
}

static int32_t pool_level(const app *a)
{
    return isitl_model_melt_level(a->model) < 0 ? 0 : isitl_model_melt_level(a->model);
}

/* Every metric, those of one level for the pool's; and then those of each level. */
static json_t *scores(const app *a, view v)
{
    json_t *object = json_object(), *levels = json_array();
    for (const struct metric *m = metrics; m < metrics_end; m++)
        put(object, m->key, number(value_of(a, v, m->metric, pool_level(a))));
    for (int32_t level = 0; level < isitl_model_level_count(a->model); level++) {
        json_t *entry = json_pack("{sf}", "temperature_K", isitl_model_level(a->model, level));
        for (const struct metric *m = metrics; m->metric < ISITL_BOX_MAE; m++)
            put(entry, m->key, number(value_of(a, v, m->metric, level)));
        json_array_append_new(levels, entry);
    }
    put(object, "levels", levels);
    return object;
}

static const view columns[] = {{-1, ISITL_MEAN, ISITL_MODEL},
                               {-1, ISITL_MEDIAN, ISITL_MODEL},
                               {-1, ISITL_MAXIMUM, ISITL_MODEL},
                               {-1, ISITL_MEAN, ISITL_NEAREST_RUN}};

static void print_scores(const app *a)
{
    printf("%d snapshots; images and sizes at %g K\n\n%-26s%11s%11s%11s%13s\n",
           isitl_evaluation_count(a->evaluation), isitl_model_level(a->model, pool_level(a)), "",
           "mean", "median", "maximum", "nearest run");
    for (const struct metric *m = metrics; m < metrics_end; m++) {
        if (isnan(value_of(a, columns[0], m->metric, pool_level(a))))
            continue;
        printf("%-26s", m->label);
        for (int i = 0; i < 4; i++) {
            const double value = m->scale * value_of(a, columns[i], m->metric, pool_level(a));
            if (!isnan(value))
                printf("%*.*g", i == 3 ? 13 : 11,
                       m->metric == ISITL_SSIM || m->metric == ISITL_R2 ? 6 : 3, value);
        }
        putchar('\n');
    }
    printf("\nlevel (K)      NRMSE  (nearest run)    size error (%%)  (nearest run)      IoU\n");
    for (int32_t level = 0; level < isitl_model_level_count(a->model); level++)
        printf("%9g %10.5f %14.5f %17.3f %14.3f %8.4f\n", isitl_model_level(a->model, level),
               value_of(a, columns[0], ISITL_NRMSE, level),
               value_of(a, columns[3], ISITL_NRMSE, level),
               100 * value_of(a, columns[0], ISITL_SIZE_ERROR, level),
               100 * value_of(a, columns[3], ISITL_SIZE_ERROR, level),
               value_of(a, columns[0], ISITL_IOU, level));
}

static outcome evaluate(app *a)
{
    TRY(load_model(a, true, &a->model));
    TRY(open_runs(a, a->operands[1], &a->runs));
    TRY(outcome_of(isitl_runs_evaluate(a->runs, a->model, &a->evaluation, &a->error)));
    const int32_t count = isitl_evaluation_count(a->evaluation),
                  seen = isitl_evaluation_seen(a->evaluation);
    TRY(plot_evaluation(a));
    if (!a->json) {
        print_scores(a);
        return DONE;
    }
    a->result = scores(a, columns[0]);
    put(a->result, "count", json_integer(count));
    put(a->result, "seen_in_training", json_integer(seen));
    put(a->result, "median", scores(a, columns[1]));
    put(a->result, "maximum", scores(a, columns[2]));
    put(a->result, "nearest_run", scores(a, columns[3]));
    put(a->result, "runs", json_array());
    for (int32_t run = 0; run < count; run++) {
        json_t *entry = json_pack("{so}", "file", text(isitl_runs_file(a->runs, run)));
        json_object_update_new(entry, scores(a, (view){.run = run}));
        json_array_append_new(json_object_get(a->result, "runs"), entry);
    }
    return DONE;
}

const command evaluate_command = {
    "evaluate",
    "Score a model on runs that it has not seen",
    "MODEL RUNS.csv",
    2,
    (const option[]){{"plot", "FILE.png", "parity plots, and the worst run; also .svg or .pdf"},
                     RUNS_OPTIONS,
                     {0}},
    "isitl evaluate model.h5 test/runs.csv",
    evaluate};
