/* Whether a job is worth the GPU. Starting one takes about a second, and small networks gain little
 * from it, so a job goes there only if a model of both processors' times says that it ends sooner.
 * The choice depends on the job and the thread count alone, so that results repeat. */
#ifndef ITL_NUMERICS_TRAINING_GPU_CHOICE_H
#define ITL_NUMERICS_TRAINING_GPU_CHOICE_H

#include "numerics/training/training_loop.h"

/* Each returns `context`, or else `on_cpu` after making it a copy with the default backend. */
const isitl_context *itl_context_for_training(const isitl_context *context, const itl_fit *fit,
                                              isitl_context *on_cpu);
const isitl_context *itl_context_for_inference(const isitl_context *context,
                                               const itl_network *network, double count,
                                               isitl_context *on_cpu);

#endif
