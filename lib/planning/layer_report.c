/* The report on each layer of a scan. It is here, above the scan, because it has the planner's
 * risks. */
#include "formats/export/csv_writer.h"
#include "planning/planner.h"
#include "scan/rows.h"
#include "scan/scan.h"

enum {
    LAYER_RESULTS = ISITL_LAYER_RESULT_BALLING_RISK + 1
};

/* Each defect's largest probability at the layer's extreme steps. */
static void find_risks(isitl_planner *planner, const itl_layer_summary *layer,
                       double risks[ITL_DEFECTS])
{
    for (int defect = 0; defect < ITL_DEFECTS; defect++)
        risks[defect] = NAN;
    if (!planner)
        return;
    planner->criteria[ISITL_HATCH] = layer->hatch;
    planner->criteria[ISITL_LAYER] = layer->thickness;
    for (int extreme = 0; extreme < ITL_EXTREMES; extreme++) {
        if (isnan(layer->steps.extremes[extreme][ISITL_STEP_RESULT_TIME]))
            continue;
        double results[ITL_PLAN_RESULTS];
        itl_trial part = itl_planner_part(planner, layer->steps.points[extreme]);
        part.preheat_kind = ITL_PREHEAT_LOCAL;
        itl_planner_assess(planner, &part, results);
        for (int defect = 0; defect < ITL_DEFECTS; defect++)
            risks[defect] = fmax(risks[defect], results[ISITL_PLAN_RISKS + defect]);
    }
}

static isitl_status put_layers(const isitl_scan *scan, isitl_planner *planner,
                               itl_result_rows *rows, itl_arena *arena, isitl_error *error)
{
    ITL_TRY(itl_result_rows_begin(rows, LAYER_RESULTS, arena, error));
    for (size_t i = 0; i < scan->layer_count; i++) {
        const itl_layer_summary *layer = &scan->layers[i];
        const itl_summary *steps = &layer->steps;
        if (steps->sums[ITL_SUM_STEPS] == 0)
            continue;
        const double *hottest = steps->extremes[ISITL_EXTREME_HOTTEST];
        double results[LAYER_RESULTS] = {
            [ISITL_LAYER_RESULT_LAYER] = (double)i,
            [ISITL_LAYER_RESULT_Z] = layer->z,
            [ISITL_LAYER_RESULT_START_TIME] = layer->start,
            [ISITL_LAYER_RESULT_DURATION] = layer->end - layer->start,
            [ISITL_LAYER_RESULT_STEPS] = steps->sums[ITL_SUM_STEPS],
            [ISITL_LAYER_RESULT_TEMPERATURE] = layer->temperature,
            [ISITL_LAYER_RESULT_MEAN_PREHEAT] = itl_summary_mean(steps, ITL_SUM_PREHEAT),
            [ISITL_LAYER_RESULT_HIGHEST_PREHEAT] = hottest[ISITL_STEP_RESULT_PREHEAT],
            [ISITL_LAYER_RESULT_HOTTEST_X] = hottest[ISITL_STEP_RESULT_X],
            [ISITL_LAYER_RESULT_HOTTEST_Y] = hottest[ISITL_STEP_RESULT_Y],
            [ISITL_LAYER_RESULT_LEAST_DEPTH] =
                steps->extremes[ISITL_EXTREME_SHALLOWEST][ISITL_STEP_RESULT_DEPTH],
            [ISITL_LAYER_RESULT_MEAN_DEPTH] = itl_summary_mean(steps, ITL_SUM_DEPTH),
            [ISITL_LAYER_RESULT_GREATEST_DEPTH] =
                steps->extremes[ISITL_EXTREME_DEEPEST][ISITL_STEP_RESULT_DEPTH],
            [ISITL_LAYER_RESULT_DEPTH_DEVIATION] = itl_depth_deviation(steps)};
        find_risks(planner, layer, results + ISITL_LAYER_RESULT_LACK_OF_FUSION_RISK);
        ITL_TRY(itl_result_rows_put(rows, results, error));
    }
    return itl_result_rows_flush(rows, error);
}

isitl_status isitl_scan_layers(const isitl_scan *scan, const int32_t *wanted, int32_t wanted_count,
                               isitl_rows_fn take, void *user, isitl_error *error)
{
    ITL_REQUIRE(scan, error);
    if (!scan->has_run)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "there is no report: run the scan first");
    isitl_planner *planner = nullptr;
    if (scan->stepper.model)
        ITL_TRY(isitl_planner_create(scan->stepper.model, &planner, error));
    itl_arena arena = itl_arena_on(scan->arena.context);
    itl_result_rows rows = {wanted, wanted_count, take, user};
    const isitl_status status = put_layers(scan, planner, &rows, &arena, error);
    isitl_planner_destroy(planner);
    return itl_arena_end(&arena, status);
}

const char *isitl_layer_result_name(isitl_layer_result result)
{
    static const char *const headings[LAYER_RESULTS] = {"layer",
                                                        "z_m",
                                                        "start_time_s",
                                                        "duration_s",
                                                        "steps",
                                                        "temperature_K",
                                                        "mean_preheat_K",
                                                        "highest_preheat_K",
                                                        "hottest_x_m",
                                                        "hottest_y_m",
                                                        "least_depth_m",
                                                        "mean_depth_m",
                                                        "greatest_depth_m",
                                                        "depth_deviation_m",
                                                        "lack_of_fusion_risk",
                                                        "keyholing_risk",
                                                        "balling_risk"};
    return (uint32_t)result < LAYER_RESULTS ? headings[result] : nullptr;
}

static int32_t put_rows(void *csv, const double *values, int32_t row_count)
{
    for (int32_t row = 0; row < row_count; row++) {
        for (int i = 0; i < LAYER_RESULTS; i++)
            itl_csv_number(csv, *values++, i <= ISITL_LAYER_RESULT_STEPS ? 10 : 5);
        itl_csv_end_row(csv, nullptr); /* the writer keeps a failure for its end */
    }
    return 0;
}

static isitl_status put_table(itl_csv_writer *csv, const void *scan, isitl_error *error)
{
    int32_t wanted[LAYER_RESULTS];
    for (int32_t i = 0; i < LAYER_RESULTS; i++) {
        wanted[i] = i;
        itl_csv_text(csv, isitl_layer_result_name(i));
    }
    ITL_TRY(itl_csv_end_row(csv, error));
    return isitl_scan_layers(scan, wanted, LAYER_RESULTS, put_rows, csv, error);
}

isitl_status isitl_scan_save_layers(const isitl_scan *scan, const char *file, isitl_error *error)
{
    ITL_REQUIRE(scan && file, error);
    return itl_csv_write(scan->arena.context, (itl_csv_target){.path = file}, put_table, scan,
                         error);
}
