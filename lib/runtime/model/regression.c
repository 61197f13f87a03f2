#include "runtime/model/regression.h"

double itl_covariance(const itl_matern_kernel *kernel, int32_t inputs, const double *a,
                      const double *b, double *slope)
{
    double squared = 0, projected = 0;
    for (int32_t i = 0; i < inputs; i++) {
        squared += itl_square(kernel->inverse_length_scales[i] * (a[i] - b[i]));
        projected += kernel->projection[i] * (a[i] - b[i]);
    }
    /* The covariance is p(s) exp(-s), and its derivative by s is -s q(s) exp(-s). */
    static const double p[3][2] = {{0, 0}, {1.0 / 3, 0}, {2.0 / 5, 1.0 / 15}};
    static const double q[3][3] = {{1, 0, 0}, {1.0 / 3, 1.0 / 3, 0}, {1.0 / 5, 1.0 / 5, 1.0 / 15}};
    const int row = kernel->order - 1;
    const double twice_smoothness = 2 * kernel->order + 1;
    const double s = sqrt(twice_smoothness * (squared + projected * projected)), decay = exp(-s);
    if (slope)
        *slope = -twice_smoothness * (q[row][0] + s * (q[row][1] + s * q[row][2])) * decay;
    return (1 + s * (1 + s * (p[row][0] + s * p[row][1]))) * decay;
}

void itl_basis(const itl_matern_kernel *kernel, int32_t inputs, const double *support,
               const double *point, double *basis)
{
    for (int32_t i = 0; i < kernel->count; i++)
        basis[i] = itl_covariance(kernel, inputs, support + (size_t)i * inputs, point, NULL);
    basis[kernel->count] = 1;
    memcpy(basis + kernel->count + 1, point, inputs * sizeof *point);
}

double itl_variance(const itl_matern_kernel *kernel, int32_t inputs, const double *whitener,
                    const double *basis)
{
    double variance = 1;
    for (int32_t row = 0; row < itl_basis_size(kernel, inputs); row++) {
        const double white = itl_dot(whitener, basis, row + 1);
        whitener += row + 1;
        variance += row < kernel->count ? -white * white : white * white;
    }
    return fmax(variance, 0) + kernel->nugget;
}

/* The front stays near the beam while the length varies, so it is regressed in a fixed unit. */
static const double front_unit = 1e-4;

void itl_ray_basis_encode(const itl_ray_basis *ray_basis, double coldest_level, double *scalars)
{
    const double scale = itl_level_scale(ray_basis->peak, coldest_level);
    scalars[ITL_LOG_PEAK] = log(ray_basis->peak);
    scalars[ITL_FRONT] = ray_basis->front / front_unit;
    for (int axis = 0; axis < 3; axis++) {
        scalars[ITL_LOG_SEMI_AXES + axis] = log(ray_basis->semi_axes[axis] / scale);
        scalars[ITL_CENTRE + axis] =
            (ray_basis->centre[axis] - (axis ? 0 : ray_basis->front)) / ray_basis->semi_axes[axis];
    }
    scalars[ITL_KEYHOLE] = ray_basis->keyhole_depth / ray_basis->semi_axes[2];
}

itl_ray_basis itl_ray_basis_decode(const double *scalars, double coldest_level)
{
    itl_ray_basis ray_basis = {.peak = exp(scalars[ITL_LOG_PEAK]),
                               .front = scalars[ITL_FRONT] * front_unit};
    /* Below the coldest level there is no pool, but queries still divide by the semi-axes. */
    const double scale = fmax(itl_level_scale(ray_basis.peak, coldest_level), 1e-3);
    for (int axis = 0; axis < 3; axis++) {
        ray_basis.semi_axes[axis] = exp(scalars[ITL_LOG_SEMI_AXES + axis]) * scale;
        ray_basis.centre[axis] = scalars[ITL_CENTRE + axis] * ray_basis.semi_axes[axis];
    }
    ray_basis.centre[0] += ray_basis.front;
    ray_basis.centre[2] = fmax(ray_basis.centre[2], 0);
    /* The regression is only near zero where the runs have no keyhole, so a depression this shallow
     * counts as none. */
    ray_basis.keyhole_depth =
        scalars[ITL_KEYHOLE] > 0.02 ? scalars[ITL_KEYHOLE] * ray_basis.semi_axes[2] : 0;
    return ray_basis;
}

void itl_scalars_stretch(double *scalars, int32_t levels, int axis, double shift)
{
    scalars[ITL_LOG_SEMI_AXES + axis] += shift;
    for (int32_t level = 0; level < levels; level++)
        scalars[ITL_LOG_SIZES + 3 * level + axis] += shift;
    if (axis == 0)
        scalars[ITL_FRONT] *= exp(shift);
}

/* A level that stays under the surface has no width. Adding a little of the semi-axis keeps the
 * logarithm finite there, and leaves it all but a power law elsewhere. */
static double size_floor(const double *scalars, int dimension)
{
    return 0.1 * exp(scalars[ITL_LOG_SEMI_AXES + dimension]);
}

double itl_size_encode(const double *scalars, int dimension, double size, double scale)
{
    return log(size / scale + size_floor(scalars, dimension));
}

double itl_size_decode(const double *scalars, int dimension, double encoded, double scale)
{
    return scale * fmax(exp(encoded) - size_floor(scalars, dimension), 0);
}
