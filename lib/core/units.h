/* Units, and the settings whose names the library knows. */
#ifndef ITL_CORE_UNITS_H
#define ITL_CORE_UNITS_H

#include <isitl/units.h>

#include <stdbool.h>

/* value in `si` = value in `symbol` * multiplier / divisor + offset. Dividing by a power of ten
 * rounds once, so that 800 mm/s is exactly the double 0.8. */
typedef struct {
    const char *symbol, *si;
    double multiplier, divisor, offset;
} itl_unit;

/* NULL for an unknown symbol. */
const itl_unit *itl_unit_find(const char *symbol);

static inline double itl_unit_to_si(const itl_unit *unit, double value)
{
    return value * unit->multiplier / unit->divisor + unit->offset;
}

/* Equality of names, in which "Scan Speed" and "velocity" are also "speed", and so on. */
bool itl_same_setting(const char *a, const char *b);

#endif
