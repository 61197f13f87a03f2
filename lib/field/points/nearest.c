#include "field/points/nearest.h"

#include <stddef.h>

/* Each node looks back at the three neighbours that this sweep has already passed. */
static void sweep(const int32_t counts[3], double *const axes[3], const double origin[3],
                  const int directions[3], const float *values, itl_nearest *nodes)
{
    const ptrdiff_t strides[3] = {1, counts[0], (ptrdiff_t)counts[0] * counts[1]};
    int32_t step[3];
    for (step[2] = 0; step[2] < counts[2]; step[2]++)
        for (step[1] = 0; step[1] < counts[1]; step[1]++)
            for (step[0] = 0; step[0] < counts[0]; step[0]++) {
                itl_nearest *node = nodes;
                int32_t index[3];
                for (int axis = 0; axis < 3; axis++) {
                    index[axis] = directions[axis] > 0 ? step[axis] : counts[axis] - 1 - step[axis];
                    node += index[axis] * strides[axis];
                }
                if (node->source >= 0 && node->distance == 0)
                    continue;
                float at[3];
                for (int axis = 0; axis < 3; axis++)
                    at[axis] = (float)(axes[axis][index[axis]] - origin[axis]);
                for (int axis = 0; axis < 3; axis++) {
                    const itl_nearest *passed =
                        step[axis] ? node - directions[axis] * strides[axis] : node;
                    if (passed->source >= 0)
                        itl_nearest_offer(node, at, passed->at, passed->source, values);
                }
            }
}

void itl_nearest_spread(const int32_t counts[3], double *const axes[3], const double origin[3],
                        const float *values, itl_nearest *nodes)
{
    static const int directions[4][3] = {{1, 1, 1}, {-1, -1, -1}, {-1, 1, 1}, {1, -1, -1}};
    for (int i = 0; i < 4; i++)
        sweep(counts, axes, origin, directions[i], values, nodes);
}
