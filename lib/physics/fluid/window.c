/* The grid's memory, and moving it over the plate. */
#include "physics/fluid/melt.h"

enum {
    MAX_CELLS = 1 << 25,
    STAGGER = 5 * ITL_BLOCK /* between arrays, so that they fall in different sets of the cache */
};

static isitl_status allocate(itl_melt *m, isitl_error *error)
{
    const size_t pitch = itl_round_up(m->size, 1024) + STAGGER, blocks = m->size / ITL_BLOCK;
    float *slab;
    ITL_NEW(slab, ITL_ARRAYS * pitch, &m->arena, error);
    for (size_t array = 0; array < ITL_ARRAYS; array++)
        m->arrays[array] = slab + array * pitch;
    ITL_NEW(m->potential, m->size, &m->arena, error);
    ITL_NEW(m->patch_numbers, m->size, &m->arena, error);
    ITL_NEW(m->marks, blocks, &m->arena, error);
    ITL_NEW(m->found, blocks, &m->arena, error);
    itl_blocks *lists[] = {&m->all, &m->active, &m->wet, &m->mirrored, NULL};
    for (size_t i = 0; lists[i]; i++) {
        lists[i]->count = 0;
        ITL_NEW(lists[i]->starts, blocks, &m->arena, error);
    }
    for (int32_t k = ITL_GHOSTS; k < m->counts[2] - ITL_GHOSTS; k++)
        for (int32_t j = ITL_GHOSTS; j < m->counts[1] - ITL_GHOSTS; j++)
            for (int32_t i = 0; i < m->counts[0]; i += ITL_BLOCK)
                m->all.starts[m->all.count++] = (int32_t)itl_melt_index(m, i, j, k);
    return ISITL_OK;
}

/* Of the cells from `low` up to `high`, counted from the origin. */
static itl_amount amount_in(const itl_melt *m, const int32_t low[3], const int32_t high[3])
{
    itl_amount sum = {0};
    for (int32_t k = low[2]; k < high[2]; k++)
        for (int32_t j = low[1]; j < high[1]; j++)
            for (int32_t i = low[0]; i < high[0]; i++) {
                const ptrdiff_t cell =
                    itl_melt_index(m, i - m->first[0], j - m->first[1], k - m->first[2]);
                sum.volume += m->volume[cell];
                sum.heat += (double)m->volume[cell] * m->heat[cell];
            }
    return sum;
}

/* The cells that two windows share, ghosts apart. */
static void find_overlap(const itl_melt *a, const itl_melt *b, int32_t low[3], int32_t high[3])
{
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = ITL_MAX(a->first[axis], b->first[axis]) + ITL_GHOSTS;
        high[axis] = ITL_MIN(a->first[axis] + a->counts[axis], b->first[axis] + b->counts[axis]) -
                     ITL_GHOSTS;
    }
}

itl_amount itl_melt_total(const itl_melt *m)
{
    int32_t low[3], high[3];
    find_overlap(m, m, low, high);
    return amount_in(m, low, high);
}

static void copy_overlap(const itl_melt *from, itl_melt *to)
{
    int32_t low[3], high[3];
    find_overlap(from, to, low, high);
    for (int array = 0; array < ITL_CARRIED && low[0] < high[0]; array++)
        for (int32_t k = low[2]; k < high[2]; k++)
            for (int32_t j = low[1]; j < high[1]; j++)
                memcpy(to->arrays[array] + itl_melt_index(to, low[0] - to->first[0],
                                                          j - to->first[1], k - to->first[2]),
                       from->arrays[array] + itl_melt_index(from, low[0] - from->first[0],
                                                            j - from->first[1], k - from->first[2]),
                       (high[0] - low[0]) * sizeof(float));
}

/* To the flow, a mirror is a solid wall that does not grip. */
static void set_ghosts(itl_melt *m)
{
    for (int32_t k = 0; k < m->counts[2]; k++)
        for (int32_t j = 0; j < m->counts[1]; j++) {
            const int32_t end = m->counts[1] - ITL_GHOSTS,
                          image = j < ITL_GHOSTS           ? 2 * ITL_GHOSTS - 1 - j
                                  : m->channel && j >= end ? 2 * end - 1 - j
                                                           : -1;
            const bool beyond = j >= end || k < ITL_GHOSTS || k >= m->counts[2] - ITL_GHOSTS;
            for (int32_t i = 0; i < m->counts[0]; i++) {
                const ptrdiff_t cell = itl_melt_index(m, i, j, k);
                const bool empty = i < ITL_GHOSTS || i >= m->counts[0] - ITL_GHOSTS ||
                                   k < ITL_GHOSTS || k >= m->counts[2] - ITL_GHOSTS ||
                                   (beyond && image < 0);
                m->volume[cell] =
                    empty ? 0 : m->volume[image < 0 ? cell : itl_melt_index(m, i, image, k)];
                m->full[cell] = image < 0 ? m->full[cell] : 1;
            }
        }
}

isitl_status itl_melt_move(itl_melt *m, const int32_t low[3], const int32_t high[3],
                           itl_fill_fn fill, const void *user, isitl_error *error)
{
    itl_melt moved = *m;
    double cells = 1;
    for (int axis = 0; axis < 3; axis++) {
        moved.first[axis] = low[axis] - ITL_GHOSTS;
        moved.counts[axis] =
            (int32_t)itl_round_up(high[axis] - low[axis] + 2 * ITL_GHOSTS, axis ? 1 : ITL_BLOCK);
        moved.strides[axis] = (ptrdiff_t)cells;
        if ((cells *= moved.counts[axis]) > MAX_CELLS)
            return ITL_FAIL(error, ISITL_ERROR_DATA,
                            "the hot metal needs more than 2^25 cells of %g m: use larger ones",
                            m->cell);
    }
    moved.size = (ptrdiff_t)cells;
    moved.arena = itl_arena_on(m->arena.context);
    moved.patches = NULL;
    moved.patch_count = moved.patch_capacity = 0;
    if (allocate(&moved, error))
        return itl_arena_end(&moved.arena, ISITL_ERROR_MEMORY);
    fill(&moved, user);
    copy_overlap(m, &moved);
    set_ghosts(&moved);
    const itl_amount before = itl_melt_total(m), after = itl_melt_total(&moved);
    moved.added.volume += after.volume - before.volume;
    moved.added.heat += after.heat - before.heat;
    itl_arena_free(&m->arena);
    *m = moved;
    itl_melt_activate(m, true);
    return ISITL_OK;
}
