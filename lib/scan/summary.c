#include "scan/summary.h"

static const struct {
    isitl_step_result result;
    double sign;
} extremes[] = {[ISITL_EXTREME_HOTTEST] = {ISITL_STEP_RESULT_PREHEAT, 1},
                [ISITL_EXTREME_DEEPEST] = {ISITL_STEP_RESULT_DEPTH, 1},
                [ISITL_EXTREME_SHALLOWEST] = {ISITL_STEP_RESULT_DEPTH, -1},
                [ISITL_EXTREME_NARROWEST] = {ISITL_STEP_RESULT_WIDTH, -1}};

void itl_summary_clear(itl_summary *summary)
{
    *summary = (itl_summary){};
    for (int i = 0; i < ITL_EXTREMES; i++)
        for (int k = 0; k < ITL_STEP_RESULTS; k++)
            summary->extremes[i][k] = NAN;
}

bool itl_step_is_steady(const itl_pass *pass, double distance)
{
    const double margin = 2 * pass->vector.spot;
    return pass->stroke.length + distance >= margin &&
           pass->length - distance + pass->ahead >= margin;
}

static bool take_if_beyond(itl_summary *summary, int extreme, const double *results)
{
    const isitl_step_result result = extremes[extreme].result;
    const double sign = extremes[extreme].sign;
    if (isnan(results[result]) ||
        sign * results[result] <= sign * summary->extremes[extreme][result])
        return false;
    memcpy(summary->extremes[extreme], results, sizeof *summary->extremes);
    return true;
}

void itl_summary_add(itl_summary *summary, const isitl_stepper *stepper, const itl_pass *pass,
                     const double results[ITL_STEP_RESULTS], bool is_steady)
{
    for (int i = 0; i < ITL_EXTREMES; i++)
        if ((extremes[i].sign > 0 || is_steady) && take_if_beyond(summary, i, results) &&
            stepper->model)
            itl_pass_point(stepper, pass, results[ISITL_STEP_RESULT_PREHEAT], summary->points[i]);
    const int32_t flags = (int32_t)results[ISITL_STEP_RESULT_FLAGS];
    const double depth = results[ISITL_STEP_RESULT_DEPTH];
    const double terms[ITL_SUMS] = {[ITL_SUM_STEPS] = 1,
                                    [ITL_SUM_PREHEAT] = results[ISITL_STEP_RESULT_PREHEAT],
                                    [ITL_SUM_WIDTH] = results[ISITL_STEP_RESULT_WIDTH],
                                    [ITL_SUM_DEPTH] = depth,
                                    [ITL_SUM_MOLTEN] = (flags & ISITL_STEP_FLAG_MOLTEN) != 0,
                                    [ITL_SUM_CAPPED] = (flags & ISITL_STEP_FLAG_CAPPED) != 0,
                                    [ITL_SUM_EXTRAPOLATED] =
                                        (flags & ISITL_STEP_FLAG_EXTRAPOLATED) != 0,
                                    [ITL_SUM_STEADY_STEPS] = is_steady,
                                    [ITL_SUM_STEADY_DEPTH] = is_steady * depth,
                                    [ITL_SUM_STEADY_DEPTH_SQUARED] = is_steady * depth * depth};
    for (int i = 0; i < ITL_SUMS; i++)
        summary->sums[i] += terms[i];
}

void itl_summary_merge(itl_summary *summary, const itl_summary *later)
{
    for (int i = 0; i < ITL_EXTREMES; i++)
        if (take_if_beyond(summary, i, later->extremes[i]))
            memcpy(summary->points[i], later->points[i], sizeof *later->points);
    for (int i = 0; i < ITL_SUMS; i++)
        summary->sums[i] += later->sums[i];
}

double itl_depth_deviation(const itl_summary *summary)
{
    const double *sums = summary->sums, count = sums[ITL_SUM_STEADY_STEPS];
    const double variance =
        sums[ITL_SUM_STEADY_DEPTH_SQUARED] / count - itl_square(sums[ITL_SUM_STEADY_DEPTH] / count);
    return variance < 0 ? 0 : sqrt(variance);
}
