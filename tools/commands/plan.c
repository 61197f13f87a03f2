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

outcome make_planner(app *a, int *counts)
{
    static const char *const criteria[][2] = {
        {"hatch", "m"}, {"layer", "m"}, {"keyhole-limit", ""}, {"balling-limit", ""}, {"risk", ""}};
    const char *texts[ISITL_MAX_SETTINGS];
    TRY(load_model(a, false, &a->model));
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
