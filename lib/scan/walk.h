/* Walking along a path, and finding the pool at each step on all of the context's threads.
 *
 * Only the heat's history must be followed in order. One task does that for a batch of steps
 * (batch.h), while the others find the pools of the batch before, and the one before that is handed
 * over. The results do not depend on the number of threads.
 */
#ifndef ITL_SCAN_WALK_H
#define ITL_SCAN_WALK_H

#include "scan/part/part.h"

typedef struct {
    size_t layer;
    const itl_pass *pass;
    const double *results;    /* by isitl_step_result */
    double distance, span[2]; /* as itl_step_place gives them */
} itl_step;

/* Gets the steps of the chosen layers, in order. */
typedef struct {
    void *user;
    /* Before a layer's first step, with the layer's temperature then. */
    isitl_status (*begin_layer)(void *user, size_t layer, double temperature, isitl_error *error);
    isitl_status (*take_step)(void *user, const itl_step *step, isitl_error *error);
    bool on_any_thread; /* it neither allocates nor calls the host */
    const char *stage;  /* for reports of progress */
} itl_visitor;

typedef struct itl_walk itl_walk;

isitl_status itl_walk_create(const itl_timeline *timeline, itl_part *part,
                             const itl_visitor *visitor, itl_arena *arena, itl_walk **walk,
                             isitl_error *error);

/* The stepper and the part must have come as far as `first_layer`. */
isitl_status itl_walk_layers(itl_walk *walk, size_t first_layer, size_t end_layer,
                             isitl_error *error);

/* The steps of the path's vectors from one up to another. */
double itl_count_steps(const isitl_scan *scan, size_t first, size_t end);

#endif
