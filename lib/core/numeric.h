/* Small numerical helpers. */
#ifndef ITL_CORE_NUMERIC_H
#define ITL_CORE_NUMERIC_H

#include <isitl/status.h>

#include <math.h>
#include <string.h>

#define ITL_PI 3.14159265358979323846
#define ITL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define ITL_MAX(a, b) ((a) > (b) ? (a) : (b))
#define ITL_LENGTH(array) (sizeof(array) / sizeof *(array))

/* NaN becomes `low`, so the result is always safe to use as an index. */
static inline double itl_clamp(double value, double low, double high)
{
    return value > low ? (value < high ? value : high) : low;
}

static inline double itl_square(double value)
{
    return value * value;
}

static inline size_t itl_round_up(size_t value, size_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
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
