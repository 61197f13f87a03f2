/* Running a network on many inputs: on the context's device in batches, or else one at a time. */
#ifndef ITL_NUMERICS_TRAINING_BATCH_INFERENCE_H
#define ITL_NUMERICS_TRAINING_BATCH_INFERENCE_H

#include "runtime/nn/plan.h"

typedef struct {
    itl_plan plan;
    const float *weights; /* where the plan can read them */
} itl_runner;

/* The network and the weights are borrowed, and the runner must not move. */
isitl_status itl_runner_init(itl_runner *runner, const itl_network *network, const float *weights,
                             itl_arena *arena, isitl_error *error);
isitl_status itl_runner_run(const itl_runner *runner, const float *inputs, int32_t count,
                            float *outputs, isitl_error *error);

/* Both in one. */
isitl_status itl_network_apply(const isitl_context *context, const itl_network *network,
                               const float *weights, const float *inputs, int32_t count,
                               float *outputs, isitl_error *error);

#endif
