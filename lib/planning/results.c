/* The planner's results at given settings, chosen by the caller. */
#include "runtime/core/results.h"
#include "planning/planner.h"
#include "surrogate/calibration/tracks.h"

itl_trial itl_planner_part(const isitl_planner *planner, const double *point)
{
    const isitl_model *model = planner->model;
    const double layer = planner->criteria[ISITL_LAYER],
                 powder = itl_setting_at(model->description, planner->powder, point);
    const bool has_preheat = model->any_alloy && !isnan(planner->ranges[ITL_ALLOY_PREHEAT][0]);
    itl_trial part = {.hatch = planner->criteria[ISITL_HATCH],
                      .layer = !isnan(layer)    ? layer
                               : powder > 1e-12 ? powder
                                                : 0,
                      .preheat_kind = has_preheat ? ITL_PREHEAT_OF_PLATE : ITL_PREHEAT_UNKNOWN};
    memcpy(part.point, point, model->description->input_count * sizeof *point);
    return part;
}

isitl_status itl_planner_read_part(const isitl_planner *planner, const double *inputs,
                                   int32_t count, const double spacings[2], itl_trial *part,
                                   isitl_error *error)
{
    const isitl_model *model = planner->model;
    itl_trial given = {};
    ITL_TRY(itl_trial_init(model, inputs, count, isnan(spacings[0]) ? 0 : spacings[0],
                           isnan(spacings[1]) ? 0 : spacings[1], &given, error));
    for (int32_t i = count; i < isitl_model_full_input_count(model); i++)
        if (!isnan(planner->ranges[i][0]))
            given.point[i] = itl_normalise(&model->description->settings[i], planner->ranges[i][0]);
    *part = itl_planner_part(planner, given.point);
    part->hatch = isnan(spacings[0]) ? part->hatch : given.hatch;
    part->layer = isnan(spacings[1]) ? part->layer : given.layer;
    part->preheat_kind = ITL_MAX(part->preheat_kind, given.preheat_kind);
    return ISITL_OK;
}

isitl_status isitl_planner_check(const isitl_planner *planner, const double *inputs,
                                 int32_t input_count, const double part[2], const int32_t *wanted,
                                 int32_t wanted_count, double *values, isitl_error *error)
{
    ITL_REQUIRE(planner && inputs && part && values, error);
    ITL_TRY(itl_check_wanted(wanted, wanted_count, ITL_PLAN_RESULTS, error));
    itl_trial own;
    double results[ITL_PLAN_RESULTS];
    ITL_TRY(itl_planner_read_part(planner, inputs, input_count, part, &own, error));
    itl_planner_assess(planner, &own, results);
    if (own.hatch > 0 && own.layer > 0)
        results[ISITL_PLAN_UNFUSED] =
            itl_unfused_share(results[ISITL_PLAN_HATCH_WIDTH] / own.hatch,
                              results[ISITL_PLAN_HATCH_DEPTH] / own.layer,
                              planner->criteria[ISITL_CRITERION_ROTATION]);
    itl_copy_wanted(results, wanted, wanted_count, values, 0);
    return ISITL_OK;
}

isitl_status isitl_planner_results(const isitl_planner *planner, const double *inputs,
                                   int64_t point_count, int32_t input_count, const int32_t *wanted,
                                   int32_t wanted_count, double *values, isitl_error *error)
{
    ITL_REQUIRE(planner && inputs && values, error);
    ITL_REQUIRE(point_count >= 0 && point_count <= INT32_MAX, error);
    ITL_TRY(itl_check_wanted(wanted, wanted_count, ITL_PLAN_RESULTS, error));
    for (int64_t i = 0; i < point_count; i++, inputs += input_count, values += wanted_count)
        ITL_TRY_IN(isitl_planner_check(planner, inputs, input_count, (double[]){NAN, NAN}, wanted,
                                       wanted_count, values, error),
                   error, "point %lld", (long long)i);
    return ISITL_OK;
}
