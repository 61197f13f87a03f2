/* A gallery: the signatures of a few frames that stand for all that a depth model has seen. */
#ifndef ITL_MONITORING_NOVELTY_H
#define ITL_MONITORING_NOVELTY_H

#include "monitoring/training/examples.h"

typedef struct {
    size_t size; /* of a signature */
    int32_t count;
    float *entries, *weights;
    int32_t *sources; /* which of the candidates each entry was, or -1 for one of the parent's */
} itl_reference_set;

/* Starts from the parent's gallery, if there is one. Then it adds the candidate that is farthest
 * from it, again and again. */
isitl_status itl_reference_set_choose(itl_reference_set *gallery, const isitl_depth_model *parent,
                                      const float *signatures, int32_t count, int32_t side,
                                      itl_arena *arena, isitl_error *error);

/* The gallery of these training frames. Without a parent, it also sets the description's band and
 * what distance is familiar. */
isitl_status itl_reference_set_learn(itl_reference_set *gallery, const isitl_depth_model *parent,
                                     const itl_depth_examples *examples, int32_t count,
                                     itl_depth_description *description, itl_arena *arena,
                                     isitl_error *error);

/* A sealed model. */
isitl_status itl_depth_model_assemble(const isitl_context *context,
                                      itl_depth_description *description, const float *weights,
                                      const itl_reference_set *gallery, isitl_depth_model **model,
                                      isitl_error *error);

#endif
