#include "numerics/training/batch_inference.h"

#include "runtime/core/numeric.h"

enum {
    DEVICE_BATCH = 64
};

isitl_status itl_runner_init(itl_runner *runner, const itl_network *network, const float *weights,
                             itl_arena *arena, isitl_error *error)
{
    const isitl_device *device = itl_device(arena->context);
    runner->weights = weights;
    ITL_TRY(itl_plan_init(&runner->plan, network, device ? DEVICE_BATCH : 1, ITL_BATCHES, arena,
                          error));
    if (device) {
        float *copy;
        ITL_NEW_ON(device, copy, network->weight_count, arena, error);
        itl_copy(device, copy, weights, network->weight_count);
        runner->weights = copy;
    }
    return ISITL_OK;
}

isitl_status itl_runner_run(const itl_runner *runner, const float *inputs, int32_t count,
                            float *outputs, isitl_error *error)
{
    const itl_plan *plan = &runner->plan;
    const isitl_device *device = plan->backend.device;
    const size_t input_size = itl_tensor_size(plan->network, 0),
                 output_size = itl_output_size(plan->network);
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
    itl_arena arena = itl_arena_on(context);
    itl_runner runner;
    const isitl_status status = itl_runner_init(&runner, network, weights, &arena, error);
    return itl_arena_end(&arena,
                         status ? status : itl_runner_run(&runner, inputs, count, outputs, error));
}
