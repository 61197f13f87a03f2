/* A whole field on a grid, with its gas, its surface and its pool found. */
#ifndef ITL_FIELD_GRID_VIEWS_H
#define ITL_FIELD_GRID_VIEWS_H

#include "field/grid/survey.h"

typedef struct {
    itl_grid grid;
    itl_grid_survey survey;
} itl_surveyed_grid;

/* The field as it is, and with other hot regions removed. They share their pool coordinates. */
typedef struct {
    itl_surveyed_grid all, pool;
    itl_placement placement;
} itl_views;

/* The field's own grid, or one that interpolates its points exactly near the levels. */
isitl_status itl_field_grid(const isitl_field *field, const double *levels, int32_t count,
                            itl_grid *grid, itl_arena *arena, isitl_error *error);

/* Fills in `v`, of which the caller has set `all.grid`. The solidus and the levels are as for
 * itl_isolate_pool. */
isitl_status itl_views_find(const isitl_field *field, double solidus, const double *levels,
                            int32_t count, itl_views *v, itl_arena *arena, isitl_error *error);

#endif
