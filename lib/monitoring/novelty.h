/* Novelty detection. A depth model stores a reference set: the descriptors of a few frames that
 * cover its training data. A new frame's novelty is its distance to the nearest of them. */
#ifndef ITL_MONITORING_NOVELTY_H
#define ITL_MONITORING_NOVELTY_H

#include "monitoring/training/examples.h"

typedef struct {
    size_t size; /* of a descriptor */
    int32_t count;
    float *entries, *weights;
    int32_t *sources; /* which of the candidates each entry was, or -1 for one of the parent's */
} itl_reference_set;

/* Farthest-point sampling: starts from the parent's reference set, if there is one, and repeatedly
 * adds the candidate that is farthest from the set. */
isitl_status itl_reference_set_choose(itl_reference_set *references,
                                      const isitl_depth_model *parent, const float *descriptors,
                                      int32_t count, int32_t side, itl_arena *arena,
                                      isitl_error *error);

/* Chooses the reference set among these training frames. Without a parent, it also sets the range
 * of temperatures that a descriptor covers, and the threshold of novelty. */
isitl_status itl_reference_set_learn(itl_reference_set *references, const isitl_depth_model *parent,
                                     const itl_depth_examples *examples, int32_t count,
                                     itl_depth_description *description, itl_arena *arena,
                                     isitl_error *error);

/* Makes a model of this reference set, and of the source's description, weights and parts. */
isitl_status itl_depth_model_assemble(const isitl_context *context, isitl_depth_model source,
                                      const itl_reference_set *references,
                                      isitl_depth_model **model, isitl_error *error);

#endif
