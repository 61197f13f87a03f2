/* Which blocks are active. */
#include "physics/fluid/melt/melt.h"

/* A block's roles have the bits of its neighbourhood's contents. */
enum {
    ACTIVE = ITL_HAS_MELT,
    NEAR_SURFACE = ITL_HAS_GAS,
    MIRRORED_ROWS = ITL_GHOSTS - 1
};

itl_block_place itl_melt_block(const itl_melt *m, int32_t i, int32_t j, int32_t k)
{
    const int32_t near = j - ITL_GHOSTS, far = itl_core_end(m, 1) - 1 - j;
    const int32_t rows = near < MIRRORED_ROWS                ? -2 * near - 1
                         : m->channel && far < MIRRORED_ROWS ? 2 * far + 1
                                                             : 0;
    return (itl_block_place){(int32_t)itl_melt_index(m, i, j, k),
                             rows * (int32_t)m->cells.strides[1], (int16_t)j, (int16_t)k};
}

/* Zeroes a block of `count` arrays, and its image. That of a face along y lies one row on. */
static void clear_arrays(const itl_melt *m, const itl_block_place *block, float *const *arrays,
                         int count)
{
    const itl_cells *c = &m->cells;
    for (float *const *array = arrays; array < arrays + count; array++) {
        const bool crossing = *array == c->velocity[1] || *array == c->extended[1];
        memset(*array + block->start, 0, ITL_BLOCK * sizeof(float));
        if (block->image)
            memset(*array + block->start + block->image + crossing * c->strides[1], 0,
                   ITL_BLOCK * sizeof(float));
    }
}

static void clear_surface(const itl_melt *m, const itl_block_place *block)
{
    clear_arrays(m, block, m->cells.arrays + ITL_STATE_ARRAYS + ITL_FLOW_ARRAYS,
                 ITL_SURFACE_ARRAYS);
}

static void clear_flow(const itl_melt *m, const itl_block_place *block)
{
    clear_arrays(m, block, m->cells.arrays + ITL_STATE_ARRAYS, ITL_FLOW_ARRAYS);
}

void itl_melt_clear_scratch(itl_melt *m)
{
    for (int32_t i = 0; i < m->active.count; i++)
        clear_flow(m, &m->active.items[i]);
    for (int32_t i = 0; i < m->surface.count; i++)
        clear_surface(m, &m->surface.items[i]);
}

/* Melt reaches one cell each way, and gas two. */
static void dilate_along_x(const uint8_t *restrict from, uint8_t *restrict to, ptrdiff_t count)
{
    for (ptrdiff_t b = 0; b < count; b++)
        to[b] = (from[b] | from[b + 1] >> 2 | from[b - 1] >> 4) & (ACTIVE | NEAR_SURFACE);
}

static void dilate(const uint8_t *restrict from, uint8_t *restrict to, ptrdiff_t count,
                   ptrdiff_t step)
{
    for (ptrdiff_t b = 0; b < count; b++)
        to[b] = from[b] | from[b - step] | from[b + step] |
                ((from[b - 2 * step] | from[b + 2 * step]) & NEAR_SURFACE);
}

static void list_block(itl_melt *m, itl_block_place block, uint8_t was, uint8_t role)
{
    const itl_cells *c = &m->cells;
    if (was & ~role & NEAR_SURFACE)
        clear_surface(m, &block);
    if (!role) {
        for (int i = 0; i < ITL_BLOCK; i++)
            m->loose_defect += c->volume_defect[block.start + i];
        clear_flow(m, &block);
        clear_arrays(m, &block, (float *[]){c->velocity[0], c->velocity[1], c->velocity[2]}, 3);
        block.image = 0;
        clear_arrays(m, &block, (float *[]){c->pressure, c->volume_defect, c->mobility}, 3);
        return;
    }
    block.near_surface = role & NEAR_SURFACE;
    m->active.items[m->active.count++] = block;
    m->wet.items[m->wet.count] = m->surface.items[m->surface.count] = block;
    m->wet.count += m->contents[block.start / ITL_BLOCK] & ITL_HAS_MELT;
    m->surface.count += block.near_surface;
}

void itl_melt_activate(itl_melt *m)
{
    const ptrdiff_t row = m->cells.strides[1] / ITL_BLOCK, layer = m->cells.strides[2] / ITL_BLOCK,
                    first = ITL_GHOSTS * row, count = itl_core_end(m, 1) * row - first;
    uint8_t *const *dilated = m->dilated;
    dilate_along_x(m->contents + first, dilated[0] + first, count);
    dilate(dilated[0] + first, dilated[1] + first, count, layer);
    dilate(dilated[1] + first, dilated[0] + first, count, row);
    m->active.count = m->wet.count = m->surface.count = 0;
    for (int32_t j = ITL_GHOSTS; j < itl_core_end(m, 1); j++)
        for (int32_t k = itl_core_first(m, 2); k < itl_core_end(m, 2); k++) {
            itl_block_place block = itl_melt_block(m, 0, j, k);
            const uint8_t *near = dilated[0] + j * row + k * layer;
            uint8_t *roles = m->roles + j * row + k * layer;
            for (ptrdiff_t b = 0; b < layer; b++, block.start += ITL_BLOCK) {
                if (!((near[b] | roles[b]) & ACTIVE))
                    continue;
                const uint8_t role = near[b] & ACTIVE ? near[b] : 0;
                list_block(m, block, roles[b], role);
                roles[b] = role;
            }
        }
}
