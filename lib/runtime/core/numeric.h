/* Small numerical helpers. */
#ifndef ITL_RUNTIME_CORE_NUMERIC_H
#define ITL_RUNTIME_CORE_NUMERIC_H

#include <isitl/status.h>

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define ITL_PI 3.14159265358979323846
#define ITL_NORMAL_95 1.6448536269514722 /* deviations that hold the middle 90% */
#define ITL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define ITL_MAX(a, b) ((a) > (b) ? (a) : (b))
#define ITL_LENGTH(array) (sizeof(array) / sizeof *(array))

#ifdef __CUDACC__
#define ITL_ANYWHERE __host__ __device__
#else
#define ITL_ANYWHERE
#endif

/* NaN becomes `low`, so the result is always safe to use as an index. */
static inline double itl_clamp(double value, double low, double high)
{
    return value > low ? (value < high ? value : high) : low;
}

/* Whether a coordinate or an angle is small enough for a double to resolve a nanometre in it. */
static inline bool itl_is_moderate(double value)
{
    return fabs(value) < 1e7;
}

static inline double itl_square(double value)
{
    return value * value;
}

ITL_ANYWHERE static inline size_t itl_round_up(size_t value, size_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

static inline double itl_squared_distance(const double *a, const double *b, int32_t count)
{
    double sum = 0;
    for (int32_t i = 0; i < count; i++)
        sum += itl_square(a[i] - b[i]);
    return sum;
}

/* The standard normal cumulative distribution function. */
static inline double itl_normal_below(double deviations)
{
    return erfc(-deviations / sqrt(2)) / 2;
}

/* The dot product, in four independent partial sums that the CPU can overlap. */
static inline double itl_dot(const double *a, const double *b, int32_t count)
{
    double sums[4] = {0};
    int32_t i = 0;
    for (; i + 4 <= count; i += 4)
        for (int lane = 0; lane < 4; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    for (; i < count; i++)
        sums[0] += a[i] * b[i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static inline int itl_compare_doubles(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static inline void itl_sort(double *values, size_t count)
{
    qsort(values, count, sizeof *values, itl_compare_doubles);
}

/* Sorts the values in place, and returns their median. */
static inline double itl_median(double *values, size_t count)
{
    itl_sort(values, count);
    return count ? (values[count / 2] + values[(count - 1) / 2]) / 2 : NAN;
}

/* The top of the parabola through three evenly spaced values, of which the middle is largest. */
static inline double itl_parabola_top(double before, double middle, double after)
{
    const double curvature = 2 * middle - before - after;
    return curvature > 0 ? middle + itl_square(after - before) / (8 * curvature) : middle;
}

/* One element of a borrowed array, which need not be aligned. */
static inline double itl_scalar_read(isitl_scalar type, const void *element)
{
    if (type == ISITL_FLOAT32) {
        float value;
        memcpy(&value, element, sizeof value);
        return value;
    }
    double value;
    memcpy(&value, element, sizeof value);
    return value;
}

#endif
