/* The window follows the beam, and grows to hold the melt and the heat. */
#include "physics/fluid/track.h"

constexpr int32_t MARGIN = 5; /* cells between the melt and any face of the core */
constexpr int32_t GROWTH = 3; /* cells that a face moves out by, beyond what it must */

/* Shares of the rise to the solidus. The window's faces are insulated, so the front, the side and
 * the floor move out before they are warm enough to matter. The wake is dropped once it has cooled.
 */
constexpr double WARM = 0.1;
constexpr double COOLED = 0.55;

float itl_track_enthalpy(const itl_track *t, double share)
{
    const double preheat = t->settings.preheat;
    return itl_metal_enthalpy(&t->metal,
                              preheat + share * (t->metal.given.alloy.solidus - preheat));
}

/* Extends `span`, in cells from the origin along x, to hold the row's metal that is above `least`.
 */
static void widen_span(const itl_melt *m, int32_t j, int32_t k, float least, int32_t span[2])
{
    const ptrdiff_t row = itl_melt_index(m, 0, j, k);
    for (int32_t i = ITL_GHOSTS; i < itl_core_end(m, 0); i++)
        if (m->cells.enthalpy[row + i] > least && m->cells.volume[row + i] >= 0.5f) {
            span[0] = ITL_MIN(span[0], i + m->first[0]);
            span[1] = ITL_MAX(span[1], i + m->first[0]);
        }
}

static bool outermost_rows_are_warm(const itl_melt *m, float warm)
{
    int32_t span[2] = {INT32_MAX, INT32_MIN};
    widen_span(m, m->counts[1] - ITL_GHOSTS - 1, -m->first[2] - 1, warm, span);
    widen_span(m, ITL_GHOSTS, ITL_GHOSTS, warm, span);
    return span[0] <= span[1];
}

/* Moves a face outward, by `growth` more than it must. */
static bool widen(int32_t *face, int32_t wanted, int outward, int32_t growth)
{
    const bool moves = outward * (wanted - *face) > 0;
    *face = moves ? wanted + outward * growth : *face;
    return moves;
}

static bool fit_length(const itl_track *t, int32_t reach, itl_window_bounds *window)
{
    const itl_melt *m = &t->melt;
    const itl_gauges *g = &t->gauges;
    const int32_t beam = (int32_t)itl_track_beam(t);
    int32_t warm[2] = {beam - reach, beam + reach}, hot[2] = {beam - reach, beam};
    const float warmed = itl_track_enthalpy(t, WARM), cooled = itl_track_enthalpy(t, COOLED);
    for (int32_t k = m->window.low[2] / 2; m->size && k < 0; k += ITL_MAX(-k / 2, 1)) {
        widen_span(m, ITL_GHOSTS, k - m->first[2], warmed, warm);
        widen_span(m, ITL_GHOSTS, k - m->first[2], cooled, hot);
    }
    /* While the start of the track is hot, the plate behind it is still taking heat. */
    const int32_t rear = ITL_MIN(hot[0] < 0 ? warm[0] : hot[0], (int32_t)g->tail) - MARGIN;
    const int32_t front = warm[1] + MARGIN;
    bool moves = widen(&window->high[0], front, 1, ITL_BLOCK / 2);
    moves |= rear < 0 && window->low[0] <= 0 && widen(&window->low[0], rear, -1, GROWTH);
    window->low[0] = ITL_MAX(window->low[0], rear - GROWTH);
    return moves;
}

isitl_status itl_track_fit_window(itl_track *t, bool *moved, isitl_error *error)
{
    itl_melt *m = &t->melt;
    const itl_track_settings *s = &t->settings;
    const itl_gauges *g = &t->gauges;
    const int32_t reach = (int32_t)(s->profile.reach * s->spot / s->cell) + 2;
    const int32_t bed = (int32_t)(1.1 * s->powder / s->cell);
    const int32_t side = g->molten ? g->high[1] : 0, bottom = g->molten ? ITL_MIN(g->low[2], 0) : 0,
                  top = g->molten ? g->high[2] : 0;
    /* Melt above this is a jet, which leaves as spatter. */
    const int32_t ceiling = bed + 2 * MARGIN + ITL_MAX(side - bottom / 4, reach / 2);
    /* Powder melts beyond the fused zone's edge. */
    const int32_t beside = MARGIN + (int32_t)(fmin(s->powder, 40e-6) / s->cell);
    itl_window_bounds window = m->window;
    *moved = fit_length(t, reach, &window);
    *moved |= widen(&window.high[1], ITL_MAX(side + beside, reach), 1, GROWTH);
    *moved |= widen(&window.low[2], bottom - MARGIN, -1, GROWTH);
    *moved |= widen(&window.high[2], ITL_MIN(ITL_MAX(top, bed) + MARGIN, ceiling), 1, GROWTH);
    if (!m->size || outermost_rows_are_warm(m, itl_track_enthalpy(t, WARM))) {
        window.wide_rows += m->size ? 1 : 5;
        *moved = true;
    }
    return *moved ? itl_melt_move(m, window, itl_bed_fill, &t->bed, error) : ISITL_OK;
}
