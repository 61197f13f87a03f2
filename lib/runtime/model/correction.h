/* What calibration adds to a nested model: a scale factor along each axis of the pool. Its
 * logarithm is linear in the terms below, and their weights have a Gaussian posterior
 * (surrogate/calibration/discrepancy.h). */
#ifndef ITL_RUNTIME_MODEL_CORRECTION_H
#define ITL_RUNTIME_MODEL_CORRECTION_H

#include "runtime/model/regression.h"

#include <isitl/field.h>

enum {
    ITL_FOURIER_FEATURES = 28
};

/* The terms use the uncorrected sizes, so that a second calibration's weights add to the first's.
 */
enum {
    ITL_TERM_CONSTANT,
    ITL_TERM_INPUTS,
    ITL_TERM_SIZES = ITL_TERM_INPUTS + ISITL_MAX_INPUTS, /* three logarithms */
    /* Depth over spot, which is large for a keyhole: its logarithm, and a softplus of that. */
    ITL_TERM_DEPTH_OVER_SPOT = ITL_TERM_SIZES + 3,
    /* Random Fourier features: a cosine and a sine for each random frequency. They approximate a
     * Gaussian process, in a size that does not grow with the number of tracks. */
    ITL_TERM_FOURIER = ITL_TERM_DEPTH_OVER_SPOT + 2,
    ITL_TERMS = ITL_TERM_FOURIER + 2 * ITL_FOURIER_FEATURES
};

/* How the model agrees with the measurements of one size. */
typedef struct {
    double scatter; /* the variance of a measurement's logarithm */
    double report[ISITL_CALIBRATION_FIGURES];
} itl_agreement;

/* The tracks that the correction has learnt from (surrogate/calibration/history.h). */
typedef struct {
    uint64_t inherited; /* a bit for each size whose figures the last calibration did not renew */
    uint64_t fingerprints[]; /* of the tracks, in rising order */
} itl_history;

typedef struct {
    char origin[1024];
    double middle[4]; /* itl_correction_logs at the middle of the trained range */
    double frequencies[ITL_FOURIER_FEATURES]
                      [ISITL_MAX_INPUTS + 1]; /* the last is for depth over spot */
    double weights[3][ITL_TERMS];
    /* A square root of the weights' posterior covariance, as a lower triangle packed by columns.
     * The squared norm of its product with the terms is the variance of the log factor. */
    float covariance_roots[3][ITL_TERMS * (ITL_TERMS + 1) / 2];
    int32_t spot; /* the setting, or -1 for the pool's width instead */
    itl_agreement agreements[ISITL_TRACK_SIZES];
} itl_correction;

/* The axis that scales a size. A keyhole's depth is scaled with the pool's. */
static inline int itl_axis_of(int size)
{
    return ITL_MIN(size, ISITL_DEPTH);
}

bool itl_axis_is_measured(const itl_correction *correction, int axis);

/* The logarithms of the three sizes and of depth over spot. `spot` is NaN if it is unknown. */
void itl_correction_logs(const double sizes[3], double spot, double logs[4]);

void itl_correction_terms(const itl_correction *correction, const double *point, int32_t inputs,
                          const double sizes[3], double spot, double *terms);

/* The half-widths of the 90% intervals of a new measurement's logarithm. */
void itl_correction_half_widths(const itl_correction *correction, const double *terms,
                                double half_width[ISITL_TRACK_SIZES]);

/* The same for one size, given the posterior variance of its log factor. */
double itl_half_width(const itl_agreement *agreement, double variance);

#endif
