#include "scan/timeline.h"

#include "formats/text/number.h"
#include "scan/hatched_area.h"

double itl_layer_thickness(const isitl_scan *scan, size_t layer)
{
    const isitl_path *path = scan->path;
    const double given = scan->options[ISITL_SCAN_OPTION_THICKNESS];
    if (!isnan(given) || path->layer_count < 2)
        return given;
    const size_t upper = ITL_MAX(layer, 1);
    return path->layers[upper].z - path->layers[upper - 1].z;
}

static double assumed_delay(const isitl_scan *scan, size_t layer, size_t index)
{
    const isitl_path *path = scan->path;
    const double *options = scan->options;
    size_t recoatings = 0;
    while (path->layers[layer - recoatings].first == index)
        recoatings++;
    const double jump = itl_distance(path->vectors[index - 1].to, path->vectors[index].from);
    if (!recoatings && jump <= ITL_SAME_PLACE)
        return 0;
    return fmax(
        (double)recoatings * options[ISITL_SCAN_OPTION_RECOAT],
        fmax(options[ISITL_SCAN_OPTION_TURN], jump / options[ISITL_SCAN_OPTION_JUMP_SPEED]));
}

static isitl_status complete(const isitl_scan *scan, size_t layer, size_t index, itl_vector *v,
                             isitl_error *error)
{
    static const itl_setting_id settings[] = {ITL_SETTING_POWER, ITL_SETTING_SPEED,
                                              ITL_SETTING_SPOT};
    *v = scan->path->vectors[index];
    double *values[] = {&v->power, &v->speed, &v->spot};
    for (size_t i = 0; i < ITL_LENGTH(settings); i++) {
        const bool is_factor = values[i] == &v->power && scan->path->has_power_factors;
        const double given = itl_scan_setting(scan, settings[i]);
        if (isnan(*values[i]))
            *values[i] = given;
        else if (is_factor)
            *values[i] *= given;
        if (isnan(*values[i]) && (values[i] != &v->speed || itl_vector_length(v) > 0))
            return ITL_FAIL(
                error, ISITL_ERROR_ARGUMENT, "the path gives %s %s, so give the %s as an option",
                is_factor ? "only a factor on the" : "no", itl_known_settings[settings[i]].name,
                itl_known_settings[settings[i]].name);
    }
    if (isnan(v->delay))
        v->delay = index ? assumed_delay(scan, layer, index) : 0;
    return itl_vector_check(v, error);
}

isitl_status itl_timeline_vector(const isitl_scan *scan, size_t layer, size_t index,
                                 itl_vector *vector, isitl_error *error)
{
    ITL_TRY_IN(complete(scan, layer, index, vector, error), error, "vector %zu, in layer %zu",
               index, layer);
    return ISITL_OK;
}

static bool uses_scaling_law(const isitl_scan *scan)
{
    const isitl_model *model = scan->stepper.model;
    return isnan(scan->options[ISITL_SCAN_OPTION_ABSORPTIVITY]) && !(model && model->any_alloy) &&
           scan->stepper.places[ITL_SETTING_ABSORPTIVITY] < 0;
}

/* A beam at rest counts as one that crosses its own diameter in that time. */
static isitl_status apply_scaling_law(isitl_scan *scan, const itl_vector *v, isitl_error *error)
{
    const double duration = itl_vector_duration(v);
    if (!(v->power > 0 && duration > 0))
        return ISITL_OK;
    const double speed =
        itl_vector_length(v) > 0 ? v->speed : itl_clamp(v->spot / duration, 1e-3, 30);
    ITL_TRY(isitl_simulation_set(scan->simulation, ISITL_POWER, v->power, error));
    ITL_TRY(isitl_simulation_set(scan->simulation, ISITL_SPEED, speed, error));
    ITL_TRY(isitl_simulation_set(scan->simulation, ISITL_SPOT, v->spot, error));
    scan->stepper.options[ISITL_STEPPER_OPTION_ABSORPTIVITY] =
        isitl_simulation_get(scan->simulation, ISITL_ABSORPTIVITY);
    return ISITL_OK;
}

static bool powder_follows_layers(const isitl_scan *scan)
{
    const int32_t powder = scan->stepper.places[ITL_SETTING_POWDER];
    return powder >= 0 && powder < isitl_model_full_input_count(scan->stepper.model) &&
           !scan->powder_is_given && !isnan(itl_layer_thickness(scan, 0));
}

isitl_status itl_timeline_prepare(isitl_scan *scan, size_t layer, const itl_vector *vector,
                                  itl_pass *pass, isitl_error *error)
{
    if (uses_scaling_law(scan))
        ITL_TRY(apply_scaling_law(scan, vector, error));
    if (powder_follows_layers(scan))
        scan->stepper.inputs[scan->stepper.places[ITL_SETTING_POWDER]] =
            itl_layer_thickness(scan, layer);
    return itl_stepper_prepare(&scan->stepper, vector, pass, error);
}

/* How far a vector's stroke goes on after it, as far as that matters to its pools. */
static double length_ahead(const itl_timeline *t, size_t index, double spot)
{
    const itl_segment *s = t->segments + index, *end = t->segments + ITL_MIN(t->end, index + 256);
    double ahead = 0;
    for (; s + 1 < end && ahead < 10 * spot && itl_segments_join(s, s + 1); s++)
        ahead += itl_segment_speed(s + 1) * (s[1].end - s[1].start);
    return ahead;
}

isitl_status itl_timeline_pass(const itl_timeline *timeline, size_t layer, size_t index,
                               itl_pass *pass, isitl_error *error)
{
    itl_vector vector;
    ITL_TRY(itl_timeline_vector(timeline->scan, layer, index, &vector, error));
    ITL_TRY_IN(itl_timeline_prepare(timeline->scan, layer, &vector, pass, error), error,
               "vector %zu, in layer %zu", index, layer);
    pass->ahead = length_ahead(timeline, index, vector.spot);
    return ISITL_OK;
}

static isitl_status set_medium(isitl_scan *scan, isitl_error *error)
{
    const double *options = scan->options;
    double *own = scan->stepper.options;
    ITL_TRY(isitl_simulation_set(scan->simulation, ISITL_PREHEAT,
                                 options[ISITL_SCAN_OPTION_PREHEAT], error));
    if (isnan(options[ISITL_SCAN_OPTION_CONDUCTIVITY]))
        own[ISITL_STEPPER_OPTION_CONDUCTIVITY] =
            isitl_simulation_get(scan->simulation, ISITL_CONDUCTIVITY);
    if (isnan(options[ISITL_SCAN_OPTION_HEAT_CAPACITY]))
        own[ISITL_STEPPER_OPTION_HEAT_CAPACITY] =
            isitl_simulation_get(scan->simulation, ISITL_HEAT_CAPACITY);
    return ISITL_OK;
}

/* `range` is that of the vectors' absorptances. */
static void note_absorptance(const isitl_scan *scan, const double range[2])
{
    char low[ITL_NUMBER_TEXT], high[ITL_NUMBER_TEXT];
    itl_number_text(range[0], 3, low);
    itl_number_text(range[1], 3, high);
    const bool varies = strcmp(low, high) != 0, law = uses_scaling_law(scan);
    const bool models = !isnan(itl_stepper_constant(&scan->stepper, ITL_SETTING_ABSORPTIVITY));
    itl_note(scan->arena.context, law ? ISITL_NOTE_WARNING : ISITL_NOTE_READING,
             "the net absorptance is %s%s%s, %s", low, varies ? " to " : "", varies ? high : "",
             law      ? "by the conduction solver's scaling law, since no absorptivity is given"
             : models ? "as in the model's runs"
             : isnan(scan->options[ISITL_SCAN_OPTION_ABSORPTIVITY]) ? "as the model predicts"
                                                                    : "as given");
}

static void note_assumptions(const itl_timeline *t)
{
    const isitl_scan *scan = t->scan;
    const isitl_context *context = scan->arena.context;
    const double *options = scan->options;
    bool untimed = false;
    for (size_t i = 1; i < t->end; i++)
        untimed |= isnan(scan->path->vectors[i].delay);
    if (untimed)
        itl_note(context, ISITL_NOTE_WARNING,
                 "where the path gives no delay, a jump is taken at %g m/s and lasts at least %g "
                 "ms, and recoating takes %g s",
                 options[ISITL_SCAN_OPTION_JUMP_SPEED], 1e3 * options[ISITL_SCAN_OPTION_TURN],
                 options[ISITL_SCAN_OPTION_RECOAT]);
    if (powder_follows_layers(scan))
        itl_note(context, ISITL_NOTE_WARNING, "the powder is taken to be as thick as each layer");
    for (int i = ISITL_SCAN_OPTION_POWER; i <= ISITL_SCAN_OPTION_SPOT; i++) {
        bool used = isnan(options[i]) || (!i && scan->path->has_power_factors);
        for (size_t k = 0; k < t->end && !used; k++)
            used = isnan(scan->path->vectors[k].values[ISITL_VECTOR_VALUE_POWER + i]);
        if (!used)
            itl_note(context, ISITL_NOTE_WARNING,
                     "the path gives every vector's %s, so that option is not used",
                     (const char *[]){"power", "speed", "spot"}[i]);
    }
}

static isitl_status choose_layers(isitl_scan *scan, itl_timeline *t, isitl_error *error)
{
    const isitl_path *path = scan->path;
    const double last = scan->options[ISITL_SCAN_OPTION_LAST_LAYER];
    *t = (itl_timeline){scan, (size_t)scan->options[ISITL_SCAN_OPTION_FIRST_LAYER],
                        isnan(last) ? path->layer_count : (size_t)last + 1};
    if (t->first_layer < t->end_layer) {
        t->first = path->layers[t->first_layer].first;
        t->end = itl_layer_end(path, t->end_layer - 1);
    }
    return t->first < t->end
               ? ISITL_OK
               : ITL_FAIL(error, ISITL_ERROR_DATA, "layers %zu to %lld of the path mark nothing",
                          t->first_layer, (long long)t->end_layer - 1);
}

/* Of the single tracks, weighted by energy. It is of the whole path, so that a layer's results do
 * not depend on which are chosen. A vector that cannot be scanned is left out. */
static double usual_depth(isitl_scan *scan)
{
    isitl_stepper *stepper = &scan->stepper;
    const bool is_needed = isnan(stepper->options[ISITL_STEPPER_OPTION_SOURCE_DEPTH]);
    double energy = 0, weighted = 0;
    for (size_t layer = 0, i = 0; is_needed && layer < scan->path->layer_count; layer++)
        for (; i < itl_layer_end(scan->path, layer); i++) {
            itl_vector vector;
            itl_pass pass;
            if (itl_timeline_vector(scan, layer, i, &vector, nullptr) ||
                itl_timeline_prepare(scan, layer, &vector, &pass, nullptr))
                continue;
            const double own = pass.segment.power * itl_vector_duration(&vector);
            energy += own;
            weighted += own * itl_pass_bottom(stepper, &pass, &stepper->curve);
        }
    return fmax(weighted / energy, 1e-9);
}

isitl_status itl_timeline_build(isitl_scan *scan, itl_timeline *t, itl_arena *arena,
                                isitl_error *error)
{
    ITL_TRY(choose_layers(scan, t, error));
    ITL_TRY(set_medium(scan, error));
    ITL_NEW(t->segments, t->end, arena, error);
    ITL_NEW(t->hatches, t->end_layer, arena, error);
    isitl_stepper_reset(&scan->stepper);
    double absorptances[] = {INFINITY, 0};
    for (size_t layer = 0, i = 0; layer < t->end_layer; layer++) {
        const size_t first = i;
        for (; i < itl_layer_end(scan->path, layer); i++) {
            itl_pass pass;
            ITL_TRY(itl_timeline_pass(t, layer, i, &pass, error));
            t->segments[i] = pass.segment;
            scan->stepper.time = pass.segment.end;
            if (i >= t->first && pass.absorptance > 0) {
                absorptances[0] = fmin(absorptances[0], pass.absorptance);
                absorptances[1] = fmax(absorptances[1], pass.absorptance);
            }
        }
        if (i > first)
            ITL_TRY(
                itl_find_hatch(t->segments + first, i - first, &t->hatches[layer], arena, error));
    }
    isitl_stepper_reset(&scan->stepper);
    if (absorptances[1] == 0)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "no vector has both a power and a duration");
    scan->stepper.usual_depth = usual_depth(scan);
    if (!scan->has_noted) {
        note_absorptance(scan, absorptances);
        note_assumptions(t);
    }
    scan->has_noted = true;
    return ISITL_OK;
}
