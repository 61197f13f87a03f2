/* Surfaces from ray images, and their extents. */
#include "runtime/pool/surfaces.h"

ITL_VARIANT_TABLE(itl_query_kernels, query_kernels);

const itl_query_kernels *itl_query_kernels_for(const isitl_context *context)
{
    return query_kernels[itl_variant(context)];
}

void itl_surfaces_from_rays(itl_surfaces *surfaces, const itl_ray_basis *ray_basis,
                            const float *image)
{
    const itl_imaging *imaging = surfaces->imaging;
    surfaces->image = image;
    surfaces->basis = *ray_basis;
    surfaces->penetration = 0;
    surfaces->knots[0] = 0;
    double colder = 1;
    int32_t level = 0;
    for (; level < imaging->level_count && ray_basis->peak > imaging->levels[level]; level++) {
        const double scale = itl_level_scale(ray_basis->peak, imaging->levels[level]);
        surfaces->gains[level] = (float)(scale / colder);
        surfaces->knots[level] = (float)(2 * log(scale));
        colder = scale;
    }
    surfaces->reached = level;
}

/* This uses only the pixels' rays, so it is accurate to about a percent. A pool's sizes come from
 * the regression instead. */
itl_extent itl_ray_extent(const itl_surfaces *surfaces, int32_t level)
{
    const itl_ray_basis *ray_basis = &surfaces->basis;
    const size_t stride = itl_channels(surfaces->imaging);
    itl_extent extent = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, NAN};
    for (int32_t row = 0; row < ITL_SIDE; row++)
        for (int32_t column = 0; column < ITL_SIDE; column++) {
            const float *channels = surfaces->image + ((size_t)row * ITL_SIDE + column) * stride;
            double direction[3], radius = expf(channels[0]);
            for (int32_t k = 1; k <= level; k++)
                radius *= itl_clamp(channels[k] * surfaces->gains[k], ITL_LEAST_RATIO,
                                    ITL_GREATEST_RATIO);
            itl_ray_direction(row, column, direction);
            for (int axis = 0; axis < 3; axis++) {
                const double at =
                    ray_basis->centre[axis] + radius * direction[axis] * ray_basis->semi_axes[axis];
                extent.low[axis] = ITL_MIN(extent.low[axis], at);
                extent.high[axis] = ITL_MAX(extent.high[axis], at);
            }
        }
    return extent;
}
