#include "field/parts/part.h"
#include "surrogate/imaging/images.h"

enum {
    GRAZING_COLUMNS = 4
};

/* The centre is midway along the hottest level, which keeps it inside them all. As the peak falls
 * to that level its middle becomes the peak's own place, so that is the centre from there on. */
static void fit_frame(const itl_imaging *imaging, const itl_measurement *gauge,
                      const itl_extent *extents, int32_t reached, itl_ray_basis *frame)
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
    const itl_ray_basis *frame;
    double logs[ISITL_MAX_LEVELS];
    int32_t count;
    double (
        *radii)[ITL_SIDE][ITL_SIDE]; /* for each level, and then the heights of any free surface */
} cast_job;

static void cast_row(void *argument, int32_t row)
{
    const cast_job *job = argument;
    const itl_ray_basis *frame = job->frame;
    for (int32_t column = 0; column < ITL_SIDE; column++) {
        double direction[3];
        itl_ray_direction(row, column, direction);
        for (int axis = 0; axis < 3; axis++)
            direction[axis] *= frame->semi_axes[axis];
        double distances[ISITL_MAX_LEVELS];
        itl_block_cast(job->block, frame->centre, direction, job->logs, job->count, distances);
        for (int32_t level = 0; level < job->count; level++)
            job->radii[level][row][column] = distances[level];
        const double x = frame->front - 2 * frame->semi_axes[0] * row / (ITL_SIDE - 1);
        const double y =
            frame->centre[1] + frame->semi_axes[1] * (2.0 * column / (ITL_SIDE - 1) - 1);
        job->radii[job->count][row][column] = itl_block_height(job->block, x, y);
    }
}

/* A ray along the top plane can miss a pool whose skin is cooler than its inside. Such a pixel
 * covers almost no volume, yet would swamp the fit and make the cubic ring, so it may not fall far
 * below its neighbour. */
static void lift_grazing_rays(double (*radii)[ITL_SIDE])
{
    const double least = 0.7;
    const int32_t last = ITL_SIDE - 1;
    for (int32_t row = 1; row < last; row++)
        for (int32_t i = GRAZING_COLUMNS - 1; i >= 0; i--) {
            double *left = &radii[row][i], *right = &radii[row][last - i];
            *left = fmax(*left, least * radii[row][i + 1]);
            *right = fmax(*right, least * radii[row][last - i - 1]);
        }
    for (int32_t pole = 0; pole <= last; pole += last) {
        double ring = 0;
        for (int32_t column = 0; column <= last; column++)
            ring += radii[pole ? last - 1 : 1][column] / ITL_SIDE;
        for (int32_t column = 0; column <= last; column++)
            radii[pole][column] = fmax(radii[pole][column], least * ring);
    }
}

isitl_status itl_ray_images(const itl_imaging *imaging, const itl_measurement *gauge,
                            const itl_extent *extents, itl_measures *measures, float *images,
                            itl_arena *arena, isitl_error *error)
{
    const itl_ray_basis *frame = &measures->frame;
    fit_frame(imaging, gauge, extents, measures->reached, &measures->frame);
    if (!(frame->semi_axes[0] > 0 && frame->semi_axes[1] > 0 && frame->semi_axes[2] > 0)) {
        measures->reached = 0;
        return ISITL_OK;
    }
    cast_job job = {.block = gauge->block, .frame = frame, .count = measures->reached};
    ITL_NEW(job.radii, job.count + 1, arena, error);
    double scales[ISITL_MAX_LEVELS];
    for (int32_t level = 0; level < job.count; level++) {
        job.logs[level] = log(imaging->levels[level]);
        scales[level] = itl_level_scale(frame->peak, imaging->levels[level]);
    }
    itl_parallel_for(arena->context, ITL_SIDE, cast_row, &job);
    ITL_TRY(itl_field_combine(gauge->block->field, ISITL_REDUCE_MAX, job.radii[0][0],
                              (size_t)ITL_PIXELS * (job.count + gauge->block->has_gas), error));
    for (int32_t level = 0; level < job.count; level++)
        lift_grazing_rays(job.radii[level]);

    const size_t channels = itl_channels(imaging);
    for (size_t pixel = 0; pixel < ITL_PIXELS; pixel++) {
        const size_t row = pixel / ITL_SIDE, column = pixel % ITL_SIDE;
        double colder = fmax(job.radii[0][row][column], 0.01);
        images[pixel * channels] = (float)log(colder);
        for (int32_t level = 1; level < job.count; level++) {
            const double ratio = fmax(job.radii[level][row][column] / colder, ITL_LEAST_RATIO);
            images[pixel * channels + level] = (float)(ratio * scales[level - 1] / scales[level]);
            colder *= ratio;
        }
        /* A column with no metal at all is as deep as the pool. */
        const double below = frame->centre[2] - job.radii[job.count][row][column];
        if (gauge->block->has_gas && below > 1e-3 * gauge->block->cell[2])
            images[(pixel + 1) * channels - 1] =
                isinf(below) ? 1 : (float)(below / frame->semi_axes[2]);
    }
    return ISITL_OK;
}
