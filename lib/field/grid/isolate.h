/* Removing from a grid all that is not the pool. A function that finds something to change points
 * the grid at a changed copy of its values, and the grid must then be surveyed again. */
#ifndef ITL_FIELD_GRID_ISOLATE_H
#define ITL_FIELD_GRID_ISOLATE_H

#include "field/grid/survey.h"

/* ---- isolate.c ---- */

/* Removes the hot regions that are not connected to the pool: spatter becomes gas, and the rest is
 * cooled below the level. `*removed` is the most regions at any one level.
 *
 * Levels above the solidus, if that is known, lie inside the pool and may have several parts. With
 * neither levels nor a solidus, only spatter is removed. */
isitl_status itl_isolate_pool(itl_grid *grid, const itl_grid_survey *survey,
                              const itl_placement *placement, double solidus, const double *levels,
                              int32_t count, int32_t *removed, itl_arena *arena,
                              isitl_error *error);

/* A removed region is left at no less than this share of the level. */
#define ITL_COOLED_SHARE 0.9

/* ---- cold_gas.c ---- */

/* Many fluid solvers write a constant temperature in the gas. Returns it, if a grid with no metal
 * fraction has such values directly on hot metal, and otherwise 0. */
double itl_cold_gas_find(const itl_grid *grid, const itl_grid_survey *survey);

/* Gives the grid a metal fraction, and the placement a surface if it has none. */
isitl_status itl_cold_gas_mark(itl_grid *grid, double gas, itl_placement *placement,
                               itl_arena *arena, isitl_error *error);

#endif
