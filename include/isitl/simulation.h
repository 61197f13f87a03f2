/* A simulation: heat conduction from a moving Gaussian source in a bare plate, for training data.
 *
 * Properties are constant, at their means from the preheat to the solidus. There is no flow, latent
 * heat or evaporation, so the centre of a pool comes out far above boiling. Results are in the
 * pool's frame: the beam is at the origin and moves along +x.
 */
#ifndef ISITL_SIMULATION_H
#define ISITL_SIMULATION_H

#include <isitl/field.h>
#include <isitl/material.h>

ISITL_BEGIN_DECLS

typedef struct isitl_simulation isitl_simulation;

typedef enum isitl_parameter {
    ISITL_POWER = 0,         /* required */
    ISITL_SPEED = 1,         /* required */
    ISITL_SPOT = 2,          /* required: the 1/e^2 diameter */
    ISITL_ABSORPTIVITY = 3,  /* default: from the material's flat value, by a scaling law */
    ISITL_SOURCE_DEPTH = 4,  /* where the source falls to 1/e^2; default 0, a surface source */
    ISITL_PREHEAT = 5,       /* default 300 K */
    ISITL_TIME = 6,          /* since the beam came on; default infinity, the steady state */
    ISITL_CELL = 7,          /* default: a sixteenth of the spot, or coarser for a very long pool */
    ISITL_CONDUCTIVITY = 8,  /* default: from the material */
    ISITL_HEAT_CAPACITY = 9, /* per volume; default: from the material */
} isitl_parameter;

/* The material is copied. */
ISITL_API isitl_status isitl_simulation_create(const isitl_context *context,
                                               const isitl_material *material,
                                               isitl_simulation **simulation, isitl_error *error);
ISITL_API void isitl_simulation_destroy(isitl_simulation *simulation);

ISITL_API isitl_status isitl_simulation_set(isitl_simulation *simulation, isitl_parameter parameter,
                                            double value, isitl_error *error);

/* The value that was set, or else the default; NaN for a cell, or for what is required. */
ISITL_API double isitl_simulation_get(const isitl_simulation *simulation,
                                      isitl_parameter parameter);

/* The field on a grid of at most 2^28 nodes, grown until its faces are below 60% of the rise to the
 * solidus and 45% of the rise to the peak. The field owns its values. */
ISITL_API isitl_status isitl_simulation_run(const isitl_simulation *simulation, isitl_field **field,
                                            isitl_error *error);

/* The temperature at points[count][3]. */
ISITL_API isitl_status isitl_simulation_temperature(const isitl_simulation *simulation,
                                                    const double *points, int64_t count,
                                                    double *temperatures, isitl_error *error);

ISITL_END_DECLS
#endif
