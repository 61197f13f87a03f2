/* From a dataset to the description of a model: which settings are inputs, and whether the runs are
 * enough to learn from. */
#ifndef ITL_SURROGATE_CONFIGURATION_H
#define ITL_SURROGATE_CONFIGURATION_H

#include "surrogate/recipe.h"

/* Fills in the configuration's description and columns, and its rows and runs for the whole
 * dataset. */
isitl_status itl_configuration_describe(itl_configuration *config, itl_arena *arena,
                                        isitl_error *error);

/* The fewest distinct snapshots that a model can be trained on in this configuration. */
int32_t itl_configuration_minimum(const itl_configuration *config);

/* The dataset's setting for each of a model's inputs. */
isitl_status itl_find_inputs(const itl_description *description, const isitl_dataset *dataset,
                             int32_t *columns, isitl_error *error);

#endif
