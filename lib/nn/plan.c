#include "nn/plan.h"

#include "core/numeric.h"

isitl_window itl_layer_window(const itl_network *network, const itl_layer *layer, int32_t batch)
{
    const itl_shape input = itl_tensor_shape(network, layer->input);
    const itl_shape image = layer->kind == ITL_TRANSPOSED ? layer->shape : input;
    const itl_shape positions = layer->kind == ITL_TRANSPOSED ? input : layer->shape;
    return (isitl_window){batch,          image.height,     image.width,
                          image.channels, layer->kernel,    layer->stride,
                          layer->padding, positions.height, positions.width};
}

isitl_matmul itl_layer_product(const itl_network *network, const itl_layer *layer, int32_t batch)
{
    const itl_shape input = itl_tensor_shape(network, layer->input);
    if (layer->kind == ITL_DENSE)
        return (isitl_matmul){.m = batch,
                              .n = (int32_t)itl_shape_size(layer->shape),
                              .k = (int32_t)itl_shape_size(input)};
    const isitl_window window = itl_layer_window(network, layer, batch);
    const int32_t rows = batch * window.rows * window.columns;
    const int32_t patch = layer->kernel * layer->kernel * window.channels;
    if (layer->kind == ITL_TRANSPOSED)
        return (isitl_matmul){.m = rows, .n = patch, .k = input.channels};
    return (isitl_matmul){.m = rows, .n = layer->shape.channels, .k = patch};
}

static size_t patch_floats(const itl_network *network, const itl_layer *layer)
{
    if ((layer->kind != ITL_CONVOLUTION && layer->kind != ITL_TRANSPOSED) ||
        itl_is_pointwise(layer))
        return 0;
    const isitl_matmul product = itl_layer_product(network, layer, 1);
    return (size_t)product.m * (layer->kind == ITL_TRANSPOSED ? product.n : product.k);
}

static bool read_from(const itl_network *network, int32_t tensor, int32_t first_layer)
{
    for (int32_t i = first_layer; i < network->layer_count; i++)
        if (network->layers[i].input == tensor || network->layers[i].addend == tensor)
            return true;
    return false;
}

/* Gives each tensor the lowest offset that is clear of those still to be read. Returns the total.
 */
static size_t lay_out(const itl_network *network, int32_t capacity, bool keep_all, size_t *offsets)
{
    size_t sizes[ITL_MAX_LAYERS + 1], total = 0;
    for (int32_t tensor = 0; tensor <= network->layer_count; tensor++) {
        sizes[tensor] = itl_round_up(capacity * itl_tensor_size(network, tensor),
                                     ITL_ALIGNMENT / sizeof(float));
        size_t offset = 0;
        for (int32_t other = 0; other < tensor; other++)
            if (offset < offsets[other] + sizes[other] && offsets[other] < offset + sizes[tensor] &&
                (keep_all || read_from(network, other, tensor - 1))) {
                offset = offsets[other] + sizes[other];
                other = -1;
            }
        offsets[tensor] = offset;
        total = ITL_MAX(total, offset + sizes[tensor]);
    }
    return total;
}

isitl_status itl_plan_init(itl_plan *plan, const itl_network *network, int32_t capacity,
                           bool training, itl_arena *arena, isitl_error *error)
{
    if (network->broken)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "layer %d of the network does not fit",
                        network->layer_count);
    *plan = (itl_plan){
        .backend = itl_backend_resolve(arena->context), .network = network, .capacity = capacity};
    size_t offsets[ITL_MAX_LAYERS + 1] = {0}, patches = 0;
    float *memory;
    ITL_NEW(memory, lay_out(network, capacity, training, offsets) + ITL_OUTPUT_SLACK, arena, error);
    for (int32_t tensor = 0; tensor <= network->layer_count; tensor++)
        plan->tensors[tensor] = memory + offsets[tensor];

    for (int32_t i = 0; i < network->layer_count; i++) {
        const itl_layer *layer = &network->layers[i];
        patches = ITL_MAX(patches, patch_floats(network, layer));
        if (training && (layer->activation != ISITL_IDENTITY || layer->kind == ITL_DROPOUT ||
                         layer->kind == ITL_NOISE))
            ITL_NEW(plan->slopes[i], capacity * itl_shape_size(layer->shape), arena, error);
    }
    ITL_NEW(plan->patches, capacity * patches, arena, error);
    return ISITL_OK;
}

static void forward_product(const itl_plan *plan, const itl_layer *layer, int32_t batch,
                            const float *weights, const isitl_epilogue *epilogue, float *output)
{
    const isitl_window window = itl_layer_window(plan->network, layer, batch);
    isitl_matmul product = itl_layer_product(plan->network, layer, batch);
    product.a = plan->tensors[layer->input];
    product.b = weights;
    if (layer->kind == ITL_TRANSPOSED) {
        product.c = plan->patches;
        plan->backend.matmul(&product);
        plan->backend.fold(&window, plan->patches, epilogue, output);
        return;
    }
    if (layer->kind == ITL_CONVOLUTION && !itl_is_pointwise(layer)) {
        plan->backend.unfold(&window, product.a, plan->patches);
        product.a = plan->patches;
    }
    product.c = output;
    product.epilogue = *epilogue;
    plan->backend.matmul(&product);
}

static void forward_layer(const itl_plan *plan, int32_t index, const float *weights, int32_t batch)
{
    const itl_layer *layer = &plan->network->layers[index];
    const isitl_window window = itl_layer_window(plan->network, layer, batch);
    const size_t count = batch * itl_shape_size(layer->shape);
    const float *input = plan->tensors[layer->input];
    float *output = plan->tensors[index + 1], *slopes = plan->slopes[index];
    const isitl_epilogue epilogue = {
        .bias = layer->bias == ITL_NONE ? NULL : weights + layer->bias,
        .addend = layer->addend == ITL_NONE ? NULL : plan->tensors[layer->addend],
        .slope = slopes,
        .activation = layer->activation};

    if (layer->kind == ITL_DEPTHWISE)
        plan->backend.depthwise(&window, input, weights + layer->weights, false, &epilogue, output);
    else if (layer->kind == ITL_MAX_POOL)
        plan->backend.max_pool(&window, input, output);
    else if (layer->kind != ITL_DROPOUT && layer->kind != ITL_NOISE)
        forward_product(plan, layer, batch, weights + layer->weights, &epilogue, output);
    else if (!slopes)
        memcpy(output, input, count * sizeof(float));
    else if (layer->kind == ITL_DROPOUT)
        plan->backend.multiply(count, input, slopes, output);
    else
        plan->backend.add(count, input, slopes, output);
}

float *itl_plan_forward(const itl_plan *plan, const float *weights, int32_t batch)
{
    for (int32_t index = 0; index < plan->network->layer_count; index++)
        forward_layer(plan, index, weights, batch);
    return plan->tensors[plan->network->layer_count];
}
