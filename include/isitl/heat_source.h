/* A volumetric heat source for a host that solves conduction itself.
 *
 * Its integral is the beam's net absorbed power, and it is shaped so that the host's conduction
 * melts a track of the width and depth that the model predicts. It is integrated exactly over each
 * cell, so a mesh of any size gets all of the power. It lies below the surface: heat that falls
 * outside the host's mesh is lost. docs/heat-source.md has the method.
 *
 * It allocates nothing after it is made. Threads may share it for the calls that take it as const.
 */
#ifndef ISITL_HEAT_SOURCE_H
#define ISITL_HEAT_SOURCE_H

#include <isitl/material.h>
#include <isitl/model.h>

ISITL_BEGIN_DECLS

typedef struct isitl_heat_source isitl_heat_source;

typedef enum isitl_heat_source_value {
    ISITL_HEAT_SOURCE_VALUE_POWER = 0,   /* net absorbed, which is the source's integral */
    ISITL_HEAT_SOURCE_VALUE_PREHEAT = 1, /* that the pool is for: the nearest that the model has */
    ISITL_HEAT_SOURCE_VALUE_LENGTH = 2,  /* of the model's pool; conduction need not match this */
    ISITL_HEAT_SOURCE_VALUE_WIDTH = 3,
    ISITL_HEAT_SOURCE_VALUE_DEPTH = 4,
    ISITL_HEAT_SOURCE_VALUE_REACH = 5, /* no heat goes further than this from the beam */
    /* The largest relative miss of the solidus's enthalpy, at the pool's edge and bottom. Over
     * 0.05, no shape of this power gives the pool: the host's properties or the absorptivity do not
     * fit. */
    ISITL_HEAT_SOURCE_VALUE_MISFIT = 6,
    ISITL_HEAT_SOURCE_VALUE_EXTRAPOLATED = 7 /* 1 or 0 */
} isitl_heat_source_value;

/* The model must be of the nested recipe, know its solidus, power and speed, and outlive the
 * source.
 */
ISITL_API isitl_status isitl_heat_source_create(const isitl_model *model,
                                                isitl_heat_source **source, isitl_error *error);
ISITL_API void isitl_heat_source_destroy(isitl_heat_source *source);

/* The properties that the host conducts with, which one of these two must give first. The tables
 * have 1 to 64 rising temperatures, and are constant beyond their ends. The heat capacity and the
 * latent heat are per volume, and the latent heat is 0 if the host has none. */
ISITL_API isitl_status isitl_heat_source_set_properties(
    isitl_heat_source *source, const double *temperatures, const double *conductivities,
    const double *heat_capacities, int32_t count, double latent_heat, isitl_error *error);

/* A material's own, with its latent heat. This is not in libisitl-runtime. */
ISITL_API isitl_status isitl_heat_source_set_material(isitl_heat_source *source,
                                                      const isitl_material *material,
                                                      isitl_error *error);

/* The net share of the power that stays as heat. It is required for a model that does not say, and
 * otherwise replaces the model's. */
ISITL_API isitl_status isitl_heat_source_set_absorptivity(isitl_heat_source *source,
                                                          double absorptivity, isitl_error *error);

/* Shapes the source for these inputs, as isitl_pool_predict takes them, and for the host's own
 * temperature where the beam is about to arrive: the mean of the surface's and that at the pool's
 * depth. That replaces any preheat among the inputs. It is enough to call this each time the beam
 * has moved half of the pool's width. The first misfit gets a warning. */
ISITL_API isitl_status isitl_heat_source_predict(isitl_heat_source *source, const double *inputs,
                                                 int32_t count, double preheat, isitl_error *error);

/* For one time step: the beam starts at `position`, whose z is that of the surface, and moves by
 * `travel` along `heading`, anticlockwise from +x. The heat is spread along that way, which may be
 * up to 100 times the pool's width. By default the beam rests at the origin, heading along +x. */
ISITL_API isitl_status isitl_heat_source_place(isitl_heat_source *source, const double position[3],
                                               double heading, double travel, isitl_error *error);

/* Of the last prediction, or NaN. */
ISITL_API double isitl_heat_source_get(const isitl_heat_source *source,
                                       isitl_heat_source_value which);

/* Adds the heat of `duration` to each cell of a rectilinear grid, in J/m^3, and touches only the
 * cells near the beam. `enthalpies` is [z][y][x] with `counts` cells along x, y and z. The axes are
 * the cells' faces, so each has one value more, and they must rise. A duration of 1 adds W/m^3. */
ISITL_API isitl_status isitl_heat_source_add_to_grid(const isitl_heat_source *source,
                                                     const int64_t counts[3], const double *x,
                                                     const double *y, const double *z,
                                                     double duration, double *enthalpies,
                                                     isitl_error *error);

/* The watts in each of any boxes, such as the cells of an octree or the volumes of particles.
 * `boxes` is [count][2][3]: the low corner, and then the high one. */
ISITL_API isitl_status isitl_heat_source_power(const isitl_heat_source *source, const double *boxes,
                                               int64_t count, double *powers, isitl_error *error);

/* The same for float32 or float64 arrays on the GPU, queued on `stream`, as for
 * isitl_pool_temperature_device. A box that is not finite, or is inside out, gets NaN. */
ISITL_API isitl_status isitl_heat_source_power_device(const isitl_heat_source *source,
                                                      isitl_scalar type, const void *boxes,
                                                      int64_t count, void *powers, void *stream,
                                                      isitl_error *error);

ISITL_END_DECLS
#endif
