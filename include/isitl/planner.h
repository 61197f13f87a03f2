/* A planner: verdicts on settings, process maps, and the settings that give a wanted pool.
 * docs/process.md has the criteria and their sources. */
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
    ISITL_LAYER = 1, /* by default the powder's thickness; with neither, fusion is not judged */
    /* The least width over depth; default 1.5. Unless it is set, a material's model is judged by
     * the speed below which its keyhole leaves pores. */
    ISITL_KEYHOLE_LIMIT = 2,
    ISITL_BALLING_LIMIT = 3, /* the most length over the root of width times depth; default 16 */
    ISITL_RISK = 4,          /* the most probability of each defect that is safe; default 0.25 */
    /* These three describe a hatch. Its plate is at 80 C, unless a preheat is given. */
    ISITL_CRITERION_ROTATION = 5,      /* between layers, in radians; default 67 degrees */
    ISITL_CRITERION_VECTOR_LENGTH = 6, /* default 5 mm */
    ISITL_CRITERION_TURN = 7           /* the time between vectors; default 0.5 ms */
} isitl_criterion;

/* A defect is named where it is likelier than not, and than the others. */
typedef enum isitl_regime {
    ISITL_LACK_OF_FUSION = 0,
    ISITL_KEYHOLING = 1, /* a keyhole that leaves pores */
    ISITL_BALLING = 2,
    ISITL_MARGINAL = 3, /* no defect is likely, but one is over the risk or is not judged */
    ISITL_SAFE = 4
} isitl_regime;

/* Where each result is in a row of them. */
typedef enum isitl_plan_result {
    ISITL_PLAN_SIZES = 0, /* four, by isitl_dimension */
    ISITL_PLAN_LOWS = 4,  /* the ends of their 90% intervals */
    ISITL_PLAN_HIGHS = 8,
    ISITL_PLAN_RISKS = 12, /* three probabilities, by isitl_regime; NaN if not judged */
    ISITL_PLAN_REGIME = 15,
    ISITL_PLAN_WIDEST_HATCH = 16, /* that keeps lack of fusion within the risk, or 0 */
    ISITL_PLAN_RATE = 17,         /* speed times layer times the hatch, or else the widest */
    ISITL_PLAN_EXTRAPOLATED = 18,
    /* The rest are not in a map's rows. Each is NaN where it does not apply. */
    ISITL_PLAN_HATCH = 19,
    ISITL_PLAN_LAYER = 20,
    ISITL_PLAN_HATCH_PREHEAT = 21, /* in the middle of a hatch, from the tracks before */
    ISITL_PLAN_HATCH_WIDTH = 22,   /* of the pool there; the sizes above are a single track's */
    ISITL_PLAN_HATCH_DEPTH = 23,
    ISITL_PLAN_UNFUSED = 24,       /* the share of a part that no such pool reaches */
    ISITL_PLAN_KEYHOLE_MODE = 25,  /* 1 if a single track's width is under 1.5 depths, else 0 */
    ISITL_PLAN_POROUS_SPEED = 26,  /* below which a keyhole of this depth leaves pores */
    ISITL_PLAN_EXCESS_ENERGY = 27, /* the energy density, over the most for a dense part */
    ISITL_PLAN_SLENDERNESS = 28    /* what the balling limit is for */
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

/* The low (0) or high (1) end of a range that was set, or else NaN. */
ISITL_API double isitl_planner_range(const isitl_planner *planner, int32_t setting, int32_t end);

/* Lets a solution choose the hatch or the layer. By default it chooses a hatch that is not set, if
 * it has no target. Unless the powder is set, it is as thick as the chosen layer. */
ISITL_API isitl_status isitl_planner_set_part_range(isitl_planner *planner,
                                                    isitl_criterion criterion, double low,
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

/* The same, and `part` gets the hatch and the layer, or 0 for none. */
ISITL_API isitl_status isitl_planner_solve_part(const isitl_planner *planner,
                                                const double targets[4], double *inputs,
                                                double part[2], double *results,
                                                isitl_error *error);

/* The results that `wanted` lists, by isitl_plan_result, at any settings, such as those of a map or
 * a solution. `inputs` is [point_count][input_count] and `values` is [point_count][wanted_count].
 * The planner's ranges apply only to an optional input that is left out. */
ISITL_API isitl_status isitl_planner_results(const isitl_planner *planner, const double *inputs,
                                             int64_t point_count, int32_t input_count,
                                             const int32_t *wanted, int32_t wanted_count,
                                             double *values, isitl_error *error);

/* The same for one part. `part` is its hatch and its layer, where NaN stands for the planner's. */
ISITL_API isitl_status isitl_planner_check(const isitl_planner *planner, const double *inputs,
                                           int32_t input_count, const double part[2],
                                           const int32_t *wanted, int32_t wanted_count,
                                           double *values, isitl_error *error);

/* The nearest change that makes that part safe, to three digits. `changed` gets a power, a speed, a
 * hatch and a layer, with NaN for each that stays. It changes one of them, or failing that both
 * power and speed, by up to a factor of 4. All are NaN if the part is safe, or if nothing helps. */
ISITL_API isitl_status isitl_planner_mend(const isitl_planner *planner, const double *inputs,
                                          int32_t input_count, const double part[2],
                                          double changed[4], isitl_error *error);

ISITL_END_DECLS
#endif
