/* A network's structure, apart from its weights.
 *
 * Tensor 0 is the input and tensor i + 1 is the output of layer i; the last is the network's.
 * Every layer computes activation(operation(input) + bias) + addend. The structs hold no pointers,
 * because the model's blob stores them as they are.
 */
#ifndef ITL_RUNTIME_NN_NETWORK_H
#define ITL_RUNTIME_NN_NETWORK_H

#include <isitl/backend.h>

#include <stdbool.h>

enum {
    ITL_MAX_LAYERS = 40,
    ITL_NONE = -1
};

typedef enum {
    ITL_DENSE = 1,       /* weights [input][output] */
    ITL_CONVOLUTION = 2, /* weights [ky][kx][input][output]; pointwise when the kernel is 1 */
    ITL_TRANSPOSED = 3,  /* weights [input][ky][kx][output] */
    ITL_DEPTHWISE = 4,   /* weights [ky][kx][channel]; no bias */
    ITL_MAX_POOL = 5,
    ITL_DROPOUT = 6, /* in training only */
    ITL_NOISE = 7,   /* Gaussian; in training only */
} itl_layer_kind;

typedef struct {
    int32_t height, width, channels;
} itl_shape;

typedef struct {
    int32_t kind, activation;
    int32_t input, addend; /* tensors; no addend is ITL_NONE */
    int32_t kernel, stride, padding;
    float amount; /* the share dropped, or the noise's deviation */
    itl_shape shape;
    int32_t weights, weight_count, bias; /* places among the network's weights */
} itl_layer;

typedef struct {
    itl_shape input;
    int32_t layer_count, weight_count;
    int32_t broken; /* a layer was refused, and so is every one after it */
    itl_layer layers[ITL_MAX_LAYERS];
} itl_network;

static inline size_t itl_shape_size(itl_shape shape)
{
    return (size_t)shape.height * shape.width * shape.channels;
}

static inline itl_shape itl_tensor_shape(const itl_network *network, int32_t tensor)
{
    return tensor ? network->layers[tensor - 1].shape : network->input;
}

static inline size_t itl_tensor_size(const itl_network *network, int32_t tensor)
{
    return itl_shape_size(itl_tensor_shape(network, tensor));
}

static inline size_t itl_output_size(const itl_network *network)
{
    return itl_tensor_size(network, network->layer_count);
}

static inline bool itl_is_pointwise(const itl_layer *layer)
{
    return layer->kind == ITL_CONVOLUTION && layer->kernel == 1 && layer->stride == 1;
}

static inline bool itl_is_product(const itl_layer *layer)
{
    return layer->kind == ITL_DENSE || layer->kind == ITL_CONVOLUTION ||
           layer->kind == ITL_TRANSPOSED;
}

/* A convolution that is the product of its input's patches with the weights (im2col). */
static inline bool itl_is_unfolded(const itl_layer *layer)
{
    return layer->kind == ITL_CONVOLUTION && !itl_is_pointwise(layer);
}

static inline bool itl_is_random(const itl_layer *layer)
{
    return layer->kind == ITL_DROPOUT || layer->kind == ITL_NOISE;
}

/* Appends a layer, working out its place among the weights and whatever its input decides of its
 * shape. Returns its tensor. */
int32_t itl_network_add(itl_network *network, itl_layer layer);

/* Each of these appends to the last tensor. */
void itl_add_dense(itl_network *network, itl_shape shape, isitl_activation activation);
void itl_add_convolution(itl_network *network, int32_t channels, int32_t kernel, int32_t stride,
                         int32_t padding, isitl_activation activation);
void itl_add_transposed(itl_network *network, int32_t channels, int32_t kernel, int32_t stride,
                        int32_t padding, isitl_activation activation);
void itl_add_pointwise(itl_network *network, int32_t channels, isitl_activation activation);
void itl_add_max_pool(itl_network *network, int32_t kernel, isitl_activation activation);
void itl_add_random(itl_network *network, itl_layer_kind kind, float amount);

/* Swish(pointwise(depthwise(x))) + pointwise(x): Eq. 14 to 16 of doi 10.32604/cmes.2026.078312. */
void itl_add_separable_block(itl_network *network, int32_t channels);

/* Appends layers `first` up to `end` of `source`, which may read no tensor before `first`. Their
 * weights keep their order and spacing, so one copy moves them. */
void itl_network_append(itl_network *network, const itl_network *source, int32_t first,
                        int32_t end);

/* Where the weights of a layer start; `layer_count` gives the total. */
int32_t itl_weights_before(const itl_network *network, int32_t layer);

/* Whether these bytes, as from a file, are a network that the functions above could have built. */
bool itl_network_valid(const itl_network *network);

/* If the network ends in a residual block and a linear pointwise head, merges the block's skip
 * connection into the head. That saves a third of the PHPG-NN's arithmetic. Both weight arrays
 * have room for the original's. */
bool itl_network_foldable(const itl_network *network);
void itl_network_fold(const itl_network *network, const float *weights, itl_network *folded,
                      float *folded_weights);

#endif
