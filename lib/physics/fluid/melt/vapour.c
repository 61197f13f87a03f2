/* The pressure and the drag of the vapour in a keyhole.
 *
 * No gas is simulated. But all the vapour from below a layer must pass through the keyhole's
 * opening there, so its thrust over the opening's area is the scale of its forces. The pressure
 * holds the keyhole open where its walls are too cool to boil. The drag lifts hot melt to the top,
 * which gives a deep track its wide head. */
#include "physics/fluid/melt/melt.h"

/* Shares of the thrust over the area. They were fitted to measured tracks: see docs/solvers.md. */
constexpr float PRESSURE_SHARE = 0.05f;
constexpr float DRAG_SHARE = 0.04f;

constexpr float LEAST_OPENING = 12; /* in cells, so that a keyhole that closes does not explode */

/* The area of gas in layer k, in cells, in the half that is simulated. */
static float opening_of(const itl_melt *m, int32_t k)
{
    float gas[ITL_BLOCK] = {};
    for (int32_t j = ITL_GHOSTS; j < itl_core_end(m, 1); j++) {
        const ptrdiff_t row = itl_melt_index(m, 0, j, k);
        for (int32_t first = 0; first < m->counts[0]; first += ITL_BLOCK)
            if (m->contents[(row + first) / ITL_BLOCK] & ITL_HAS_GAS)
                for (int i = 0; i < ITL_BLOCK; i++)
                    gas[i] += 1 - m->cells.volume[row + first + i];
    }
    /* The ghosts at both ends of each row are empty. */
    float total = -2.0f * ITL_GHOSTS * (float)(itl_core_end(m, 1) - ITL_GHOSTS);
    for (int i = 0; i < ITL_BLOCK; i++)
        total += gas[i];
    return total;
}

void itl_melt_find_vapour_forces(itl_melt *m)
{
    float *pressures = m->vapour_pressures;
    const int32_t plate = -m->first[2];
    float strongest[ITL_BLOCK] = {};
    memset(pressures, 0, m->counts[2] * sizeof *pressures);
    for (const itl_block_place *block = m->surface.items;
         block < m->surface.items + m->surface.count; block++) {
        const float *recoil = m->cells.surface_pressure + block->start,
                    *area = m->cells.area + block->start;
        for (int i = 0; i < ITL_BLOCK; i++)
            strongest[i] = ITL_MAX(strongest[i], area[i] > 0 ? recoil[i] : 0);
        float thrusts[4] = {};
        for (int i = 0; block->layer < plate && i < ITL_BLOCK; i++)
            thrusts[i % 4] += recoil[i] * ITL_MAX(area[i], 0);
        pressures[block->layer] += thrusts[0] + thrusts[1] + thrusts[2] + thrusts[3];
    }
    m->strongest_recoil = 0;
    for (int i = 0; i < ITL_BLOCK; i++)
        m->strongest_recoil = ITL_MAX(m->strongest_recoil, strongest[i]);
    float thrust = 0, highest = 0;
    for (int32_t k = itl_core_first(m, 2); k < plate; k++) {
        const float own = pressures[k];
        pressures[k] = thrust > 0 ? thrust / ITL_MAX(opening_of(m, k), LEAST_OPENING) : 0;
        thrust += own;
    }
    /* A narrow place raises the pressure in every layer below it. */
    for (int32_t k = plate - 1; k >= itl_core_first(m, 2); k--) {
        m->vapour_shears[k] = DRAG_SHARE * pressures[k];
        pressures[k] = highest = ITL_MAX(PRESSURE_SHARE * pressures[k], highest);
    }
}
