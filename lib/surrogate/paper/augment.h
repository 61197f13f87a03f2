/* Augmented depth images, for the autoencoder. */
#ifndef ITL_SURROGATE_PAPER_AUGMENT_H
#define ITL_SURROGATE_PAPER_AUGMENT_H

#include "numerics/training/training_loop.h"
#include "runtime/model/images.h"

typedef struct {
    const float *images; /* [count][pixels] */
    float *squares; /* the same as continued squares, which resample without blurring the rim */
    double beam[2]; /* its place in the image */
} itl_augmenter;

isitl_status itl_augmenter_init(itl_augmenter *augmenter, const itl_imaging *imaging,
                                const float *images, int32_t count, itl_arena *arena,
                                isitl_error *error);

/* An itl_example_fn whose input and target are the same image. */
void itl_augmented_example(const void *augmenter, int32_t index, itl_random *random,
                           const itl_example *example);

#endif
