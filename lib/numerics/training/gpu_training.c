/* A few steps at a time are replayed as one graph. The CPU's threads make their examples ahead, and
 * only the losses come back. */
#include "numerics/training/gpu_training.h"

#include "numerics/training/pipeline.h"
#include "numerics/training/steps.h"

constexpr int32_t STEPS_PER_GRAPH = 4;

/* A matrix of this many weights is updated by itself, while backpropagation goes on. */
constexpr int32_t LARGE_MATRIX = 1 << 18;

typedef struct {
    const itl_fit *fit;
    const isitl_context *context;
    itl_tape tape;
    isitl_adamw adamw;
    itl_pipeline pipeline;
    itl_sampler sampler;
    double *loss;

    /* The chunk that is being filled. */
    float *chunk;
    int32_t first_step, *indices;
} session;

/* All that a step takes from the host. A chunk holds these for each of its steps. */
typedef struct {
    itl_example arrays;
    itl_random *streams;
    itl_step_factors *factors;
} step_input;

/* Returns the floats in a step's input, and sets where each of its five arrays starts. */
static size_t lay_out(const itl_fit *fit, size_t starts[5])
{
    const size_t batch = fit->schedule.batch, outputs = batch * itl_output_size(fit->network);
    const size_t sizes[5] = {batch * itl_tensor_size(fit->network, 0), outputs, outputs,
                             batch * sizeof(itl_random) / sizeof(float),
                             sizeof(itl_step_factors) / sizeof(float)};
    size_t total = 0;
    for (int i = 0; i < 5; i++) {
        starts[i] = total;
        total += itl_round_up(sizes[i], ITL_ALIGNMENT / sizeof(float));
    }
    return total;
}

static step_input input_of(const itl_fit *fit, float *chunk, size_t step)
{
    size_t starts[5];
    float *own = chunk + step * lay_out(fit, starts);
    return (step_input){{own + starts[0], own + starts[1], own + starts[2]},
                        (itl_random *)(own + starts[3]),
                        (itl_step_factors *)(own + starts[4])};
}

static void update_range(const session *s, const itl_step_factors *factors, int32_t first,
                         int32_t end, bool clear)
{
    isitl_adamw step = s->adamw;
    step.weights += first;
    step.mean += first;
    step.square += first;
    s->pipeline.gpu->adamw(end - first, &step, factors, s->tape.weight_gradient + first, clear);
}

static void update(const session *s, const itl_step_factors *factors)
{
    const itl_network *network = s->fit->network;
    int32_t done = 0;
    for (int32_t index = 0; index < s->fit->trainable; index++) {
        const itl_layer *layer = &network->layers[index];
        if (layer->weight_count < LARGE_MATRIX || !itl_is_product(layer) ||
            s->tape.plan.fusions[index] != ITL_ALONE)
            continue;
        update_range(s, factors, done, layer->weights, true);
        done = layer->weights + layer->weight_count;
        /* The next step's product replaces this gradient, so it need not be cleared. */
        update_range(s, factors, layer->weights, done, false);
    }
    update_range(s, factors, done, itl_weights_before(network, s->fit->trainable), true);
}

static void record_steps(void *job, float *chunk, float *losses)
{
    session *s = job;
    const int32_t batch = s->fit->schedule.batch;
    for (int32_t step = 0; step < STEPS_PER_GRAPH; step++) {
        const step_input input = input_of(s->fit, chunk, step);
        s->tape.plan.tensors[0] = input.arrays.input;
        itl_tape_draw_on_gpu(&s->tape, batch, input.streams);
        const isitl_loss loss =
            itl_forward_to_loss(s->fit, &s->tape, s->adamw.weights, batch, &input.arrays);
        s->pipeline.gpu->loss(batch * itl_output_size(s->fit->network), &loss, losses + step);
        itl_tape_backward(&s->tape, s->adamw.weights, batch, s->fit->trainable);
        update(s, input.factors);
    }
}

static void make_example(void *job, int32_t number)
{
    const session *s = job;
    const int32_t step = number / s->fit->schedule.batch, slot = number % s->fit->schedule.batch;
    const step_input input = input_of(s->fit, s->chunk, step);
    input.streams[slot] = itl_make_example(s->fit, s->first_step + step, slot, s->indices[number],
                                           &input.arrays, slot);
}

static int32_t steps_in(const session *s, int32_t chunk)
{
    return ITL_MIN(s->fit->schedule.steps - chunk * STEPS_PER_GRAPH, STEPS_PER_GRAPH);
}

/* Steps past the end of the schedule have a rate of zero, and so change no weight. */
static void fill_chunk(void *job, int32_t chunk, float *input)
{
    session *s = job;
    const size_t batch = s->fit->schedule.batch;
    s->chunk = input;
    s->first_step = chunk * STEPS_PER_GRAPH;
    for (int32_t step = 0; step < STEPS_PER_GRAPH; step++) {
        const bool scheduled = step < steps_in(s, chunk);
        *input_of(s->fit, input, step).factors =
            scheduled ? itl_factors_of_step(s->fit, s->first_step + step) : (itl_step_factors){};
        if (scheduled)
            itl_sampler_draw(&s->sampler, s->first_step + step, s->indices + step * batch);
    }
    itl_parallel_for(s->context, steps_in(s, chunk) * (int32_t)batch, make_example, s);
}

static isitl_status report_chunk(void *job, int32_t chunk, const float *losses, isitl_error *error)
{
    const session *s = job;
    for (int32_t step = 0; step < steps_in(s, chunk); step++)
        ITL_TRY(itl_report_step(s->context, s->fit, chunk * STEPS_PER_GRAPH + step,
                                itl_output_share(s->fit) * losses[step], s->loss, error));
    return ISITL_OK;
}

static isitl_status set_up(session *s, itl_arena *arena, isitl_error *error)
{
    const itl_fit *fit = s->fit;
    const isitl_device *device = &s->pipeline.gpu->device;
    const size_t weights = fit->network->weight_count, batch = fit->schedule.batch;
    ITL_TRY(itl_device_start(device, error));
    ITL_TRY(itl_tape_init(&s->tape, fit->network, fit->schedule.batch, arena, error));
    ITL_TRY(itl_sampler_init(&s->sampler, fit, arena, error));
    ITL_NEW(s->indices, STEPS_PER_GRAPH * batch, arena, error);
    ITL_NEW_ON(device, s->adamw.weights, weights, arena, error);
    ITL_NEW_ON(device, s->adamw.mean, weights, arena, error);
    ITL_NEW_ON(device, s->adamw.square, weights, arena, error);
    itl_copy(device, s->adamw.weights, fit->weights, weights);
    ITL_TRY(itl_pipeline_init(&s->pipeline, record_steps, s, arena, error));
    for (int32_t i = 0; i < ITL_PIPELINE_DEPTH * STEPS_PER_GRAPH; i++) {
        const step_input input =
            input_of(fit, s->pipeline.slots[i / STEPS_PER_GRAPH].input, i % STEPS_PER_GRAPH);
        for (size_t output = 0; output < batch * itl_output_size(fit->network); output++)
            input.arrays.weight[output] = 1;
    }
    return ISITL_OK;
}

static isitl_status train(session *s, itl_arena *arena, isitl_error *error)
{
    const itl_fit *fit = s->fit;
    const isitl_device *device = &s->pipeline.gpu->device;
    ITL_TRY(set_up(s, arena, error));
    ITL_TRY(itl_pipeline_run(&s->pipeline,
                             (fit->schedule.steps + STEPS_PER_GRAPH - 1) / STEPS_PER_GRAPH,
                             fill_chunk, report_chunk, s, error));
    itl_copy(device, fit->weights, s->adamw.weights,
             itl_weights_before(fit->network, fit->trainable));
    return itl_device_check(device, error);
}

isitl_status itl_fit_on_gpu(const itl_fit *fit, itl_arena *arena, double *loss, isitl_error *error)
{
    session s = {.fit = fit,
                 .context = arena->context,
                 .adamw = itl_optimiser_of(fit),
                 .pipeline = {.gpu = itl_gpu_of(itl_device(arena->context)),
                              .input_size = STEPS_PER_GRAPH * lay_out(fit, (size_t[5]){}),
                              .output_size = STEPS_PER_GRAPH},
                 .loss = loss};
    const isitl_status status = train(&s, arena, error);
    itl_pipeline_finish(&s.pipeline);
    return status;
}
