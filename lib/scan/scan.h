/* A scan's contents. */
#ifndef ITL_SCAN_SCAN_H
#define ITL_SCAN_SCAN_H

#include "runtime/history/stepper.h"
#include "runtime/material/material.h"
#include "scan/build_maps.h"
#include "scan/fusion.h"
#include "scan/summary.h"

#include <isitl/build.h>
#include <isitl/simulation.h>

enum {
    ITL_SCAN_OPTIONS = ISITL_SCAN_OPTION_EXTRA_TIME + 1,
    ITL_SCAN_TOTALS = ISITL_SCAN_TOTAL_LOST_ENERGY + 1,
    ITL_SCHEDULE_TOTALS = ISITL_SCHEDULE_TOTAL_ADDED_TIME + 1,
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
    itl_curve conductivity;
    double options[ITL_SCAN_OPTIONS]; /* NaN where there is no value */
    bool powder_is_given;
    bool has_noted;   /* what it assumes, since an option last changed */
    char *checkpoint; /* or NULL */

    /* The last run's. */
    bool has_run;
    itl_arena results;
    itl_layer_summary *layers; /* one for each of the path's, as it then was */
    size_t layer_count;
    itl_summary summary;
    double totals[ITL_SCAN_TOTALS];
    itl_layer_maps fusion;
    itl_build_maps build_maps;

    bool has_schedule;
    double schedule_totals[ITL_SCHEDULE_TOTALS];
};

/* The power, speed or spot for vectors that give none: the option, or else the model's constant. */
double itl_scan_setting(const isitl_scan *scan, itl_setting_id setting);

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
void itl_note_doubts(const isitl_scan *scan, const double sums[ITL_SUMS]);

#endif
