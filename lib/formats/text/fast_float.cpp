// Text to numbers, by fast_float, which takes a decimal comma too.
#include "formats/text/number.h"

#include <fast_float/fast_float.h>

const char *itl_parse_marked(const char *first, const char *last, char mark, double *value)
{
    const auto result = fast_float::from_chars_advanced(
        first, last, *value, fast_float::parse_options{fast_float::chars_format::general, mark});
    return result.ec == std::errc() ? result.ptr : nullptr;
}
