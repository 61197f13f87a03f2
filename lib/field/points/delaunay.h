/* Delaunay triangulation, and linear interpolation over it onto an even grid. */
#ifndef ITL_FIELD_POINTS_DELAUNAY_H
#define ITL_FIELD_POINTS_DELAUNAY_H

#include "runtime/core/arena.h"

typedef struct {
    int dimension; /* 2 or 3 */
    int32_t count;
    double *points; /* [count][dimension], in units of the grid's cells from its first node */
    const float *values;
} itl_cloud;

/* Sets each node of grid[z][y][x] that lies in the cloud's convex hull. `wanted`, if not NULL,
 * marks the only nodes to set. In two dimensions counts[2] is 1. */
isitl_status itl_delaunay_interpolate(const itl_cloud *cloud, const int32_t counts[3],
                                      const uint8_t *wanted, float *grid, itl_arena *arena,
                                      isitl_error *error);

#endif
