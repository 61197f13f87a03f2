#include "surrogate/imaging/images.h"

#include "field/measure/overlay.h"
#include "field/parts/part.h"

/* A level closer to the peak than this is a speck inside one cell, and is treated as
 * not reached. */
static const double least_overshoot = 1.01;

static isitl_status check_reached(double peak, double level, isitl_error *error)
{
    if (peak > level)
        return ISITL_OK;
    return ITL_FAIL(error, ISITL_ERROR_DATA,
                    "it never reaches %g K, since its peak is %.0f K; the paper recipe needs every "
                    "run to reach every level, so lower the level or use the nested recipe",
                    level, peak);
}

static isitl_status check_window(const itl_window *window, const itl_extent *extent, double level,
                                 isitl_error *error)
{
    static const char *const sides[2][2] = {{"rear", "front"}, {"right", "left"}};
    for (int way = 0; way < 4; way++) {
        const int axis = way / 2, side = way % 2;
        const double reach = (side ? extent->high : extent->low)[axis];
        const double edge = itl_window_place(window, axis, side ? ITL_SIDE - 1 : 0);
        if (side ? reach >= edge : reach <= edge)
            return ITL_FAIL(
                error, ISITL_ERROR_CLIPPED,
                "the %g K isotherm is cut off by the %s of the image window: it reaches "
                "%c = %.4g m and the last pixel is at %.4g m, so widen the window or "
                "leave it to be fitted",
                level, sides[axis][side], "xy"[axis], reach, edge);
    }
    return ISITL_OK;
}

isitl_status itl_field_extent(const isitl_field *field, double level, itl_extent *extent,
                              itl_arena *arena, isitl_error *error)
{
    if (field->point_kind == ISITL_ISOSURFACES)
        return itl_isosurface_image(field, level, NULL, NULL, extent, arena, error);
    itl_block block;
    itl_measurement gauge;
    ITL_TRY(itl_measure_field(field, &level, 1, &block, &gauge, arena, error));
    *extent = itl_measure_extent(&gauge, level);
    return check_reached(gauge.peak, level, error);
}

static isitl_status image_isosurfaces(const itl_imaging *imaging, const isitl_field *field,
                                      itl_measures *measures, float *images, itl_arena *arena,
                                      isitl_error *error)
{
    for (int32_t level = 0; level < imaging->level_count; level++) {
        float image[ITL_PIXELS] = {0};
        itl_extent extent;
        ITL_TRY(itl_isosurface_image(field, imaging->levels[level], &imaging->window, image,
                                     &extent, arena, error));
        ITL_TRY(check_window(&imaging->window, &extent, imaging->levels[level], error));
        itl_extent_sizes(&extent, measures->sizes[level]);
        for (size_t pixel = 0; pixel < ITL_PIXELS; pixel++)
            images[pixel * imaging->level_count + level] = image[pixel];
    }
    measures->reached = imaging->level_count;
    return ISITL_OK;
}

/* Reads the images back, and counts the nodes that they put on the wrong side of each level. */
static isitl_status find_loss(const itl_imaging *imaging, const isitl_field *field,
                              const itl_block *block, const itl_extent *box, const float *images,
                              itl_measures *measures, itl_arena *arena, isitl_error *error)
{
    itl_surfaces surfaces = {.imaging = imaging, .kernels = itl_query_kernels_for(arena->context)};
    /* Queries read a little past the end, where another thread may be writing the next images. */
    float *copy;
    ITL_NEW(copy, itl_image_size(imaging) + ITL_OUTPUT_SLACK, arena, error);
    memcpy(copy, images, itl_image_size(imaging) * sizeof(float));
    if (imaging->recipe == ISITL_RECIPE_NESTED) {
        itl_surfaces_from_rays(&surfaces, &measures->ray_basis, copy);
        surfaces.reached = measures->reached;
    } else {
        itl_surfaces_from_depths(&surfaces, copy);
    }
    itl_overlay overlay;
    ITL_TRY(itl_overlay_build(field, block, box, &surfaces, &overlay, arena, error));
    const int32_t pool_level =
        itl_pool_level(imaging) < measures->reached ? itl_pool_level(imaging) : 0;
    itl_volumes volumes[ISITL_MAX_LEVELS] = {0};
    for (int32_t level = 0; level < measures->reached; level++)
        volumes[level] = itl_overlay_volumes(&overlay, imaging->levels[level]);
    ITL_TRY(itl_field_combine(field, ISITL_REDUCE_SUM, &volumes->truth,
                              3 * (size_t)measures->reached, error));
    const double pool = volumes[pool_level].truth;
    for (int32_t level = 0; level < measures->reached && pool > 0; level++) {
        const itl_volumes v = volumes[level];
        measures->misrepresented =
            fmax(measures->misrepresented, (v.truth + v.guess - 2 * v.both) / fmax(pool, v.truth));
    }
    return ISITL_OK;
}

isitl_status itl_image_field(const itl_imaging *imaging, const isitl_field *field,
                             itl_measures *measures, float *images, itl_arena *arena,
                             isitl_error *error)
{
    const bool paper = imaging->recipe == ISITL_RECIPE_PAPER;
    const double *levels = imaging->levels;
    *measures = (itl_measures){0};
    if (paper && field->point_kind == ISITL_ISOSURFACES)
        return image_isosurfaces(imaging, field, measures, images, arena, error);

    itl_block block;
    itl_measurement gauge;
    itl_extent extents[ISITL_MAX_LEVELS] = {0};
    isitl_field of_alloy = *field; /* the pool is found at the model's solidus */
    of_alloy.alloy = imaging->alloy;
    ITL_TRY(
        itl_measure_field(&of_alloy, levels, imaging->level_count, &block, &gauge, arena, error));
    if (field->file.is_read && block.surface)
        itl_note(arena->context, ISITL_NOTE_READING, "the surface is %s", block.surface);
    if (block.other_regions)
        itl_note(arena->context, ISITL_NOTE_WARNING,
                 "hot regions that are separate from the pool at the beam, such as spatter, are "
                 "left out of the images");
    ITL_TRY(itl_keyhole_depth(&block, &measures->ray_basis.keyhole_depth, arena, error));
    measures->ray_basis.peak = gauge.peak;
    for (int32_t level = 0; level < imaging->level_count; level++) {
        if (paper)
            ITL_TRY(check_reached(gauge.peak, levels[level], error));
        extents[level] = itl_measure_extent(&gauge, levels[level]);
        itl_extent_sizes(&extents[level], measures->sizes[level]);
        measures->reached += paper || gauge.peak > least_overshoot * levels[level];
    }
    if (paper) {
        ITL_TRY(check_window(&imaging->window, extents, levels[0], error));
        ITL_TRY(itl_depth_images(&block, &imaging->window, levels, imaging->level_count, images,
                                 arena, error));
    } else if (measures->reached) {
        ITL_TRY(itl_ray_images(imaging, &gauge, extents, measures, images, arena, error));
    }
    return measures->reached
               ? find_loss(imaging, field, &block, extents, images, measures, arena, error)
               : ISITL_OK;
}
