/* A pool's contents. */
#ifndef ITL_RUNTIME_POOL_POOL_H
#define ITL_RUNTIME_POOL_POOL_H

#include "runtime/model/estimate.h"
#include "runtime/pool/surfaces.h"

#define ITL_MAX_POINTS ((int64_t)1 << 40) /* in one call */

struct isitl_pool {
    itl_arena arena;
    const isitl_model *model;
    itl_plan plan;
    float *images;                  /* paper recipe: every level's */
    double point[ISITL_MAX_INPUTS]; /* the inputs, normalised */
    int32_t input_count;            /* that the last prediction was given */
    double preheat;                 /* for a prediction that is not given one, or 0 */
    itl_estimate estimate;          /* nested recipe */
    itl_surfaces surfaces;
    itl_place place;
    bool predicted, extrapolated, clamping;
};

/* Predicts at a normalised point without any check, and without changing `point`. */
void itl_pool_evaluate(isitl_pool *pool, const double *point);

static inline bool itl_pool_has_temperature(const isitl_pool *pool, int32_t region)
{
    return pool->surfaces.whole ? region != ISITL_GAS : region == ISITL_INSIDE;
}

void itl_pool_sizes(const isitl_pool *pool, int32_t level, double sizes[3]);

/* Each array has ISITL_TRACK_SIZES. */
isitl_status itl_pool_intervals(const isitl_pool *pool, int32_t level, double *low, double *high,
                                isitl_error *error);

isitl_status itl_check_level(const itl_imaging *imaging, int32_t level, isitl_error *error);

/* Fails unless the pool holds a prediction and has this level. */
isitl_status itl_pool_check(const isitl_pool *pool, int32_t level, isitl_error *error);

/* Moves up to a batch of the host's points into pool coordinates, and queries them. */
void itl_pool_query(const isitl_pool *pool, const double *points, int64_t count, itl_batch *batch);

/* Refuses a point that is not finite. */
isitl_status itl_points_check(const double *points, int64_t count, isitl_error *error);

/* The gradient of the continued temperature at the points of a batch, in pool coordinates. */
void itl_pool_slopes(const isitl_pool *pool, const itl_batch *batch, double slopes[][3]);

/* Rotates a vector from pool coordinates to the host's, in place. */
static inline void itl_pool_turn(const isitl_pool *pool, double vector[3])
{
    const double x = vector[0], y = vector[1];
    vector[0] = pool->place.cosine * x - pool->place.sine * y;
    vector[1] = pool->place.sine * x + pool->place.cosine * y;
}

#endif
