/* From a camera's values to a window of temperatures. */
#include "scenes.h"

#include "runtime/camera/view.h"
#include "runtime/core/random.h"

extern const itl_pixel_kernels itl_pixel_kernels_base, itl_pixel_kernels_wide1,
    itl_pixel_kernels_wide8, itl_pixel_kernels_wide16;

static isitl_camera *new_camera(int32_t columns, int32_t rows, double pixel)
{
    isitl_camera *camera;
    OK(isitl_camera_create(context, columns, rows, pixel, &camera, &error));
    return camera;
}

START_TEST(a_table_converts_counts_of_any_type_and_stride)
{
    isitl_camera *camera = new_camera(11, 8, MICRON);
    OK(isitl_camera_load_table(
        camera,
        scratch_file("t.csv", "Temperature (C);Counts (DN)\n2726,85;200\n1226,85;20\n1726,85;60\n"),
        &error));
    uint8_t bytes[8][13], dead[8][11] = {[1][3] = 255};
    uint16_t words[8][11];
    double doubles[8][11];
    for (int row = 0; row < 8; row++)
        for (int i = 0; i < 11; i++)
            doubles[7 - row][i] = words[row][i] = bytes[row][i] = (uint8_t)(2.9 * (11 * row + i));
    OK(isitl_camera_set_mask(camera, dead[0], &error));
    OK(isitl_camera_set_range(camera, 1600, 2900, &error));
    const void *frames[] = {bytes, words, doubles[7]};
    const isitl_scalar types[] = {ISITL_UINT8, ISITL_UINT16, ISITL_FLOAT64};
    const int64_t strides[] = {13, 0, -88};
    float found[88];
    OK(isitl_camera_convert(camera, types[_i], frames[_i], strides[_i], found, &error));
    for (int i = 0; i < 88; i++) {
        const double counts = floor(2.9 * i);
        const double expected =
            counts < 60 ? 1500 + (counts - 20) * 12.5 : 2000 + (counts - 60) * 1000 / 140;
        if (i == 14)
            ck_assert_float_nan(found[i]);
        else
            NEAR(found[i], expected <= 1600 ? 0 : fmin(expected, 2900), 0.5);
    }
    FAILS(isitl_camera_convert(camera, ISITL_UINT16, words, 11, found, &error),
          ISITL_ERROR_ARGUMENT, "apart");
    isitl_camera_destroy(camera);
}
END_TEST

static double planck(double wavelength, double temperature)
{
    const double h = 6.62607015e-34, c = 299792458, k = 1.380649e-23;
    return 2 * h * c * c / pow(wavelength, 5) / (exp(h * c / (wavelength * k * temperature)) - 1);
}

/* The emissivity differs from pixel to pixel, and no one exposure spans the range. */
START_TEST(two_colours_give_the_temperature_whatever_the_emissivity)
{
    enum {
        COLUMNS = 150,
        PIXELS = 8 * COLUMNS
    };
    const double bands[2] = {_i ? 540e-9 : 620e-9, _i ? 620e-9 : 540e-9}, gains[2] = {1.3, 1},
                 times[4] = {1, 8, 64, 512};
    isitl_camera *camera = new_camera(COLUMNS, 8, MICRON);
    OK(isitl_camera_set_two_colour(camera, 4, 100, 150, 4095, &error));
    static uint16_t counts[4][2][PIXELS];
    static float found[PIXELS];
    FAILS(isitl_camera_convert(camera, ISITL_UINT16, counts, 0, found, &error),
          ISITL_ERROR_ARGUMENT, "wavelengths");
    OK(isitl_camera_set_wavelengths(camera, bands[0], bands[1], gains[0], &error));
    for (int i = 0; i < 8 * PIXELS; i++) {
        const int pixel = i % PIXELS, colour = i / PIXELS % 2, exposure = i / PIXELS / 2;
        const double light = (0.2 + 0.1 * (pixel % 3)) * planck(bands[colour], 1000 + 4 * pixel) /
                             planck(620e-9, 4000);
        counts[exposure][colour][pixel] =
            (uint16_t)fmin(100.5 + 6000 * gains[colour] * times[exposure] * light, 4095);
    }
    OK(isitl_camera_convert(camera, ISITL_UINT16, counts, 0, found, &error));
    for (int pixel = 0; pixel < PIXELS; pixel++) {
        const double temperature = 1000 + 4 * pixel;
        if (temperature < 1500)
            NEAR(found[pixel], 0, 0);
        else if (temperature > 1900 && temperature < 4000)
            CLOSE(found[pixel], temperature, 0.005);
        else if (temperature > 5200)
            ck_assert_float_nan(found[pixel]);
    }
    isitl_camera_destroy(camera);
}
END_TEST

START_TEST(impossible_cameras_are_refused)
{
    isitl_camera *camera;
    FAILS(isitl_camera_create(context, 64, 64, 5.6, &camera, &error), ISITL_ERROR_DATA, "metres");
    FAILS(isitl_camera_create(context, 64, 1 << 20, MICRON, &camera, &error), ISITL_ERROR_DATA,
          "8192");
    camera = new_camera(8, 8, MICRON);
    FAILS(isitl_camera_set_range(camera, 3300, 1500, &error), ISITL_ERROR_ARGUMENT, "lower");
    FAILS(isitl_camera_set_table(camera, (double[]){1, 1}, (double[]){900, 1000}, 2, &error),
          ISITL_ERROR_DATA, "rise");
    FAILS(
        isitl_camera_set_table(camera, (double[]){1, 2, 3}, (double[]){900, 1100, 1000}, 3, &error),
        ISITL_ERROR_DATA, "signal of 3");
    FAILS(isitl_camera_set_wavelengths(camera, 620, 540, 1, &error), ISITL_ERROR_ARGUMENT,
          "200 nm");
    FAILS(
        isitl_camera_load_table(camera, scratch_file("t.csv", "temperature,volts\n1,2\n"), &error),
        ISITL_ERROR_DATA, "counts or ratio");
    isitl_camera_destroy(camera);
}
END_TEST

static const shot shots[] = {
    {32, 32, 10 * MICRON, 15.5, 15.5, 0},  {61, 47, 11 * MICRON, 33.2, 21.7, 2.1},
    {200, 256, 3 * MICRON, 110, 99, -0.7}, {512, 400, 5 * MICRON, 420.3, 61, 3.9},
    {40, 40, 15 * MICRON, 19.5, 19.5, 1},
};

/* With the heading given, and with it found from the tail. */
START_TEST(any_camera_gives_the_same_window)
{
    const shot *s = &shots[_i / 2];
    const scene pool = {0.6, 0.7};
    itl_arena arena = itl_arena_on(context);
    isitl_camera *camera = new_camera(s->columns, s->rows, s->pixel);
    float *image = itl_allocate(&arena, (size_t)s->columns * s->rows, sizeof(float));
    float expected[SCENE_PIXELS], window[SCENE_PIXELS];
    shoot(pool, s, image, NULL, NULL);
    shoot(pool, &plain_shot, expected, NULL, NULL);
    OK(isitl_camera_set_range(camera, 0, _i % 2 ? 9000 : 0, &error)); /* so that it is converted */
    itl_view view;
    itl_raw_frame raw;
    OK(itl_view_init(&view, camera, &(itl_optics){SCENE_SIDE, 12000, SCENE_PIXEL, SCENE_MELTING},
                     &arena, &error));
    OK(itl_raw_frame_init(&raw, camera, ISITL_FLOAT32, image, 0, &error));
    OK(itl_view_take(&view, &raw, (itl_pose){s->column, s->row, _i % 2 ? NAN : s->heading}, window,
                     &error));
    NEAR(remainder(view.pose.heading - s->heading, 2 * ITL_PI), 0, 0.01);
    for (int i = 0; i < SCENE_PIXELS; i++)
        NEAR(window[i], expected[i], _i < 2 ? 0 : 90);
    isitl_camera_destroy(camera);
    itl_arena_free(&arena);
}
END_TEST

START_TEST(hidden_pixels_are_filled_from_the_other_side_or_around)
{
    float truth[SCENE_PIXELS], window[SCENE_PIXELS];
    shoot((scene){0.5, 0.5}, &plain_shot, truth, NULL, NULL);
    for (int i = 0; i < SCENE_PIXELS; i++) {
        const int row = i / SCENE_SIDE, column = i % SCENE_SIDE;
        window[i] = (row > 16 && column < 14) || column == 20 || row < 2 || row == 8 || row == 23 ||
                            row > 29
                        ? NAN
                        : truth[i];
    }
    itl_fill_hidden(SCENE_SIDE, window);
    for (int i = 0; i < SCENE_PIXELS; i++)
        NEAR(window[i], truth[i],
             i % SCENE_SIDE == 20 || abs(2 * (i / SCENE_SIDE) - 31) == 15 ||
                     abs(2 * (i / SCENE_SIDE) - 31) > 27
                 ? 70
                 : 0);
}
END_TEST

/* Every kernel in turn, each on the results of the one before. */
static void run_kernels(const itl_pixel_kernels *k, const itl_response *curve, float *results)
{
    enum {
        SIDE = 48,
        PIXELS = SIDE * SIDE,
        ODD = 57 * 53
    };
    static uint16_t counts[ODD];
    static float image[ODD], sums[2][ODD], window[PIXELS];
    itl_random random = itl_random_stream(1, 0, 0);
    for (int i = 0; i < ODD; i++) {
        counts[i] = (uint16_t)(itl_random_bits(&random) % 3000);
        sums[0][i] = sums[1][i] = NAN;
    }
    k->widen(ISITL_UINT16, counts, ODD, image);
    k->add_exposure(3, 2990, image, image + 1, ODD - 1, sums[0], sums[1]);
    k->look_up(curve, ODD, sums[0]);
    k->limit(400, 3500, NULL, ODD, sums[0]);
    const itl_affine map = itl_affine_about((double[]){27.3, 25.1}, 0.6, 1.1, SIDE);
    k->warp(&(itl_image){sums[0], 57, 53, 57}, &map, SIDE, SIDE, window);
    const itl_survey survey = k->survey(SIDE, 1900, 12000, window);
    itl_fill_hidden(SIDE, window);
    float signature[PIXELS], weights[2] = {2, 1};
    const float asymmetry = k->describe_window(SIDE, (float[]){1600, 2800}, window, signature);
    k->rescale(PIXELS / 2, window + 1, 2, 1e-3f, -1, 0, signature + PIXELS / 2);
    itl_run runs[SIDE];
    for (int row = 0; row < SIDE; row++)
        runs[row] = (itl_run){row / 3, SIDE - row / 5};
    const itl_moments m = k->moments(SIDE, window, runs, 2000);
    const float found[] = {
        (float)survey.hidden,
        (float)survey.lit,
        (float)survey.molten,
        survey.heat,
        survey.tail[0],
        survey.tail[1],
        asymmetry,
        k->nearest(signature + PIXELS / 2, weights, 2, itl_descriptor_size(SIDE), signature, 1),
        m.count,
        m.x,
        m.y,
        m.xx,
        m.xy,
        m.yy,
        m.deepest};
    memcpy(results, found, sizeof found);
}

START_TEST(every_vector_width_agrees)
{
    const itl_pixel_kernels *variants[] = {&itl_pixel_kernels_wide1, &itl_pixel_kernels_wide8,
                                           &itl_pixel_kernels_wide16,
                                           itl_pixel_kernels_of(context)};
    isitl_camera *camera = new_camera(8, 8, MICRON);
    OK(isitl_camera_set_table(camera, (double[]){100, 900, 2900}, (double[]){300, 2000, 4000}, 3,
                              &error));
    float expected[15], found[15];
    run_kernels(&itl_pixel_kernels_base, camera->curve, expected);
    run_kernels(variants[_i], camera->curve, found);
    for (int i = 0; i < 15; i++) {
        ck_assert(expected[i] != 0);
        CLOSE(found[i], expected[i], 1e-3);
    }
    isitl_camera_destroy(camera);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_table_converts_counts_of_any_type_and_stride, 0, 3);
    tcase_add_loop_test(tests, two_colours_give_the_temperature_whatever_the_emissivity, 0, 2);
    tcase_add_test(tests, impossible_cameras_are_refused);
    tcase_add_loop_test(tests, any_camera_gives_the_same_window, 0, 2 * ITL_LENGTH(shots));
    tcase_add_test(tests, hidden_pixels_are_filled_from_the_other_side_or_around);
    tcase_add_loop_test(tests, every_vector_width_agrees, 0, 4);
}
