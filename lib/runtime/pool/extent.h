/* How far an isotherm reaches, in pool coordinates. */
#ifndef ITL_RUNTIME_POOL_EXTENT_H
#define ITL_RUNTIME_POOL_EXTENT_H

#include <isitl/field.h>

#include <math.h>

typedef struct {
    double low[3], high[3]; /* its bounding box */
    double width;           /* at the substrate surface */
} itl_extent;

static inline void itl_extent_sizes(const itl_extent *extent, double sizes[3])
{
    sizes[ISITL_LENGTH] = extent->high[0] - extent->low[0];
    sizes[ISITL_WIDTH] = extent->width;
    sizes[ISITL_DEPTH] = extent->low[2] < 0 ? -extent->low[2] : 0;
}

#endif
