/* A tile's temperatures, a vector of columns at a time. */
#include "runtime/backend/simd/vector.h"
#include "scan/solidification/tiles.h"

enum {
    PARTS = ITL_TILE_COLUMNS / LANES
};

/* In kelvin: a term that adds less anywhere in a tile is left out. */
static constexpr float negligible = 0.02f;

static void depth_factors(const itl_terms *t, double depth, float *factors)
{
    const float square = (float)(depth * depth);
    for (int32_t i = 0; i < t->count; i += LANES)
        store(factors + i, vexp(-square * load(t->zz + i)));
}

/* The root of a term's exponent is a norm, so within a radius of a point it can fall by at most
 * that times the root of the largest eigenvalue. */
static void find_limits(const itl_terms *t, double cell, float *limits)
{
    const float radius = sqrtf(2) * (ITL_TILE_SIDE - 1) / 2 * (float)cell;
    for (int32_t i = 0; i < t->count; i += LANES) {
        const vec xx = load(t->xx + i), xy = load(t->xy + i), yy = load(t->yy + i);
        const vec ratio = load(t->weight + i) * (1 / negligible);
        const vec root =
            vsqrt(vlog(vmax(ratio, splat(1)))) + radius * vsqrt(vmax(xx, yy) + 0.5f * vabs(xy));
        store(limits + i, choose(ratio > 1, root * root, splat(-1)));
    }
}

static void choose_terms(const itl_terms *t, const float *limits, float x, float y,
                         itl_tile_terms *tile)
{
    int32_t count = 0, *chosen = tile->terms;
    for (int32_t i = 0; i < t->count; i += LANES) {
        const vec dx = x - load(t->x + i), dy = y - load(t->y + i);
        const vec xx = load(t->xx + i), xy = load(t->xy + i), yy = load(t->yy + i);
        const ivec reaches = (xx * dx + xy * dy) * dx + yy * dy * dy < load(limits + i);
        UNROLL
        for (int lane = 0; lane < LANES; lane++) {
            chosen[count] = i + lane;
            count -= reaches[lane];
        }
    }
    tile->count = count;
}

/* Two to a power, to within 4e-6 of it, and at least 2^-60. */
INLINE vec power_of_two(vec power)
{
    power = vmax(power, splat(-60));
    const vec shifted = power + 0x1.8p23f; /* rounds, and leaves the integer in the low bits */
    const vec f = power - (shifted - 0x1.8p23f);
    const vec mantissa =
        1 + f * (0.69312420f + f * (0.24024099f + f * (0.05590643f + f * 0.00958285f)));
    return (vec)((uvec)mantissa + ((uvec)shifted << 23));
}

static void gather(const itl_terms *t, const float *limits, const double centre[2], double cell,
                   itl_tile_terms *tile)
{
    const float x = (float)(centre[0] - t->origin[0]), y = (float)(centre[1] - t->origin[1]);
    const float step = (float)cell, middle = (ITL_TILE_SIDE - 1) / 2.0f;
    /* Lengths are scaled so that the exponents are of two. */
    const float scale = 1.2011224f;
    float xs[ITL_TILE_COLUMNS], ys[ITL_TILE_COLUMNS];
    for (int i = 0; i < ITL_TILE_COLUMNS; i++) {
        const int row = i / ITL_TILE_SIDE, column = i % ITL_TILE_SIDE;
        xs[i] = scale * (x + step * ((float)column - middle));
        ys[i] = scale * (y + step * ((float)row - middle));
    }
    choose_terms(t, limits, x, y, tile);
    const itl_terms terms = *t;
    float *values = tile->values;
    for (const int32_t *i = tile->terms, *end = i + tile->count; i < end; i++) {
        const vec weight = splat(terms.weight[*i]), xx = splat(terms.xx[*i]),
                  xy = splat(terms.xy[*i]), yy = splat(terms.yy[*i]), term_x = splat(terms.x[*i]),
                  term_y = splat(terms.y[*i]);
        UNROLL
        for (size_t column = 0; column < ITL_TILE_COLUMNS; column += LANES, values += LANES) {
            const vec dx = load(xs + column) - scale * term_x,
                      dy = load(ys + column) - scale * term_y;
            store(values, weight * power_of_two(-((xx * dx + xy * dy) * dx) - yy * dy * dy));
        }
    }
}

static void sum_levels(const itl_tile_terms *tile, const float *factors, size_t stride,
                       float *rises)
{
    vec sums[ITL_LEVELS_AT_ONCE][PARTS] = {};
    for (size_t k = 0; k < (size_t)tile->count; k++) {
        const float *values = tile->values + k * ITL_TILE_COLUMNS, *own = factors + tile->terms[k];
        UNROLL
        for (size_t level = 0; level < ITL_LEVELS_AT_ONCE; level++) {
            UNROLL
            for (size_t part = 0; part < PARTS; part++)
                sums[level][part] += own[level * stride] * load(values + part * LANES);
        }
    }
    memcpy(rises, sums, sizeof sums);
}

const itl_tile_kernels VARIANT(itl_tile_kernels) = {depth_factors, find_limits, gather, sum_levels};
