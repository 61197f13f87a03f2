#include "field/parts/part.h"
#include "surrogate/imaging/images.h"

enum {
    GRAZING_COLUMNS = 4
};

/* The centre is midway along the hottest level, which keeps it inside every level. As the peak
 * falls to that level, the level's middle tends to the position of the peak, so the peak is the
 * centre when the level is not reached. */
static void fit_ray_basis(const itl_imaging *imaging, const itl_measurement *gauge,
                          const itl_extent *extents, int32_t reached, itl_ray_basis *ray_basis)
{
    const itl_extent *coldest = extents, *hottest = extents + reached - 1;
    const double rise = coldest->high[2];
    ray_basis->centre[2] = rise > 0.05 * gauge->block->cell[2] ? rise : 0;
    for (int axis = 0; axis < 2; axis++) {
        ray_basis->centre[axis] = reached == imaging->level_count
                                      ? (hottest->low[axis] + hottest->high[axis]) / 2
                                      : gauge->peak_at[axis];
        ray_basis->semi_axes[axis] = (coldest->high[axis] - coldest->low[axis]) / 2;
    }
    ray_basis->semi_axes[2] = ray_basis->centre[2] - coldest->low[2];
    ray_basis->front = coldest->high[0];
}

typedef struct {
    const itl_block *block;
    const itl_ray_basis *ray_basis;
    double logs[ISITL_MAX_LEVELS];
    int32_t count;
    double (
        *radii)[ITL_SIDE][ITL_SIDE]; /* for each level, and then the heights of any free surface */
} cast_task;

static void cast_row(void *argument, int32_t row)
{
    const cast_task *task = argument;
    const itl_ray_basis *ray_basis = task->ray_basis;
    for (int32_t column = 0; column < ITL_SIDE; column++) {
        double direction[3];
        itl_ray_direction(row, column, direction);
        for (int axis = 0; axis < 3; axis++)
            direction[axis] *= ray_basis->semi_axes[axis];
        double distances[ISITL_MAX_LEVELS];
        itl_block_cast(task->block, ray_basis->centre, direction, task->logs, task->count,
                       distances);
        for (int32_t level = 0; level < task->count; level++)
            task->radii[level][row][column] = distances[level];
        const double x = ray_basis->front - 2 * ray_basis->semi_axes[0] * row / (ITL_SIDE - 1);
        const double y =
            ray_basis->centre[1] + ray_basis->semi_axes[1] * (2.0 * column / (ITL_SIDE - 1) - 1);
        task->radii[task->count][row][column] = itl_block_height(task->block, x, y);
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
    const itl_ray_basis *ray_basis = &measures->ray_basis;
    fit_ray_basis(imaging, gauge, extents, measures->reached, &measures->ray_basis);
    if (!(ray_basis->semi_axes[0] > 0 && ray_basis->semi_axes[1] > 0 &&
          ray_basis->semi_axes[2] > 0)) {
        measures->reached = 0;
        return ISITL_OK;
    }
    cast_task task = {.block = gauge->block, .ray_basis = ray_basis, .count = measures->reached};
    ITL_NEW(task.radii, task.count + 1, arena, error);
    double scales[ISITL_MAX_LEVELS];
    for (int32_t level = 0; level < task.count; level++) {
        task.logs[level] = log(imaging->levels[level]);
        scales[level] = itl_level_scale(ray_basis->peak, imaging->levels[level]);
    }
    itl_parallel_for(arena->context, ITL_SIDE, cast_row, &task);
    ITL_TRY(itl_field_combine(gauge->block->field, ISITL_REDUCE_MAX, task.radii[0][0],
                              (size_t)ITL_PIXELS * (task.count + gauge->block->has_gas), error));
    for (int32_t level = 0; level < task.count; level++)
        lift_grazing_rays(task.radii[level]);

    const size_t channels = itl_channels(imaging);
    for (size_t pixel = 0; pixel < ITL_PIXELS; pixel++) {
        const size_t row = pixel / ITL_SIDE, column = pixel % ITL_SIDE;
        double colder = fmax(task.radii[0][row][column], 0.01);
        images[pixel * channels] = (float)log(colder);
        for (int32_t level = 1; level < task.count; level++) {
            const double ratio = fmax(task.radii[level][row][column] / colder, ITL_LEAST_RATIO);
            images[pixel * channels + level] = (float)(ratio * scales[level - 1] / scales[level]);
            colder *= ratio;
        }
        /* A column with no metal at all is as deep as the pool. */
        const double below = ray_basis->centre[2] - task.radii[task.count][row][column];
        if (gauge->block->has_gas && below > 1e-3 * gauge->block->cell[2])
            images[(pixel + 1) * channels - 1] =
                isinf(below) ? 1 : (float)(below / ray_basis->semi_axes[2]);
    }
    return ISITL_OK;
}
