/* A planner's contents, and its verdict on one point. */
#ifndef ITL_PLANNING_PLANNER_H
#define ITL_PLANNING_PLANNER_H

#include "runtime/model/estimate.h"

#include <isitl/planner.h>

enum {
    ITL_CRITERIA = ISITL_RISK + 1,
    ITL_DEFECTS = 3
};

struct isitl_planner {
    itl_arena arena;
    const isitl_model *model;
    double criteria[ITL_CRITERIA];
    bool has_keyhole_limit;             /* whether it was set */
    double safe_margin;                 /* the allowed risk, as a z-score */
    double ranges[ISITL_MAX_INPUTS][2]; /* NaN until set */
    int32_t level, power, speed,
        powder; /* the solidus's level, and the indices of settings or -1 */
};

/* Every input's range, with the defaults. */
isitl_status itl_planner_ranges(const isitl_planner *planner, double ranges[][2],
                                isitl_error *error);

/* Fills a row of results at a normalised point. Returns the z-score of the likeliest defect: the
 * standard deviations by which the pool is past that criterion, negative if it is short of it. */
double itl_planner_assess(const isitl_planner *planner, const double *point, double *results);

/* The layer's thickness at that point. */
double itl_planner_layer(const isitl_planner *planner, const double *point);

#endif
