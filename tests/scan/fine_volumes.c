/* Explicit steps of conduction on a box of cells, for fine_volumes.py. */
#include <stddef.h>

/* Arrays are flat, with a spare plane at each end. `links` has the conductances toward +x, +y and
 * +z, and `rates` is the step over each cell's heat capacity. */
void conduct(float *rises, float *flows, const float *const links[3], const float *rates,
             const ptrdiff_t strides[3], ptrdiff_t size, long steps)
{
    const ptrdiff_t row = strides[1], plane = strides[2];
    const float *t = rises, *x = links[0], *y = links[1], *z = links[2];
    float *restrict flow = flows;
    for (long step = 0; step < steps; step++) {
        for (ptrdiff_t i = plane; i < size - plane; i++)
            flow[i] = x[i] * (t[i + 1] - t[i]) + x[i - 1] * (t[i - 1] - t[i]) +
                      y[i] * (t[i + row] - t[i]) + y[i - row] * (t[i - row] - t[i]) +
                      z[i] * (t[i + plane] - t[i]) + z[i - plane] * (t[i - plane] - t[i]);
        for (ptrdiff_t i = plane; i < size - plane; i++)
            rises[i] += rates[i] * flow[i];
    }
}
