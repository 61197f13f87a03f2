/* A planner's contents, and its verdict on one part. */
#ifndef ITL_PLANNING_PLANNER_H
#define ITL_PLANNING_PLANNER_H

#include "planning/experience.h"
#include "planning/hatch.h"
#include "runtime/model/estimate.h"

#include <isitl/planner.h>

enum {
    ITL_CRITERIA = ISITL_CRITERION_TURN + 1,
    ITL_DEFECTS = 3,
    ITL_PLAN_RESULTS = ISITL_PLAN_SLENDERNESS + 1
};

#define ITL_CERTAIN_MARGIN 1e3

struct isitl_planner {
    itl_arena arena;
    const isitl_model *model;
    double criteria[ITL_CRITERIA];
    bool has_limit[ITL_DEFECTS];        /* one that was set, which outcomes do not move */
    double safe_margin;                 /* the allowed risk, as a z-score */
    double ranges[ISITL_MAX_INPUTS][2]; /* NaN until set */
    double part_ranges[2][2];           /* of the hatch and the layer; the same */
    int32_t level, power, speed,
        powder; /* the solidus's level, and the indices of settings or -1 */
    itl_overlap overlap;
    itl_experience experience[ITL_DEFECTS];
};

/* Every input's range, with the defaults. */
isitl_status itl_planner_ranges(const isitl_planner *planner, double ranges[][2],
                                isitl_error *error);

/* The part at a normalised point, with the planner's own hatch and layer. */
itl_trial itl_planner_part(const isitl_planner *planner, const double *point);

/* The same from the arguments of isitl_planner_check. */
isitl_status itl_planner_read_part(const isitl_planner *planner, const double *inputs,
                                   int32_t count, const double spacings[2], itl_trial *part,
                                   isitl_error *error);

/* Each defect's z-score: the standard deviations by which the part is past its criterion, negative
 * if it is short of it, or NaN if it is not judged. Also fills the results, but for the risks and
 * the regime. */
void itl_planner_margins(const isitl_planner *planner, const itl_trial *part,
                         double margins[ITL_DEFECTS], double results[ITL_PLAN_RESULTS]);

/* Fills all the results, and returns the largest z-score. */
double itl_planner_assess(const isitl_planner *planner, const itl_trial *part,
                          double results[ITL_PLAN_RESULTS]);

/* Fits the planner's experience to its model's outcomes. */
isitl_status itl_planner_learn(isitl_planner *planner, isitl_error *error);

/* To three significant digits, as a person would type it. */
static inline double itl_typed(double value)
{
    const double unit = pow(10, floor(log10(value)) - 2);
    return value > 0 ? round(value / unit) * unit : value;
}

#endif
