/* The quadrature at scattered points, a vector of terms at a time. */
#include "physics/conduction/conduction.h"
#include "runtime/backend/simd/vector.h"

static void at_points(const itl_quadrature *rule, const double *points, size_t count,
                      double *temperatures)
{
    for (size_t i = 0; i < count; i++, points += 3) {
        const float x = (float)points[0];
        const float y2 = (float)itl_square(points[1]), z2 = (float)itl_square(points[2]);
        vec sum = {0};
        for (int32_t q = 0; q < rule->count; q += LANES) {
            const vec along = x + load(rule->lags + q);
            sum += load(rule->weights + q) * vexp(-load(rule->radial + q) * (along * along + y2) -
                                                  load(rule->vertical + q) * z2);
        }
        temperatures[i] = rule->preheat + vsum(sum);
    }
}

const itl_conduction_kernels VARIANT(itl_conduction_kernels) = {at_points};
