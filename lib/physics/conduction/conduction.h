/* Conduction from a moving Gaussian source, by quadrature of the Green's function.
 *
 * Heat given off a time t ago is now a Gaussian, centred v t behind the beam, whose variance has
 * grown by 2 alpha t along each axis. The field is the sum of those, doubled because the surface
 * reflects. With no source depth this is the Eagar-Tsai solution. A beam of another shape takes
 * the place of the Gaussian across the surface, blurred by that same variance.
 */
#ifndef ITL_PHYSICS_CONDUCTION_CONDUCTION_H
#define ITL_PHYSICS_CONDUCTION_CONDUCTION_H

#include "field/field.h"
#include "physics/beam.h"

typedef struct {
    double absorbed_power, speed;
    double radial_deviation, vertical_deviation;
    double diffusivity, heat_capacity, preheat;
    double time; /* may be infinite */
    /* NULL for a Gaussian. Otherwise the spot is still four radial deviations. */
    const itl_beam_profile *profile;
} itl_heat_source;

/* Term q adds weights[q] exp(-radial[q] ((x + lags[q])^2 + y^2) - vertical[q] z^2). The count is a
 * whole number of the widest vectors. */
typedef struct {
    int32_t count;
    float *weights, *lags, *radial, *vertical;
    float preheat;
    /* With a shaped beam, a table for each term replaces the first factor of the exponential. It
     * runs over the distance from the term's centre, with radial[q] entries to the metre. */
    float *tables;
} itl_quadrature;

typedef struct {
    void (*at_points)(const itl_quadrature *rule, const double *points, size_t count,
                      double *temperatures);
} itl_conduction_kernels;

/* A rule that holds as far back as x = `rear`. */
isitl_status itl_quadrature_build(const itl_heat_source *source, double rear, itl_quadrature *rule,
                                  itl_arena *arena, isitl_error *error);

/* Fills temperatures[z][y][x] on the grid's axes. */
isitl_status itl_conduct_on_grid(const itl_heat_source *source, const itl_grid *grid,
                                 float *temperatures, itl_arena *arena, isitl_error *error);

/* Fills an empty field. A `cell` of NaN is a sixteenth of the spot, or more for a very long
 * pool. */
isitl_status itl_conduct_around_pool(const itl_heat_source *source, double solidus, double cell,
                                     isitl_field *field, itl_arena *arena, isitl_error *error);

isitl_status itl_conduct_at_points(const itl_heat_source *source, const double *points,
                                   size_t count, double *temperatures, itl_arena *arena,
                                   isitl_error *error);

/* ---- shaped_source.c ---- */

/* Gives the terms of a rule their tables, for the variances that `radial` stands for. */
isitl_status itl_tabulate_terms(const itl_heat_source *source, int32_t terms, itl_quadrature *rule,
                                itl_arena *arena, isitl_error *error);

/* A term's value at the surface. */
float itl_shaped_term(const itl_quadrature *rule, int32_t term, float x, float y);

#endif
