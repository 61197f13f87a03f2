/* The only file that sees LAPACK. */
#include "numerics/algebra.h"

#include <cblas.h>

/* Our row-major lower triangles are LAPACK's upper ones. The last arguments are Fortran's hidden
 * lengths of strings. */
void dpotrf_(const char *, const blasint *, double *, const blasint *, blasint *, size_t);
void dtrtri_(const char *, const char *, const blasint *, double *, const blasint *, blasint *,
             size_t, size_t);

void dsyev_(const char *, const char *, const blasint *, double *, const blasint *, double *,
            double *, const blasint *, blasint *, size_t, size_t);

bool itl_cholesky(double *matrix, int32_t order, int32_t stride)
{
    blasint failed = 0;
    if (order)
        dpotrf_("U", &(blasint){order}, matrix, &(blasint){stride}, &failed, 1);
    return !failed;
}

bool itl_invert_triangle(double *matrix, int32_t order)
{
    blasint failed;
    dtrtri_("U", "N", &(blasint){order}, matrix, &(blasint){order}, &failed, 1, 1);
    return !failed;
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
    const blasint size = order, room = 64 * size;
    blasint failed;
    double *work;
    ITL_NEW(work, room + size, arena, error);
    dsyev_("V", "U", &size, matrix, &size, work + room, work, &room, &failed, 1, 1);
    return failed ? ITL_FAIL(error, ISITL_ERROR_DATA, "the images' modes cannot be found")
                  : ISITL_OK;
}
