#include "field/parts/part.h"
#include "field/points/delaunay.h"
#include "field/points/scattered.h"
#include "surrogate/imaging/images.h"

static bool over_block(const itl_block *block, const double point[3])
{
    double at[3];
    itl_block_turn(block, -1, point, at);
    return at[0] >= block->axes[0][0] && at[0] <= block->axes[0][block->counts[0] - 1] &&
           at[1] >= block->axes[1][0] && at[1] <= block->axes[1][block->counts[1] - 1];
}

isitl_status itl_depth_images(const itl_block *block, const itl_window *window,
                              const double *levels, int32_t count, float *images, itl_arena *arena,
                              isitl_error *error)
{
    const size_t size = (size_t)ITL_PIXELS * count;
    double logs[ISITL_MAX_LEVELS], *depths;
    ITL_NEW(depths, size, arena, error);
    for (int32_t level = 0; level < count; level++)
        logs[level] = log(levels[level]);
    for (int32_t pixel = 0; pixel < ITL_PIXELS; pixel++) {
        const int32_t row = pixel / ITL_SIDE;
        const double top[3] = {itl_window_place(window, 0, row),
                               itl_window_place(window, 1, pixel % ITL_SIDE)};
        if (block->part || over_block(block, top))
            itl_block_cast(block, top, (double[]){0, 0, -1}, logs, count,
                           depths + (size_t)pixel * count);
    }
    ITL_TRY(itl_field_combine(block->field, ISITL_REDUCE_MAX, depths, size, error));
    for (size_t i = 0; i < size; i++)
        images[i] = (float)depths[i];
    return ISITL_OK;
}

static isitl_status surface_height(const isitl_field *field, double *surface, isitl_error *error)
{
    *surface = -INFINITY;
    for (int32_t i = 0; i < field->grid.counts[0]; i++) {
        double at[3], temperature;
        ITL_TRY(itl_point_read(field, i, at, &temperature, error));
        *surface = ITL_MAX(*surface, at[2]);
    }
    *surface = field->placement.has_surface ? field->placement.surface : *surface;
    return ISITL_OK;
}

/* The level's points at or below the substrate surface, in the pool's frame: [count][3]. */
static isitl_status gather(const isitl_field *field, double level, double *points, int32_t *count,
                           isitl_error *error)
{
    const itl_placement *place = &field->placement;
    const itl_block ray_basis = {.cosine = cos(place->heading), .sine = sin(place->heading)};
    double surface;
    ITL_TRY(surface_height(field, &surface, error));
    *count = 0;
    for (int32_t i = 0; i < field->grid.counts[0]; i++) {
        double at[3];
        itl_field_position(field, i, 0, 0, at);
        if (fabs(itl_array_at(&field->grid.temperature, i, 0, 0) - level) > 0.05 ||
            at[2] > surface + 1e-8)
            continue;
        itl_block_turn(&ray_basis, 1,
                       (double[]){at[0] - place->beam[0], at[1] - place->beam[1], at[2] - surface},
                       points + 3 * (size_t)(*count)++);
    }
    if (*count < 16)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "only %d of its points lie on the %g K isotherm below the surface", *count,
                        level);
    return ISITL_OK;
}

static itl_extent extent_of(const double *points, int32_t count)
{
    itl_extent extent = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, 0};
    for (size_t i = 0; i < 3 * (size_t)count; i++) {
        extent.low[i % 3] = ITL_MIN(extent.low[i % 3], points[i]);
        extent.high[i % 3] = ITL_MAX(extent.high[i % 3], points[i]);
    }
    extent.width = extent.high[1] - extent.low[1];
    return extent;
}

isitl_status itl_isosurface_image(const isitl_field *field, double level, const itl_window *window,
                                  float *image, itl_extent *extent, itl_arena *arena,
                                  isitl_error *error)
{
    ITL_TRY(itl_require_whole(field, error));
    if (!field->grid.temperature.data)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "it has no temperature yet");
    double *points;
    int32_t count;
    ITL_NEW(points, 6 * (size_t)field->grid.counts[0], arena, error);
    ITL_TRY(gather(field, level, points, &count, error));
    *extent = extent_of(points, count);
    if (fmin(-extent->low[1], extent->high[1]) < 0.02 * extent->width) {
        /* All on one side of the beam: a half model. */
        for (size_t i = 0; i < 3 * (size_t)count; i++)
            points[3 * (size_t)count + i] = i % 3 == 1 ? -points[i] : points[i];
        count *= 2;
        *extent = extent_of(points, count);
    }
    if (!image)
        return ISITL_OK;

    float *depths;
    itl_cloud cloud = {.dimension = 2, .count = count};
    ITL_NEW(cloud.points, 2 * (size_t)count, arena, error);
    ITL_NEW(depths, count, arena, error);
    cloud.values = depths;
    for (size_t i = 0; i < (size_t)count; i++) {
        /* The grid's first axis is the image's columns. */
        for (int axis = 0; axis < 2; axis++)
            cloud.points[2 * i + 1 - axis] = (points[3 * i + axis] - window->low[axis]) /
                                                 (window->high[axis] - window->low[axis]) *
                                                 ITL_SIDE -
                                             0.5;
        depths[i] = (float)fmax(-points[3 * i + 2], 0);
    }
    return itl_delaunay_interpolate(&cloud, (int32_t[]){ITL_SIDE, ITL_SIDE, 1}, NULL, image, arena,
                                    error);
}
