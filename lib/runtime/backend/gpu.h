/* What the library's own GPU module offers beyond a device backend: fused kernels, and graphs that
 * replay many kernels with one launch. It is private, so the module must be of the library's own
 * version. This header is C and C++. */
#ifndef ITL_RUNTIME_BACKEND_GPU_H
#define ITL_RUNTIME_BACKEND_GPU_H

#include "runtime/core/random.h"

#include <isitl/backend.h>

#include <stdbool.h>

/* The operand of a product that is given as images, and stands for their patches. */
typedef enum {
    ITL_NO_PATCHES,
    ITL_PATCHES_IN_A,
    ITL_PATCHES_IN_B, /* which is not transposed */
    ITL_PATCHES_IN_C  /* the product is folded into images, and the epilogue applies to those */
} itl_patch_operand;

/* A product with `unfold` or `fold` built in (implicit GEMM). A large one may round its operands to
 * TF32. */
typedef struct {
    isitl_matmul product;
    itl_patch_operand patches;
    isitl_window window;
    float *scaled; /* NULL, or an array like the output, which is multiplied by it in place */
} itl_fused_product;

/* A convolution, max pooling and then the epilogue, with none of the convolution's sums stored. */
typedef struct {
    isitl_window window, pooling;
    const float *input, *weights;
    isitl_epilogue epilogue;
    float *output;
    int32_t *argmax; /* or NULL */
} itl_pooled_convolution;

/* The shapes that `pooled_convolution` takes. So does the module's `pooled_gradient`, which gives
 * no gradient of the input. */
static inline bool itl_gpu_pools(const isitl_window *window, const isitl_window *pooling)
{
    return window->channels == 1 && window->stride == 1 && pooling->kernel == 3 &&
           (window->kernel == 3 || window->kernel == 5 || window->kernel == 7);
}

/* Fills values[batch][size] with a dropout mask or with noise. Each sample has its own stream of
 * random numbers, of which the first `skipped` were used by earlier layers. */
typedef struct {
    bool noise;
    float amount;
    int32_t batch, size;
    const itl_random *streams;
    uint64_t skipped;
    float *values;
} itl_draw;

/* One of those values. Noise takes two numbers from the stream, and a mask one. */
ITL_ANYWHERE static inline float itl_draw_value(bool noise, float amount, itl_random *random)
{
    if (noise)
        return amount * (float)itl_random_normal(random);
    return itl_random_between(random, 0, 1) < amount ? 0 : 1 / (1 - amount);
}

/* The fields of isitl_adamw that change at each step. */
typedef struct {
    float rate, correction1, correction2;
} itl_step_factors;

typedef struct {
    void *target;
    const void *source;
    size_t size;
} itl_transfer;

typedef struct itl_graph itl_graph;
typedef struct itl_heat_query itl_heat_query;

typedef struct {
    isitl_device device;

    /* The time that a process takes to start and stop using the GPU. */
    double start_seconds;

    void (*product)(const itl_fused_product *product);
    void (*pooled_convolution)(const itl_pooled_convolution *convolution);
    void (*draw)(const itl_draw *draw);

    /* As the backend's slots, but `sum` and `factors` are on the device, so that a graph can hold
     * them. With `clear`, the gradient is zeroed after use. */
    void (*loss)(size_t count, const isitl_loss *loss, float *sum);
    void (*adamw)(size_t count, const isitl_adamw *step, const itl_step_factors *factors,
                  float *gradient, bool clear);

    /* Allocates page-locked memory of the host, which transfers need. It has no `copy`. */
    isitl_device pinned;

    /* Between these two calls the thread's kernels are recorded, and not run. No copy may be among
     * them. In the graph, kernels that share no memory may run at once. NULL is a failure. */
    void (*begin_graph)(void);
    itl_graph *(*end_graph)(void);

    /* Queues the upload from pinned memory, the graph, and the download to pinned memory. The graph
     * follows the thread's earlier kernels, while its transfers overlap other graphs. */
    void (*launch)(itl_graph *graph, const itl_transfer *upload, const itl_transfer *download);
    void (*wait)(itl_graph *graph);
    void (*destroy_graph)(itl_graph *graph); /* waits first */

    /* Makes later work on one stream wait for all that is now queued on another. */
    void (*wait_for_stream)(void *stream, void *awaited);

    void (*heat_source)(const itl_heat_query *query);
} itl_gpu;

/* NULL for the CPU, and for a device that the host wrote. */
static inline const itl_gpu *itl_gpu_of(const isitl_device *device)
{
    return device && device->query ? (const itl_gpu *)device : NULL;
}

#endif
