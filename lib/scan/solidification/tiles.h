/* The rise in temperature under a square tile of a lattice's columns.
 *
 * Each term is a product of a factor in the plane and one in depth. So a tile takes one exponential
 * for each term and column, and then one multiplication for each level.
 */
#ifndef ITL_SCAN_SOLIDIFICATION_TILES_H
#define ITL_SCAN_SOLIDIFICATION_TILES_H

#include "runtime/history/terms.h"

enum {
    ITL_TILE_SIDE = 4,
    ITL_TILE_COLUMNS = ITL_TILE_SIDE * ITL_TILE_SIDE, /* x changes fastest */
    ITL_LEVELS_AT_ONCE = 4
};

/* The terms that reach a tile, and their values at its surface. */
typedef struct {
    int32_t count;
    int32_t *terms;
    float *values; /* [count][columns] */
} itl_tile_terms;

typedef struct {
    /* Each term's factor at a depth. */
    void (*depth_factors)(const itl_terms *terms, double depth, float *factors);
    /* Each term's exponent at the centre of a tile that it only just reaches. */
    void (*find_limits)(const itl_terms *terms, double cell, float *limits);
    void (*gather)(const itl_terms *terms, const float *limits, const double centre[2], double cell,
                   itl_tile_terms *tile);
    /* Fills rises[ITL_LEVELS_AT_ONCE][columns] from that many rows of factors, `stride` apart. */
    void (*sum_levels)(const itl_tile_terms *tile, const float *factors, size_t stride,
                       float *rises);
} itl_tile_kernels;

#endif
