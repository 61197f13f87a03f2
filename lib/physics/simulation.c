/* A simulation's parameters, their defaults, and the settings that they give each solver. */
#include "physics/simulation.h"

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

static const struct {
    isitl_parameter id;
    double usual;
} ring_parameters[] = {{ISITL_PARAMETER_CORE_SHARE, 0},
                       {ISITL_PARAMETER_RING_WIDTH, 0.25},
                       {ISITL_PARAMETER_CORE_WIDTH, 0.35}};

const char *itl_beam_shape_name(itl_beam_shape shape)
{
    return (const char *const[]){"gaussian", "top-hat", "ring", "measured"}[shape];
}

/* The value of one of a ring's parameters, or its default. NaN for any other parameter or shape. */
static double ring_parameter(const isitl_simulation *s, isitl_parameter parameter)
{
    for (size_t i = 0; s->shape == ITL_RING && i < ITL_LENGTH(ring_parameters); i++)
        if (ring_parameters[i].id == parameter)
            return isnan(s->values[parameter]) ? ring_parameters[i].usual : s->values[parameter];
    return NAN;
}

void itl_simulation_profile(const isitl_simulation *s, itl_beam_profile *profile)
{
    if (s->shape == ITL_GAUSSIAN)
        itl_profile_gaussian(profile);
    else if (s->shape == ITL_TOP_HAT)
        itl_profile_top_hat(profile);
    else if (s->shape == ITL_RING)
        itl_profile_ring(profile, ring_parameter(s, ISITL_PARAMETER_RING_WIDTH),
                         ring_parameter(s, ISITL_PARAMETER_CORE_SHARE),
                         ring_parameter(s, ISITL_PARAMETER_CORE_WIDTH));
    else
        *profile = s->measured;
}

static isitl_status check_beam(const isitl_simulation *s, isitl_error *error)
{
    for (size_t i = 0; s->shape != ITL_RING && i < ITL_LENGTH(ring_parameters); i++)
        if (!isnan(s->values[ring_parameters[i].id]))
            return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "%s is for a ring, and the beam is %s",
                            isitl_parameter_name(ring_parameters[i].id),
                            itl_beam_shape_name(s->shape));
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

/* At the boiling point, which the surface under a beam is near. */
static double melt_absorptivity(const isitl_simulation *s, double wavelength)
{
    return itl_melt_absorptivity_at(&s->material,
                                    isnan(wavelength) ? ITL_DEFAULT_WAVELENGTH : wavelength,
                                    fmax(s->material.melt.boiling, s->material.alloy.liquidus));
}

/* A deeper depression traps more light. The fit is that of Ye et al. 2019, as given in Eq. 6 and 7
 * of doi 10.1007/s00170-023-12384-z. */
static double scaled_absorptivity(const isitl_simulation *s)
{
    const double *v = s->values;
    /* The material's flat absorptivity is at the default wavelength. */
    const double flat =
        fmin(s->material.absorptivity *
                 (melt_absorptivity(s, v[ISITL_PARAMETER_WAVELENGTH]) / melt_absorptivity(s, NAN)),
             1);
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

itl_track_settings itl_track_of(const isitl_simulation *s)
{
    const double *v = s->values;
    itl_track_settings t = {
        .power = v[ISITL_POWER],
        .speed = v[ISITL_SPEED],
        .spot = v[ISITL_SPOT],
        .absorptivity = traces_rays(s)                 ? itl_traced_absorptivity(
                                                             &s->material, isnan(v[ISITL_PARAMETER_WAVELENGTH])
                                                                               ? ITL_DEFAULT_WAVELENGTH
                                                                               : v[ISITL_PARAMETER_WAVELENGTH])
                        : isnan(v[ISITL_ABSORPTIVITY]) ? scaled_absorptivity(s)
                                                       : v[ISITL_ABSORPTIVITY],
        .powder = v[ISITL_POWDER],
        .preheat = v[ISITL_PREHEAT],
        .cell = v[ISITL_CELL],
        .duration = v[ISITL_TIME],
        .reflects = traces_rays(s),
        .seed = (uint64_t)v[ISITL_SEED]};
    itl_simulation_profile(s, &t.profile);
    if (isnan(t.cell))
        t.cell = itl_track_default_cell(&s->material, &t, v[ISITL_PARAMETER_COARSENING]);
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
        return itl_track_of(simulation).cell;
    if (parameter == ISITL_PARAMETER_WAVELENGTH)
        return ITL_DEFAULT_WAVELENGTH;
    return parameter == ISITL_ABSORPTIVITY && !traces_rays(simulation)
               ? scaled_absorptivity(simulation)
               : ring_parameter(simulation, parameter);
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
    const double *v = s->values;
    if (!isnan(v[ISITL_CELL]) && v[ISITL_PARAMETER_COARSENING] != 1)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "give a cell or a coarsening, not both");
    if (!isnan(v[ISITL_PARAMETER_WAVELENGTH]) && !isnan(v[ISITL_ABSORPTIVITY]))
        return ITL_FAIL(
            error, ISITL_ERROR_ARGUMENT,
            "the wavelength has no effect on a constant absorptivity: give one of them");
    if (!isnan(v[ISITL_PARAMETER_WAVELENGTH]))
        ITL_TRY(itl_check_wavelength(&s->material, v[ISITL_PARAMETER_WAVELENGTH], error));
    return check_beam(s, error);
}

isitl_status itl_source_of(const isitl_simulation *s, itl_heat_source *source,
                           itl_beam_profile *profile, isitl_error *error)
{
    ITL_TRY(itl_simulation_check(s, error));
    if (s->shape != ITL_GAUSSIAN)
        itl_simulation_profile(s, profile);
    *source = (itl_heat_source){
        .absorbed_power = s->values[ISITL_POWER] * isitl_simulation_get(s, ISITL_ABSORPTIVITY),
        .speed = s->values[ISITL_SPEED],
        .radial_deviation = s->values[ISITL_SPOT] / 4,
        .vertical_deviation = s->values[ISITL_SOURCE_DEPTH] / 2,
        .diffusivity = isitl_simulation_get(s, ISITL_CONDUCTIVITY) / heat_capacity(s),
        .heat_capacity = heat_capacity(s),
        .preheat = s->values[ISITL_PREHEAT],
        .time = s->values[ISITL_TIME],
        .profile = s->shape == ITL_GAUSSIAN ? nullptr : profile};
    return ISITL_OK;
}
