/* One rank's share of a ray, and of a column. */
#include "field/parts/part.h"

enum {
    GAS_STEPS = 96
};

/* Rounding must not decide on which side of a face a line along it lies. */
void itl_part_direction(const itl_rank_part *part, const double in_pool[3], double direction[3])
{
    itl_block_turn(part->block, -1, in_pool, direction);
    const double least = 1e-9 * (fabs(direction[0]) + fabs(direction[1]) + fabs(direction[2]));
    for (int axis = 0; axis < 3; axis++)
        direction[axis] = fabs(direction[axis]) < least ? 0 : direction[axis];
}

bool itl_part_reflect(const itl_rank_part *part, double point[3], double direction[3])
{
    for (int face = 0; face < 4; face++) {
        const double mirror = part->survey.mirrors[face / 2][face % 2];
        if (isnan(mirror))
            continue;
        point[face / 2] = 2 * mirror - point[face / 2];
        if (direction)
            direction[face / 2] *= -1;
        return true;
    }
    return false;
}

static void to_host(const itl_rank_part *part, const double in_pool[3], double point[3])
{
    itl_block_turn(part->block, -1, in_pool, point);
    for (int axis = 0; axis < 3; axis++)
        point[axis] += part->block->origin[axis];
}

int itl_part_locate(const itl_rank_part *part, const double in_pool[3], double point[3],
                    int32_t node[3])
{
    to_host(part, in_pool, point);
    for (int axis = 0; axis < 2; axis++)
        if (point[axis] < part->survey.mirrors[axis][0] ||
            point[axis] > part->survey.mirrors[axis][1])
            itl_part_reflect(part, point, NULL);
    int axis = 0;
    for (; axis < 3 && part->grid.counts[axis]; axis++) {
        point[axis] = itl_clamp(point[axis], part->low[axis], part->high[axis]);
        node[axis] = itl_box_at(part, axis, point[axis]);
        if (node[axis] < part->first[axis] || node[axis] >= part->end[axis])
            break;
    }
    return axis;
}

double itl_part_height(const itl_rank_part *part, double x, double y)
{
    const itl_grid *grid = &part->grid;
    double point[3], shares[2], above = NAN;
    int32_t node[3];
    if (!part->block->has_gas)
        return part->block->ceiling;
    if (itl_part_locate(part, (double[]){x, y, 0}, point, node) < 2)
        return -INFINITY;
    for (int axis = 0; axis < 2; axis++) {
        const double *at = grid->axes[axis];
        node[axis] -=
            node[axis] && (point[axis] < at[node[axis]] || node[axis] + 1 == grid->counts[axis]);
        shares[axis] = (point[axis] - at[node[axis]]) / (at[node[axis] + 1] - at[node[axis]]);
    }
    const double *z = grid->axes[2];
    for (int32_t k = grid->counts[2] - 1; k >= part->first[2]; k--) {
        double metal = 0;
        for (int corner = 0; corner < 4; corner++)
            metal += (corner % 2 ? shares[0] : 1 - shares[0]) *
                     (corner / 2 ? shares[1] : 1 - shares[1]) *
                     itl_array_at(&grid->metal, node[0] + corner % 2, node[1] + corner / 2, k);
        if (metal >= 0.5 && k >= part->end[2])
            break; /* the surface is the next rank's, or higher still */
        if (metal >= 0.5)
            return isnan(above) ? part->block->ceiling
                                : z[k] - part->block->origin[2] +
                                      (z[k + 1] - z[k]) * (metal - 0.5) / (metal - above);
        above = metal;
    }
    return -INFINITY;
}

/* Tries each box that touches the line at `distance`. Returns where the line leaves them,
 * inward. */
static double cross_boxes(const itl_rank_part *part, const itl_line *line, double distance,
                          const double *log_levels, int32_t count, double *distances)
{
    int32_t first[3], last[3], node[3];
    for (int axis = 0; axis < 3; axis++) {
        const double place = line->origin[axis] + distance * line->direction[axis],
                     slack = 1e-6 * part->block->cell[axis];
        first[axis] = ITL_MAX(itl_box_at(part, axis, place - slack), part->hot_first[axis]);
        last[axis] = ITL_MIN(itl_box_at(part, axis, place + slack), part->hot_end[axis] - 1);
    }
    double next = -INFINITY;
    for (node[2] = first[2]; node[2] <= last[2]; node[2]++)
        for (node[1] = first[1]; node[1] <= last[1]; node[1]++)
            for (node[0] = first[0]; node[0] <= last[0]; node[0]++) {
                itl_box box;
                double span[2];
                for (int axis = 0; axis < 3; axis++)
                    itl_box_faces(part, axis, node[axis], &box.low[axis], &box.high[axis]);
                if (!itl_line_clip(line, box.low, box.high, span) || span[0] >= distance)
                    continue;
                next = fmax(next, span[0]);
                span[0] = fmax(span[0], 0);
                if (span[1] > distances[count - 1] && itl_box_build(part, node, &box))
                    for (int32_t level = 0; level < count; level++)
                        if (span[1] > distances[level])
                            distances[level] =
                                fmax(distances[level],
                                     itl_box_cross(&box, line, span, log_levels[level]));
            }
    return next;
}

static void cast_own(const itl_rank_part *part, const itl_line *line, const double *log_levels,
                     int32_t count, double *distances)
{
    double low[3], high[3], other, span[2];
    for (int axis = 0; axis < 3; axis++) {
        if (part->hot_first[axis] >= part->hot_end[axis])
            return;
        itl_box_faces(part, axis, part->hot_first[axis], &low[axis], &other);
        itl_box_faces(part, axis, part->hot_end[axis] - 1, &other, &high[axis]);
    }
    if (!itl_line_clip(line, low, high, span))
        return;
    while (span[1] > fmax(span[0], distances[count - 1]))
        span[1] = cross_boxes(part, line, span[1], log_levels, count, distances);
}

void itl_map_place(const itl_rank_part *part, double row, double column, double point[2])
{
    const itl_extent *box = part->extents;
    point[0] = box->low[0] + (box->high[0] - box->low[0]) * row / (ITL_MAP_SIDE - 1);
    point[1] = box->low[1] + (box->high[1] - box->low[1]) * column / (ITL_MAP_SIDE - 1);
}

/* The log of the temperature of gas that is beyond the boxes' reach, or else 0. */
static double gas_at(const itl_rank_part *part, const double origin[3], const double direction[3],
                     double distance)
{
    const itl_extent *box = part->extents;
    double shares[2], height = 0, value = 0;
    int32_t corner = 0;
    for (int axis = 0; axis < 2; axis++) {
        const double place = (origin[axis] + distance * direction[axis] - box->low[axis]) /
                             (box->high[axis] - box->low[axis]) * (ITL_MAP_SIDE - 1);
        if (!(place >= 0 && place < ITL_MAP_SIDE - 1))
            return 0;
        corner = corner * ITL_MAP_SIDE + (int32_t)place;
        shares[axis] = place - floor(place);
    }
    for (int i = 0; i < 4; i++) {
        const double weight =
            (i / 2 ? shares[0] : 1 - shares[0]) * (i % 2 ? shares[1] : 1 - shares[1]);
        height += weight * part->heights[corner + i / 2 * ITL_MAP_SIDE + i % 2];
        value += weight * part->surface_logs[corner + i / 2 * ITL_MAP_SIDE + i % 2];
    }
    return origin[2] + distance * direction[2] > height + part->block->cell[2] ? value : 0;
}

static void cast_gas(const itl_rank_part *part, const double origin[3], const double direction[3],
                     const double *log_levels, int32_t count, double *distances)
{
    const itl_extent *box = part->extents;
    const itl_line line = {{origin[0], origin[1], origin[2]},
                           {direction[0], direction[1], direction[2]}};
    double span[2];
    if (!itl_line_clip(&line, box->low, (double[]){box->high[0], box->high[1], INFINITY}, span) ||
        span[1] <= 0)
        return;
    for (int32_t step = GAS_STEPS - 1, level = 0; step >= 0 && level < count; step--)
        for (const double value = gas_at(part, origin, direction, span[1] * step / GAS_STEPS);
             level < count && value >= log_levels[level]; level++) {
            double hot = span[1] * step / GAS_STEPS, cold = hot + span[1] / GAS_STEPS;
            for (int halving = 0; halving < 12; halving++)
                *(gas_at(part, origin, direction, (hot + cold) / 2) >= log_levels[level] ? &hot
                                                                                         : &cold) =
                    (hot + cold) / 2;
            distances[level] = fmax(distances[level], hot);
        }
}

void itl_part_cast(const itl_rank_part *part, const double origin[3], const double direction[3],
                   const double *log_levels, int32_t count, double *distances)
{
    itl_line line;
    memset(distances, 0, count * sizeof *distances);
    to_host(part, origin, line.origin);
    line.origin[2] = fmin(line.origin[2], part->survey.ceiling);
    itl_part_direction(part, direction, line.direction);
    cast_own(part, &line, log_levels, count, distances);
    if (itl_part_reflect(part, line.origin, line.direction))
        cast_own(part, &line, log_levels, count, distances);
    if (part->block->has_gas)
        cast_gas(part, origin, direction, log_levels, count, distances);
}
