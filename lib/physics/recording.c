/* Running a simulation with either solver, and reporting on its snapshots. */
#include "physics/fluid/steady.h"
#include "physics/simulation.h"
#include "runtime/pool/pool.h"

/* The snapshots of one run. Without a function to take them, the last is kept. */
typedef struct {
    const isitl_simulation *simulation;
    itl_arena arena;
    itl_heat_source source;
    itl_beam_profile profile;
    itl_track *track; /* or NULL for conduction */
    isitl_field *field;
} recording;

static isitl_status start(recording *r, isitl_error *error)
{
    const isitl_simulation *s = r->simulation;
    ITL_TRY(itl_source_of(s, &r->source, &r->profile, error));
    if (s->physics == ISITL_CONDUCTION)
        return ISITL_OK;
    const itl_track_settings settings = itl_track_of(s);
    ITL_NEW(r->track, 1, &r->arena, error);
    return itl_track_start(r->track, &s->material, &settings, &r->arena, error);
}

static void report_track(const itl_track *t, const itl_totals *since,
                         double report[ITL_REPORT_VALUES])
{
    const itl_totals *now = &t->gauges.totals;
    const itl_amount errors = itl_track_errors(t);
    /* The time for which the whole beam gives what a unit of enthalpy stands for, on both sides. */
    const double unit = 2 * pow(t->melt.cell, 3) / t->settings.power,
                 averaged = now->time - since->time;
    report[ISITL_REPORT_TIME] = t->time;
    report[ISITL_REPORT_CELL] = t->melt.cell;
    report[ISITL_REPORT_ABSORBED] = now->absorbed * unit / t->time;
    report[ISITL_REPORT_LOST] = now->lost * unit / t->time;
    report[ISITL_REPORT_MASS_ERROR] = errors.volume;
    report[ISITL_REPORT_ENERGY_ERROR] = errors.enthalpy;
    report[ISITL_REPORT_STEPS] = (double)t->steps;
    report[ISITL_REPORT_VALUE_NET_ABSORPTANCE] =
        (now->absorbed - now->lost - since->absorbed + since->lost) * unit / averaged;
    report[ISITL_REPORT_VALUE_OPTICAL_ABSORPTIVITY] = t->settings.absorptivity;
    report[ISITL_REPORT_VALUE_LENGTH] = itl_gauge_mean(since, now, ITL_POOL_LENGTH);
    report[ISITL_REPORT_VALUE_WIDTH] = itl_gauge_mean(since, now, ITL_SECTION_WIDTH);
    report[ISITL_REPORT_VALUE_DEPTH] = itl_gauge_mean(since, now, ITL_SECTION_DEPTH);
    report[ISITL_REPORT_VALUE_KEYHOLE_DEPTH] = itl_gauge_mean(since, now, ITL_KEYHOLE_DEPTH);
    report[ISITL_REPORT_VALUE_BEAD_HEIGHT] = itl_gauge_mean(since, now, ITL_BEAD_HEIGHT);
    report[ISITL_REPORT_VALUE_WIDTH_FLUCTUATION] =
        itl_gauge_deviation(since, now, ITL_SECTION_WIDTH);
    report[ISITL_REPORT_VALUE_DEPTH_FLUCTUATION] = itl_gauge_deviation(since, now, ITL_POOL_DEPTH);
    report[ISITL_REPORT_VALUE_KEYHOLE_FLUCTUATION] =
        itl_gauge_deviation(since, now, ITL_KEYHOLE_DEPTH);
    report[ISITL_REPORT_VALUE_AVERAGED_TIME] = averaged;
}

static isitl_status take_from_track(recording *r, double time, double report[ITL_REPORT_VALUES],
                                    isitl_error *error)
{
    itl_totals since = r->track->gauges.totals;
    if (isfinite(time)) {
        ITL_TRY(itl_track_advance(r->track, time, error));
        ITL_TRY(itl_track_snapshot(r->track, r->field, error));
    } else {
        ITL_TRY(itl_track_settle(r->track, r->field, &since, error));
    }
    report_track(r->track, &since, report);
    return ISITL_OK;
}

static isitl_status take(recording *r, double time, double report[ITL_REPORT_VALUES],
                         isitl_error *error)
{
    const isitl_simulation *s = r->simulation;
    isitl_field_destroy(r->field);
    ITL_TRY(isitl_field_create(r->arena.context, &r->field, error));
    r->field->placement =
        (itl_placement){.has_beam = true, .has_surface = true, .has_heading = true};
    r->field->alloy = s->material.alloy;
    isitl_field_set_name(r->field, "the simulation");
    if (r->track)
        return take_from_track(r, time, report, error);
    for (int i = ISITL_REPORT_VALUES; i < ITL_REPORT_VALUES; i++)
        report[i] = NAN;
    itl_arena scratch = itl_arena_on(r->arena.context);
    r->source.time = report[ISITL_REPORT_TIME] = time;
    ITL_TRY(itl_arena_end(&scratch, itl_conduct_around_pool(&r->source, s->material.alloy.solidus,
                                                            s->values[ISITL_CELL], r->field,
                                                            &scratch, error)));
    report[ISITL_REPORT_CELL] = r->field->grid.axes[0][1] - r->field->grid.axes[0][0];
    report[ISITL_REPORT_ABSORBED] = isitl_simulation_get(s, ISITL_ABSORPTIVITY);
    return ISITL_OK;
}

/* Gives the last field, which is NULL after a failure. */
static isitl_status record(const isitl_simulation *s, int32_t count, isitl_snapshot_fn snapshot,
                           void *user, isitl_field **last, isitl_error *error)
{
    recording r = {s, itl_arena_on(s->arena.context)};
    isitl_status status = start(&r, error);
    for (int32_t i = 0; i < count && status == ISITL_OK; i++) {
        double report[ITL_REPORT_VALUES] = {0};
        status = take(&r, s->values[ISITL_TIME] * ((i + 1.0) / count), report, error);
        if (status == ISITL_OK && snapshot && snapshot(user, i, r.field, report))
            status = ITL_FAIL(error, ISITL_ERROR_CANCELLED, "cancelled at snapshot %d", i);
    }
    if (r.track)
        itl_melt_free(&r.track->melt);
    if (status == ISITL_OK && last)
        *last = r.field;
    else
        isitl_field_destroy(r.field);
    return itl_arena_end(&r.arena, status);
}

isitl_status isitl_simulation_run(const isitl_simulation *simulation, isitl_field **field,
                                  isitl_error *error)
{
    ITL_REQUIRE(field, error);
    *field = NULL;
    ITL_REQUIRE(simulation, error);
    return record(simulation, 1, NULL, NULL, field, error);
}

isitl_status isitl_simulation_record(const isitl_simulation *simulation, int32_t count,
                                     isitl_snapshot_fn snapshot, void *user, isitl_error *error)
{
    ITL_REQUIRE(simulation && snapshot && count > 0, error);
    if (count > 1 && isinf(simulation->values[ISITL_TIME]))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "several snapshots need a time to spread over");
    return record(simulation, count, snapshot, user, NULL, error);
}

isitl_status isitl_simulation_temperature(const isitl_simulation *simulation, const double *points,
                                          int64_t count, double *temperatures, isitl_error *error)
{
    ITL_REQUIRE(simulation && temperatures, error);
    if (simulation->physics != ISITL_CONDUCTION)
        return ITL_FAIL(
            error, ISITL_ERROR_UNSUPPORTED,
            "only conduction can be solved at points: run the simulation, and ask its field");
    ITL_TRY(itl_points_check(points, count, error));
    itl_heat_source source;
    itl_beam_profile profile;
    ITL_TRY(itl_source_of(simulation, &source, &profile, error));
    itl_arena arena = itl_arena_on(simulation->arena.context);
    return itl_arena_end(
        &arena, itl_conduct_at_points(&source, points, (size_t)count, temperatures, &arena, error));
}
