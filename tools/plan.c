#include "plan.h"
#include "settings.h"

const char *const regime_names[] = {"lack_of_fusion", "keyholing", "balling", "marginal", "safe"};

/* VALUE, or FIRST:LAST, to which a map's axes may add :COUNT. */
static outcome read_range(app *a, int32_t setting, const char *given, int *count)
{
    char copy[256], *rest = copy;
    double ends[2], steps = 0;
    snprintf(copy, sizeof copy, "%s", given);
    const char *first = strsep(&rest, ":"), *last = rest ? strsep(&rest, ":") : first;
    TRY(parse_setting(a, setting, first, &ends[0]));
    TRY(parse_setting(a, setting, last, &ends[1]));
    TRY(rest ? parse_quantity(a, given, rest, "", &steps) : DONE);
    if (rest && (!count || steps != floor(steps) || steps < 2 || steps > ISITL_MAX_MAP_SIDE))
        return MISUSE(
            a, "%s: a range is FIRST:LAST, and a map's power or speed may add :COUNT, from 2 to %d",
            given, ISITL_MAX_MAP_SIDE);
    if (count && (rest || ends[0] == ends[1]))
        *count = ends[0] == ends[1] ? 1 : (int)steps;
    CALL(isitl_planner_set_range(a->planner, setting, ends[0], ends[1], &a->error));
    return DONE;
}

outcome make_planner(app *a, int *counts)
{
    static const char *const criteria[][2] = {
        {"hatch", "m"}, {"layer", "m"}, {"keyhole-limit", ""}, {"balling-limit", ""}, {"risk", ""}};
    const char *texts[ISITL_MAX_SETTINGS];
    CALL(isitl_model_load(a->context, a->operands[0], &a->model, &a->error));
    CALL(isitl_planner_create(a->model, &a->planner, &a->error));
    for (int criterion = 0; criterion <= ISITL_RISK; criterion++) {
        double value = NAN;
        TRY(option_quantity(a, criteria[criterion][0], criteria[criterion][1], &value));
        if (option_text(a, criteria[criterion][0]))
            CALL(isitl_planner_set(a->planner, criterion, value, &a->error));
    }
    TRY(option_settings(a, texts));
    for (int32_t i = 0; i < isitl_model_setting_count(a->model); i++) {
        const bool speed = i == isitl_model_find_setting(a->model, "speed"),
                   axis = counts && (speed || i == isitl_model_find_setting(a->model, "power"));
        TRY(texts[i] ? read_range(a, i, texts[i], axis ? &counts[speed] : NULL) : DONE);
    }
    return DONE;
}

outcome outcome_of(isitl_status status)
{
    return status == ISITL_OK ? DONE : status == ISITL_ERROR_ARGUMENT ? MISUSED : FAILED;
}

void name_result(int result, char *name, size_t size)
{
    static const char *const others[] = {"regime", "widest_hatch_m", "build_rate_m3_per_s",
                                         "extrapolated"};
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
           : result == ISITL_PLAN_EXTRAPOLATED ? json_boolean(value > 0)
                                               : number(value);
}
