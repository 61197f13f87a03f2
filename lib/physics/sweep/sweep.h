/* A sweep's contents: its design in sweep.c, and its folder in sweep_table.c and sweep_run.c. */
#ifndef ITL_PHYSICS_SWEEP_SWEEP_H
#define ITL_PHYSICS_SWEEP_SWEEP_H

#include "physics/simulation.h"

#include <isitl/sweep.h>

typedef struct {
    char file[32];
    double report[ITL_REPORT_VALUES];
} itl_sweep_snapshot;

struct isitl_sweep {
    itl_arena arena;
    isitl_simulation base;
    /* These three are indexed by itl_setting_id. */
    double values[ITL_SETTING_COUNT][ISITL_MAX_SWEEP_VALUES];
    int32_t counts[ITL_SETTING_COUNT]; /* 0 for the base's value */
    int16_t picks[ISITL_MAX_SWEEP_VALUES]
                 [ITL_SETTING_COUNT]; /* the sample's indices into `values` */
    int32_t sample;                   /* runs, or 0 for every combination */
    int32_t snapshots, share_index, share_count;

    /* Of the last isitl_sweep_run, until the design changes. */
    int32_t run_count;
    isitl_run_state *states;
    itl_sweep_snapshot *results; /* [run][snapshot] */
};

/* The number of runs, or more than ISITL_MAX_SWEEP_SNAPSHOTS. */
int64_t itl_sweep_runs(const isitl_sweep *sweep);

/* Fills in a run's simulation, which works on `context` and needs no destroying. */
void itl_sweep_simulation(const isitl_sweep *sweep, int32_t run, const isitl_context *context,
                          isitl_simulation *simulation);

/* The text of runs.csv, without the runs that have failed. */
isitl_status itl_sweep_table(const isitl_sweep *sweep, char **text, size_t *size, itl_arena *arena,
                             isitl_error *error);

#endif
