/* Training on the library's GPU module. */
#ifndef ITL_NUMERICS_TRAINING_GPU_TRAINING_H
#define ITL_NUMERICS_TRAINING_GPU_TRAINING_H

#include "numerics/training/training_loop.h"

/* As itl_fit_run, on the GPU of the arena's context. Adds to `loss`. */
isitl_status itl_fit_on_gpu(const itl_fit *fit, itl_arena *arena, double *loss, isitl_error *error);

#endif
