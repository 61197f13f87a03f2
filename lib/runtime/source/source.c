/* The heat source's handle: from settings and the host's preheat to a shape. */
#include "runtime/source/source.h"

#include "runtime/model/estimate.h"
#include "runtime/settings/settings.h"
#include "runtime/source/fit.h"

/* Melt holds its latent heat behind a flat stretch of temperature, and so keeps it from the pool's
 * edge for a while. In a linear medium that is like this share of it being needed at the edge. The
 * value is empirical, and examples/finite_volume.c checks it. */
static const double latent_share = 0.3;

static const double largest_misfit = 0.05;

static int32_t place_of(const isitl_model *model, itl_setting_id setting)
{
    return isitl_model_find_setting(model, itl_known_settings[setting].name);
}

static isitl_status set_up(isitl_heat_source *source, const isitl_model *model, isitl_error *error)
{
    ITL_TRY(itl_require_estimates(model, "a heat source", error));
    if (place_of(model, ITL_SETTING_POWER) < 0 || place_of(model, ITL_SETTING_SPEED) < 0)
        return ITL_FAIL(
            error, ISITL_ERROR_UNSUPPORTED,
            "a heat source needs a model with the power and the speed among its settings");
    source->model = model;
    source->solidus = isitl_model_level(model, isitl_model_melt_level(model));
    source->absorptivity = NAN;
    source->heat.cosine = 1;
    return ISITL_OK;
}

isitl_status isitl_heat_source_create(const isitl_model *model, isitl_heat_source **source,
                                      isitl_error *error)
{
    ITL_REQUIRE(source, error);
    *source = NULL;
    ITL_REQUIRE(model, error);
    isitl_heat_source *made = itl_handle_create(model->arena.context, sizeof *made);
    ITL_HAND_OVER(made, set_up(made, model, error), source, error);
}

void isitl_heat_source_destroy(isitl_heat_source *source)
{
    if (source)
        itl_arena_free(&source->arena);
}

isitl_status isitl_heat_source_set_properties(isitl_heat_source *source, const double *temperatures,
                                              const double *conductivities,
                                              const double *heat_capacities, int32_t count,
                                              double latent_heat, isitl_error *error)
{
    ITL_REQUIRE(source && temperatures && conductivities && heat_capacities, error);
    ITL_REQUIRE(count >= 1 && count <= ITL_MOST_HOST_TEMPERATURES, error);
    for (int32_t i = 0; i < count; i++) {
        if (!(temperatures[i] > (i ? temperatures[i - 1] : 0) && temperatures[i] < 1e5))
            return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "the temperatures must rise, in kelvins");
        if (!(conductivities[i] >= 0.1 && conductivities[i] <= 1e4))
            return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                            "a conductivity of %g is not from 0.1 to 10000 W/(m K)",
                            conductivities[i]);
        if (!(heat_capacities[i] >= 1e5 && heat_capacities[i] <= 1e8))
            return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                            "a heat capacity of %g is not from 1e5 to 1e8 J/(m^3 K): multiply a "
                            "specific heat by the density",
                            heat_capacities[i]);
    }
    if (latent_heat != 0 && !(latent_heat >= 1e7 && latent_heat <= 1e11))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "a latent heat of %g is neither 0 nor from 1e7 to 1e11 J/m^3: multiply one "
                        "per kilogram by the density",
                        latent_heat);
    const size_t size = (size_t)count * sizeof(double);
    memcpy(source->temperatures, temperatures, size);
    memcpy(source->conductivities, conductivities, size);
    memcpy(source->heat_capacities, heat_capacities, size);
    source->temperature_count = count;
    source->latent_heat = latent_heat;
    source->heat.shape.count = 0;
    return ISITL_OK;
}

isitl_status isitl_heat_source_set_absorptivity(isitl_heat_source *source, double absorptivity,
                                                isitl_error *error)
{
    ITL_REQUIRE(source && absorptivity > 0 && absorptivity <= 1, error);
    source->absorptivity = absorptivity;
    source->heat.shape.count = 0;
    return ISITL_OK;
}

/* Of one of the host's tables, from a temperature up to the solidus. */
static double integral_to_solidus(const isitl_heat_source *s, const double *values, double from)
{
    const double *at = s->temperatures;
    const int32_t last = s->temperature_count - 1;
    double sum = values[0] * fmax(fmin(at[0], s->solidus) - from, 0) +
                 values[last] * fmax(s->solidus - fmax(at[last], from), 0);
    for (int32_t i = 0; i < last; i++) {
        const double low = fmax(at[i], from), high = fmin(at[i + 1], s->solidus);
        const double middle = ((low + high) / 2 - at[i]) / (at[i + 1] - at[i]);
        sum += fmax(high - low, 0) * (values[i] + middle * (values[i + 1] - values[i]));
    }
    return sum;
}

/* Fills in every setting, with the preheat as near to the host's as the model goes. */
static isitl_status gather(const isitl_model *model, const double *inputs, int32_t count,
                           double *preheat, double settings[ISITL_MAX_SETTINGS], isitl_error *error)
{
    ITL_REQUIRE(count >= isitl_model_input_count(model) && count <= model->description->input_count,
                error);
    for (int32_t i = 0; i < isitl_model_setting_count(model); i++)
        settings[i] = i < count ? inputs[i] : isitl_model_setting_default(model, i);
    const int32_t place = place_of(model, ITL_SETTING_PREHEAT);
    double range[2] = {ITL_ROOM_TEMPERATURE, ITL_ROOM_TEMPERATURE};
    if (place >= 0)
        isitl_model_setting_range(model, place, range);
    *preheat = itl_clamp(*preheat, range[0], range[1]);
    if (place >= 0)
        settings[place] = *preheat;
    return ISITL_OK;
}

static double net_absorptance(const isitl_heat_source *source, const double *settings)
{
    return !isnan(source->absorptivity) ? source->absorptivity
                                        : itl_net_absorptance(source->model, settings);
}

/* With no pool to match, the source is the beam itself. Returns the misfit. */
static double find_shape(isitl_heat_source *s, const double *settings, double power, double preheat,
                         const double sizes[ISITL_TRACK_SIZES])
{
    const int32_t spot = place_of(s->model, ITL_SETTING_SPOT);
    const double sigma = (spot < 0 ? 100e-6 : settings[spot]) / 4;
    const double sensible = integral_to_solidus(s, s->heat_capacities, preheat);
    if (!(sizes[ISITL_WIDTH] > sigma / 4 && sizes[ISITL_DEPTH] > sigma / 100 && sensible > 0)) {
        s->heat.shape = (itl_heat_shape){{{0, sigma, sigma / 4, power}}, 1};
        return 0;
    }
    const double enthalpy = sensible + latent_share * s->latent_heat;
    const itl_heat_target target = {
        .power = power,
        .speed = settings[place_of(s->model, ITL_SETTING_SPEED)],
        .width = sizes[ISITL_WIDTH],
        .depth = sizes[ISITL_DEPTH],
        .enthalpy = enthalpy,
        .diffusivity = integral_to_solidus(s, s->conductivities, preheat) / enthalpy};
    return itl_heat_shape_fit(&target, &s->heat.shape);
}

static double reach_of(const itl_heat_shape *shape)
{
    double reach = 0;
    for (const itl_heat_column *c = shape->columns; c < shape->columns + shape->count; c++)
        reach =
            fmax(reach, hypot(fabs(c->offset) + M_SQRT2 * ITL_COLUMN_REACH * c->sigma, c->depth));
    return reach;
}

isitl_status isitl_heat_source_predict(isitl_heat_source *source, const double *inputs,
                                       int32_t count, double preheat, isitl_error *error)
{
    ITL_REQUIRE(source, error);
    source->heat.shape.count = 0;
    ITL_REQUIRE(inputs && preheat > 0 && isfinite(preheat), error);
    if (!source->temperature_count)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "give the heat source the host's properties, or a material, first");
    const isitl_model *model = source->model;
    double settings[ISITL_MAX_SETTINGS], point[ISITL_MAX_INPUTS], sizes[ISITL_TRACK_SIZES];
    bool extrapolated;
    ITL_TRY(gather(model, inputs, count, &preheat, settings, error));
    ITL_TRY(itl_model_point(model, settings, model->description->input_count, point, &extrapolated,
                            error));
    itl_estimate estimate;
    itl_model_estimate(model, point, &estimate);
    itl_estimate_sizes(model, &estimate, isitl_model_melt_level(model), sizes);
    const double power =
        net_absorptance(source, settings) * settings[place_of(model, ITL_SETTING_POWER)];
    if (isnan(power))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "the model does not say how much power is absorbed: set the absorptivity");

    const double misfit = find_shape(source, settings, power, preheat, sizes);
    const double values[ITL_HEAT_SOURCE_VALUES] = {
        [ISITL_HEAT_SOURCE_VALUE_POWER] = power,
        [ISITL_HEAT_SOURCE_VALUE_PREHEAT] = preheat,
        [ISITL_HEAT_SOURCE_VALUE_LENGTH] = sizes[ISITL_LENGTH],
        [ISITL_HEAT_SOURCE_VALUE_WIDTH] = sizes[ISITL_WIDTH],
        [ISITL_HEAT_SOURCE_VALUE_DEPTH] = sizes[ISITL_DEPTH],
        [ISITL_HEAT_SOURCE_VALUE_REACH] = reach_of(&source->heat.shape),
        [ISITL_HEAT_SOURCE_VALUE_MISFIT] = misfit,
        [ISITL_HEAT_SOURCE_VALUE_EXTRAPOLATED] =
            extrapolated || itl_estimate_is_unfamiliar(model, &estimate)};
    memcpy(source->values, values, sizeof values);
    if (misfit > largest_misfit && !source->warned)
        itl_note(
            source->arena.context, ISITL_NOTE_WARNING,
            "no source of %.3g W melts the predicted pool by conduction, and this one misses its "
            "enthalpy by %.0f%%: check the properties and the absorptivity",
            power, 100 * misfit);
    source->warned |= misfit > largest_misfit;
    return ISITL_OK;
}

isitl_status isitl_heat_source_place(isitl_heat_source *source, const double position[3],
                                     double heading, double travel, isitl_error *error)
{
    ITL_REQUIRE(source && position && travel >= 0 && itl_is_moderate(travel), error);
    ITL_REQUIRE(itl_is_moderate(fabs(position[0]) + fabs(position[1]) + fabs(position[2])) &&
                    itl_is_moderate(heading),
                error);
    itl_placed_heat *heat = &source->heat;
    memcpy(heat->position, position, sizeof heat->position);
    heat->cosine = cos(heading);
    heat->sine = sin(heading);
    heat->travel = travel;
    return ISITL_OK;
}

double isitl_heat_source_get(const isitl_heat_source *source, isitl_heat_source_value which)
{
    return source && source->heat.shape.count && (uint32_t)which < ITL_HEAT_SOURCE_VALUES
               ? source->values[which]
               : NAN;
}
