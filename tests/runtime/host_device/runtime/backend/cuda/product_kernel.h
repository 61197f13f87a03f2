/* Stands in for the tensor cores' kernel: it gathers both operands, and multiplies them by BLAS. */
#ifndef ITL_RUNTIME_BACKEND_CUDA_PRODUCT_KERNEL_H
#define ITL_RUNTIME_BACKEND_CUDA_PRODUCT_KERNEL_H

#include "runtime/backend/cuda/operands.h"

#include <cblas.h>

namespace device
{

/* If the layout says that it is packed, this counts on it as the GPU does. */
inline std::vector<float> gather(const operand &from)
{
    const layout &shape = from.shape;
    const int width = shape.packed ? 4 : 1;
    std::vector<float> dense((size_t)shape.slow.count * shape.fast.count);
    for (int column = 0; column < shape.fast.count; column += width) {
        const place across = shape.fast.at(column);
        for (size_t row = 0; row < (size_t)shape.slow.count; row++)
            if (const int offset = shape.find(shape.slow.at(row), across); offset >= 0)
                std::copy_n(from.values + offset / width * width, width,
                            &dense[row * shape.fast.count + column]);
    }
    return dense;
}

inline void product(const product_problem &p)
{
    launch(p.memory(), [=] {
        const int rows = p.shape.slow.count, columns = p.shape.fast.count;
        std::vector<float> sums((size_t)rows * columns);
        cblas_sgemm(CblasRowMajor, p.a.depth_is_fast ? CblasNoTrans : CblasTrans,
                    p.b.depth_is_fast ? CblasTrans : CblasNoTrans, rows, columns, p.a.depth().count,
                    1, gather(p.a).data(), p.a.shape.fast.count, gather(p.b).data(),
                    p.b.shape.fast.count, 0, sums.data(), columns);
        for (int i = 0; i < rows * columns; i++) {
            pack<1> sum[1] = {{sums[i]}};
            p.output.write(
                {p.shape.find(p.shape.slow.at(i / columns), p.shape.fast.at(i % columns))}, sum,
                p.output.bias<1>(i % columns));
        }
    });
}

} // namespace device

#endif
