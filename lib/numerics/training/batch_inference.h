/* Running a network on many inputs: on the context's device in batches, or else one at a time. */
#ifndef ITL_NUMERICS_TRAINING_BATCH_INFERENCE_H
#define ITL_NUMERICS_TRAINING_BATCH_INFERENCE_H

#include "numerics/training/pipeline.h"
#include "runtime/nn/plan.h"

constexpr int32_t ITL_DEVICE_BATCH = 128;

typedef struct {
    const isitl_context *context;
    itl_network network; /* without the layers that act only in training */
    itl_plan plan;
    const float *weights;  /* where the plan can read them */
    itl_pipeline pipeline; /* on the library's GPU module */
} itl_runner;

/* The weights are borrowed, and the runner must not move. Even after a failure, call
 * itl_runner_finish before freeing the arena. It also takes a runner of zeros. */
isitl_status itl_runner_init(itl_runner *runner, const itl_network *network, const float *weights,
                             itl_arena *arena, isitl_error *error);
void itl_runner_finish(itl_runner *runner);

isitl_status itl_runner_run(const itl_runner *runner, const float *inputs, int32_t count,
                            float *outputs, isitl_error *error);

/* All three in one, on the CPU unless the GPU would be quicker. */
isitl_status itl_network_apply(const isitl_context *context, const itl_network *network,
                               const float *weights, const float *inputs, int32_t count,
                               float *outputs, isitl_error *error);

#endif
