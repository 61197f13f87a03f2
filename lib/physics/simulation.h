/* A simulation's contents. */
#ifndef ITL_PHYSICS_SIMULATION_H
#define ITL_PHYSICS_SIMULATION_H

#include "physics/parameters.h"
#include "runtime/material/material.h"

struct isitl_simulation {
    itl_arena arena;
    itl_properties material;
    isitl_physics physics;
    isitl_absorption absorption;
    double values[ITL_PARAMETERS]; /* by isitl_parameter; NaN where not set */
};

/* Fails if a parameter is missing, or is set but means nothing to the physics. */
isitl_status itl_simulation_check(const isitl_simulation *simulation, isitl_error *error);

#endif
