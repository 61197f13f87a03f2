#include "surrogate/calibration/outliers.h"

enum {
    MANY_SITES = 32 /* beyond these an outlier is only marked, and Student's t does the rest */
};

static const double wrong_unit_factor = 30;

/* An outlier misses by this many half-widths of its 90% interval, which is over three standard
 * deviations, and by at least this factor. */
static const double outlier_half_widths = 2, least_factor = 1.5;

static void down_weight(itl_observation *o, double residual)
{
    o->outlier = true;
    o->extra_variance += itl_square(2 * residual);
}

int32_t itl_mark_wrong_units(itl_observation *observations, int32_t count)
{
    int32_t marked = 0;
    for (itl_observation *o = observations; o < observations + count; o++)
        if (fabs(o->value) > log(wrong_unit_factor)) {
            down_weight(o, o->value);
            marked++;
        }
    return marked;
}

/* Over 1 for an outlier that is not yet marked. */
static double misfit(const itl_observation *o)
{
    const double residual = fabs(o->value - o->expected);
    return o->outlier || residual < log(least_factor)
               ? 0
               : residual / (outlier_half_widths * o->half_width);
}

static itl_observation *worst_of(const itl_discrepancy *problem)
{
    itl_observation *worst = NULL;
    for (itl_observation *o = problem->observations; o < problem->observations + problem->count;
         o++)
        worst = misfit(o) > (worst ? misfit(worst) : 1) ? o : worst;
    return worst;
}

/* One outlier spoils the predictions of the others, so they are found one at a time, the worst
 * first. Each fit adds to the weights, so each starts from the same. */
isitl_status itl_fit_with_outliers(const itl_discrepancy *problem, int axis,
                                   itl_correction *correction, itl_arena *arena, isitl_error *error)
{
    double start[ITL_TERMS];
    memcpy(start, correction->weights[axis], sizeof start);
    const int32_t sites = problem->count ? problem->observations[problem->count - 1].site + 1 : 0;
    for (int32_t refits = sites > MANY_SITES ? 0 : sites / 3 + 1;; refits--) {
        memcpy(correction->weights[axis], start, sizeof start);
        ITL_TRY(itl_discrepancy_fit(problem, axis, correction, arena, error));
        itl_observation *worst = worst_of(problem);
        if (!worst || !refits)
            break;
        const itl_observation found = *worst;
        for (itl_observation *o = problem->observations; o < problem->observations + problem->count;
             o++)
            if (o->site == found.site && misfit(o) > 1)
                down_weight(o, o->value - o->expected);
    }
    for (itl_observation *o = problem->observations; o < problem->observations + problem->count;
         o++)
        o->outlier |= misfit(o) > 1;
    return ISITL_OK;
}
