#include "runtime/nn/network.h"

#include "runtime/core/numeric.h"

enum {
    MAX_SIDE = 4096,
    MAX_KERNEL = 15,
    MAX_FLOATS = 1 << 27, /* in a tensor, or in all the weights */
    WEIGHT_ALIGNMENT = 16 /* floats, so that rows of weights load as whole cache lines */
};

static bool shape_valid(itl_shape shape)
{
    return shape.height > 0 && shape.height <= MAX_SIDE && shape.width > 0 &&
           shape.width <= MAX_SIDE && shape.channels > 0 &&
           (int64_t)shape.height * shape.width * shape.channels <= MAX_FLOATS / 256;
}

static bool same_shape(itl_shape a, itl_shape b)
{
    return a.height == b.height && a.width == b.width && a.channels == b.channels;
}

static bool has_epilogue(const itl_layer *layer)
{
    return layer->activation != ISITL_IDENTITY || layer->addend != ITL_NONE;
}

static bool settings_valid(const itl_layer *layer)
{
    const bool window = layer->kernel >= 1 && layer->kernel <= MAX_KERNEL && layer->stride >= 1 &&
                        layer->stride <= MAX_KERNEL && layer->padding >= 0 &&
                        layer->padding < layer->kernel;
    if (layer->activation < ISITL_IDENTITY || layer->activation > ISITL_SWISH)
        return false;
    switch (layer->kind) {
    case ITL_DENSE:
        return true;
    case ITL_CONVOLUTION:
    case ITL_TRANSPOSED:
        return window;
    case ITL_DEPTHWISE:
        return window && layer->stride == 1 && 2 * layer->padding + 1 == layer->kernel;
    case ITL_MAX_POOL:
        return window && layer->stride == layer->kernel && !layer->padding &&
               layer->addend == ITL_NONE;
    case ITL_DROPOUT:
    case ITL_NOISE:
        return layer->amount >= 0 && layer->amount < 1 && !has_epilogue(layer);
    default:
        return false;
    }
}

static int32_t output_side(const itl_layer *layer, int32_t side)
{
    if (layer->kind == ITL_TRANSPOSED)
        return (side - 1) * layer->stride + layer->kernel - 2 * layer->padding;
    const int32_t room = side + 2 * layer->padding - layer->kernel;
    return room < 0 ? 0 : room / layer->stride + 1;
}

static itl_shape output_shape(const itl_layer *layer, itl_shape input)
{
    if (layer->kind == ITL_DENSE)
        return layer->shape;
    if (itl_is_random(layer))
        return input;
    const bool mixes = layer->kind == ITL_CONVOLUTION || layer->kind == ITL_TRANSPOSED;
    return (itl_shape){output_side(layer, input.height), output_side(layer, input.width),
                       mixes ? layer->shape.channels : input.channels};
}

static bool place_weights(itl_network *network, itl_layer *layer, itl_shape input)
{
    const int64_t taps = (int64_t)layer->kernel * layer->kernel;
    int64_t weights = 0, biases = 0;
    if (layer->kind == ITL_DENSE) {
        biases = (int64_t)itl_shape_size(layer->shape);
        weights = (int64_t)itl_shape_size(input) * biases;
    } else if (layer->kind == ITL_CONVOLUTION || layer->kind == ITL_TRANSPOSED) {
        biases = layer->shape.channels;
        weights = taps * input.channels * biases;
    } else if (layer->kind == ITL_DEPTHWISE) {
        weights = taps * input.channels;
    }
    if (network->weight_count + weights + biases > MAX_FLOATS)
        return false;
    layer->weights = network->weight_count;
    layer->weight_count = (int32_t)weights;
    network->weight_count += (int32_t)itl_round_up(weights, WEIGHT_ALIGNMENT);
    layer->bias = biases ? network->weight_count : ITL_NONE;
    network->weight_count += (int32_t)itl_round_up(biases, WEIGHT_ALIGNMENT);
    return true;
}

static bool complete(itl_network *network, itl_layer *layer)
{
    const int32_t last = network->layer_count;
    if (last == ITL_MAX_LAYERS || layer->input < 0 || layer->input > last ||
        layer->addend < ITL_NONE || layer->addend > last || !settings_valid(layer))
        return false;
    const itl_shape input = itl_tensor_shape(network, layer->input);
    if (!shape_valid(input))
        return false;
    layer->shape = output_shape(layer, input);
    return shape_valid(layer->shape) &&
           (layer->addend == ITL_NONE ||
            same_shape(layer->shape, itl_tensor_shape(network, layer->addend))) &&
           place_weights(network, layer, input);
}

int32_t itl_network_add(itl_network *network, itl_layer layer)
{
    if (network->broken || !complete(network, &layer))
        network->broken = true;
    else
        network->layers[network->layer_count++] = layer;
    return network->layer_count;
}

static itl_layer layer_on(int32_t input, itl_layer_kind kind, isitl_activation activation)
{
    return (itl_layer){.kind = kind,
                       .activation = activation,
                       .input = input,
                       .addend = ITL_NONE,
                       .kernel = 1,
                       .stride = 1};
}

static int32_t add_window(itl_network *network, itl_layer layer, int32_t channels, int32_t kernel,
                          int32_t stride, int32_t padding)
{
    layer.shape.channels = channels;
    layer.kernel = kernel;
    layer.stride = stride;
    layer.padding = padding;
    return itl_network_add(network, layer);
}

void itl_add_dense(itl_network *network, itl_shape shape, isitl_activation activation)
{
    itl_layer layer = layer_on(network->layer_count, ITL_DENSE, activation);
    layer.shape = shape;
    itl_network_add(network, layer);
}

void itl_add_convolution(itl_network *network, int32_t channels, int32_t kernel, int32_t stride,
                         int32_t padding, isitl_activation activation)
{
    add_window(network, layer_on(network->layer_count, ITL_CONVOLUTION, activation), channels,
               kernel, stride, padding);
}

void itl_add_transposed(itl_network *network, int32_t channels, int32_t kernel, int32_t stride,
                        int32_t padding, isitl_activation activation)
{
    add_window(network, layer_on(network->layer_count, ITL_TRANSPOSED, activation), channels,
               kernel, stride, padding);
}

void itl_add_pointwise(itl_network *network, int32_t channels, isitl_activation activation)
{
    itl_add_convolution(network, channels, 1, 1, 0, activation);
}

void itl_add_max_pool(itl_network *network, int32_t kernel, isitl_activation activation)
{
    add_window(network, layer_on(network->layer_count, ITL_MAX_POOL, activation), 0, kernel, kernel,
               0);
}

void itl_add_random(itl_network *network, itl_layer_kind kind, float amount)
{
    itl_layer layer = layer_on(network->layer_count, kind, ISITL_IDENTITY);
    layer.amount = amount;
    itl_network_add(network, layer);
}

void itl_add_separable_block(itl_network *network, int32_t channels)
{
    const int32_t input = network->layer_count;
    const int32_t skip =
        add_window(network, layer_on(input, ITL_CONVOLUTION, ISITL_IDENTITY), channels, 1, 1, 0);
    const int32_t filtered =
        add_window(network, layer_on(input, ITL_DEPTHWISE, ISITL_IDENTITY), 0, 3, 1, 1);
    itl_layer mix = layer_on(filtered, ITL_CONVOLUTION, ISITL_SWISH);
    mix.addend = skip;
    add_window(network, mix, channels, 1, 1, 0);
}

void itl_network_append(itl_network *network, const itl_network *source, int32_t first, int32_t end)
{
    const int32_t shift = network->layer_count - first;
    for (int32_t i = first; i < end; i++) {
        itl_layer layer = source->layers[i];
        layer.input += shift;
        layer.addend += layer.addend == ITL_NONE ? 0 : shift;
        itl_network_add(network, layer);
    }
}

int32_t itl_weights_before(const itl_network *network, int32_t layer)
{
    return layer < network->layer_count ? network->layers[layer].weights : network->weight_count;
}

bool itl_network_valid(const itl_network *network)
{
    if (network->layer_count < 1 || network->layer_count > ITL_MAX_LAYERS)
        return false;
    itl_network rebuilt = {.input = network->input};
    itl_network_append(&rebuilt, network, 0, network->layer_count);
    const void *expected = &rebuilt, *found = network; /* the structs have no padding */
    return !rebuilt.broken && !memcmp(expected, found, sizeof rebuilt);
}
