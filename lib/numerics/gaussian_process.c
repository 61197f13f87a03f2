/* Universal kriging. With covariance K and trend H, the bordered matrix [K H; H' -e] has the signed
 * Cholesky factorisation F D F', where F is lower triangular and D is +1 for the points and -1 for
 * the trend. The whitener W is the inverse of F. The coefficients, the variances, the leave-one-out
 * errors and the restricted likelihood (REML) all follow from it. */
#include "numerics/gaussian_process.h"

#include <cblas.h>

enum {
    TUNING_ROUNDS = 50,
    LARGEST_RUN = 32, /* snapshots left out together */
    MAX_PARAMETERS = 1 + 2 * ISITL_MAX_INPUTS
};

isitl_status itl_gp_init(itl_gp *gp, const itl_matern_kernel *kernel, int32_t inputs,
                         const double *points, const int32_t *runs, itl_arena *arena,
                         isitl_error *error)
{
    const size_t size = itl_basis_size(kernel, inputs);
    *gp = (itl_gp){*kernel, inputs, points, runs, .selected = -1};
    ITL_NEW(gp->rows, kernel->count, arena, error);
    ITL_NEW(gp->whitener, size * size, arena, error);
    ITL_NEW(gp->precision, size * size, arena, error);
    return ISITL_OK;
}

static const double *point_of(const itl_gp *gp, int32_t selected)
{
    return gp->points + (size_t)gp->rows[selected] * gp->inputs;
}

static blasint order_of(const itl_gp *gp)
{
    return gp->selected + 1 + gp->inputs;
}

static bool factor(itl_gp *gp)
{
    const blasint n = gp->selected, size = order_of(gp), terms = size - n;
    double *f = memset(gp->whitener, 0, (size_t)size * size * sizeof(double));
    double *border = f + (size_t)n * size, *corner = border + n;
    for (int32_t i = 0; i < n; i++) {
        for (int32_t j = 0; j < i; j++)
            f[i * size + j] =
                itl_covariance(&gp->kernel, gp->inputs, point_of(gp, i), point_of(gp, j), NULL);
        f[i * size + i] = 1 + gp->kernel.nugget;
        for (int32_t term = 0; term < terms; term++)
            border[term * size + i] = term ? point_of(gp, i)[term - 1] : 1;
    }
    /* This small regularisation keeps the trend flat, and not singular, when there are too few
     * points to fix it. */
    for (int32_t term = 0; term < terms; term++)
        corner[term * size + term] = term ? 1e-6 : 1e-12;
    if (!itl_cholesky(f, n, size))
        return false;
    cblas_dtrsm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, terms, n, 1, f,
                size, border, size);
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, terms, n, 1, border, size, 1, corner,
                size);
    if (!itl_cholesky(corner, terms, size))
        return false;
    gp->log_determinant = 0;
    for (int32_t i = 0; i < size; i++)
        gp->log_determinant += 2 * log(f[i * size + i]);
    if (!itl_invert_triangle(f, size))
        return false;
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, size, n, 1, f, size, 0, gp->precision, size);
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, size, terms, -1, border, size, 1,
                gp->precision, size);
    return true;
}

static isitl_status factor_or_fail(itl_gp *gp, isitl_error *error)
{
    if (factor(gp))
        return ISITL_OK;
    return ITL_FAIL(error, ISITL_ERROR_DATA,
                    "the runs' covariance cannot be factored: check their settings");
}

isitl_status itl_gp_select(itl_gp *gp, const bool *known, isitl_error *error)
{
    int32_t count = 0;
    bool same = true;
    for (int32_t i = 0; i < gp->kernel.count; i++)
        if (!known || known[i]) {
            same &= count < gp->selected && gp->rows[count] == i;
            gp->rows[count++] = i;
        }
    if (same && count == gp->selected)
        return ISITL_OK;
    gp->selected = count;
    return factor_or_fail(gp, error);
}

/* Turns the selected targets into W' D W times them, in `work`: [order][columns]. */
static void solve(const itl_gp *gp, const double *targets, int32_t columns, int32_t stride,
                  double *work)
{
    const blasint n = gp->selected, size = order_of(gp);
    memset(work, 0, (size_t)size * columns * sizeof(double));
    for (int32_t i = 0; i < n; i++)
        memcpy(work + (size_t)i * columns, targets + (size_t)gp->rows[i] * stride,
               columns * sizeof(double));
    itl_multiply_triangle(gp->whitener, size, work, columns);
    for (size_t i = (size_t)n * columns; i < (size_t)size * columns; i++)
        work[i] = -work[i];
    cblas_dtrmm(CblasRowMajor, CblasLeft, CblasLower, CblasTrans, CblasNonUnit, size, columns, 1,
                gp->whitener, size, work, columns);
}

isitl_status itl_gp_solve(const itl_gp *gp, const double *targets, int32_t columns, int32_t stride,
                          double *coefficients, itl_arena *arena, isitl_error *error)
{
    const int32_t n = gp->selected, count = gp->kernel.count;
    double *work;
    ITL_NEW(work, (size_t)order_of(gp) * columns, arena, error);
    solve(gp, targets, columns, stride, work);
    for (size_t i = 0; i < (size_t)count; i++)
        memset(coefficients + i * stride, 0, columns * sizeof(double));
    for (int32_t i = 0; i < order_of(gp); i++)
        memcpy(coefficients + (size_t)(i < n ? gp->rows[i] : count + i - n) * stride,
               work + (size_t)i * columns, columns * sizeof(double));
    itl_release(arena, work);
    return ISITL_OK;
}

void itl_gp_predict(const itl_gp *gp, const double *bases, int32_t count,
                    const double *coefficients, int32_t columns, double *predictions)
{
    const blasint size = itl_basis_size(&gp->kernel, gp->inputs);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, count, columns, size, 1, bases, size,
                coefficients, columns, 0, predictions, columns);
}

/* The standardised errors of `count` points when all of them are left out together. Their
 * covariance is the inverse of their block of the precision matrix. */
static bool left_out_errors(const itl_gp *gp, const int32_t *members, blasint count,
                            const double *coefficients, int32_t stride, double *errors)
{
    double block[LARGEST_RUN * LARGEST_RUN] = {0};
    for (int32_t i = 0; i < count; i++) {
        for (int32_t j = 0; j <= i; j++)
            block[i * count + j] = gp->precision[members[i] * order_of(gp) + members[j]];
        errors[i] = coefficients[(size_t)gp->rows[members[i]] * stride];
    }
    if (!itl_cholesky(block, count, count) || !itl_invert_triangle(block, count))
        return false;
    cblas_dtrmv(CblasRowMajor, CblasLower, CblasNoTrans, CblasNonUnit, count, block, count, errors,
                1);
    cblas_dtrmv(CblasRowMajor, CblasLower, CblasTrans, CblasNonUnit, count, block, count, errors,
                1);
    for (int32_t i = 0; i < count; i++)
        errors[i] = fabs(errors[i]) / cblas_dnrm2(count, block + i, count);
    return true;
}

double itl_gp_conformal_factor(const itl_gp *gp, const double *coefficients, int32_t stride)
{
    const int32_t n = gp->selected, *runs = gp->runs, *rows = gp->rows;
    double errors[ITL_MAX_SUPPORT];
    bool done[ITL_MAX_SUPPORT] = {0};
    int32_t scored = 0;
    for (int32_t first = 0; first < n && n > gp->inputs + 1; first++) {
        int32_t members[LARGEST_RUN], count = 0;
        /* A run is split only if too little would be left without it. */
        const int32_t limit = ITL_MIN(LARGEST_RUN, ITL_MAX(n / 3, 1));
        for (int32_t i = first; i < n && count < limit; i++)
            if (!done[i] && runs[rows[i]] == runs[rows[first]])
                done[members[count++] = i] = true;
        if (count && left_out_errors(gp, members, count, coefficients, stride, errors + scored))
            scored += count;
    }
    if (!scored)
        return NAN;
    /* The conformal 90% quantile of the leave-one-run-out errors. With under four errors for each
     * coefficient of the trend they are too optimistic, so the quantile is multiplied by (4
     * coefficients / errors)^3. */
    itl_sort(errors, scored);
    const int32_t rank = ITL_MIN((int32_t)ceil(0.9 * (scored + 1)), scored);
    return errors[rank - 1] * pow(fmax(4.0 * (gp->inputs + 1) / scored, 1), 3);
}

/* Leaves in `scratch` the coefficients, scaled so that their outer products sum to the data's part
 * of the likelihood's gradient. */
double itl_gp_reml_cost(const itl_gp *gp, const double *targets, int32_t columns, int32_t stride,
                        double *scratch)
{
    const int32_t n = gp->selected;
    const double degrees_of_freedom = fmax(n - 1 - gp->inputs, 1);
    solve(gp, targets, columns, stride, scratch);
    double misfits[ITL_MAX_SCALARS] = {0}, sum = 0;
    int32_t used = 0;
    for (int32_t column = 0; column < columns; column++) {
        /* One target is subtracted from all to avoid cancellation, since they may be large and
         * nearly equal. */
        const double *y = targets + column, base = y[(size_t)gp->rows[0] * stride];

        for (int32_t i = 0; i < n; i++)
            misfits[column] +=
                scratch[i * columns + column] * (y[(size_t)gp->rows[i] * stride] - base);
        if (misfits[column] > 1e-14) {
            sum += log(misfits[column]);
            used++;
        }
    }
    for (int32_t i = 0; i < n * columns; i++)
        scratch[i] *= misfits[i % columns] > 1e-14
                          ? sqrt(degrees_of_freedom / used / misfits[i % columns])
                          : 0;
    return (gp->log_determinant + (used ? degrees_of_freedom * sum / used : 0)) / 2;
}

void itl_gp_reml_gradient(const itl_gp *gp, const double *scaled, int32_t columns, double *gradient)
{
    const itl_matern_kernel *kernel = &gp->kernel;
    const int32_t d = gp->inputs;
    memset(gradient, 0, (1 + 2 * (size_t)d) * sizeof(double));
    for (int32_t i = 0; i < gp->selected; i++)
        for (int32_t j = 0; j <= i; j++) {
            double weight = gp->precision[i * order_of(gp) + j], slope, projected = 0;
            for (int32_t c = 0; c < columns; c++)
                weight -= scaled[i * columns + c] * scaled[j * columns + c];
            if (i == j) {
                gradient[0] += weight * kernel->nugget / 2;
                continue;
            }
            const double *a = point_of(gp, i), *b = point_of(gp, j);
            itl_covariance(kernel, d, a, b, &slope);
            for (int32_t k = 0; k < d; k++)
                projected += kernel->projection[k] * (a[k] - b[k]);
            for (int32_t k = 0; k < d; k++) {
                gradient[1 + k] +=
                    weight * slope * itl_square(kernel->inverse_length_scales[k] * (a[k] - b[k]));
                gradient[1 + d + k] += weight * slope * projected * (a[k] - b[k]);
            }
        }
}

typedef struct {
    double value, low, high;
    double mean, precision; /* a weak prior, which matters only with few runs */
    double step, gradient;
} parameter;

/* Resilient propagation (Rprop): a step grows while its gradient keeps its sign, and halves when
 * that changes. */
static void rprop_step(parameter *p, double gradient)
{
    const double agreement = gradient * p->gradient;
    p->step = fmin(p->step * (agreement > 0 ? 1.3 : agreement < 0 ? 0.5 : 1), 1.5);
    p->gradient = agreement < 0 ? 0 : gradient;
    p->value =
        itl_clamp(p->value - p->step * ((p->gradient > 0) - (p->gradient < 0)), p->low, p->high);
}

typedef struct {
    const double *targets;
    int32_t columns, stride;
    double *scratch;
    itl_matern_kernel best;
    double best_cost;
} search;

static void minimise_reml_cost(itl_gp *gp, const double *direction, search *s)
{
    const int32_t d = gp->inputs;
    const parameter log_nugget = {
        .value = -9, .low = -21, .high = 2, .mean = -12, .precision = 0.01, .step = 0.5};
    const parameter log_inverse_length_scale = {
        .value = -1.5, .low = -5, .high = 2, .mean = -1.5, .precision = 0.2, .step = 0.2};
    parameter parameters[MAX_PARAMETERS] = {log_nugget};
    for (int32_t k = 0; k < d; k++) {
        parameters[1 + k] = log_inverse_length_scale;
        parameters[1 + d + k] = (parameter){/* a component of the projection direction */
                                            .value = 0.4 * direction[k],
                                            .low = -8,
                                            .high = 8,
                                            .precision = 0.5,
                                            .step = 0.03};
    }
    for (int round = 0; round < TUNING_ROUNDS; round++) {
        gp->kernel.nugget = exp(parameters[0].value);
        for (int32_t k = 0; k < d; k++) {
            gp->kernel.inverse_length_scales[k] = exp(parameters[1 + k].value);
            gp->kernel.projection[k] = parameters[1 + d + k].value;
        }
        if (!factor(gp))
            return;
        double gradient[MAX_PARAMETERS];
        double cost = itl_gp_reml_cost(gp, s->targets, s->columns, s->stride, s->scratch);
        itl_gp_reml_gradient(gp, s->scratch, s->columns, gradient);
        /* A penalty on smoothness: if two kernels fit alike, the rougher one interpolates more
         * safely between the runs. */
        cost += 3 * gp->kernel.order;
        for (parameter *p = parameters; p <= parameters + 2 * (size_t)d; p++) {
            cost += p->precision * itl_square(p->value - p->mean) / 2;
            rprop_step(p, gradient[p - parameters] + p->precision * (p->value - p->mean));
        }
        if (cost < s->best_cost) {
            s->best_cost = cost;
            s->best = gp->kernel;
        }
    }
}

isitl_status itl_gp_tune(itl_gp *gp, const double *targets, int32_t columns, int32_t stride,
                         const double *direction, itl_arena *arena, isitl_error *error)
{
    search s = {targets, columns, stride, .best = gp->kernel, .best_cost = INFINITY};
    ITL_NEW(s.scratch, (size_t)order_of(gp) * columns, arena, error);
    for (int32_t order = 1; order <= 3; order++) {
        gp->kernel.order = order;
        minimise_reml_cost(gp, direction, &s);
    }
    gp->kernel = s.best;
    return factor_or_fail(gp, error);
}

isitl_status itl_farthest_point_sample(const double *points, int32_t count, int32_t inputs,
                                       int32_t limit, int32_t *chosen, itl_arena *arena,
                                       isitl_error *error)
{
    double *gaps;
    ITL_NEW(gaps, count, arena, error);
    for (int32_t i = 0; i < count; i++)
        gaps[i] = INFINITY;
    for (int32_t place = 0, next = 0; place < ITL_MIN(limit, count); place++) {
        const double *last = points + (size_t)next * inputs;
        chosen[place] = next;
        gaps[next] = -1;
        for (int32_t i = 0; i < count; i++) {
            gaps[i] =
                fmin(gaps[i], itl_squared_distance(points + (size_t)i * inputs, last, inputs));
            next = gaps[i] > gaps[next] ? i : next;
        }
    }
    return ISITL_OK;
}
