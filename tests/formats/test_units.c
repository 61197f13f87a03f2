/* Units as they are spelled, and quantities as they are typed. */
#include "support.h"

#include "runtime/settings/units.h"

#include <stdio.h>

static const char *const spellings[][2] = {
    {"m", "meter|metres|Meters|M"},
    {"mm", "millimeter|Millimetres|MM| mm "},
    {"um", "micrometer|micrometres|microns|\u00b5m|\u03bcm|UM|$\\mu$m"},
    {"mm/s", "mm s-1|mm s^-1|mm\u00b7s\u207b\u00b9|mm/sec|MM/S|mm.s-1|mms-1|mm / s|mm s^{-1}|"
             "mm*s**-1|mm_per_s|millimetres per second|mmps|um/ms"},
    {"m/s", "m s-1|m s^-1|ms-1|ms\u207b\u00b9|meters/second|mm/ms"},
    {"m/min", "m min-1|metres per minute"},
    {"W", "w|watts|Watt|J/s"},
    {"kW", "KW|kw|kilowatts"},
    {"mW", "milliwatt"},
    {"s", "sec|seconds|secs|S"},
    {"ms", "msec|milliseconds|MS"},
    {"us", "\u00b5s|microseconds"},
    {"K", "Kelvin|kelvins|degK|degree_Kelvin|\u00b0K"},
    {"C", "degree_Celsius|degrees Celsius|deg C|degC|deg_C|deg. C|\u00b0C|\u00b0 C|\u00baC|\u2103"},
    {"F", "\u00b0F|degF"},
    {"deg", "degree|degrees|\u00b0"},
    {"", "-|1|dimensionless"},
};

START_TEST(each_spelling_finds_its_unit)
{
    char list[256], *rest = list;
    snprintf(list, sizeof list, "%s", spellings[_i][1]);
    for (const char *spelling; (spelling = strsep(&rest, "|"));) {
        const itl_unit *unit = itl_unit_find(spelling);
        ck_assert_msg(unit && !strcmp(unit->symbol, spellings[_i][0]), "%s", spelling);
    }
}

START_TEST(other_text_is_no_unit)
{
    static const char *const others[] = {"Mm", "MW",  "Mm/s", "Ms", "mm2", "m1",    "mm s", "mm/",
                                         "/s", "s-1", "mms",  "mK", "rpm", "m^",    "K/s",  "mm 6",
                                         "-1", "per", "m/s2", "u",  "m-",  "m s-12"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        ck_assert_msg(!itl_unit_find(others[i]), "%s", others[i]);
}

START_TEST(compound_units_convert)
{
    static const struct {
        const char *from, *to;
        double one;
    } cases[] = {{"W/m/K", "W/(m K)", 1},      {"W/mK", "W/(m K)", 1},
                 {"W m-1 K-1", "W/(m K)", 1},  {"J/(m~s~K)", "W/(m K)", 1},
                 {"W/m-K", "W/(m K)", 1},      {"W/(cm \u00b0C)", "W/(m K)", 100},
                 {"kJ/kgK", "J/(kg K)", 1e3},  {"g/cm\u00b3", "kg/m^3", 1e3},
                 {"mPa\u00b7s", "Pa s", 1e-3}, {"kg/(m~s)", "Pa s", 1},
                 {"mN/m", "N/m", 1e-3},        {"g/mol", "kg/mol", 1e-3},
                 {"C", "K", 274.15},           {"F", "C", -31 / 1.8}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        double value = 1;
        ck_assert_msg(itl_unit_convert(cases[i].from, cases[i].to, &value), "%s", cases[i].from);
        CLOSE(value, cases[i].one, 1e-14);
    }
    ck_assert(!itl_unit_convert("W/m", "W/(m K)", &(double){1}));
}

START_TEST(a_typed_value_is_itself_or_is_refused_with_advice_that_applies)
{
    static const char *const cases[][3] = {
        {"30um:60um", "m", "not a range"}, {"1,200mm/s", "m/s", "no grouping"},
        {"30um,60um", "m", "not a list"},  {"140 \u00b1 5", "m", "not a range"},
        {"5Mm", "m", "include m, mm, um"}, {"0.2MW", "W", "include W, kW"},
        {"1e-400", "m", "too small"},      {"1e308kW", "W", "finite"},
        {"1/2", "", "not a number"},       {"10^3", "W", "not a number"},
        {"1m50", "m", "not a known unit"}, {"0x10", "", "pure number"},
        {"80\xb5m", "m", "as UTF-8"},      {"1 200", "W", "not a number"},
        {"200-300", "W", "not a number"},  {"2k", "W", "cannot be converted"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        double value = 7;
        FAILS(isitl_quantity_parse(cases[i][0], cases[i][1], &value, &error), ISITL_ERROR_DATA,
              cases[i][2]);
        ck_assert(value == 7);
        ck_assert(!strstr(error.message, "UTF-8") || strstr(cases[i][2], "UTF-8"));
    }
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_spelling_finds_its_unit, 0,
                        sizeof spellings / sizeof *spellings);
    tcase_add_test(tests, other_text_is_no_unit);
    tcase_add_test(tests, compound_units_convert);
    tcase_add_test(tests, a_typed_value_is_itself_or_is_refused_with_advice_that_applies);
}
