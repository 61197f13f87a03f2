/* A plan: a network, a backend and the buffers to run it forward without allocating. */
#ifndef ITL_RUNTIME_NN_PLAN_H
#define ITL_RUNTIME_NN_PLAN_H

#include "runtime/nn/winograd.h"

/* Floats after a plan's output that may be read, so that vector loads need no test for the end. */
enum {
    ITL_OUTPUT_SLACK = 16
};

/* The last two run on the context's device, if it has one. */
typedef enum {
    ITL_SINGLES,
    ITL_BATCHES,
    ITL_TRAINING
} itl_purpose;

/* How a layer runs together with the next, so that what lies between them stays in the cache. */
typedef enum {
    ITL_ALONE,
    ITL_CHAINED, /* two pointwise layers, in inference */
    ITL_POOLED   /* a linear convolution and its pooling, which adds the bias */
} itl_fusion;

typedef struct {
    isitl_backend backend;
    const itl_network *network;
    int32_t capacity; /* samples at once */
    bool training;
    float *tensors[ITL_MAX_LAYERS + 1];
    /* In training, a layer's activation slopes, or the random numbers that it applies. */
    float *slopes[ITL_MAX_LAYERS];
    int32_t *argmax[ITL_MAX_LAYERS]; /* in training, where each maximum of a pooling lay */
    itl_fusion fusions[ITL_MAX_LAYERS];
    float *patches;
    itl_winograd *tiled[ITL_MAX_LAYERS]; /* NULL for a layer that is unfolded */
} itl_plan;

/* NULL unless the plan runs on the library's own GPU module. */
static inline const itl_gpu *itl_plan_gpu(const itl_plan *plan)
{
#if defined(__unix__) || defined(__APPLE__)
    return itl_gpu_of(plan->backend.device);
#else
    (void)plan; /* firmware loads no modules, and has no room for the code */
    return NULL;
#endif
}

/* For inference, tensors share memory once they are spent. Training keeps them all.
 * The network is borrowed, and the plan must not move. */
isitl_status itl_plan_init(itl_plan *plan, const itl_network *network, int32_t capacity,
                           itl_purpose purpose, itl_arena *arena, isitl_error *error);

/* Runs the `batch` samples in tensors[0], which inference overwrites, and returns the output.
 * In inference, weights must not change in place, since a transform of them may be kept. */
float *itl_plan_forward(const itl_plan *plan, const float *weights, int32_t batch);

/* The same for the layers from `first` up to `end`, which must not part two that are fused. */
float *itl_plan_forward_layers(const itl_plan *plan, const float *weights, int32_t batch,
                               int32_t first, int32_t end);

/* A layer's window. That of a transposed convolution slides over its output. */
isitl_window itl_layer_window(const itl_network *network, const itl_layer *layer, int32_t batch);

/* The sizes of the product in a dense, convolution or transposed layer: rows of input or patches,
 * times weights. */
isitl_matmul itl_layer_product(const itl_network *network, const itl_layer *layer, int32_t batch);

#endif
