#include "imaging/images.h"

enum {
    GRAZING_COLUMNS = 4
};

/* The centre is midway along the hottest level, which keeps it inside them all. As the peak falls
 * to that level its middle becomes the peak's own place, so that is the centre from there on. */
static void fit_frame(const itl_imaging *imaging, const itl_gauge *gauge, const itl_extent *extents,
                      int32_t reached, itl_frame *frame)
{
    const itl_extent *coldest = extents, *hottest = extents + reached - 1;
    const double rise = coldest->high[2];
    frame->centre[2] = rise > 0.05 * gauge->block->cell[2] ? rise : 0;
    for (int axis = 0; axis < 2; axis++) {
        frame->centre[axis] = reached == imaging->level_count
                                  ? (hottest->low[axis] + hottest->high[axis]) / 2
                                  : gauge->peak_at[axis];
        frame->semi_axes[axis] = (coldest->high[axis] - coldest->low[axis]) / 2;
    }
    frame->semi_axes[2] = frame->centre[2] - coldest->low[2];
    frame->front = coldest->high[0];
}

typedef struct {
    const itl_block *block;
    const itl_frame *frame;
    double logs[ISITL_MAX_LEVELS];
    int32_t count;
    double (*radii)[ITL_SIDE][ISITL_MAX_LEVELS];
} cast_job;

static void cast_row(void *argument, int32_t row)
{
    const cast_job *job = argument;
    for (int32_t column = 0; column < ITL_SIDE; column++) {
        double direction[3];
        itl_ray_direction(row, column, direction);
        for (int axis = 0; axis < 3; axis++)
            direction[axis] *= job->frame->semi_axes[axis];
        itl_block_cast(job->block, job->frame->centre, direction, job->logs, job->count,
                       job->radii[row][column]);
    }
}

/* A ray along the top plane can miss a pool whose skin is cooler than its inside. Such a pixel
 * covers almost no volume, yet would swamp the fit and make the cubic ring, so it may not fall far
 * below its neighbour. */
static void lift_grazing_rays(double (*radii)[ITL_SIDE][ISITL_MAX_LEVELS], int32_t level)
{
    const double least = 0.7;
    const int32_t last = ITL_SIDE - 1;
    for (int32_t row = 1; row < last; row++)
        for (int32_t i = GRAZING_COLUMNS - 1; i >= 0; i--) {
            double *left = &radii[row][i][level], *right = &radii[row][last - i][level];
            *left = fmax(*left, least * radii[row][i + 1][level]);
            *right = fmax(*right, least * radii[row][last - i - 1][level]);
        }
    for (int32_t pole = 0; pole <= last; pole += last) {
        double ring = 0;
        for (int32_t column = 0; column <= last; column++)
            ring += radii[pole ? last - 1 : 1][column][level] / ITL_SIDE;
        for (int32_t column = 0; column <= last; column++)
            radii[pole][column][level] = fmax(radii[pole][column][level], least * ring);
    }
}

static void image_surface(const itl_block *block, const itl_frame *frame, size_t stride,
                          float *image)
{
    for (int32_t row = 0; row < ITL_SIDE; row++)
        for (int32_t column = 0; column < ITL_SIDE; column++, image += stride) {
            const double x = frame->front - 2 * frame->semi_axes[0] * row / (ITL_SIDE - 1);
            const double y =
                frame->centre[1] + frame->semi_axes[1] * (2.0 * column / (ITL_SIDE - 1) - 1);
            const double below = frame->centre[2] - itl_block_height(block, x, y);
            *image = below > 1e-3 * block->cell[2] ? (float)(below / frame->semi_axes[2]) : 0;
        }
}

isitl_status itl_ray_images(const itl_imaging *imaging, const itl_gauge *gauge,
                            const itl_extent *extents, itl_measures *measures, float *images,
                            itl_arena *arena, isitl_error *error)
{
    const itl_frame *frame = &measures->frame;
    fit_frame(imaging, gauge, extents, measures->reached, &measures->frame);
    if (!(frame->semi_axes[0] > 0 && frame->semi_axes[1] > 0 && frame->semi_axes[2] > 0)) {
        measures->reached = 0;
        return ISITL_OK;
    }
    cast_job job = {.block = gauge->block, .frame = frame, .count = measures->reached};
    ITL_NEW(job.radii, ITL_SIDE, arena, error);
    double scales[ISITL_MAX_LEVELS];
    for (int32_t level = 0; level < job.count; level++) {
        job.logs[level] = log(imaging->levels[level]);
        scales[level] = itl_level_scale(frame->peak, imaging->levels[level]);
    }
    itl_parallel_for(arena->context, ITL_SIDE, cast_row, &job);
    for (int32_t level = 0; level < job.count; level++)
        lift_grazing_rays(job.radii, level);

    const size_t channels = itl_channels(imaging);
    for (size_t pixel = 0; pixel < ITL_PIXELS; pixel++) {
        const double *radii = job.radii[pixel / ITL_SIDE][pixel % ITL_SIDE];
        double colder = fmax(radii[0], 0.01);
        images[pixel * channels] = (float)log(colder);
        for (int32_t level = 1; level < job.count; level++) {
            const double ratio = fmax(radii[level] / colder, ITL_LEAST_RATIO);
            images[pixel * channels + level] = (float)(ratio * scales[level - 1] / scales[level]);
            colder *= ratio;
        }
    }
    if (gauge->block->metal)
        image_surface(gauge->block, frame, channels, images + channels - 1);
    return ISITL_OK;
}
