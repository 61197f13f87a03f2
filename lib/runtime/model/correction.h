/* What calibration adds to a nested model: a factor on each axis of the pool. Its logarithm is
 * linear in some terms of the settings, with a Gaussian posterior (process/calibrate.c). */
#ifndef ITL_RUNTIME_MODEL_CORRECTION_H
#define ITL_RUNTIME_MODEL_CORRECTION_H

#include "runtime/model/regression.h"

#include <isitl/field.h>

enum {
    ITL_FOURIER_FEATURES = 28
};

/* Sizes here are those before any correction, so that a second one adds to the first. */
enum {
    ITL_TERM_CONSTANT,
    ITL_TERM_INPUTS,
    ITL_TERM_SIZES = ITL_TERM_INPUTS + ISITL_MAX_INPUTS, /* three logarithms */
    /* Depth over the spot, which tells a keyhole: its logarithm, and a hinge of that. */
    ITL_TERM_DEPTH_OVER_SPOT = ITL_TERM_SIZES + 3,
    /* A cosine and a sine of each wave. With random frequencies they make a Gaussian process whose
     * size does not grow with the tracks. */
    ITL_TERM_FOURIER = ITL_TERM_DEPTH_OVER_SPOT + 2,
    ITL_TERMS = ITL_TERM_FOURIER + 2 * ITL_FOURIER_FEATURES
};

/* Of one of the sizes that a track can have. */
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
                      [ISITL_MAX_INPUTS + 1]; /* the last is for the drilling */
    double weights[3][ITL_TERMS];
    /* A lower triangle, packed by columns, whose product with the terms has the factor's variance
     * as its square. */
    float roots[3][ITL_TERMS * (ITL_TERMS + 1) / 2];
    int32_t spot; /* the setting, or -1 for the pool's width instead */
    itl_agreement agreements[ISITL_TRACK_SIZES];
} itl_correction;

/* A keyhole is stretched with the pool's depth. */
static inline int itl_axis_of(int size)
{
    return ITL_MIN(size, ISITL_DEPTH);
}

/* Of the three sizes and the drilling. `spot` is NaN if it is unknown. */
void itl_correction_logs(const double sizes[3], double spot, double logs[4]);

void itl_correction_terms(const itl_correction *correction, const double *point, int32_t inputs,
                          const double sizes[3], double spot, double *terms);

/* Stretches the frame and every level about the point under the beam. */
void itl_correction_apply(const itl_correction *correction, const double *terms, int32_t levels,
                          double *scalars);

/* The half-widths of the 90% intervals of a new measurement's logarithm. */
void itl_correction_reach(const itl_correction *correction, const double *terms,
                          double reach[ISITL_TRACK_SIZES]);

/* The same for one size, from the factor's own variance. */
double itl_reach(const itl_agreement *agreement, double variance);

#endif
