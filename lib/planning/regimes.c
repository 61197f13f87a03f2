/* The defects' criteria. Each is a logarithm that is positive where the defect occurs, and its
 * deviation follows from those of the sizes. */
#include "planning/planner.h"

static const double certain = 1e3; /* a margin */

/* The limit was fitted with the solver's lengths, so this stands in for their deviation. */
static const double balling_scatter = 0.27;

typedef struct {
    double size, deviation; /* of its logarithm */
} extent;

static double margin(double logarithm, double deviation)
{
    return itl_clamp(logarithm / deviation, -certain, certain);
}

/* Half ellipses, a hatch apart, must overlap down to a layer's depth. */
static double fusion_margin(const extent *pool, double hatch, double layer)
{
    const extent width = pool[ISITL_WIDTH], depth = pool[ISITL_DEPTH];
    const double across = itl_square(hatch / width.size), down = itl_square(layer / depth.size),
                 sum = across + down;
    return sum > 0
               ? margin(log(sum) / 2, hypot(across * width.deviation, down * depth.deviation) / sum)
               : -certain;
}

static double widest_hatch(const isitl_planner *planner, const extent *pool, double layer)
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

static void find_margins(const isitl_planner *planner, const extent *pool, double layer,
                         double *margins)
{
    const extent length = pool[ISITL_LENGTH], width = pool[ISITL_WIDTH], depth = pool[ISITL_DEPTH];
    const double section = hypot(width.deviation, depth.deviation);
    margins[ISITL_LACK_OF_FUSION] = fusion_margin(pool, planner->criteria[ISITL_HATCH], layer);
    margins[ISITL_KEYHOLING] =
        margin(log(planner->criteria[ISITL_KEYHOLE_LIMIT] * depth.size / width.size), section);
    margins[ISITL_BALLING] = margin(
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
    extent pool[3];
    for (int i = 0; i < 3; i++) {
        const double size = results[ISITL_PLAN_SIZES + i];
        pool[i] =
            (extent){size, fmax(log(results[ISITL_PLAN_HIGHS + i] / size) / ITL_NORMAL_95, 1e-4)};
    }
    const bool melts = pool[ISITL_WIDTH].size * pool[ISITL_DEPTH].size > 0;
    const double layer = itl_planner_layer(planner, point), hatch = planner->criteria[ISITL_HATCH];
    double margins[ITL_DEFECTS] = {certain, -certain, -certain};
    if (melts)
        find_margins(planner, pool, layer, margins);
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
    results[ISITL_PLAN_EXTRAPOLATED] = itl_model_beyond(model, point) > 1e-8;
    return margins[worst];
}
