/* Melt that the flow cannot carry: isolated cells, and drops at the window's edge. */
#include "physics/fluid/melt/melt.h"

enum {
    EDGE = 2 /* cells from a face, within which melt above the plate is spatter */
};

static void set_cell(const itl_melt *m, const itl_block_place *block, int32_t offset, float volume,
                     float enthalpy)
{
    for (int side = 0; side < 2; side++) {
        const ptrdiff_t cell = block->start + offset + side * block->image;
        m->cells.volume[cell] = volume;
        m->cells.enthalpy[cell] = enthalpy;
    }
}

static void lose(itl_melt *m, const itl_block_place *block, int32_t offset)
{
    const float volume = m->cells.volume[block->start + offset],
                enthalpy = m->cells.enthalpy[block->start + offset];
    m->lost.volume += volume;
    m->lost.enthalpy += volume * enthalpy;
    set_cell(m, block, offset, 0, enthalpy);
    m->contents[block->start / ITL_BLOCK] |= ITL_HAS_GAS | ITL_GAS_AT_START | ITL_GAS_AT_END;
}

/* With no full cell near it, a cell has no pressure and no velocity. */
static bool is_isolated(const itl_melt *m, ptrdiff_t cell)
{
    for (int n = 0; n < 27; n++)
        if (m->cells.volume[cell + itl_melt_index(m, n % 3 - 1, n / 3 % 3 - 1, n / 9 - 1)] >= 0.5f)
            return false;
    return true;
}

/* It lands on whatever is below it. */
static void let_fall(itl_melt *m, const itl_block_place *block, int32_t offset)
{
    const itl_cells *c = &m->cells;
    itl_block_place landing = *block;
    while (landing.layer > itl_core_first(m, 2) &&
           c->volume[landing.start + offset - c->strides[2]] < 0.5f) {
        landing.layer--;
        landing.start -= (int32_t)c->strides[2];
    }
    if (landing.layer == itl_core_first(m, 2)) {
        lose(m, block, offset);
        return;
    }
    const ptrdiff_t from = block->start + offset, to = landing.start + offset;
    const float volume = c->volume[from], total = c->volume[to] + volume;
    set_cell(m, &landing, offset, total,
             c->enthalpy[to] + (c->enthalpy[from] - c->enthalpy[to]) * volume / total);
    set_cell(m, block, offset, 0, c->enthalpy[from]);
    m->contents[landing.start / ITL_BLOCK] |=
        ITL_HAS_METAL | ITL_HAS_MELT | ITL_MELT_AT_START | ITL_MELT_AT_END;
}

void itl_melt_settle(itl_melt *m)
{
    const itl_cells *c = &m->cells;
    for (const itl_block_place *block = m->surface.items;
         block < m->surface.items + m->surface.count; block++) {
        uint8_t *isolated = &m->isolated[block->start / ITL_BLOCK];
        const int32_t first =
            block->start - (int32_t)itl_melt_index(m, 0, block->row, block->layer);
        const bool above_plate = block->layer + m->first[2] >= 0,
                   outer = block->layer >= itl_core_end(m, 2) - EDGE ||
                           (!m->channel && block->row >= itl_core_end(m, 1) - EDGE);
        if (!*isolated && !(above_plate && (outer || !first || first + ITL_BLOCK == m->counts[0])))
            continue;
        for (int32_t offset = 0, i = first; offset < ITL_BLOCK; offset++, i++) {
            const ptrdiff_t cell = block->start + offset;
            if (!(c->volume[cell] > 0 && c->enthalpy[cell] > m->metal->solidus_enthalpy))
                continue;
            if (above_plate && (outer || i < ITL_GHOSTS + EDGE || i >= itl_core_end(m, 0) - EDGE))
                lose(m, block, offset);
            else if (*isolated && c->volume[cell] < 0.5f && c->mobility[cell] == 0 &&
                     is_isolated(m, cell))
                let_fall(m, block, offset);
        }
        *isolated = false;
    }
}
