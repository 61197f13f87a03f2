/* Fitting one axis of a correction: Bayesian linear regression with a Student's t likelihood, so
 * that an outlying cross-section has little influence. */
#ifndef ITL_SURROGATE_CALIBRATION_DISCREPANCY_H
#define ITL_SURROGATE_CALIBRATION_DISCREPANCY_H

#include "runtime/core/arena.h"
#include "runtime/model/correction.h"

/* Terms that share one prior variance, which is then re-estimated from the tracks. */
typedef enum {
    ITL_BY_NOTHING, /* held at zero */
    ITL_BY_CONSTANT,
    ITL_BY_INPUTS,
    ITL_BY_POOL,
    ITL_BY_SMOOTH_FOURIER,
    ITL_BY_ROUGH_FOURIER,
    ITL_FAMILIES
} itl_family;

typedef struct {
    double variances[ITL_FAMILIES];
    double scatter[ISITL_TRACK_SIZES];
} itl_prior;

typedef struct {
    const double *terms;
    int32_t site; /* the same for repeats, which are next to each other; counted from 0 */
    int32_t size; /* an isitl_dimension */
    double value; /* the logarithm of measured over predicted */
    /* Added to the scatter, for a track whose powder is unknown or that does not fit. */
    double extra_variance;
    bool outlier;
    /* Results, with its site left out: the fit and the half-width of its interval. */
    double expected, half_width;
} itl_observation;

typedef struct {
    itl_family families[ITL_TERMS];
    itl_prior prior;
    itl_observation *observations;
    int32_t count;
} itl_discrepancy;

/* Adds the fit to the correction's weights for the axis, and replaces their uncertainty and the
 * scatter of its sizes. With no observations those are the prior's. */
isitl_status itl_discrepancy_fit(const itl_discrepancy *problem, int axis,
                                 itl_correction *correction, itl_arena *arena, isitl_error *error);

#endif
