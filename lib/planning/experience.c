#include "planning/experience.h"

#include "numerics/algebra.h"
#include "runtime/core/numeric.h"

enum {
    TERMS = ITL_EXPERIENCE_TERMS,
    MARGIN = 0, /* the terms: then come the inputs */
    CONSTANT = 1,
    NEWTON_STEPS = 30
};

/* A margin's variance of 1 is mostly between machines. This is the deviation within one, and the
 * other two are the priors of the margin's relative weight and of each input's. */
static const double own_deviation = 0.3, margin_deviation = 0.3, input_deviation = 0.4;

/* Beyond this a margin counts for no more. */
static const double widest_margin = 12;

static void find_terms(const double *point, double margin, double terms[TERMS])
{
    terms[MARGIN] = itl_clamp(margin, -widest_margin, widest_margin);
    terms[CONSTANT] = 1;
    memcpy(terms + CONSTANT + 1, point, ISITL_MAX_INPUTS * sizeof *point);
}

/* The normal density over its distribution function. */
static double inverse_mills_ratio(double x)
{
    return x < -8 ? -x - 1 / x : exp(-x * x / 2) / sqrt(2 * M_PI) / itl_normal_below(x);
}

static double prior_precision(int term)
{
    const double deviation = term == MARGIN     ? margin_deviation
                             : term == CONSTANT ? sqrt(1 - itl_square(own_deviation))
                                                : input_deviation;
    return itl_square(own_deviation / deviation);
}

/* The gradient of the log posterior, and minus its Hessian. */
static void linearise(const double *weights, const itl_sighting *sightings, size_t count,
                      double gradient[TERMS], double precision[TERMS][TERMS])
{
    memset(precision, 0, TERMS * sizeof *precision);
    for (int term = 0; term < TERMS; term++) {
        precision[term][term] = prior_precision(term);
        gradient[term] = prior_precision(term) * ((term == MARGIN) / own_deviation - weights[term]);
    }
    for (const itl_sighting *s = sightings; s < sightings + count; s++) {
        double terms[TERMS];
        find_terms(s->point, s->margin, terms);
        const double sign = s->occurred ? 1 : -1, x = sign * itl_dot(weights, terms, TERMS);
        const double ratio = inverse_mills_ratio(x), curvature = ratio * (ratio + x);
        for (int i = 0; i < TERMS; i++) {
            gradient[i] += sign * ratio * terms[i];
            for (int j = 0; j <= i; j++)
                precision[i][j] += curvature * terms[i] * terms[j];
        }
    }
}

/* The mode by Newton's method, and Laplace's approximation about it. */
void itl_experience_fit(itl_experience *e, const itl_sighting *sightings, size_t count)
{
    *e = (itl_experience){.count = count};
    if (!count)
        return;
    double step[TERMS];
    for (int i = 0; i < NEWTON_STEPS; i++) {
        linearise(e->weights, sightings, count, step, e->whitener);
        itl_solve_normal(e->whitener[0], TERMS, step, 1);
        for (int term = 0; term < TERMS; term++)
            e->weights[term] += step[term];
        if (itl_dot(step, step, TERMS) < 1e-12)
            break;
    }
    linearise(e->weights, sightings, count, step, e->whitener);
    if (!itl_cholesky(e->whitener[0], TERMS, TERMS) || !itl_invert_triangle(e->whitener[0], TERMS))
        e->count = 0; /* only numbers that are not finite lead here */
}

double itl_experience_margin(const itl_experience *e, const double *point, double margin)
{
    if (!e->count)
        return margin;
    double terms[TERMS], variance = 1;
    find_terms(point, margin, terms);
    for (int row = 0; row < TERMS; row++)
        variance += itl_square(itl_dot(e->whitener[row], terms, row + 1));
    return itl_dot(e->weights, terms, TERMS) / sqrt(variance);
}
