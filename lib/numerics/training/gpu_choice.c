#include "numerics/training/gpu_choice.h"

/* Rates a second, and times in seconds. They favour the CPU: its figure is that of a fast core at
 * its limit, and the GPU's are below what an H100 reaches. */
constexpr double CORE_MULTIPLY_ADDS = 5e10;
constexpr double GPU_MULTIPLY_ADDS = 1e13;
constexpr double TRANSFERRED_FLOATS = 5e9;
constexpr double STAGED_FLOATS = 2e9; /* copied to or from pinned memory */
constexpr double GPU_TIME_PER_LAYER = 1e-5;

/* For one example, forward. The CPU needs about a third as many for a pooled convolution, through
 * Winograd's method and the sparsity of its gradient. */
static double multiply_adds(const itl_network *network, bool on_cpu)
{
    double total = 0;
    for (int32_t index = 0; index < network->layer_count; index++) {
        const itl_layer *layer = &network->layers[index];
        if (!itl_is_product(layer))
            continue;
        const isitl_matmul product = itl_layer_product(network, layer, 1);
        const bool pooled = index + 1 < network->layer_count && layer[1].kind == ITL_MAX_POOL &&
                            itl_is_unfolded(layer);
        total += (double)product.m * product.n * product.k / (on_cpu && pooled ? 3 : 1);
    }
    return total;
}

static const isitl_context *choose(const isitl_context *context, double seconds_saved,
                                   isitl_context *on_cpu)
{
    const itl_gpu *gpu = itl_gpu_of(itl_device(context));
    if (!gpu || seconds_saved > gpu->start_seconds)
        return context;
    *on_cpu = *context;
    on_cpu->backend = nullptr;
    return on_cpu;
}

const isitl_context *itl_context_for_training(const isitl_context *context, const itl_fit *fit,
                                              isitl_context *on_cpu)
{
    const itl_network *network = fit->network;
    /* Forward, backward, and the weights' gradients unless most layers are frozen. */
    const double passes = fit->trainable == network->layer_count ? 3 : 2,
                 batch = fit->schedule.batch;
    const double cpu =
        passes * multiply_adds(network, true) / CORE_MULTIPLY_ADDS * ceil(batch / context->threads);
    const double kernels = passes * batch * multiply_adds(network, false) / GPU_MULTIPLY_ADDS +
                           network->layer_count * GPU_TIME_PER_LAYER;
    const double upload = batch *
                          (double)(itl_tensor_size(network, 0) + 2 * itl_output_size(network)) /
                          TRANSFERRED_FLOATS;
    return choose(context, fit->schedule.steps * (cpu - fmax(kernels, upload)), on_cpu);
}

const isitl_context *itl_context_for_inference(const isitl_context *context,
                                               const itl_network *network, double count,
                                               isitl_context *on_cpu)
{
    const double cpu = multiply_adds(network, true) / CORE_MULTIPLY_ADDS / context->threads;
    const double floats = (double)(itl_tensor_size(network, 0) + itl_output_size(network));
    const double gpu = multiply_adds(network, false) / GPU_MULTIPLY_ADDS +
                       floats / TRANSFERRED_FLOATS + floats / STAGED_FLOATS;
    return choose(context, count * (cpu - gpu), on_cpu);
}
