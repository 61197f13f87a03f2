/* The library as a guest: in the caller's memory, on the host's threads, and among its settings. */
#include "scenes.h"

#include <cblas.h>
#include <fenv.h>
#include <hdf5.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    THREADS = 8,
    POINTS = 2000
};

static const double levels[] = {1350, 1658, 2000};

static isitl_model *quick_model(void)
{
    return learn(NULL,
                 image_sweep(&(sweep){"316L", {100, 140}, {0.7, 1.0}, {3, 2}},
                             new_imager(ISITL_RECIPE_NESTED, levels, 3)),
                 0.01);
}

/* A number that depends on the whole of a prediction of each kind. */
static double predict_both(isitl_pool *pool, isitl_depth *depth, double amount)
{
    double points[POINTS][3], temperatures[POINTS], sizes[3], sum = 0;
    float image[SCENE_PIXELS];
    for (int i = 0; i < POINTS; i++)
        memcpy(points[i], (double[]){-0.1 * MICRON * i, MICRON * (i % 40), -MICRON * (i % 23)},
               sizeof *points);
    shoot((scene){amount, 0.5}, &plain_shot, image, NULL, NULL);
    isitl_pool_set_clamping(pool, 1);
    if (isitl_pool_predict(pool, (double[]){100 + 40 * amount, 0.8}, 2, NULL) ||
        isitl_pool_temperature(pool, points[0], POINTS, temperatures, NULL, NULL) ||
        isitl_depth_predict(depth, ISITL_FLOAT32, image, 0, NULL) ||
        isitl_depth_size(depth, ISITL_MELT_DEPTH, sizes, NULL))
        return NAN;
    for (int i = 0; i < POINTS; i++)
        sum += temperatures[i];
    return sum * sizes[ISITL_DEPTH];
}

typedef struct {
    const isitl_model *model;
    const isitl_depth_model *depth_model;
    double amount, result;
} task;

static void *run_task(void *argument)
{
    task *t = argument;
    isitl_pool *pool = NULL;
    isitl_depth *depth = NULL;
    t->result = NAN;
    if (!isitl_pool_create(t->model, &pool, NULL) &&
        !isitl_depth_create(t->depth_model, NULL, &depth, NULL))
        for (int repeat = 0; repeat < 20; repeat++)
            t->result = predict_both(pool, depth, t->amount);
    isitl_depth_destroy(depth);
    isitl_pool_destroy(pool);
    return NULL;
}

START_TEST(eight_threads_share_the_models)
{
    OK(isitl_context_set_threads(context, 3, &error));
    isitl_model *model = quick_model();
    isitl_depth_model *depth_model = scene_model();
    task tasks[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        tasks[i] = (task){model, depth_model, (double)i / THREADS};
        ck_assert_int_eq(pthread_create(&threads[i], NULL, run_task, &tasks[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++) {
        task alone = tasks[i];
        run_task(&alone);
        NEAR(tasks[i].result, alone.result, 0);
    }
    isitl_depth_model_destroy(depth_model);
    isitl_model_destroy(model);
}
END_TEST

START_TEST(the_stated_memory_is_exactly_enough)
{
    static _Alignas(
        ISITL_MEMORY_ALIGNMENT) char small[ISITL_CONTEXT_MEMORY + 2 * ISITL_MODEL_MEMORY],
        large[2][1 << 18];
    isitl_model *trained = quick_model(), *model;
    isitl_depth_model *depth_trained = scene_model(), *depth_model;
    task usual = {trained, depth_trained, 0.3};
    run_task(&usual);

    const long before = allocations_made();
    isitl_context *own;
    size_t sizes[2];
    const void *blobs[2] = {isitl_model_blob(trained, &sizes[0]),
                            isitl_depth_model_blob(depth_trained, &sizes[1])};
    OK(isitl_context_create_in(small, sizeof small, &own, &error));
    ck_assert_uint_eq(isitl_context_memory_used(own), ISITL_CONTEXT_MEMORY);
    FAILS(isitl_context_set_threads(own, 2, &error), ISITL_ERROR_UNSUPPORTED, "no heap");
    OK(isitl_model_open_blob(own, blobs[0], sizes[0], &model, &error));
    OK(isitl_depth_model_open_blob(own, blobs[1], sizes[1], &depth_model, &error));

    isitl_pool *pool;
    isitl_depth *depth;
    const size_t needs[2] = {isitl_pool_memory(model), isitl_depth_memory(depth_model, NULL)};
    FAILS(isitl_pool_create(model, &pool, &error), ISITL_ERROR_MEMORY, "out of memory");
    FAILS(isitl_pool_create_in(model, large[0], needs[0] - 1, &pool, &error), ISITL_ERROR_MEMORY,
          "needs");
    FAILS(isitl_depth_create_in(depth_model, NULL, large[1] + 8, needs[1], &depth, &error),
          ISITL_ERROR_ARGUMENT, "ALIGNMENT");
    memset(large, 0x5a, sizeof large);
    OK(isitl_pool_create_in(model, large[0], needs[0], &pool, &error));
    OK(isitl_depth_create_in(depth_model, NULL, large[1], needs[1], &depth, &error));
    NEAR(predict_both(pool, depth, 0.3), usual.result, 0);
    for (int i = 0; i < 2; i++) /* the last block was taken, and nothing after it */
        ck_assert(large[i][needs[i] - ISITL_MEMORY_ALIGNMENT] != 0x5a &&
                  large[i][needs[i]] == 0x5a);
    isitl_depth_destroy(depth);
    isitl_pool_destroy(pool);
    isitl_depth_model_destroy(depth_model);
    isitl_model_destroy(model);
    isitl_context_destroy(own);
    ck_assert_int_eq(allocations_made(), before);
    isitl_depth_model_destroy(depth_trained);
    isitl_model_destroy(trained);
}
END_TEST

static herr_t host_handler(hid_t stack, void *calls)
{
    (void)stack;
    ++*(int *)calls;
    return 0;
}

/* Few machines have a locale with a decimal comma installed, so this compiles one. */
START_TEST(the_hosts_settings_are_left_alone)
{
    int calls = 0;
    char half[8];
    setenv("LOCPATH", scratch_path(""), 1);
    /* NOLINTNEXTLINE(bugprone-command-processor): the command is a constant */
    ck_assert_msg(!system("localedef -i de_DE -f UTF-8 \"$LOCPATH/de_DE.UTF-8\""),
                  "install the package locales");
    ck_assert(setlocale(LC_ALL, "de_DE.UTF-8"));
    H5Eset_auto2(H5E_DEFAULT, host_handler, &calls);
    openblas_set_num_threads(2);
    const int blas_threads = openblas_get_num_threads();
    ck_assert(signal(SIGINT, SIG_IGN) != SIG_ERR);
    OK(isitl_context_set_threads(context, 3, &error));
    OK(isitl_context_set_backend(context, isitl_backend_openblas(), &error));

    isitl_model *model = quick_model(), *again;
    isitl_material *material;
    isitl_table *table;
    double value;
    OK(isitl_model_save(model, scratch_path("m.h5"), &error));
    OK(isitl_model_load(context, scratch_path("m.h5"), &again, &error));
    isitl_model_destroy(again);
    FAILS(isitl_model_load(context, scratch_file("text.h5", "text"), &again, &error),
          ISITL_ERROR_FORMAT, "not an HDF5");
    OK(isitl_table_load(context, scratch_file("t.csv", "speed (mm/s),n\n812.5,1\n"), "speed",
                        &table, &error));
    OK(isitl_table_number(table, 0, 0, "m/s", &value, &error));
    NEAR(value, 0.8125, 0);
    OK(isitl_material_parse(
        context,
        "{\"name\": \"m\", \"solidus\": 1600.5, \"liquidus\": 1700, \"absorptivity\": 0.3, "
        "\"density\": 8000, \"specific_heat\": 500, \"conductivity\": 20.5}",
        &material, &error));
    NEAR(isitl_material_solidus(material), 1600.5, 0);

    H5E_auto2_t handler;
    void *user;
    sigset_t blocked;
    H5Eget_auto2(H5E_DEFAULT, &handler, &user);
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    snprintf(half, sizeof half, "%.1f", 0.5);
    ck_assert_str_eq(half, "0,5");
    ck_assert(handler == host_handler && user == &calls && calls == 0);
    ck_assert_int_eq(openblas_get_num_threads(), blas_threads);
    ck_assert(signal(SIGINT, SIG_DFL) == SIG_IGN && !sigismember(&blocked, SIGINT));
    const volatile float least = 1e-38f;
    ck_assert(fegetround() == FE_TONEAREST && least / 4 > 0);
    isitl_material_destroy(material);
    isitl_table_destroy(table);
    isitl_model_destroy(model);
}
END_TEST

void add_tests(TCase *tests)
{
    train_scene_model();
    tcase_add_test(tests, eight_threads_share_the_models);
    tcase_add_test(tests, the_stated_memory_is_exactly_enough);
    tcase_add_test(tests, the_hosts_settings_are_left_alone);
}
