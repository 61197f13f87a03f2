/* A track's field on a uniform grid that moves with the beam: at an instant, or as a time average.
 */
#ifndef ITL_PHYSICS_FLUID_SNAPSHOT_H
#define ITL_PHYSICS_FLUID_SNAPSHOT_H

#include "physics/fluid/track.h"

#include <isitl/field.h>

typedef struct {
    int32_t counts[3];
    double origin[3];        /* the first node, in cells from the beam at the plate's surface */
    float *metal, *enthalpy; /* sums of the volume, and of that times the enthalpy */
    int32_t samples;
    int32_t first, end; /* the columns that every sample covered */
} itl_average;

/* An empty average, on the part of the window that is warm. With `room`, the pool may yet grow. */
isitl_status itl_average_start(itl_average *average, const itl_track *track, bool room,
                               itl_arena *arena, isitl_error *error);
void itl_average_add(itl_average *average, const itl_track *track);

/* Fills an empty field, whose temperature is that of the metal's mean enthalpy. */
isitl_status itl_average_to_field(const itl_average *average, const itl_track *track,
                                  isitl_field *field, isitl_error *error);

/* An average of the present instant alone. */
isitl_status itl_track_snapshot(const itl_track *track, isitl_field *field, isitl_error *error);

#endif
