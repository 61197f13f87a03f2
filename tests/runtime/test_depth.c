/* The depth predictor, on pools that its model has not seen. */
#include "scenes.h"

#include "runtime/camera/depth.h"
#include "runtime/core/random.h"

static const scene unseen = {0.59, 0.36};
static isitl_depth_model *model;
static isitl_camera *camera;
static isitl_depth *depth;
static float image[100 * 100], truth[100 * 100], found[100 * 100];

static void look_through(const shot *s)
{
    model = scene_model();
    OK(isitl_camera_create(context, s->columns, s->rows, s->pixel, &camera, &error));
    OK(isitl_depth_create(model, camera, &depth, &error));
    OK(isitl_depth_place(depth, s->column, s->row, s->heading, &error));
    shoot(unseen, s, image, truth, NULL);
}

static void put_away(void)
{
    isitl_depth_destroy(depth);
    isitl_camera_destroy(camera);
    isitl_depth_model_destroy(model);
}

static void check_sizes(double tolerance)
{
    double sizes[3], expected[3];
    scene_sizes(unseen, expected);
    OK(isitl_depth_size(depth, ISITL_MELT_DEPTH, sizes, &error));
    for (int i = 0; i < 3; i++)
        NEAR(sizes[i], expected[i], tolerance * expected[i] + (i < ISITL_DEPTH) * SCENE_PIXEL / 2);
    OK(isitl_depth_size(depth, ISITL_KEYHOLE_DEPTH, sizes, &error));
    CLOSE(sizes[ISITL_DEPTH], 37.3 * MICRON, 1.5 * tolerance);
}

START_TEST(any_camera_gives_the_pool_without_allocating)
{
    const shot shots[] = {
        plain_shot, {100, 90, 5.6 * MICRON, 55, 41.5, 2.5}, {30, 30, 18 * MICRON, 15, 14, -1}};
    const shot *s = &shots[_i];
    const int32_t pixels = s->columns * s->rows;
    look_through(s);
    itl_random random = itl_random_stream(1, 0, 0);
    for (int32_t i = 0; _i && i < pixels; i++) {
        const float read = fminf(image[i] * (float)(1 + 0.05 * itl_random_normal(&random)), 3100);
        image[i] = i % 97 == 0 ? NAN : read < 1200 ? 0 : read;
    }
    const long before = allocations_made();
    OK(isitl_depth_predict(depth, ISITL_FLOAT32, image, 0, &error));
    OK(isitl_depth_project(depth, ISITL_MELT_DEPTH, found, &error));
    ck_assert_int_eq(allocations_made(), before);
    ck_assert_int_eq(isitl_depth_flags(depth), 0);
    check_sizes(_i ? 0.1 : 0.05);
    double wrong = 0, total = 0;
    for (int32_t i = 0; i < pixels; i++) {
        wrong += fabsf(found[i] - truth[i]);
        total += truth[i];
    }
    ck_assert_double_lt(wrong, (_i ? 0.15 : 0.06) * total);
    put_away();
}
END_TEST

START_TEST(the_ellipse_has_the_footprints_moments)
{
    look_through(&plain_shot);
    OK(isitl_depth_predict(depth, ISITL_FLOAT32, image, 0, &error));
    for (int i = 0; i < SCENE_PIXELS; i++) /* 6 pixels along the scan and 12 across */
        found[i] = i % SCENE_SIDE >= 4 && i % SCENE_SIDE < 10 && i / SCENE_SIDE >= 15 &&
                           i / SCENE_SIDE < 27
                       ? 1e-7f * (float)i
                       : 0;
    double sizes[3];
    itl_depth_measure(depth, found, sizes);
    CLOSE(sizes[ISITL_LENGTH], 6 * SCENE_PIXEL * 2 / sqrt(3), 1e-5);
    CLOSE(sizes[ISITL_WIDTH], 12 * SCENE_PIXEL * 2 / sqrt(3), 1e-5);
    CLOSE(sizes[ISITL_DEPTH], 1e-7 * (26 * SCENE_SIDE + 9), 1e-5);
    put_away();
}
END_TEST

START_TEST(a_pool_that_leaves_the_frame_is_a_lower_bound)
{
    const shot shots[] = {{24, 32, SCENE_PIXEL, 8.5, 15.5, 0}, {32, 20, SCENE_PIXEL, 15.5, 3.5, 0}};
    look_through(&shots[_i]);
    depth->raw = true;
    OK(isitl_depth_predict(depth, ISITL_FLOAT32, image, 0, &error));
    ck_assert_int_eq(isitl_depth_flags(depth) & ~ISITL_UNFAMILIAR,
                     _i ? ISITL_WIDTH_CUT : ISITL_LENGTH_CUT);
    double sizes[3], expected[3];
    scene_sizes(unseen, expected);
    OK(isitl_depth_size(depth, ISITL_MELT_DEPTH, sizes, &error));
    ck_assert_double_lt(sizes[_i], expected[_i]);
    put_away();
}
END_TEST

START_TEST(beyond_the_window_a_pool_that_goes_on_is_unknown)
{
    look_through(&(shot){50, 40, SCENE_PIXEL, 29.5, 19.5, 0});
    OK(isitl_depth_predict(depth, ISITL_FLOAT32, image, 0, &error));
    depth->maps[ISITL_MELT_DEPTH][(size_t)16 * SCENE_SIDE] = 50e-6f;
    OK(isitl_depth_project(depth, ISITL_MELT_DEPTH, found, &error));
    for (int i = 0; i < 50 * 40; i++)
        ck_assert(!isnan(found[i]) == !(i / 50 == 20 && i % 50 < 14));
    NEAR(found[20 * 50 + 14], 50e-6, 1e-9);
    put_away();
}
END_TEST

START_TEST(the_mesh_encloses_the_pool)
{
    static double vertices[SCENE_PIXELS][3];
    static int32_t triangles[2 * SCENE_PIXELS][3];
    int32_t count;
    look_through(&plain_shot);
    FAILS(isitl_depth_mesh(depth, ISITL_MELT_DEPTH, vertices[0], triangles[0], &count, &error),
          ISITL_ERROR_ARGUMENT, "no result");
    OK(isitl_depth_predict(depth, ISITL_FLOAT32, image, 0, &error));
    OK(isitl_depth_mesh(depth, ISITL_MELT_DEPTH, vertices[0], triangles[0], &count, &error));
    double volume = 0, moment = 0, sizes[3];
    for (int32_t i = 0; i < count; i++) {
        const double *a = vertices[triangles[i][0]], *b = vertices[triangles[i][1]],
                     *c = vertices[triangles[i][2]];
        const double prism = -((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) *
                             (a[2] + b[2] + c[2]) / 6;
        volume += prism;
        moment += prism * (a[0] + b[0] + c[0]) / 3;
    }
    scene_sizes(unseen, sizes);
    CLOSE(volume, ITL_PI / 6 * sizes[0] * sizes[1] * sizes[2], 0.05);
    NEAR(moment / volume, 35 * MICRON - sizes[0] / 2, 2 * MICRON);
    put_away();
}
END_TEST

START_TEST(a_blank_frame_has_no_pool)
{
    look_through(&plain_shot);
    OK(isitl_depth_predict(depth, ISITL_FLOAT32, image, 0, &error));
    for (int i = 0; i < SCENE_PIXELS; i++)
        image[i] = _i == 0    ? 0
                   : _i == 1  ? 293
                   : _i == 2  ? 300 + image[i] / 4
                   : i == 500 ? 4000
                              : 293;
    OK(isitl_depth_predict(depth, ISITL_FLOAT32, image, 0, &error));
    ck_assert_int_eq(isitl_depth_flags(depth), ISITL_NO_POOL);
    double results[ISITL_DEPTH_RESULTS];
    isitl_depth_results(depth, results);
    for (int i = 0; i < SCENE_PIXELS; i++)
        NEAR(isitl_depth_map(depth, i % 2)[i] + results[i % ISITL_RESULT_FLAGS], 0, 0);
    put_away();
}
END_TEST

static float spoil(int way, float temperature, int pixel, itl_random *random)
{
    const float radiance = expf(23000 / 3550.0f - 23000 / temperature);
    const float ways[] = {4095 * radiance,
                          65535 * radiance,
                          255 * radiance,
                          10 * temperature,
                          temperature / 4,
                          temperature - 273.15f,
                          (float)itl_random_between(random, 300, 4000),
                          (float)(1500 + 500 * itl_random_normal(random)),
                          3000,
                          NAN,
                          INFINITY,
                          temperature > 1000 ? NAN : temperature,
                          pixel < SCENE_PIXELS / 2 ? temperature : 300};
    return ways[way];
}

START_TEST(counts_noise_and_worse_give_no_confident_depth)
{
    look_through(&plain_shot);
    itl_random random = itl_random_stream(1, 0, 0);
    for (int i = 0; i < SCENE_PIXELS; i++)
        found[i] = spoil(_i, image[i], i, &random);
    const isitl_status status = isitl_depth_predict(depth, ISITL_FLOAT32, found, 0, &error);
    ck_assert(isitl_depth_flags(depth) & ISITL_UNFAMILIAR);
    ck_assert((status != ISITL_OK) == ((isitl_depth_flags(depth) & ISITL_REFUSED) != 0));
    ck_assert((status != ISITL_OK) == (isnan(isitl_depth_map(depth, ISITL_MELT_DEPTH)[0]) != 0));

    OK(isitl_depth_predict(depth, ISITL_FLOAT32, image, 0, &error));
    ck_assert_int_eq(isitl_depth_flags(depth), 0);
    check_sizes(0.05);
    put_away();
}
END_TEST

START_TEST(a_saved_model_is_the_same_and_a_damaged_one_is_refused)
{
    look_through(&plain_shot);
    FAILS(isitl_depth_place(depth, 40, 3, 0, &error), ISITL_ERROR_DATA, "outside the frame");
    const char *path = scratch_path("depth.h5");
    isitl_depth_model *again;
    isitl_model *other;
    size_t size, size_again;
    OK(isitl_depth_model_save(model, path, &error));
    FAILS(isitl_model_load(context, path, &other, &error), ISITL_ERROR_FORMAT, "thermal images");
    OK(isitl_depth_model_load(context, path, &again, &error));
    const void *bytes = isitl_depth_model_blob(model, &size);
    ck_assert(isitl_depth_model_blob(again, &size_again) && size == size_again);
    ck_assert(!memcmp(bytes, again->blob.bytes, size));
    FAILS(isitl_model_open_blob(context, bytes, size, &other, &error), ISITL_ERROR_FORMAT,
          "not a libisitl model");

    isitl_depth_model *damaged;
    again->blob.bytes[size / 2] ^= 4;
    FAILS(isitl_depth_model_open_blob(context, again->blob.bytes, size, &damaged, &error),
          ISITL_ERROR_FORMAT, "damaged");
    again->description->optics.side = 128;
    itl_blob_write_checksums(again->blob);
    FAILS(isitl_depth_model_open_blob(context, again->blob.bytes, size, &damaged, &error),
          ISITL_ERROR_FORMAT, "damaged");
    isitl_depth_model_destroy(again);
    put_away();
}
END_TEST

void add_tests(TCase *tests)
{
    train_scene_model();
    tcase_add_loop_test(tests, any_camera_gives_the_pool_without_allocating, 0, 3);
    tcase_add_test(tests, the_ellipse_has_the_footprints_moments);
    tcase_add_loop_test(tests, a_pool_that_leaves_the_frame_is_a_lower_bound, 0, 2);
    tcase_add_test(tests, beyond_the_window_a_pool_that_goes_on_is_unknown);
    tcase_add_test(tests, the_mesh_encloses_the_pool);
    tcase_add_loop_test(tests, a_blank_frame_has_no_pool, 0, 4);
    tcase_add_loop_test(tests, counts_noise_and_worse_give_no_confident_depth, 0, 13);
    tcase_add_test(tests, a_saved_model_is_the_same_and_a_damaged_one_is_refused);
}
