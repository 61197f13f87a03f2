/* Solving for settings, by random search with a shrinking radius. Each trial point in the box of
 * the free inputs is first projected by Newton's method onto the settings that give the wanted
 * sizes, and is then scored. Each round draws its trials nearer to the best point so far. */
#include "numerics/algebra.h"
#include "planning/planner.h"
#include "runtime/core/random.h"
#include "surrogate/calibration/tracks.h"

#include <stdio.h>

enum {
    FIRST_TRIALS = 600,
    TRIALS = 60,
    ROUNDS = 24,
    NEWTON_STEPS = 12,
    /* A point has the model's normalised inputs, and here the hatch and the layer in metres. */
    HATCH = ISITL_MAX_INPUTS,
    LAYER,
    DIMENSIONS
};

static const double tolerance = 1e-6; /* relative, of a size */
static const double shrinkage = 0.75; /* of the search radius in each round */
static const double usual_hatches[2] = {20e-6, 400e-6};

typedef struct {
    const isitl_planner *planner;
    double ranges[ISITL_MAX_INPUTS][2], box[DIMENSIONS][2];
    bool powder_follows; /* a layer that is free */
    int32_t inputs, goal_count, goals[ISITL_TRACK_SIZES];
    const double *targets;
    double reached[ISITL_TRACK_SIZES][2]; /* the least and the most of each size that was seen */
    double best[DIMENSIONS], score;
} search;

/* The residuals are logarithms of predicted over wanted size, offset by 0.1 so that they stay
 * finite where a size vanishes. Returns the largest in magnitude. */
static double find_residuals(search *s, const double *point, double *residuals)
{
    itl_estimate estimate;
    double sizes[ISITL_TRACK_SIZES], largest = 0;
    itl_model_estimate(s->planner->model, point, &estimate);
    itl_estimate_sizes(s->planner->model, &estimate, s->planner->level, sizes);
    for (int32_t g = 0; g < s->goal_count; g++) {
        const double size = sizes[s->goals[g]];
        residuals[g] = log((size / s->targets[s->goals[g]] + 0.1) / 1.1);
        largest = fmax(largest, fabs(residuals[g]));
        s->reached[g][0] = fmin(s->reached[g][0], size);
        s->reached[g][1] = fmax(s->reached[g][1], size);
    }
    return largest;
}

/* One Newton step of least norm, with a Jacobian by finite differences. An input that reaches a
 * bound of the box becomes `fixed`. */
static void newton_step(search *s, double *point, const double *residuals, bool *fixed)
{
    double jacobian[ISITL_MAX_INPUTS][ISITL_TRACK_SIZES] = {{0}}, multipliers[ISITL_TRACK_SIZES];
    double normal[ISITL_TRACK_SIZES * ISITL_TRACK_SIZES] = {0};
    for (int32_t i = 0; i < s->inputs; i++) {
        if (fixed[i])
            continue;
        const double kept = point[i], difference_step = kept > s->box[i][0] ? -1e-7 : 1e-7;
        point[i] += difference_step;
        find_residuals(s, point, jacobian[i]);
        point[i] = kept;
        for (int32_t g = 0; g < s->goal_count; g++)
            jacobian[i][g] = (jacobian[i][g] - residuals[g]) / difference_step;
        itl_add_gram(jacobian[i], s->goal_count, 1, 1, normal);
    }
    memcpy(multipliers, residuals, s->goal_count * sizeof *multipliers);
    itl_solve_normal(normal, s->goal_count, multipliers, 1);
    for (int32_t i = 0; i < s->inputs; i++) {
        const double moved =
            point[i] - itl_clamp(itl_dot(jacobian[i], multipliers, s->goal_count), -0.5, 0.5);
        point[i] = itl_clamp(moved, s->box[i][0], s->box[i][1]);
        fixed[i] |= point[i] != moved;
    }
}

static bool meet_targets(search *s, double *point)
{
    bool fixed[ISITL_MAX_INPUTS] = {};
    for (int32_t i = 0; i < s->inputs; i++)
        fixed[i] = s->box[i][0] == s->box[i][1];
    for (int step = 0; step < NEWTON_STEPS && s->goal_count; step++) {
        double residuals[ISITL_TRACK_SIZES];
        if (find_residuals(s, point, residuals) < tolerance)
            return true;
        if (!memchr(fixed, false, s->inputs))
            break;
        newton_step(s, point, residuals, fixed);
    }
    return !s->goal_count;
}

static itl_trial part_at(const search *s, const double *point)
{
    itl_trial part = itl_planner_part(s->planner, point);
    part.hatch = point[HATCH];
    part.layer = point[LAYER] > 0 ? point[LAYER] : part.layer;
    return part;
}

/* Rounds what is free to three digits. The inputs are left alone if they must meet targets. */
static void round_point(const search *s, double *point)
{
    const itl_setting *settings = s->planner->model->description->settings;
    for (int32_t i = 0; i < s->inputs && !s->goal_count; i++)
        point[i] = itl_clamp(
            itl_normalise(&settings[i], itl_typed(itl_denormalise(&settings[i], point[i]))),
            s->box[i][0], s->box[i][1]);
    for (int i = HATCH; i <= LAYER; i++)
        point[i] = itl_clamp(itl_typed(point[i]), s->box[i][0], s->box[i][1]);
    if (s->powder_follows)
        point[s->planner->powder] = itl_normalise(&settings[s->planner->powder], point[LAYER]);
}

/* The widest hatch that fuses builds fastest, and heats the part least. It depends a little on the
 * hatch itself, through that heat. */
static void choose_hatch(const search *s, double *point)
{
    const double *range = s->box[HATCH];
    for (int pass = 0; pass < 4 && range[0] < range[1]; pass++) {
        double results[ITL_PLAN_RESULTS];
        const itl_trial part = part_at(s, point);
        itl_planner_assess(s->planner, &part, results);
        point[HATCH] =
            itl_clamp(itl_typed(0.993 * results[ISITL_PLAN_WIDEST_HATCH]), range[0], range[1]);
    }
}

/* The score to maximise. For a safe point it is positive, and is the build rate, or else the speed.
 * For an unsafe one it is the negative safety margin. A small margin is kept, so that the settings
 * stay safe when they are rounded. */
static double objective(const search *s, const double *point)
{
    const isitl_planner *planner = s->planner;
    double results[ITL_PLAN_RESULTS];
    const itl_trial part = part_at(s, point);
    const double safety_margin =
                     planner->safe_margin - 1e-2 - itl_planner_assess(planner, &part, results),
                 speed = itl_setting_at(planner->model->description, planner->speed, point);
    /* A pool unlike those of training is a last resort, though each setting is in its range. */
    if (results[ISITL_PLAN_EXTRAPOLATED] > 0 && itl_model_beyond(planner->model, point) < 1e-8 &&
        !(planner->model->any_alloy && planner->model->any_alloy->unfamiliar))
        return fmin(safety_margin, 0) - 1e4;
    return safety_margin <= 0             ? safety_margin
           : results[ISITL_PLAN_RATE] > 0 ? results[ISITL_PLAN_RATE]
           : speed > 0                    ? speed
                                          : safety_margin;
}

/* One round of trials. They may fall a little outside the box and are clamped, since the optimum is
 * often on a bound. */
static void random_search(search *s, int round)
{
    itl_random random = itl_random_stream(1, round, 0);
    for (int trial = 0; trial < (round ? TRIALS : FIRST_TRIALS); trial++) {
        double point[DIMENSIONS];
        for (int32_t i = 0; i < DIMENSIONS; i++) {
            const double low = s->box[i][0], high = s->box[i][1],
                         radius = (high - low) * (round ? 0.2 * pow(shrinkage, round) : 0.55);
            point[i] = itl_clamp((round ? s->best[i] : (low + high) / 2) +
                                     itl_random_between(&random, -radius, radius),
                                 low, high);
        }
        round_point(s, point);
        if (!meet_targets(s, point))
            continue;
        choose_hatch(s, point);
        const double score = objective(s, point);
        if (score > s->score) {
            s->score = score;
            memcpy(s->best, point, sizeof point);
        }
    }
}

static isitl_status set_part_box(search *s, isitl_error *error)
{
    const isitl_planner *planner = s->planner;
    for (int i = ISITL_HATCH; i <= ISITL_LAYER; i++) {
        const double *range = planner->part_ranges[i], fixed = fmax(planner->criteria[i], 0);
        if (i == ISITL_HATCH && fixed == 0 && !s->goal_count)
            range = usual_hatches;
        for (int end = 0; end < 2; end++)
            s->box[HATCH + i][end] = isnan(range[0]) ? fixed : range[end];
    }
    s->powder_follows = s->box[LAYER][0] < s->box[LAYER][1] &&
                        itl_within(planner->powder, 0, s->inputs - 1) &&
                        isnan(planner->ranges[planner->powder][0]);
    if (!s->powder_follows)
        return ISITL_OK;
    s->ranges[planner->powder][1] = s->box[LAYER][1];
    ITL_TRY_IN(isitl_model_check_setting(planner->model, planner->powder, s->box[LAYER][1], error),
               error, "the powder is as thick as the layer unless it is given");
    return ISITL_OK;
}

static isitl_status set_goals(search *s, isitl_error *error)
{
    const isitl_model *model = s->planner->model;
    for (int size = 0; s->targets && size < ISITL_TRACK_SIZES; size++) {
        if (isnan(s->targets[size]))
            continue;
        ITL_TRY(itl_check_size(size, s->targets[size], error));
        if (s->targets[size] == 0)
            return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "the wanted %s must be more than 0",
                            itl_size_names[size]);
        if (size == ISITL_KEYHOLE && !isitl_model_has_free_surface(model))
            return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                            "the model has no free surface, and so no keyhole");
        s->reached[s->goal_count][0] = INFINITY;
        s->goals[s->goal_count++] = size;
    }
    int32_t varying = 0;
    for (int32_t i = 0; i < s->inputs; i++) {
        for (int end = 0; end < 2; end++)
            s->box[i][end] = itl_normalise(&model->description->settings[i], s->ranges[i][end]);
        s->best[i] = s->box[i][1];
        varying += s->box[i][0] < s->box[i][1];
    }
    ITL_TRY(set_part_box(s, error));
    for (int i = HATCH; i <= LAYER && !s->goal_count; i++)
        varying += s->box[i][0] < s->box[i][1];
    if (varying < ITL_MAX(s->goal_count, 1))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "this needs %d of the inputs free to vary, and has %d: fix fewer, or give "
                        "ranges",
                        ITL_MAX(s->goal_count, 1), varying);
    if (!s->goal_count &&
        (s->planner->speed < 0 || itl_planner_part(s->planner, s->best).layer == 0))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "give a wanted size, or for the fastest build a layer thickness and a "
                        "model with a speed");
    return ISITL_OK;
}

static isitl_status refuse_targets(const search *s, isitl_error *error)
{
    char words[400] = "";
    for (int32_t g = 0; g < s->goal_count; g++)
        snprintf(strchr(words, 0), sizeof words - strlen(words),
                 "%sa %s of %.4g um (they give %.4g to %.4g um)", g ? " together with " : "",
                 itl_size_names[s->goals[g]], 1e6 * s->targets[s->goals[g]], 1e6 * s->reached[g][0],
                 1e6 * s->reached[g][1]);
    return ITL_FAIL(error, ISITL_ERROR_RANGE, "no settings within the ranges give %s", words);
}

isitl_status isitl_planner_solve_part(const isitl_planner *planner, const double targets[4],
                                      double *inputs, double part[2], double *results,
                                      isitl_error *error)
{
    ITL_REQUIRE(planner && inputs && part && results, error);
    const itl_description *d = planner->model->description;
    search s = {planner, .inputs = d->input_count, .targets = targets, .score = -INFINITY};
    ITL_TRY(itl_planner_ranges(planner, s.ranges, error));
    ITL_TRY(set_goals(&s, error));
    random_search(&s, 0);
    if (isinf(s.score))
        return refuse_targets(&s, error);
    for (int round = 1; round <= ROUNDS; round++)
        random_search(&s, round);
    const itl_trial best = part_at(&s, s.best);
    double all[ITL_PLAN_RESULTS];
    itl_planner_assess(planner, &best, all);
    /* A caller with only the row takes the widest hatch, so that must be one that was judged. */
    if (s.box[HATCH][0] < s.box[HATCH][1])
        all[ISITL_PLAN_WIDEST_HATCH] = best.hatch;
    memcpy(results, all, ISITL_PLAN_RESULTS * sizeof *all);
    part[0] = best.hatch;
    part[1] = best.layer;
    const double *risks = results + ISITL_PLAN_RISKS;
    if (!s.goal_count && results[ISITL_PLAN_REGIME] != ISITL_SAFE)
        return ITL_FAIL(
            error, ISITL_ERROR_RANGE,
            "no settings within the ranges are safe: at best the risks are %.0f%% for "
            "lack of fusion, %.0f%% for a keyhole and %.0f%% for balling, and %.3g%% is "
            "allowed: try a smaller hatch or layer, or allow more",
            100 * risks[ISITL_LACK_OF_FUSION], 100 * risks[ISITL_KEYHOLING],
            100 * risks[ISITL_BALLING], 100 * planner->criteria[ISITL_RISK]);
    for (int32_t i = 0; i < isitl_model_input_count(planner->model); i++)
        inputs[i] =
            itl_clamp(itl_denormalise(&d->settings[i], s.best[i]), s.ranges[i][0], s.ranges[i][1]);
    return ISITL_OK;
}

isitl_status isitl_planner_solve(const isitl_planner *planner, const double targets[4],
                                 double *inputs, double *results, isitl_error *error)
{
    double part[2];
    return isitl_planner_solve_part(planner, targets, inputs, part, results, error);
}
