/* Frames: made from fields, saved and read, and the files that come of predicting them. */
#include "scenes.h"

#include "formats/hdf5/h5.h"
#include "runtime/core/numeric.h"

#include <stdio.h>
#include <unistd.h>

enum {
    SIDE = 48,
    PIXELS = SIDE * SIDE
};

static float image[PIXELS], melt[PIXELS], keyhole[PIXELS];

static isitl_frames *new_frames(void)
{
    isitl_camera *camera;
    isitl_frames *frames;
    OK(isitl_camera_create(context, SIDE, SIDE, 6 * MICRON, &camera, &error));
    OK(isitl_frames_create(camera, &frames, &error));
    isitl_camera_destroy(camera);
    return frames;
}

/* A hot drop in the air over the pool, and another that leaves by a side. */
static void add_spatter(const sampled *s)
{
    for (int64_t k = s->counts[2] - 3; k < s->counts[2] - 1; k++)
        for (int64_t j = 0; j < s->counts[1]; j++)
            for (int64_t i = 38; i < 42 && (j < 2 || llabs(j - 20) < 3); i++) {
                const int64_t node = (k * s->counts[1] + j) * s->counts[0] + i;
                s->metal[node] = 1;
                s->temperature[node] = 5000;
            }
}

START_TEST(a_field_gives_its_surface_and_depths)
{
    blob b = plain_blob;
    sampled s = plain_grid();
    if (_i == 1) { /* turned, moved, and with gas over it */
        b.keyhole_depth = 22 * MICRON;
        b.keyhole_radius = 30 * MICRON;
        s = (sampled){{81, 81, 26},
                      {800 * MICRON, -100 * MICRON, -85 * MICRON},
                      5 * MICRON,
                      .beam = {1002 * MICRON, 97 * MICRON},
                      .heading = 2};
    } else if (_i == 2) { /* half of it */
        s.counts[1] = 21;
        s.origin[1] = 0;
    }
    sample_blob(&s, &b);
    OK(isitl_field_set_surface(s.field, 0, &error));
    for (int64_t node = 0, layer = s.counts[0] * s.counts[1]; _i == 1 && node < layer * s.counts[2];
         node++)
        s.metal[node] = node / layer > 17    ? 0
                        : node / layer == 17 ? fmin(s.metal[node], 0.5)
                                             : s.metal[node];
    if (_i == 1)
        add_spatter(&s);
    isitl_frames *frames = new_frames();
    FAILS(isitl_frames_add_field(frames, s.field, 0, &error), ISITL_ERROR_ARGUMENT,
          "never guessed");
    OK(isitl_frames_add_field(frames, s.field, 1700, &error));
    OK(isitl_frames_read(frames, 0, 1, image, melt, keyhole, &error));
    for (int i = 0; i < PIXELS; i++) {
        const int row = i / SIDE;
        const double x = (i % SIDE - 23.5) * 6 * MICRON, y = (row - 23.5) * 6 * MICRON,
                     height = blob_height(&b, x, y);
        const double top = blob_temperature(&b, (double[]){x, y, 0}),
                     floor = b.widths[2] * sqrt(fmax(log((top - 300) / 1400), 0));
        CLOSE(image[i], blob_temperature(&b, (double[]){x, y, height}),
              _i == 1                 ? 0.12
              : fabs(y) > 98 * MICRON ? 0.05
                                      : 0.002);
        NEAR(melt[i], floor, (floor < 12 * MICRON && top > 1650 ? 5 : 0.1) * MICRON);
        NEAR(keyhole[i], -height, (height > -8 * MICRON ? 2.5 : 0.7) * MICRON * (_i == 1));
    }
    FAILS(isitl_frames_add_field(frames, s.field, 320, &error), ISITL_ERROR_CLIPPED, "cut off");
    ck_assert_int_eq(isitl_frames_count(frames), 1);
    isitl_frames_destroy(frames);
    sampled_free(&s);
}
END_TEST

START_TEST(saved_frames_come_back)
{
    isitl_frames *frames = scene_frames(context, 3, 2, 1), *loaded;
    const char *path = scratch_path("frames.h5");
    OK(isitl_frames_set_value(frames, 4, ISITL_FRAME_HEADING, 0.5, &error));
    FAILS(isitl_frames_set_value(frames, 4, ISITL_FRAME_BEAM_ROW, 32, &error), ISITL_ERROR_DATA,
          "outside");
    FAILS(isitl_frames_add(frames, image, NULL, NULL, &error), ISITL_ERROR_ARGUMENT, "same maps");
    OK(isitl_frames_save(frames, path, &error));
    OK(isitl_frames_load(context, path, 0, &loaded, &error));
    NEAR(isitl_camera_pixel_size(isitl_frames_camera(loaded)), SCENE_PIXEL, 0);
    NEAR(isitl_frames_value(loaded, 4, ISITL_FRAME_HEADING), 0.5, 1e-15);
    NEAR(isitl_frames_value(loaded, 4, ISITL_FRAME_RUN), 2, 0);
    ck_assert_double_nan(isitl_frames_value(loaded, 3, ISITL_FRAME_HEADING));
    static float before[3][2 * SCENE_PIXELS], after[3][2 * SCENE_PIXELS];
    OK(isitl_frames_read(frames, 3, 2, before[0], before[1], before[2], &error));
    OK(isitl_frames_read(loaded, 3, 2, after[0], after[1], after[2], &error));
    for (int i = 0; i < 6 * SCENE_PIXELS; i++)
        CLOSE(after[i % 3][i / 3], before[i % 3][i / 3], 3e-7);

    isitl_frames_destroy(frames);
    frames = scene_frames(context, 2, 2, 1);
    OK(isitl_frames_save(frames, path, &error));
    FAILS(isitl_frames_read(loaded, 0, 1, after[0], NULL, NULL, &error), ISITL_ERROR_FORMAT,
          "6 frames");
    isitl_frames_destroy(loaded);
    isitl_frames_destroy(frames);
}
END_TEST

typedef struct {
    itl_hdf5_array array;
    const char *units;
    double pixel_size;
    float *values;
} one_array;

static isitl_status write_array(itl_hdf5 *file, void *user, isitl_error *unused)
{
    (void)unused;
    const one_array *a = user;
    itl_hdf5_put(file, &a->array, a->values, a->units);
    if (a->pixel_size)
        itl_hdf5_put_numbers(file, "pixel_size_m", &a->pixel_size, 1);
    return ISITL_OK;
}

static isitl_status read_array(itl_hdf5 *file, void *user, isitl_error *failure)
{
    const one_array *a = user;
    return itl_hdf5_get(file, &a->array, a->values, failure);
}

START_TEST(units_and_shapes_are_as_the_file_says)
{
    const char *path = scratch_path("camera.h5");
    isitl_depth_model *model = scene_model();
    isitl_frames *frames;
    double results[2][ISITL_DEPTH_RESULTS];
    shoot((scene){0.5, 0.5}, &plain_shot, image, NULL, NULL);
    for (int i = 0; i < SCENE_PIXELS; i++)
        image[i] -= 273.15f;
    one_array a = {{"surface_temperature", ITL_FLOATS, 2, {SCENE_SIDE, SCENE_SIDE}}, "C", 0, image};
    OK(itl_hdf5_write(path, write_array, &a, &error));
    FAILS(isitl_frames_load(context, path, 0, &frames, &error), ISITL_ERROR_FORMAT, "pixel_size_m");
    OK(isitl_frames_load(context, path, SCENE_PIXEL, &frames, &error));
    OK(isitl_depth_model_predict(model, frames, NULL, ISITL_CAMERA_GRID, results[0], &error));
    CLOSE(results[0][ISITL_DEPTH], 105 * MICRON, 0.04);
    FAILS(isitl_depth_model_evaluate(model, frames, (double[2 * ISITL_DEPTH_SCORES]){0}, NULL,
                                     &error),
          ISITL_ERROR_DATA, "no true melt_depth");
    isitl_frames_destroy(frames);

    a = (one_array){{"surface_temperature", ITL_FLOATS, 3, {1, SCENE_SIDE, SCENE_SIDE}},
                    "counts",
                    SCENE_PIXEL,
                    image};
    OK(itl_hdf5_write(path, write_array, &a, &error));
    OK(isitl_frames_load(context, path, 0, &frames, &error));
    FAILS(isitl_depth_model_predict(model, frames, NULL, ISITL_CAMERA_GRID, results[1], &error),
          ISITL_ERROR_DATA, "raw counts");
    OK(isitl_camera_set_table(isitl_frames_camera(frames), (double[]){0, 5000},
                              (double[]){273.15, 5273.15}, 2, &error));
    OK(isitl_depth_model_predict(model, frames, NULL, ISITL_CAMERA_GRID, results[1], &error));
    CLOSE(results[1][ISITL_DEPTH], results[0][ISITL_DEPTH], 1e-4);
    isitl_frames_destroy(frames);

    a.array = (itl_hdf5_array){"counts", ITL_FLOATS, 5, {1, 2, 2, 16, 16}};
    OK(itl_hdf5_write(path, write_array, &a, &error));
    OK(isitl_frames_load(context, path, 0, &frames, &error));
    FAILS(isitl_depth_model_predict(model, frames, NULL, ISITL_CAMERA_GRID, results[1], &error),
          ISITL_ERROR_DATA, "4 planes");
    isitl_frames_destroy(frames);
    isitl_depth_model_destroy(model);
}
END_TEST

/* More frames than a block holds, on several threads, with one that is refused. */
START_TEST(predicted_maps_reach_the_file)
{
    enum {
        COUNT = 300,
        BAD = 270
    };
    const shot turned = {SIDE, SIDE, 6 * MICRON, 23.5, 23.5, 1};
    const size_t side = _i ? SCENE_SIDE : SIDE;
    const char *path = scratch_path("out.h5");
    static float maps[COUNT * PIXELS], flags[COUNT];
    static double results[COUNT][ISITL_DEPTH_RESULTS];
    OK(isitl_context_set_threads(context, 3, &error));
    isitl_depth_model *model = scene_model();
    isitl_frames *frames = new_frames();
    for (int i = 0; i < COUNT; i++) {
        shoot((scene){(double)i / COUNT, 0.1}, &turned, image, NULL, NULL);
        for (int k = 0; i == BAD && k < PIXELS; k++)
            image[k] *= 20;
        OK(isitl_frames_add(frames, image, NULL, NULL, &error));
    }
    OK(isitl_depth_model_predict(model, frames, path, _i, results[0], &error));
    OK(itl_hdf5_read(
        path, read_array,
        &(one_array){{"melt_depth", ITL_FLOATS, 3, {COUNT, side, side}}, .values = maps}, &error));
    OK(itl_hdf5_read(path, read_array,
                     &(one_array){{"flags", ITL_FLOATS, 1, {COUNT}}, .values = flags}, &error));
    for (size_t i = 0; i < COUNT; i++) {
        float deepest = NAN;
        for (size_t k = 0; k < side * side; k++)
            deepest = fmaxf(deepest, maps[i * side * side + k]);
        NEAR(flags[i], i == BAD ? ISITL_REFUSED | ISITL_UNFAMILIAR : 0, 0);
        if (i == BAD)
            ck_assert(isnan(deepest) && isnan(results[i][ISITL_DEPTH]));
        else
            CLOSE(deepest, (43 + (double)i / 3) * MICRON, 0.1);
    }

    /* A run that fails leaves the old file, and nothing beside it. */
    OK(isitl_camera_set_table(isitl_frames_camera(frames), (double[]){0, 1e5}, (double[]){1, 200},
                              2, &error));
    FAILS(isitl_depth_model_predict(model, frames, path, _i, results[0], &error), ISITL_ERROR_DATA,
          "every frame is refused; frame 0");
    OK(itl_hdf5_read(path, read_array,
                     &(one_array){{"flags", ITL_FLOATS, 1, {COUNT}}, .values = flags}, &error));
    char temporary[4200];
    snprintf(temporary, sizeof temporary, "%s.%ld-0.tmp", path, (long)getpid());
    ck_assert(flags[0] == 0 && access(temporary, F_OK));
    isitl_frames_destroy(frames);
    isitl_depth_model_destroy(model);
}
END_TEST

START_TEST(tracks_are_matched_by_run_or_by_settings)
{
    isitl_frames *frames = scene_frames(context, 3, 2, 1);
    double depths[6];
    const char *by_settings = scratch_file(
        "s.csv",
        "power (W),speed (mm/s),depth (um)\n200,800,60\n200,800,70\n100,800,\n300,800,90\n");
    FAILS(isitl_frames_match_tracks(frames, by_settings, depths, &error), ISITL_ERROR_DATA,
          "must both give");
    for (int32_t i = 0; i < 6; i++) {
        OK(isitl_frames_set_value(frames, i, ISITL_FRAME_POWER,
                                  100 * (1 + isitl_frames_value(frames, i, ISITL_FRAME_RUN)),
                                  &error));
        OK(isitl_frames_set_value(frames, i, ISITL_FRAME_SPEED, 0.8f, &error));
    }
    OK(isitl_frames_match_tracks(
        frames, _i ? by_settings : scratch_file("r.csv", "run,depth\n2,90um\n1,0.065mm\n"), depths,
        &error));
    ck_assert(isnan(depths[0]) && isnan(depths[1]));
    for (int i = 2; i < 6; i++)
        CLOSE(depths[i], (i < 4 ? 65 : 90) * MICRON, 1e-12);
    FAILS(isitl_frames_match_tracks(frames, scratch_file("r.csv", "run,depth\n7,90um\n"), depths,
                                    &error),
          ISITL_ERROR_DATA, "row 2: no frame");
    isitl_frames_destroy(frames);
}
END_TEST

void add_tests(TCase *tests)
{
    train_scene_model();
    tcase_add_loop_test(tests, a_field_gives_its_surface_and_depths, 0, 3);
    tcase_add_test(tests, saved_frames_come_back);
    tcase_add_test(tests, units_and_shapes_are_as_the_file_says);
    tcase_add_loop_test(tests, predicted_maps_reach_the_file, 0, 2);
    tcase_add_loop_test(tests, tracks_are_matched_by_run_or_by_settings, 0, 2);
}
