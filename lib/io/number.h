/* Text to numbers, whatever the host's locale. */
#ifndef ITL_IO_NUMBER_H
#define ITL_IO_NUMBER_H

#include <isitl/status.h>

ISITL_BEGIN_DECLS

/* Reads a number from the start of the text. Returns where it ends, or NULL if there is none. */
const char *itl_parse_double(const char *first, const char *last, double *value);

/* isitl_quantity_parse, where a bare number is in the unit `symbol`. */
isitl_status itl_quantity_in(const char *text, const char *symbol, const char *unit, double *value,
                             isitl_error *error);

ISITL_END_DECLS
#endif
