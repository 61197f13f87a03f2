/* The grid's memory, and moving it over the plate. */
#include "physics/fluid/melt/melt.h"

enum {
    MAX_CELLS = 1 << 25,
    MAX_SIDE = 1 << 14,
    CARRIED_ARRAYS = 8,     /* of the state: up to the volume defect */
    STAGGER = 5 * ITL_BLOCK /* between arrays, so that they fall in different sets of the cache */
};

static const double widening = 1.3; /* of each row beyond the core, over the last */

static isitl_status allocate_arrays(float **arrays, size_t count, size_t size, itl_arena *arena,
                                    isitl_error *error)
{
    const size_t pitch = itl_round_up(size, 1024) + STAGGER;
    float *slab;
    ITL_NEW(slab, count * pitch, arena, error);
    for (size_t array = 0; array < count; array++)
        arrays[array] = slab + array * pitch;
    return ISITL_OK;
}

static double width_of(const itl_melt *m, int axis, int32_t index)
{
    const int32_t beyond =
        axis == 1 ? index + 1 - itl_core_end(m, 1) : itl_core_first(m, 2) - index;
    return beyond > 0 && m->window.wide_rows ? pow(widening, beyond) : 1;
}

static isitl_status lay_out_axis(itl_melt *m, int axis, isitl_error *error)
{
    const int32_t count = m->counts[axis];
    ITL_NEW(m->faces[axis], count + 1, &m->arena, error);
    ITL_NEW(m->conductances[axis], count, &m->arena, error);
    double *faces = m->faces[axis];
    const int32_t core = itl_core_first(m, axis);
    faces[core] = m->window.low[axis];
    for (int32_t i = core; i < count; i++)
        faces[i + 1] = faces[i] + width_of(m, axis, i);
    for (int32_t i = core - 1; i >= 0; i--)
        faces[i] = faces[i + 1] - width_of(m, axis, i);
    for (int32_t i = 0; i < count; i++)
        for (int side = 0; side < 2; side++) {
            const double own = width_of(m, axis, i), other = width_of(m, axis, i + 2 * side - 1);
            m->conductances[axis][i][side] = (float)(2 / (own * (own + other)));
        }
    return ISITL_OK;
}

static isitl_status allocate(itl_melt *m, isitl_error *error)
{
    const size_t blocks = m->size / ITL_BLOCK;
    ITL_TRY(allocate_arrays(m->cells.arrays, ITL_STATE_ARRAYS, m->size, &m->arena, error));
    ITL_TRY(lay_out_axis(m, 1, error));
    ITL_TRY(lay_out_axis(m, 2, error));
    ITL_NEW(m->vapour_pressures, m->counts[2], &m->arena, error);
    ITL_NEW(m->vapour_shears, m->counts[2], &m->arena, error);
    uint8_t **flags[] = {&m->contents, &m->roles, &m->dilated[0], &m->dilated[1], &m->isolated};
    for (size_t i = 0; i < ITL_LENGTH(flags); i++)
        ITL_NEW(*flags[i], blocks, &m->arena, error);
    itl_blocks *lists[] = {&m->all, &m->active, &m->wet, &m->surface, NULL};
    for (size_t i = 0; lists[i]; i++) {
        lists[i]->count = 0;
        ITL_NEW(lists[i]->items, blocks, &m->arena, error);
    }
    for (int32_t j = ITL_GHOSTS; j < m->counts[1] - ITL_GHOSTS; j++)
        for (int32_t k = ITL_GHOSTS; k < m->counts[2] - ITL_GHOSTS; k++)
            for (int32_t i = 0; i < m->counts[0] && (j < itl_core_end(m, 1) || k + m->first[2] < 0);
                 i += ITL_BLOCK) {
                const itl_block_place block = m->all.items[m->all.count++] =
                    itl_melt_block(m, i, j, k);
                m->contents[block.start / ITL_BLOCK] = ITL_HAS_METAL;
            }
    return ISITL_OK;
}

itl_amount itl_melt_total(const itl_melt *m)
{
    itl_amount total = {m->loose_defect};
    for (const itl_block_place *block = m->all.items; block < m->all.items + m->all.count;
         block++) {
        const float *volumes = m->cells.volume + block->start,
                    *enthalpies = m->cells.enthalpy + block->start,
                    *defects = m->cells.volume_defect + block->start;
        const bool active = m->roles[block->start / ITL_BLOCK];
        const double size = (m->faces[1][block->row + 1] - m->faces[1][block->row]) *
                            (m->faces[2][block->layer + 1] - m->faces[2][block->layer]);
        double volume = 0, enthalpy = 0;
        for (int i = 0; i < ITL_BLOCK; i++) {
            const double metal = (double)volumes[i] + (active ? defects[i] : 0);
            volume += metal;
            enthalpy += metal * enthalpies[i];
        }
        total.volume += size * volume;
        total.enthalpy += size * enthalpy;
    }
    return total;
}

/* The share of the new window's row `index` that the old one's row `old` covers. */
static double overlap(const itl_melt *from, const itl_melt *to, int axis, int32_t old,
                      int32_t index)
{
    const double *a = from->faces[axis] + old, *b = to->faces[axis] + index;
    return fmax(fmin(a[1], b[1]) - fmax(a[0], b[0]), 0) / (b[1] - b[0]);
}

/* A row of the plate that was or is wide takes the mean enthalpy of those that it overlaps. */
static void remap_row(const itl_melt *from, itl_melt *to, int32_t j, int32_t k, int32_t first,
                      int32_t count)
{
    float *row = to->cells.enthalpy + itl_melt_index(to, first - to->first[0], j, k);
    const float filled = *row;
    for (int32_t old_j = ITL_GHOSTS; old_j < from->counts[1] - ITL_GHOSTS; old_j++) {
        const double across = overlap(from, to, 1, old_j, j);
        for (int32_t old_k = ITL_GHOSTS; across > 0 && old_k < -from->first[2]; old_k++) {
            const float share = (float)(across * overlap(from, to, 2, old_k, k));
            const float *old =
                from->cells.enthalpy + itl_melt_index(from, first - from->first[0], old_j, old_k);
            for (int32_t i = 0; share > 0 && i < count; i++)
                row[i] += share * (old[i] - filled);
        }
    }
}

static bool is_in_core(const itl_melt *m, int32_t j, int32_t k)
{
    return j < itl_core_end(m, 1) && k >= itl_core_first(m, 2) && k < itl_core_end(m, 2);
}

static void copy_overlap(const itl_melt *from, itl_melt *to)
{
    const int32_t first = ITL_MAX(from->window.low[0], to->window.low[0]),
                  count = ITL_MIN(from->window.high[0], to->window.high[0]) - first;
    for (int32_t j = ITL_GHOSTS; count > 0 && j < to->counts[1] - ITL_GHOSTS; j++)
        for (int32_t k = ITL_GHOSTS; k < to->counts[2] - ITL_GHOSTS; k++) {
            const int32_t old_k = k + to->first[2] - from->first[2];
            if (is_in_core(from, j, old_k) && is_in_core(to, j, k)) {
                for (int array = 0; array < CARRIED_ARRAYS; array++)
                    memcpy(to->cells.arrays[array] + itl_melt_index(to, first - to->first[0], j, k),
                           from->cells.arrays[array] +
                               itl_melt_index(from, first - from->first[0], j, old_k),
                           count * sizeof(float));
            } else if (k + to->first[2] < 0) {
                remap_row(from, to, j, k, first, count);
            }
        }
}

static void copy_row(const itl_melt *m, float *array, ptrdiff_t from, ptrdiff_t to, float factor)
{
    for (int32_t i = 0; i < m->counts[0]; i++)
        array[to + i] = factor * array[from + i];
}

/* Ghosts are empty, and so is all beside the core above the plate. To the flow, a mirror and the
 * plate beyond the core are solid. */
static void set_boundaries(itl_melt *m)
{
    const itl_cells *c = &m->cells;
    for (int32_t j = 0; j < m->counts[1]; j++)
        for (int32_t k = 0; k < m->counts[2]; k++) {
            const ptrdiff_t row = itl_melt_index(m, 0, j, k);
            const bool mirror = j < ITL_GHOSTS || (m->channel && j >= itl_core_end(m, 1)),
                       ghost = j < ITL_GHOSTS || j >= m->counts[1] - ITL_GHOSTS || k < ITL_GHOSTS ||
                               k >= m->counts[2] - ITL_GHOSTS,
                       wide = !ghost && !is_in_core(m, j, k), plate = k + m->first[2] < 0;
            const size_t emptied = ghost || (wide && !plate) ? m->counts[0] : ITL_GHOSTS;
            memset(c->volume + row, 0, emptied * sizeof(float));
            memset(c->volume + row + m->counts[0] - ITL_GHOSTS, 0, ITL_GHOSTS * sizeof(float));
            for (int32_t i = 0; (mirror || (wide && plate)) && i < m->counts[0]; i++)
                c->mobility[row + i] = ITL_SOLID;
        }
    for (int32_t j = ITL_GHOSTS; j < itl_core_end(m, 1); j++)
        for (int32_t k = ITL_GHOSTS; k < m->counts[2] - ITL_GHOSTS; k++) {
            const itl_block_place row = itl_melt_block(m, 0, j, k);
            if (!row.image)
                continue;
            for (float *const *array =
                     (float *[]){c->volume, c->enthalpy, c->velocity[0], c->velocity[2], NULL};
                 *array; array++)
                copy_row(m, *array, row.start, row.start + row.image, 1);
            copy_row(m, c->velocity[1], row.start, row.start + row.image + c->strides[1], -1);
        }
}

/* Blocks start elsewhere in a new window, so any that holds some of the flow counts as active. */
static void find_carried_flow(itl_melt *m)
{
    const itl_cells *c = &m->cells;
    for (const itl_block_place *block = m->all.items; block < m->all.items + m->all.count;
         block++) {
        int moving = 0;
        for (ptrdiff_t i = block->start;
             is_in_core(m, block->row, block->layer) && i < block->start + ITL_BLOCK; i++)
            moving |=
                (c->velocity[0][i] != 0) | (c->velocity[1][i] != 0) | (c->velocity[2][i] != 0);
        m->roles[block->start / ITL_BLOCK] = moving ? ITL_HAS_MELT : 0;
    }
}

/* Gives `moved` the scratch arrays, cleared, or larger ones. */
static isitl_status hand_over_scratch(itl_melt *m, itl_melt *moved, isitl_error *error)
{
    if (moved->size <= m->capacity) {
        itl_melt_clear_scratch(m);
        return ISITL_OK;
    }
    moved->scratch = itl_arena_on(m->arena.context);
    moved->capacity = moved->size + moved->size / 2;
    ITL_TRY(allocate_arrays(moved->cells.arrays + ITL_STATE_ARRAYS,
                            ITL_FLOW_ARRAYS + ITL_SURFACE_ARRAYS, moved->capacity, &moved->scratch,
                            error));
    itl_arena_free(&m->scratch);
    return ISITL_OK;
}

isitl_status itl_melt_move(itl_melt *m, itl_window_bounds window, itl_fill_fn fill,
                           const void *user, isitl_error *error)
{
    itl_melt moved = *m;
    window.high[0] =
        window.low[0] - 2 * ITL_GHOSTS +
        (int32_t)itl_round_up(window.high[0] - window.low[0] + 2 * ITL_GHOSTS, ITL_BLOCK);
    moved.window = window;
    moved.ambient_enthalpy = itl_metal_enthalpy(m->metal, m->ambient);
    double cells = 1;
    for (int axis = 0; axis < 3; axis++) {
        moved.first[axis] = window.low[axis] - ITL_GHOSTS - (axis == 2 ? window.wide_rows : 0);
        moved.counts[axis] =
            window.high[axis] - window.low[axis] + 2 * ITL_GHOSTS + (axis ? window.wide_rows : 0);
        if ((cells *= moved.counts[axis]) > MAX_CELLS || (axis && moved.counts[axis] > MAX_SIDE))
            return ITL_FAIL(error, ISITL_ERROR_DATA,
                            "the hot metal needs more than 2^25 cells of %g m: use larger ones",
                            m->cell);
    }
    moved.cells.strides[0] = 1;
    moved.cells.strides[2] = moved.counts[0];
    moved.cells.strides[1] = (ptrdiff_t)moved.counts[0] * moved.counts[2];
    moved.size = (ptrdiff_t)cells;
    moved.arena = itl_arena_on(m->arena.context);
    if (allocate(&moved, error) || hand_over_scratch(m, &moved, error))
        return itl_arena_end(&moved.arena, ISITL_ERROR_MEMORY);
    fill(&moved, user);
    if (m->size)
        copy_overlap(m, &moved);
    set_boundaries(&moved);
    find_carried_flow(&moved);
    const itl_amount before = itl_melt_total(m), after = itl_melt_total(&moved);
    moved.added.volume += after.volume - before.volume;
    moved.added.enthalpy += after.enthalpy - before.enthalpy;
    itl_arena_free(&m->arena);
    *m = moved;
    return ISITL_OK;
}

void itl_melt_free(itl_melt *m)
{
    itl_arena_free(&m->arena);
    itl_arena_free(&m->scratch);
}
