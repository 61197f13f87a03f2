/* Numbers from text and bytes and back, whatever the host's locale. */
#ifndef ITL_FORMATS_TEXT_NUMBER_H
#define ITL_FORMATS_TEXT_NUMBER_H

#include <isitl/status.h>

ISITL_BEGIN_DECLS

/* Reads a number from the start of the text. Returns where it ends, or NULL if there is none. */
const char *itl_parse_double(const char *first, const char *last, double *value);

/* The same with another decimal mark. */
const char *itl_parse_marked(const char *first, const char *last, char mark, double *value);

/* Whether a number that was read as zero has another digit. */
bool itl_underflowed(const char *first, const char *last, char mark);

enum {
    ITL_NUMBER_TEXT = 32
};

/* As printf's %g, but with a decimal point in any locale. Returns `text`. */
char *itl_number_text(double value, int digits, char text[ITL_NUMBER_TEXT]);

/* As printf's %.*f. Returns the length, or 0 for a number that does not fit. */
size_t itl_number_fixed(double value, int decimals, char text[ITL_NUMBER_TEXT]);

/* Binary numbers of a `kind`, which is 'i', 'u' or 'f', and of `size` bytes each. */
void itl_numbers_widen(const unsigned char *bytes, char kind, int size, bool big_endian,
                       size_t count, double *values);

/* isitl_quantity_parse, where a bare number is in the unit `symbol`. */
isitl_status itl_quantity_in(const char *text, const char *symbol, const char *unit, double *value,
                             isitl_error *error);

ISITL_END_DECLS
#endif
