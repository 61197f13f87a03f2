/* The distillation set, to which the trend and the network are fitted: the runs' own images, and
 * synthetic samples that the Gaussian process predicts between and just beyond the runs. A network
 * trained on a few dozen runs alone interpolates them poorly. */
#ifndef ITL_SURROGATE_NESTED_DISTILLATION_H
#define ITL_SURROGATE_NESTED_DISTILLATION_H

#include "surrogate/nested/scalars.h"

typedef struct {
    int32_t count, inputs, channels; /* the real snapshots come first */
    double *points;                  /* [count][inputs] */
    float *images;                   /* [count][pixels][channels] */
    bool (*known)[ITL_MAX_CHANNELS]; /* a level that is not reached has no image */
} itl_distillation_set;

/* `model` must have its regression. */
isitl_status itl_distillation_set_make(const itl_configuration *config, const isitl_model *model,
                                       itl_regressor *regressor, itl_distillation_set *set,
                                       itl_arena *arena, isitl_error *error);

#endif
