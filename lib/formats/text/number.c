#include "formats/text/number.h"

#include "runtime/core/error.h"
#include "runtime/core/numeric.h"
#include "runtime/core/text.h"
#include "runtime/settings/units.h"

#include <stdio.h>

const char *itl_parse_double(const char *first, const char *last, double *value)
{
    return itl_parse_marked(first, last, '.', value);
}

/* Inlined for each size, so that its loop has no choices to make. */
static inline __attribute__((always_inline)) void widen(const unsigned char *bytes, char kind,
                                                        int size, bool big_endian, size_t count,
                                                        double *values)
{
    const int spare = 64 - 8 * size;
    for (size_t i = 0; i < count; i++, bytes += size) {
        uint64_t bits = 0;
        memcpy(&bits, bytes, size);
        bits = big_endian ? __builtin_bswap64(bits) >> spare : bits;
        values[i] = kind == 'f' ? itl_scalar_read(size == 4 ? ISITL_FLOAT32 : ISITL_FLOAT64, &bits)
                    : kind == 'u' ? (double)bits
                                  : (double)((int64_t)(bits << spare) >> spare);
    }
}

void itl_numbers_widen(const unsigned char *bytes, char kind, int size, bool big_endian,
                       size_t count, double *values)
{
    if (size == 8)
        widen(bytes, kind, 8, big_endian, count, values);
    else if (size == 4)
        widen(bytes, kind, 4, big_endian, count, values);
    else if (size == 2)
        widen(bytes, kind, 2, big_endian, count, values);
    else
        widen(bytes, kind, 1, big_endian, count, values);
}

/* A micro or degree sign in a legacy encoding, or what is left of one after a wrong conversion. */
static bool is_garbled(const char *symbol)
{
    for (const char *at = symbol; *at; at++)
        if (strchr("\xb5\xb0", *at) && (at == symbol || (unsigned char)at[-1] < 0x80))
            return true;
    return strstr(symbol, "\ufffd") || strstr(symbol, "\u00c2") || strstr(symbol, "\u00ce") ||
           *symbol == '?';
}

static isitl_status refuse_unit(const char *symbol, const char *unit, isitl_error *error)
{
    if (is_garbled(symbol))
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "the unit '%s' has a garbled character: save the text as UTF-8, or write "
                        "the unit in ASCII, such as um or C",
                        symbol);
    char known[64] = "";
    for (const itl_unit *other = itl_common_units; other->symbol; other++)
        if (*other->symbol && !strcmp(other->si, unit))
            itl_list_append(known, sizeof known, other->symbol);
    if (!*unit)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "'%s' cannot follow a pure number", symbol);
    return ITL_FAIL(error, ISITL_ERROR_DATA, "'%s' is not a known unit; those that fit include %s",
                    symbol, *known ? known : unit);
}

static isitl_status convert(const char *symbol, const char *unit, double *value, isitl_error *error)
{
    if (!strcmp(symbol, unit))
        return ISITL_OK;
    const itl_unit *found = itl_unit_find(symbol);
    if (!found)
        return refuse_unit(symbol, unit, error);
    if (strcmp(found->si, unit) != 0)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "'%s' cannot be converted to %s", symbol,
                        *unit ? unit : "a pure number");
    *value = itl_unit_to_si(found, *value);
    return ISITL_OK;
}

/* Why what follows a number cannot be its unit, or NULL. */
static const char *fault_after_number(const char *rest)
{
    if (strchr(rest, ':') || strstr(rest, "..") || strstr(rest, "\u00b1"))
        return ": give one value, not a range";
    if (*rest == ',')
        return ": give one value, with a decimal point and no grouping of digits";
    if (strchr(rest, ',') || strchr(rest, ';'))
        return ": give one value, not a list";
    return strchr("0123456789.'-+*/^", *rest) ? "" : NULL;
}

bool itl_underflowed(const char *first, const char *last, char mark)
{
    while (first < last && (*first == '-' || *first == '0' || *first == mark))
        first++;
    return first < last && *first >= '1' && *first <= '9';
}

isitl_status itl_quantity_in(const char *text, const char *symbol, const char *unit, double *value,
                             isitl_error *error)
{
    const char *start = text + strspn(text, " ");
    const bool typeset_minus = !strncmp(start, "\u2212", 3);
    const size_t sign = typeset_minus ? 3 : start[0] == '+';
    start += start[sign] == '-' ? 0 : sign;
    double number;
    const char *end = itl_parse_double(start, start + strlen(start), &number);
    if (!end)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "'%s' is not a number", text);
    if (number == 0 && itl_underflowed(start, end, '.'))
        return ITL_FAIL(error, ISITL_ERROR_DATA, "'%s' is too small to hold", text);
    number = typeset_minus ? -number : number;
    if (*end == ' ')
        end += strspn(end, " ");
    const char *fault = *end ? fault_after_number(end) : NULL;
    if (fault)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "'%s' is not a number%s", text, fault);
    if (*end && isfinite(number))
        ITL_TRY_IN(convert(end, unit, &number, error), error, "in '%s'", text);
    else if (*symbol)
        ITL_TRY(convert(symbol, unit, &number, error));
    if (!isfinite(number))
        return ITL_FAIL(error, ISITL_ERROR_DATA, "'%s' is not a finite number", text);
    *value = number;
    return ISITL_OK;
}

isitl_status isitl_quantity_parse(const char *text, const char *unit, double *value,
                                  isitl_error *error)
{
    ITL_REQUIRE(text && unit && value, error);
    return itl_quantity_in(text, "", unit, value, error);
}
