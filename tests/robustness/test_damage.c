/* Stored models: those of each version open, newer ones are refused, and damage is never an
 * answer. */
#include "fixtures.h"
#include "formats/files/files.h"
#include "formats/hdf5/h5.h"
#include "runtime/core/random.h"
#include "runtime/model/model.h"

#include <stdio.h>

/* These files are never to be made again: see tests/stored/README.md. */
static const char *stored(const char *name)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", STORED, name);
    return path;
}

static double depth_by_model(const isitl_model *model)
{
    isitl_pool *pool;
    double sizes[3], temperature;
    OK(isitl_pool_create(model, &pool, &error));
    OK(isitl_pool_predict(pool, (double[]){80, 1}, 2, &error));
    OK(isitl_pool_size(pool, 0, sizes, &error));
    OK(isitl_pool_temperature(pool, (double[]){-60e-6, 0, -0.8 * sizes[2]}, 1, &temperature, NULL,
                              &error));
    isitl_pool_destroy(pool);
    return sizes[ISITL_DEPTH] * temperature;
}

static double depth_by_frame(const isitl_depth_model *model)
{
    isitl_depth *depth;
    isitl_frames *frames;
    float image[32 * 32];
    double sizes[3];
    OK(isitl_frames_load(context, stored("frames.h5"), 0, &frames, &error));
    OK(isitl_frames_read(frames, 3, 1, image, NULL, NULL, &error));
    isitl_frames_destroy(frames);
    OK(isitl_depth_create(model, NULL, &depth, &error));
    OK(isitl_depth_predict(depth, ISITL_FLOAT32, image, 0, &error));
    OK(isitl_depth_size(depth, ISITL_MELT_DEPTH, sizes, &error));
    isitl_depth_destroy(depth);
    return sizes[ISITL_DEPTH];
}

/* What a model of either kind answers, from a file or else a blob; NaN if it is refused. `copy`, if
 * not NULL, receives its blob and `*size` that size. */
static double answer(bool frames, const char *path, const char *bytes, size_t *size, char *copy)
{
    isitl_model *model = NULL;
    isitl_depth_model *depth = NULL;
    if (frames ? path ? isitl_depth_model_load(context, path, &depth, &error)
                      : isitl_depth_model_open_blob(context, bytes, *size, &depth, &error)
        : path ? isitl_model_load(context, path, &model, &error)
               : isitl_model_open_blob(context, bytes, *size, &model, &error))
        return NAN;
    const double result = frames ? depth_by_frame(depth) : depth_by_model(model);
    ck_assert(result > 0);
    if (copy) {
        const void *own =
            frames ? isitl_depth_model_blob(depth, size) : isitl_model_blob(model, size);
        memcpy(copy, own, *size);
    }
    isitl_model_destroy(model);
    isitl_depth_model_destroy(depth);
    return result;
}

static const char *const names[] = {"model-1.h5", "depth-model-1.h5"};

START_TEST(files_of_the_first_version_give_the_answers_that_they_gave)
{
    CLOSE(answer(false, stored(names[0]), NULL, NULL, NULL), 0.0508266, 1e-4);
    CLOSE(answer(true, stored(names[1]), NULL, NULL, NULL), 2.44089e-05, 1e-4);
    isitl_dataset *dataset;
    OK(isitl_dataset_load(context, stored("dataset-1.h5"), &dataset, &error));
    isitl_model *model = learn(NULL, dataset, 0.05);
    CLOSE(depth_by_model(model), 0.05083, 0.01);
    isitl_model_destroy(model);
    isitl_material *material;
    OK(isitl_material_load(context, stored("material-1.json"), &material, &error));
    CLOSE(isitl_material_liquidus(material), 1723, 0);
    isitl_material_destroy(material);
}

START_TEST(files_of_the_second_version_give_the_answers_that_they_gave)
{
    CLOSE(answer(false, stored("model-2.h5"), NULL, NULL, NULL), 0.0540575, 1e-4);
    CLOSE(answer(true, stored("depth-model-2.h5"), NULL, NULL, NULL), 2.44089e-05, 1e-4);

    isitl_model *model;
    OK(isitl_model_load(context, stored("model-2.h5"), &model, &error));
    ck_assert_uint_eq(itl_history_count(model), 1);
    ck_assert(isitl_model_calibration_inherited(model, ISITL_WIDTH));
    isitl_model_destroy(model);

    isitl_pool *pool;
    double volume;
    OK(isitl_model_load(context, stored("model-2-modes.bin"), &model, &error));
    ck_assert(model->description->mode_count && !model->weights);
    OK(isitl_pool_create(model, &pool, &error));
    OK(isitl_pool_predict(pool, (double[]){190}, 1, &error));
    OK(isitl_pool_volume(pool, 0, &volume, &error));
    CLOSE(volume, 6.8952e-13, 1e-4);
    isitl_pool_destroy(pool);
    isitl_model_destroy(model);
}

static isitl_status write_newer_dataset(itl_hdf5 *file, void *user, isitl_error *unused)
{
    (void)user, (void)unused;
    itl_hdf5_put(file, &(itl_hdf5_array){"images", ITL_DOUBLES, 1, {1}}, (double[]){0}, NULL);
    itl_hdf5_put_numbers(file, "version", (double[]){2}, 1);
    return ISITL_OK;
}

START_TEST(newer_versions_are_refused)
{
    static _Alignas(64) char bytes[1 << 19];
    for (int kind = 0; kind < 2; kind++) {
        size_t size = 0;
        answer(kind, stored(names[kind]), NULL, &size, bytes);
        bytes[8]++;
        ck_assert(isnan(answer(kind, NULL, bytes, &size, NULL)) &&
                  strstr(error.message, "upgrade"));
    }
    isitl_dataset *dataset;
    isitl_material *material;
    OK(itl_hdf5_write(scratch_path("d.h5"), write_newer_dataset, NULL, &error));
    FAILS(isitl_dataset_load(context, scratch_path("d.h5"), &dataset, &error), ISITL_ERROR_FORMAT,
          "upgrade");
    FAILS(isitl_material_parse(context, "{\"version\": 2}", &material, &error), ISITL_ERROR_FORMAT,
          "upgrade");
}

/* A quarter are cuts. Half of the flips are near the start, where the structure is. */
START_TEST(a_thousand_flips_and_cuts_give_the_same_answer_or_an_error)
{
    const bool frames = _i % 2, in_file = _i / 2;
    itl_arena arena = itl_arena_on(context);
    char *bytes;
    size_t size;
    OK(itl_file_read(stored(names[frames]), 1 << 20, &bytes, &size, &arena, &error));
    const double expected =
        answer(frames, stored(names[frames]), NULL, &size, in_file ? NULL : bytes);
    char path[512];
    snprintf(path, sizeof path, "%s", scratch_path("damaged.h5"));
    itl_random random = {_i};
    int refused = 0;
    for (int trial = 0; trial < 1000; trial++) {
        const size_t place = itl_random_bits(&random) % (trial % 2 ? 2048 : size);
        const int bit = trial % 8 < 2 ? 0 : 1 << itl_random_bits(&random) % 8;
        size_t length = bit ? size : place;
        bytes[place] = (char)(bytes[place] ^ bit);
        FILE *file = in_file ? fopen(path, "wb") : NULL;
        ck_assert(!in_file || (file && fwrite(bytes, 1, length, file) == length && !fclose(file)));
        const double result = answer(frames, in_file ? path : NULL, bytes, &length, NULL);
        NEAR(isnan(result) ? expected : result, expected, 0);
        refused += isnan(result) != 0;
        bytes[place] = (char)(bytes[place] ^ bit);
    }
    ck_assert_int_gt(refused, 500);
    itl_arena_free(&arena);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, files_of_the_first_version_give_the_answers_that_they_gave);
    tcase_add_test(tests, files_of_the_second_version_give_the_answers_that_they_gave);
    tcase_add_test(tests, newer_versions_are_refused);
    tcase_add_loop_test(tests, a_thousand_flips_and_cuts_give_the_same_answer_or_an_error, 0, 4);
}
