/* Temperatures and gradients at the host's points. */
#include "runtime/pool/pool.h"

#include <stdatomic.h>

enum {
    POINTS_PER_THREAD = 4096 /* fewer do not repay waking one */
};

typedef struct request request;

/* Puts a batch's coordinates in `points`, [3][ITL_BATCH], starting from number `first`. */
typedef void (*fetch_fn)(const request *work, int64_t first, int32_t count,
                         double points[][ITL_BATCH]);

struct request {
    const isitl_pool *pool;
    fetch_fn fetch;
    isitl_scalar type;
    const char *coordinates[3];
    ptrdiff_t point_stride, stride;
    int64_t count, counts[3];
    char *temperatures;
    uint8_t *regions;
    int32_t parts;
    atomic_bool not_finite;
};

static void fetch_strided(const request *work, int64_t first, int32_t count,
                          double points[][ITL_BATCH])
{
    const ptrdiff_t stride = work->point_stride;
    for (int axis = 0; axis < 3; axis++) {
        const char *source = work->coordinates[axis] + first * stride;
        if (work->type == ISITL_FLOAT64)
            for (int32_t i = 0; i < count; i++)
                points[axis][i] = itl_scalar_read(ISITL_FLOAT64, source + i * stride);
        else
            for (int32_t i = 0; i < count; i++)
                points[axis][i] = itl_scalar_read(ISITL_FLOAT32, source + i * stride);
    }
}

static void fetch_grid(const request *work, int64_t first, int32_t count,
                       double points[][ITL_BATCH])
{
    const int64_t *counts = work->counts, row = first / counts[0];
    int64_t index[3] = {first % counts[0], row % counts[1], row / counts[1]};
    for (int32_t i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++)
            points[axis][i] = itl_scalar_read(ISITL_FLOAT64, work->coordinates[axis] +
                                                                 index[axis] * sizeof(double));
        for (int axis = 0; axis < 3 && ++index[axis] == counts[axis]; axis++)
            index[axis] = 0;
    }
}

static void deliver(const request *work, int64_t first, itl_batch *batch)
{
    const int32_t count = batch->count;
    itl_batch_report(&work->pool->surfaces, work->pool->clamping, batch);
    const ptrdiff_t stride = work->stride;
    char *target = work->temperatures + first * stride;
    if (work->type == ISITL_FLOAT64)
        for (int32_t i = 0; i < count; i++)
            memcpy(target + i * stride, &(double){batch->temperature[i]}, sizeof(double));
    else
        for (int32_t i = 0; i < count; i++)
            memcpy(target + i * stride, &batch->temperature[i], sizeof(float));
    uint8_t *restrict regions = work->regions;
    for (int32_t i = 0; regions && i < count; i++)
        regions[first + i] = (uint8_t)batch->region[i];
}

static void run_part(void *argument, int32_t part)
{
    request *work = argument;
    const int64_t end = (int64_t)itl_share(work->count, work->parts, part + 1);
    itl_batch batch = {0};
    double points[3][ITL_BATCH];
    for (int64_t first = (int64_t)itl_share(work->count, work->parts, part); first < end;
         first += ITL_BATCH) {
        batch.count = (int32_t)ITL_MIN(end - first, ITL_BATCH);
        work->fetch(work, first, batch.count, points);
        if (!itl_batch_enter(&work->pool->place, points, &batch))
            work->not_finite = true;
        itl_surfaces_query(&work->pool->surfaces, &batch);
        deliver(work, first, &batch);
    }
}

static isitl_status refuse_point(int64_t index, double x, double y, double z, isitl_error *error)
{
    if (fabs(x) + fabs(y) + fabs(z) < 1e29)
        return ISITL_OK;
    return ITL_FAIL(error, ISITL_ERROR_DATA, "point %lld is at (%g, %g, %g), which is not a place",
                    (long long)index, x, y, z);
}

static isitl_status run(request *work, isitl_error *error)
{
    ITL_TRY(itl_pool_check(work->pool, 0, error));
    const isitl_context *context = work->pool->arena.context;
    work->parts = (int32_t)ITL_MAX(ITL_MIN(work->count / POINTS_PER_THREAD, context->threads), 1);
    itl_parallel_for(context, work->parts, run_part, work);
    for (int64_t i = 0; work->not_finite && i < work->count; i++) {
        double point[3][ITL_BATCH];
        work->fetch(work, i, 1, point);
        ITL_TRY(refuse_point(i, point[0][0], point[1][0], point[2][0], error));
    }
    return ISITL_OK;
}

isitl_status isitl_pool_temperature_strided(const isitl_pool *pool, isitl_scalar type,
                                            const void *const coordinates[3], int64_t point_stride,
                                            int64_t count, void *temperatures, int64_t stride,
                                            uint8_t *regions, isitl_error *error)
{
    ITL_REQUIRE(type == ISITL_FLOAT32 || type == ISITL_FLOAT64, error);
    ITL_REQUIRE(count >= 0 && count < ITL_MAX_POINTS, error);
    if (count == 0)
        return itl_pool_check(pool, 0, error);
    ITL_REQUIRE(coordinates && coordinates[0] && coordinates[1] && coordinates[2], error);
    ITL_REQUIRE(temperatures, error);
    return run(&(request){.pool = pool,
                          .fetch = fetch_strided,
                          .type = type,
                          .coordinates = {coordinates[0], coordinates[1], coordinates[2]},
                          .point_stride = (ptrdiff_t)point_stride,
                          .stride = (ptrdiff_t)stride,
                          .count = count,
                          .temperatures = temperatures,
                          .regions = regions},
               error);
}

isitl_status isitl_pool_temperature(const isitl_pool *pool, const double *points, int64_t count,
                                    double *temperatures, uint8_t *regions, isitl_error *error)
{
    const void *coordinates[3] = {points, points ? points + 1 : NULL, points ? points + 2 : NULL};
    return isitl_pool_temperature_strided(pool, ISITL_FLOAT64, coordinates, 3 * sizeof(double),
                                          count, temperatures, sizeof(double), regions, error);
}

isitl_status isitl_pool_temperature_grid(const isitl_pool *pool, const int64_t counts[3],
                                         const double *x, const double *y, const double *z,
                                         double *temperatures, uint8_t *regions, isitl_error *error)
{
    ITL_REQUIRE(counts && x && y && z && temperatures, error);
    ITL_REQUIRE(counts[0] > 0 && counts[1] > 0 && counts[2] > 0, error);
    ITL_REQUIRE((double)counts[0] * (double)counts[1] * (double)counts[2] < ITL_MAX_POINTS, error);
    return run(&(request){.pool = pool,
                          .fetch = fetch_grid,
                          .type = ISITL_FLOAT64,
                          .coordinates = {(const char *)x, (const char *)y, (const char *)z},
                          .stride = sizeof(double),
                          .count = counts[0] * counts[1] * counts[2],
                          .counts = {counts[0], counts[1], counts[2]},
                          .temperatures = (char *)temperatures,
                          .regions = regions},
               error);
}

static isitl_status find_gpu(const isitl_pool *pool, const itl_gpu **gpu, isitl_error *error)
{
    *gpu = itl_gpu_of(itl_device(pool->arena.context));
    return *gpu ? ISITL_OK
                : ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                           "points on a device need a context whose backend is cuda");
}

isitl_status isitl_pool_temperature_device(const isitl_pool *pool, isitl_scalar type,
                                           const void *points, int64_t count, void *temperatures,
                                           uint8_t *regions, void *stream, isitl_error *error)
{
    ITL_TRY(itl_pool_check(pool, 0, error));
    ITL_REQUIRE(type == ISITL_FLOAT32 || type == ISITL_FLOAT64, error);
    ITL_REQUIRE(count >= 0 && count < ITL_MAX_POINTS && (!count || (points && temperatures)),
                error);
    const itl_gpu *gpu;
    ITL_TRY(find_gpu(pool, &gpu, error));
    gpu->device.query(&(isitl_query){&pool->surfaces, pool->place, pool->clamping, type, points,
                                     count, temperatures, regions, stream});
    return itl_device_check(&gpu->device, error);
}

isitl_status isitl_pool_wait_for_stream(const isitl_pool *pool, void *stream, void *awaited,
                                        isitl_error *error)
{
    ITL_REQUIRE(pool, error);
    const itl_gpu *gpu;
    ITL_TRY(find_gpu(pool, &gpu, error));
    gpu->wait_for_stream(stream, awaited);
    return itl_device_check(&gpu->device, error);
}

isitl_status itl_points_check(const double *points, int64_t count, isitl_error *error)
{
    ITL_REQUIRE(count >= 0 && count < ITL_MAX_POINTS && (points || count == 0), error);
    for (int64_t i = 0; i < count; i++)
        ITL_TRY(refuse_point(i, points[3 * i], points[3 * i + 1], points[3 * i + 2], error));
    return ISITL_OK;
}

void itl_pool_query(const isitl_pool *pool, const double *points, int64_t count, itl_batch *batch)
{
    double apart[3][ITL_BATCH];
    batch->count = (int32_t)ITL_MIN(count, ITL_BATCH);
    for (int32_t i = 0; i < 3 * batch->count; i++)
        apart[i % 3][i / 3] = points[i];
    itl_batch_enter(&pool->place, apart, batch);
    itl_surfaces_query(&pool->surfaces, batch);
}

/* Central differences of the continued field. The step is far below a pixel and far above rounding,
 * which leaves about 1e-4 of the gradient. */
void itl_pool_slopes(const isitl_pool *pool, const itl_batch *batch, double slopes[][3])
{
    const itl_ray_basis *basis = &pool->surfaces.basis;
    for (int axis = 0; axis < 3; axis++) {
        const float step = 1e-3f * (float)basis->semi_axes[axis];
        itl_batch ahead = *batch, behind = *batch;
        for (int32_t i = 0; i < batch->count; i++) {
            ahead.at[axis][i] += step;
            if (axis == 2 && batch->at[2][i] < (float)basis->centre[2] + step)
                ahead.at[2][i] = ITL_MIN(ahead.at[2][i], (float)basis->centre[2]);
            behind.at[axis][i] = ahead.at[axis][i] - 2 * step;
        }
        itl_surfaces_query(&pool->surfaces, &ahead);
        itl_surfaces_query(&pool->surfaces, &behind);
        for (int32_t i = 0; i < batch->count; i++)
            slopes[i][axis] = (ahead.temperature[i] - behind.temperature[i]) / (2.0 * step);
    }
}

isitl_status isitl_pool_gradient(const isitl_pool *pool, const double *points, int64_t count,
                                 double *gradients, isitl_error *error)
{
    ITL_TRY(itl_pool_check(pool, 0, error));
    ITL_TRY(itl_points_check(points, count, error));
    ITL_REQUIRE(gradients || count == 0, error);
    itl_batch batch = {0};
    for (int64_t first = 0; first < count; first += ITL_BATCH) {
        double (*slopes)[3] = (double (*)[3])gradients + first;
        itl_pool_query(pool, points + 3 * first, count - first, &batch);
        itl_pool_slopes(pool, &batch, slopes);
        for (int32_t i = 0; i < batch.count; i++) {
            itl_pool_turn(pool, slopes[i]);
            if (!itl_pool_has_temperature(pool, batch.region[i]))
                slopes[i][0] = slopes[i][1] = slopes[i][2] = pool->clamping ? 0 : NAN;
        }
    }
    return ISITL_OK;
}
