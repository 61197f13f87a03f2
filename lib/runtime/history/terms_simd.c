/* Sums of Gaussians, a vector of terms at a time. */
#include "runtime/backend/simd/vector.h"
#include "runtime/history/terms.h"

/* Variances are in square millimetres here, so that a product of three stays within a float. */
static void from_puffs(const itl_heat_history *h, itl_terms *t)
{
    const float per_area = 1e6f, per_volume = 1e9f;
    const float grown = (float)(2 * h->medium.diffusivity * (t->time - h->epoch));
    const float peak = (float)(ITL_GAUSSIAN_PEAK / h->medium.heat_capacity) * per_volume;
    const float shift[] = {(float)(h->origin[0] - t->origin[0]),
                           (float)(h->origin[1] - t->origin[1])};
    float *const *puffs = h->puffs;
    for (int32_t i = 0; i < h->puff_count; i += LANES) {
        const vec xx = per_area * (load(puffs[ITL_PUFF_XX] + i) + grown),
                  xy = per_area * load(puffs[ITL_PUFF_XY] + i),
                  yy = per_area * (load(puffs[ITL_PUFF_YY] + i) + grown),
                  zz = per_area * (load(puffs[ITL_PUFF_ZZ] + i) + grown);
        /* The floor is only for the lanes past the last puff. */
        const vec determinant = xx * yy - xy * xy;
        const vec inverse = 1 / vmax(determinant * zz, splat(1e-25f));
        const vec in_plane = per_area / 2 * inverse * zz;
        store(t->weight + i, peak * load(puffs[ITL_PUFF_ENERGY] + i) * vsqrt(inverse));
        store(t->x + i, load(puffs[ITL_PUFF_X] + i) + shift[0]);
        store(t->y + i, load(puffs[ITL_PUFF_Y] + i) + shift[1]);
        store(t->xx + i, in_plane * yy);
        store(t->xy + i, -2 * in_plane * xy);
        store(t->yy + i, in_plane * xx);
        store(t->zz + i, per_area / 2 * inverse * determinant);
    }
    t->count = h->puff_count;
}

static itl_heat_sample sample(const itl_terms *t, const double place[2], double depth)
{
    const float x = (float)(place[0] - t->origin[0]), y = (float)(place[1] - t->origin[1]);
    const float z = (float)depth;
    vec rise = {0}, along_x = {0}, along_y = {0}, along_z = {0}, laplacian = {0}, sharpness = {0};
    for (int32_t i = 0; i < t->count; i += LANES) {
        const vec dx = x - load(t->x + i), dy = y - load(t->y + i);
        const vec xx = load(t->xx + i), xy = load(t->xy + i), yy = load(t->yy + i),
                  zz = load(t->zz + i);
        /* The gradient of the exponent, negated. */
        const vec gx = 2 * xx * dx + xy * dy, gy = 2 * yy * dy + xy * dx, gz = 2 * z * zz;
        const vec term = load(t->weight + i) * vexp(-0.5f * (gx * dx + gy * dy + gz * z));
        rise += term;
        along_x -= term * gx;
        along_y -= term * gy;
        along_z -= term * gz;
        laplacian += term * (gx * gx + gy * gy + gz * gz - 2 * (xx + yy + zz));
        sharpness += term * zz;
    }
    return (itl_heat_sample){vsum(rise),
                             {vsum(along_x), vsum(along_y), vsum(along_z)},
                             vsum(laplacian),
                             vsum(sharpness)};
}

const itl_term_kernels VARIANT(itl_term_kernels) = {from_puffs, sample};
