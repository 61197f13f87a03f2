/* The slots of one vector variant, shared between its sources. */
#ifndef ITL_RUNTIME_BACKEND_SIMD_KERNELS_H
#define ITL_RUNTIME_BACKEND_SIMD_KERNELS_H

#include "runtime/backend/backend.h"
#include "runtime/backend/simd/vector.h"

void VARIANT(itl_matmul)(const isitl_matmul *product);
void VARIANT(itl_unfold)(const isitl_window *window, const float *images, float *patches);
void VARIANT(itl_fold)(const isitl_window *window, const float *patches,
                       const isitl_epilogue *epilogue, float *images);
void VARIANT(itl_transform)(const isitl_transform *transform);
void VARIANT(itl_depthwise)(const isitl_window *window, const float *input, const float *weights,
                            int32_t flipped, const isitl_epilogue *epilogue, float *output);
void VARIANT(itl_depthwise_gradient)(const isitl_window *window, const float *input,
                                     const float *output_gradient, float *weight_gradient);
void VARIANT(itl_max_pool)(const isitl_window *window, const float *input, float *output,
                           int32_t *argmax);
void VARIANT(itl_max_pool_gradient)(const isitl_window *window, const int32_t *argmax,
                                    const float *output_gradient, float *input_gradient);
void VARIANT(itl_pooled_gradient)(const isitl_pooled_gradient *gradient);
void VARIANT(itl_add)(size_t count, const float *a, const float *b, float *output);
void VARIANT(itl_multiply)(size_t count, const float *a, const float *b, float *output);
void VARIANT(itl_finish)(size_t rows, int32_t channels, const isitl_epilogue *epilogue,
                         float *values);
void VARIANT(itl_sum_rows)(size_t rows, int32_t channels, const float *values, float *sums);
double VARIANT(itl_loss)(size_t count, const isitl_loss *loss);
void VARIANT(itl_adamw)(size_t count, const isitl_adamw *step, const float *gradient);

/* The part of an epilogue after the bias: output[offset + i] from sums[i], for i below `count`.
 * Kernels call it on each small block while that is still in the first cache. */
void VARIANT(itl_activate)(const isitl_epilogue *epilogue, const float *sums, size_t count,
                           size_t offset, float *output);

/* The same for kernels that have the bias still to add to whole rows of `sums`. */
void VARIANT(itl_finish_rows)(const isitl_epilogue *epilogue, float *sums, size_t rows,
                              int32_t channels, size_t offset, float *output);

/* to[column][row] = from[row][column], where the rows of each lie a stride apart. */
void VARIANT(itl_transpose)(size_t rows, size_t columns, const float *from, size_t from_stride,
                            float *to, size_t to_stride);

/* Runs `body` with `i` and `some` on each whole vector of `count` floats and then on the rest, so
 * that the loop itself has no test for the end. */
#define EACH_PIECE(count, body)                    \
    do {                                           \
        size_t i = 0;                              \
        for (; i + LANES <= (count); i += LANES) { \
            const size_t some = LANES;             \
            body;                                  \
        }                                          \
        if (i < (count)) {                         \
            const size_t some = (count) - i;       \
            body;                                  \
        }                                          \
    } while (0)

/* Floats of stack that a kernel may use for one block of sums. */
enum {
    BLOCK_FLOATS = 2048
};

#endif
