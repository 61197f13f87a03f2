/* The beam, as rays that are reflected until they leave. */
#ifndef ITL_PHYSICS_FLUID_RAYS_H
#define ITL_PHYSICS_FLUID_RAYS_H

#include "physics/beam.h"
#include "physics/fluid/melt/melt.h"

typedef struct {
    double power, spot;
    const itl_beam_profile *profile;
    double absorptivity; /* at normal incidence, or with no reflection at any */
    bool reflects;
    int32_t count;
    int64_t tracings;
    struct itl_ray *rays;
} itl_laser;

/* Makes room for enough rays to resolve these cells. */
isitl_status itl_laser_init(itl_laser *rays, double cell, itl_arena *arena, isitl_error *error);

/* Traces a beam at `x`. Surface cells get the power that they have `absorbed`.
 * Cold metal, which has none of those, is heated at once for the time `dt`. */
void itl_laser_trace(itl_laser *rays, itl_melt *m, double x, double dt);

#endif
