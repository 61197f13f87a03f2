/* Principal modes: the principal components of the runs' images about their linear trend, found by
 * the method of snapshots (the eigenvectors of the images' Gram matrix).
 *
 * The small network resolves about a tenth of the residual that it is given. That is enough for
 * conduction, whose radii are within a percent of the trend, but not where a keyhole reshapes the
 * pool. There the Gaussian process predicts the amplitudes of the leading modes, and the trend
 * takes those as further features.
 */
#ifndef ITL_SURROGATE_NESTED_MODES_H
#define ITL_SURROGATE_NESTED_MODES_H

#include "surrogate/nested/scalars.h"

typedef struct {
    int32_t count;        /* 0 if the trend is close enough */
    bool sufficient;      /* they leave so little that a network would change no score */
    double *coefficients; /* [basis][count], for the regressor's Gaussian process */
} itl_modes;

isitl_status itl_modes_find(itl_regressor *regressor, itl_modes *modes, itl_arena *arena,
                            isitl_error *error);

#endif
