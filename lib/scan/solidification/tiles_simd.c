/* A tile's temperatures, a vector of columns at a time. */
#include "runtime/history/term_reach.h"
#include "scan/solidification/tiles.h"

enum {
    PARTS = ITL_TILE_COLUMNS / LANES
};

static void depth_factors(const itl_terms *t, double depth, float *factors)
{
    const float square = (float)(depth * depth);
    for (int32_t i = 0; i < t->count; i += LANES)
        store(factors + i, vexp(-square * load(t->zz + i)));
}

static void choose_terms(const itl_terms *t, float x, float y, float radius, itl_tile_terms *tile)
{
    int32_t count = 0, *chosen = tile->terms;
    for (int32_t i = 0; i < t->count; i += LANES) {
        const ivec reaches = itl_terms_reach(t, i, x, y, radius);
        UNROLL
        for (int lane = 0; lane < LANES; lane++) {
            chosen[count] = i + lane;
            count -= reaches[lane];
        }
    }
    tile->count = count;
}

static void gather(const itl_terms *t, const double centre[2], double cell, itl_tile_terms *tile)
{
    const float x = (float)(centre[0] - t->origin[0]), y = (float)(centre[1] - t->origin[1]);
    const float step = (float)cell, middle = (ITL_TILE_SIDE - 1) / 2.0f;
    float xs[ITL_TILE_COLUMNS], ys[ITL_TILE_COLUMNS];
    for (int i = 0; i < ITL_TILE_COLUMNS; i++) {
        const int row = i / ITL_TILE_SIDE, column = i % ITL_TILE_SIDE;
        xs[i] = x + step * ((float)column - middle);
        ys[i] = y + step * ((float)row - middle);
    }
    choose_terms(t, x, y, sqrtf(2) * middle * step, tile);
    const itl_terms terms = *t;
    float *values = tile->values;
    for (const int32_t *i = tile->terms, *end = i + tile->count; i < end; i++) {
        const float weight = terms.weight[*i], xx = -terms.xx[*i], xy = -terms.xy[*i],
                    yy = -terms.yy[*i], term_x = terms.x[*i], term_y = terms.y[*i];
        UNROLL
        for (size_t column = 0; column < ITL_TILE_COLUMNS; column += LANES, values += LANES) {
            const vec dx = load(xs + column) - term_x, dy = load(ys + column) - term_y;
            store(values, weight * vexp((xx * dx + xy * dy) * dx + yy * dy * dy));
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

const itl_tile_kernels VARIANT(itl_tile_kernels) = {depth_factors, gather, sum_levels};
