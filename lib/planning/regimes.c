/* The criteria for defects. Each is the logarithm of a ratio that exceeds 1 where the defect
 * occurs. The sizes are log-normal, and first-order propagation of their errors gives the
 * criterion's standard deviation. A margin is the criterion over that deviation: a z-score. */
#include "planning/planner.h"

static const double largest_margin = 1e3; /* stands for certainty */

/* The balling limit was fitted with the solver's lengths, so this scatter replaces the length's own
 * deviation. */
static const double balling_scatter = 0.27;

/* A keyhole leaves pores below a speed, which rises with its depth toward a limit. That limit is a
 * share of the capillary speed, the root of tension over density and spot. Half of it is reached at
 * this depth over the spot. Both were fitted to the boundary of Zhao et al., doi
 * 10.1126/science.abd1587, and the scatter allows for other alloys. */
static const double porous_speed_share = 0.35, half_porous_depth = 0.9, porosity_scatter = 0.15;

typedef struct {
    double size, deviation; /* of its logarithm */
} lognormal;

static double z_score(double logarithm, double deviation)
{
    return itl_clamp(logarithm / deviation, -largest_margin, largest_margin);
}

/* The tracks' sections are half ellipses, one hatch apart. They must overlap down to the depth of a
 * layer. */
static double fusion_margin(const lognormal *pool, double hatch, double layer)
{
    const lognormal width = pool[ISITL_WIDTH], depth = pool[ISITL_DEPTH];
    const double across = itl_square(hatch / width.size), down = itl_square(layer / depth.size),
                 sum = across + down;
    return sum > 0 ? z_score(log(sum) / 2,
                             hypot(across * width.deviation, down * depth.deviation) / sum)
                   : -largest_margin;
}

static double widest_hatch(const isitl_planner *planner, const lognormal *pool, double layer)
{
    double safe = 0, unsafe = pool[ISITL_WIDTH].size;
    if (fusion_margin(pool, 0, layer) > planner->safe_margin)
        return 0;
    for (int halving = 0; halving < 16; halving++) {
        const double middle = (safe + unsafe) / 2;
        *(fusion_margin(pool, middle, layer) > planner->safe_margin ? &unsafe : &safe) = middle;
    }
    return safe;
}

static double porosity_margin(const itl_alloy_constants *c, const itl_alloy_pool *pool,
                              lognormal keyhole)
{
    const double spot = 2 * pool->radius, half = half_porous_depth * spot;
    const double capillary_speed = c->diffusivity / sqrt(c->inertial_length * spot);
    const double depth_share = keyhole.size / (keyhole.size + half);
    return depth_share > 0
               ? z_score(log(porous_speed_share * capillary_speed * depth_share / pool->speed),
                         hypot(porosity_scatter, (1 - depth_share) * keyhole.deviation))
               : -largest_margin;
}

static void find_margins(const isitl_planner *planner, const lognormal *pool, double layer,
                         double *margins)
{
    const lognormal length = pool[ISITL_LENGTH], width = pool[ISITL_WIDTH],
                    depth = pool[ISITL_DEPTH];
    const double section = hypot(width.deviation, depth.deviation);
    margins[ISITL_LACK_OF_FUSION] = fusion_margin(pool, planner->criteria[ISITL_HATCH], layer);
    margins[ISITL_KEYHOLING] =
        z_score(log(planner->criteria[ISITL_KEYHOLE_LIMIT] * depth.size / width.size), section);
    margins[ISITL_BALLING] = z_score(
        log(length.size / sqrt(width.size * depth.size) / planner->criteria[ISITL_BALLING_LIMIT]),
        hypot(balling_scatter, section / 2));
}

double itl_planner_layer(const isitl_planner *planner, const double *point)
{
    const double layer = planner->criteria[ISITL_LAYER],
                 powder = itl_setting_at(planner->model->description, planner->powder, point);
    return !isnan(layer) ? layer : powder > 1e-12 ? powder : 0;
}

double itl_planner_assess(const isitl_planner *planner, const double *point, double *results)
{
    const isitl_model *model = planner->model;
    itl_estimate estimate;
    itl_model_estimate(model, point, &estimate);
    itl_estimate_sizes(model, &estimate, planner->level, results + ISITL_PLAN_SIZES);
    itl_estimate_intervals(model, point, &estimate, planner->level, results + ISITL_PLAN_LOWS,
                           results + ISITL_PLAN_HIGHS);
    lognormal pool[ISITL_TRACK_SIZES];
    for (int i = 0; i < ISITL_TRACK_SIZES; i++) {
        const double size = results[ISITL_PLAN_SIZES + i];
        pool[i] = (lognormal){
            size, fmax(log(results[ISITL_PLAN_HIGHS + i] / size) / ITL_NORMAL_95, 1e-4)};
    }
    const bool melts = pool[ISITL_WIDTH].size * pool[ISITL_DEPTH].size > 0;
    const double layer = itl_planner_layer(planner, point), hatch = planner->criteria[ISITL_HATCH];
    double margins[ITL_DEFECTS] = {largest_margin, -largest_margin, -largest_margin};
    if (melts)
        find_margins(planner, pool, layer, margins);
    if (melts && model->any_alloy && !planner->has_keyhole_limit)
        margins[ISITL_KEYHOLING] =
            porosity_margin(&model->any_alloy->constants, &estimate.alloy, pool[ISITL_KEYHOLE]);
    int worst = 0;
    for (int defect = 0; defect < ITL_DEFECTS; defect++) {
        results[ISITL_PLAN_RISKS + defect] = itl_normal_below(margins[defect]);
        worst = margins[defect] > margins[worst] ? defect : worst;
    }
    results[ISITL_PLAN_REGIME] = margins[worst] > 0                      ? worst
                                 : margins[worst] > planner->safe_margin ? ISITL_MARGINAL
                                                                         : ISITL_SAFE;
    const double widest = results[ISITL_PLAN_WIDEST_HATCH] =
        melts ? widest_hatch(planner, pool, layer) : 0;
    results[ISITL_PLAN_RATE] = itl_setting_at(model->description, planner->speed, point) * layer *
                               (hatch > 0 ? hatch : widest);
    results[ISITL_PLAN_EXTRAPOLATED] =
        itl_model_beyond(model, point) > 1e-8 || itl_estimate_is_unfamiliar(model, &estimate);
    return margins[worst];
}
