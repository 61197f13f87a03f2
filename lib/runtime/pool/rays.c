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
    surfaces->warp = (itl_warp){ray_basis->semi_axes[0]};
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

void itl_ray_point(const itl_surfaces *surfaces, int32_t level, int32_t pixel,
                   const double direction[3], double point[3])
{
    const float *channels = surfaces->image + (size_t)pixel * itl_channels(surfaces->imaging);
    float log_radius = channels[0];
    for (int32_t k = 1; k <= level; k++)
        log_radius += surfaces->log_thicknesses
                          ? (surfaces->knots[k] - surfaces->knots[k - 1]) / 2 * expf(channels[k])
                          : logf((float)itl_clamp(channels[k] * surfaces->gains[k], ITL_LEAST_RATIO,
                                                  ITL_GREATEST_RATIO));
    const itl_ray_basis *basis = &surfaces->basis;
    const double radius = expf(log_radius);
    point[0] = basis->centre[0] + itl_warp_distance(surfaces->warp, radius * direction[0]);
    for (int axis = 1; axis < 3; axis++)
        point[axis] = basis->centre[axis] + radius * direction[axis] * basis->semi_axes[axis];
}

/* This uses only the pixels' rays, so it is accurate to about a percent. */
itl_extent itl_ray_extent(const itl_surfaces *surfaces, int32_t level)
{
    itl_extent extent = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, NAN};
    for (int32_t row = 0; row < ITL_SIDE; row++)
        for (int32_t column = 0; column < ITL_SIDE; column++) {
            double direction[3], point[3];
            itl_ray_direction(row, column, direction);
            itl_ray_point(surfaces, level, row * ITL_SIDE + column, direction, point);
            for (int axis = 0; axis < 3; axis++) {
                extent.low[axis] = ITL_MIN(extent.low[axis], point[axis]);
                extent.high[axis] = ITL_MAX(extent.high[axis], point[axis]);
            }
        }
    return extent;
}
