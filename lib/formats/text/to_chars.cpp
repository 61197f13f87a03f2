// Numbers to text, by the C++ library's to_chars, which ignores the locale.
#include "formats/text/number.h"

#include <isitl/units.h>

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

// Those that a double holds exactly.
static constexpr auto powers_of_ten = [] {
    std::array<double, 23> powers{1};
    for (size_t i = 1; i < powers.size(); i++)
        powers[i] = 10 * powers[i - 1];
    return powers;
}();

// A positive number as `digits` times ten to the (exponent - precision + 1).
struct decimal {
    uint64_t digits;
    int exponent;
};

// Rounds by one product with an exact power of ten. Below 2^52 a half is representable and rounding
// is monotonic, so the product lies on the same side of a half as the true value, or else on it.
// Gives no digits in that case, and beyond the exact powers.
static decimal round_by_scaling(double size, int precision)
{
    const int binary = static_cast<int>(std::bit_cast<uint64_t>(size) >> 52) - 1023;
    int exponent = (binary * 1233) >> 12; // log10(2) is 1233/4096; this may be one too low
    const int shift = precision - 1 - exponent;
    if (precision > 15 || shift < 1 || shift >= std::ssize(powers_of_ten))
        return {};
    const bool carries = size * powers_of_ten[shift] >= powers_of_ten[precision];
    const double scaled = size * powers_of_ten[shift - carries];
    const auto whole = static_cast<int64_t>(scaled);
    const double fraction = scaled - static_cast<double>(whole);
    const int64_t rounded = whole + (fraction > 0.5);
    if (fraction == 0.5 || static_cast<double>(rounded) >= powers_of_ten[precision])
        return {};
    return {static_cast<uint64_t>(rounded), exponent + carries};
}

template <uint64_t power, int zeros> static void drop_zeros(uint64_t &digits, int &count)
{
    const bool divides = digits % power == 0;
    digits = divides ? digits / power : digits;
    count -= divides ? zeros : 0;
}

// %g for the numbers that tables usually hold, in a quarter of the time that to_chars takes with a
// precision. Returns the length, or 0 for a number that it leaves to that.
static size_t write_usual(double value, int precision, char text[ITL_NUMBER_TEXT])
{
    auto [digits, exponent] = round_by_scaling(std::fabs(value), precision);
    if (!digits)
        return 0;
    int count = precision;
    drop_zeros<100'000'000, 8>(digits, count);
    drop_zeros<10'000, 4>(digits, count);
    drop_zeros<100, 2>(digits, count);
    drop_zeros<10, 1>(digits, count);

    const bool scientific = exponent < -4;
    const int whole = scientific ? 1 : exponent + 1; // digits before the point
    char *at = text;
    *at = '-';
    at += value < 0;
    if (whole <= 0) {
        std::memcpy(at, "0.000", 2 - whole);
        at = std::to_chars(at + 2 - whole, text + ITL_NUMBER_TEXT, digits).ptr;
    } else if (count <= whole) {
        std::memset(at, '0', whole);
        std::to_chars(at, text + ITL_NUMBER_TEXT, digits);
        at += whole;
    } else {
        std::to_chars(at + 1, text + ITL_NUMBER_TEXT, digits);
        std::memmove(at, at + 1, whole);
        at[whole] = '.';
        at += count + 1;
    }
    if (scientific) {
        const char suffix[] = {'e', '-', char('0' + -exponent / 10), char('0' + -exponent % 10)};
        at = static_cast<char *>(std::memcpy(at, suffix, sizeof suffix)) + sizeof suffix;
    }
    *at = 0;
    return at - text;
}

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
    if (digits < 1 || digits > 17)
        return 0;
    const size_t length = size >= ITL_NUMBER_TEXT ? write_usual(value, digits, text) : 0;
    return length ? length : write(value, std::chars_format::general, digits, text, size);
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
