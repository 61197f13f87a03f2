/* Measuring a field from its parts: the peak, the levels' extents and the free surface. */
#include "field/parts/part.h"

enum {
    DIRECTIONS = 8, /* both ways along each axis, and across the scan at the surface */
    PATCH = 9,      /* heights along a side of the square around the keyhole's bottom */
    PIXELS = ITL_MAP_SIDE * ITL_MAP_SIDE
};

/* The distance of a point from the pool's origin along a direction, both in host coordinates. */
static double along(const itl_rank_part *part, const double point[3], const double direction[3])
{
    const double *origin = part->block->origin;
    return (point[0] - origin[0]) * direction[0] + (point[1] - origin[1]) * direction[1] +
           (point[2] - origin[2]) * direction[2];
}

static void extent_direction(const itl_rank_part *part, int reach, double direction[3])
{
    double in_pool[3] = {0};
    in_pool[reach < 6 ? reach / 2 : 1] = reach % 2 ? 1 : -1;
    itl_part_direction(part, in_pool, direction);
}

/* Raises `*farthest` to the level's extent within one box, by casting a few lines through it along
 * the direction. A box that lies wholly behind `*farthest` is skipped. */
static void probe_box(const itl_rank_part *part, const itl_box *box, int reach, double log_level,
                      double *farthest)
{
    itl_line line;
    double corner[3], span[2];
    extent_direction(part, reach, line.direction);
    for (int axis = 0; axis < 3; axis++)
        corner[axis] = line.direction[axis] > 0 ? box->high[axis] : box->low[axis];
    if (along(part, corner, line.direction) <= *farthest)
        return;
    for (int point = 0; point < 27; point++) {
        const int steps[3] = {point % 3, point / 3 % 3, point / 9};
        bool repeated = reach >= 6 && steps[2];
        for (int axis = 0; axis < 3; axis++) {
            line.origin[axis] =
                box->low[axis] + (box->high[axis] - box->low[axis]) * steps[axis] / 2;
            line.origin[axis] = ITL_MIN(line.origin[axis], box->high[axis]);
            repeated |= fabs(line.direction[axis]) == 1 && steps[axis];
        }
        line.origin[2] = reach >= 6 ? part->block->origin[2] : line.origin[2];
        if (!repeated && itl_line_clip(&line, box->low, box->high, span))
            *farthest = fmax(*farthest, along(part, line.origin, line.direction) +
                                            itl_box_cross(box, &line, span, log_level));
    }
}

typedef struct {
    double peak, extents[ISITL_MAX_LEVELS][DIRECTIONS];
    double places[2][3]; /* the box around equal peaks, with its low corner negated */
} local_extremes;

/* The top of the metal above a node, if that is before the next node. */
static double top_above(const itl_rank_part *part, const int32_t node[3])
{
    const itl_grid *grid = &part->grid;
    const double *z = grid->axes[2] + node[2];
    if (node[2] + 1 == grid->counts[2])
        return part->survey.ceiling;
    if (!itl_is_gas(grid, node[0], node[1], node[2] + 1))
        return z[0];
    const double own = itl_array_at(&grid->metal, node[0], node[1], node[2]);
    return z[0] + (z[1] - z[0]) * (own - 0.5) /
                      (own - itl_array_at(&grid->metal, node[0], node[1], node[2] + 1));
}

/* The nodes give a lower bound on each extent, which lets most boxes be skipped. */
static void include_node(const itl_rank_part *part, const int32_t node[3], local_extremes *found)
{
    const itl_grid *grid = &part->grid;
    if (itl_is_gas(grid, node[0], node[1], node[2]))
        return;
    const float temperature = (float)itl_array_at(&grid->temperature, node[0], node[1], node[2]);
    double point[3];
    for (int axis = 0; axis < 3; axis++)
        point[axis] = grid->axes[axis][node[axis]] - part->block->origin[axis];
    itl_block_turn(part->block, 1, point, point);
    for (int32_t level = 0; level < part->level_count && temperature >= part->levels[level];
         level++) {
        double *extents = found->extents[level];
        for (int reach = 0; reach < 5; reach++)
            extents[reach] =
                ITL_MAX(extents[reach], reach % 2 ? point[reach / 2] : -point[reach / 2]);
        extents[5] = fmax(extents[5], top_above(part, node) - part->block->origin[2]);
    }
}

/* The quadratic overshoots beside gas, so there the peak is that of the nodes. */
static void find_peak(const itl_rank_part *part, const int32_t node[3], const itl_box *box,
                      local_extremes *found)
{
    const int steps = part->block->has_gas ? 1 : 9;
    for (int point = 0; point < steps * steps * steps; point++) {
        double at[3];
        for (int axis = 0, rest = point; axis < 3; axis++, rest /= steps)
            at[axis] = steps == 1 ? part->grid.axes[axis][node[axis]]
                                  : box->low[axis] + (box->high[axis] - box->low[axis]) *
                                                         (rest % steps) / (steps - 1);
        const double value = exp(itl_box_sample(box, at));
        for (int i = 0; value >= found->peak && i < 6; i++)
            found->places[i / 3][i % 3] =
                fmax(value > found->peak ? -INFINITY : found->places[i / 3][i % 3],
                     i < 3 ? -at[i] : at[i - 3]);
        found->peak = fmax(found->peak, value);
    }
}

static void include_box(const itl_rank_part *part, const int32_t node[3], local_extremes *found)
{
    itl_box box;
    if (!itl_box_build(part, node, &box))
        return;
    const bool metal = !itl_is_gas(&part->grid, node[0], node[1], node[2]);
    const bool at_surface =
        box.low[2] <= part->block->origin[2] && box.high[2] >= part->block->origin[2];
    if (metal && box.hottest >= logf((float)part->survey.peak))
        find_peak(part, node, &box, found);
    for (int32_t level = 0; level < part->level_count; level++) {
        const double log_level = log(part->levels[level]);
        for (int reach = 0; box.hottest >= log_level && reach < DIRECTIONS; reach++)
            if (reach < 6 ? metal && reach != 5 : at_surface)
                probe_box(part, &box, reach, log_level, &found->extents[level][reach]);
    }
}

/* Finds the range of nodes whose boxes can reach the coldest level. */
static void find_hot_nodes(itl_rank_part *part, double level)
{
    for (int axis = 0; axis < 3; axis++) {
        const int32_t count = part->grid.counts[axis];
        int32_t first = 0, end = count;
        while (first < end && part->hottest[axis][first] < 0.999 * level)
            first++;
        while (end > first && part->hottest[axis][end - 1] < 0.999 * level)
            end--;
        part->hot_first[axis] = ITL_MAX(first - 2, part->first[axis]);
        part->hot_end[axis] = first < end ? ITL_MIN(end + 2, part->end[axis]) : 0;
    }
}

/* In a half model, the reflected half extends as far in the opposite direction. */
static void unfold(const itl_rank_part *part, double extents[2])
{
    double point[3], own[2] = {extents[0], extents[1]};
    memcpy(point, part->block->origin, sizeof point);
    if (!itl_part_reflect(part, point, NULL))
        return;
    double across[3];
    extent_direction(part, 3, across);
    const double shift = along(part, point, across);
    extents[0] = fmax(own[0], own[1] - shift);
    extents[1] = fmax(own[1], own[0] + shift);
}

static isitl_status find_extents(itl_rank_part *part, isitl_error *error)
{
    local_extremes found = {0};
    for (int i = 0; i < part->level_count * DIRECTIONS; i++)
        found.extents[i / DIRECTIONS][i % DIRECTIONS] = -INFINITY;
    find_hot_nodes(part, fmin(part->levels[0], part->survey.peak));
    for (int pass = 0; pass < 2; pass++)
        for (int32_t k = part->hot_first[2]; k < part->hot_end[2]; k++)
            for (int32_t j = part->hot_first[1]; j < part->hot_end[1]; j++)
                for (int32_t i = part->hot_first[0]; i < part->hot_end[0]; i++)
                    pass ? include_box(part, (int32_t[]){i, j, k}, &found)
                         : include_node(part, (int32_t[]){i, j, k}, &found);
    const double own_peak = found.peak;
    ITL_TRY(itl_field_combine(part->field, ISITL_REDUCE_MAX, &found.peak,
                              1 + (size_t)DIRECTIONS * part->level_count, error));
    part->peak = found.peak;
    for (int32_t level = 0; level < part->level_count && isfinite(found.extents[level][5]);
         level++) {
        double *extents = found.extents[level];
        unfold(part, extents + 2);
        unfold(part, extents + 6);
        part->extents[level] = (itl_extent){{-extents[0], -extents[2], -extents[4]},
                                            {extents[1], extents[3], extents[5]},
                                            fmax(extents[6] + extents[7], 0)};
    }

    /* Equal peaks lie on either side of the track, so their middle is taken. */
    for (int i = 0; own_peak < part->peak && i < 6; i++)
        found.places[i / 3][i % 3] = -INFINITY;
    ITL_TRY(itl_field_combine(part->field, ISITL_REDUCE_MAX, found.places[0], 6, error));
    for (int axis = 0; axis < 3; axis++)
        part->peak_at[axis] =
            (found.places[1][axis] - found.places[0][axis]) / 2 - part->block->origin[axis];
    itl_block_turn(part->block, 1, part->peak_at, part->peak_at);
    return ISITL_OK;
}

/* The log of the temperature at a point in pool coordinates, if that is this rank's. */
static double sample_if_owned(const itl_rank_part *part, const double in_pool[3])
{
    double point[3];
    int32_t node[3];
    itl_box box;
    return itl_part_locate(part, in_pool, point, node) == 3 && itl_box_build(part, node, &box)
               ? itl_box_sample(&box, point)
               : 0;
}

static isitl_status map_surface(itl_rank_part *part, isitl_error *error)
{
    double point[3], second[PIXELS + PATCH * PATCH];
    for (int32_t pixel = 0; pixel < PIXELS; pixel++) {
        itl_map_place(part, floor((double)pixel / ITL_MAP_SIDE), pixel % ITL_MAP_SIDE, point);
        part->heights[pixel] = itl_part_height(part, point[0], point[1]);
    }
    ITL_TRY(itl_field_combine(part->field, ISITL_REDUCE_MAX, part->heights, PIXELS, error));
    int32_t deepest = 0;
    for (int32_t pixel = 0; pixel < PIXELS; pixel++) {
        itl_map_place(part, floor((double)pixel / ITL_MAP_SIDE), pixel % ITL_MAP_SIDE, point);
        point[2] = part->heights[pixel] =
            fmax(part->heights[pixel], part->low[2] - part->block->origin[2]);
        second[pixel] = sample_if_owned(part, point);
        deepest = point[2] < part->heights[deepest] ? pixel : deepest;
    }
    for (int32_t i = 0; i < PATCH * PATCH; i++) {
        const int32_t row = deepest / ITL_MAP_SIDE, down = i / PATCH - PATCH / 2,
                      across = i % PATCH - PATCH / 2;
        itl_map_place(part, row + down / 4.0, deepest % ITL_MAP_SIDE + across / 4.0, point);
        second[PIXELS + i] = itl_part_height(part, point[0], point[1]);
    }
    ITL_TRY(itl_field_combine(part->field, ISITL_REDUCE_MAX, second, ITL_LENGTH(second), error));
    memcpy(part->surface_logs, second, sizeof part->surface_logs);
    for (int32_t i = PIXELS; i < PIXELS + PATCH * PATCH; i++)
        part->keyhole_depth = fmax(part->keyhole_depth, isfinite(second[i]) ? -second[i] : 0);
    return ISITL_OK;
}

isitl_status itl_part_build(const isitl_field *field, const double *levels, int32_t count,
                            itl_block *block, itl_arena *arena, isitl_error *error)
{
    if (count > ISITL_MAX_LEVELS)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "parts of a field are measured at up to %d levels at once",
                        ISITL_MAX_LEVELS);
    itl_rank_part *part;
    ITL_NEW(part, 1, arena, error);
    part->block = block;
    part->levels = levels;
    part->level_count = count;
    ITL_TRY(itl_part_survey(part, field, levels[0], arena, error));
    block->part = part;
    if (part->survey.peak >= levels[0])
        ITL_TRY(itl_grid_survey_check_closed(&part->survey, levels[0], error));
    ITL_TRY(find_extents(part, error));
    return block->has_gas && part->extents[0].high[0] > part->extents[0].low[0]
               ? map_surface(part, error)
               : ISITL_OK;
}
