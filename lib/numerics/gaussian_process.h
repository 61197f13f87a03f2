/* Fitting the Gaussian process of runtime/model/regression.h. */
#ifndef ITL_NUMERICS_GAUSSIAN_PROCESS_H
#define ITL_NUMERICS_GAUSSIAN_PROCESS_H

#include "numerics/algebra.h"
#include "runtime/model/regression.h"

/* A kernel on its support points, with room to factor it. Targets are [count][stride]. */
typedef struct {
    itl_matern_kernel kernel;
    int32_t inputs;
    const double *points;
    const int32_t *runs; /* points of one run are left out together */

    /* The factor for the points that were last selected. */
    int32_t *rows, selected;
    double *whitener, *precision; /* square, of the selected points and the trend */
    double log_determinant;
} itl_gp;

/* Borrows the points and runs, of which there are `kernel->count`. */
isitl_status itl_gp_init(itl_gp *gp, const itl_matern_kernel *kernel, int32_t inputs,
                         const double *points, const int32_t *runs, itl_arena *arena,
                         isitl_error *error);

/* Factors the kernel on the points that are `known`, or with NULL on all. */
isitl_status itl_gp_select(itl_gp *gp, const bool *known, isitl_error *error);

/* The coefficients, [basis][stride], for some columns of targets at the selected points. */
isitl_status itl_gp_solve(const itl_gp *gp, const double *targets, int32_t columns, int32_t stride,
                          double *coefficients, itl_arena *arena, isitl_error *error);

/* predictions[count][columns], from the basis at each of `count` points. */
void itl_gp_predict(const itl_gp *gp, const double *bases, int32_t count,
                    const double *coefficients, int32_t columns, double *predictions);

/* The multiple of the predicted standard deviation that covered 90% of one column's errors when
 * each run was left out in turn (conformal calibration). NaN if there are too few runs. */
double itl_gp_conformal_factor(const itl_gp *gp, const double *coefficients, int32_t stride);

/* The negative log of the restricted likelihood, averaged over the columns, each with a variance of
 * its own. `scratch` has room for the basis times the columns. */
double itl_gp_reml_cost(const itl_gp *gp, const double *targets, int32_t columns, int32_t stride,
                        double *scratch);

/* The gradient of that cost with respect to the log nugget, the log inverse length scales and the
 * projection direction. `scaled` is the `scratch` that itl_gp_reml_cost left. */
void itl_gp_reml_gradient(const itl_gp *gp, const double *scaled, int32_t columns,
                          double *gradient);

/* Chooses the kernel that maximises the restricted likelihood of the selected targets, and leaves
 * it factored. `direction` is the first guess at its projection direction. */
isitl_status itl_gp_tune(itl_gp *gp, const double *targets, int32_t columns, int32_t stride,
                         const double *direction, itl_arena *arena, isitl_error *error);

/* Farthest-point sampling: chooses up to `limit` of the points, each as far as possible from those
 * before it. */
isitl_status itl_farthest_point_sample(const double *points, int32_t count, int32_t inputs,
                                       int32_t limit, int32_t *chosen, itl_arena *arena,
                                       isitl_error *error);

#endif
