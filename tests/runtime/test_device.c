/* The device backend that DEVICE names against the CPU: "cuda", or the same sources on the host. */
#include "kernel_cases.h"
#include "scenes.h"

#include "numerics/training/architecture.h"
#include "numerics/training/batch_inference.h"
#include "numerics/training/gpu_choice.h"

static const char *device_name(void)
{
    const char *name = getenv("DEVICE");
    return name ? name : "cuda";
}

/* The jobs here are too small to be sent to the GPU, unless starting it is said to cost nothing. */
static itl_gpu eager_gpu;

static const isitl_device *use_device(void)
{
    static isitl_backend backend;
    OK(isitl_context_choose_backend(context, device_name(), &error));
    ck_assert_ptr_nonnull(itl_gpu_of(itl_device(context)));
    eager_gpu = *itl_gpu_of(itl_device(context));
    eager_gpu.start_seconds = -INFINITY;
    backend = *context->backend;
    backend.device = &eager_gpu.device;
    OK(isitl_context_set_backend(context, &backend, &error));
    return backend.device;
}

START_TEST(kernels_agree_with_reference)
{
    const isitl_device *device = use_device();
    if (kernel_case_suits_devices(&kernel_cases[_i]))
        ck_assert_int_eq(kernel_case_check(&kernel_cases[_i], context->backend, 1), 0);
    OK(itl_device_check(device, &error));
}
END_TEST

/* Shapes that the library's own networks do not have. */
static itl_network odd_network(int32_t first_kernel, int32_t channels)
{
    itl_network network = {.input = {29, 23, 1}};
    itl_add_convolution(&network, channels, first_kernel, 1, 2, ISITL_IDENTITY);
    itl_add_max_pool(&network, 3, ISITL_SWISH);
    itl_add_random(&network, ITL_NOISE, 0.1f);
    itl_add_convolution(&network, 5, 3, 2, 1, ISITL_SWISH);
    itl_add_transposed(&network, 8, 3, 2, 1, ISITL_SWISH);
    itl_add_random(&network, ITL_DROPOUT, 0.2f);
    itl_network_add(
        &network, (itl_layer){ITL_DEPTHWISE, ISITL_SWISH, network.layer_count, ITL_NONE, 5, 1, 2});
    itl_add_convolution(&network, 7, 2, 1, 1, ISITL_SWISH);
    itl_add_max_pool(&network, 4, ISITL_IDENTITY);
    itl_add_dense(&network, (itl_shape){1, 1, 3}, ISITL_IDENTITY);
    return network;
}

/* Its products are large enough for TF32, in a batch of 70. */
static itl_network wide_network(void)
{
    itl_network network = {.input = {12, 11, 4}};
    itl_add_pointwise(&network, 68, ISITL_SWISH);
    itl_add_convolution(&network, 72, 3, 1, 0, ISITL_SWISH);
    itl_add_dense(&network, (itl_shape){1, 1, 452}, ISITL_SWISH);
    itl_add_dense(&network, (itl_shape){1, 1, 9}, ISITL_IDENTITY);
    return network;
}

enum {
    FROZEN = 1,
    WIDE = 7,
    NETWORKS
};

static itl_network network_number(int index)
{
    return (itl_network[NETWORKS]){itl_autoencoder(0.02f),
                                   itl_paper_network(2),
                                   itl_nested_network(3, 6),
                                   itl_depth_compact_network(32, 1),
                                   itl_depth_paper_network(32, (itl_convolutions){}),
                                   odd_network(3, 6),
                                   odd_network(7, 12),
                                   wide_network()}[index];
}

static float *random_floats(size_t count, itl_random *random, itl_arena *arena)
{
    float *numbers = itl_allocate(arena, count, sizeof(float));
    for (size_t i = 0; i < count; i++)
        numbers[i] = (float)itl_random_between(random, 0, 1);
    return numbers;
}

static float *random_weights(const itl_network *network, itl_random *random, itl_arena *arena)
{
    float *weights = itl_allocate(arena, network->weight_count, sizeof(float));
    itl_weights_initialise(network, random, weights);
    return weights;
}

static float *moved(const isitl_device *device, const void *source, size_t count, itl_arena *arena)
{
    float *copy = itl_allocate_on(device, arena, count, sizeof(float));
    itl_copy(device, copy, source, count);
    return copy;
}

static float *weight_gradient(const itl_network *network, int32_t batch, itl_arena *arena)
{
    const isitl_device *device = itl_device(context);
    const size_t inputs = batch * itl_tensor_size(network, 0),
                 outputs = batch * itl_output_size(network);
    itl_random random = {1}, streams[70];
    itl_tape tape;
    OK(itl_tape_init(&tape, network, batch, arena, &error));
    for (int32_t i = 0; i < batch; i++) {
        streams[i] = itl_random_stream(1, 2, i);
        if (!device)
            itl_tape_draw(&tape, i, &streams[i]);
    }
    if (device)
        itl_tape_draw_on_gpu(&tape, batch,
                             (itl_random *)moved(device, streams, 2 * (size_t)batch, arena));
    float *found = random_weights(network, &random, arena);
    const float *weights = moved(device, found, network->weight_count, arena);
    itl_copy(device, tape.plan.tensors[0], random_floats(inputs, &random, arena), inputs);
    itl_copy(device, tape.tensor_gradients[network->layer_count],
             random_floats(outputs, &random, arena), outputs);
    itl_plan_forward(&tape.plan, weights, batch);
    itl_tape_backward(&tape, weights, batch, network->layer_count);
    itl_copy(device, found, tape.weight_gradient, network->weight_count);
    OK(itl_device_check(device, &error));
    return found;
}

START_TEST(gradients_agree_with_the_cpu)
{
    const itl_network network = network_number(_i);
    const int32_t batch = _i == WIDE ? 70 : _i ? 37 : 13;
    itl_arena arena = itl_arena_on(context);
    const float *expected = weight_gradient(&network, batch, &arena);
    use_device();
    const float *found = weight_gradient(&network, batch, &arena);
    for (int32_t layer = 0; layer < network.layer_count; layer++) {
        double difference = 0, size = 0;
        for (int32_t i = itl_weights_before(&network, layer);
             i < itl_weights_before(&network, layer + 1); i++) {
            difference += itl_square(found[i] - expected[i]);
            size += itl_square(expected[i]);
        }
        ck_assert_msg(sqrt(difference) <= (_i == WIDE ? 3e-3 : 3e-4) * sqrt(size),
                      "layer %d is off by %g", layer, sqrt(difference / size));
    }
    itl_arena_free(&arena);
}
END_TEST

enum {
    ROWS = 5,
    STEPS = 14 /* more than the graphs in flight hold, and no whole number of them */
};

/* Trains for a few steps, and then gives the outputs. */
static float *train(int index, double *loss, itl_arena *arena)
{
    const itl_network network = network_number(index);
    itl_random random = {1};
    itl_rows rows = {.input_size = itl_tensor_size(&network, 0),
                     .target_size = itl_output_size(&network)};
    float *weights = random_weights(&network, &random, arena);
    float *outputs = random_floats(ROWS * rows.target_size, &random, arena);
    rows.inputs = random_floats(ROWS * rows.input_size, &random, arena);
    rows.targets = outputs;
    const itl_fit fit = {"test",
                         &network,
                         weights,
                         index == FROZEN ? ITL_EMBEDDING_LAYERS : network.layer_count,
                         itl_rows_example,
                         &rows,
                         ROWS,
                         .schedule = {STEPS, 3, 3e-4, 0.01}};
    OK(itl_fit_run(context, &fit, loss, &error));
    OK(itl_network_apply(context, &network, weights, rows.inputs, ROWS, outputs, &error));
    return outputs;
}

/* The last case is a device as a host would write it, with only the public slots. */
START_TEST(training_follows_the_cpu_and_repeats_exactly)
{
    const int index = _i < NETWORKS ? _i : 5;
    const itl_network network = network_number(index);
    const size_t count = ROWS * itl_output_size(&network);
    OK(isitl_context_set_threads(context, 2, &error));
    itl_arena arena = itl_arena_on(context);
    double losses[2];
    const float *expected = train(index, &losses[0], &arena);
    use_device();
    if (_i == NETWORKS)
        eager_gpu.device.query = nullptr;
    const float *found = train(index, &losses[1], &arena);
    CLOSE(losses[1], losses[0], 1e-3);
    for (size_t i = 0; i < count; i++)
        NEAR(found[i], expected[i], 2e-3 * (1 + fabsf(expected[i])));
    ck_assert_mem_eq(found, train(index, &losses[1], &arena), count * sizeof(float));
    itl_arena_free(&arena);
}
END_TEST

START_TEST(many_batches_agree_with_the_cpu)
{
    constexpr int32_t COUNT = 4 * ITL_DEVICE_BATCH + 3;
    const itl_network network = network_number(3 + _i);
    const size_t size = COUNT * itl_output_size(&network);
    itl_arena arena = itl_arena_on(context);
    itl_random random = {1};
    const float *weights = random_weights(&network, &random, &arena);
    const float *inputs = random_floats(COUNT * itl_tensor_size(&network, 0), &random, &arena);
    float *outputs = itl_allocate(&arena, 2 * size, sizeof(float));
    OK(itl_network_apply(context, &network, weights, inputs, COUNT, outputs, &error));
    use_device();
    OK(itl_network_apply(context, &network, weights, inputs, COUNT, outputs + size, &error));
    double worst = 0;
    for (size_t i = 0; i < size; i++)
        worst += isnan(outputs[size + i]) ? INFINITY
                                          : fmax(fabsf(outputs[size + i] - outputs[i]) - worst, 0);
    NEAR(worst, 0, 2e-5);
    itl_arena_free(&arena);
}
END_TEST

START_TEST(only_long_jobs_go_to_the_gpu)
{
    OK(isitl_context_choose_backend(context, device_name(), &error));
    isitl_context on_cpu;
    const itl_network large = itl_depth_paper_network(64, (itl_convolutions){}),
                      small = itl_embedding(2);
    itl_fit fit = {.network = &large, .trainable = large.layer_count, .schedule = {1000, 70}};
    ck_assert_ptr_nonnull(itl_device(itl_context_for_training(context, &fit, &on_cpu)));
    fit.schedule.steps = 2;
    ck_assert_ptr_null(itl_device(itl_context_for_training(context, &fit, &on_cpu)));
    ck_assert_ptr_nonnull(itl_device(itl_context_for_inference(context, &large, 1e4, &on_cpu)));
    ck_assert_ptr_null(itl_device(itl_context_for_inference(context, &large, 100, &on_cpu)));
    ck_assert_ptr_null(itl_device(itl_context_for_inference(context, &small, 1e9, &on_cpu)));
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
    OK(isitl_pool_wait_for_stream(pool, nullptr, nullptr, &error));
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

START_TEST(boxes_on_the_device_get_the_cpus_heat)
{
    constexpr int count = 200;
    static struct {
        float boxes[count][6], powers[count];
    } cpu, *there;
    isitl_model *model;
    isitl_heat_source *source;
    OK(isitl_model_load(context, STORED "/model-1.h5", &model, &error));
    OK(isitl_heat_source_create(model, &source, &error));
    OK(isitl_heat_source_set_properties(source, (double[]){300}, (double[]){25}, (double[]){4.6e6},
                                        1, 0, &error));
    OK(isitl_heat_source_set_absorptivity(source, 0.35, &error));
    OK(isitl_heat_source_predict(source, (double[]){80, 1}, 2, 300, &error));
    OK(isitl_heat_source_place(source, (double[3]){}, 1, 30e-6, &error));
    itl_random random = {1};
    for (int i = 0; i < 3 * count; i++) {
        cpu.boxes[i / 3][i % 3] = (float)itl_random_between(&random, -40e-6, 10e-6);
        cpu.boxes[i / 3][3 + i % 3] = cpu.boxes[i / 3][i % 3] + 30e-6f;
    }
    FAILS(isitl_heat_source_power_device(source, ISITL_FLOAT32, &cpu, 1, &cpu, nullptr, &error),
          ISITL_ERROR_UNSUPPORTED, "cuda");
    const isitl_device *device = use_device();
    cpu.boxes[0][1] = NAN;
    device->copy(there = device->allocate(sizeof cpu), &cpu, sizeof cpu);
    OK(isitl_heat_source_power_device(source, ISITL_FLOAT32, there->boxes, count, there->powers,
                                      nullptr, &error));
    device->copy(&cpu, there, sizeof cpu);
    device->release(there);
    ck_assert(isnan(cpu.powers[0]));
    double total = 0;
    for (int i = 1; i < count; i++) {
        double box[6], power = NAN;
        for (int k = 0; k < 6; k++)
            box[k] = cpu.boxes[i][k];
        isitl_heat_source_power(source, box, 1, &power, nullptr);
        NEAR(cpu.powers[i], power, 1e-5);
        total += power;
    }
    ck_assert(total > 10);
    isitl_heat_source_destroy(source);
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
    tcase_add_loop_test(tests, gradients_agree_with_the_cpu, 0, NETWORKS);
    tcase_add_loop_test(tests, training_follows_the_cpu_and_repeats_exactly, 0, NETWORKS + 1);
    tcase_add_loop_test(tests, many_batches_agree_with_the_cpu, 0, 2);
    tcase_add_test(tests, only_long_jobs_go_to_the_gpu);
    tcase_add_loop_test(tests, a_model_from_the_device_loads_without_it_and_batches_agree, 0, 2);
    tcase_add_loop_test(tests, points_on_the_device_get_what_the_cpu_gives, 0, 3);
    tcase_add_test(tests, boxes_on_the_device_get_the_cpus_heat);
    tcase_add_test(tests, what_is_missing_or_fails_is_named);
}
