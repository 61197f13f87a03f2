#include "runtime/model/correction.h"

/* Keeps the logarithms finite where a pool vanishes. */
static const double least_size = 3e-6;

/* A soft limit at `bound`, so that a few tracks cannot imply a huge factor for a very different
 * pool. */
static double bounded(double value, double bound)
{
    return value / sqrt(1 + itl_square(value / bound));
}

bool itl_axis_is_measured(const itl_correction *correction, int axis)
{
    double tracks = 0;
    for (int size = 0; size < ISITL_TRACK_SIZES; size++)
        if (itl_axis_of(size) == axis)
            tracks += correction->agreements[size].report[ISITL_CALIBRATION_TRACKS];
    return tracks > 0;
}

void itl_correction_logs(const double sizes[3], double spot, double logs[4])
{
    for (int i = 0; i < 3; i++)
        logs[i] = log(sizes[i] + least_size);
    logs[3] = logs[ISITL_DEPTH] - (spot > 0 ? log(spot) : logs[ISITL_WIDTH]);
}

void itl_correction_terms(const itl_correction *correction, const double *point, int32_t inputs,
                          const double sizes[3], double spot, double *terms)
{
    memset(terms, 0, ITL_TERM_SIZES * sizeof *terms);
    terms[ITL_TERM_CONSTANT] = 1;
    memcpy(terms + ITL_TERM_INPUTS, point, inputs * sizeof *point);
    double logs[4];
    itl_correction_logs(sizes, spot, logs);
    terms[ITL_TERM_DEPTH_OVER_SPOT + 1] = bounded(log(1 + exp(2 * logs[3])), 3);
    for (int i = 0; i < 4; i++) {
        logs[i] -= correction->middle[i];
        terms[ITL_TERM_SIZES + i] = bounded(logs[i], 1);
    }
    for (int feature = 0; feature < ITL_FOURIER_FEATURES; feature++) {
        const double *frequencies = correction->frequencies[feature];
        const double phase =
            itl_dot(frequencies, point, inputs) + frequencies[ISITL_MAX_INPUTS] * logs[3];
        terms[ITL_TERM_FOURIER + 2 * feature] = cos(phase);
        terms[ITL_TERM_FOURIER + 2 * feature + 1] = sin(phase);
    }
}

/* The scatter follows Student's t, whose tails are heavier than a normal's. The interval is also
 * inflated when there are few tracks, because the variances are then uncertain. */
double itl_half_width(const itl_agreement *agreement, double variance)
{
    const double inflation = 1 + 3 / (agreement->report[ISITL_CALIBRATION_TRACKS] + 6);
    return ITL_NORMAL_95 * sqrt(inflation * (1.55 * agreement->scatter + variance));
}

void itl_correction_half_widths(const itl_correction *correction, const double *terms,
                                double half_width[ISITL_TRACK_SIZES])
{
    double variances[3];
    for (int axis = 0; axis < 3; axis++) {
        const float *root = correction->covariance_roots[axis];
        float whitened[ITL_TERMS] = {0};
        for (int column = 0; column < ITL_TERMS; root += ITL_TERMS - column++)
            for (int row = column; row < ITL_TERMS; row++)
                whitened[row] += root[row - column] * (float)terms[column];
        variances[axis] = 0;
        for (int row = 0; row < ITL_TERMS; row++)
            variances[axis] += itl_square(whitened[row]);
    }
    for (int size = 0; size < ISITL_TRACK_SIZES; size++)
        half_width[size] =
            itl_half_width(&correction->agreements[size], variances[itl_axis_of(size)]);
}
