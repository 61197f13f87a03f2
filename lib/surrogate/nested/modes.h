/* Modes: the main ways in which the runs' images depart from a linear trend.
 *
 * The small network resolves about a tenth of what it is given. That is plenty for conduction,
 * whose radii are within a percent of the trend, but not where a keyhole reshapes the pool. There
 * the Gaussian process predicts the amplitudes of the leading modes, the trend takes those as
 * further features, and the network gets what is left.
 */
#ifndef ITL_SURROGATE_NESTED_MODES_H
#define ITL_SURROGATE_NESTED_MODES_H

#include "surrogate/nested/scalars.h"

typedef struct {
    int32_t count;        /* 0 if the trend is close enough */
    double *coefficients; /* [basis][count], for the regressor's process */
} itl_modes;

isitl_status itl_modes_find(itl_regressor *regressor, itl_modes *modes, itl_arena *arena,
                            isitl_error *error);

#endif
