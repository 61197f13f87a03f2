#include "commands/plan.h"
#include "settings.h"

const char *const regime_names[] = {"lack_of_fusion", "keyholing", "balling", "marginal", "safe"};

/* VALUE, or FIRST:LAST, to which a map's axes may add :COUNT. */
static outcome read_range(app *a, int32_t setting, const char *given, int *count)
{
    double ends[2];
    int steps;
    TRY(parse_range(a, isitl_model_setting_name(a->model, setting), given,
                    isitl_model_setting_unit(a->model, setting), ends,
                    count ? ISITL_MAX_MAP_SIDE : 0, &steps));
    for (int end = 0; end < 2; end++)
        CALL(isitl_model_check_setting(a->model, setting, ends[end], &a->error));
    if (count && (steps || ends[0] == ends[1]))
        *count = ends[0] == ends[1] ? 1 : steps;
    CALL(isitl_planner_set_range(a->planner, setting, ends[0], ends[1], &a->error));
    return DONE;
}

static outcome read_criterion(app *a, isitl_criterion criterion, const char *name, const char *unit)
{
    const char *given = option_text(a, name);
    double ends[2];
    int steps;
    if (given && criterion <= ISITL_LAYER && !strcmp(a->command->name, "solve") &&
        strchr(given, ':')) {
        TRY(parse_range(a, name, given, unit, ends, 0, &steps));
        CALL(isitl_planner_set_part_range(a->planner, criterion, ends[0], ends[1], &a->error));
    } else if (given) {
        TRY(option_quantity(a, name, unit, ends));
        CALL(isitl_planner_set(a->planner, criterion, ends[0], &a->error));
    }
    return DONE;
}

outcome open_planner(app *a)
{
    static const char *const criteria[][2] = {
        {"hatch", "m"}, {"layer", "m"},      {"keyhole-limit", ""},  {"balling-limit", ""},
        {"risk", ""},   {"rotation", "rad"}, {"vector-length", "m"}, {"turn", "s"}};
    TRY(load_model(a, false, &a->model));
    CALL(isitl_planner_create(a->model, &a->planner, &a->error));
    for (int criterion = 0; criterion <= ISITL_CRITERION_TURN; criterion++)
        TRY(read_criterion(a, criterion, criteria[criterion][0], criteria[criterion][1]));
    return DONE;
}

void note_assumptions(const app *a, bool has_hatch, bool has_layer, bool has_preheat)
{
    const isitl_planner *p = a->planner;
    const double degrees = isitl_planner_get(p, ISITL_CRITERION_ROTATION) * 180 / M_PI;
    if (!has_layer)
        note("with no --layer, lack of fusion is not judged, and nothing is called safe");
    else if (!has_hatch)
        note("with no --hatch, the verdict is on a single track");
    else if (isitl_model_input_count(a->model) == isitl_model_full_input_count(a->model))
        note("assumed: %.4g degrees between layers, and no heat from earlier tracks", degrees);
    else
        note("assumed: %.4g degrees between layers, %.4g mm vectors, %.4g ms turns%s", degrees,
             1e3 * isitl_planner_get(p, ISITL_CRITERION_VECTOR_LENGTH),
             1e3 * isitl_planner_get(p, ISITL_CRITERION_TURN),
             has_preheat ? "" : ", and a plate at 80 C");
}

outcome make_planner(app *a, int *counts)
{
    const char *texts[ISITL_MAX_SETTINGS];
    TRY(open_planner(a));
    TRY(option_settings(a, texts));
    for (int32_t i = 0; i < isitl_model_setting_count(a->model); i++) {
        const bool speed = i == isitl_model_find_setting(a->model, "speed"),
                   axis = counts && (speed || i == isitl_model_find_setting(a->model, "power"));
        TRY(texts[i] ? read_range(a, i, texts[i], axis ? &counts[speed] : NULL) : DONE);
    }
    return DONE;
}

void name_result(int result, char *name, size_t size)
{
    static const char *const others[] = {
        "regime",  "widest_hatch_m",       "build_rate_m3_per_s", "extrapolated",  "hatch_m",
        "layer_m", "hatch_preheat_K",      "hatch_width_m",       "hatch_depth_m", "unfused_share",
        "mode",    "porous_speed_m_per_s", "excess_energy",       "slenderness"};
    static const char *const ends[] = {"", "_low", "_high"};
    if (result < ISITL_PLAN_RISKS)
        snprintf(name, size, "%s%s_m", size_names[result % ISITL_TRACK_SIZES],
                 ends[result / ISITL_TRACK_SIZES]);
    else if (result < ISITL_PLAN_REGIME)
        snprintf(name, size, "%s_risk", regime_names[result - ISITL_PLAN_RISKS]);
    else
        snprintf(name, size, "%s", others[result - ISITL_PLAN_REGIME]);
}

json_t *result_value(int result, double value)
{
    return result == ISITL_PLAN_REGIME         ? json_string(regime_names[(int)value])
           : result == ISITL_PLAN_KEYHOLE_MODE ? json_string(value > 0 ? "keyhole" : "conduction")
           : result == ISITL_PLAN_EXTRAPOLATED ? json_boolean(value > 0)
                                               : number(value);
}
