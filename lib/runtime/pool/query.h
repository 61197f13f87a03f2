/* What a point query reads and writes, on the CPU or on a device. */
#ifndef ITL_RUNTIME_POOL_QUERY_H
#define ITL_RUNTIME_POOL_QUERY_H

#include "runtime/model/images.h"

#include <isitl/backend.h>
#include <isitl/pool.h>

#ifndef ITL_BATCH
#define ITL_BATCH 64 /* points at once */
#endif
#define ITL_BATCH_ALIGNED __attribute__((aligned(ITL_BATCH < 4 ? 4 : ITL_BATCH)))

/* Every lane is computed, so those past `count` must hold numbers too. */
typedef struct {
    ITL_BATCH_ALIGNED float at[3][ITL_BATCH];
    /* Continued smoothly a little beyond the levels and into gas, for gradients and for finding
     * roots. */
    float temperature[ITL_BATCH];
    int32_t region[ITL_BATCH];
    int32_t count;
} itl_batch;

/* For a batch of one it is a constant, so that the GPU's compiler removes every loop over points.
 */
ITL_ANYWHERE static inline int32_t itl_batch_count(const itl_batch *batch)
{
    return ITL_BATCH == 1 ? 1 : batch->count;
}

typedef struct itl_surfaces itl_surfaces;

typedef struct {
    void (*rays)(const itl_surfaces *surfaces, itl_batch *batch);
    void (*depths)(const itl_surfaces *surfaces, itl_batch *batch);
} itl_query_kernels;

/* Rosenthal's solution for a moving source that reaches from the surface down to `depth`. It
 * continues the field beyond the coldest level. */
typedef struct {
    float preheat, depth;
    float log_strength; /* of the absorbed power over 2 pi times the conductivity */
    float decay;        /* the speed over twice the diffusivity */
} itl_far_field;

struct itl_surfaces {
    const itl_imaging *imaging;
    const itl_query_kernels *kernels;
    const float *image;  /* with ITL_OUTPUT_SLACK floats after it */
    int32_t reached;     /* levels that exist, from the coldest */
    itl_ray_basis basis; /* for depth images, only a centre and semi-axes to cast rays in */
    double penetration;

    /* Ray images: a channel times its gain is the ratio of radii. Temperature is interpolated as
     * log log(peak / T), which is almost linear in log radius from the peak to the far field. */
    float gains[ISITL_MAX_LEVELS], knots[ISITL_MAX_LEVELS];
    itl_warp warp;
    bool log_thicknesses; /* in the channels, as the model of all alloys has them */

    bool whole; /* whether points outside the levels get temperatures too */
    itl_far_field far;
};

/* The limits of a ratio of radii. Being below one is what keeps the surfaces from crossing. */
#define ITL_LEAST_RATIO 0.01f
#define ITL_GREATEST_RATIO 0.99999f

/* The pool's origin and heading, in the host's coordinates. */
typedef struct {
    double position[3], cosine, sine;
} itl_place;

/* As isitl_pool_temperature_device takes it. Only the arrays are on the device. */
struct isitl_query {
    const itl_surfaces *surfaces;
    itl_place place;
    bool clamping;
    isitl_scalar type;
    const void *points;
    int64_t count;
    void *temperatures;
    uint8_t *regions;
    void *stream;
};

/* The placement is taken off in double, since the host's origin may be metres away. Returns whether
 * every point was finite. */
ITL_ANYWHERE static inline bool itl_batch_enter(const itl_place *place, double points[][ITL_BATCH],
                                                itl_batch *batch)
{
    const double x0 = place->position[0], y0 = place->position[1], z0 = place->position[2];
    const double cosine = place->cosine, sine = place->sine;
    int32_t finite = 1;
    for (int32_t i = 0; i < itl_batch_count(batch); i++) {
        const double x = points[0][i] - x0, y = points[1][i] - y0;
        batch->at[0][i] = (float)(cosine * x + sine * y);
        batch->at[1][i] = (float)(cosine * y - sine * x);
        batch->at[2][i] = (float)(points[2][i] - z0);
        finite &= fabsf(batch->at[0][i]) + fabsf(batch->at[1][i]) + fabsf(batch->at[2][i]) < 1e30f;
    }
    return finite;
}

/* From the continued temperatures to those that a caller gets. */
ITL_ANYWHERE static inline void itl_batch_report(const itl_surfaces *surfaces, bool clamping,
                                                 itl_batch *batch)
{
    const itl_imaging *imaging = surfaces->imaging;
    if (surfaces->whole) {
        const float in_gas = clamping ? surfaces->far.preheat : NAN;
        for (int32_t i = 0; i < itl_batch_count(batch); i++)
            batch->temperature[i] = batch->region[i] == ISITL_GAS ? in_gas : batch->temperature[i];
        return;
    }
    const float coldest = (float)imaging->levels[0];
    const float hottest = (float)imaging->levels[imaging->level_count - 1];
    const float below = clamping ? coldest : NAN;
    const float above = clamping ? hottest : NAN;
    const int32_t count = itl_batch_count(batch);
    for (int32_t i = 0; i < count; i++) {
        const float inside = ITL_MIN(ITL_MAX(batch->temperature[i], coldest), hottest);
        const float outside = batch->region[i] == ISITL_HOTTER ? above : below;
        batch->temperature[i] = batch->region[i] == ISITL_INSIDE ? inside : outside;
    }
}

#endif
