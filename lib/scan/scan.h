/* A scan's contents. */
#ifndef ITL_SCAN_SCAN_H
#define ITL_SCAN_SCAN_H

#include "runtime/history/stepper.h"
#include "scan/fusion.h"
#include "scan/paths/path.h"

#include <isitl/scan.h>
#include <isitl/simulation.h>

enum {
    ITL_SCAN_OPTIONS = ISITL_SCAN_OPTION_MAP_LAYER + 1,
    ITL_SCAN_TOTALS = ISITL_SCAN_TOTAL_UNFUSED_Y + 1,
    ITL_EXTREMES = ISITL_EXTREME_NARROWEST + 1,
    ITL_SCAN_PUFFS = 4096,
    ITL_SCAN_NODES = 8192 /* of quadrature, where it also looks ahead along the path */
};

#define ITL_USUAL_CELL 10e-6
#define ITL_COARSENED_NOTE \
    "the path scatters its heat too widely for the history, which has lost some accuracy"

struct isitl_scan {
    itl_arena arena;
    const isitl_path *path;
    isitl_stepper stepper;        /* its model is NULL for conduction */
    isitl_simulation *simulation; /* gives the material's mean properties and the scaling law */
    double liquidus;
    double options[ITL_SCAN_OPTIONS]; /* NaN where there is no value */
    bool powder_is_given;
    bool has_noted; /* what it assumes, since an option last changed */

    /* The last run's. */
    bool has_run;
    double totals[ITL_SCAN_TOTALS], extremes[ITL_EXTREMES][ITL_STEP_RESULTS];
    itl_layer_maps fusion;
};

/* The number of steps on a vector of this length. */
static inline int64_t itl_step_count(const isitl_scan *scan, double length)
{
    return (int64_t)(length / scan->options[ISITL_SCAN_OPTION_STEP] + 1e-6) + 1;
}

/* A step's distance along its vector. `span` gets the part of the vector that it stands for. */
static inline double itl_step_place(const isitl_scan *scan, double length, int64_t index,
                                    double span[2])
{
    const double step = scan->options[ISITL_SCAN_OPTION_STEP], at = (double)index;
    span[0] = fmax((at - 0.5) * step, 0);
    span[1] = index + 1 < itl_step_count(scan, length) ? (at + 0.5) * step : length;
    return fmin(at * step, length);
}

/* Warns of the steps that had those flags, and of a history that was full. */
void itl_note_doubts(const isitl_scan *scan, double steps, double capped, double extrapolated);

#endif
