/* A field's temperature at points in pool coordinates. */
#include "field/grid/block.h"
#include "field/points/outline.h"

static double probe(const itl_block *block, const double point[3])
{
    if (!itl_block_holds(block, point, 0.5))
        return NAN;
    const bool gas =
        point[2] > block->ceiling + 1e-3 * block->cell[2] || itl_block_metal(block, point) < 0.499;
    return gas ? NAN : exp(itl_block_sample(block, point));
}

static isitl_status probe_all(const isitl_field *field, const double *levels, int32_t level_count,
                              const double *points, int64_t count, double *temperatures,
                              itl_arena *arena, isitl_error *error)
{
    itl_outline outline;
    bool is_outline;
    ITL_TRY(itl_require_whole(field, error));
    ITL_TRY(itl_outline_find(field, levels[0], &outline, &is_outline, error));
    if (is_outline)
        return itl_outline_sample(&outline, points, count, temperatures, arena, error);
    itl_block block;
    ITL_TRY(itl_block_build_wide(field, levels, level_count, &block, arena, error));
    for (int64_t i = 0; i < count; i++)
        temperatures[i] = probe(&block, points + 3 * i);
    return ISITL_OK;
}

isitl_status isitl_field_temperature(const isitl_field *field, const double *levels,
                                     int32_t level_count, const double *points, int64_t count,
                                     double *temperatures, isitl_error *error)
{
    ITL_REQUIRE(field && levels && level_count > 0 && level_count <= ISITL_MAX_LEVELS + 1, error);
    ITL_REQUIRE(count >= 0 && (!count || (points && temperatures)), error);
    ITL_TRY(itl_levels_check(levels, level_count, error));
    itl_arena arena = itl_arena_on(field->arena.context);
    ITL_TRY_IN(itl_arena_end(&arena, probe_all(field, levels, level_count, points, count,
                                               temperatures, &arena, error)),
               error, "%s", field->name);
    return ISITL_OK;
}
