/* Scattered points to a grid, so that one kind of imaging serves both. */
#ifndef ITL_FIELD_POINTS_SCATTERED_H
#define ITL_FIELD_POINTS_SCATTERED_H

#include "field/field.h"

/* An even grid around the first level, about as fine as the points. Near each level it has their
 * Delaunay interpolant of log T, and elsewhere the nearest point's value. With no levels it covers
 * what is warm and triangulates nothing. */
isitl_status itl_scattered_to_grid(const isitl_field *field, const double *levels, int32_t count,
                                   itl_grid *grid, itl_arena *arena, isitl_error *error);

/* Refuses a point whose position or values cannot be right. */
isitl_status itl_point_read(const isitl_field *field, int32_t index, double at[3],
                            double *temperature, isitl_error *error);

/* The height at which the points' own metal fraction falls through 0.5, within two cells of the
 * height that their grid gives. */
double itl_scattered_surface(const isitl_field *field, double near, double cell);

#endif
