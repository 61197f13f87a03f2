/* Derivatives with respect to the inputs, by central differences, and the solidification front. */
#include "runtime/pool/pool.h"

/* In normalised units: 1% of an input's range, which is well clear of the network's rounding. */
static const double step = 0.02;

/* Predicts one step to the given side, and returns that prediction's weight in the derivative. */
static double step_aside(isitl_pool *pool, int32_t input, int sign)
{
    const itl_setting *setting = &pool->model->description->settings[input];
    double point[ISITL_MAX_INPUTS];
    memcpy(point, pool->point, sizeof point);
    point[input] += sign * step;
    itl_pool_evaluate(pool, point);
    return sign / (itl_denormalise(setting, pool->point[input] + step) -
                   itl_denormalise(setting, pool->point[input] - step));
}

isitl_status isitl_pool_size_derivatives(isitl_pool *pool, int32_t level, double *derivatives,
                                         isitl_error *error)
{
    ITL_REQUIRE(derivatives, error);
    ITL_TRY(itl_pool_check(pool, level, error));
    for (int32_t input = 0; input < pool->input_count; input++) {
        double *row = memset(derivatives + 3 * (size_t)input, 0, 3 * sizeof(double));
        for (int sign = -1; sign <= 1; sign += 2) {
            const double weight = step_aside(pool, input, sign);
            double sizes[3];
            itl_pool_sizes(pool, level, sizes);
            for (int i = 0; i < 3; i++)
                row[i] += weight * sizes[i];
        }
    }
    itl_pool_evaluate(pool, pool->point);
    return ISITL_OK;
}

/* Adds the derivative of the continued temperature to each of `derivatives`, `stride` apart. */
static void add_derivative(isitl_pool *pool, int32_t input, const double *points, int64_t count,
                           double *derivatives, int64_t stride)
{
    itl_batch batch = {0};
    for (int sign = -1; sign <= 1; sign += 2) {
        const double weight = step_aside(pool, input, sign);
        for (int64_t first = 0; first < count; first += ITL_BATCH) {
            itl_pool_query(pool, points + 3 * first, count - first, &batch);
            for (int32_t i = 0; i < batch.count; i++)
                derivatives[(first + i) * stride] += weight * batch.temperature[i];
        }
    }
    itl_pool_evaluate(pool, pool->point);
}

isitl_status isitl_pool_temperature_derivatives(isitl_pool *pool, const double *points,
                                                int64_t count, double *derivatives,
                                                isitl_error *error)
{
    ITL_TRY(itl_pool_check(pool, 0, error));
    ITL_TRY(itl_points_check(points, count, error));
    ITL_REQUIRE(derivatives, error);
    const int32_t inputs = pool->input_count;
    memset(derivatives, 0, (size_t)(inputs * count) * sizeof(double));
    for (int32_t input = 0; input < inputs; input++)
        add_derivative(pool, input, points, count, derivatives + input * count, 1);

    itl_batch batch = {0};
    for (int64_t first = 0; first < count; first += ITL_BATCH) {
        itl_pool_query(pool, points + 3 * first, count - first, &batch);
        for (int32_t i = 0; i < batch.count; i++)
            for (int32_t input = 0;
                 !itl_pool_has_temperature(pool, batch.region[i]) && input < inputs; input++)
                derivatives[input * count + first + i] = pool->clamping ? 0 : NAN;
    }
    return ISITL_OK;
}

/* The pool's field passes the metal at the scan speed v, so the metal cools at v dT/dx, minus the
 * field's own rate of change with time. */
isitl_status isitl_pool_solidification(isitl_pool *pool, int32_t level, double *vertices,
                                       double *front, isitl_error *error)
{
    ITL_REQUIRE(front, error);
    ITL_TRY(isitl_pool_mesh(pool, level, vertices, NULL, error));
    const itl_description *d = pool->model->description;
    const int32_t speed_index = isitl_model_find_setting(pool->model, "speed");
    const int32_t time = isitl_model_find_setting(pool->model, "time");
    if (speed_index < 0)
        return ITL_FAIL(
            error, ISITL_ERROR_UNSUPPORTED,
            "growth rates need the scan speed, and the model has no setting named speed");
    const double speed = itl_setting_at(d, speed_index, pool->point);

    memset(front, 0, sizeof(double[ISITL_MESH_VERTICES][3]));
    if (time >= 0 && time < d->input_count)
        add_derivative(pool, time, vertices, ISITL_MESH_VERTICES, front + 2, 3);
    itl_batch batch = {0};
    for (int64_t first = 0; first < ISITL_MESH_VERTICES; first += ITL_BATCH) {
        double slopes[ITL_BATCH][3];
        itl_pool_query(pool, vertices + 3 * first, ISITL_MESH_VERTICES - first, &batch);
        itl_pool_slopes(pool, &batch, slopes);
        for (int32_t i = 0; i < batch.count; i++) {
            double *at = front + 3 * (first + i);
            at[0] = hypot(slopes[i][0], hypot(slopes[i][1], slopes[i][2]));
            at[2] = speed * slopes[i][0] - at[2];
            at[1] = at[2] / at[0];
            if (batch.region[i] == ISITL_GAS)
                at[0] = at[1] = at[2] = NAN;
        }
    }
    return ISITL_OK;
}
