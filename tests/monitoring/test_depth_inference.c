/* Intervals, settings, calibration and finding the beam. */
#include "scenes.h"

#include "monitoring/training/distortion.h"

static float image[160 * 100];

static double result_of(const isitl_depth_model *model, const float *frame, int32_t result)
{
    isitl_depth *depth;
    OK(isitl_depth_create(model, nullptr, &depth, &error));
    isitl_depth_predict(depth, ISITL_FLOAT32, frame, 0, nullptr);
    const double value = isitl_depth_get(depth, result);
    isitl_depth_destroy(depth);
    return value;
}

static double true_depth(scene s)
{
    double sizes[3];
    scene_sizes(s, sizes);
    return sizes[ISITL_DEPTH];
}

START_TEST(intervals_hold_and_widen_as_a_frame_tells_less)
{
    constexpr int count = 60;
    isitl_depth_model *model = scene_model();
    double widths[2] = {}, held[2] = {};
    for (int i = 0; i < 2 * count; i++) {
        itl_random random = itl_random_stream(99, i, 0);
        const scene s = {itl_random_between(&random, 0, 1), itl_random_between(&random, 0, 1)};
        shoot(s, &plain_shot, image, nullptr, nullptr);
        if (i % 2)
            itl_distort(&(itl_optics){SCENE_SIDE, 12000, SCENE_PIXEL, SCENE_MELTING}, &random,
                        image);
        const double low = result_of(model, image, ISITL_DEPTH_RESULT_LOW),
                     high = result_of(model, image, ISITL_DEPTH_RESULT_HIGH);
        const bool flagged = (int)result_of(model, image, ISITL_RESULT_FLAGS) & ISITL_UNFAMILIAR;
        widths[i % 2] += isnan(low) ? 1 : (high - low) / true_depth(s) / count;
        held[i % 2] += (flagged || (low <= true_depth(s) && true_depth(s) <= high)) / (double)count;
    }
    ck_assert_double_gt(held[0], 0.85);
    ck_assert_double_gt(held[1], 0.7);
    ck_assert_double_lt(widths[0], 0.2);
    ck_assert_double_gt(widths[1], 1.3 * widths[0]);
    isitl_depth_model_destroy(model);
}
END_TEST

START_TEST(the_beam_is_found_away_from_the_centre)
{
    const shot shots[] = {{160, 100, 6 * MICRON, 30.2, 70.7, 0},
                          {160, 100, 6 * MICRON, 125, 28, 2.2},
                          {160, 100, 6 * MICRON, 94.5, 49.5, 0}, /* the centre is in the tail */
                          {160, 100, 6 * MICRON, 79.5, 49.5, 0}};
    const shot *s = &shots[_i];
    const scene pool = {0.5, 0.4};
    isitl_depth_model *model = scene_model();
    isitl_camera *camera;
    isitl_depth *depth;
    OK(isitl_camera_create(context, s->columns, s->rows, s->pixel, &camera, &error));
    OK(isitl_depth_create(model, camera, &depth, &error));
    shoot(pool, s, image, nullptr, nullptr);
    /* These pools have no tail to show their heading. */
    OK(isitl_depth_place(depth, NAN, NAN, s->heading, &error));
    image[5 * 160 + 150] = image[5 * 160 + 151] = 5000; /* a spark */
    OK(isitl_depth_predict(depth, ISITL_FLOAT32, image, 0, &error));
    ck_assert_int_eq(isitl_depth_flags(depth), 0);
    NEAR(isitl_depth_get(depth, ISITL_DEPTH_RESULT_BEAM_COLUMN), s->column, _i == 3 ? 0 : 1.5);
    NEAR(isitl_depth_get(depth, ISITL_DEPTH_RESULT_BEAM_ROW), s->row, _i == 3 ? 0 : 1.5);
    CLOSE(isitl_depth_get(depth, ISITL_DEPTH), true_depth(pool), 0.1);

    /* A place that is given is never second-guessed. */
    OK(isitl_depth_place(depth, 140, 90, 0, &error));
    OK(isitl_depth_predict(depth, ISITL_FLOAT32, image, 0, &error));
    ck_assert_int_eq(isitl_depth_flags(depth), ISITL_NO_POOL);
    isitl_depth_destroy(depth);
    isitl_camera_destroy(camera);
    isitl_depth_model_destroy(model);
}
END_TEST

START_TEST(settings_correct_a_frame_or_contradict_it)
{
    isitl_depth_model *model;
    isitl_camera *camera;
    isitl_depth *depth;
    OK(isitl_depth_model_load(context, "Ti64", &model, &error));
    ck_assert_str_eq(isitl_depth_model_material(model), "Ti-6Al-4V");
    OK(isitl_camera_create(context, SCENE_SIDE, SCENE_SIDE, SCENE_PIXEL, &camera, &error));
    OK(isitl_depth_create(model, camera, &depth, &error));
    OK(isitl_depth_place(depth, 15.5, 15.5, 0, &error));
    shoot((scene){0.5, 0.8}, &plain_shot, image, nullptr, nullptr);
    double rows[3][ISITL_DEPTH_RESULT_EXPECTED + 1];
    const double powers[] = {NAN, 70, 900};
    OK(isitl_depth_set_setting(depth, "speed", 0.8, &error));
    OK(isitl_depth_set_setting(depth, "spot", 80e-6, &error));
    for (int i = 0; i < 3; i++) {
        OK(isitl_depth_set_setting(depth, "power", powers[i], &error));
        const long before = allocations_made();
        OK(isitl_depth_predict(depth, ISITL_FLOAT32, image, 0, &error));
        ck_assert_int_eq(allocations_made(), before);
        isitl_depth_get_row(depth, ISITL_DEPTH_RESULT_EXPECTED + 1, rows[i]);
        ck_assert_int_eq(!!(isitl_depth_flags(depth) & ISITL_DEPTH_FLAG_CONTRADICTS_SETTINGS),
                         i == 2);
    }
    ck_assert(isnan(rows[0][ISITL_DEPTH_RESULT_EXPECTED]));
    ck_assert_double_lt(rows[1][ISITL_DEPTH_RESULT_HIGH] / rows[1][ISITL_DEPTH_RESULT_LOW],
                        0.8 * rows[0][ISITL_DEPTH_RESULT_HIGH] / rows[0][ISITL_DEPTH_RESULT_LOW]);
    NEAR(rows[2][ISITL_DEPTH], rows[0][ISITL_DEPTH], 0);
    ck_assert_double_gt(rows[2][ISITL_DEPTH_RESULT_HIGH], rows[2][ISITL_DEPTH_RESULT_EXPECTED] / 4);

    /* The material's own field model gives the prior that the depth model carries. */
    isitl_model *field_model;
    OK(isitl_depth_set_setting(depth, "powder", 0, &error));
    OK(isitl_depth_predict(depth, ISITL_FLOAT32, image, 0, &error));
    const double carried = isitl_depth_get(depth, ISITL_DEPTH_RESULT_EXPECTED);
    OK(isitl_model_load(context, "Ti64", &field_model, &error));
    OK(isitl_depth_set_field_model(depth, field_model, &error));
    memset(image, 0, sizeof image); /* the laser has failed */
    OK(isitl_depth_predict(depth, ISITL_FLOAT32, image, 0, &error));
    CLOSE(isitl_depth_get(depth, ISITL_DEPTH_RESULT_EXPECTED), carried, 1e-9);
    ck_assert_int_eq(isitl_depth_flags(depth),
                     ISITL_NO_POOL | ISITL_DEPTH_FLAG_CONTRADICTS_SETTINGS);
    OK(isitl_depth_set_setting(depth, "power", 0, &error));
    OK(isitl_depth_predict(depth, ISITL_FLOAT32, image, 0, &error));
    ck_assert_int_eq(isitl_depth_flags(depth), ISITL_NO_POOL);

    FAILS(isitl_depth_set_setting(depth, "hatch", 1e-4, &error), ISITL_ERROR_ARGUMENT,
          "no setting");
    ck_assert(isitl_depth_set_setting(depth, "spot", 80, &error) != ISITL_OK);
    isitl_depth_destroy(depth);
    isitl_model_destroy(field_model);
    isitl_camera_destroy(camera);
    isitl_depth_model_destroy(model);
}
END_TEST

enum {
    TRACKS = 12,
    STEPS = 4
};

/* Unlike the model's, this machine's depth follows the pool's length. */
static double machine_depth(scene s)
{
    return (50 + 120 * s.stretch) * MICRON;
}

/* In counts of a tenth of a kelvin. The first half of each track is still growing. */
static isitl_frames *film_tracks(double *depths)
{
    isitl_camera *camera;
    isitl_frames *frames;
    OK(isitl_camera_create(context, SCENE_SIDE, SCENE_SIDE, SCENE_PIXEL, &camera, &error));
    OK(isitl_camera_set_table(camera, (double[]){0, 60000}, (double[]){0, 6000}, 2, &error));
    OK(isitl_frames_create(camera, &frames, &error));
    isitl_camera_destroy(camera);
    for (int i = 0; i < TRACKS * STEPS; i++) {
        const int track = i / STEPS;
        const scene settled = {track * 5 % TRACKS / 11.0, track / 11.0};
        shoot(i % STEPS < STEPS / 2 ? (scene){0, 0} : settled, &plain_shot, image, nullptr,
              nullptr);
        for (int k = 0; k < SCENE_PIXELS; k++)
            image[k] *= 10;
        OK(isitl_frames_add(frames, image, nullptr, nullptr, &error));
        depths[i] = machine_depth(settled);
    }
    return frames;
}

START_TEST(calibration_learns_what_no_scale_factor_could)
{
    double depths[TRACKS * STEPS], errors[2];
    isitl_depth_model *parent = scene_model(), *model, *again;
    isitl_frames *frames = film_tracks(depths);
    OK(isitl_depth_model_calibrate(parent, frames, depths, &model, &error));
    ck_assert_int_eq(isitl_depth_model_calibration(model, errors), TRACKS);
    ck_assert_double_gt(errors[0], 0.25);
    ck_assert_double_lt(errors[1], 0.08);
    const scene unseen[] = {{0.8, 0.25}, {0.2, 0.75}};
    for (int i = 0; i < 2; i++) {
        shoot(unseen[i], &plain_shot, image, nullptr, nullptr);
        CLOSE(result_of(model, image, ISITL_DEPTH), machine_depth(unseen[i]), 0.08);
        ck_assert_double_lt(result_of(model, image, ISITL_DEPTH_RESULT_LOW),
                            machine_depth(unseen[i]));
        ck_assert_double_gt(result_of(model, image, ISITL_DEPTH_RESULT_HIGH),
                            machine_depth(unseen[i]));
    }

    isitl_camera *camera;
    float kelvins[SCENE_PIXELS];
    OK(isitl_camera_create(context, SCENE_SIDE, SCENE_SIDE, SCENE_PIXEL, &camera, &error));
    FAILS(isitl_depth_model_copy_table(parent, camera, &error), ISITL_ERROR_ARGUMENT, "no table");
    OK(isitl_depth_model_copy_table(model, camera, &error));
    OK(isitl_camera_convert(camera, ISITL_FLOAT32, image, 0, kelvins, &error));
    CLOSE(kelvins[500], image[500] / 10, 1e-4);
    isitl_camera_destroy(camera);

    /* Three of the same tracks teach less than the model knows. */
    for (int i = 0; i < TRACKS * STEPS; i++)
        depths[i] = i / STEPS % 5 ? NAN : depths[i];
    FAILS(isitl_depth_model_calibrate(model, frames, depths, &again, &error), ISITL_ERROR_DATA,
          "left out");
    isitl_depth_model_destroy(model);
    isitl_depth_model_destroy(parent);
    isitl_frames_destroy(frames);
}
END_TEST

START_TEST(depths_that_the_frames_do_not_show_are_refused)
{
    double depths[TRACKS * STEPS];
    isitl_depth_model *parent = scene_model(), *model;
    isitl_frames *frames = film_tracks(depths);
    for (int i = 0; i < TRACKS * STEPS; i++) {
        itl_random random = itl_random_stream(_i, i / STEPS, 0);
        depths[i] = itl_random_between(&random, 70, 130) * MICRON;
    }
    FAILS(isitl_depth_model_calibrate(parent, frames, depths, &model, &error), ISITL_ERROR_DATA,
          "a constant depth");
    ck_assert_ptr_null(model);
    isitl_depth_model_destroy(parent);
    isitl_frames_destroy(frames);
}
END_TEST

START_TEST(a_table_gives_each_frame_its_values)
{
    isitl_frames *frames = scene_frames(context, 2, 2, 1);
    OK(isitl_frames_load_values(
        frames,
        scratch_file("values.csv", "frame,beam column (px),beam row (px),heading,speed (mm/s)\n"
                                   "12,3,4,90,800\n11,5,6,,900\n13,7,8,0,\n14,9,10,0,1000\n"),
        &error));
    NEAR(isitl_frames_value(frames, 0, ISITL_FRAME_BEAM_COLUMN), 5, 0);
    NEAR(isitl_frames_value(frames, 1, ISITL_FRAME_HEADING), ITL_PI / 2, 1e-12);
    NEAR(isitl_frames_value(frames, 3, ISITL_FRAME_SPEED), 1, 1e-12);
    ck_assert(isnan(isitl_frames_value(frames, 2, ISITL_FRAME_SPEED)));
    const char *const tables[][2] = {{"beam_column,beam_row\n1,1\n1,1\n1,1\n1,40\n", "row 5"},
                                     {"beam_column,beam_row\n1,1\n", "1 rows, for the 4 frames"},
                                     {"beam_column,run\n1,1\n1,1\n1,1\n1,1\n", "beam_row"},
                                     {"frame,run\n1,1\n2,1\n2,1\n3,1\n", "two rows"}};
    for (size_t i = 0; i < ITL_LENGTH(tables); i++) {
        ck_assert(
            isitl_frames_load_values(frames, scratch_file("values.csv", tables[i][0]), &error));
        ck_assert_msg(strstr(error.message, tables[i][1]), "%s", error.message);
        NEAR(isitl_frames_value(frames, 0, ISITL_FRAME_BEAM_COLUMN), 5, 0);
    }
    isitl_frames_destroy(frames);
}
END_TEST

void add_tests(TCase *tests)
{
    train_scene_model();
    tcase_add_test(tests, intervals_hold_and_widen_as_a_frame_tells_less);
    tcase_add_loop_test(tests, the_beam_is_found_away_from_the_centre, 0, 4);
    tcase_add_test(tests, settings_correct_a_frame_or_contradict_it);
    tcase_add_test(tests, calibration_learns_what_no_scale_factor_could);
    tcase_add_loop_test(tests, depths_that_the_frames_do_not_show_are_refused, 0, 4);
    tcase_add_test(tests, a_table_gives_each_frame_its_values);
}
