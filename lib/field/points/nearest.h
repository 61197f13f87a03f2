/* The nearest source to each node of a grid. */
#ifndef ITL_FIELD_POINTS_NEAREST_H
#define ITL_FIELD_POINTS_NEAREST_H

#include <stdint.h>

typedef struct {
    float at[3];    /* the source's position */
    int32_t source; /* its number, or -1 while the node has none */
    float distance; /* squared */
} itl_nearest;

/* Takes the source for the node at `node` if it is nearer than the one held. A grid is full of
 * ties, which go to the larger of the sources' `values`, so that neither rounding nor the direction
 * of the axes decides. Scattered sources need none. */
static inline void itl_nearest_offer(itl_nearest *held, const float node[3], const float at[3],
                                     int32_t source, const float *values)
{
    float distance = 0;
    for (int axis = 0; axis < 3; axis++)
        distance += (at[axis] - node[axis]) * (at[axis] - node[axis]);
    const float margin = !values || held->source < 0             ? 1
                         : values[source] > values[held->source] ? 1.0002f
                                                                 : 0.9998f;
    if (held->source < 0 || distance < margin * held->distance)
        *held = (itl_nearest){{at[0], at[1], at[2]}, source, distance};
}

/* A vector distance transform: propagates sources from node to node until each has its nearest. The
 * nodes are [z][y][x], at axes[axis][index] - origin[axis]. */
void itl_nearest_spread(const int32_t counts[3], double *const axes[3], const double origin[3],
                        const float *values, itl_nearest *nodes);

#endif
