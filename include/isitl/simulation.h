/* A simulation: a single track under a moving beam, for training data. docs/solvers.md has
 * the physics. Results are in pool coordinates: the beam is at the origin and moves along +x.
 */
#ifndef ISITL_SIMULATION_H
#define ISITL_SIMULATION_H

#include <isitl/field.h>
#include <isitl/material.h>

ISITL_BEGIN_DECLS

typedef struct isitl_simulation isitl_simulation;

typedef enum isitl_physics {
    ISITL_CONDUCTION = 0, /* the default: constant properties in a bare plate, in milliseconds */
    ISITL_FLUID = 1       /* melting, flow, evaporation, keyholes and powder, in seconds */
} isitl_physics;

/* How much light is absorbed, unless ISITL_ABSORPTIVITY is set. */
typedef enum isitl_absorption {
    ISITL_USUAL_ABSORPTION = 0, /* the scaling law for conduction, and rays for the fluid */
    ISITL_SCALING_LAW = 1,
    ISITL_TRACED_RAYS = 2 /* with Fresnel's reflection; for the fluid only */
} isitl_absorption;

typedef enum isitl_parameter {
    ISITL_POWER = 0,         /* required */
    ISITL_SPEED = 1,         /* required */
    ISITL_SPOT = 2,          /* required: the 1/e^2 diameter */
    ISITL_ABSORPTIVITY = 3,  /* a constant; default: by isitl_absorption */
    ISITL_SOURCE_DEPTH = 4,  /* conduction: where the source falls to 1/e^2; default 0 */
    ISITL_PREHEAT = 5,       /* default 300 K */
    ISITL_TIME = 6,          /* since the beam came on; default infinity, until it is steady */
    ISITL_CELL = 7,          /* default: scaled to the spot and the pool */
    ISITL_CONDUCTIVITY = 8,  /* conduction: default from the material */
    ISITL_HEAT_CAPACITY = 9, /* conduction: per volume; default from the material */
    ISITL_POWDER = 10,       /* fluid: the layer's thickness; default 0 */
    ISITL_SEED = 11,         /* fluid: of the powder; default 1 */
    ISITL_PARAMETER_WAVELENGTH = 12, /* default 1070 nm */
    /* Of a ring beam. The widths are between 1/e^2 points, as shares of the spot. */
    ISITL_PARAMETER_CORE_SHARE = 13, /* of the power; default 0 */
    ISITL_PARAMETER_RING_WIDTH = 14, /* default 0.25 */
    ISITL_PARAMETER_CORE_WIDTH = 15, /* default 0.35 */
    /* Fluid: multiplies the default cell. The default is 1, and 2 suits trials. */
    ISITL_PARAMETER_COARSENING = 16
} isitl_parameter;

typedef enum isitl_parameter_flag {
    ISITL_PARAMETER_FLAG_REQUIRED = 1,
    ISITL_PARAMETER_FLAG_SWEPT = 2, /* a sweep may vary it */
    ISITL_PARAMETER_FLAG_CONDUCTION_ONLY = 4,
    ISITL_PARAMETER_FLAG_FLUID_ONLY = 8
} isitl_parameter_flag;

/* A parameter's name as in a table, its SI unit, and a phrase that says what it is. Each is NULL
 * past the last parameter. */
ISITL_API const char *isitl_parameter_name(isitl_parameter parameter);
ISITL_API const char *isitl_parameter_unit(isitl_parameter parameter);
ISITL_API const char *isitl_parameter_description(isitl_parameter parameter);

/* A sum of isitl_parameter_flag. */
ISITL_API int32_t isitl_parameter_flags(isitl_parameter parameter);

/* NaN if it has none, or if the default depends on the material or on other parameters. */
ISITL_API double isitl_parameter_default(isitl_parameter parameter);

/* Where each value is in the report that comes with a snapshot. Conduction loses nothing, and its
 * errors and steps are 0. */
typedef enum isitl_report_value {
    ISITL_REPORT_TIME = 0,
    ISITL_REPORT_CELL = 1,
    ISITL_REPORT_ABSORBED = 2,     /* the share of the beam's energy so far */
    ISITL_REPORT_LOST = 3,         /* the share that has left as vapour, spatter and radiation */
    ISITL_REPORT_MASS_ERROR = 4,   /* what is unaccounted for, over the pool's largest mass */
    ISITL_REPORT_ENERGY_ERROR = 5, /* the same, over the absorbed energy */
    ISITL_REPORT_STEPS = 6,

    /* The rest are NaN for conduction. They are means over the time that a steady run averages, or
     * else since the last snapshot. A fluctuation is a standard deviation in time. */
    ISITL_REPORT_VALUE_NET_ABSORPTANCE =
        7, /* the share of the beam's power that stays in the metal */
    ISITL_REPORT_VALUE_OPTICAL_ABSORPTIVITY = 8, /* of the flat melt, at each hit of a ray */
    ISITL_REPORT_VALUE_LENGTH = 9,
    /* The cross-section that the track leaves: its width at the plate's surface, and its depth. */
    ISITL_REPORT_VALUE_WIDTH = 10,
    ISITL_REPORT_VALUE_DEPTH = 11,
    ISITL_REPORT_VALUE_KEYHOLE_DEPTH = 12,
    ISITL_REPORT_VALUE_BEAD_HEIGHT = 13,
    ISITL_REPORT_VALUE_WIDTH_FLUCTUATION = 14,
    ISITL_REPORT_VALUE_DEPTH_FLUCTUATION = 15,
    ISITL_REPORT_VALUE_KEYHOLE_FLUCTUATION = 16,
    ISITL_REPORT_VALUE_AVERAGED_TIME = 17
} isitl_report_value;

enum {
    ISITL_REPORT_VALUES = 7 /* those up to the steps; a report holds the later ones too */
};

/* The material is copied. */
ISITL_API isitl_status isitl_simulation_create(const isitl_context *context,
                                               const isitl_material *material,
                                               isitl_simulation **simulation, isitl_error *error);
ISITL_API void isitl_simulation_destroy(isitl_simulation *simulation);

ISITL_API isitl_status isitl_simulation_set(isitl_simulation *simulation, isitl_parameter parameter,
                                            double value, isitl_error *error);

/* Fails if the material lacks what the physics needs. */
ISITL_API isitl_status isitl_simulation_set_physics(isitl_simulation *simulation,
                                                    isitl_physics physics,
                                                    isitl_absorption absorption,
                                                    isitl_error *error);

/* The beam's shape: "gaussian" (the default), "top-hat", whose diameter is the spot, "ring", whose
 * outer 1/e^2 diameter is the spot, or the path of a table of `radius` and `intensity`. A ring's
 * parameters may follow, as in "ring:CORE_SHARE:RING_WIDTH:CORE_WIDTH". */
ISITL_API isitl_status isitl_simulation_set_beam(isitl_simulation *simulation, const char *beam,
                                                 isitl_error *error);

/* A measured beam, as such a table gives it: intensities in any unit at rising radii, linear
 * between them and zero beyond. This sets the spot to its second-moment diameter (D4 sigma).
 * Setting the spot afterwards scales the profile. */
ISITL_API isitl_status isitl_simulation_set_profile(isitl_simulation *simulation,
                                                    const double *radii, const double *intensities,
                                                    int32_t count, isitl_error *error);

/* The value that was set, or else the default. It is NaN for what is required, for the absorptivity
 * of rays, and for conduction's cell. */
ISITL_API double isitl_simulation_get(const isitl_simulation *simulation,
                                      isitl_parameter parameter);

/* The field, on a grid that is grown to hold the pool. A steady fluid run gives the time average in
 * the beam's coordinates. The field owns its values. A fluid run that
 * diverges fails with the time and the cause. Its bytes do not depend on the number of threads. */
ISITL_API isitl_status isitl_simulation_run(const isitl_simulation *simulation, isitl_field **field,
                                            isitl_error *error);

/* Takes each snapshot in turn, borrowed, with its report. Returning non-zero cancels the run. */
typedef int32_t (*isitl_snapshot_fn)(void *user, int32_t index, const isitl_field *field,
                                     const double *report);

/* The same run, with `count` snapshots evenly spaced up to ISITL_TIME, which for more than one must
 * be set. */
ISITL_API isitl_status isitl_simulation_record(const isitl_simulation *simulation, int32_t count,
                                               isitl_snapshot_fn snapshot, void *user,
                                               isitl_error *error);

/* The temperature at points[count][3], by conduction. */
ISITL_API isitl_status isitl_simulation_temperature(const isitl_simulation *simulation,
                                                    const double *points, int64_t count,
                                                    double *temperatures, isitl_error *error);

ISITL_END_DECLS
#endif
