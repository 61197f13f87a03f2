/* Units of measurement. */
#ifndef ITL_RUNTIME_SETTINGS_UNITS_H
#define ITL_RUNTIME_SETTINGS_UNITS_H

#include "runtime/settings/settings.h"

#include <isitl/units.h>

#include <stdbool.h>

/* value in `si` = value in `symbol` * multiplier / divisor + offset. Dividing by a power of ten
 * rounds once, so that 800 mm/s is exactly the double 0.8. */
typedef struct {
    const char *symbol, *si;
    double multiplier, divisor, offset;
} itl_unit;

/* The units in common use in this field, which messages may suggest. A NULL symbol ends them. */
extern const itl_unit itl_common_units[];

static inline double itl_unit_to_si(const itl_unit *unit, double value)
{
    return value * unit->multiplier / unit->divisor + unit->offset;
}

/* ---- unit_names.c, which firmware does not have ---- */

/* A unit of length, speed, power, time, temperature or angle, or of a pure number, in any ordinary
 * spelling: "micrometres", "mm s-1", "deg C". NULL for any other text. */
const itl_unit *itl_unit_find(const char *spelling);

/* Converts between any two units of one dimension, such as "g/cm^3" and "kg/m^3". False, with the
 * value unchanged, if either is unknown or their dimensions differ. */
bool itl_unit_convert(const char *from, const char *to, double *value);

#endif
