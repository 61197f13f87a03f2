/* The fluid solver's time loop, and the window that follows the beam. */
#include "physics/fluid/track.h"

enum {
    MARGIN = 5, /* cells between the melt and any face */
    GROWTH = 4, /* cells that a face moves out by */
    SURVEY = 2  /* cells that the beam or the heat moves between looks at the window */
};

/* Shares of the rise to the solidus. The faces are insulated, so the sides and the floor move out
 * before they are warm enough to matter; the wake is dropped once it has cooled. */
static const double warm = 0.15, cooled = 0.65;

static const double steady_travel = 1.3; /* in the pool's own lengths */
static const double coarse_work = 3.4e6;
static const double least_travel = 4;    /* in spots */
static const double largest_drift = 0.1; /* of the mass or the energy, past which it has diverged */

/* The first and the last cell, from the origin, in which some metal is above a heat. */
typedef struct {
    int32_t low[3], high[3];
} reach;

static reach reach_of(const itl_melt *m, double temperature, bool in_plate)
{
    const float heat = itl_metal_heat(m->metal, temperature);
    reach r = {{INT32_MAX, INT32_MAX, INT32_MAX}, {INT32_MIN, INT32_MIN, INT32_MIN}};
    for (int32_t k = ITL_GHOSTS; k < (in_plate ? -m->first[2] : m->counts[2] - ITL_GHOSTS); k++)
        for (int32_t j = ITL_GHOSTS; j < m->counts[1] - ITL_GHOSTS; j++) {
            const float *volumes = m->volume + itl_melt_index(m, 0, j, k),
                        *heats = m->heat + itl_melt_index(m, 0, j, k);
            int32_t first = INT32_MAX, last = -1;
            for (int32_t i = 0; i < m->counts[0]; i++) {
                const bool hot = (volumes[i] >= 0.5f) & (heats[i] > heat);
                first = ITL_MIN(first, hot ? i : INT32_MAX);
                last = ITL_MAX(last, hot ? i : -1);
            }
            for (int axis = 0; last >= 0 && axis < 3; axis++) {
                r.low[axis] = ITL_MIN(r.low[axis], m->first[axis] + (axis == 0   ? first
                                                                     : axis == 1 ? j
                                                                                 : k));
                r.high[axis] = ITL_MAX(r.high[axis], m->first[axis] + (axis == 0   ? last
                                                                       : axis == 1 ? j
                                                                                   : k));
            }
        }
    return r;
}

/* Moves a face outward, by `growth` more than it must. */
static bool widen(int32_t *face, int64_t wanted, int outward, int32_t growth)
{
    const bool moves = outward * (wanted - *face) > 0;
    *face = moves ? (int32_t)wanted + outward * growth : *face;
    return moves;
}

static isitl_status fit_window(itl_track *t, isitl_error *error)
{
    itl_melt *m = &t->melt;
    const itl_track_settings *s = &t->settings;
    const double solidus = t->metal.given.alloy.solidus, rise = solidus - s->preheat;
    const reach molten = reach_of(m, solidus, false), pool = reach_of(m, solidus, true),
                hot = reach_of(m, s->preheat + cooled * rise, false),
                heated = reach_of(m, s->preheat + warm * rise, true);
    const int32_t beam = (int32_t)(s->speed * t->time / s->cell),
                  spot = (int32_t)(1.1 * s->spot / s->cell) + SURVEY + 2;
    const int32_t bed = (int32_t)(1.3 * s->powder / s->cell);
    t->pool_length = pool.low[0] <= pool.high[0] ? s->cell * (beam - pool.low[0]) + s->spot / 2 : 0;
    int32_t low[3] = {0}, high[3] = {0};
    for (int axis = 0; m->size && axis < 3; axis++) {
        low[axis] = m->first[axis] + ITL_GHOSTS;
        high[axis] = m->first[axis] + m->counts[axis] - ITL_GHOSTS;
    }
    const int32_t rear = (int32_t)ITL_MIN(
        ITL_MIN((int64_t)hot.low[0] - MARGIN, beam - 2 * (int64_t)spot),
        (int64_t)heated.low[0] < 0 && hot.low[0] < 0 ? heated.low[0] - SURVEY : INT32_MAX);
    bool moves = widen(&high[0],
                       ITL_MAX(ITL_MAX(heated.high[0] + 2 * (int64_t)SURVEY, beam + spot),
                               (int64_t)molten.high[0] + MARGIN),
                       1, ITL_BLOCK);
    moves |= rear < 0 && widen(&low[0], rear, -1, GROWTH);
    moves |= widen(
        &high[1],
        ITL_MAX(ITL_MAX((int64_t)heated.high[1] + SURVEY, spot), (int64_t)pool.high[1] + MARGIN), 1,
        GROWTH);
    moves |= widen(&low[2],
                   ITL_MIN(ITL_MIN((int64_t)heated.low[2] - SURVEY, -MARGIN),
                           (int64_t)pool.low[2] - MARGIN - SURVEY),
                   -1, GROWTH);
    const int32_t ceiling =
        bed + 2 * MARGIN +
        (int32_t)(0.6 * fmax(t->pool_length > 0 ? pool.high[1] - pool.low[2] : 0, spot));
    moves |=
        widen(&high[2], ITL_MIN(ITL_MAX((int64_t)molten.high[2], bed) + MARGIN + SURVEY, ceiling),
              1, GROWTH / 2);
    low[0] = ITL_MAX(low[0], rear - GROWTH);
    return moves ? itl_melt_move(m, low, high, itl_bed_fill, &t->bed, error) : ISITL_OK;
}

/* Rough laws for the pool's cross-section and length give the work of a run, as its cells times its
 * steps. A step moves the fastest melt by a fixed share of a cell, so the work goes as cell^-4, and
 * light metals and small spots flow faster. */
double itl_track_coarse_cell(const itl_properties *m, const itl_track_settings *s, double absorbed)
{
    const double rise = m->alloy.solidus - s->preheat, power = absorbed * s->power,
                 density = itl_curve_at(&m->density, m->alloy.solidus);
    const double to_melt =
        density * (rise * itl_curve_at(&m->specific_heat, m->alloy.solidus) + m->melt.fusion);
    const double area = 0.45 * power / (s->speed * to_melt) + s->spot * s->powder,
                 width = sqrt(area) + s->spot / 2;
    const double length =
        s->spot +
        0.9 * power / (2 * ITL_PI * itl_curve_at(&m->conductivity, m->alloy.solidus) * rise);
    const double travel = isfinite(s->duration)
                              ? s->duration * s->speed
                              : fmax(steady_travel * length, least_travel * s->spot);
    const double work = width * width * fmin(length, travel + s->spot) * travel / s->speed *
                        sqrt(7000 / density) * 80e-6 / s->spot;
    return itl_clamp(pow(work / coarse_work, 0.25), s->spot / 16, s->spot / 2);
}

isitl_status itl_track_start(itl_track *t, const itl_properties *material,
                             const itl_track_settings *s, itl_arena *arena, isitl_error *error)
{
    t->settings = *s;
    t->melt = (itl_melt){itl_arena_on(arena->context), &t->metal, s->cell, (float)s->preheat};
    t->beam = (itl_beam){s->power, s->spot / 2, s->absorptivity, s->reflects};
    itl_metal_init(&t->metal, material);
    const double time = isfinite(s->duration) ? s->duration : least_travel * s->spot / s->speed;
    const double steps =
        time / fmin(itl_melt_flow_limit(&t->melt), itl_melt_conduction_limit(&t->melt));
    if (s->cell > s->spot / 1.5)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "cells of %.3g um cannot resolve a spot of %.3g um: give smaller ones, "
                        "which will take long",
                        1e6 * s->cell, 1e6 * s->spot);
    if (steps > 1e7)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "that takes %.2g steps, and the limit is 10^7: check the units of the "
                        "speed, the duration and the cell",
                        steps);
    ITL_TRY(itl_bed_pack(&t->bed, s->powder, s->seed, arena, error));
    ITL_TRY(fit_window(t, error));
    return itl_beam_init(&t->beam, s->cell, arena, error);
}

/* Conduction is stable over several steps of the flow, and is done once for them. */
static isitl_status step(itl_track *t, double until, isitl_error *error)
{
    itl_melt *m = &t->melt;
    const itl_track_settings *s = &t->settings;
    const double conduction = itl_melt_conduction_limit(m), left = until - t->time;
    const double longest = fmin(fmin(conduction, 0.25 * s->cell / s->speed),
                                s->frozen ? INFINITY : itl_melt_flow_limit(m));
    const double dt = left < 2 * longest ? left / ceil(left / longest) : longest;
    const bool conducts = t->unconducted + dt > conduction;
    if (conducts) {
        itl_melt_conduct(m, t->unconducted);
        t->unconducted = 0;
    }
    if (!s->frozen) {
        itl_melt_transport(m, dt);
        ITL_TRY(itl_melt_find_surface(m, conducts, error));
    }
    itl_beam_shine(&t->beam, m, s->speed * (t->time + dt / 2), dt);
    if (!s->frozen) {
        itl_melt_exchange(m, s->speed, s->spot / 2, dt);
        ITL_TRY(itl_melt_accelerate(m, dt, error));
    }
    t->largest_pool = fmax(t->largest_pool, m->molten);
    t->unconducted += dt;
    t->time = dt == left ? until : t->time + dt;
    return ISITL_OK;
}

static isitl_status check_balance(const itl_track *t, isitl_error *error)
{
    double report[ISITL_REPORT_VALUES];
    itl_track_report(t, report);
    const double mass = report[ISITL_REPORT_MASS_ERROR], energy = report[ISITL_REPORT_ENERGY_ERROR];
    return fabs(mass) < largest_drift && fabs(energy) < largest_drift
               ? ISITL_OK
               : ITL_FAIL(error, ISITL_ERROR_DATA,
                          "its mass is out by %.3g%% and its energy by %.3g%%", 100 * mass,
                          100 * energy);
}

/* The window is looked at before the beam, the heat or the melt can have come near a face. */
static isitl_status advance(itl_track *t, double until, isitl_error *error)
{
    const double limit = SURVEY * fmin(t->settings.cell / t->settings.speed,
                                       4 * itl_melt_conduction_limit(&t->melt));
    const double end = t->time + limit;
    for (int steps = 0; steps < 8 * SURVEY && t->time < fmin(end, until); steps++)
        ITL_TRY(step(t, until, error));
    return fit_window(t, error);
}

isitl_status itl_track_run(itl_track *t, double until, isitl_error *error)
{
    const itl_track_settings *s = &t->settings;
    const double settling = least_travel * s->spot / s->speed, duration = s->duration;
    double end = until, shown = t->time / duration;
    for (int64_t round = 0; t->time < end; round++) {
        ITL_TRY_IN(advance(t, until, error), error, "the simulation stopped at %.4g us",
                   1e6 * t->time);
        end = isfinite(until) ? until : fmax(steady_travel * t->pool_length / s->speed, settling);
        if (round % 16 == 0 || t->time >= end)
            ITL_TRY_IN(check_balance(t, error), error, "the simulation diverged at %.4g us",
                       1e6 * t->time);
        shown = fmax(shown, fmin(t->time / (isfinite(until) ? duration : 1.3 * end), 0.999));
        ITL_TRY(itl_progress(t->melt.arena.context, "simulating", shown, error));
    }
    itl_melt_conduct(&t->melt, t->unconducted);
    t->unconducted = 0;
    return ISITL_OK;
}
