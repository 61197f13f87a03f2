/* What a step of training is, wherever it runs: its examples, its loss and its learning rate. */
#ifndef ITL_NUMERICS_TRAINING_STEPS_H
#define ITL_NUMERICS_TRAINING_STEPS_H

#include "numerics/training/training_loop.h"

/* Deals the examples in a new random order for each epoch. */
typedef struct {
    const itl_fit *fit;
    int32_t *order, next;
} itl_sampler;

isitl_status itl_sampler_init(itl_sampler *sampler, const itl_fit *fit, itl_arena *arena,
                              isitl_error *error);

/* The examples of a step's batch. Steps must be drawn in order. */
void itl_sampler_draw(itl_sampler *sampler, int32_t step, int32_t *indices);

/* Makes example `index` for a slot of a step's batch, in row `row` of the arrays. Returns the rest
 * of its stream of random numbers, for dropout and noise. */
itl_random itl_make_example(const itl_fit *fit, int32_t step, int32_t slot, int32_t index,
                            const itl_example *arrays, size_t row);

/* The loss is the mean over the batch's outputs, so each counts for this much. */
double itl_output_share(const itl_fit *fit);

/* Runs the tape's plan forward on `count` examples, and describes their loss. */
isitl_loss itl_forward_to_loss(const itl_fit *fit, const itl_tape *tape, const float *weights,
                               int32_t count, const itl_example *arrays);

/* With no arrays or step factors set. */
isitl_adamw itl_optimiser_of(const itl_fit *fit);

/* The rate warms up linearly, and follows a cosine down to zero. */
itl_step_factors itl_factors_of_step(const itl_fit *fit, int32_t step);

/* Tells the host of a finished step, and fails if training has diverged or is cancelled. The last
 * steps add their share to `mean_loss`. */
isitl_status itl_report_step(const isitl_context *context, const itl_fit *fit, int32_t step,
                             double loss, double *mean_loss, isitl_error *error);

#endif
