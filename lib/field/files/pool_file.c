/* Saving a predicted pool as a field, on a grid around its coldest level. */
#include "field/files/saving.h"
#include "runtime/pool/pool.h"

static isitl_status save_pool(const isitl_pool *pool, double cell, isitl_field *field,
                              const char *path, isitl_error *error)
{
    itl_extent extent = itl_surfaces_extent(&pool->surfaces, 0);
    const double width = extent.high[1] - extent.low[1];
    if (width > 0 && cell > width)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "a cell of %g m is wider than the whole field, %.3g um: a bare number is "
                        "in metres, so give its unit, as in 2um",
                        cell, 1e6 * width);
    cell = cell > 0 ? cell : fmax(width / 40, 1e-7);
    /* The whole field reaches half a width further, into the metal that has not melted. */
    for (int axis = 0; pool->surfaces.whole && axis < 3; axis++) {
        extent.low[axis] -= width / 2;
        extent.high[axis] += axis == 2 ? 0 : width / 2;
    }
    int64_t counts[3];
    double origin[3];
    for (int axis = 0; axis < 3; axis++) {
        const double first = floor(extent.low[axis] / cell) - 3;
        const double last = ceil(extent.high[axis] / cell) + (axis == 2 ? 0 : 3);
        counts[axis] = (int64_t)itl_clamp(last - first + 1, 4, 1e9);
        origin[axis] = first * cell;
    }
    ITL_TRY(isitl_field_set_grid(field, counts, origin, (double[]){cell, cell, cell}, ISITL_NODES,
                                 error));
    double *temperatures, *const *axes = field->grid.axes;
    uint8_t *regions;
    ITL_NEW(temperatures, itl_grid_size(field->grid.counts), &field->arena, error);
    ITL_NEW(regions, itl_grid_size(field->grid.counts), &field->arena, error);
    isitl_pool unplaced = *pool;
    ITL_TRY(isitl_pool_place(&unplaced, (double[3]){0}, 0, error));
    ITL_TRY(isitl_pool_temperature_grid(&unplaced, counts, axes[0], axes[1], axes[2], temperatures,
                                        regions, error));
    ITL_TRY(isitl_field_set_temperature(field, ISITL_FLOAT64, temperatures, NULL, error));
    field->placement = (itl_placement){.has_beam = true, .has_surface = true};
    field->alloy = pool->surfaces.imaging->alloy;
    return itl_field_save(field, regions, path, error);
}

isitl_status isitl_pool_save(const isitl_pool *pool, const char *path, double cell,
                             isitl_error *error)
{
    ITL_REQUIRE(path && cell >= 0 && cell < 1, error);
    ITL_TRY(itl_pool_check(pool, 0, error));
    isitl_field *field;
    ITL_TRY(isitl_field_create(pool->arena.context, &field, error));
    return itl_arena_end(&field->arena, save_pool(pool, cell, field, path, error));
}
