/* Numbers and quantities as people write them. Nothing here depends on the locale. */
#ifndef ISITL_UNITS_H
#define ISITL_UNITS_H

#include <isitl/status.h>

ISITL_BEGIN_DECLS

/* Reads "800mm/s", "70 um" or a bare number, which is SI, into `unit`: "m", "m/s", "W", "s", "K"
 * or "rad"; "" for a pure number; any other text for a unit that is only a label. Units may be
 * spelled in any ordinary way (docs/tables.md). A range, a list or grouped digits are refused. */
ISITL_API isitl_status isitl_quantity_parse(const char *text, const char *unit, double *value,
                                            isitl_error *error);

/* Refuses a value that a setting of this name cannot have, such as a speed of 800 m/s, and suggests
 * the unit that was meant. It knows power, speed, spot, powder, time, preheat and absorptivity. */
ISITL_API isitl_status isitl_setting_check(const char *name, double value, isitl_error *error);

/* The SI unit of one of those settings, or NULL. */
ISITL_API const char *isitl_setting_unit(const char *name);

ISITL_END_DECLS
#endif
