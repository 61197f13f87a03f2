/* The stepper's handle and its public calls. */
#include "runtime/history/stepper.h"

#include "runtime/core/results.h"
#include "runtime/history/power.h"

#include <isitl/units.h>

enum {
    PUFFS = 1024,
    NODES = 768 /* four for each recent segment, and the panels of a long one */
};

/* What a vector or an option gives. */
static const itl_setting_id not_inputs[] = {ITL_SETTING_POWER,        ITL_SETTING_SPEED,
                                            ITL_SETTING_SPOT,         ITL_SETTING_PREHEAT,
                                            ITL_SETTING_ABSORPTIVITY, ITL_SETTING_SOURCE_DEPTH};

isitl_status itl_require_preheat(const isitl_model *model, isitl_error *error)
{
    ITL_TRY(itl_require_estimates(model, "a scan", error));
    const int32_t preheat = isitl_model_find_setting(model, "preheat");
    if (preheat < 0 || preheat >= isitl_model_full_input_count(model))
        return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                        "preheat is not among this model's inputs, so it would give every track "
                        "the pool of a cold plate: train a model on runs in which the preheat "
                        "varies (isitl simulate --preheat 300:1400:5 ...), or scan a material");
    return ISITL_OK;
}

isitl_status itl_stepper_init(isitl_stepper *s, const isitl_model *model, int32_t puffs,
                              isitl_error *error)
{
    s->model = model;
    s->solidus = model ? model->description->imaging.alloy.solidus : NAN;
    for (int i = 0; i < ITL_SETTING_COUNT; i++)
        s->places[i] = isitl_model_find_setting(model, itl_known_settings[i].name);
    for (int32_t i = 0; i < ISITL_MAX_SETTINGS; i++)
        s->inputs[i] = isitl_model_setting_default(model, i);
    for (int i = 0; i < ITL_STEPPER_OPTIONS; i++)
        s->options[i] = NAN;
    const double source_depth = itl_stepper_constant(s, ITL_SETTING_SOURCE_DEPTH);
    s->options[ISITL_STEPPER_OPTION_SOURCE_DEPTH] =
        isnan(source_depth) && !(model && model->any_alloy) ? 0 : source_depth;
    s->options[ISITL_STEPPER_OPTION_PREHEAT] = ITL_ROOM_TEMPERATURE;
    s->curve.point[0] = s->power = NAN;
    ITL_TRY(itl_heat_history_init(&s->history, puffs, &s->arena, error));
    return itl_terms_init(&s->terms, puffs, NODES, &s->arena, error);
}

isitl_status isitl_stepper_create(const isitl_model *model, isitl_stepper **stepper,
                                  isitl_error *error)
{
    ITL_REQUIRE(stepper, error);
    *stepper = NULL;
    ITL_REQUIRE(model, error);
    ITL_TRY(itl_require_preheat(model, error));
    isitl_stepper *made = itl_handle_create(model->arena.context, sizeof *made);
    ITL_HAND_OVER(made, itl_stepper_init(made, model, PUFFS, error), stepper, error);
}

size_t isitl_stepper_memory(const isitl_model *model)
{
    if (!model)
        return 0;
    itl_region region;
    isitl_stepper counted = {itl_arena_counting(model->arena.context, &region, sizeof counted)};
    itl_stepper_init(&counted, model, PUFFS, NULL);
    return region.used;
}

isitl_status isitl_stepper_create_in(const isitl_model *model, void *memory, size_t size,
                                     isitl_stepper **stepper, isitl_error *error)
{
    ITL_REQUIRE(stepper, error);
    *stepper = NULL;
    ITL_REQUIRE(model, error);
    ITL_TRY(itl_require_preheat(model, error));
    itl_arena arena;
    ITL_TRY(itl_arena_in(model->arena.context, memory, size, isitl_stepper_memory(model), &arena,
                         error));
    isitl_stepper *made = itl_handle_in(arena, sizeof *made);
    ITL_HAND_OVER(made, itl_stepper_init(made, model, PUFFS, error), stepper, error);
}

void isitl_stepper_destroy(isitl_stepper *stepper)
{
    if (stepper)
        itl_arena_free(&stepper->arena);
}

static isitl_status check_property(const char *name, const char *unit, double value, double low,
                                   double high, isitl_error *error)
{
    return value >= low && value <= high
               ? ISITL_OK
               : ITL_FAIL(error, ISITL_ERROR_DATA, "%s %g %s cannot be right (expected %g to %g)",
                          name, value, unit, low, high);
}

static isitl_status check_option(const isitl_stepper *s, isitl_stepper_option option, double value,
                                 isitl_error *error)
{
    if (option == ISITL_STEPPER_OPTION_CONDUCTIVITY)
        return check_property("conductivity", "W/m/K", value, 0.1, 2000, error);
    if (option == ISITL_STEPPER_OPTION_HEAT_CAPACITY)
        return check_property("heat capacity", "J/m^3/K", value, 1e5, 1e8, error);
    if (option >= ISITL_STEPPER_OPTION_MIN_POWER)
        return itl_check_power_limit(s, option, value, error);
    const itl_setting_id setting = option == ISITL_STEPPER_OPTION_PREHEAT ? ITL_SETTING_PREHEAT
                                   : option == ISITL_STEPPER_OPTION_ABSORPTIVITY
                                       ? ITL_SETTING_ABSORPTIVITY
                                       : ITL_SETTING_SOURCE_DEPTH;
    ITL_TRY(isitl_setting_check(itl_known_settings[setting].name, value, error));
    if (setting == ITL_SETTING_PREHEAT && value > 0.95 * s->solidus)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "a preheat of %g K is too near the solidus, %g K",
                        value, s->solidus);
    return s->places[setting] < 0
               ? ISITL_OK
               : isitl_model_check_setting(s->model, s->places[setting], value, error);
}

isitl_status isitl_stepper_set(isitl_stepper *stepper, isitl_stepper_option option, double value,
                               isitl_error *error)
{
    ITL_REQUIRE(stepper && (uint32_t)option < ITL_STEPPER_OPTIONS, error);
    ITL_TRY(check_option(stepper, option, value, error));
    if (stepper->vector_count && option != ISITL_STEPPER_OPTION_ABSORPTIVITY &&
        option < ISITL_STEPPER_OPTION_MIN_POWER)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "the stepper already holds heat: reset it before changing this option");
    stepper->options[option] = value;
    return ISITL_OK;
}

isitl_status isitl_stepper_set_input(isitl_stepper *stepper, int32_t setting, double value,
                                     isitl_error *error)
{
    ITL_REQUIRE(stepper, error);
    ITL_TRY(isitl_model_check_setting(stepper->model, setting, value, error));
    for (size_t i = 0; i < ITL_LENGTH(not_inputs); i++)
        if (stepper->places[not_inputs[i]] == setting)
            return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                            "the %s is given by a vector or by an option, not as an input",
                            itl_known_settings[not_inputs[i]].name);
    stepper->inputs[setting] = value;
    return ISITL_OK;
}

static isitl_status prepare(isitl_stepper *stepper, const double *values, int32_t count,
                            itl_pass *pass, isitl_error *error)
{
    itl_vector vector;
    ITL_TRY(itl_vector_unpack(values, count, &vector, error));
    ITL_TRY(itl_vector_check(&vector, error));
    return itl_stepper_prepare(stepper, &vector, pass, error);
}

isitl_status isitl_stepper_predict(isitl_stepper *stepper, const double *vector, int32_t count,
                                   double distance, const int32_t *wanted, int32_t wanted_count,
                                   double *values, isitl_error *error)
{
    ITL_REQUIRE(stepper && values, error);
    ITL_TRY(itl_check_wanted(wanted, wanted_count, ITL_STEP_RESULTS, error));
    itl_pass pass;
    ITL_TRY(prepare(stepper, vector, count, &pass, error));
    if (!(distance >= 0 && distance <= pass.length + ITL_SAME_PLACE))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "%g m is not on a vector that is %g m long",
                        distance, pass.length);
    itl_arrival arrival;
    double results[ITL_STEP_RESULTS];
    ITL_TRY(itl_stepper_arrive(stepper, &pass, fmin(distance, pass.length), &arrival, error));
    itl_step_results(stepper, &pass, &arrival, &stepper->curve, results);
    results[ISITL_STEP_RESULT_LAYER] =
        stepper->layer + (stepper->vector_count && pass.vector.z != stepper->z);
    results[ISITL_STEP_RESULT_VECTOR] = (double)stepper->vector_count;
    results[ISITL_STEP_RESULT_FLAGS] += stepper->history.coarsened ? ISITL_STEP_FLAG_COARSENED : 0;
    itl_copy_wanted(results, wanted, wanted_count, values, 0);
    return ISITL_OK;
}

isitl_status isitl_stepper_choose_power(isitl_stepper *stepper, const double *vector, int32_t count,
                                        double depth, double *power, isitl_error *error)
{
    enum {
        SAMPLES = 8
    };
    ITL_REQUIRE(stepper && power, error);
    itl_pass pass;
    itl_power_range range;
    ITL_TRY(itl_check_target_depth(depth, error));
    ITL_TRY(prepare(stepper, vector, count, &pass, error));
    ITL_TRY(itl_power_range_of(stepper, &pass, &range, error));
    itl_arrival mean = {0}, arrival;
    for (int i = 0; i < SAMPLES; i++) {
        ITL_TRY(
            itl_stepper_arrive(stepper, &pass, (i + 0.5) / SAMPLES * pass.length, &arrival, error));
        itl_add_to_mean_arrival(&mean, &arrival, SAMPLES);
    }
    *power = itl_choose_power(stepper, &pass, &mean, range, depth).power;
    return ISITL_OK;
}

isitl_status isitl_stepper_add(isitl_stepper *stepper, const double *vector, int32_t count,
                               isitl_error *error)
{
    ITL_REQUIRE(stepper, error);
    itl_pass pass;
    ITL_TRY(prepare(stepper, vector, count, &pass, error));
    itl_stepper_commit(stepper, &pass);
    return ISITL_OK;
}

void isitl_stepper_reset(isitl_stepper *stepper)
{
    if (!stepper)
        return;
    stepper->time = 0;
    stepper->power = NAN;
    stepper->vector_count = stepper->layer = 0;
    stepper->last = (itl_segment){0};
}
