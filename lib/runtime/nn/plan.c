#include "runtime/nn/plan.h"

#include "runtime/core/numeric.h"

enum {
    CHAIN_PIXELS = 48
};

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

static bool read_from(const itl_network *network, int32_t tensor, int32_t first_layer)
{
    for (int32_t i = first_layer; i < network->layer_count; i++)
        if (network->layers[i].input == tensor || network->layers[i].addend == tensor)
            return true;
    return false;
}

static bool gpu_pools(const itl_plan *plan, const itl_layer *convolution)
{
    const isitl_window window = itl_layer_window(plan->network, convolution, 1),
                       pooling = itl_layer_window(plan->network, convolution + 1, 1);
    return itl_plan_gpu(plan) && convolution->input == 0 && itl_gpu_pools(&window, &pooling);
}

static itl_fusion fusion_of(const itl_plan *plan, int32_t index)
{
    const itl_network *network = plan->network;
    const itl_layer *first = &network->layers[index], *second = first + 1;
    if (index + 1 == network->layer_count || first->kind != ITL_CONVOLUTION ||
        second->input != index + 1 || second->addend == index + 1 ||
        read_from(network, index + 1, index + 2))
        return ITL_ALONE;
    if (second->kind == ITL_MAX_POOL && first->activation == ISITL_IDENTITY &&
        first->addend == ITL_NONE)
        return !plan->backend.device || gpu_pools(plan, first) ? ITL_POOLED : ITL_ALONE;
    return !plan->backend.device && !plan->training && index + 2 == network->layer_count &&
                   itl_is_pointwise(first) && itl_is_pointwise(second)
               ? ITL_CHAINED
               : ITL_ALONE;
}

static bool is_tiled(const itl_plan *plan, int32_t index)
{
    return plan->fusions[index] == ITL_POOLED && !plan->backend.device &&
           itl_winograd_suits(plan->network, &plan->network->layers[index]);
}

static size_t patch_floats(const itl_plan *plan, int32_t index)
{
    const itl_layer *layer = &plan->network->layers[index];
    const bool pooled = plan->fusions[index] == ITL_POOLED;
    if ((layer->kind != ITL_CONVOLUTION && layer->kind != ITL_TRANSPOSED) ||
        (itl_is_pointwise(layer) && !pooled) || is_tiled(plan, index) || itl_plan_gpu(plan))
        return 0;
    const isitl_matmul product =
        itl_layer_product(plan->network, layer, pooled ? 1 : plan->capacity);
    return (size_t)product.m * (layer->kind == ITL_TRANSPOSED ? product.n : product.k);
}

/* Of a tensor between two fused layers, only a piece exists at a time. */
static size_t tensor_floats(const itl_plan *plan, int32_t tensor)
{
    const itl_shape shape = itl_tensor_shape(plan->network, tensor);
    const itl_layer *reader = &plan->network->layers[tensor];
    if (tensor == 0 || plan->fusions[tensor - 1] == ITL_ALONE)
        return plan->capacity * itl_shape_size(shape);
    if (plan->fusions[tensor - 1] == ITL_CHAINED)
        return (size_t)CHAIN_PIXELS * shape.channels;
    return is_tiled(plan, tensor - 1)
               ? itl_winograd_group(reader - 1, plan->capacity) * itl_shape_size(shape)
               : (size_t)reader->kernel * shape.width * shape.channels;
}

/* Gives each tensor the lowest offset that is clear of those still to be read. Returns
 * the total. */
static size_t lay_out(const itl_plan *plan, size_t *offsets)
{
    size_t sizes[ITL_MAX_LAYERS + 1], total = 0;
    for (int32_t tensor = 0; tensor <= plan->network->layer_count; tensor++) {
        /* The end of a fused pair is written while its start is still being read. */
        const int32_t writer = tensor - 1 - (tensor > 1 && plan->fusions[tensor - 2] != ITL_ALONE);
        sizes[tensor] = itl_round_up(tensor_floats(plan, tensor), ITL_ALIGNMENT / sizeof(float));
        size_t offset = 0;
        for (int32_t other = 0; other < tensor; other++)
            if (offset < offsets[other] + sizes[other] && offsets[other] < offset + sizes[tensor] &&
                (plan->training || read_from(plan->network, other, writer))) {
                offset = offsets[other] + sizes[other];
                other = -1;
            }
        offsets[tensor] = offset;
        total = ITL_MAX(total, offset + sizes[tensor]);
    }
    return total;
}

static isitl_status layer_init(itl_plan *plan, int32_t index, itl_arena *arena, isitl_error *error)
{
    const itl_layer *layer = &plan->network->layers[index];
    const size_t count = plan->capacity * itl_shape_size(layer->shape);
    if (is_tiled(plan, index)) {
        itl_winograd counted;
        ITL_NEW(plan->tiled[index], 1, arena, error);
        ITL_TRY(itl_winograd_init(itl_arena_counts(arena) ? &counted : plan->tiled[index],
                                  &plan->backend, plan->network, layer, plan->capacity, arena,
                                  error));
    }
    if (plan->training && (layer->activation != ISITL_IDENTITY || itl_is_random(layer)))
        ITL_NEW_ON(plan->backend.device, plan->slopes[index], count, arena, error);
    if (plan->training && layer->kind == ITL_MAX_POOL)
        ITL_NEW_ON(plan->backend.device, plan->argmax[index], count, arena, error);
    return ISITL_OK;
}

isitl_status itl_plan_init(itl_plan *plan, const itl_network *network, int32_t capacity,
                           itl_purpose purpose, itl_arena *arena, isitl_error *error)
{
    if (network->broken)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "layer %d of the network does not fit",
                        network->layer_count);
    const isitl_device *device = purpose == ITL_SINGLES ? NULL : itl_device(arena->context);
    *plan = (itl_plan){.backend =
                           device ? *arena->context->backend : itl_backend_resolve(arena->context),
                       .network = network,
                       .capacity = capacity,
                       .training = purpose == ITL_TRAINING};
    size_t offsets[ITL_MAX_LAYERS + 1] = {0}, patches = 0;
    for (int32_t index = 0; index < network->layer_count; index++) {
        plan->fusions[index] = fusion_of(plan, index);
        patches = ITL_MAX(patches, patch_floats(plan, index));
        ITL_TRY(layer_init(plan, index, arena, error));
    }
    float *memory;
    ITL_NEW_ON(device, memory, lay_out(plan, offsets) + ITL_OUTPUT_SLACK, arena, error);
    for (int32_t tensor = 0; tensor <= network->layer_count; tensor++)
        plan->tensors[tensor] = itl_arena_counts(arena) ? NULL : memory + offsets[tensor];
    ITL_NEW_ON(device, plan->patches, patches, arena, error);
    return ISITL_OK;
}

static isitl_epilogue epilogue_of(const itl_plan *plan, int32_t index, const float *weights)
{
    const itl_layer *layer = &plan->network->layers[index];
    return (isitl_epilogue){.bias = layer->bias == ITL_NONE ? NULL : weights + layer->bias,
                            .addend =
                                layer->addend == ITL_NONE ? NULL : plan->tensors[layer->addend],
                            .slope = plan->slopes[index],
                            .activation = layer->activation};
}

static void forward_product(const itl_plan *plan, const itl_layer *layer, int32_t batch,
                            const float *weights, const isitl_epilogue *epilogue, float *output)
{
    const isitl_window window = itl_layer_window(plan->network, layer, batch);
    isitl_matmul product = itl_layer_product(plan->network, layer, batch);
    product.a = plan->tensors[layer->input];
    product.b = weights;
    product.c = output;
    product.epilogue = *epilogue;
    if (itl_plan_gpu(plan)) {
        const itl_patch_operand patches = layer->kind == ITL_TRANSPOSED ? ITL_PATCHES_IN_C
                                          : itl_is_unfolded(layer)      ? ITL_PATCHES_IN_A
                                                                        : ITL_NO_PATCHES;
        itl_plan_gpu(plan)->product(&(itl_fused_product){product, patches, window});
        return;
    }
    if (layer->kind == ITL_TRANSPOSED) {
        product.c = plan->patches;
        product.epilogue = (isitl_epilogue){0};
        plan->backend.matmul(&product);
        plan->backend.fold(&window, plan->patches, epilogue, output);
        return;
    }
    if (itl_is_unfolded(layer)) {
        plan->backend.unfold(&window, product.a, plan->patches);
        product.a = plan->patches;
    }
    plan->backend.matmul(&product);
}

static void forward_layer(const itl_plan *plan, int32_t index, const float *weights, int32_t batch)
{
    const itl_layer *layer = &plan->network->layers[index];
    const isitl_window window = itl_layer_window(plan->network, layer, batch);
    const size_t count = batch * itl_shape_size(layer->shape);
    const float *input = plan->tensors[layer->input];
    float *output = plan->tensors[index + 1], *slopes = plan->slopes[index];
    const isitl_epilogue epilogue = epilogue_of(plan, index, weights);

    if (layer->kind == ITL_DEPTHWISE)
        plan->backend.depthwise(&window, input, weights + layer->weights, false, &epilogue, output);
    else if (layer->kind == ITL_MAX_POOL) {
        plan->backend.max_pool(&window, input, output, plan->argmax[index]);
        plan->backend.finish(count / layer->shape.channels, layer->shape.channels, &epilogue,
                             output);
    } else if (!itl_is_random(layer))
        forward_product(plan, layer, batch, weights + layer->weights, &epilogue, output);
    else if (!slopes)
        itl_copy(plan->backend.device, output, input, count);
    else if (layer->kind == ITL_DROPOUT)
        plan->backend.multiply(count, input, slopes, output);
    else
        plan->backend.add(count, input, slopes, output);
}

/* Runs both on a few pixels at a time, so that what lies between them never leaves the
 * first cache. */
static void forward_chain(const itl_plan *plan, int32_t index, const float *weights, int32_t batch)
{
    const itl_layer *layers = &plan->network->layers[index];
    const int32_t pixels = itl_layer_product(plan->network, layers, batch).m;
    for (int32_t first = 0; first < pixels; first += CHAIN_PIXELS)
        for (int i = 0; i < 2; i++) {
            isitl_matmul product = itl_layer_product(plan->network, &layers[i], batch);
            product.m = ITL_MIN(pixels - first, CHAIN_PIXELS);
            product.a = plan->tensors[layers[i].input] + (i ? 0 : (size_t)first * product.k);
            product.b = weights + layers[i].weights;
            product.c = plan->tensors[index + i + 1] + (i ? (size_t)first * product.n : 0);
            product.epilogue = epilogue_of(plan, index + i, weights);
            if (product.epilogue.addend)
                product.epilogue.addend += (size_t)first * product.n;
            plan->backend.matmul(&product);
        }
}

/* Pools the piece of a convolution's sums that exists, into the result from this row of it on. */
static void pool_piece(const itl_plan *plan, int32_t index, const isitl_window *window, size_t row)
{
    const size_t offset = row * window->columns * window->channels;
    plan->backend.max_pool(window, plan->tensors[index], plan->tensors[index + 1] + offset,
                           plan->argmax[index] ? plan->argmax[index] + offset : NULL);
}

static void pool_tiles(const itl_plan *plan, int32_t index, const float *weights, int32_t batch)
{
    const itl_layer *layer = &plan->network->layers[index];
    itl_winograd *tiled = plan->tiled[index];
    if (plan->training)
        tiled->prepared = NULL;
    for (int32_t first = 0; first < batch; first += tiled->group) {
        const isitl_window pooling =
            itl_layer_window(plan->network, layer + 1, ITL_MIN(batch - first, tiled->group));
        itl_winograd_forward(tiled, weights,
                             plan->tensors[layer->input] +
                                 first * itl_tensor_size(plan->network, layer->input),
                             pooling.batch, plan->tensors[index + 1]);
        pool_piece(plan, index + 1, &pooling, (size_t)first * pooling.rows);
    }
}

/* A band is the rows that one row of the pooling reads. */
static void pool_bands(const itl_plan *plan, int32_t index, const float *weights, int32_t batch)
{
    const itl_layer *layer = &plan->network->layers[index];
    const isitl_window window = itl_layer_window(plan->network, layer, 1);
    isitl_window band = itl_layer_window(plan->network, layer + 1, 1);
    isitl_matmul product = itl_layer_product(plan->network, layer, 1);
    const size_t bands = band.rows;
    band.rows = 1;
    band.height = band.kernel;
    product.m = band.height * band.width;
    product.b = weights;
    product.c = plan->tensors[index + 1];
    for (size_t image = 0; image < (size_t)batch; image++) {
        plan->backend.unfold(&window,
                             plan->tensors[layer->input] +
                                 image * itl_tensor_size(plan->network, layer->input),
                             plan->patches);
        for (size_t row = 0; row < bands; row++) {
            product.a = plan->patches + row * product.m * product.k;
            plan->backend.matmul(&product);
            pool_piece(plan, index + 1, &band, image * bands + row);
        }
    }
}

static void forward_pooled(const itl_plan *plan, int32_t index, const float *weights, int32_t batch)
{
    const itl_layer *layer = &plan->network->layers[index];
    const itl_shape shape = layer[1].shape;
    isitl_epilogue epilogue = epilogue_of(plan, index + 1, weights);
    epilogue.bias = weights + layer->bias;
    if (itl_plan_gpu(plan)) {
        itl_plan_gpu(plan)->pooled_convolution(&(itl_pooled_convolution){
            itl_layer_window(plan->network, layer, batch),
            itl_layer_window(plan->network, layer + 1, batch), plan->tensors[layer->input],
            weights + layer->weights, epilogue, plan->tensors[index + 2], plan->argmax[index + 1]});
        return;
    }
    (plan->tiled[index] ? pool_tiles : pool_bands)(plan, index, weights + layer->weights, batch);
    plan->backend.finish((size_t)batch * shape.height * shape.width, shape.channels, &epilogue,
                         plan->tensors[index + 2]);
}

float *itl_plan_forward_layers(const itl_plan *plan, const float *weights, int32_t batch,
                               int32_t first, int32_t end)
{
    for (int32_t index = first; index < end; index++)
        if (plan->fusions[index] == ITL_CHAINED)
            forward_chain(plan, index++, weights, batch);
        else if (plan->fusions[index] == ITL_POOLED)
            forward_pooled(plan, index++, weights, batch);
        else
            forward_layer(plan, index, weights, batch);
    return plan->tensors[end];
}

float *itl_plan_forward(const itl_plan *plan, const float *weights, int32_t batch)
{
    return itl_plan_forward_layers(plan, weights, batch, 0, plan->network->layer_count);
}
