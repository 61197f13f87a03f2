/* The network engine: gradients against finite differences, folding, and the training loop. */
#include "support.h"

#include "numerics/training/architecture.h"
#include "numerics/training/batch_inference.h"
#include "numerics/training/training_loop.h"

enum {
    BATCH = 2,
    LAYER_CASES = 15
};

/* Each case sits behind a layer with weights, so that its input gradient is checked as well. */
static itl_network layer_case(int index)
{
    itl_network network = {.input = {6, 7, 2}};
    itl_add_pointwise(&network, index == 12 ? 16 : 3, ISITL_SWISH);
    switch (index) {
    case 0:
        itl_add_dense(&network, (itl_shape){2, 1, 3}, ISITL_SWISH);
        break;
    case 1:
        itl_add_convolution(&network, 4, 3, 1, 1, ISITL_RELU);
        break;
    case 2:
        itl_add_convolution(&network, 2, 5, 2, 1, ISITL_SWISH);
        break;
    case 3:
        itl_add_transposed(&network, 2, 2, 2, 0, ISITL_IDENTITY);
        break;
    case 4:
        itl_add_transposed(&network, 2, 4, 2, 1, ISITL_SWISH);
        break;
    case 5:
        itl_network_add(&network, (itl_layer){ITL_DEPTHWISE, ISITL_SWISH, 1, 1, 5, 1, 2});
        break;
    case 6:
        itl_add_max_pool(&network, 2, ISITL_IDENTITY);
        break;
    case 7:
        itl_add_max_pool(&network, 3, ISITL_RELU);
        break;
    case 8:
        itl_add_random(&network, ITL_DROPOUT, 0.4f);
        break;
    case 9:
        itl_add_random(&network, ITL_NOISE, 0.3f);
        break;
    case 10: /* a pooled tensor with a second reader */
        itl_add_max_pool(&network, 2, ISITL_IDENTITY);
        itl_network_add(&network, (itl_layer){ITL_CONVOLUTION, ISITL_SWISH, 1, 2, 2, 2, 0,
                                              .shape.channels = 3});
        break;
    case 13:
    case 14: /* a pooled convolution, whose input has a second reader in this case */
        itl_add_convolution(&network, 4, 3, 1, 1, ISITL_IDENTITY);
        itl_add_max_pool(&network, 2, ISITL_SWISH);
        if (index == 14)
            itl_network_add(&network, (itl_layer){ITL_CONVOLUTION, ISITL_SWISH, 1, 3, 2, 2, 0,
                                                  .shape.channels = 4});
        break;
    default:
        itl_add_separable_block(&network, 5);
        itl_add_pointwise(&network, 1, ISITL_IDENTITY);
    }
    ck_assert(itl_network_valid(&network));
    return network;
}

static float *random_floats(itl_arena *arena, size_t count, uint64_t stream)
{
    itl_random random = itl_random_stream(7, stream, 0);
    float *values = itl_allocate(arena, count, sizeof(float));
    for (size_t i = 0; i < count; i++)
        values[i] = (float)itl_random_between(&random, -0.7, 0.7);
    return values;
}

/* A linear functional of the output, with the same dropout and noise each time. */
static double objective(const itl_tape *tape, const float *weights, const float *input,
                        const float *direction)
{
    const itl_network *network = tape->plan.network;
    itl_random random = itl_random_stream(3, 0, 0);
    for (int32_t sample = 0; sample < BATCH; sample++)
        itl_tape_draw(tape, sample, &random);
    memcpy(tape->plan.tensors[0], input, BATCH * itl_tensor_size(network, 0) * sizeof(float));
    const float *output = itl_plan_forward(&tape->plan, weights, BATCH);
    double sum = 0;
    for (size_t i = 0; i < BATCH * itl_output_size(network); i++)
        sum += (double)output[i] * direction[i];
    return sum;
}

START_TEST(gradients_match_finite_differences)
{
    if (_i >= LAYER_CASES)
        OK(isitl_context_set_backend(context, isitl_backend_reference(), &error));
    const itl_network network = layer_case(_i % LAYER_CASES);
    const size_t outputs = BATCH * itl_output_size(&network);
    itl_arena arena = itl_arena_on(context);
    itl_tape tape;
    OK(itl_tape_init(&tape, &network, BATCH, &arena, &error));
    float *weights = random_floats(&arena, network.weight_count, 0);
    const float *input = random_floats(&arena, BATCH * itl_tensor_size(&network, 0), 1);
    const float *direction = random_floats(&arena, outputs, 2);

    const double centre = objective(&tape, weights, input, direction);
    memcpy(tape.tensor_gradients[network.layer_count], direction, outputs * sizeof(float));
    itl_tape_backward(&tape, weights, BATCH, network.layer_count);

    const float step = 1.0f / 512;
    int32_t kinks = 0;
    for (int32_t i = 0; i < network.weight_count; i++) {
        const float weight = weights[i];
        weights[i] = weight + step;
        const double forward = (objective(&tape, weights, input, direction) - centre) / step;
        weights[i] = weight - step;
        const double backward = (centre - objective(&tape, weights, input, direction)) / step;
        weights[i] = weight;
        /* Where the step crosses a kink of ReLU or of pooling, the slope lies between the two. */
        const double spread = fabs(forward - backward) / 2;
        kinks += spread > 0.02;
        NEAR(tape.weight_gradient[i], (forward + backward) / 2, 2e-3 + spread);
    }
    ck_assert_int_le(kinks, network.weight_count / 8);
    itl_arena_free(&arena);
}
END_TEST

/* Kernels of 3 to 5, on images that Winograd's tiles fit exactly and that they overhang, and on a
 * single channel. A dropout of nothing keeps the second network's layers apart. */
START_TEST(pooled_convolutions_agree_with_their_two_layers)
{
    const int32_t kernel = 3 + _i % 3, batch = 7, padding = _i < 3 ? 0 : _i == 5 ? 2 : 1;
    itl_arena arena = itl_arena_on(context);
    itl_network networks[2];
    itl_tape tapes[2];
    const float *results[2];
    for (int apart = 0; apart < 2; apart++) {
        itl_network *network = &networks[apart];
        itl_tape *tape = &tapes[apart];
        *network = (itl_network){.input = {_i == 2 ? 19 : 17, 22, 1}};
        if (_i < 6)
            itl_add_pointwise(network, 56, ISITL_SWISH);
        const int32_t index = network->layer_count;
        itl_add_convolution(network, 57, kernel, 1, padding, ISITL_IDENTITY);
        if (apart)
            itl_add_random(network, ITL_DROPOUT, 0);
        itl_add_max_pool(network, 2 + _i % 2, ISITL_SWISH);
        OK(itl_tape_init(tape, network, batch, &arena, &error));
        ck_assert_int_eq(tape->plan.fusions[index], apart ? ITL_ALONE : ITL_POOLED);
        ck_assert_int_eq(tape->plan.tiled[index] != NULL, !apart && _i < 6);

        itl_random random = itl_random_stream(1, 0, 0);
        float *weights = random_floats(&arena, network->weight_count, 0);
        for (int32_t i = 0; i < network->layers[index].weight_count; i++)
            weights[network->layers[index].weights + i] /= 10;
        for (int32_t sample = 0; sample < batch; sample++)
            itl_tape_draw(tape, sample, &random);
        const size_t inputs = batch * itl_tensor_size(network, 0),
                     outputs = batch * itl_output_size(network);
        memcpy(tape->plan.tensors[0], random_floats(&arena, inputs, 1), inputs * sizeof(float));
        results[apart] = itl_plan_forward(&tape->plan, weights, batch);
        memcpy(tape->tensor_gradients[network->layer_count], random_floats(&arena, outputs, 2),
               outputs * sizeof(float));
        itl_tape_backward(tape, weights, batch, network->layer_count);
    }
    for (size_t i = 0; i < batch * itl_output_size(networks); i++)
        NEAR(results[0][i], results[1][i], 1e-4);
    for (int32_t i = 0; i < networks->weight_count; i++)
        NEAR(tapes[0].weight_gradient[i], tapes[1].weight_gradient[i], 2e-3);
    itl_arena_free(&arena);
}
END_TEST

START_TEST(folding_keeps_the_function)
{
    const itl_network network = itl_paper_network(2);
    itl_network folded;
    itl_arena arena = itl_arena_on(context);
    float *weights = random_floats(&arena, network.weight_count, 0);
    float *folded_weights = itl_allocate(&arena, network.weight_count, sizeof(float));
    for (int32_t i = 0; i < network.weight_count; i++)
        weights[i] /= 2;
    itl_network_fold(&network, weights, &folded, folded_weights);
    ck_assert(itl_network_valid(&folded));
    ck_assert_int_lt(folded.weight_count, network.weight_count - 2000);

    const float input[] = {0.3f, -0.8f};
    float before[1024], after[1024];
    OK(itl_network_apply(context, &network, weights, input, 1, before, &error));
    OK(itl_network_apply(context, &folded, folded_weights, input, 1, after, &error));
    for (int i = 0; i < 1024; i++)
        NEAR(after[i], before[i], 1e-5);
    itl_arena_free(&arena);
}
END_TEST

/* Of the sum of the outputs. */
static const float *weight_gradient(const itl_network *network, const float *weights,
                                    itl_arena *arena)
{
    itl_tape tape;
    OK(itl_tape_init(&tape, network, 1, arena, &error));
    tape.plan.tensors[0][0] = tape.plan.tensors[0][1] = 0.4f;
    itl_plan_forward(&tape.plan, weights, 1);
    for (size_t i = 0; i < itl_output_size(network); i++)
        tape.tensor_gradients[network->layer_count][i] = 1;
    itl_tape_backward(&tape, weights, 1, network->layer_count);
    return tape.weight_gradient;
}

START_TEST(a_folded_network_gives_the_same_gradient)
{
    itl_arena arena = itl_arena_on(context);
    itl_network network = itl_paper_network(2), folded;
    const int32_t count = network.weight_count;
    float *weights = itl_allocate(&arena, 3 * (size_t)count, sizeof(float)),
          *unfolded = weights + 2 * (size_t)count;
    itl_random random = {1};
    for (int32_t i = 0; i < count; i++)
        weights[i] = (float)itl_random_between(&random, -0.2, 0.2);
    itl_network_fold(&network, weights, &folded, weights + count);
    itl_unfold_gradient(&network, weights, &folded,
                        weight_gradient(&folded, weights + count, &arena), unfolded);
    const float *expected = weight_gradient(&network, weights, &arena);
    for (int32_t i = 0; i < count; i++)
        NEAR(unfolded[i], expected[i], 1e-4 * (1 + fabsf(expected[i])));
    itl_arena_free(&arena);
}
END_TEST

START_TEST(layers_that_do_not_fit_are_refused)
{
    itl_network network = {.input = {4, 4, 1}};
    itl_add_convolution(&network, 2, 7, 1, 0, ISITL_RELU);
    itl_add_pointwise(&network, 1, ISITL_IDENTITY);
    float none = 0;
    FAILS(itl_network_apply(context, &network, &none, &none, 1, &none, &error),
          ISITL_ERROR_ARGUMENT, "layer 0");

    network = itl_paper_network(2);
    ck_assert(itl_network_valid(&network));
    network.layers[5].weights += 16;
    ck_assert(!itl_network_valid(&network));
}
END_TEST

static void ramp_example(const void *source, int32_t index, itl_random *random,
                         const itl_example *example)
{
    (void)source;
    example->input[0] = (float)(index + itl_random_between(random, 0, 1)) / 8 - 1;
    for (int i = 0; i < 1024; i++)
        example->target[i] = example->input[0] * (float)(i % 32) / 32;
}

static double fit_ramp(int32_t threads, int32_t trainable, int32_t steps, float *weights)
{
    const itl_network network = itl_paper_network(1);
    itl_random random = itl_random_stream(1, 0, 0);
    itl_weights_initialise(&network, &random, weights);
    OK(isitl_context_set_threads(context, threads, &error));
    const itl_fit fit = {
        "ramp",       &network, weights, trainable ? trainable : network.layer_count,
        ramp_example, NULL,     16,      .schedule = {steps, 4, 1e-2, 0.01}};
    double loss;
    OK(itl_fit_run(context, &fit, &loss, &error));
    return loss;
}

START_TEST(training_converges_and_repeats_itself)
{
    static float first[16384], again[16384], alone[16384];
    ck_assert_double_lt(fit_ramp(3, 0, 300, first), 0.004); /* predicting zero gives 0.11 */

    const double loss = fit_ramp(3, 0, 6, first);
    fit_ramp(3, 0, 6, again);
    ck_assert_mem_eq(first, again, sizeof first);
    CLOSE(fit_ramp(1, 0, 6, alone), loss, 1e-3);
}
END_TEST

START_TEST(frozen_layers_keep_their_weights)
{
    static float before[16384], after[16384];
    const itl_network network = itl_paper_network(1);
    const int32_t split = itl_weights_before(&network, ITL_EMBEDDING_LAYERS);
    fit_ramp(1, ITL_EMBEDDING_LAYERS, 0, before);
    fit_ramp(1, ITL_EMBEDDING_LAYERS, 5, after);
    ck_assert_mem_ne(before, after, split * sizeof(float));
    ck_assert_mem_eq(before + split, after + split, (network.weight_count - split) * sizeof(float));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, gradients_match_finite_differences, 0, 2 * LAYER_CASES);
    tcase_add_loop_test(tests, pooled_convolutions_agree_with_their_two_layers, 0, 9);
    tcase_add_test(tests, folding_keeps_the_function);
    tcase_add_test(tests, a_folded_network_gives_the_same_gradient);
    tcase_add_test(tests, layers_that_do_not_fit_are_refused);
    tcase_add_test(tests, training_converges_and_repeats_itself);
    tcase_add_test(tests, frozen_layers_keep_their_weights);
}
