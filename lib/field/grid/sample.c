/* Sampling a block: at a point, along a ray, and down a column. */
#include "field/parts/part.h"

typedef float four __attribute__((vector_size(16)));

/* The cell that holds `*place`, which is first moved inside the block. */
static inline int32_t cell_at(const itl_block *block, int axis, double *place)
{
    const double *at = block->axes[axis];
    const int32_t last = block->counts[axis] - 2;
    const double x = *place = itl_clamp(*place, at[0], at[last + 1]);
    int32_t cell = (int32_t)((x - at[0]) / (at[last + 1] - at[0]) * (last + 1));
    cell = ITL_MIN(cell, last);
    while (x < at[cell])
        cell--;
    while (x > at[cell + 1])
        cell++;
    return cell;
}

/* The weights of the four nodes from the one returned. */
static inline int32_t cubic_at(const itl_block *block, int axis, double place, four *weights)
{
    const int32_t cell = cell_at(block, axis, &place);
    const int32_t first = ITL_MIN(ITL_MAX(cell - 1, 0), block->counts[axis] - 4);
    const double *at = block->axes[axis] + first, scale = 1 / block->cell[axis];
    const float a = (float)((place - at[0]) * scale), b = (float)((place - at[1]) * scale);
    const float c = (float)((place - at[2]) * scale), d = (float)((place - at[3]) * scale);
    memcpy(weights, block->factors[axis][first], sizeof *weights);
    *weights *= (four){b, a, a, a} * (four){c, c, b, b} * (four){d, d, d, c};
    return first;
}

static double sample_on_axes(const itl_block *block, const double point[3])
{
    four x, y, z, sum = {0};
    const float *corner =
        block->log_temperature + itl_block_index(block, cubic_at(block, 0, point[0], &x),
                                                 cubic_at(block, 1, point[1], &y),
                                                 cubic_at(block, 2, point[2], &z));
    /* Interpolating differences from one node keeps the weights' rounding errors out of the
     * result. */
    const float base = corner[0];
    for (int k = 0; k < 4; k++) {
        four plane = {0};
        for (int j = 0; j < 4; j++) {
            four row;
            memcpy(&row, corner + itl_block_index(block, 0, j, k), sizeof row);
            plane += y[j] * (row - base);
        }
        sum += z[k] * plane;
    }
    sum *= x;
    return (double)base + (sum[0] + sum[1] + (sum[2] + sum[3]));
}

bool itl_block_holds(const itl_block *block, const double point[3], double cells)
{
    double own[3];
    itl_block_turn(block, -1, point, own);
    for (int axis = 0; axis < 3; axis++) {
        const double *at = block->axes[axis], slack = cells * block->cell[axis];
        if (!(own[axis] >= at[0] - slack && own[axis] <= at[block->counts[axis] - 1] + slack))
            return false;
    }
    return true;
}

double itl_block_sample(const itl_block *block, const double point[3])
{
    double on_axes[3];
    itl_block_turn(block, -1, point, on_axes);
    return sample_on_axes(block, on_axes);
}

typedef struct {
    const itl_block *block;
    double origin[3], direction[3];
} ray;

typedef struct {
    double distance, value;
} probe;

static probe probe_at(const ray *line, double distance)
{
    double point[3];
    for (int axis = 0; axis < 3; axis++)
        point[axis] = line->origin[axis] + distance * line->direction[axis];
    return (probe){distance, sample_on_axes(line->block, point)};
}

/* Finds a crossing by regula falsi, which within one cell of a smooth field gains two digits a
 * step. */
static double regula_falsi(const ray *line, probe hot, probe cold, double level)
{
    for (int step = 0;; step++) {
        const double distance = hot.distance + (cold.distance - hot.distance) *
                                                   (hot.value - level) / (hot.value - cold.value);
        if (step == 8)
            return distance;
        const probe middle = probe_at(line, distance);
        if (fabs(middle.value - level) < 2e-6)
            return distance;
        *(middle.value >= level ? &hot : &cold) = middle;
    }
}

void itl_block_cast(const itl_block *block, const double origin[3], const double direction[3],
                    const double *log_levels, int32_t count, double *distances)
{
    if (block->part) {
        itl_part_cast(block->part, origin, direction, log_levels, count, distances);
        return;
    }
    ray line = {.block = block};
    itl_block_turn(block, -1, origin, line.origin);
    itl_block_turn(block, -1, direction, line.direction);
    double exit = INFINITY, cells = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double along = line.direction[axis];
        const double face = block->axes[axis][along > 0 ? block->counts[axis] - 1 : 0];
        if (fabs(along) > 1e-15)
            exit = fmin(exit, (face - line.origin[axis]) / along);
        cells = fmax(cells, fabs(along) / block->cell[axis]);
    }
    exit = itl_clamp(exit, 0, 1e5 / cells);

    /* March inward from the block's face. The first crossing found is then the ray's outermost, and
     * the levels are met from cold to hot. */
    memset(distances, 0, count * sizeof *distances);
    const int32_t steps = (int32_t)ceil(exit * cells);
    int32_t level = 0;
    probe outer = probe_at(&line, exit);
    for (; level < count && outer.value >= log_levels[level]; level++)
        distances[level] = exit;
    for (int32_t step = steps - 1; step >= 0 && level < count; step--) {
        const probe inner = probe_at(&line, exit * step / steps);
        for (; level < count && inner.value >= log_levels[level]; level++)
            distances[level] = fmin(regula_falsi(&line, inner, outer, log_levels[level]),
                                    level ? distances[level - 1] : exit);
        outer = inner;
    }
}

double itl_block_metal(const itl_block *block, const double point[3])
{
    double own[3], share[3], metal = !block->metal;
    int32_t cell[3];
    itl_block_turn(block, -1, point, own);
    for (int axis = 0; axis < 3; axis++) {
        const double *at = block->axes[axis] + (cell[axis] = cell_at(block, axis, &own[axis]));
        share[axis] = (own[axis] - at[0]) / (at[1] - at[0]);
    }
    for (int n = 0; block->metal && n < 8; n++)
        metal += (n & 1 ? share[0] : 1 - share[0]) * (n & 2 ? share[1] : 1 - share[1]) *
                 (n & 4 ? share[2] : 1 - share[2]) *
                 block->metal[itl_block_index(block, cell[0] + (n & 1), cell[1] + (n >> 1 & 1),
                                              cell[2] + (n >> 2))];
    return metal;
}

double itl_block_height(const itl_block *block, double x, double y)
{
    if (!block->has_gas)
        return block->ceiling;
    if (block->part)
        return itl_part_height(block->part, x, y);
    double point[3], share[2];
    int32_t cell[2];
    itl_block_turn(block, -1, (double[]){x, y, 0}, point);
    for (int axis = 0; axis < 2; axis++) {
        cell[axis] = cell_at(block, axis, &point[axis]);
        const double *at = block->axes[axis] + cell[axis];
        share[axis] = (point[axis] - at[0]) / (at[1] - at[0]);
    }
    const double *z = block->axes[2];
    double above = NAN;
    for (int32_t k = block->counts[2] - 1; k >= 0; k--) {
        if (z[k] > block->ceiling + 1e-3 * block->cell[2])
            continue;
        const float *near = block->metal + itl_block_index(block, cell[0], cell[1], k);
        const float *far = near + block->counts[0];
        const double metal = (1 - share[1]) * (near[0] + share[0] * (near[1] - near[0])) +
                             share[1] * (far[0] + share[0] * (far[1] - far[0]));
        if (metal >= 0.5)
            return isnan(above) ? block->ceiling
                                : z[k] + (z[k + 1] - z[k]) * (metal - 0.5) / (metal - above);
        above = metal;
    }
    return z[0];
}
