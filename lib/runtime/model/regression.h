/* Predicting a run's scalars: a linear trend plus a Gaussian process, in normalised inputs.
 * With logarithms on both sides, the trend is a power law. */
#ifndef ITL_RUNTIME_MODEL_REGRESSION_H
#define ITL_RUNTIME_MODEL_REGRESSION_H

#include "runtime/model/images.h"

enum {
    ITL_MAX_SUPPORT = 256, /* runs that a Gaussian process keeps, which bounds its cost */
    ITL_MAX_BASIS = ITL_MAX_SUPPORT + 1 + ISITL_MAX_INPUTS,
};

/* The scalars, in the forms that are regressed. */
enum {
    ITL_LOG_PEAK,
    ITL_LOG_SEMI_AXES, /* three, over the coldest level's scale */
    ITL_FRONT = ITL_LOG_SEMI_AXES + 3,
    ITL_CENTRE,                   /* three, over the semi-axes; x is from the front */
    ITL_KEYHOLE = ITL_CENTRE + 3, /* over the vertical semi-axis */
    ITL_LOG_SIZES,                /* three for each level; see itl_size_encode */
    ITL_MAX_SCALARS = ITL_LOG_SIZES + 3 * ISITL_MAX_LEVELS
};

/* A Matern covariance. Besides a length scale for each input, it learns one linear combination of
 * the inputs, the projection direction. Pools depend mostly on one such combination, for example
 * power over the root of speed. */
typedef struct {
    int32_t order; /* 1, 2 or 3, for a smoothness of 3/2, 5/2 or 7/2 */
    int32_t count; /* of support points */
    double nugget;
    double inverse_length_scales[ISITL_MAX_INPUTS], projection[ISITL_MAX_INPUTS];
} itl_matern_kernel;

static inline int32_t itl_scalar_count(const itl_imaging *imaging)
{
    return ITL_LOG_SIZES + 3 * imaging->level_count;
}

static inline int32_t itl_basis_size(const itl_matern_kernel *kernel, int32_t inputs)
{
    return kernel->count + 1 + inputs;
}

/* The covariance of two points. `slope`, if not NULL, receives its derivative with respect to half
 * the squared distance. */
double itl_covariance(const itl_matern_kernel *kernel, int32_t inputs, const double *a,
                      const double *b, double *slope);

/* The covariance with each support point, then 1, then the point itself. A prediction is this times
 * the coefficients. */
void itl_basis(const itl_matern_kernel *kernel, int32_t inputs, const double *support,
               const double *point, double *basis);

/* The variance of a prediction, divided by the prior variance of the Gaussian process. `whitener`
 * is the inverse of the signed Cholesky factor of the bordered covariance
 * (numerics/gaussian_process.c), as packed lower rows. */
double itl_variance(const itl_matern_kernel *kernel, int32_t inputs, const double *whitener,
                    const double *basis);

/* Converts the ray basis to the scalars before ITL_LOG_SIZES, and back. */
void itl_ray_basis_encode(const itl_ray_basis *ray_basis, double coldest_level, double *scalars);
itl_ray_basis itl_ray_basis_decode(const double *scalars, double coldest_level);

/* Scales the ray basis and every level along an axis, about the point under the beam. `shift` is
 * the factor's logarithm. */
void itl_scalars_stretch(double *scalars, int32_t levels, int axis, double shift);

/* Converts one size of one level to its scalar, and back. `scalars` must hold the ray basis, and
 * `scale` is the level's itl_level_scale. */
double itl_size_encode(const double *scalars, int dimension, double size, double scale);
double itl_size_decode(const double *scalars, int dimension, double encoded, double scale);

#endif
