/* Images back to nested surfaces, and the temperature between them, in pool coordinates. */
#ifndef ITL_RUNTIME_POOL_SURFACES_H
#define ITL_RUNTIME_POOL_SURFACES_H

#include "runtime/model/model.h"
#include "runtime/pool/extent.h"
#include "runtime/pool/query.h"

const itl_query_kernels *itl_query_kernels_for(const isitl_context *context);

/* `imaging` and `kernels` must be set. The image is borrowed. */
void itl_surfaces_from_rays(itl_surfaces *surfaces, const itl_ray_basis *ray_basis,
                            const float *image);

/* The same for depths in metres. It repairs crossings, then turns the image in place into squared
 * depths, which continue below zero outside each rim. */
void itl_surfaces_from_depths(itl_surfaces *surfaces, float *image);

static inline void itl_surfaces_query(const itl_surfaces *surfaces, itl_batch *batch)
{
    const bool rays = surfaces->imaging->recipe == ISITL_RECIPE_NESTED;
    (rays ? surfaces->kernels->rays : surfaces->kernels->depths)(surfaces, batch);
}

/* Where a pixel's ray, whose direction is given, crosses a level that is reached. */
void itl_ray_point(const itl_surfaces *surfaces, int32_t level, int32_t pixel,
                   const double direction[3], double point[3]);

itl_extent itl_ray_extent(const itl_surfaces *surfaces, int32_t level);
itl_extent itl_depth_extent(const itl_surfaces *surfaces, int32_t level);

static inline itl_extent itl_surfaces_extent(const itl_surfaces *surfaces, int32_t level)
{
    if (level >= surfaces->reached)
        return (itl_extent){0};
    const bool rays = surfaces->imaging->recipe == ISITL_RECIPE_NESTED;
    return (rays ? itl_ray_extent : itl_depth_extent)(surfaces, level);
}

/* Rays through the surfaces. */
typedef struct {
    float origin[3][ITL_BATCH], direction[3][ITL_BATCH];
    float distance[ITL_BATCH]; /* to the last crossing, in multiples of the direction, or 0 */
    int32_t count;
} itl_rays;

/* Looks no farther than `limit` multiples. */
void itl_surfaces_cast(const itl_surfaces *surfaces, int32_t level, float limit, itl_rays *rays);

/* A level's depth image, in any window. */
void itl_surfaces_depth_image(const itl_surfaces *surfaces, int32_t level, const itl_window *window,
                              double *depths);

#endif
