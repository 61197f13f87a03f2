/* Dense linear algebra in double, on row-major matrices. Symmetric ones use their
 * lower triangle. */
#ifndef ITL_NUMERICS_ALGEBRA_H
#define ITL_NUMERICS_ALGEBRA_H

#include "runtime/core/arena.h"

/* In place. Each is false if the matrix is not positive definite, or is singular. */
bool itl_cholesky(double *matrix, int32_t order, int32_t stride);
bool itl_invert_triangle(double *matrix, int32_t order);

/* Replaces matrix[order][columns] by a lower triangle times it. */
void itl_multiply_triangle(const double *triangle, int32_t order, double *matrix, int32_t columns);

/* Adds one observation of `columns` values to normal[order][order] and sums[order][columns]. */
void itl_add_to_normal(const double *features, int32_t order, const double *values, int32_t columns,
                       double *normal, double *sums);

/* Solves those normal equations in place, by Cholesky factorisation. A small ridge penalty sets any
 * undetermined coefficient to 0. */
void itl_solve_normal(double *normal, int32_t order, double *sums, int32_t columns);

/* Adds the inner products of rows[count][length], times a factor, to gram[count][count]. */
void itl_add_gram(const double *rows, int32_t count, int32_t length, double factor, double *gram);

/* Replaces a symmetric matrix by its eigenvectors, one to a row, from the smallest
 * eigenvalue up. */
isitl_status itl_eigenvectors(double *matrix, int32_t order, itl_arena *arena, isitl_error *error);

#endif
