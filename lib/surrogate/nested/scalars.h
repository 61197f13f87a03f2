/* The nested recipe's first step: Gaussian process regression of the ray basis, the peak and the
 * sizes. */
#ifndef ITL_SURROGATE_NESTED_SCALARS_H
#define ITL_SURROGATE_NESTED_SCALARS_H

#include "numerics/gaussian_process.h"
#include "surrogate/recipe.h"

/* The newest stage: its Gaussian process, which the images use too, and the table that it learns
 * from. */
typedef struct {
    const itl_configuration *config;
    itl_description *description;
    itl_gp gp;
    double parent_weight;     /* the factor on a parent's predictions */
    double *all_points;       /* of every snapshot that is trained on */
    int32_t count, columns;   /* support points and scalars */
    int32_t *support, *runs;  /* the snapshot at each support point, and its run */
    double *points;           /* [count][inputs] */
    double *truths, *targets; /* [count][columns]; NaN where a snapshot has no such scalar */
} itl_regressor;

/* Chooses the support points and the kernel, and adds the stage to the description. With a parent,
 * it learns the residual of the parent's stages. */
isitl_status itl_regressor_init(itl_regressor *regressor, const itl_configuration *config,
                                itl_description *description, itl_arena *arena, isitl_error *error);

/* Fills in the regression of a model made from that description. */
isitl_status itl_regressor_store(itl_regressor *regressor, isitl_model *model, itl_arena *arena,
                                 isitl_error *error);

/* Factors the covariance of the first `limit` support points that have this scalar. */
isitl_status itl_regressor_select(itl_regressor *regressor, int32_t scalar, int32_t limit,
                                  isitl_error *error);

#endif
