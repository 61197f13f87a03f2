/* Sums and extremes of steps, for a layer and for a whole run. */
#ifndef ITL_SCAN_SUMMARY_H
#define ITL_SCAN_SUMMARY_H

#include "runtime/history/stepper.h"

#include <isitl/scan.h>

enum {
    ITL_EXTREMES = ISITL_EXTREME_NARROWEST + 1
};

/* A step is steady if it is at least two spots from both ends of its stroke. */
enum {
    ITL_SUM_STEPS,
    ITL_SUM_PREHEAT,
    ITL_SUM_WIDTH,
    ITL_SUM_DEPTH,
    ITL_SUM_MOLTEN,
    ITL_SUM_CAPPED,
    ITL_SUM_EXTRAPOLATED,
    ITL_SUM_STEADY_STEPS,
    ITL_SUM_STEADY_DEPTH,
    ITL_SUM_STEADY_DEPTH_SQUARED,
    ITL_SUMS
};

typedef struct {
    double sums[ITL_SUMS];
    double extremes[ITL_EXTREMES][ITL_STEP_RESULTS]; /* NaN where there is none */
    double points[ITL_EXTREMES][ISITL_MAX_INPUTS];   /* the model's normalised inputs there */
} itl_summary;

typedef struct {
    itl_summary steps;
    double z, thickness, hatch;
    double start, end;  /* times */
    double temperature; /* at the start */
} itl_layer_summary;

void itl_summary_clear(itl_summary *summary);

bool itl_step_is_steady(const itl_pass *pass, double distance);

void itl_summary_add(itl_summary *summary, const isitl_stepper *stepper, const itl_pass *pass,
                     const double results[ITL_STEP_RESULTS], bool is_steady);

/* Adds the steps of a later summary. */
void itl_summary_merge(itl_summary *summary, const itl_summary *later);

static inline double itl_summary_mean(const itl_summary *summary, int sum)
{
    return summary->sums[sum] / summary->sums[ITL_SUM_STEPS];
}

/* Of the steady steps. */
double itl_depth_deviation(const itl_summary *summary);

#endif
