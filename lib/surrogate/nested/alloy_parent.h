/* Transfer from the model of all alloys. */
#ifndef ITL_SURROGATE_NESTED_ALLOY_PARENT_H
#define ITL_SURROGATE_NESTED_ALLOY_PARENT_H

#include "surrogate/imaging/dataset.h"

/* A transfer builds on its parent's regression and images, which this model lacks. So it is first
 * copied into an ordinary one, which is trained on the dataset that this makes: the model's own
 * fields, at and around the settings of `runs`. The caller destroys it, even after a failure. */
isitl_status itl_dataset_of_predictions(const isitl_model *model, const isitl_dataset *runs,
                                        isitl_dataset **dataset, isitl_error *error);

#endif
