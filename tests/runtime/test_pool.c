/* A nested model's pool, against the simulation of settings that it never saw. */
#include "fixtures.h"

#include "runtime/core/random.h"
#include "runtime/pool/pool.h"

#include <pthread.h>

extern const itl_query_kernels itl_query_kernels_wide16, itl_query_kernels_wide8;

enum {
    COUNT = 3001
};

static const double levels[] = {1350, 1658, 2000, 2450, 3000}, settings[] = {137, 0.73};
static _Alignas(64) char stored[1 << 20];
static size_t stored_size;
static isitl_model *model;
static isitl_pool *pool;
static isitl_simulation *truth;
static double points[COUNT][3];

/* Once, for every test. */
static void train(void)
{
    OK(isitl_context_create(&context, &error));
    OK(isitl_context_set_threads(context, 2, &error));
    model = learn(NULL,
                  image_sweep(&(sweep){"316L", {100, 180}, {0.5, 1.0}, {5, 5}},
                              new_imager(ISITL_RECIPE_NESTED, levels, 5)),
                  0.2);
    const void *bytes = isitl_model_blob(model, &stored_size);
    ck_assert_uint_le(stored_size, sizeof stored);
    memcpy(stored, bytes, stored_size);
    isitl_model_destroy(model);
    isitl_context_destroy(context);
    itl_random random = itl_random_stream(9, 0, 0);
    for (int i = 0; i < 3 * COUNT; i++)
        points[i / 3][i % 3] =
            MICRON * itl_random_between(&random, (double[]){-340, -60, -55}[i % 3],
                                        (double[]){50, 60, 0}[i % 3]);
}

static void open_pool(void)
{
    OK(isitl_model_open_blob(context, stored, stored_size, &model, &error));
    OK(isitl_pool_create(model, &pool, &error));
    OK(isitl_pool_predict(pool, settings, 2, &error));
    truth = new_simulation("316L", settings[0], settings[1]);
}

static void close_pool(void)
{
    isitl_simulation_destroy(truth);
    isitl_pool_destroy(pool);
    isitl_model_destroy(model);
}

static double true_temperature(const double point[3])
{
    double temperature = NAN;
    isitl_simulation_temperature(truth, point, 1, &temperature, NULL);
    return temperature;
}

static double true_slope(const double point[3], int axis)
{
    double ahead[3] = {point[0], point[1], point[2]}, behind[3] = {point[0], point[1], point[2]};
    ahead[axis] += 0.2 * MICRON;
    behind[axis] -= 0.2 * MICRON;
    return (true_temperature(ahead) - true_temperature(behind)) / (0.4 * MICRON);
}

static void true_sizes(double sizes[3])
{
    isitl_field *field;
    OK(isitl_simulation_run(truth, &field, &error));
    OK(isitl_field_measure(field, &levels[1], 1, sizes, NULL, NULL, &error));
    isitl_field_destroy(field);
}

START_TEST(only_points_inside_have_a_temperature)
{
    static double found[COUNT], clamped[COUNT];
    static uint8_t regions[COUNT];
    OK(isitl_pool_temperature(pool, points[0], COUNT, found, regions, &error));
    isitl_pool_set_clamping(pool, true);
    OK(isitl_pool_temperature(pool, points[0], COUNT, clamped, NULL, &error));
    int tally[4] = {0};
    for (int i = 0; i < COUNT; i++) {
        const double expected = true_temperature(points[i]);
        tally[regions[i]]++;
        CLOSE(clamped[i], itl_clamp(expected, 1350, 3000), 0.005);
        NEAR(isnan(found[i]) != 0, regions[i] != ISITL_INSIDE, 0);
        if (expected < 1345 || expected > 3010)
            NEAR(regions[i], expected < 1345 ? ISITL_COLDER : ISITL_HOTTER, 0);
    }
    ck_assert(tally[ISITL_INSIDE] > 500 && tally[ISITL_COLDER] > 500 && tally[ISITL_HOTTER] > 50);

    OK(isitl_pool_temperature(pool, (double[]){-1e-4, 0, 1e-6, -1.5e-4, 0, 0, 1e6, 0, -1e6}, 3,
                              found, regions, &error));
    ck_assert_mem_eq(regions, ((uint8_t[]){ISITL_GAS, ISITL_INSIDE, ISITL_COLDER}), 3);
    FAILS(isitl_pool_temperature(pool, (double[]){0, 0, 0, 0, NAN, 0}, 2, found, NULL, &error),
          ISITL_ERROR_DATA, "point 1");
}
END_TEST

START_TEST(every_variant_gives_the_same_field)
{
    static double expected[COUNT], found[COUNT];
    isitl_pool_set_clamping(pool, true);
    OK(isitl_pool_temperature(pool, points[0], COUNT, expected, NULL, &error));
    for (int variant = -2; variant < 0 || isitl_backend_simd(variant); variant++) {
        OK(isitl_context_set_backend(context, isitl_backend_simd(variant), &error));
        pool->surfaces.kernels = variant == -2   ? &itl_query_kernels_wide16
                                 : variant == -1 ? &itl_query_kernels_wide8
                                                 : itl_query_kernels_for(context);
        OK(isitl_pool_temperature(pool, points[0], COUNT, found, NULL, &error));
        for (int i = 0; i < COUNT; i++)
            CLOSE(found[i], expected[i], 1e-5);
    }
}
END_TEST

START_TEST(placement_layout_and_threads_change_nothing)
{
    enum {
        X = 61,
        Y = 23,
        Z = 11,
        ALL = X * Y * Z
    };
    static double on_grid[ALL], moved[ALL][3], placed[ALL];
    static float apart[3][ALL], single[ALL][2];
    double x[X], y[Y], z[Z];
    const double position[3] = {0.25, -0.1, 0.02}, heading = 2;
    for (int i = 0; i < ALL; i++) {
        const int a = i % X, b = i / X % Y, c = i / X / Y;
        apart[0][i] = (float)(x[a] = (a - 50) * 6 * MICRON);
        apart[1][i] = (float)(y[b] = (b - 11) * 5 * MICRON);
        apart[2][i] = (float)(z[c] = -c * 5 * MICRON);
        moved[i][0] = position[0] + cos(heading) * x[a] - sin(heading) * y[b];
        moved[i][1] = position[1] + sin(heading) * x[a] + cos(heading) * y[b];
        moved[i][2] = position[2] + z[c];
    }
    isitl_pool_set_clamping(pool, true);
    OK(isitl_pool_temperature_grid(pool, (int64_t[]){X, Y, Z}, x, y, z, on_grid, NULL, &error));
    OK(isitl_context_set_threads(context, 3, &error));
    OK(isitl_pool_temperature_strided(pool, ISITL_FLOAT32,
                                      (const void *[]){apart[0], apart[1], apart[2]}, sizeof(float),
                                      ALL, &single[0][1], sizeof single[0], NULL, &error));
    OK(isitl_pool_place(pool, position, heading, &error));
    OK(isitl_pool_temperature(pool, moved[0], ALL, placed, NULL, &error));
    for (int i = 0; i < ALL; i++) {
        CLOSE(single[i][1], on_grid[i], 1e-6);
        CLOSE(placed[i], on_grid[i], 1e-5);
    }
}
END_TEST

START_TEST(sizes_and_their_derivatives_are_right)
{
    double sizes[3], low[3], high[3], expected[3], more[3], derivatives[2][3];
    true_sizes(expected);
    OK(isitl_pool_size_derivatives(pool, 1, derivatives[0], &error));
    OK(isitl_pool_size(pool, 1, sizes, &error));
    OK(isitl_pool_size_interval(pool, 1, low, high, &error));
    OK(isitl_simulation_set(truth, ISITL_POWER, settings[0] + 2, &error));
    true_sizes(more);
    for (int i = 0; i < 3; i++) {
        CLOSE(sizes[i], expected[i], 3e-4);
        CLOSE(derivatives[0][i], (more[i] - expected[i]) / 2, 0.02);
        ck_assert(low[i] < sizes[i] && sizes[i] < high[i] && high[i] < 1.003 * low[i]);
    }
    ck_assert(!isitl_pool_extrapolated(pool));
    const double narrow = high[0] / low[0];
    OK(isitl_pool_predict(pool, (double[]){200, 0.45}, 2, &error));
    OK(isitl_pool_size_interval(pool, 1, low, high, &error));
    ck_assert(isitl_pool_extrapolated(pool));
    ck_assert_double_gt(high[0] / low[0] - 1, 5 * (narrow - 1));
}
END_TEST

START_TEST(a_level_may_be_absent_just_if_the_peak_may_not_reach_it)
{
    double point[2], low[3], high[3];
    bool extrapolated;
    OK(itl_model_point(model, settings, 2, point, &extrapolated, &error));
    const double onset = log(isitl_pool_peak(pool) / levels[4]) / itl_model_deviation(model, point);
    for (int reaches = 0; reaches < 2; reaches++) {
        model->description->interval_factors[ITL_LOG_PEAK] = (float)(onset * (reaches ? 0.9 : 1.1));
        OK(isitl_pool_size_interval(pool, 4, low, high, &error));
        ck_assert_int_eq(low[ISITL_WIDTH] > 0, reaches);
    }
}
END_TEST

START_TEST(gradients_and_input_derivatives_are_right)
{
    static double gradients[COUNT][3], derivatives[2][COUNT], before[COUNT];
    OK(isitl_pool_gradient(pool, points[0], COUNT, gradients[0], &error));
    OK(isitl_pool_temperature_derivatives(pool, points[0], COUNT, derivatives[0], &error));
    OK(isitl_pool_temperature(pool, points[0], COUNT, before, NULL, &error));
    for (int i = 0; i < COUNT; i++) {
        NEAR(isnan(gradients[i][0]) + isnan(derivatives[1][i]) != 0, isnan(before[i]) != 0, 0);
        if (isnan(before[i]))
            continue;
        const double size = hypot(gradients[i][0], hypot(gradients[i][1], gradients[i][2]));
        for (int axis = 0; axis < 3; axis++)
            NEAR(gradients[i][axis], true_slope(points[i], axis), 0.05 * size);
        CLOSE(derivatives[0][i], (before[i] - 300) / settings[0], 0.06); /* conduction is linear */
    }
}
END_TEST

START_TEST(the_mesh_lies_on_its_level_and_encloses_its_volume)
{
    static double vertices[ISITL_MESH_VERTICES][3];
    static int32_t triangles[ISITL_MESH_TRIANGLES][3];
    double volume, enclosed = 0, sizes[3], deepest = 0;
    OK(isitl_pool_mesh(pool, 1, vertices[0], triangles[0], &error));
    OK(isitl_pool_volume(pool, 1, &volume, &error));
    OK(isitl_pool_size(pool, 1, sizes, &error));
    for (int i = 0; i < ISITL_MESH_VERTICES; i++) {
        CLOSE(true_temperature(vertices[i]), 1658, 0.005);
        deepest = fmax(deepest, -vertices[i][2]);
    }
    /* The open top lies in z = 0, so tetrahedra from the origin add up to the volume. */
    for (int i = 0; i < ISITL_MESH_TRIANGLES; i++) {
        const double *a = vertices[triangles[i][0]], *b = vertices[triangles[i][1]],
                     *c = vertices[triangles[i][2]];
        for (int k = 0; k < 3; k++)
            enclosed +=
                a[k] * (b[(k + 1) % 3] * c[(k + 2) % 3] - b[(k + 2) % 3] * c[(k + 1) % 3]) / 6;
    }
    CLOSE(enclosed, volume, 0.006);
    CLOSE(deepest, sizes[ISITL_DEPTH], 0.002);
}
END_TEST

START_TEST(the_front_moves_with_the_beam)
{
    static double vertices[ISITL_MESH_VERTICES][3], front[ISITL_MESH_VERTICES][3];
    OK(isitl_pool_solidification(pool, 1, vertices[0], front[0], &error));
    const int tail = ISITL_MESH_VERTICES - 1;
    CLOSE(front[tail][1], settings[1], 0.02);
    CLOSE(front[0][1], -settings[1], 0.02);
    for (int i = 0; i < ISITL_MESH_VERTICES; i++)
        NEAR(front[i][2], settings[1] * true_slope(vertices[i], 0),
             0.03 * settings[1] * front[i][0]);
}
END_TEST

START_TEST(nothing_is_allocated_after_set_up)
{
    static double values[ISITL_MESH_VERTICES][3], more[ISITL_MESH_VERTICES][3];
    const long before = allocations_made();
    OK(isitl_pool_predict(pool, (double[]){150, 0.6}, 2, &error));
    OK(isitl_pool_temperature(pool, points[0], 1000, values[0], NULL, &error));
    OK(isitl_pool_size_interval(pool, 1, values[0], more[0], &error));
    OK(isitl_pool_volume(pool, 1, values[0], &error));
    OK(isitl_pool_solidification(pool, 1, values[0], more[0], &error));
    ck_assert_int_eq(allocations_made(), before);
}
END_TEST

START_TEST(bad_settings_leave_no_prediction)
{
    double sizes[3];
    FAILS(isitl_pool_size(pool, 5, sizes, &error), ISITL_ERROR_ARGUMENT, "no level 5");
    FAILS(isitl_pool_predict(pool, (double[]){400, 0.7}, 2, &error), ISITL_ERROR_RANGE,
          "power 400 W is far outside the trained range, 100 to 180 W");
    FAILS(isitl_pool_size(pool, 0, sizes, &error), ISITL_ERROR_ARGUMENT, "no prediction");
    FAILS(isitl_pool_predict(pool, (double[]){150, 700}, 2, &error), ISITL_ERROR_DATA, "700 mm/s");
    FAILS(isitl_pool_predict(pool, (double[]){NAN, 0.7}, 2, &error), ISITL_ERROR_DATA, "power");
    FAILS(isitl_pool_predict(pool, settings, 1, &error), ISITL_ERROR_ARGUMENT, "(power, speed)");
    ck_assert(isnan(isitl_pool_peak(pool)));
}
END_TEST

/* Even with images of noise, temperature never rises along a ray from the centre. */
START_TEST(surfaces_cannot_cross)
{
    static float image[5 * ITL_PIXELS + ITL_OUTPUT_SLACK];
    itl_random random = itl_random_stream(2, 0, 0);
    for (int i = 0; i < 5 * ITL_PIXELS; i++)
        image[i] = (float)itl_random_between(&random, -0.5, i % 5 ? 2 : 0.5);
    const itl_ray_basis frame = pool->surfaces.basis;
    itl_surfaces_from_rays(&pool->surfaces, &frame, image);
    for (int ray = 0; ray < 500; ray++) {
        double direction[3];
        itl_ray_direction(itl_random_between(&random, 0, 31), itl_random_between(&random, 0, 31),
                          direction);
        itl_batch batch = {.count = ITL_BATCH};
        for (int i = 0; i < 3 * ITL_BATCH; i++)
            batch.at[i % 3][i / 3] =
                (float)(frame.centre[i % 3] +
                        frame.semi_axes[i % 3] * direction[i % 3] * (i - i % 3 + 3) / 100);
        itl_surfaces_query(&pool->surfaces, &batch);
        for (int i = 1; i < ITL_BATCH; i++)
            NEAR(batch.temperature[i] <= batch.temperature[i - 1] + 0.01f, true, 0);
    }
}
END_TEST

static void *predict_many(void *result)
{
    isitl_pool *own;
    if (isitl_pool_create(model, &own, NULL))
        return NULL;
    for (int i = 0; i < 200; i++)
        isitl_pool_predict(own, i % 2 ? settings : (double[]){170, 0.5}, 2, NULL);
    isitl_pool_temperature(own, (double[]){-1.5e-4, 0, -1e-5}, 1, result, NULL, NULL);
    isitl_pool_destroy(own);
    return NULL;
}

START_TEST(threads_share_a_model)
{
    pthread_t threads[4];
    double results[4] = {0}, expected;
    OK(isitl_pool_temperature(pool, (double[]){-1.5e-4, 0, -1e-5}, 1, &expected, NULL, &error));
    for (int i = 0; i < 4; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, predict_many, &results[i]), 0);
    for (int i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
        NEAR(results[i], expected, 0);
    }
}
END_TEST

START_TEST(a_damaged_blob_is_refused)
{
    static _Alignas(64) char copy[sizeof stored];
    isitl_model *opened;
    memcpy(copy, stored, stored_size);
    itl_random random = itl_random_stream(4, 0, 0);
    for (size_t i = 0; i < 600; i++) {
        const size_t bit = i < 512 ? i : itl_random_bits(&random) % (8 * stored_size);
        copy[bit / 8] = (char)(copy[bit / 8] ^ 1 << bit % 8);
        NEAR(isitl_model_open_blob(context, copy, stored_size, &opened, NULL), ISITL_ERROR_FORMAT,
             0);
        copy[bit / 8] = stored[bit / 8];
    }
    FAILS(isitl_model_open_blob(context, copy, stored_size - 64, &opened, &error),
          ISITL_ERROR_FORMAT, "should have");
    copy[8] = ITL_BLOB_VERSION + 1;
    FAILS(isitl_model_open_blob(context, copy, stored_size, &opened, &error), ISITL_ERROR_FORMAT,
          "upgrade");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_unchecked_fixture(tests, train, NULL);
    tcase_add_checked_fixture(tests, open_pool, close_pool);
    tcase_add_test(tests, only_points_inside_have_a_temperature);
    tcase_add_test(tests, every_variant_gives_the_same_field);
    tcase_add_test(tests, placement_layout_and_threads_change_nothing);
    tcase_add_test(tests, sizes_and_their_derivatives_are_right);
    tcase_add_test(tests, a_level_may_be_absent_just_if_the_peak_may_not_reach_it);
    tcase_add_test(tests, gradients_and_input_derivatives_are_right);
    tcase_add_test(tests, the_mesh_lies_on_its_level_and_encloses_its_volume);
    tcase_add_test(tests, the_front_moves_with_the_beam);
    tcase_add_test(tests, nothing_is_allocated_after_set_up);
    tcase_add_test(tests, bad_settings_leave_no_prediction);
    tcase_add_test(tests, surfaces_cannot_cross);
    tcase_add_test(tests, threads_share_a_model);
    tcase_add_test(tests, a_damaged_blob_is_refused);
}
