/* What a track gives out: its field, and its accounts. */
#include "field/grid/block.h"
#include "physics/fluid/track.h"

/* Molten metal that does not touch the plate is in flight, and is no part of the pool. */
static isitl_status drop_spatter(const itl_grid *grid, float *volumes, const float *temperatures,
                                 double solidus, itl_arena *arena, isitl_error *error)
{
    itl_block block = {.counts = {grid->counts[0], grid->counts[1], grid->counts[2]},
                       .metal = volumes};
    bool *attached;
    ITL_TRY(itl_block_flood(&block, false, &attached, arena, error));
    for (size_t i = 0; i < itl_grid_size(grid->counts); i++)
        if (!attached[i] && volumes[i] >= 0.5f && temperatures[i] > 0.6 * solidus)
            volumes[i] = 0;
    return ISITL_OK;
}

isitl_status itl_track_snapshot(const itl_track *t, isitl_field *field, isitl_error *error)
{
    const itl_melt *m = &t->melt;
    int64_t counts[3];
    double origin[3];
    for (int axis = 0; axis < 3; axis++) {
        counts[axis] = m->counts[axis] - 2 * ITL_GHOSTS;
        origin[axis] = (m->first[axis] + ITL_GHOSTS + 0.5) * m->cell -
                       (axis ? 0 : t->settings.speed * t->time);
    }
    ITL_TRY(isitl_field_set_grid(field, counts, origin, (double[]){m->cell, m->cell, m->cell},
                                 ISITL_CELLS, error));
    itl_grid *grid = &field->grid;
    float *temperatures, *volumes;
    ITL_NEW(temperatures, itl_grid_size(grid->counts), &field->arena, error);
    ITL_NEW(volumes, itl_grid_size(grid->counts), &field->arena, error);
    size_t node = 0;
    for (int32_t k = 0; k < counts[2]; k++)
        for (int32_t j = 0; j < counts[1]; j++)
            for (int32_t i = 0; i < counts[0]; i++, node++) {
                const ptrdiff_t cell =
                    itl_melt_index(m, i + ITL_GHOSTS, j + ITL_GHOSTS, k + ITL_GHOSTS);
                volumes[node] = m->volume[cell];
                temperatures[node] =
                    volumes[node] > 0
                        ? itl_metal_lookup(m->metal, m->metal->temperatures, m->heat[cell])
                        : m->ambient;
            }
    grid->temperature = itl_dense_array(temperatures, grid->counts);
    grid->metal = itl_dense_array(volumes, grid->counts);
    itl_arena scratch = itl_arena_on(field->arena.context);
    return itl_arena_end(&scratch, drop_spatter(grid, volumes, temperatures,
                                                t->metal.given.alloy.solidus, &scratch, error));
}

void itl_track_report(const itl_track *t, double report[ISITL_REPORT_VALUES])
{
    const itl_melt *m = &t->melt;
    const itl_amount total = itl_melt_total(m);
    const double volume = 2 * pow(m->cell, 3), supplied = t->settings.power * t->time;
    report[ISITL_REPORT_TIME] = t->time;
    report[ISITL_REPORT_CELL] = m->cell;
    report[ISITL_REPORT_ABSORBED] = m->absorbed * volume / supplied;
    report[ISITL_REPORT_LOST] = m->lost.heat * volume / supplied;
    report[ISITL_REPORT_STEPS] = (double)t->beam.sent;
    report[ISITL_REPORT_MASS_ERROR] =
        (total.volume + m->lost.volume - m->added.volume) / fmax(t->largest_pool, 100);
    report[ISITL_REPORT_ENERGY_ERROR] =
        (total.heat + m->lost.heat - m->added.heat - m->absorbed) / m->absorbed;
}
