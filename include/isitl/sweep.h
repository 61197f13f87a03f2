/* A sweep: many simulations, saved in a folder with a table of runs to train on. */
#ifndef ISITL_SWEEP_H
#define ISITL_SWEEP_H

#include <isitl/simulation.h>

ISITL_BEGIN_DECLS

enum {
    ISITL_MAX_SWEEP_VALUES = 1000,     /* of one parameter; also of snapshots, and of a sample */
    ISITL_MAX_SWEEP_SNAPSHOTS = 100000 /* of all runs together */
};

typedef struct isitl_sweep isitl_sweep;

/* What became of a run in the last isitl_sweep_run. */
typedef enum isitl_run_state {
    ISITL_RUN_STATE_MISSING = 0, /* not run, perhaps because it is in another job's share */
    ISITL_RUN_STATE_SIMULATED = 1,
    ISITL_RUN_STATE_RESUMED = 2,   /* it was there already */
    ISITL_RUN_STATE_ELSEWHERE = 3, /* another job's share, which that has finished */
    ISITL_RUN_STATE_FAILED = 4
} isitl_run_state;

/* Each run is a copy of `base` with its own values of the swept parameters. */
ISITL_API isitl_status isitl_sweep_create(const isitl_simulation *base, isitl_sweep **sweep,
                                          isitl_error *error);
ISITL_API void isitl_sweep_destroy(isitl_sweep *sweep);

/* The values of a parameter that has ISITL_PARAMETER_FLAG_SWEPT. The runs are every combination,
 * and one that is later in the order of isitl_setting_name changes faster. */
ISITL_API isitl_status isitl_sweep_set_values(isitl_sweep *sweep, isitl_parameter parameter,
                                              const double *values, int32_t count,
                                              isitl_error *error);

/* Only `runs` of the combinations, spread evenly by Halton's sequence. Set the values first, since
 * setting any brings back every combination. */
ISITL_API isitl_status isitl_sweep_set_sample(isitl_sweep *sweep, int32_t runs, isitl_error *error);

/* Of each run, evenly spaced up to ISITL_TIME. For more than one, that is 1 ms by default. */
ISITL_API isitl_status isitl_sweep_set_snapshots(isitl_sweep *sweep, int32_t count,
                                                 isitl_error *error);

/* This job takes the runs whose number leaves `index` when divided by `count`. The default is all
 * of them. A `count` of 0 takes this process's rank and the number of ranks from the variables of
 * Open MPI, MPICH or Slurm, if there are any. */
ISITL_API isitl_status isitl_sweep_set_share(isitl_sweep *sweep, int32_t index, int32_t count,
                                             isitl_error *error);

/* Simulates the runs that the folder lacks, one on each of the context's threads. Whichever share
 * ends last writes runs.csv there. A folder that holds another sweep is refused.
 *
 * A run that diverges leaves no files and a note. The others go on, runs.csv lists only them, and
 * the call then fails with ISITL_ERROR_DATA. */
ISITL_API isitl_status isitl_sweep_run(isitl_sweep *sweep, const char *folder, isitl_error *error);

ISITL_API int32_t isitl_sweep_run_count(const isitl_sweep *sweep);
ISITL_API isitl_run_state isitl_sweep_state(const isitl_sweep *sweep, int32_t run);

/* As isitl_simulation_get, of one run. */
ISITL_API double isitl_sweep_get(const isitl_sweep *sweep, int32_t run, isitl_parameter parameter);

/* A snapshot's name in the folder; NULL before the sweep has been run. */
ISITL_API const char *isitl_sweep_file(const isitl_sweep *sweep, int32_t run, int32_t snapshot);

/* NaN unless the run's state is ISITL_RUN_STATE_SIMULATED. */
ISITL_API double isitl_sweep_report(const isitl_sweep *sweep, int32_t run, int32_t snapshot,
                                    isitl_report_value which);

ISITL_END_DECLS
#endif
