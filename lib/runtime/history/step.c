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
    return first->power > 0 && second->power > 0 && second->start - first->end <= no_delay &&
           itl_distance(end, second->from) <= ITL_SAME_PLACE;
}

double itl_stepper_constant(const isitl_stepper *s, itl_setting_id setting)
{
    const int32_t place = s->places[setting];
    return place >= isitl_model_full_input_count(s->model)
               ? isitl_model_setting_default(s->model, place)
               : NAN;
}

itl_medium itl_stepper_medium(const isitl_stepper *s)
{
    const double *options = s->options, capacity = options[ISITL_STEPPER_OPTION_HEAT_CAPACITY];
    const double given = options[ISITL_STEPPER_OPTION_SOURCE_DEPTH];
    const double depth = isnan(given) ? ITL_SOURCE_OVER_POOL_DEPTH * s->usual_depth : given;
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
    const int32_t count = isitl_model_full_input_count(s->model);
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
        const double own = itl_net_absorptance(s->model, pass->inputs);
        const double given = s->options[ISITL_STEPPER_OPTION_ABSORPTIVITY];
        const bool overrides = !isnan(given) && s->places[ITL_SETTING_ABSORPTIVITY] < 0;
        pass->absorptance = overrides || isnan(own) ? given : own;
        if (isnan(s->options[ISITL_STEPPER_OPTION_SOURCE_DEPTH]) && s->usual_depth == 0) {
            s->usual_depth = fmax(itl_pass_bottom(s, pass, &s->curve), 1e-9);
            s->history.medium = itl_stepper_medium(s);
        }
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
static double own_heat_start(const itl_medium *medium, const itl_pass *pass, double time)
{
    const double speed = itl_segment_speed(&pass->segment);
    if (!(speed > 0))
        return pass->stroke.onset;
    const double outrun = (32 * medium->diffusivity / speed + pass->vector.spot) / speed;
    return fmin(fmax(time - outrun, pass->stroke.onset), pass->segment.start);
}

/* Scales a steady pool to one near an end of its stroke. A section's area is taken as proportional
 * to the heat that reaches it. That comes from a length of track about as long as the section's
 * radius, part of which may lie before the stroke's start or after its end. A pool runs on a
 * little after the beam goes off, so the end counts as an eighth of a spot later. */
static void taper(const itl_pass *pass, double distance, double sizes[ISITL_TRACK_SIZES])
{
    const double spot = pass->vector.spot;
    const double behind = pass->stroke.length + (pass->length > 0 ? distance : spot / 2);
    const double ahead =
        pass->ahead + (pass->length > 0 ? pass->length - distance + spot / 8 : spot / 2);
    const double reach = sqrt(itl_square(spot / 4) + sizes[ISITL_WIDTH] * sizes[ISITL_DEPTH] / 4);
    sizes[ISITL_LENGTH] = fmin(sizes[ISITL_LENGTH], behind + fmin(behind, spot / 2));
    if (ITL_MIN(behind, ahead) > 6 * reach)
        return;
    const double share = itl_normal_below(behind / reach) - itl_normal_below(-ahead / reach);
    for (int size = ISITL_WIDTH; size < ISITL_TRACK_SIZES; size++)
        sizes[size] *= sqrt(share);
}

double itl_highest_preheat(const isitl_stepper *s)
{
    return fmax(s->model->description->settings[s->places[ITL_SETTING_PREHEAT]].high,
                s->options[ISITL_STEPPER_OPTION_PREHEAT]);
}

void itl_pass_point(const isitl_stepper *s, const itl_pass *pass, double preheat,
                    double point[ISITL_MAX_INPUTS])
{
    const int32_t place = s->places[ITL_SETTING_PREHEAT];
    memcpy(point, pass->point, sizeof pass->point);
    point[place] = itl_normalise(&s->model->description->settings[place],
                                 fmin(preheat, itl_highest_preheat(s)));
}

void itl_steady_sizes(const isitl_model *model, const double *point,
                      double sizes[ISITL_TRACK_SIZES])
{
    itl_estimate estimate;
    itl_model_estimate(model, point, &estimate);
    itl_estimate_sizes(model, &estimate, isitl_model_melt_level(model), sizes);
}

void itl_curve_sizes(const isitl_stepper *s, const itl_pass *pass, double preheat,
                     itl_pool_curve *curve, double sizes[ISITL_TRACK_SIZES])
{
    if (itl_squared_distance(curve->point, pass->point, ISITL_MAX_INPUTS) != 0) {
        memcpy(curve->point, pass->point, sizeof curve->point);
        memset(curve->known, 0, sizeof curve->known);
    }
    const double plate = s->options[ISITL_STEPPER_OPTION_PREHEAT];
    const double interval = (itl_highest_preheat(s) - plate) / ITL_CURVE_INTERVALS;
    const double at = itl_clamp((preheat - plate) / interval, 0, ITL_CURVE_INTERVALS);
    const int below = (int)at, above = below + (at > below);
    for (int node = below; node <= above; node++) {
        if (curve->known[node])
            continue;
        double point[ISITL_MAX_INPUTS];
        itl_pass_point(s, pass, plate + node * interval, point);
        itl_steady_sizes(s->model, point, curve->sizes[node]);
        curve->known[node] = true;
    }
    const double *low = curve->sizes[below], *high = curve->sizes[above];
    for (int size = 0; size < ISITL_TRACK_SIZES; size++)
        sizes[size] = low[size] + (at - below) * (high[size] - low[size]);
}

double itl_pass_bottom(const isitl_stepper *s, const itl_pass *pass, itl_pool_curve *curve)
{
    double sizes[ISITL_TRACK_SIZES] = {0};
    if (s->model && gives_heat(&pass->vector))
        itl_curve_sizes(s, pass, s->options[ISITL_STEPPER_OPTION_PREHEAT], curve, sizes);
    return sizes[ISITL_DEPTH];
}

itl_arrival itl_pass_arrival(const itl_pass *pass, double distance, double bottom)
{
    const itl_vector *v = &pass->vector;
    return (itl_arrival){.distance = distance,
                         .time = pass->segment.start + (pass->length > 0 ? distance / v->speed : 0),
                         .place = {v->from[0] + distance * pass->direction[0],
                                   v->from[1] + distance * pass->direction[1]},
                         .depths = {0, bottom}};
}

isitl_status itl_arrival_terms(const itl_arrival *arrival, const itl_pass *pass,
                               const itl_heat_history *history, itl_terms *terms,
                               isitl_error *error)
{
    const itl_terms_request request = {
        arrival->time, own_heat_start(&history->medium, pass, arrival->time), arrival->place};
    return itl_terms_build(terms, history, &request, error);
}

isitl_status itl_stepper_arrive(isitl_stepper *s, const itl_pass *pass, double distance,
                                itl_arrival *arrival, isitl_error *error)
{
    *arrival = itl_pass_arrival(pass, distance, itl_pass_bottom(s, pass, &s->curve));
    ITL_TRY(itl_arrival_terms(arrival, pass, &s->history, &s->terms, error));
    for (int i = 0; i < 2; i++)
        arrival->rises[i] = itl_terms_sample(&s->terms, arrival->place, arrival->depths[i]).rise;
    return ISITL_OK;
}

void itl_step_results(const isitl_stepper *s, const itl_pass *pass, const itl_arrival *arrival,
                      itl_pool_curve *curve, double results[ITL_STEP_RESULTS])
{
    const itl_vector *v = &pass->vector;
    const double preheat = itl_arrival_preheat(s, arrival);
    const double surface = s->options[ISITL_STEPPER_OPTION_PREHEAT] + arrival->rises[0];
    double sizes[ISITL_TRACK_SIZES] = {[ISITL_KEYHOLE] = NAN};
    int32_t flags = surface >= s->solidus ? ISITL_STEP_FLAG_MOLTEN : 0;
    if (s->model && gives_heat(v)) {
        itl_curve_sizes(s, pass, preheat, curve, sizes);
        taper(pass, arrival->distance, sizes);
        flags |= (preheat > itl_highest_preheat(s) ? ISITL_STEP_FLAG_CAPPED : 0) |
                 (pass->extrapolated ? ISITL_STEP_FLAG_EXTRAPOLATED : 0);
    }
    const double found[ITL_STEP_RESULTS] = {
        [ISITL_STEP_RESULT_TIME] = arrival->time,
        [ISITL_STEP_RESULT_X] = arrival->place[0],
        [ISITL_STEP_RESULT_Y] = arrival->place[1],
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
    s->power = pass->vector.power;
    s->stroke = (itl_stroke){pass->stroke.length + pass->length, pass->stroke.onset};
    itl_heat_history_add(&s->history, &pass->segment);
    /* The next vector may continue the stroke, and must then be able to leave its own heat out. */
    itl_pass next = *pass;
    next.segment.start = s->time;
    itl_heat_history_compress(
        &s->history, s->time,
        fmin(s->time - ITL_RECENT_AGE, own_heat_start(&s->history.medium, &next, s->time)));
}
