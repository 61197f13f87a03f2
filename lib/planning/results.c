/* The planner's results at given settings, chosen by the caller. */
#include "runtime/core/results.h"
#include "planning/planner.h"

isitl_status isitl_planner_results(const isitl_planner *planner, const double *inputs,
                                   int64_t point_count, int32_t input_count, const int32_t *wanted,
                                   int32_t wanted_count, double *values, isitl_error *error)
{
    ITL_REQUIRE(planner && inputs && values, error);
    ITL_REQUIRE(point_count >= 0 && point_count <= INT32_MAX, error);
    ITL_TRY(itl_check_wanted(wanted, wanted_count, ISITL_PLAN_RESULTS, error));
    for (int64_t i = 0; i < point_count; i++, inputs += input_count) {
        double point[ISITL_MAX_INPUTS], results[ISITL_PLAN_RESULTS];
        bool extrapolated;
        ITL_TRY_IN(
            itl_model_point(planner->model, inputs, input_count, point, &extrapolated, error),
            error, "point %lld", (long long)i);
        for (int32_t k = input_count; k < isitl_model_full_input_count(planner->model); k++)
            if (!isnan(planner->ranges[k][0]))
                point[k] =
                    itl_normalise(&planner->model->description->settings[k], planner->ranges[k][0]);
        itl_planner_assess(planner, point, results);
        itl_copy_wanted(results, wanted, wanted_count, values, (size_t)i);
    }
    return ISITL_OK;
}
