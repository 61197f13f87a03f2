/* From a dataset to the description of a model: which settings are inputs, and whether the runs are
 * enough to learn from. */
#ifndef ITL_LEARN_JOB_H
#define ITL_LEARN_JOB_H

#include "learn/recipe.h"

/* Fills in the job's description and columns, and its rows and runs for the whole dataset. */
isitl_status itl_job_describe(itl_job *job, itl_arena *arena, isitl_error *error);

/* The fewest distinct snapshots that this job can learn from. */
int32_t itl_job_minimum(const itl_job *job);

/* The dataset's setting for each of a model's inputs. */
isitl_status itl_find_inputs(const itl_description *description, const isitl_dataset *dataset,
                             int32_t *columns, isitl_error *error);

#endif
