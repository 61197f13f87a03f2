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

/* Writes a number with 1 to 17 significant digits, as printf's %g does in the C locale. Returns the
 * text's length, which is 0 if it does not fit. 32 bytes are always enough. */
ISITL_API size_t isitl_number_format(double value, int32_t digits, char *text, size_t size);

/* The name of each process setting that the library knows, such as "power", or NULL past the last.
 * A model may also have settings of the user's own naming. */
ISITL_API const char *isitl_setting_name(int32_t index);

/* Refuses a value that a setting of this name cannot have, such as a speed of 800 m/s, and suggests
 * the unit that was meant. For any other name, it refuses only a value that is not finite. */
ISITL_API isitl_status isitl_setting_check(const char *name, double value, isitl_error *error);

/* The SI unit of one of those settings, or NULL. */
ISITL_API const char *isitl_setting_unit(const char *name);

ISITL_END_DECLS
#endif
