/* The planner's options, and its maps. */
#include "planning/planner.h"

#include "surrogate/calibration/tracks.h"

enum {
    ROWS_AT_ONCE = 16 /* between reports of progress */
};

static const struct {
    const char *name, *unit;
    double usual, low, high;
} criteria[ITL_CRITERIA] = {{"hatch", " m", 0},
                            {"layer", " m", NAN},
                            {"keyhole limit", "", 1.5, 0.01, 100},
                            {"balling limit", "", 16, 0.1, 1e6},
                            {"risk", "", 0.25, 1e-6, 0.5},
                            {"rotation", " rad", 67 * M_PI / 180, -2 * M_PI, 2 * M_PI},
                            {"vector length", " m", 5e-3, 1e-4, 1},
                            {"turn", " s", 0.5e-3, 0, 0.1}};

static double normal_quantile(double probability)
{
    double low = -10, high = 10;
    for (int halving = 0; halving < 50; halving++)
        *(itl_normal_below((low + high) / 2) > probability ? &high : &low) = (low + high) / 2;
    return low;
}

isitl_status isitl_planner_create(const isitl_model *model, isitl_planner **planner,
                                  isitl_error *error)
{
    ITL_REQUIRE(planner, error);
    *planner = NULL;
    ITL_REQUIRE(model, error);
    ITL_TRY(itl_require_estimates(model, "planning", error));
    isitl_planner *made = itl_handle_create(model->arena.context, sizeof *made);
    if (!made)
        return ITL_OUT_OF_MEMORY(error);
    made->model = model;
    made->level = isitl_model_melt_level(model);
    made->power = isitl_model_find_setting(model, "power");
    made->speed = isitl_model_find_setting(model, "speed");
    made->powder = isitl_model_find_setting(model, "powder");
    for (int i = 0; i < ITL_CRITERIA; i++)
        made->criteria[i] = criteria[i].usual;
    for (int i = 0; i < ISITL_MAX_INPUTS; i++)
        made->ranges[i][0] = made->ranges[i][1] = NAN;
    made->part_ranges[ISITL_HATCH][0] = made->part_ranges[ISITL_LAYER][0] = NAN;
    made->safe_margin = normal_quantile(made->criteria[ISITL_RISK]);
    itl_overlap_init(&made->overlap, made->criteria[ISITL_CRITERION_ROTATION]);
    ITL_HAND_OVER(made, itl_planner_learn(made, error), planner, error);
}

void isitl_planner_destroy(isitl_planner *planner)
{
    if (planner)
        itl_arena_free(&planner->arena);
}

isitl_status isitl_planner_set(isitl_planner *planner, isitl_criterion criterion, double value,
                               isitl_error *error)
{
    ITL_REQUIRE(planner && (uint32_t)criterion < ITL_CRITERIA, error);
    const char *unit = criteria[criterion].unit;
    if (criterion <= ISITL_LAYER)
        ITL_TRY(itl_check_spacing(criteria[criterion].name, value, error));
    else if (!(value >= criteria[criterion].low && value <= criteria[criterion].high))
        return ITL_FAIL(
            error, ISITL_ERROR_DATA, "a %s of %g%s cannot be right (expected %g to %g%s)%s",
            criteria[criterion].name, value, unit, criteria[criterion].low,
            criteria[criterion].high, unit, *unit ? "; a bare number is SI, so give its unit" : "");
    planner->criteria[criterion] = value;
    planner->has_limit[ISITL_KEYHOLING] |= criterion == ISITL_KEYHOLE_LIMIT;
    planner->has_limit[ISITL_BALLING] |= criterion == ISITL_BALLING_LIMIT;
    planner->safe_margin = normal_quantile(planner->criteria[ISITL_RISK]);
    if (criterion <= ISITL_LAYER)
        planner->part_ranges[criterion][0] = NAN;
    if (criterion == ISITL_CRITERION_ROTATION)
        itl_overlap_init(&planner->overlap, value);
    /* The outcomes are taken to be of parts that were hatched in the same way. */
    return criterion > ISITL_RISK ? itl_planner_learn(planner, error) : ISITL_OK;
}

isitl_status isitl_planner_set_part_range(isitl_planner *planner, isitl_criterion criterion,
                                          double low, double high, isitl_error *error)
{
    ITL_REQUIRE(planner && (uint32_t)criterion <= ISITL_LAYER, error);
    ITL_TRY(itl_check_spacing(criteria[criterion].name, low, error));
    ITL_TRY(itl_check_spacing(criteria[criterion].name, high, error));
    if (!(low > 0 && high > 0))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "a range of the %s must lie above 0",
                        criteria[criterion].name);
    planner->criteria[criterion] = planner->part_ranges[criterion][0] = fmin(low, high);
    planner->part_ranges[criterion][1] = fmax(low, high);
    return ISITL_OK;
}

double isitl_planner_get(const isitl_planner *planner, isitl_criterion criterion)
{
    return planner && (uint32_t)criterion < ITL_CRITERIA ? planner->criteria[criterion] : NAN;
}

isitl_status isitl_planner_set_range(isitl_planner *planner, int32_t setting, double low,
                                     double high, isitl_error *error)
{
    ITL_REQUIRE(planner, error);
    ITL_TRY(isitl_model_check_setting(planner->model, setting, low, error));
    ITL_TRY(isitl_model_check_setting(planner->model, setting, high, error));
    const bool free = setting < isitl_model_input_count(planner->model);
    if (setting < isitl_model_full_input_count(planner->model)) {
        if (!free && low != high)
            return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "give one %s, not a range of them",
                            isitl_model_setting_name(planner->model, setting));
        planner->ranges[setting][0] = fmin(low, high);
        planner->ranges[setting][1] = fmax(low, high);
    }
    return ISITL_OK;
}

double isitl_planner_range(const isitl_planner *planner, int32_t setting, int32_t end)
{
    return planner && (uint32_t)setting < ISITL_MAX_INPUTS && (uint32_t)end < 2
               ? planner->ranges[setting][end]
               : NAN;
}

isitl_status itl_planner_ranges(const isitl_planner *planner, double ranges[][2],
                                isitl_error *error)
{
    const isitl_model *model = planner->model;
    const double layer = planner->criteria[ISITL_LAYER];
    memcpy(ranges, planner->ranges, sizeof planner->ranges);
    for (int32_t i = 0; i < isitl_model_full_input_count(model); i++) {
        if (!isnan(ranges[i][0]))
            continue;
        if (i == planner->power || i == planner->speed) {
            isitl_model_setting_range(model, i, ranges[i]);
            continue;
        }
        const double value = ranges[i][0] = ranges[i][1] =
            i == planner->powder && !isnan(layer) ? layer : isitl_model_setting_default(model, i);
        if (isnan(value))
            return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                            "%s is missing, and is an input of the model",
                            isitl_model_setting_name(model, i));
        ITL_TRY_IN(isitl_model_check_setting(model, i, value, error), error,
                   "the powder is as thick as the layer unless it is given");
    }
    return ISITL_OK;
}

typedef struct {
    const isitl_planner *planner;
    double ranges[ISITL_MAX_INPUTS][2];
    int32_t powers, speeds, first_row;
    double *inputs, *results;
} map;

static void map_row(void *job, int32_t index)
{
    const map *m = job;
    const itl_description *d = m->planner->model->description;
    const int32_t row = m->first_row + index;
    const size_t required = isitl_model_input_count(m->planner->model);
    for (int32_t column = 0; column < m->powers; column++) {
        const size_t place = (size_t)row * m->powers + column;
        double inputs[ISITL_MAX_INPUTS], point[ISITL_MAX_INPUTS];
        for (int32_t i = 0; i < d->input_count; i++) {
            const double share = i == m->planner->power ? column / fmax(m->powers - 1, 1)
                                                        : row / fmax(m->speeds - 1, 1);
            inputs[i] = fmin(m->ranges[i][0] + share * (m->ranges[i][1] - m->ranges[i][0]),
                             m->ranges[i][1]);
            point[i] = itl_normalise(&d->settings[i], inputs[i]);
        }
        memcpy(m->inputs + place * required, inputs, required * sizeof *inputs);
        const itl_trial part = itl_planner_part(m->planner, point);
        double results[ITL_PLAN_RESULTS];
        itl_planner_assess(m->planner, &part, results);
        memcpy(m->results + place * ISITL_PLAN_RESULTS, results,
               ISITL_PLAN_RESULTS * sizeof *results);
    }
}

isitl_status isitl_planner_map(const isitl_planner *planner, int32_t powers, int32_t speeds,
                               double *inputs, double *results, isitl_error *error)
{
    ITL_REQUIRE(planner && inputs && results, error);
    ITL_REQUIRE(powers >= 1 && powers <= ISITL_MAX_MAP_SIDE, error);
    ITL_REQUIRE(speeds >= 1 && speeds <= ISITL_MAX_MAP_SIDE, error);
    const uint32_t count = isitl_model_input_count(planner->model);
    if ((uint32_t)planner->power >= count || (uint32_t)planner->speed >= count)
        return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                        "a map needs a model with both power and speed among its inputs");
    if (!isnan(planner->part_ranges[ISITL_HATCH][0]) ||
        !isnan(planner->part_ranges[ISITL_LAYER][0]))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "a map is at one hatch and one layer, not a range of them");
    map m = {planner, .powers = powers, .speeds = speeds, .inputs = inputs, .results = results};
    ITL_TRY(itl_planner_ranges(planner, m.ranges, error));
    for (int32_t i = 0; i < (int32_t)count; i++)
        if (m.ranges[i][0] < m.ranges[i][1] && i != planner->power && i != planner->speed)
            return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "a map is at one %s, not a range of them",
                            isitl_model_setting_name(planner->model, i));
    for (; m.first_row < speeds; m.first_row += ROWS_AT_ONCE) {
        ITL_TRY(
            itl_progress(planner->arena.context, "mapping", (double)m.first_row / speeds, error));
        itl_parallel_for(planner->arena.context, ITL_MIN(ROWS_AT_ONCE, speeds - m.first_row),
                         map_row, &m);
    }
    return itl_progress(planner->arena.context, "mapping", 1, error);
}
