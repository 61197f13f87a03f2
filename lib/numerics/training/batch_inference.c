#include "numerics/training/batch_inference.h"

#include "numerics/training/gpu_choice.h"

/* Dropout and noise have no weights, so the others keep their places. */
static itl_network without_random_layers(const itl_network *network)
{
    itl_network kept = {.input = network->input};
    int32_t tensors[ITL_MAX_LAYERS + 1] = {};
    for (int32_t index = 0; index < network->layer_count; index++) {
        itl_layer layer = network->layers[index];
        layer.input = tensors[layer.input];
        layer.addend = layer.addend == ITL_NONE ? ITL_NONE : tensors[layer.addend];
        tensors[index + 1] = itl_is_random(&layer) ? layer.input : itl_network_add(&kept, layer);
    }
    const int32_t output = tensors[network->layer_count];
    return !network->broken && output > 0 && output == kept.layer_count ? kept : *network;
}

static void record_batch(void *job, float *input, float *output)
{
    itl_runner *runner = job;
    runner->plan.tensors[0] = input;
    runner->plan.tensors[runner->network.layer_count] = output;
    itl_plan_forward(&runner->plan, runner->weights, ITL_DEVICE_BATCH);
}

isitl_status itl_runner_init(itl_runner *runner, const itl_network *network, const float *weights,
                             itl_arena *arena, isitl_error *error)
{
    const isitl_device *device = itl_device(arena->context);
    *runner =
        (itl_runner){.context = arena->context,
                     .network = without_random_layers(network),
                     .weights = weights,
                     .pipeline = {.gpu = itl_gpu_of(device),
                                  .input_size = ITL_DEVICE_BATCH * itl_tensor_size(network, 0),
                                  .output_size = ITL_DEVICE_BATCH * itl_output_size(network)}};
    if (!device)
        return itl_plan_init(&runner->plan, &runner->network, 1, ITL_BATCHES, arena, error);
    ITL_TRY(itl_device_start(device, error));
    ITL_TRY(itl_plan_init(&runner->plan, &runner->network, ITL_DEVICE_BATCH, ITL_BATCHES, arena,
                          error));
    float *copy;
    ITL_NEW_ON(device, copy, network->weight_count, arena, error);
    itl_copy(device, copy, weights, network->weight_count);
    runner->weights = copy;
    return runner->pipeline.gpu
               ? itl_pipeline_init(&runner->pipeline, record_batch, runner, arena, error)
               : ISITL_OK;
}

void itl_runner_finish(itl_runner *runner)
{
    itl_pipeline_finish(&runner->pipeline);
}

typedef struct {
    const itl_runner *runner;
    const float *inputs;
    float *outputs;
    int32_t count;
} request;

typedef struct {
    float *target;
    const float *source;
    size_t count;
    int32_t parts;
} shared_copy;

static void copy_part(void *job, int32_t part)
{
    const shared_copy *c = job;
    const size_t first = itl_share(c->count, c->parts, part);
    itl_copy(nullptr, c->target + first, c->source + first,
             itl_share(c->count, c->parts, part + 1) - first);
}

/* One thread copies more slowly than the GPU runs the networks. */
static void copy_rows(const request *r, int32_t chunk, size_t row_size, float *target,
                      const float *source)
{
    const isitl_context *context = r->runner->context;
    const size_t rows = ITL_MIN(r->count - chunk * ITL_DEVICE_BATCH, ITL_DEVICE_BATCH);
    shared_copy copy = {target, source, rows * row_size, context->threads};
    itl_parallel_for(context, copy.parts, copy_part, &copy);
}

static void fill_batch(void *job, int32_t chunk, float *input)
{
    const request *r = job;
    const size_t size = r->runner->pipeline.input_size;
    copy_rows(r, chunk, size / ITL_DEVICE_BATCH, input, r->inputs + chunk * size);
}

static isitl_status drain_batch(void *job, int32_t chunk, const float *output, isitl_error *)
{
    const request *r = job;
    const size_t size = r->runner->pipeline.output_size;
    copy_rows(r, chunk, size / ITL_DEVICE_BATCH, r->outputs + chunk * size, output);
    return ISITL_OK;
}

isitl_status itl_runner_run(const itl_runner *runner, const float *inputs, int32_t count,
                            float *outputs, isitl_error *error)
{
    if (runner->pipeline.gpu)
        return itl_pipeline_run(&runner->pipeline,
                                (count + ITL_DEVICE_BATCH - 1) / ITL_DEVICE_BATCH, fill_batch,
                                drain_batch, &(request){runner, inputs, outputs, count}, error);
    const itl_plan *plan = &runner->plan;
    const isitl_device *device = plan->backend.device;
    const size_t input_size = itl_tensor_size(&runner->network, 0),
                 output_size = itl_output_size(&runner->network);
    for (int32_t row = 0; row < count; row += plan->capacity) {
        const int32_t batch = ITL_MIN(count - row, plan->capacity);
        itl_copy(device, plan->tensors[0], inputs + row * input_size, batch * input_size);
        itl_copy(device, outputs + row * output_size,
                 itl_plan_forward(plan, runner->weights, batch), batch * output_size);
    }
    return itl_device_check(device, error);
}

isitl_status itl_network_apply(const isitl_context *context, const itl_network *network,
                               const float *weights, const float *inputs, int32_t count,
                               float *outputs, isitl_error *error)
{
    isitl_context on_cpu;
    itl_arena arena = itl_arena_on(itl_context_for_inference(context, network, count, &on_cpu));
    itl_runner runner;
    isitl_status status = itl_runner_init(&runner, network, weights, &arena, error);
    if (status == ISITL_OK)
        status = itl_runner_run(&runner, inputs, count, outputs, error);
    itl_runner_finish(&runner);
    return itl_arena_end(&arena, status);
}
