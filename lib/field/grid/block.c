/* Building a block from a field. */
#include "field/grid/block.h"

#include "field/grid/views.h"
#include "field/parts/part.h"
#include "field/points/nearest.h"

enum {
    MARGIN =
        3 /* nodes beyond the hot ones: one for the isotherm, and two for the cubic's stencil */
};

static const double largest_pool = 0.1;

/* Chooses the block's nodes along one axis: the coordinate of each, and in `sources` the grid's
 * node that it copies. They enclose the level. A `reach` above 0 adds all that is within that
 * distance of the beam, and all that is above. */
static isitl_status select_nodes(const itl_grid *grid, const itl_grid_survey *survey, double level,
                                 double reach, int axis, itl_block *block, int32_t **sources,
                                 itl_arena *arena, isitl_error *error)
{
    const double *at = grid->axes[axis];
    const int32_t end = grid->counts[axis] - 1;
    int32_t first = 0, last = end;
    while (survey->hottest[axis][first] < level)
        first++;
    while (survey->hottest[axis][last] < level)
        last--;
    if (at[last] - at[first] > largest_pool)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "a pool %g m across cannot be right: check the unit of its lengths",
                        at[last] - at[first]);
    const double centre = survey->origin[axis], far = axis < 2 ? centre + reach
                                                      : reach  ? INFINITY
                                                               : centre;
    while ((axis == 2 || reach) && last < end && at[last] < far)
        last++;
    while (reach && first > 0 && at[first] > (axis < 2 ? centre - reach : centre))
        first--;
    first = ITL_MAX(first - MARGIN, 0);
    last = ITL_MIN(last + MARGIN, end);

    /* Beyond a symmetry plane the whole grid is reflected. Beyond the top, only the two nodes that
     * the cubic's stencil needs are. */
    const double low = survey->mirrors[axis][0], high = survey->mirrors[axis][1];
    first = isnan(low) ? first : 0;
    last = isnan(high) || axis == 2 ? last : end;
    const int32_t below = isnan(low) ? 0 : last + (low < at[0]);
    const int32_t beyond = isnan(high) || last < end ? 0
                           : axis == 2               ? 2
                                                     : end - first + (high > at[end]);
    const int32_t count = block->counts[axis] = below + last - first + 1 + beyond;
    ITL_NEW(*sources, count, arena, error);
    ITL_NEW(block->axes[axis], count, arena, error);
    for (int32_t i = 0; i < count; i++) {
        const int32_t plain = first + i - below;
        const int32_t source = plain < first  ? last - i
                               : plain > last ? 2 * last - plain + (high > at[end])
                                              : plain;
        const double place = plain < first  ? 2 * low - at[source]
                             : plain > last ? 2 * high - at[source]
                                            : at[source];
        (*sources)[i] = source;
        block->axes[axis][i] = place - survey->origin[axis];
    }
    return ISITL_OK;
}

static isitl_status prepare_cubics(itl_block *block, int axis, itl_arena *arena, isitl_error *error)
{
    const double *at = block->axes[axis];
    const int32_t count = block->counts[axis];
    block->cell[axis] = INFINITY;
    for (int32_t i = 1; i < count; i++)
        block->cell[axis] = fmin(block->cell[axis], at[i] - at[i - 1]);
    /* Rays are marched in steps of a cell, so a few very fine cells must not set that step. */
    block->cell[axis] = fmax(block->cell[axis], (at[count - 1] - at[0]) / (8 * count));
    ITL_NEW(block->factors[axis], count, arena, error);
    for (int32_t i = 0; i + 3 < count; i++)
        for (int node = 0; node < 4; node++) {
            double product = 1;
            for (int other = 0; other < 4; other++)
                if (other != node)
                    product *= (at[i + node] - at[i + other]) / block->cell[axis];
            block->factors[axis][i][node] = (float)(1 / product);
        }
    return ISITL_OK;
}

static isitl_status fill_gas(itl_block *block, itl_arena *arena, isitl_error *error)
{
    const int32_t *counts = block->counts;
    itl_nearest *nodes;
    ITL_NEW(nodes, itl_grid_size(counts), arena, error);
    for (int32_t k = 0, index = 0; k < counts[2]; k++)
        for (int32_t j = 0; j < counts[1]; j++)
            for (int32_t i = 0; i < counts[0]; i++, index++)
                nodes[index] = (itl_nearest){
                    {(float)block->axes[0][i], (float)block->axes[1][j], (float)block->axes[2][k]},
                    itl_block_is_gas(block, index) ? -1 : index};
    itl_nearest_spread(counts, block->axes, (double[3]){0}, block->log_temperature, nodes);
    for (size_t index = 0; index < itl_grid_size(counts); index++)
        block->log_temperature[index] = block->log_temperature[nodes[index].source];
    itl_release(arena, nodes);
    return ISITL_OK;
}

isitl_status itl_block_flood(const itl_block *block, bool gas, bool **reached, itl_arena *arena,
                             isitl_error *error)
{
    const int32_t *counts = block->counts;
    const int32_t strides[3] = {1, counts[0], counts[0] * counts[1]};
    const int32_t size = (int32_t)itl_grid_size(counts), start = gas ? size - strides[2] : 0;
    int32_t *queue, queued = 0;
    bool *seen;
    ITL_NEW(queue, size, arena, error);
    ITL_NEW(seen, size, arena, error);
    for (int32_t node = start; node < start + strides[2]; node++)
        if ((seen[node] = itl_block_is_gas(block, node) == gas))
            queue[queued++] = node;
    while (queued) {
        const int32_t node = queue[--queued];
        for (int move = 0; move < 6; move++) {
            const int axis = move / 2, sign = move % 2 ? 1 : -1;
            const int32_t place = node / strides[axis] % counts[axis] + sign;
            const int32_t next = node + sign * strides[axis];
            if (place >= 0 && place < counts[axis] && !seen[next] &&
                itl_block_is_gas(block, next) == gas) {
                seen[next] = true;
                queue[queued++] = next;
            }
        }
    }
    itl_release(arena, queue);
    *reached = seen;
    return ISITL_OK;
}

static isitl_status drop_spatter(itl_block *block, itl_arena *arena, isitl_error *error)
{
    bool *attached, any = false;
    ITL_TRY(itl_block_flood(block, false, &attached, arena, error));
    for (size_t node = 0; node < itl_grid_size(block->counts); node++) {
        any |= attached[node];
        if (!attached[node] && !itl_block_is_gas(block, node))
            block->metal[node] = 0;
    }
    return any ? ISITL_OK
               : ITL_FAIL(error, ISITL_ERROR_DATA,
                          "there is no metal under the beam: if z does not point up, add --up");
}

static isitl_status copy_values(const itl_grid *grid, int32_t *const sources[3], itl_block *block,
                                itl_arena *arena, isitl_error *error)
{
    const size_t size = itl_grid_size(block->counts);
    if ((int64_t)size >= ITL_MAX_VALUES)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "the pool spans more than 2^31 nodes");
    ITL_NEW(block->log_temperature, size, arena, error);
    if (grid->metal.data)
        ITL_NEW(block->metal, size, arena, error);
    size_t index = 0;
    for (int32_t k = 0; k < block->counts[2]; k++)
        for (int32_t j = 0; j < block->counts[1]; j++)
            for (int32_t i = 0; i < block->counts[0]; i++, index++) {
                const int32_t x = sources[0][i], y = sources[1][j], z = sources[2][k];
                if (grid->metal.data)
                    block->metal[index] = (float)itl_array_at(&grid->metal, x, y, z);
                if (!itl_block_is_gas(block, index))
                    block->log_temperature[index] =
                        logf((float)itl_array_at(&grid->temperature, x, y, z));
            }
    return ISITL_OK;
}

static isitl_status crop(const isitl_field *field, const itl_surveyed_grid *s, double level,
                         double reach, itl_block *block, itl_arena *arena, isitl_error *error)
{
    const itl_grid *grid = &s->grid;
    const itl_grid_survey *survey = &s->survey;
    *block = itl_block_without_nodes(field, survey);
    block->has_gas = grid->metal.data;
    int32_t *sources[3];
    for (int axis = 0; axis < 3; axis++) {
        ITL_TRY(select_nodes(grid, survey, fmin(level, survey->peak), reach, axis, block,
                             &sources[axis], arena, error));
        ITL_TRY(prepare_cubics(block, axis, arena, error));
    }
    block->ceiling = fmin(block->ceiling, fmax(block->axes[2][block->counts[2] - 1], 0));
    ITL_TRY(copy_values(grid, sources, block, arena, error));
    if (block->metal && reach)
        ITL_TRY(drop_spatter(block, arena, error));
    return block->metal ? fill_gas(block, arena, error) : ISITL_OK;
}

isitl_status itl_block_build(const isitl_field *field, const double *levels, int32_t count,
                             itl_block *block, itl_arena *arena, isitl_error *error)
{
    itl_views v;
    if (field->share.reduce)
        return itl_part_build(field, levels, count, block, arena, error);
    ITL_TRY(itl_field_grid(field, levels, count, &v.all.grid, arena, error));
    ITL_TRY(itl_views_find(field, field->alloy.solidus, levels, count, &v, arena, error));
    if (v.pool.survey.peak >= levels[0])
        ITL_TRY(itl_grid_survey_check_closed(&v.pool.survey, levels[0], error));
    if (field->file.known[1] && levels[count - 1] > 1.005 * field->file.known[1])
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "the model that predicted it gives no temperatures above %.0f K, so the %g "
                        "K isotherm is not in it",
                        field->file.known[1], levels[count - 1]);
    return crop(field, &v.pool, levels[0], 0, block, arena, error);
}

isitl_status itl_block_build_around(const isitl_field *field, double solidus, double reach,
                                    itl_block *block, itl_block *pool, itl_arena *arena,
                                    isitl_error *error)
{
    itl_views v;
    ITL_TRY(itl_require_whole(field, error));
    /* Scattered points are gridded only around the first of these. */
    ITL_TRY(itl_field_grid(field, (double[]){solidus / 3, solidus}, 2, &v.all.grid, arena, error));
    ITL_TRY(itl_views_find(field, solidus, NULL, 0, &v, arena, error));
    ITL_TRY(crop(field, &v.all, solidus, reach, block, arena, error));
    *pool = *block;
    return block->other_regions ? crop(field, &v.pool, solidus, reach, pool, arena, error)
                                : ISITL_OK;
}

isitl_status itl_block_build_wide(const isitl_field *field, const double *levels, int32_t count,
                                  itl_block *block, itl_arena *arena, isitl_error *error)
{
    itl_views v;
    double wider[ISITL_MAX_LEVELS + 2] = {levels[0] / 2};
    memcpy(wider + 1, levels, count * sizeof *levels);
    ITL_TRY(itl_field_grid(field, wider, count + 1, &v.all.grid, arena, error));
    ITL_TRY(itl_views_find(field, field->alloy.solidus, levels, count, &v, arena, error));
    return crop(field, &v.all, wider[0], 0, block, arena, error);
}
