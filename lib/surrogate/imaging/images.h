/* One field in, its images out. */
#ifndef ITL_SURROGATE_IMAGING_IMAGES_H
#define ITL_SURROGATE_IMAGING_IMAGES_H

#include "field/measure/measure.h"
#include "runtime/pool/surfaces.h"

/* What imaging learns about a snapshot besides its images. */
typedef struct {
    itl_ray_basis ray_basis; /* only the peak, if no level is reached */
    double sizes[ISITL_MAX_LEVELS][3];
    double misrepresented;
    int32_t reached; /* levels with an image, from the coldest */
} itl_measures;

/* `images` is zeroed, and has ITL_OUTPUT_SLACK floats to spare. */
isitl_status itl_image_field(const itl_imaging *imaging, const isitl_field *field,
                             itl_measures *measures, float *images, itl_arena *arena,
                             isitl_error *error);

/* One level's extent, in a field of any kind. Fails if the level is not reached. */
isitl_status itl_field_extent(const isitl_field *field, double level, itl_extent *extent,
                              itl_arena *arena, isitl_error *error);

/* `extents` are those of the `reached` levels. */
isitl_status itl_ray_images(const itl_imaging *imaging, const itl_measurement *gauge,
                            const itl_extent *extents, itl_measures *measures, float *images,
                            itl_arena *arena, isitl_error *error);

/* Section 2.2.2 of the isothermal surface imaging paper (doi 10.32604/cmes.2026.078312), with
 * depths in metres: images[pixel][level]. */
isitl_status itl_depth_images(const itl_block *block, const itl_window *window,
                              const double *levels, int32_t count, float *images, itl_arena *arena,
                              isitl_error *error);

/* The same for one level, by Delaunay triangulation of the points that lie on it (Eq. 10). `image`
 * may be NULL, for the extent alone. */
isitl_status itl_isosurface_image(const isitl_field *field, double level, const itl_window *window,
                                  float *image, itl_extent *extent, itl_arena *arena,
                                  isitl_error *error);

#endif
