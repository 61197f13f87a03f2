/* The beam, as rays that are reflected until they leave. */
#ifndef ITL_PHYSICS_FLUID_RAYS_H
#define ITL_PHYSICS_FLUID_RAYS_H

#include "physics/fluid/melt.h"

typedef struct {
    double power, radius; /* at 1/e^2 */
    double absorptivity;  /* at normal incidence, or with no reflection at any */
    bool reflects;
    int32_t count;
    int64_t sent;
    struct itl_ray *rays;
} itl_beam;

/* Makes room for enough rays to resolve these cells. */
isitl_status itl_beam_init(itl_beam *beam, double cell, itl_arena *arena, isitl_error *error);

/* Gives each patch what it absorbs of a beam at `x`. Other metal is heated at once. */
void itl_beam_shine(itl_beam *beam, itl_melt *m, double x, double dt);

#endif
