/* The one training loop: shuffled batches, a weighted squared error and AdamW. */
#ifndef ITL_NUMERICS_TRAINING_TRAINING_LOOP_H
#define ITL_NUMERICS_TRAINING_TRAINING_LOOP_H

#include "numerics/training/backpropagation.h"

/* Where one sample goes. `weight` holds ones unless an earlier sample changed it. */
typedef struct {
    float *input, *target, *weight;
} itl_example;

/* Called on any thread. `random` is the sample's own stream, for augmentation. */
typedef void (*itl_example_fn)(const void *source, int32_t index, itl_random *random,
                               const itl_example *example);

typedef struct {
    int32_t steps, batch;
    double rate; /* the peak, after a short warm-up and before a cosine decay to zero */
    double decay;
    int32_t memory; /* steps over which Adam averages squared gradients; 0 for its usual 1000 */
} itl_schedule;

typedef struct {
    const char *stage; /* for progress */
    const itl_network *network;
    float *weights;
    int32_t trainable; /* layers from this one on are frozen */
    itl_example_fn example;
    const void *source;
    int32_t example_count;
    bool rectified; /* see isitl_loss */
    itl_schedule schedule;
    uint64_t seed;
    float knee; /* see isitl_loss */
} itl_fit;

/* Trains the weights in place. `loss`, which may be NULL, receives the mean over the last steps. */
isitl_status itl_fit_run(const isitl_context *context, const itl_fit *fit, double *loss,
                         isitl_error *error);

/* Examples held in arrays, one row each. */
typedef struct {
    const float *inputs, *targets;
    size_t input_size, target_size;
} itl_rows;

void itl_rows_example(const void *rows, int32_t index, itl_random *random,
                      const itl_example *example);

#endif
