// The only C++ in the library. It needs nothing of the C++ runtime.
#include "io/number.h"

#include <fast_float/fast_float.h>

const char *itl_parse_double(const char *first, const char *last, double *value)
{
    const auto result = fast_float::from_chars(first, last, *value);
    return result.ec == std::errc() ? result.ptr : nullptr;
}
