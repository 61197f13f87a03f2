/* What the CUDA module's sources share. Each function fills the slot of its name, in isitl_backend
 * or in itl_gpu. */
#ifndef ITL_RUNTIME_BACKEND_CUDA_MODULE_H
#define ITL_RUNTIME_BACKEND_CUDA_MODULE_H

#include "runtime/backend/cuda/operands.h"

namespace kernels
{

using device::each, device::reads, device::writes;

/* products.cu */
void matmul(const isitl_matmul *product);
void fused_product(const itl_fused_product *product);

/* windows.cu */
void unfold(const isitl_window *window, const float *images, float *patches);
void fold(const isitl_window *window, const float *patches, const isitl_epilogue *epilogue,
          float *images);
void depthwise(const isitl_window *window, const float *input, const float *weights,
               int32_t flipped, const isitl_epilogue *epilogue, float *output);
void depthwise_gradient(const isitl_window *window, const float *input,
                        const float *output_gradient, float *weight_gradient);

/* pooling.cu */
void max_pool(const isitl_window *window, const float *input, float *output, int32_t *argmax);
void max_pool_gradient(const isitl_window *window, const int32_t *argmax,
                       const float *output_gradient, float *input_gradient);
void pooled_convolution(const itl_pooled_convolution *convolution);
void pooled_gradient(const isitl_pooled_gradient *gradient);

/* elementwise.cu */
void add(size_t count, const float *a, const float *b, float *output);
void multiply(size_t count, const float *a, const float *b, float *output);
void finish(size_t rows, int32_t channels, const isitl_epilogue *epilogue, float *values);
void sum_rows(size_t rows, int32_t channels, const float *values, float *sums);
void draw(const itl_draw *draw);
void loss(size_t count, const isitl_loss *loss, float *sum);
void adamw(size_t count, const isitl_adamw *step, const itl_step_factors *factors, float *gradient,
           bool clear);

/* runtime/pool/query_cuda.cu */
void query(const isitl_query *query);

/* runtime/source/shape_cuda.cu */
void heat_source(const itl_heat_query *query);

inline size_t position_count(const isitl_window &w)
{
    return (size_t)w.batch * w.rows * w.columns;
}

inline size_t value_count(const isitl_window &w)
{
    return (size_t)w.batch * w.height * w.width * w.channels;
}

struct pixel {
    int image, y, x;
};

/* Finds a pixel of a batch of images from its number. */
struct pixel_grid {
    divider rows, columns;

    ON_DEVICE pixel operator[](int number) const
    {
        const int x = columns.split(number), y = rows.split(number);
        return {number, y, x};
    }
};

/* The offset of a pixel in the window's images, or -1 if it is in the padding. */
ON_DEVICE inline int offset_of(const isitl_window &w, int image, int y, int x)
{
    return (unsigned)y < (unsigned)w.height && (unsigned)x < (unsigned)w.width
               ? ((image * w.height + y) * w.width + x) * w.channels
               : -1;
}

} // namespace kernels

#endif
