/* Moving least squares, from points that are about as dense as an even grid onto that grid. */
#ifndef ITL_FIELD_POINTS_LOCAL_FIT_H
#define ITL_FIELD_POINTS_LOCAL_FIT_H

#include "field/points/delaunay.h"

/* Gives each `wanted` node of grid[z][y][x] the value of the quadratic that best fits the points
 * within `reach` cells, and unmarks it. A node whose points cannot settle that stays marked. The
 * cloud has three dimensions, and lies within the reach of the grid. */
isitl_status itl_local_fit(const itl_cloud *cloud, const int32_t counts[3], int reach,
                           uint8_t *wanted, float *grid, itl_arena *arena, isitl_error *error);

#endif
