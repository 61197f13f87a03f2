/* The OpenBLAS backend. It overrides only the matrix product, and only for products large enough to
 * repay OpenBLAS's packing. */
#include "runtime/backend/backend.h"

#include <cblas.h>

enum {
    SMALLEST_SIDE = 64
};

static void matmul(const isitl_matmul *product)
{
    const isitl_backend *simd = isitl_backend_simd(0);
    const int32_t m = product->m, n = product->n, k = product->k;
    if (m < SMALLEST_SIDE || n < SMALLEST_SIDE || k < SMALLEST_SIDE) {
        simd->matmul(product);
        return;
    }
    isitl_epilogue epilogue = product->epilogue;
    const bool accumulate = epilogue.addend == product->c;
    if (accumulate)
        epilogue.addend = NULL;
    cblas_sgemm(CblasRowMajor, product->a_transposed ? CblasTrans : CblasNoTrans,
                product->b_transposed ? CblasTrans : CblasNoTrans, m, n, k, 1, product->a,
                product->a_transposed ? m : k, product->b, product->b_transposed ? k : n,
                accumulate, product->c, n);
    simd->finish(m, n, &epilogue, product->c);
}

const isitl_backend *isitl_backend_openblas(void)
{
    static const isitl_backend backend = {.size = sizeof backend,
                                          .version = ISITL_BACKEND_VERSION,
                                          .name = "openblas",
                                          .matmul = matmul};
    return &backend;
}
