#include "surrogate/calibration/discrepancy.h"

#include "numerics/algebra.h"

enum {
    ROUNDS = 20,
    FOLDS = 16
};

static const double degrees_of_freedom = 5; /* of Student's t */
/* The weight of each hyperprior, as a number of pseudo-observations and of pseudo-terms. */
static const double scatter_prior_count = 4, variance_prior_count = 3;

typedef struct {
    const itl_discrepancy *problem;
    itl_prior prior;        /* as revised */
    double *robust_weights; /* of each observation: 1 on average, and less for an outlier */
    double *precisions, *fits,
        *variances;   /* of each observation: its precision, and the fit's mean and variance */
    double *whitened; /* [terms][count] */
    double root[ITL_TERMS][ITL_TERMS]; /* the inverse of the precision's Cholesky factor */
    double weights[ITL_TERMS];
} posterior;

/* Each observation's terms as a column. With `scaled`, times the root of its precision. */
static void lay_out_terms(posterior *p, bool scaled)
{
    const size_t count = p->problem->count;
    for (size_t i = 0; i < count; i++) {
        const double factor = scaled ? sqrt(p->precisions[i]) : 1;
        for (size_t term = 0; term < ITL_TERMS; term++)
            p->whitened[term * count + i] = factor * p->problem->observations[i].terms[term];
    }
}

/* Computes the posterior without the sites of one fold, or with -1 from all of them. */
static bool solve(posterior *p, int32_t fold)
{
    const itl_observation *o = p->problem->observations;
    const int32_t count = p->problem->count;
    for (int32_t i = 0; i < count; i++)
        p->precisions[i] =
            o[i].site % FOLDS == fold
                ? 0
                : p->robust_weights[i] / (p->prior.scatter[o[i].size] + o[i].extra_variance);
    memset(p->root, 0, sizeof p->root);
    for (int term = 0; term < ITL_TERMS; term++)
        p->root[term][term] = 1 / p->prior.variances[p->problem->families[term]];
    lay_out_terms(p, true);
    if (count)
        itl_add_gram(p->whitened, ITL_TERMS, count, 1, p->root[0]);
    if (!itl_cholesky(p->root[0], ITL_TERMS, ITL_TERMS) ||
        !itl_invert_triangle(p->root[0], ITL_TERMS))
        return false;
    lay_out_terms(p, false);
    if (count)
        itl_multiply_triangle(p->root[0], ITL_TERMS, p->whitened, count);

    memset(p->weights, 0, sizeof p->weights);
    memset(p->fits, 0, count * sizeof *p->fits);
    memset(p->variances, 0, count * sizeof *p->variances);
    for (int row = 0; row < ITL_TERMS; row++) {
        const double *whitened = p->whitened + (size_t)row * count;
        double amplitude = 0;
        for (int32_t i = 0; i < count; i++)
            amplitude += whitened[i] * p->precisions[i] * o[i].value;
        for (int32_t i = 0; i < count; i++) {
            p->fits[i] += amplitude * whitened[i];
            p->variances[i] += whitened[i] * whitened[i];
        }
        for (int term = 0; term <= row; term++)
            p->weights[term] += amplitude * p->root[row][term];
    }
    return true;
}

/* One round of expectation-maximisation for the scatter, and of MacKay's evidence update for the
 * families' variances. */
static void update_variances(posterior *p)
{
    const itl_discrepancy *problem = p->problem;
    double squares[ISITL_TRACK_SIZES] = {0}, counts[ISITL_TRACK_SIZES] = {0};
    for (int32_t i = 0; i < problem->count; i++) {
        const itl_observation *o = &problem->observations[i];
        const double scatter = p->prior.scatter[o->size],
                     share = scatter / (scatter + o->extra_variance),
                     square = share * (itl_square(o->value - p->fits[i]) + p->variances[i]);
        p->robust_weights[i] = (degrees_of_freedom + 1) / (degrees_of_freedom + square / scatter);
        squares[o->size] += p->precisions[i] > 0 ? p->robust_weights[i] * square : 0;
        counts[o->size] += p->precisions[i] > 0;
    }
    for (int size = 0; size < ISITL_TRACK_SIZES; size++)
        p->prior.scatter[size] =
            (squares[size] + scatter_prior_count * problem->prior.scatter[size]) /
            (counts[size] + scatter_prior_count);

    double sums[ITL_FAMILIES] = {0}, effective_terms[ITL_FAMILIES] = {0};
    for (int term = 0; term < ITL_TERMS; term++) {
        const itl_family family = problem->families[term];
        sums[family] += itl_square(p->weights[term]);
        effective_terms[family] += 1;
        for (int row = term; row < ITL_TERMS; row++)
            effective_terms[family] -= itl_square(p->root[row][term]) / p->prior.variances[family];
    }
    for (int family = ITL_BY_CONSTANT; family < ITL_FAMILIES; family++)
        p->prior.variances[family] =
            (sums[family] + variance_prior_count * problem->prior.variances[family]) /
            (effective_terms[family] + variance_prior_count);
}

/* Chooses the variances without the fold, and then solves with every observation. */
static bool tune(posterior *p, int32_t fold)
{
    p->prior = p->problem->prior;
    for (int32_t i = 0; i < p->problem->count; i++)
        p->robust_weights[i] = 1;
    for (int round = 0; round < ROUNDS; round++) {
        if (!solve(p, fold))
            return false;
        update_variances(p);
    }
    return solve(p, -1);
}

/* Leave-one-out predictions for the fold's sites, by a rank-one downdate of the posterior. That is
 * exact, because a site's observations share their terms and so count as one. */
static void leave_out(const posterior *p, int32_t fold, const itl_correction *correction)
{
    itl_observation *o = p->problem->observations;
    for (int32_t first = 0, end = 0; first < p->problem->count; first = end) {
        double precision = 0, sum = 0;
        for (; end < p->problem->count && o[end].site == o[first].site; end++) {
            precision += p->precisions[end];
            sum += p->precisions[end] * o[end].value;
        }
        const double rest = 1 - p->variances[first] * precision;
        for (int32_t i = first; i < end && o[i].site % FOLDS == fold; i++) {
            itl_agreement agreement = correction->agreements[o[i].size];
            agreement.scatter = p->prior.scatter[o[i].size];
            o[i].expected = (p->fits[i] - p->variances[i] * sum) / rest;
            o[i].half_width = itl_half_width(
                &agreement, p->variances[i] / rest + (o[i].outlier ? 0 : o[i].extra_variance));
        }
    }
}

static void store(const posterior *p, int axis, itl_correction *correction)
{
    float *packed = correction->covariance_roots[axis];
    for (int term = 0; term < ITL_TERMS; term++) {
        correction->weights[axis][term] += p->weights[term];
        for (int row = term; row < ITL_TERMS; row++)
            *packed++ = (float)p->root[row][term];
    }
    for (int size = 0; size < ISITL_TRACK_SIZES; size++)
        if (itl_axis_of(size) == axis)
            correction->agreements[size].scatter = p->prior.scatter[size];
}

isitl_status itl_discrepancy_fit(const itl_discrepancy *problem, int axis,
                                 itl_correction *correction, itl_arena *arena, isitl_error *error)
{
    const size_t count = problem->count;
    posterior *p;
    ITL_NEW(p, 1, arena, error);
    ITL_NEW(p->whitened, (ITL_TERMS + 4) * count + 1, arena, error);
    p->problem = problem;
    p->robust_weights = p->whitened + ITL_TERMS * count;
    p->precisions = p->robust_weights + count;
    p->fits = p->precisions + count;
    p->variances = p->fits + count;
    const int32_t folds = count ? ITL_MIN(problem->observations[count - 1].site + 1, FOLDS) : 0;
    for (int32_t fold = folds - 1; fold >= -1; fold--) {
        ITL_TRY(itl_progress(arena->context, "calibrating",
                             (axis + (double)(folds - fold) / (folds + 1)) / 3, error));
        if (!tune(p, fold))
            return ITL_FAIL(error, ISITL_ERROR_DATA, "no correction fits the tracks: check them");
        leave_out(p, fold, correction);
    }
    store(p, axis, correction);
    return ISITL_OK;
}
