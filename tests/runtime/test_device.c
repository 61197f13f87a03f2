/* The device backend that DEVICE names against the CPU: "cuda", or the same sources on the host. */
#include "kernel_cases.h"
#include "scenes.h"

#include "numerics/training/architecture.h"
#include "numerics/training/batch_inference.h"
#include "numerics/training/training_loop.h"

static const char *device_name(void)
{
    const char *name = getenv("DEVICE");
    return name ? name : "cuda";
}

static const isitl_device *use_device(void)
{
    OK(isitl_context_choose_backend(context, device_name(), &error));
    ck_assert_ptr_nonnull(itl_device(context));
    return itl_device(context);
}

START_TEST(kernels_agree_with_reference)
{
    const isitl_device *device = use_device();
    if (kernel_case_suits_devices(&kernel_cases[_i]))
        ck_assert_int_eq(kernel_case_check(&kernel_cases[_i], context->backend, 1), 0);
    OK(itl_device_check(device, &error));
}
END_TEST

enum {
    ROWS = 5
};

/* Trains for a few steps, and then gives the outputs. */
static float *train(const itl_network *network, int32_t trainable, double *loss, itl_arena *arena)
{
    itl_rows rows = {.input_size = itl_tensor_size(network, 0),
                     .target_size = itl_output_size(network)};
    const size_t count = ROWS * (rows.input_size + rows.target_size);
    float *data = itl_allocate(arena, count, sizeof(float)),
          *weights = itl_allocate(arena, network->weight_count, sizeof(float));
    itl_random random = {1};
    for (size_t i = 0; i < count; i++)
        data[i] = (float)itl_random_between(&random, 0, 1);
    itl_weights_initialise(network, &random, weights);
    rows.inputs = data;
    float *outputs = data + ROWS * rows.input_size;
    rows.targets = outputs;
    const itl_fit fit = {"test",           network, weights, trainable,
                         itl_rows_example, &rows,   ROWS,    .schedule = {4, 3, 1e-3, 0.01}};
    OK(itl_fit_run(context, &fit, loss, &error));
    OK(itl_network_apply(context, network, weights, data, ROWS, outputs, &error));
    return outputs;
}

START_TEST(training_follows_the_cpu)
{
    const itl_network networks[] = {itl_autoencoder(0.02f), itl_paper_network(2),
                                    itl_nested_network(3, 6), itl_depth_compact_network(32),
                                    itl_depth_paper_network(32, (itl_convolutions){{0}})};
    const itl_network *network = &networks[_i];
    const int32_t trainable = _i == 1 ? ITL_EMBEDDING_LAYERS : network->layer_count;
    OK(isitl_context_set_threads(context, 2, &error));
    itl_arena arena = itl_arena_on(context);
    double losses[2];
    const float *expected = train(network, trainable, &losses[0], &arena);
    use_device();
    const float *found = train(network, trainable, &losses[1], &arena);
    CLOSE(losses[1], losses[0], 1e-3);
    for (size_t i = 0; i < ROWS * itl_output_size(network); i++)
        NEAR(found[i], expected[i], 2e-3 * (1 + fabsf(expected[i])));
    itl_arena_free(&arena);
}
END_TEST

START_TEST(a_model_from_the_device_loads_without_it_and_batches_agree)
{
    isitl_frames *frames = scene_frames(context, 4, 3, 1);
    OK(isitl_frames_add(frames, (float[SCENE_PIXELS]){0}, (float[SCENE_PIXELS]){0},
                        (float[SCENE_PIXELS]){0}, &error));
    isitl_depth_trainer *trainer;
    isitl_depth_model *model;
    double results[2][13][ISITL_DEPTH_RESULTS];
    OK(isitl_context_set_threads(context, 2, &error));
    use_device();
    OK(isitl_depth_trainer_create(context, ISITL_ARCHITECTURE_COMPACT + _i, &trainer, &error));
    OK(isitl_depth_trainer_set_effort(trainer, _i ? 0.005 : 0.05, &error));
    OK(isitl_depth_trainer_train(trainer, frames, &model, &error));
    OK(isitl_depth_model_predict(model, frames, NULL, ISITL_WINDOW_GRID, *results[0], &error));
    OK(isitl_depth_model_save(model, scratch_path("m.h5"), &error));
    isitl_depth_model_destroy(model);
    OK(isitl_context_choose_backend(context, "simd", &error));
    OK(isitl_depth_model_load(context, scratch_path("m.h5"), &model, &error));
    OK(isitl_depth_model_predict(model, frames, NULL, ISITL_WINDOW_GRID, *results[1], &error));
    ck_assert_double_gt(results[1][11][ISITL_DEPTH], 0);
    for (int frame = 0; frame < 13; frame++) {
        CLOSE(results[0][frame][ISITL_DEPTH], results[1][frame][ISITL_DEPTH], 1e-4);
        NEAR(results[0][frame][5], results[1][frame][5], 1e-9);
    }
    isitl_depth_model_destroy(model);
    isitl_depth_trainer_destroy(trainer);
    isitl_frames_destroy(frames);
}
END_TEST

START_TEST(points_on_the_device_get_what_the_cpu_gives)
{
    enum {
        COUNT = 3000
    };
    static struct {
        double points[COUNT][3], temperatures[COUNT];
        uint8_t regions[COUNT];
    } cpu, back, *there;
    isitl_model *model;
    isitl_pool *pool;
    if (_i == 2)
        model = learn(NULL,
                      image_sweep(&(sweep){"316L", {180, 220}, {0.7, 0.9}, {3, 2}},
                                  new_imager(ISITL_RECIPE_PAPER, (double[]){1658, 1723}, 2)),
                      0.03);
    else
        OK(isitl_model_load(context, "316L", &model, &error));
    OK(isitl_pool_create(model, &pool, &error));
    OK(isitl_pool_predict(pool, (double[]){200, 0.8, 8e-5, 0}, isitl_model_input_count(model),
                          &error));
    OK(isitl_pool_place(pool, (double[]){1e-3, 0, 0}, 0.1, &error));
    isitl_pool_set_clamping(pool, _i);
    itl_random random = {1};
    for (int i = 0; i < 3 * COUNT; i++)
        cpu.points[i / 3][i % 3] = itl_random_between(
            &random, (double[]){3e-4, -1e-4, -8e-5}[i % 3], (double[]){1.1e-3, 1e-4, 1e-5}[i % 3]);
    OK(isitl_pool_temperature(pool, *cpu.points, COUNT, cpu.temperatures, cpu.regions, &error));
    FAILS(isitl_pool_temperature_device(pool, ISITL_FLOAT64, &cpu, 1, &back, NULL, NULL, &error),
          ISITL_ERROR_UNSUPPORTED, "cuda");

    const isitl_device *device = use_device();
    cpu.points[0][1] = NAN;
    device->copy(there = device->allocate(sizeof cpu), &cpu, sizeof cpu.points);
    OK(isitl_pool_temperature_device(pool, ISITL_FLOAT64, there->points, COUNT, there->temperatures,
                                     there->regions, NULL, &error));
    device->copy(&back, there, sizeof back);
    device->release(there);
    ck_assert(isnan(back.temperatures[0]));
    int inside = 0;
    for (int i = 1; i < COUNT; i++) {
        inside += cpu.regions[i] == ISITL_INSIDE;
        NEAR(back.regions[i], cpu.regions[i], 0);
        CLOSE(fmax(back.temperatures[i], 0), fmax(cpu.temperatures[i], 0), 1e-4);
    }
    ck_assert_int_gt(inside, 20);
    isitl_pool_destroy(pool);
    isitl_model_destroy(model);
}
END_TEST

START_TEST(what_is_missing_or_fails_is_named)
{
    FAILS(isitl_context_choose_backend(context, "./none.so", &error), ISITL_ERROR_UNSUPPORTED,
          "cannot be loaded");
    FAILS(isitl_context_choose_backend(context, "gpu", &error), ISITL_ERROR_ARGUMENT, "simd, cuda");
    use_device();
    isitl_backend partial = *context->backend;
    partial.fold = NULL;
    FAILS(isitl_context_set_backend(context, &partial, &error), ISITL_ERROR_ARGUMENT, "empty slot");
    if (!strchr(device_name(), '/'))
        return; /* only the stand-in can be told to fail */
    const itl_network network = itl_embedding(1);
    static float numbers[4096];
    setenv("DEVICE_FAILURE", "it fell off the bus", 1);
    FAILS(itl_network_apply(context, &network, numbers, numbers, 1, numbers, &error),
          ISITL_ERROR_UNSUPPORTED, "the bus");
    setenv("DEVICE_MISSING", "there is no GPU", 1);
    FAILS(isitl_context_choose_backend(context, device_name(), &error), ISITL_ERROR_UNSUPPORTED,
          "no GPU");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, kernels_agree_with_reference, 0, kernel_case_count);
    tcase_add_loop_test(tests, training_follows_the_cpu, 0, 5);
    tcase_add_loop_test(tests, a_model_from_the_device_loads_without_it_and_batches_agree, 0, 2);
    tcase_add_loop_test(tests, points_on_the_device_get_what_the_cpu_gives, 0, 3);
    tcase_add_test(tests, what_is_missing_or_fails_is_named);
}
