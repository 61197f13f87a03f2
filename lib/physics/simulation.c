/* A simulation's parameters, and running either solver on them. */
#include "physics/simulation.h"

#include "physics/conduction/conduction.h"
#include "physics/fluid/track.h"
#include "runtime/pool/pool.h"
#include "runtime/settings/units.h"

isitl_status isitl_simulation_create(const isitl_context *context, const isitl_material *material,
                                     isitl_simulation **simulation, isitl_error *error)
{
    ITL_REQUIRE(simulation, error);
    *simulation = NULL;
    ITL_REQUIRE(context && material, error);
    isitl_simulation *made = *simulation = itl_handle_create(context, sizeof *made);
    if (!made)
        return ITL_OUT_OF_MEMORY(error);
    made->material = material->properties;
    for (int i = 0; i < ITL_PARAMETERS; i++)
        made->values[i] = isitl_parameter_default(i);
    return ISITL_OK;
}

void isitl_simulation_destroy(isitl_simulation *simulation)
{
    if (simulation)
        itl_arena_free(&simulation->arena);
}

isitl_status isitl_simulation_set(isitl_simulation *simulation, isitl_parameter parameter,
                                  double value, isitl_error *error)
{
    ITL_REQUIRE(simulation && isitl_parameter_name(parameter), error);
    ITL_TRY(itl_parameter_check(itl_parameter_find(parameter), value, error));
    if (parameter == ISITL_PREHEAT && value > 0.95 * simulation->material.alloy.solidus)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "a preheat of %g K is too near the solidus, %g K",
                        value, simulation->material.alloy.solidus);
    simulation->values[parameter] = value;
    return ISITL_OK;
}

isitl_status isitl_simulation_set_physics(isitl_simulation *simulation, isitl_physics physics,
                                          isitl_absorption absorption, isitl_error *error)
{
    ITL_REQUIRE(simulation && (unsigned)physics <= ISITL_FLUID &&
                    (unsigned)absorption <= ISITL_TRACED_RAYS,
                error);
    if (physics == ISITL_CONDUCTION && absorption == ISITL_TRACED_RAYS)
        return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED, "rays need the fluid solver's surface");
    if (physics == ISITL_FLUID && simulation->material.missing)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "the fluid solver needs the %s of %s: add it to the material's file",
                        simulation->material.missing, simulation->material.alloy.name);
    simulation->physics = physics;
    simulation->absorption = absorption;
    return ISITL_OK;
}

static double heat_capacity(const isitl_simulation *s)
{
    const itl_properties *m = &s->material;
    const double set = s->values[ISITL_HEAT_CAPACITY];
    return isnan(set) ? itl_curve_mean(&m->density, &m->specific_heat, s->values[ISITL_PREHEAT],
                                       m->alloy.solidus)
                      : set;
}

/* A deeper depression traps more light. The fit is that of Ye et al. 2019, as given in Eq. 6 and 7
 * of doi 10.1007/s00170-023-12384-z. */
static double scaled_absorptivity(const isitl_simulation *s)
{
    const double flat = s->material.absorptivity, *v = s->values;
    const double to_melt = heat_capacity(s) * (s->material.alloy.liquidus - v[ISITL_PREHEAT]);
    const double normalised_enthalpy =
        flat * v[ISITL_POWER] / (ITL_PI * to_melt * v[ISITL_SPEED] * itl_square(v[ISITL_SPOT] / 2));
    return isnan(normalised_enthalpy) ? NAN
                                      : fmax(flat, 0.70 * (1 - exp(-0.66 * normalised_enthalpy)));
}

static bool traces_rays(const isitl_simulation *s)
{
    return s->physics == ISITL_FLUID && s->absorption != ISITL_SCALING_LAW &&
           isnan(s->values[ISITL_ABSORPTIVITY]);
}

static itl_track_settings track_of(const isitl_simulation *s)
{
    const double *v = s->values, absorbed = isnan(v[ISITL_ABSORPTIVITY]) ? scaled_absorptivity(s)
                                                                         : v[ISITL_ABSORPTIVITY];
    itl_track_settings t = {
        v[ISITL_POWER],  v[ISITL_SPEED],
        v[ISITL_SPOT],   traces_rays(s) ? s->material.melt.absorptivity : absorbed,
        v[ISITL_POWDER], v[ISITL_PREHEAT],
        v[ISITL_CELL],   v[ISITL_TIME],
        traces_rays(s),  .seed = (uint64_t)v[ISITL_SEED]};
    t.cell = isnan(t.cell) ? itl_track_coarse_cell(&s->material, &t, absorbed) : t.cell;
    return t;
}

double isitl_simulation_get(const isitl_simulation *simulation, isitl_parameter parameter)
{
    if (!simulation || (unsigned)parameter >= ITL_PARAMETERS)
        return NAN;
    const itl_properties *material = &simulation->material;
    const double *values = simulation->values;
    if (!isnan(values[parameter]))
        return values[parameter];
    if (parameter == ISITL_CONDUCTIVITY)
        return itl_curve_mean(&material->conductivity, NULL, values[ISITL_PREHEAT],
                              material->alloy.solidus);
    if (parameter == ISITL_HEAT_CAPACITY)
        return heat_capacity(simulation);
    if (parameter == ISITL_CELL && simulation->physics == ISITL_FLUID)
        return track_of(simulation).cell;
    return parameter == ISITL_ABSORPTIVITY && !traces_rays(simulation)
               ? scaled_absorptivity(simulation)
               : NAN;
}

isitl_status itl_simulation_check(const isitl_simulation *s, isitl_error *error)
{
    const bool fluid = s->physics == ISITL_FLUID;
    for (const itl_parameter *p = itl_parameters; p < itl_parameters + ITL_PARAMETERS; p++) {
        if (p->flags & ITL_REQUIRED && isnan(s->values[p->id]))
            return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "the simulation's %s is not set",
                            p->setting->name);
        if (p->flags & (fluid ? ITL_CONDUCTION_ONLY : ITL_FLUID_ONLY) &&
            itl_parameter_is_changed(p, s->values[p->id]))
            return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                            fluid ? "the %s can be set only for conduction"
                                  : "the conduction solver has no %s: use the fluid one",
                            p->setting->name);
    }
    return ISITL_OK;
}

static isitl_status source_of(const isitl_simulation *s, itl_heat_source *source,
                              isitl_error *error)
{
    ITL_TRY(itl_simulation_check(s, error));
    *source = (itl_heat_source){
        .absorbed_power = s->values[ISITL_POWER] * isitl_simulation_get(s, ISITL_ABSORPTIVITY),
        .speed = s->values[ISITL_SPEED],
        .radial_deviation = s->values[ISITL_SPOT] / 4,
        .vertical_deviation = s->values[ISITL_SOURCE_DEPTH] / 2,
        .diffusivity = isitl_simulation_get(s, ISITL_CONDUCTIVITY) / heat_capacity(s),
        .heat_capacity = heat_capacity(s),
        .preheat = s->values[ISITL_PREHEAT],
        .time = s->values[ISITL_TIME]};
    return ISITL_OK;
}

/* The snapshots of one run. Without a function to take them, the last is kept. */
typedef struct {
    const isitl_simulation *simulation;
    itl_arena arena;
    itl_heat_source source;
    itl_track *track; /* or NULL for conduction */
    isitl_field *field;
} recording;

static isitl_status start(recording *r, isitl_error *error)
{
    const isitl_simulation *s = r->simulation;
    ITL_TRY(source_of(s, &r->source, error));
    if (s->physics == ISITL_CONDUCTION)
        return ISITL_OK;
    const itl_track_settings settings = track_of(s);
    ITL_NEW(r->track, 1, &r->arena, error);
    return itl_track_start(r->track, &s->material, &settings, &r->arena, error);
}

static isitl_status take(recording *r, double time, double report[ISITL_REPORT_VALUES],
                         isitl_error *error)
{
    const isitl_simulation *s = r->simulation;
    isitl_field_destroy(r->field);
    ITL_TRY(isitl_field_create(r->arena.context, &r->field, error));
    r->field->placement =
        (itl_placement){.has_beam = true, .has_surface = true, .has_heading = true};
    r->field->alloy = s->material.alloy;
    isitl_field_set_name(r->field, "the simulation");
    if (r->track) {
        ITL_TRY(itl_track_run(r->track, time, error));
        itl_track_report(r->track, report);
        return itl_track_snapshot(r->track, r->field, error);
    }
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
        double report[ISITL_REPORT_VALUES] = {0};
        status = take(&r, s->values[ISITL_TIME] * ((i + 1.0) / count), report, error);
        if (status == ISITL_OK && snapshot && snapshot(user, i, r.field, report))
            status = ITL_FAIL(error, ISITL_ERROR_CANCELLED, "cancelled at snapshot %d", i);
    }
    if (r.track)
        itl_arena_free(&r.track->melt.arena);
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
    ITL_TRY(source_of(simulation, &source, error));
    itl_arena arena = itl_arena_on(simulation->arena.context);
    return itl_arena_end(
        &arena, itl_conduct_at_points(&source, points, (size_t)count, temperatures, &arena, error));
}
