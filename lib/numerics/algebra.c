/* The only file that sees LAPACK. */
#include "numerics/algebra.h"

#include <cblas.h>
#include <lapacke.h>

/* A row-major lower triangle is a column-major upper one. Calling LAPACKE's `_work` functions in
 * that form keeps it from allocating a transposed copy. */
bool itl_cholesky(double *matrix, int32_t order, int32_t stride)
{
    return !order || !LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', order, matrix, stride);
}

bool itl_invert_triangle(double *matrix, int32_t order)
{
    return !LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'U', 'N', order, matrix, order);
}

void itl_multiply_triangle(const double *triangle, int32_t order, double *matrix, int32_t columns)
{
    cblas_dtrmm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, order, columns, 1,
                triangle, order, matrix, columns);
}

void itl_add_to_normal(const double *features, int32_t order, const double *values, int32_t columns,
                       double *normal, double *sums)
{
    cblas_dger(CblasRowMajor, order, order, 1, features, 1, features, 1, normal, order);
    cblas_dger(CblasRowMajor, order, columns, 1, features, 1, values, 1, sums, columns);
}

void itl_add_gram(const double *rows, int32_t count, int32_t length, double factor, double *gram)
{
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, count, length, factor, rows, length, 1,
                gram, count);
}

void itl_solve_normal(double *normal, int32_t order, double *sums, int32_t columns)
{
    for (int32_t i = 0; i < order; i++)
        normal[i * order + i] += 1e-6;
    itl_cholesky(normal, order, order);
    for (int pass = 0; pass < 2; pass++)
        cblas_dtrsm(CblasRowMajor, CblasLeft, CblasLower, pass ? CblasTrans : CblasNoTrans,
                    CblasNonUnit, order, columns, 1, normal, order, sums, columns);
}

isitl_status itl_eigenvectors(double *matrix, int32_t order, itl_arena *arena, isitl_error *error)
{
    const int32_t work_size = 64 * order;
    double *eigenvalues, *work;
    ITL_NEW(eigenvalues, order, arena, error);
    ITL_NEW(work, work_size, arena, error);
    if (LAPACKE_dsyev_work(LAPACK_COL_MAJOR, 'V', 'U', order, matrix, order, eigenvalues, work,
                           work_size))
        return ITL_FAIL(error, ISITL_ERROR_DATA, "the images' modes cannot be found");
    return ISITL_OK;
}
