/* The fluid solver's time loop. */
#include "physics/fluid/track.h"

constexpr int STEPS_PER_READING = 6;   /* too few for melt to cross the margin */
constexpr int READINGS_PER_ROUND = 32; /* between reports of progress, and checks of the balance */
constexpr double LARGEST_ERROR = 0.1;  /* of the mass or the energy, past which it has diverged */

constexpr double BLUR = 1.6; /* the grid's, as a variance in cells; from runs on finer cells */

static isitl_status fit_window(itl_track *t, isitl_error *error)
{
    bool moved;
    ITL_TRY(itl_track_fit_window(t, &moved, error));
    if (moved)
        itl_melt_conduct(&t->melt, 0);
    return ISITL_OK;
}

/* A cell must resolve both the spot and the pool's depth. That is estimated twice: for conduction
 * from the peak of the Eagar-Tsai solution, and for a keyhole by Fabbro's energy balance. A deep
 * keyhole takes nearly all the light whatever its shape, so it needs fewer cells across the spot.
 */
double itl_track_default_cell(const itl_properties *m, const itl_track_settings *s,
                              double coarsening)
{
    const double solidus = m->alloy.solidus, radius = s->spot / 2;
    const double conductivity = itl_curve_at(&m->conductivity, solidus);
    const double peclet = s->speed * radius / conductivity * itl_curve_at(&m->density, solidus) *
                          itl_curve_at(&m->specific_heat, solidus);
    const double peak =
        0.4 * s->absorptivity * s->power / (conductivity * radius * sqrt(1 + peclet / 1.5));
    const double by_conduction =
        1.5 * radius / sqrt(1 + peclet) * log(peak / (solidus - s->preheat));
    const double by_keyhole =
        0.75 * s->power / (conductivity * (m->melt.boiling - s->preheat) * (2.4 * peclet + 3));
    const double for_spot = itl_clamp(by_keyhole / 20, s->spot / 14, s->spot / 7);
    const double for_depth = fmax(fmax(by_conduction, by_keyhole / 2) / 3.5, s->spot / 28);
    return fmin(coarsening * fmin(for_spot, for_depth), s->spot / 4);
}

/* The grid blurs what the beam does to a flowing surface by about a cell, which makes keyholes too
 * shallow. So the beam's variance is reduced by the grid's, by at most half. This removes the
 * leading error in the cell's size. */
static double sharpened_spot(const itl_track_settings *s)
{
    const double blur = s->frozen ? 0 : BLUR * itl_square(s->cell); /* along each axis */
    const double variance = itl_square(s->spot * itl_profile_diameter(&s->profile) / 4);
    return s->spot * sqrt(fmax(1 - blur / variance, 0.5));
}

isitl_status itl_track_start(itl_track *t, const itl_properties *material,
                             const itl_track_settings *s, itl_arena *arena, isitl_error *error)
{
    *t = (itl_track){
        .settings = *s,
        .melt = {itl_arena_on(arena->context), itl_arena_on(arena->context), &t->metal, s->cell,
                 (float)s->preheat},
        .laser = {s->power, sharpened_spot(s), &t->settings.profile, s->absorptivity, s->reflects}};
    itl_metal_init(&t->metal, material);
    const double time = isfinite(s->duration) ? s->duration : 8 * s->spot / s->speed;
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
    return itl_laser_init(&t->laser, s->cell, arena, error);
}

/* Conduction is put off until its stability limit is reached, and takes several steps if the flow's
 * step is longer than that limit. */
static void conduct(itl_track *t, double next_step)
{
    const double limit = itl_melt_conduction_limit(&t->melt);
    if (t->unconducted + next_step <= limit)
        return;
    const int parts = (int)ceil(t->unconducted / limit);
    for (int part = 0; part < parts; part++)
        itl_melt_conduct(&t->melt, t->unconducted / parts);
    t->unconducted = 0;
}

/* The recoil can set in from one step to the next, before any speed shows it. So steps start short
 * enough for the fastest melt, and lengthen gradually. */
static double longest_step(const itl_track *t)
{
    const itl_melt *m = &t->melt;
    const double gradual = t->steps ? 1.05 * t->longest_step : m->cell / (8 * ITL_SPEED_LIMIT);
    const double conduction = (m->molten > 0 ? 2 : 1) * itl_melt_conduction_limit(m);
    return fmin(fmin(gradual, conduction),
                fmin(itl_melt_flow_limit(m), 0.25 * m->cell / t->settings.speed));
}

static isitl_status step(itl_track *t, double until, isitl_error *error)
{
    itl_melt *m = &t->melt;
    const itl_track_settings *s = &t->settings;
    const double left = until - t->time, longest = t->longest_step = longest_step(t);
    const double dt = left < 2 * longest ? left / ceil(left / longest) : longest;
    if (!s->frozen)
        itl_melt_find_surface(m, dt);
    itl_laser_trace(&t->laser, m, s->speed * (t->time + dt / 2), dt);
    if (!s->frozen) {
        itl_melt_exchange(m, (itl_irradiation){s->speed * t->time, s->speed, s->spot / 2}, dt);
        ITL_TRY(itl_melt_accelerate(m, dt, error));
        itl_melt_transport(m, dt);
    }
    t->unconducted += dt;
    conduct(t, dt == left || m->molten == 0 ? INFINITY : dt);
    t->largest_pool = fmax(t->largest_pool, m->molten);
    t->time = dt == left ? until : t->time + dt;
    t->steps++;
    return ISITL_OK;
}

itl_amount itl_track_errors(const itl_track *t)
{
    const itl_melt *m = &t->melt;
    const itl_amount total = itl_melt_total(m);
    return (itl_amount){
        (total.volume + m->lost.volume - m->added.volume) / fmax(t->largest_pool, 100),
        (total.enthalpy + m->lost.enthalpy - m->added.enthalpy - m->absorbed) / m->absorbed};
}

typedef struct {
    itl_track *track;
    double until;
    isitl_status status;
    isitl_error *error;
} round_of_steps;

static isitl_status take_steps(itl_track *t, double until, isitl_error *error)
{
    for (int reading = 0; reading < READINGS_PER_ROUND && t->time < until; reading++) {
        for (int i = 0; i < STEPS_PER_READING && t->time < until; i++)
            ITL_TRY(step(t, until, error));
        itl_melt_activate(&t->melt);
        itl_gauges_read(&t->gauges, &t->melt, t->time, itl_track_beam(t));
        ITL_TRY(fit_window(t, error));
    }
    return ISITL_OK;
}

static void lead_round(itl_team *team, void *user)
{
    round_of_steps *round = user;
    round->track->melt.team = team;
    round->status = take_steps(round->track, round->until, round->error);
    round->track->melt.team = nullptr;
}

isitl_status itl_track_advance(itl_track *t, double until, isitl_error *error)
{
    const isitl_context *context = t->melt.arena.context;
    while (t->time < until) {
        round_of_steps round = {t, until, .error = error};
        itl_team_run(context, lead_round, &round);
        ITL_TRY_IN(round.status, error, "the simulation stopped at %.4g us", 1e6 * t->time);
        const itl_amount errors = itl_track_errors(t);
        if (!(fabs(errors.volume) < LARGEST_ERROR && fabs(errors.enthalpy) < LARGEST_ERROR))
            return ITL_FAIL(error, ISITL_ERROR_DATA,
                            "the simulation diverged at %.4g us: its mass is out by %.3g%% and its "
                            "energy by %.3g%%",
                            1e6 * t->time, 100 * errors.volume, 100 * errors.enthalpy);
        if (isfinite(t->settings.duration))
            ITL_TRY(itl_progress(context, "simulating", fmin(t->time / t->settings.duration, 0.999),
                                 error));
    }
    return ISITL_OK;
}
