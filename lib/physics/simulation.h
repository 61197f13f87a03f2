/* A simulation's contents. */
#ifndef ITL_PHYSICS_SIMULATION_H
#define ITL_PHYSICS_SIMULATION_H

#include "physics/conduction/conduction.h"
#include "physics/fluid/track.h"
#include "physics/parameters.h"
#include "runtime/material/material.h"

constexpr int ITL_REPORT_VALUES = ISITL_REPORT_VALUE_AVERAGED_TIME + 1;

typedef enum {
    ITL_GAUSSIAN,
    ITL_TOP_HAT,
    ITL_RING,
    ITL_MEASURED
} itl_beam_shape;

struct isitl_simulation {
    itl_arena arena;
    itl_properties material;
    isitl_physics physics;
    isitl_absorption absorption;
    itl_beam_shape shape;
    itl_beam_profile measured;
    double values[ITL_PARAMETERS]; /* by isitl_parameter; NaN where not set */
};

/* Fails if a parameter is missing, or is set but means nothing to the physics. */
isitl_status itl_simulation_check(const isitl_simulation *simulation, isitl_error *error);

const char *itl_beam_shape_name(itl_beam_shape shape);
void itl_simulation_profile(const isitl_simulation *simulation, itl_beam_profile *profile);

/* Each solver's settings. `profile` is the storage that the source then points to. */
isitl_status itl_source_of(const isitl_simulation *simulation, itl_heat_source *source,
                           itl_beam_profile *profile, isitl_error *error);
itl_track_settings itl_track_of(const isitl_simulation *simulation);

#endif
