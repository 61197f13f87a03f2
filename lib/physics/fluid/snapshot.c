#include "physics/fluid/snapshot.h"

#include "field/grid/block.h"

constexpr double WARM =
    0.15; /* the share of the rise to the solidus that a field reaches down to */

static bool row_is_warm(const itl_track *t, int32_t j, int32_t k)
{
    const itl_melt *m = &t->melt;
    const float warm = itl_track_enthalpy(t, WARM);
    const float *row = m->cells.enthalpy + itl_melt_index(m, 0, j, k);
    for (int32_t i = ITL_GHOSTS; i < itl_core_end(m, 0); i++)
        if (row[i] > warm)
            return true;
    return false;
}

isitl_status itl_average_start(itl_average *a, const itl_track *t, bool room, itl_arena *arena,
                               isitl_error *error)
{
    const itl_melt *m = &t->melt;
    int32_t side = itl_core_end(m, 1), floor = itl_core_first(m, 2) - 1;
    while (side < m->counts[1] - ITL_GHOSTS - 1 && row_is_warm(t, side, -m->first[2] - 1))
        side++;
    while (floor > ITL_GHOSTS && row_is_warm(t, ITL_GHOSTS, floor))
        floor--;
    const double growth = room ? 1.15 : 1;
    const int32_t width = (int32_t)(growth * m->faces[1][side + 1]),
                  depth = (int32_t)(-growth * m->faces[2][floor]);
    *a = (itl_average){
        .counts = {m->window.high[0] - m->window.low[0], width, depth + m->window.high[2]},
        .origin = {m->window.low[0] + 0.5 - itl_track_beam(t), 0.5, 0.5 - depth}};
    a->end = a->counts[0];
    ITL_NEW(a->metal, itl_grid_size(a->counts), arena, error);
    ITL_NEW(a->enthalpy, itl_grid_size(a->counts), arena, error);
    return ISITL_OK;
}

/* A place between the centres of a row and the next. */
typedef struct {
    int32_t index;
    float share;
} between_rows;

static between_rows locate(const itl_melt *m, int axis, double place)
{
    const double *faces = m->faces[axis];
    int32_t index = ITL_GHOSTS;
    while (index < m->counts[axis] - ITL_GHOSTS - 2 &&
           (faces[index + 1] + faces[index + 2]) / 2 <= place)
        index++;
    const double from = (faces[index] + faces[index + 1]) / 2,
                 to = (faces[index + 1] + faces[index + 2]) / 2;
    return (between_rows){index, (float)itl_clamp((place - from) / (to - from), 0, 1)};
}

/* Adds a share of one row of cells, starting at `cell`, to the average's row at `node`. */
static void add_row(const itl_average *a, size_t node, const itl_cells *c, ptrdiff_t cell,
                    float share)
{
    float *restrict metal = a->metal + node, *restrict enthalpy = a->enthalpy + node;
    for (int32_t i = a->first; share > 0 && i < a->end; i++) {
        metal[i] += share * c->volume[cell + i];
        enthalpy[i] += share * c->volume[cell + i] * c->enthalpy[cell + i];
    }
}

/* Trilinear between the cells' centres. */
void itl_average_add(itl_average *a, const itl_track *t)
{
    const itl_melt *m = &t->melt;
    const double start = a->origin[0] + itl_track_beam(t) - 0.5 - m->first[0];
    const int32_t shift = (int32_t)floor(start + 1e-6);
    const float along = start - shift > 1e-5 ? (float)(start - shift) : 0;
    a->first = ITL_MAX(a->first, ITL_GHOSTS - shift);
    a->end = ITL_MIN(a->end, itl_core_end(m, 0) - shift - (along > 0));
    for (int32_t k = 0; k < a->counts[2] && a->origin[2] + k < m->window.high[2]; k++) {
        const between_rows z = locate(m, 2, a->origin[2] + k);
        for (int32_t j = 0; j < a->counts[1]; j++) {
            const between_rows y = locate(m, 1, a->origin[1] + j);
            for (int corner = 0; corner < 8; corner++) {
                const int di = corner % 2, dj = corner / 2 % 2, dk = corner / 4;
                add_row(a, ((size_t)k * a->counts[1] + j) * a->counts[0], &m->cells,
                        itl_melt_index(m, shift + di, y.index + dj, z.index + dk),
                        (di ? along : 1 - along) * (dj ? y.share : 1 - y.share) *
                            (dk ? z.share : 1 - z.share));
            }
        }
    }
    a->samples++;
}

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

isitl_status itl_average_to_field(const itl_average *a, const itl_track *t, isitl_field *field,
                                  isitl_error *error)
{
    const double cell = t->melt.cell;
    const int64_t counts[3] = {a->end - a->first, a->counts[1], a->counts[2]};
    const double origin[3] = {(a->origin[0] + a->first) * cell, a->origin[1] * cell,
                              a->origin[2] * cell};
    ITL_TRY(isitl_field_set_grid(field, counts, origin, (double[]){cell, cell, cell}, ISITL_CELLS,
                                 error));
    itl_grid *grid = &field->grid;
    float *temperatures, *volumes;
    ITL_NEW(temperatures, itl_grid_size(grid->counts), &field->arena, error);
    ITL_NEW(volumes, itl_grid_size(grid->counts), &field->arena, error);
    size_t node = 0;
    for (size_t row = 0; row < (size_t)(counts[1] * counts[2]); row++)
        for (size_t i = row * a->counts[0] + a->first; i < row * a->counts[0] + a->end;
             i++, node++) {
            const float share = a->metal[i] / (float)a->samples;
            volumes[node] = share > 0.9999f ? 1 : share;
            temperatures[node] = share > 1e-9f ? (float)itl_spline_at(&t->metal.temperature,
                                                                      a->enthalpy[i] / a->metal[i])
                                               : t->melt.ambient;
        }
    grid->temperature = itl_dense_array(temperatures, grid->counts);
    grid->metal = itl_dense_array(volumes, grid->counts);
    itl_arena scratch = itl_arena_on(field->arena.context);
    return itl_arena_end(&scratch, drop_spatter(grid, volumes, temperatures,
                                                t->metal.given.alloy.solidus, &scratch, error));
}

isitl_status itl_track_snapshot(const itl_track *t, isitl_field *field, isitl_error *error)
{
    itl_arena arena = itl_arena_on(field->arena.context);
    itl_average instant;
    isitl_status status = itl_average_start(&instant, t, false, &arena, error);
    if (status == ISITL_OK) {
        itl_average_add(&instant, t);
        status = itl_average_to_field(&instant, t, field, error);
    }
    return itl_arena_end(&arena, status);
}
