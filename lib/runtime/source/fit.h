/* Finding the source whose conduction melts a given cross-section. */
#ifndef ITL_RUNTIME_SOURCE_FIT_H
#define ITL_RUNTIME_SOURCE_FIT_H

#include "runtime/source/shape_inline.h"

typedef struct {
    double power, speed; /* the first is net absorbed */
    double width, depth;
    double enthalpy;    /* per volume, that brings the metal from its preheat to the pool's edge */
    double diffusivity; /* the mean on that way */
} itl_heat_target;

/* Returns the larger relative miss of that enthalpy, at the side and at the bottom. */
double itl_heat_shape_fit(const itl_heat_target *target, itl_heat_shape *shape);

#endif
