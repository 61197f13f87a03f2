/* What the nested network learns from: the runs' own images, and more images between and just
 * beyond them, from the Gaussian process. Alone, a network wanders between a few dozen runs. */
#ifndef ITL_SURROGATE_NESTED_DISTILLATION_H
#define ITL_SURROGATE_NESTED_DISTILLATION_H

#include "surrogate/nested/scalars.h"

typedef struct {
    int32_t count, inputs, channels; /* the job's snapshots come first */
    double *points;                  /* [count][inputs] */
    float *images;                   /* [count][pixels][channels] */
    bool (*known)[ITL_MAX_CHANNELS]; /* a level that is not reached has no image */
} itl_lessons;

/* `model` must have its regression. */
isitl_status itl_lessons_make(const itl_configuration *job, const isitl_model *model,
                              itl_regressor *regressor, itl_lessons *lessons, itl_arena *arena,
                              isitl_error *error);

#endif
