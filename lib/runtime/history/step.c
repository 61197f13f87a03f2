/* The preheat and the pool at one place on a vector.
 *
 * A model's pool already holds the heat of its own track. So the preheat is the temperature that
 * all other heat gives, by linear conduction, and the pool is the model's at that preheat.
 */
#include "runtime/history/stepper.h"

#include <isitl/field.h>

/* In seconds: a gap that is no longer leaves the beam on. */
static const double no_delay = 1e-7;

/* The cosine of the least turn that is a reversal. */
static const double reversal = -0.2;

bool itl_segments_join(const itl_segment *first, const itl_segment *second)
{
    double end[2];
    itl_segment_place(first, first->end, end);
    return first->power > 0 && second->start - first->end <= no_delay &&
           itl_distance(end, second->from) <= ITL_SAME_PLACE;
}

double itl_stepper_constant(const isitl_stepper *s, itl_setting_id setting)
{
    const int32_t place = s->places[setting];
    return place >= isitl_model_input_count(s->model) ? isitl_model_setting_default(s->model, place)
                                                      : NAN;
}

double itl_net_absorptance(const isitl_stepper *s, const double *inputs)
{
    const int32_t place = s->places[ITL_SETTING_ABSORPTIVITY];
    return place < 0 ? NAN : inputs[place];
}

itl_medium itl_stepper_medium(const isitl_stepper *s)
{
    const double *options = s->options, capacity = options[ISITL_STEPPER_OPTION_HEAT_CAPACITY];
    const double depth = options[ISITL_STEPPER_OPTION_SOURCE_DEPTH];
    return (itl_medium){options[ISITL_STEPPER_OPTION_CONDUCTIVITY] / capacity, capacity,
                        itl_square(depth / 2)};
}

static isitl_status complete(const isitl_stepper *s, itl_vector *v, isitl_error *error)
{
    static const itl_setting_id settings[] = {ITL_SETTING_POWER, ITL_SETTING_SPEED,
                                              ITL_SETTING_SPOT};
    double *values[] = {&v->power, &v->speed, &v->spot};
    for (size_t i = 0; i < ITL_LENGTH(settings); i++) {
        if (isnan(*values[i]))
            *values[i] = itl_stepper_constant(s, settings[i]);
        if (isnan(*values[i]) && (values[i] != &v->speed || itl_vector_length(v) > 0))
            return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "the vector has no %s",
                            itl_known_settings[settings[i]].name);
    }
    v->delay = isnan(v->delay) ? 0 : v->delay;
    return ISITL_OK;
}

/* A beam at rest stands for one that crosses its own diameter in that time, as far as the model's
 * range of speeds allows. */
static double speed_for_model(const isitl_stepper *s, const itl_pass *pass)
{
    double range[2];
    if (pass->length > 0 || s->places[ITL_SETTING_SPEED] < 0)
        return pass->vector.speed;
    isitl_model_setting_range(s->model, s->places[ITL_SETTING_SPEED], range);
    return itl_clamp(pass->vector.spot / pass->vector.exposure, range[0], range[1]);
}

static isitl_status gather_inputs(const isitl_stepper *s, itl_pass *pass, isitl_error *error)
{
    const struct {
        itl_setting_id setting;
        double value;
    } given[] = {{ITL_SETTING_POWER, pass->vector.power},
                 {ITL_SETTING_SPEED, speed_for_model(s, pass)},
                 {ITL_SETTING_SPOT, pass->vector.spot},
                 {ITL_SETTING_PREHEAT, s->options[ISITL_STEPPER_OPTION_PREHEAT]},
                 {ITL_SETTING_ABSORPTIVITY, s->options[ISITL_STEPPER_OPTION_ABSORPTIVITY]},
                 {ITL_SETTING_SOURCE_DEPTH, s->options[ISITL_STEPPER_OPTION_SOURCE_DEPTH]}};
    memcpy(pass->inputs, s->inputs, sizeof pass->inputs);
    for (size_t i = 0; i < ITL_LENGTH(given); i++) {
        const int32_t place = s->places[given[i].setting];
        if (place < 0 || isnan(given[i].value))
            continue;
        ITL_TRY(isitl_model_check_setting(s->model, place, given[i].value, error));
        pass->inputs[place] = given[i].value;
    }
    const int32_t count = isitl_model_input_count(s->model);
    for (int32_t i = 0; i < count; i++)
        if (isnan(pass->inputs[i]))
            return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                            "%s is missing, and is an input of the model",
                            isitl_model_setting_name(s->model, i));
    ITL_TRY(
        itl_model_point(s->model, pass->inputs, count, pass->point, &pass->extrapolated, error));
    pass->extrapolated |= pass->length == 0;
    return ISITL_OK;
}

static void steady_sizes(const isitl_model *model, const double *point,
                         double sizes[ISITL_TRACK_SIZES])
{
    itl_estimate estimate;
    itl_model_estimate(model, point, &estimate);
    itl_estimate_sizes(model, &estimate, isitl_model_melt_level(model), sizes);
}

static double cold_depth(isitl_stepper *s, const itl_pass *pass)
{
    const int32_t count = isitl_model_input_count(s->model);
    if (itl_squared_distance(s->cold_inputs, pass->point, count) != 0) {
        double sizes[ISITL_TRACK_SIZES];
        steady_sizes(s->model, pass->point, sizes);
        s->cold_depth = sizes[ISITL_DEPTH];
        memcpy(s->cold_inputs, pass->point, sizeof s->cold_inputs);
    }
    return s->cold_depth;
}

static itl_stroke continue_stroke(const isitl_stepper *s, const itl_pass *pass)
{
    if (!itl_segments_join(&s->last, &pass->segment))
        return (itl_stroke){.onset = pass->segment.start};
    const double ahead = itl_dot(s->last.velocity, pass->direction, 2);
    const bool reverses = pass->length > 0 && ahead < reversal * itl_segment_speed(&s->last);
    return (itl_stroke){s->stroke.length, reverses ? pass->segment.start : s->stroke.onset};
}

static bool gives_heat(const itl_vector *vector)
{
    return vector->power > 0 && itl_vector_duration(vector) > 0;
}

isitl_status itl_stepper_prepare(isitl_stepper *s, const itl_vector *vector, itl_pass *pass,
                                 isitl_error *error)
{
    if (isnan(itl_stepper_medium(s).diffusivity))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "set the stepper's conductivity and heat capacity first");
    *pass = (itl_pass){.vector = *vector, .length = itl_vector_length(vector)};
    ITL_TRY(complete(s, &pass->vector, error));
    itl_vector_direction(vector, pass->direction);
    if (gives_heat(&pass->vector)) {
        if (s->model)
            ITL_TRY(gather_inputs(s, pass, error));
        const double own = itl_net_absorptance(s, pass->inputs);
        pass->absorptance = isnan(own) ? s->options[ISITL_STEPPER_OPTION_ABSORPTIVITY] : own;
    }
    if (isnan(pass->absorptance))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "the model does not say how much power is absorbed: set the absorptivity");
    pass->segment =
        itl_vector_segment(&pass->vector, s->time + pass->vector.delay, pass->absorptance);
    pass->stroke = continue_stroke(s, pass);
    if (!s->vector_count)
        itl_heat_history_clear(&s->history, itl_stepper_medium(s));
    return ISITL_OK;
}

/* The time from which on a stroke's heat is the pool's own. A beam outruns the heat that it gave
 * off a time t ago as exp(-v^2 t / 4 alpha), so older heat counts as preheat: it matters only where
 * the stroke comes back on itself. */
static double own_heat_start(const isitl_stepper *s, const itl_pass *pass, double time)
{
    const double speed = itl_segment_speed(&pass->segment);
    if (!(speed > 0))
        return pass->stroke.onset;
    const double outrun = (32 * s->history.medium.diffusivity / speed + pass->vector.spot) / speed;
    return fmin(fmax(time - outrun, pass->stroke.onset), pass->segment.start);
}

/* Scales a steady pool to one that the beam has not been on for long enough to make. A section's
 * area is taken as proportional to the heat that reaches it. That comes from a length of track
 * about as long as the section's radius, part of which may lie before the stroke's start. */
static void grow(const itl_pass *pass, double distance, double sizes[ISITL_TRACK_SIZES])
{
    const double spot = pass->vector.spot, length = pass->length > 0 ? pass->length : spot;
    const double behind = pass->stroke.length + (pass->length > 0 ? distance : spot / 2);
    const double reach = sqrt(itl_square(spot / 4) + sizes[ISITL_WIDTH] * sizes[ISITL_DEPTH] / 4);
    const double share = itl_normal_below(behind / reach) -
                         itl_normal_below(-(pass->stroke.length + length) / reach);
    for (int size = ISITL_WIDTH; size < ISITL_TRACK_SIZES; size++)
        sizes[size] *= sqrt(share);
    sizes[ISITL_LENGTH] = fmin(sizes[ISITL_LENGTH], behind + fmin(behind, spot / 2));
}

double itl_highest_preheat(const isitl_stepper *s)
{
    return fmax(s->model->description->settings[s->places[ITL_SETTING_PREHEAT]].high,
                s->options[ISITL_STEPPER_OPTION_PREHEAT]);
}

/* Returns the flags. */
static int32_t find_pool(const isitl_stepper *s, const itl_pass *pass, double distance,
                         double preheat, double sizes[ISITL_TRACK_SIZES])
{
    const int32_t place = s->places[ITL_SETTING_PREHEAT];
    const itl_setting *setting = &s->model->description->settings[place];
    const double highest = itl_highest_preheat(s);
    double point[ISITL_MAX_INPUTS];
    memcpy(point, pass->point, sizeof point);
    point[place] = itl_normalise(setting, fmin(preheat, highest));
    steady_sizes(s->model, point, sizes);
    grow(pass, distance, sizes);
    return (preheat > highest ? ISITL_STEP_FLAG_CAPPED : 0) |
           (pass->extrapolated ? ISITL_STEP_FLAG_EXTRAPOLATED : 0);
}

isitl_status itl_stepper_step(isitl_stepper *s, const itl_pass *pass, double distance,
                              double results[ITL_STEP_RESULTS], isitl_error *error)
{
    const itl_vector *v = &pass->vector;
    const double time = pass->segment.start + (pass->length > 0 ? distance / v->speed : 0);
    const double place[] = {v->from[0] + distance * pass->direction[0],
                            v->from[1] + distance * pass->direction[1]};
    const itl_terms_request request = {time, own_heat_start(s, pass, time), place};
    ITL_TRY(itl_terms_build(&s->terms, &s->history, &request, error));

    /* The pool melts all that lies between the surface and its bottom. */
    const bool has_pool = s->model && gives_heat(v);
    const double plate = s->options[ISITL_STEPPER_OPTION_PREHEAT];
    const double top = plate + itl_terms_sample(&s->terms, place, 0).rise;
    const double bottom =
        has_pool ? plate + itl_terms_sample(&s->terms, place, cold_depth(s, pass)).rise : top;
    const double preheat = fmin((top + bottom) / 2, s->solidus);

    double sizes[ISITL_TRACK_SIZES] = {[ISITL_KEYHOLE] = NAN};
    const int32_t flags = (has_pool ? find_pool(s, pass, distance, preheat, sizes) : 0) |
                          (top >= s->solidus ? ISITL_STEP_FLAG_MOLTEN : 0) |
                          (s->history.coarsened ? ISITL_STEP_FLAG_COARSENED : 0);
    const double found[ITL_STEP_RESULTS] = {
        [ISITL_STEP_RESULT_LAYER] = s->layer + (s->vector_count && v->z != s->z),
        [ISITL_STEP_RESULT_VECTOR] = (double)s->vector_count,
        [ISITL_STEP_RESULT_TIME] = time,
        [ISITL_STEP_RESULT_X] = place[0],
        [ISITL_STEP_RESULT_Y] = place[1],
        [ISITL_STEP_RESULT_Z] = v->z,
        [ISITL_STEP_RESULT_POWER] = v->power,
        [ISITL_STEP_RESULT_SPEED] = pass->length > 0 ? v->speed : 0,
        [ISITL_STEP_RESULT_ABSORPTANCE] = pass->absorptance,
        [ISITL_STEP_RESULT_PREHEAT] = preheat,
        [ISITL_STEP_RESULT_LENGTH] = sizes[ISITL_LENGTH],
        [ISITL_STEP_RESULT_WIDTH] = sizes[ISITL_WIDTH],
        [ISITL_STEP_RESULT_DEPTH] = sizes[ISITL_DEPTH],
        [ISITL_STEP_RESULT_KEYHOLE_DEPTH] = sizes[ISITL_KEYHOLE],
        [ISITL_STEP_RESULT_FLAGS] = flags};
    memcpy(results, found, sizeof found);
    return ISITL_OK;
}

void itl_stepper_commit(isitl_stepper *s, const itl_pass *pass)
{
    s->layer += s->vector_count && pass->vector.z != s->z;
    s->z = pass->vector.z;
    s->vector_count++;
    s->time = pass->segment.end;
    if (!gives_heat(&pass->vector))
        return;
    s->last = pass->segment;
    s->stroke = (itl_stroke){pass->stroke.length + pass->length, pass->stroke.onset};
    itl_heat_history_add(&s->history, &pass->segment);
    /* The next vector may continue the stroke, and must then be able to leave its own heat out. */
    itl_pass next = *pass;
    next.segment.start = s->time;
    itl_heat_history_compress(&s->history, s->time,
                              fmin(s->time - ITL_RECENT_AGE, own_heat_start(s, &next, s->time)));
}
