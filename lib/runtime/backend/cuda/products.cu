/* Matrix products, convolutions and their gradients, each stated as one product_problem. */
#include "runtime/backend/cuda/module.h"
#include "runtime/backend/cuda/product_kernel.h"

namespace kernels
{

static product_problem dense_problem(const isitl_matmul &p)
{
    return {
        {p.a, p.a_transposed ? layout::dense(p.k, p.m) : layout::dense(p.m, p.k), !p.a_transposed},
        {p.b, p.b_transposed ? layout::dense(p.n, p.k) : layout::dense(p.k, p.n), !!p.b_transposed},
        layout::dense(p.m, p.n),
        {p.c, p.epilogue, p.n}};
}

void matmul(const isitl_matmul *product)
{
    device::product(dense_problem(*product));
}

/* Whether each pixel lies in exactly one patch. */
static bool tiles_the_image(const isitl_window &w)
{
    return w.kernel == w.stride && !w.padding && w.rows * w.kernel == w.height &&
           w.columns * w.kernel == w.width;
}

/* At stride 1, folding A B^T is a convolution of A's images with the window reversed. B is
 * [tap][channel][k], and the sum runs over the taps and k. */
static void fold_by_convolution(const isitl_window &w, int k, product_problem &problem)
{
    const int taps = w.kernel * w.kernel;
    problem.a.shape = layout::patches(
        {w.batch, w.rows, w.columns, k, w.kernel, 1, w.padding, w.height, w.width}, -1);
    problem.b.shape.slow.count = w.channels;
    problem.b.shape.fast = {taps * k, {k, taps}, {{1}, {w.channels * k}}};
    problem.shape = layout::dense(w.batch * w.height * w.width, w.channels);
}

static void multiply_then_fold(const itl_fused_product &fused)
{
    isitl_matmul plain = fused.product;
    const device::workspace patches(plain.c, sizeof(float) * plain.m * plain.n, 0);
    plain.c = reinterpret_cast<float *>(patches.memory);
    plain.epilogue = {};
    if (!plain.c)
        return;
    matmul(&plain);
    fold(&fused.window, plain.c, &fused.product.epilogue, fused.product.c);
    if (fused.scaled)
        multiply(value_count(fused.window), fused.product.c, fused.scaled, fused.scaled);
}

void fused_product(const itl_fused_product *fused)
{
    const isitl_matmul &p = fused->product;
    const isitl_window &w = fused->window;
    product_problem problem = dense_problem(p);
    problem.may_round = true;
    problem.output.scaled = fused->scaled;
    if (fused->patches == ITL_PATCHES_IN_A) {
        problem.a.shape = layout::patches(w);
    } else if (fused->patches == ITL_PATCHES_IN_B) {
        problem.b.shape = layout::patches(w);
    } else if (fused->patches == ITL_PATCHES_IN_C) {
        problem.output.channels = w.channels;
        if (tiles_the_image(w))
            problem.shape = layout::patches(w);
        else if (w.stride == 1 && !p.a_transposed && p.b_transposed)
            fold_by_convolution(w, p.k, problem);
        else
            return multiply_then_fold(*fused);
    }
    device::product(problem);
}

} // namespace kernels
