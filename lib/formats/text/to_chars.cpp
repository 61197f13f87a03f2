// Numbers to text, by the C++ library's to_chars, which ignores the locale.
#include "formats/text/number.h"

#include <isitl/units.h>

#include <charconv>
#include <cmath>

static size_t write(double value, std::chars_format format, int precision, char *text, size_t size)
{
    const auto [end, fault] =
        std::to_chars(text, text + size - 1, std::isnan(value) ? NAN : value, format, precision);
    const size_t length = fault == std::errc() ? end - text : 0;
    text[length] = 0;
    return length;
}

size_t isitl_number_format(double value, int32_t digits, char *text, size_t size)
{
    if (!text || !size)
        return 0;
    *text = 0;
    return digits >= 1 && digits <= 17
               ? write(value, std::chars_format::general, digits, text, size)
               : 0;
}

char *itl_number_text(double value, int digits, char text[ITL_NUMBER_TEXT])
{
    isitl_number_format(value, digits, text, ITL_NUMBER_TEXT);
    return text;
}

size_t itl_number_fixed(double value, int decimals, char text[ITL_NUMBER_TEXT])
{
    return write(value, std::chars_format::fixed, decimals, text, ITL_NUMBER_TEXT);
}
