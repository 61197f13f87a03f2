/* The criteria for defects. Each is the logarithm of a ratio that exceeds 1 where the defect
 * occurs. The sizes are log-normal, and first-order propagation of their errors gives the
 * criterion's standard deviation. A margin is the criterion over that deviation: a z-score.
 * docs/process.md says how each constant was chosen. */
#include "planning/planner.h"

static const double usual_plate = 353.15;
static const double keyhole_mode_ratio = 1.5; /* width over depth */

/* The balling limit was chosen with the model's lengths, so their error is already in it. */
static const double balling_scatter = 0.2;

/* A keyhole leaves pores below a speed, which rises with its depth toward a limit. That limit is a
 * share of the capillary speed, the root of tension over density and spot. Half of it is reached at
 * this depth over the spot. Both were fitted to the boundary of Zhao et al., doi
 * 10.1126/science.abd1587, and the scatter allows for other alloys. */
static const double porous_speed_share = 0.35, half_porous_depth = 0.9, porosity_scatter = 0.15;

/* A part is also porous if it is overheated: if the energy that a flat surface would absorb is over
 * this many times what melts it. */
static const double most_energy = 7, energy_scatter = 0.3;

typedef struct {
    double size, deviation; /* of its logarithm */
} lognormal;

typedef struct {
    itl_estimate estimate;
    double low[ISITL_TRACK_SIZES], high[ISITL_TRACK_SIZES];
    lognormal sizes[ISITL_TRACK_SIZES];
} uncertain_pool;

static double z_score(double logarithm, double deviation)
{
    return itl_clamp(logarithm / deviation, -ITL_CERTAIN_MARGIN, ITL_CERTAIN_MARGIN);
}

static void predict(const isitl_planner *planner, const double *point, uncertain_pool *pool)
{
    double sizes[ISITL_TRACK_SIZES];
    itl_model_estimate(planner->model, point, &pool->estimate);
    itl_estimate_sizes(planner->model, &pool->estimate, planner->level, sizes);
    itl_estimate_intervals(planner->model, point, &pool->estimate, planner->level, pool->low,
                           pool->high);
    for (int i = 0; i < ISITL_TRACK_SIZES; i++)
        pool->sizes[i] =
            (lognormal){sizes[i], fmax(log(pool->high[i] / sizes[i]) / ITL_NORMAL_95, 1e-4)};
}

static bool melts(const uncertain_pool *pool)
{
    return pool->sizes[ISITL_WIDTH].size * pool->sizes[ISITL_DEPTH].size > 0;
}

/* The pool in the middle of a hatch, by a material's model. Returns the preheat there. */
static double predict_in_hatch(const isitl_planner *planner, const itl_trial *part,
                               uncertain_pool *pool)
{
    const isitl_model *model = planner->model;
    const itl_setting *setting = &model->description->settings[ITL_ALLOY_PREHEAT];
    const double plate = part->preheat_kind == ITL_PREHEAT_UNKNOWN
                             ? usual_plate
                             : itl_denormalise(setting, part->point[ITL_ALLOY_PREHEAT]);
    const itl_hatch hatch = {part->hatch, planner->criteria[ISITL_CRITERION_VECTOR_LENGTH],
                             planner->criteria[ISITL_CRITERION_TURN]};
    double point[ISITL_MAX_INPUTS];
    memcpy(point, part->point, sizeof point);
    point[ITL_ALLOY_PREHEAT] = itl_normalise(setting, plate);
    itl_model_estimate(model, point, &pool->estimate);
    const double rise = itl_hatch_rise(&model->any_alloy->constants, &pool->estimate.alloy, &hatch);
    const double preheat = fmin(plate + rise, fmax(setting->high, plate));
    point[ITL_ALLOY_PREHEAT] = itl_normalise(setting, preheat);
    predict(planner, point, pool);
    return preheat;
}

/* The hatch at which lack of fusion is as likely as not. */
static lognormal critical_hatch(const isitl_planner *planner, const lognormal *sizes, double layer)
{
    const lognormal width = sizes[ISITL_WIDTH], depth = sizes[ISITL_DEPTH];
    const double at = log(depth.size / layer), step = 0.2;
    const double slope = (itl_least_width(&planner->overlap, at + step) -
                          itl_least_width(&planner->overlap, at - step)) /
                         (2 * step);
    return (lognormal){width.size / exp(itl_least_width(&planner->overlap, at)),
                       hypot(width.deviation, slope * depth.deviation)};
}

static double revised(const isitl_planner *planner, int defect, const itl_trial *part,
                      double margin)
{
    return planner->has_limit[defect] || !(fabs(margin) < ITL_CERTAIN_MARGIN)
               ? margin
               : itl_experience_margin(&planner->experience[defect], part->point, margin);
}

static double widest_hatch(const isitl_planner *planner, const itl_trial *part, lognormal critical)
{
    double safe = planner->safe_margin, unsafe = 10;
    if (planner->experience[ISITL_LACK_OF_FUSION].count) {
        safe = -10;
        if (revised(planner, ISITL_LACK_OF_FUSION, part, safe) > planner->safe_margin)
            return 0;
        for (int halving = 0; halving < 14; halving++) {
            const double middle = (safe + unsafe) / 2;
            const double margin = revised(planner, ISITL_LACK_OF_FUSION, part, middle);
            *(margin > planner->safe_margin ? &unsafe : &safe) = middle;
        }
    }
    return critical.size * exp(safe * critical.deviation);
}

/* With no hatch, a single track must reach a layer deep. */
static double fusion_margin(const isitl_planner *planner, const itl_trial *part,
                            const lognormal *sizes, double *results)
{
    if (!(part->layer > 0))
        return NAN;
    const lognormal depth = sizes[ISITL_DEPTH],
                    critical = critical_hatch(planner, sizes, part->layer);
    results[ISITL_PLAN_WIDEST_HATCH] = widest_hatch(planner, part, critical);
    if (!(part->hatch > 0))
        return z_score(log(part->layer / depth.size), depth.deviation);
    return z_score(log(part->hatch / critical.size), critical.deviation);
}

static double porosity_margin(const itl_alloy_constants *c, const uncertain_pool *track,
                              double *results)
{
    const itl_alloy_pool *pool = &track->estimate.alloy;
    const lognormal keyhole = track->sizes[ISITL_KEYHOLE];
    const double spot = 2 * pool->radius;
    const double capillary_speed = c->diffusivity / sqrt(c->inertial_length * spot);
    const double depth_share = keyhole.size / (keyhole.size + half_porous_depth * spot);
    const double speed = results[ISITL_PLAN_POROUS_SPEED] =
        porous_speed_share * capillary_speed * depth_share;
    return speed > 0 ? z_score(log(speed / pool->speed),
                               hypot(porosity_scatter, (1 - depth_share) * keyhole.deviation))
                     : -ITL_CERTAIN_MARGIN;
}

static double energy_margin(const itl_alloy_constants *c, const itl_alloy_pool *pool,
                            const itl_trial *part, double *results)
{
    const double melting = c->solid_capacity * (c->solidus - ITL_ROOM_TEMPERATURE) + c->fusion;
    const double given = c->absorptivity * pool->power / (pool->speed * part->hatch * part->layer);
    results[ISITL_PLAN_EXCESS_ENERGY] = given / (most_energy * melting);
    return z_score(log(results[ISITL_PLAN_EXCESS_ENERGY]), energy_scatter);
}

static double keyhole_margin(const isitl_planner *planner, const itl_trial *part,
                             const uncertain_pool *track, double *results)
{
    const itl_any_alloy *alloy = planner->model->any_alloy;
    const lognormal width = track->sizes[ISITL_WIDTH], depth = track->sizes[ISITL_DEPTH];
    if (!melts(track))
        return -ITL_CERTAIN_MARGIN;
    if (!alloy || planner->has_limit[ISITL_KEYHOLING])
        return z_score(log(planner->criteria[ISITL_KEYHOLE_LIMIT] * depth.size / width.size),
                       hypot(width.deviation, depth.deviation));
    const double margin = porosity_margin(&alloy->constants, track, results);
    return part->hatch > 0 && part->layer > 0
               ? fmax(margin,
                      energy_margin(&alloy->constants, &track->estimate.alloy, part, results))
               : margin;
}

static double balling_margin(const isitl_planner *planner, const lognormal *sizes, double *results)
{
    const double slenderness = results[ISITL_PLAN_SLENDERNESS] =
        sizes[ISITL_LENGTH].size / sqrt(sizes[ISITL_WIDTH].size * sizes[ISITL_DEPTH].size);
    return z_score(log(slenderness / planner->criteria[ISITL_BALLING_LIMIT]), balling_scatter);
}

static void describe_track(const isitl_planner *planner, const itl_trial *part,
                           const uncertain_pool *track, double *results)
{
    for (int i = 0; i < ITL_PLAN_RESULTS; i++)
        results[i] = NAN;
    for (int i = 0; i < ISITL_TRACK_SIZES; i++) {
        results[ISITL_PLAN_SIZES + i] = track->sizes[i].size;
        results[ISITL_PLAN_LOWS + i] = track->low[i];
        results[ISITL_PLAN_HIGHS + i] = track->high[i];
    }
    results[ISITL_PLAN_WIDEST_HATCH] = 0;
    results[ISITL_PLAN_HATCH] = part->hatch > 0 ? part->hatch : NAN;
    results[ISITL_PLAN_LAYER] = part->layer > 0 ? part->layer : NAN;
    results[ISITL_PLAN_KEYHOLE_MODE] =
        results[ISITL_WIDTH] < keyhole_mode_ratio * results[ISITL_DEPTH];
    results[ISITL_PLAN_EXTRAPOLATED] = itl_model_beyond(planner->model, part->point) > 1e-8 ||
                                       itl_estimate_is_unfamiliar(planner->model, &track->estimate);
}

void itl_planner_margins(const isitl_planner *planner, const itl_trial *part,
                         double margins[ITL_DEFECTS], double results[ITL_PLAN_RESULTS])
{
    uncertain_pool track, warm;
    const uncertain_pool *pool = &track;
    predict(planner, part->point, &track);
    describe_track(planner, part, &track, results);
    if (part->hatch > 0 && planner->model->any_alloy && part->preheat_kind != ITL_PREHEAT_LOCAL) {
        results[ISITL_PLAN_HATCH_PREHEAT] = predict_in_hatch(planner, part, &warm);
        pool = &warm;
    }
    if (part->hatch > 0) {
        results[ISITL_PLAN_HATCH_WIDTH] = pool->sizes[ISITL_WIDTH].size;
        results[ISITL_PLAN_HATCH_DEPTH] = pool->sizes[ISITL_DEPTH].size;
    }
    margins[ISITL_LACK_OF_FUSION] =
        melts(pool) ? fusion_margin(planner, part, pool->sizes, results) : ITL_CERTAIN_MARGIN;
    margins[ISITL_KEYHOLING] = keyhole_margin(planner, part, &track, results);
    margins[ISITL_BALLING] =
        melts(pool) ? balling_margin(planner, pool->sizes, results) : -ITL_CERTAIN_MARGIN;
    results[ISITL_PLAN_RATE] =
        itl_setting_at(planner->model->description, planner->speed, part->point) * part->layer *
        (part->hatch > 0 ? part->hatch : results[ISITL_PLAN_WIDEST_HATCH]);
}

double itl_planner_assess(const isitl_planner *planner, const itl_trial *part,
                          double results[ITL_PLAN_RESULTS])
{
    double margins[ITL_DEFECTS];
    itl_planner_margins(planner, part, margins, results);
    int worst = ISITL_KEYHOLING;
    for (int defect = 0; defect < ITL_DEFECTS; defect++) {
        margins[defect] = revised(planner, defect, part, margins[defect]);
        results[ISITL_PLAN_RISKS + defect] = itl_normal_below(margins[defect]);
        worst = margins[defect] > margins[worst] ? defect : worst;
    }
    const bool safe =
        margins[worst] <= planner->safe_margin && !isnan(margins[ISITL_LACK_OF_FUSION]);
    results[ISITL_PLAN_REGIME] = margins[worst] > 0 ? worst : safe ? ISITL_SAFE : ISITL_MARGINAL;
    return margins[worst];
}
