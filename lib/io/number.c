#include "io/number.h"

#include "core/error.h"
#include "core/numeric.h"
#include "core/units.h"

static isitl_status convert(const char *symbol, const char *unit, double *value, isitl_error *error)
{
    if (!strcmp(symbol, unit))
        return ISITL_OK;
    const itl_unit *found = itl_unit_find(symbol);
    if (!found)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "'%s' is not a known unit%s%s; write micro as u, or save the text as UTF-8",
                        symbol, *unit ? " of " : "", unit);
    if (strcmp(found->si, unit) != 0)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "'%s' cannot be converted to %s", symbol,
                        *unit ? unit : "a pure number");
    *value = itl_unit_to_si(found, *value);
    return ISITL_OK;
}

isitl_status itl_quantity_in(const char *text, const char *symbol, const char *unit, double *value,
                             isitl_error *error)
{
    const char *start = text + strspn(text, " ");
    const bool typeset_minus = !strncmp(start, "\u2212", 3);
    const size_t sign = typeset_minus ? 3 : start[0] == '+';
    start += start[sign] == '-' ? 0 : sign;
    const char *end = itl_parse_double(start, start + strlen(start), value);
    if (end && typeset_minus)
        *value = -*value;
    if (end && *end == ' ')
        end += strspn(end, " ");
    if (!end || (*end && strchr("0123456789.,:'-", *end)))
        return ITL_FAIL(error, ISITL_ERROR_DATA, "'%s' is not a number", text);
    if (!isfinite(*value))
        return ITL_FAIL(error, ISITL_ERROR_DATA, "'%s' is not a finite number", text);
    if (*end)
        ITL_TRY_IN(convert(end, unit, value, error), error, "in '%s'", text);
    return *end || !*symbol ? ISITL_OK : convert(symbol, unit, value, error);
}

isitl_status isitl_quantity_parse(const char *text, const char *unit, double *value,
                                  isitl_error *error)
{
    ITL_REQUIRE(text && unit && value, error);
    return itl_quantity_in(text, "", unit, value, error);
}
