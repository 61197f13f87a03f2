/* A planner: process maps, and the settings that give a wanted pool. docs/process.md has the
 * criteria and their sources. */
#ifndef ISITL_PLANNER_H
#define ISITL_PLANNER_H

#include <isitl/model.h>

ISITL_BEGIN_DECLS

enum {
    ISITL_PLAN_RESULTS = 19, /* in a row; later results come from isitl_planner_results */
    ISITL_MAX_MAP_SIDE = 1000
};

typedef struct isitl_planner isitl_planner;

typedef enum isitl_criterion {
    ISITL_HATCH = 0, /* the spacing of tracks; by default 0, for a single one */
    ISITL_LAYER = 1, /* by default the powder's thickness, or 0 */
    /* The least width over depth; default 1.5. Unless it is set, a material's model is judged by
     * the speed below which its keyhole leaves pores. */
    ISITL_KEYHOLE_LIMIT = 2,
    ISITL_BALLING_LIMIT = 3, /* the most length over the root of width times depth; default 8.8 */
    ISITL_RISK = 4           /* the most probability of each defect that is safe; default 0.25 */
} isitl_criterion;

/* A defect is named where it is likelier than not, and than the others. */
typedef enum isitl_regime {
    ISITL_LACK_OF_FUSION = 0,
    ISITL_KEYHOLING = 1,
    ISITL_BALLING = 2,
    ISITL_MARGINAL = 3, /* no defect is likely, but one is over the risk */
    ISITL_SAFE = 4
} isitl_regime;

/* Where each result is in a row of them. */
typedef enum isitl_plan_result {
    ISITL_PLAN_SIZES = 0, /* four, by isitl_dimension */
    ISITL_PLAN_LOWS = 4,  /* the ends of their 90% intervals */
    ISITL_PLAN_HIGHS = 8,
    ISITL_PLAN_RISKS = 12, /* the three defects' probabilities, by isitl_regime */
    ISITL_PLAN_REGIME = 15,
    ISITL_PLAN_WIDEST_HATCH = 16, /* that keeps lack of fusion within the risk, or 0 */
    ISITL_PLAN_RATE = 17,         /* speed times layer times the hatch, or else the widest */
    ISITL_PLAN_EXTRAPOLATED = 18
} isitl_plan_result;

/* The model must be of the nested recipe, know its solidus, and outlive the planner. */
ISITL_API isitl_status isitl_planner_create(const isitl_model *model, isitl_planner **planner,
                                            isitl_error *error);
ISITL_API void isitl_planner_destroy(isitl_planner *planner);

ISITL_API isitl_status isitl_planner_set(isitl_planner *planner, isitl_criterion criterion,
                                         double value, isitl_error *error);

/* NaN for a layer that was not set. */
ISITL_API double isitl_planner_get(const isitl_planner *planner, isitl_criterion criterion);

/* Lets one of the model's settings vary, or with equal ends fixes it. By default power and speed
 * span their trained ranges, powder is as thick as the layer, and other inputs must be set. An
 * optional input, such as a material's preheat, may only be fixed, and is left out of the `inputs`
 * that a map or a solution gives. */
ISITL_API isitl_status isitl_planner_set_range(isitl_planner *planner, int32_t setting, double low,
                                               double high, isitl_error *error);

/* An even grid, ends included, over the ranges of power and speed, with every other input fixed.
 * `inputs` is [speeds][powers][the model's inputs] and `results` is
 * [speeds][powers][ISITL_PLAN_RESULTS]. */
ISITL_API isitl_status isitl_planner_map(const isitl_planner *planner, int32_t powers,
                                         int32_t speeds, double *inputs, double *results,
                                         isitl_error *error);

/* Finds the inputs that give `targets`, by isitl_dimension with NaN for any size. Of those it takes
 * the safe ones that build fastest, or failing that the least risky. With no target, or NULL, it
 * needs a layer and takes only safe ones. Fails with ISITL_ERROR_RANGE if there are none. */
ISITL_API isitl_status isitl_planner_solve(const isitl_planner *planner, const double targets[4],
                                           double *inputs, double *results, isitl_error *error);

/* The results that `wanted` lists, by isitl_plan_result, at any settings, such as those of a map or
 * a solution. `inputs` is [point_count][input_count] and `values` is [point_count][wanted_count].
 * The planner's ranges apply only to an optional input that is left out. */
ISITL_API isitl_status isitl_planner_results(const isitl_planner *planner, const double *inputs,
                                             int64_t point_count, int32_t input_count,
                                             const int32_t *wanted, int32_t wanted_count,
                                             double *values, isitl_error *error);

ISITL_END_DECLS
#endif
