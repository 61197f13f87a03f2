/* Fitting an axis so that tracks that do not fit have little say in it.
 *
 * Student's t alone does that only among many tracks. Among few, the fit would explain a wild one
 * by a large correction. So each observation is tested against its leave-one-out prediction, and
 * one that fails gets its squared residual as extra variance, which bounds its influence. */
#ifndef ITL_SURROGATE_CALIBRATION_OUTLIERS_H
#define ITL_SURROGATE_CALIBRATION_OUTLIERS_H

#include "surrogate/calibration/discrepancy.h"

/* Marks the observations that are off by a factor that only a wrong unit gives, and returns their
 * number. */
int32_t itl_mark_wrong_units(itl_observation *observations, int32_t count);

/* itl_discrepancy_fit, which also sets each observation's `outlier`. */
isitl_status itl_fit_with_outliers(const itl_discrepancy *problem, int axis,
                                   itl_correction *correction, itl_arena *arena,
                                   isitl_error *error);

#endif
