/* Training a depth model's head, on what its map networks make of random cameras' frames. */
#ifndef ITL_MONITORING_TRAINING_HEAD_TRAINING_H
#define ITL_MONITORING_TRAINING_HEAD_TRAINING_H

#include "monitoring/training/examples.h"

typedef struct {
    const isitl_depth_model *model; /* with none of its optional parts */
    const itl_depth_examples *examples;
    int32_t count; /* of the examples' rows */
    uint64_t seed;
    double effort;
} itl_head_training;

/* Fills in all of the head but its inflations. */
isitl_status itl_head_learn(const itl_head_training *training, itl_depth_head *head,
                            isitl_error *error);

/* On examples that training did not see, finds the inflations with which 90% of the intervals
 * hold. This is split conformal prediction. They are left alone if no example has a pool. The
 * head's correction is first dropped if it does not pay, and `corrects` says whether it is kept. */
isitl_status itl_head_validate(const itl_head_training *held_out, itl_depth_head *head,
                               bool *corrects, isitl_error *error);

/* The depth is then the map's own. */
void itl_head_drop_correction(itl_depth_head *head);

#endif
