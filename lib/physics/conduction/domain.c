/* The conduction solver's grid, grown until its faces are below 60% of the rise to the solidus and
 * 45% of the rise to the peak. */
#include "physics/conduction/conduction.h"

enum {
    MAX_NODES = 1 << 28,
    PROBE_SIDE = 33, /* nodes of the coarse grid that finds the domain */
};

/* How far the domain reaches behind, ahead, to each side and down. */
enum {
    REAR,
    FRONT,
    SIDE,
    DOWN,
    WAYS
};

/* Solves on a coarse grid within `reach`. `needed` receives how far the field is then above the
 * threshold, with one coarse cell to spare; the peak only ever rises. */
static isitl_status probe(const itl_heat_source *source, double solidus, const double reach[WAYS],
                          double *peak, double needed[WAYS], itl_arena *arena, isitl_error *error)
{
    double axes[3][PROBE_SIDE];
    const double from[3] = {-reach[REAR], 0, 0}, to[3] = {reach[FRONT], reach[SIDE], reach[DOWN]};
    for (int i = 0; i < 3 * PROBE_SIDE; i++)
        axes[i / PROBE_SIDE][i % PROBE_SIDE] =
            from[i / PROBE_SIDE] +
            (to[i / PROBE_SIDE] - from[i / PROBE_SIDE]) * (i % PROBE_SIDE) / (PROBE_SIDE - 1);
    const itl_grid grid = {{PROBE_SIDE, PROBE_SIDE, PROBE_SIDE}, {axes[0], axes[1], axes[2]}};
    const size_t size = itl_grid_size(grid.counts);
    float *values;
    ITL_NEW(values, size, arena, error);
    ITL_TRY(itl_conduct_on_grid(source, &grid, values, arena, error));
    for (size_t i = 0; i < PROBE_SIDE; i++)
        *peak = fmax(*peak, values[i]);
    const double threshold =
        source->preheat + fmin(0.6 * (solidus - source->preheat), 0.45 * (*peak - source->preheat));
    memset(needed, 0, WAYS * sizeof(double));
    for (size_t i = 0; i < size; i++) {
        if (values[i] < threshold)
            continue;
        const double x = axes[0][i % PROBE_SIDE], step = axes[0][1] - axes[0][0];
        needed[REAR] = ITL_MAX(needed[REAR], step - x);
        needed[FRONT] = ITL_MAX(needed[FRONT], x + step);
        needed[SIDE] = ITL_MAX(needed[SIDE], axes[1][i / PROBE_SIDE % PROBE_SIDE] + axes[1][1]);
        needed[DOWN] = ITL_MAX(needed[DOWN], axes[2][i / PROBE_SIDE / PROBE_SIDE] + axes[2][1]);
    }
    return ISITL_OK;
}

static isitl_status find_domain(const itl_heat_source *source, double solidus, double needed[WAYS],
                                itl_arena *arena, isitl_error *error)
{
    const double start = 4 * source->radial_deviation;
    double reach[WAYS] = {start, start, start, start}, peak = 0;
    for (bool grown = true; grown;) {
        ITL_TRY(probe(source, solidus, reach, &peak, needed, arena, error));
        grown = false;
        for (int way = 0; way < WAYS; way++)
            if (needed[way] > 1.001 * reach[way]) {
                reach[way] *= way == REAR ? 3 : 2;
                grown = true;
            }
        if (reach[REAR] > 1)
            return ITL_FAIL(error, ISITL_ERROR_DATA,
                            "the pool is over 100 mm long: check the units of power and speed");
    }
    return ISITL_OK;
}

isitl_status itl_conduct_around_pool(const itl_heat_source *source, double solidus, double cell,
                                     isitl_field *field, itl_arena *arena, isitl_error *error)
{
    double reach[WAYS];
    ITL_TRY(find_domain(source, solidus, reach, arena, error));
    if (cell > fmax(reach[SIDE], 4 * source->radial_deviation))
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "cells of %g um cannot resolve a heated track %.3g um wide: a bare number "
                        "is in metres, so give the cell's unit, as in 5um",
                        1e6 * cell, 2e6 * reach[SIDE]);
    if (isnan(cell))
        cell =
            fmax(source->radial_deviation / 4, cbrt(reach[REAR] * reach[SIDE] * reach[DOWN] / 4e5));
    for (int way = 0; way < WAYS; way++)
        reach[way] = fmax(ceil(reach[way] / cell) + 2, 3);
    const double counts[3] = {reach[REAR] + reach[FRONT] + 1, 2 * reach[SIDE] + 1, reach[DOWN] + 1};
    if (counts[0] * counts[1] * counts[2] > MAX_NODES)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "%g m cells make %.3g nodes, and the limit is 2^28: use larger cells", cell,
                        counts[0] * counts[1] * counts[2]);
    ITL_TRY(isitl_field_set_grid(
        field, (int64_t[]){(int64_t)counts[0], (int64_t)counts[1], (int64_t)counts[2]},
        (double[]){-reach[REAR], -reach[SIDE], -reach[DOWN]}, (double[]){1, 1, 1}, ISITL_NODES,
        error));
    /* Scaling whole numbers keeps the beam's planes at exactly zero. */
    for (int axis = 0; axis < 3; axis++)
        for (int32_t i = 0; i < field->grid.counts[axis]; i++)
            field->grid.axes[axis][i] *= cell;
    float *temperatures;
    ITL_NEW(temperatures, itl_grid_size(field->grid.counts), &field->arena, error);
    field->grid.temperature = itl_dense_array(temperatures, field->grid.counts);
    return itl_conduct_on_grid(source, &field->grid, temperatures, arena, error);
}
