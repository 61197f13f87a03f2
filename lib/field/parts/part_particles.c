/* Particle-to-grid transfer of one rank's particles, onto a lattice that all ranks share. Each node
 * gets the particles' volume, and log T by linear moving least squares, both weighted by the
 * quadratic B-spline. */
#include "field/parts/part.h"
#include "field/points/scattered.h"

enum {
    MARGIN = 6, /* cells around the hot particles */
    MAX_NODES = 1 << 24
};

typedef struct {
    double low[3], high[3], coldest,
        peak; /* minima are negated, so that one MAX reduction serves */
} bounds;

/* The normal equations of a weighted linear fit of log T in 1, x, y and z. */
typedef struct {
    double sums[4][5];
} moments;

/* The bounds, over all ranks, of the particles. With a threshold, only metal that is at least that
 * hot counts. */
static isitl_status find_bounds(const isitl_field *field, double threshold, bounds *box,
                                isitl_error *error)
{
    *box =
        (bounds){{-INFINITY, -INFINITY, -INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, -INFINITY};
    for (int32_t i = 0; i < field->grid.counts[0]; i++) {
        double at[3], temperature;
        ITL_TRY(itl_point_read(field, i, at, &temperature, error));
        if (itl_is_gas(&field->grid, i, 0, 0) || temperature < threshold)
            continue;
        for (int axis = 0; axis < 3; axis++) {
            box->low[axis] = ITL_MAX(box->low[axis], -at[axis]);
            box->high[axis] = ITL_MAX(box->high[axis], at[axis]);
        }
        box->coldest = ITL_MAX(box->coldest, -temperature);
        box->peak = ITL_MAX(box->peak, temperature);
    }
    return itl_field_combine(field, ISITL_REDUCE_MAX, box->low, sizeof *box / sizeof(double),
                             error);
}

typedef struct {
    double origin[3], cell[3];
    int32_t first[3], total[3]; /* this rank's first node, among all */
} lattice;

static isitl_status lay_out(const isitl_field *field, const bounds *all, const bounds *hot,
                            lattice *l, itl_grid *grid, itl_arena *arena, isitl_error *error)
{
    const double spacing = field->particle_spacing;
    double nodes = 1;
    for (int axis = 0; axis < 3; axis++) {
        const double low = fmax(-hot->low[axis] - MARGIN * spacing, -all->low[axis]);
        const double high =
            axis == 2 ? all->high[2] : fmin(hot->high[axis] + MARGIN * spacing, all->high[axis]);
        const double total = fmax(round((high - low) / spacing) + 1, 4),
                     cell = (high - low) / (total - 1);
        /* Two nodes beyond the box, of which the outer is used only at a face. */
        const double first = itl_clamp(ceil((field->share.low[axis] - low) / cell) - 2, 0, total);
        const double end =
            itl_clamp(ceil((field->share.high[axis] - low) / cell) + 2, first, total);
        if (!(cell > 0 && total < MAX_NODES && (nodes *= end - first) <= MAX_NODES))
            return ITL_FAIL(error, ISITL_ERROR_DATA,
                            "the warm particles must fill a volume, of at most 2^24 spacings cubed "
                            "on one rank");
        l->origin[axis] = low;
        l->cell[axis] = cell;
        l->first[axis] = (int32_t)first;
        l->total[axis] = (int32_t)total;
        grid->counts[axis] = (int32_t)(end - first);
        ITL_NEW(grid->axes[axis], grid->counts[axis], arena, error);
        for (int32_t i = 0; i < grid->counts[axis]; i++)
            grid->axes[axis][i] = low + (first + i) * cell;
    }
    return ISITL_OK;
}

static void deposit(const isitl_field *field, const lattice *l, const int32_t counts[3],
                    int32_t particle, moments *nodes)
{
    double at[3], offsets[3], weights[3][3];
    int32_t first[3];
    itl_field_position(field, particle, 0, 0, at);
    for (int axis = 0; axis < 3; axis++) {
        const double place = (at[axis] - l->origin[axis]) / l->cell[axis],
                     offset = offsets[axis] = place - round(place);
        if (place < l->first[axis] - 1.5 || place > l->first[axis] + counts[axis] + 0.5)
            return;
        first[axis] = (int32_t)round(place) - 1 - l->first[axis];
        weights[axis][0] = itl_square(0.5 - offset) / 2;
        weights[axis][1] = 0.75 - offset * offset;
        weights[axis][2] = itl_square(0.5 + offset) / 2;
    }
    double terms[5] = {1, [4] = log(itl_array_at(&field->grid.temperature, particle, 0, 0))};
    for (int corner = 0; corner < 27; corner++) {
        const int steps[3] = {corner % 3, corner / 3 % 3, corner / 9};
        ptrdiff_t index = 0;
        double weight = 1;
        for (int axis = 2; axis >= 0; axis--) {
            const int32_t node = first[axis] + steps[axis];
            index = index * counts[axis] + node;
            weight *= node >= 0 && node < counts[axis] ? weights[axis][steps[axis]] : 0;
            terms[1 + axis] = offsets[axis] + 1 - steps[axis];
        }
        for (int row = 0; weight > 0 && row < 4; row++)
            for (int column = 0; column < 5; column++)
                nodes[index].sums[row][column] += weight * terms[row] * terms[column];
    }
}

/* Solves for the fit's constant by Gaussian elimination. A slope that the particles do not
 * determine is held at zero. */
static double fitted_temperature(moments m)
{
    for (int slope = 3; slope > 0; slope--) {
        const double pivot = m.sums[slope][slope] + 1e-3 * m.sums[0][0];
        for (int row = 0; row < slope; row++) {
            const double factor = m.sums[row][slope] / pivot;
            for (int column = 0; column < 5; column++)
                m.sums[row][column] -= factor * m.sums[slope][column];
        }
    }
    return itl_clamp(exp(m.sums[0][4] / m.sums[0][0]), 250, 9e5);
}

static isitl_status fill(const isitl_field *field, const lattice *l, itl_grid *grid,
                         itl_arena *arena, isitl_error *error)
{
    const int32_t *counts = grid->counts;
    const size_t size = itl_grid_size(counts);
    const double volume = pow(field->particle_spacing, 3) / (l->cell[0] * l->cell[1] * l->cell[2]);
    moments *nodes;
    float *temperature, *metal;
    ITL_NEW(temperature, size, arena, error);
    ITL_NEW(metal, size, arena, error);
    ITL_NEW(nodes, size, arena, error);
    for (int32_t i = 0; size && i < field->grid.counts[0]; i++)
        if (!itl_is_gas(&field->grid, i, 0, 0))
            deposit(field, l, counts, i, nodes);
    for (size_t index = 0; index < size; index++) {
        /* A node on a side or the bottom sees only half of its surroundings, so it is metal if the
         * next one inward is. */
        size_t inner = index, stride = 1;
        for (int axis = 0; axis < 3; stride *= counts[axis++]) {
            const int32_t node = (int32_t)(index / stride % counts[axis]),
                          place = node + l->first[axis];
            if (counts[axis] > 1 && (place == 0 || (axis < 2 && place == l->total[axis] - 1)))
                inner = place ? inner - stride : inner + stride;
        }
        const double own = nodes[index].sums[0][0];
        metal[index] = (float)fmin(volume * fmax(own, fmin(8 * own, nodes[inner].sums[0][0])), 1);
        temperature[index] = own > 0 ? (float)fitted_temperature(nodes[index]) : 0;
    }
    itl_release(arena, nodes);
    grid->temperature = itl_dense_array(temperature, counts);
    grid->metal = itl_dense_array(metal, counts);
    return ISITL_OK;
}

isitl_status itl_part_lattice(const isitl_field *field, double level, itl_grid *grid,
                              itl_arena *arena, isitl_error *error)
{
    if (field->grid.counts[0] &&
        (field->point_kind != ISITL_PARTICLES || !field->grid.temperature.data))
        return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                        "a part is a grid or particles, with their temperature");
    bounds all, hot;
    lattice l;
    *grid = (itl_grid){.cell_centred = true};
    ITL_TRY(find_bounds(field, 0, &all, error));
    if (all.peak == 0)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "no rank has any metal");
    ITL_TRY(find_bounds(field, level ? fmin(level, all.peak) : 0.05 * all.peak - 0.95 * all.coldest,
                        &hot, error));
    ITL_TRY(lay_out(field, &all, &hot, &l, grid, arena, error));
    return fill(field, &l, grid, arena, error);
}
