/* Reading a unit as people and file formats spell it. It is a product of named units, each with an
 * optional SI prefix and exponent, as in UDUNITS: "mm/s", "mm s-1", "J/(kg K)". */
#include "runtime/core/numeric.h"
#include "runtime/core/text.h"
#include "runtime/settings/units.h"

enum {
    LENGTH,
    MASS,
    TIME,
    TEMPERATURE,
    AMOUNT,
    ANGLE,
    CURRENT,
    DIMENSIONS,
    LONGEST = 96
};

typedef struct {
    int exponents[DIMENSIONS];
    double multiplier, divisor, offset;
} measure;

#define FAHRENHEIT_OFFSET (273.15 - 32 * 5 / 9.0)

/* A name may also have a plural in s. */
static const struct {
    const char *symbols, *names;
    bool prefixed;
    measure measure;
} named_units[] = {
    {"m", "meter|metre", true, {{[LENGTH] = 1}, 1, 1}},
    {"", "micron", false, {{[LENGTH] = 1}, 1, 1e6}},
    {"in|inches", "inch", false, {{[LENGTH] = 1}, 254, 1e4}},
    {"s", "sec|second", true, {{[TIME] = 1}, 1, 1}},
    {"", "min|minute", false, {{[TIME] = 1}, 60, 1}},
    {"h", "hr|hour", false, {{[TIME] = 1}, 3600, 1}},
    {"mps", "", true, {{[LENGTH] = 1, [TIME] = -1}, 1, 1}},
    {"g", "gram", true, {{[MASS] = 1}, 1, 1e3}},
    {"w", "watt", true, {{[LENGTH] = 2, [MASS] = 1, [TIME] = -3}, 1, 1}},
    {"j", "joule", true, {{[LENGTH] = 2, [MASS] = 1, [TIME] = -2}, 1, 1}},
    {"n", "newton", true, {{[LENGTH] = 1, [MASS] = 1, [TIME] = -2}, 1, 1}},
    {"pa", "pascal", true, {{[LENGTH] = -1, [MASS] = 1, [TIME] = -2}, 1, 1}},
    {"cp", "centipoise", false, {{[LENGTH] = -1, [MASS] = 1, [TIME] = -1}, 1, 1e3}},
    {"", "ohm", true, {{[LENGTH] = 2, [MASS] = 1, [TIME] = -3, [CURRENT] = -2}, 1, 1}},
    {"mol", "mole", true, {{[AMOUNT] = 1}, 1, 1}},
    {"k", "kelvin", false, {{[TEMPERATURE] = 1}, 1, 1}},
    {"c|oc", "celsius|centigrade", false, {{[TEMPERATURE] = 1}, 1, 1, 273.15}},
    {"f", "fahrenheit", false, {{[TEMPERATURE] = 1}, 5, 9, FAHRENHEIT_OFFSET}},
    {"rad", "radian", false, {{[ANGLE] = 1}, 1, 1}},
    {"", "deg|degree", false, {{[ANGLE] = 1}, ITL_PI, 180}},
    {"%", "percent", false, {{0}, 1, 100}},
};

static const struct {
    const char *symbol, *name;
    double multiplier, divisor;
} prefixes[] = {{"", "", 1, 1},         {"k", "kilo", 1e3, 1},  {"c", "centi", 1, 1e2},
                {"m", "milli", 1, 1e3}, {"u", "micro", 1, 1e6}, {"n", "nano", 1, 1e9}};

/* With itl_common_units, all that itl_unit_find gives. */
static const itl_unit other_units[] = {
    {"cm", "m", 1, 1e2, 0},
    {"nm", "m", 1, 1e9, 0},
    {"in", "m", 254, 1e4, 0},
    {"cm/s", "m/s", 1, 1e2, 0},
    {"um/s", "m/s", 1, 1e6, 0},
    {"in/s", "m/s", 254, 1e4, 0},
    {"m/min", "m/s", 1, 60, 0},
    {"cm/min", "m/s", 1, 6e3, 0},
    {"in/min", "m/s", 254, 6e5, 0},
    {"mW", "W", 1, 1e3, 0},
    {"ns", "s", 1, 1e9, 0},
    {"min", "s", 60, 1, 0},
    {"h", "s", 3600, 1, 0},
    {"F", "K", 5, 9, FAHRENHEIT_OFFSET},
    {"rad", "rad", 1, 1, 0},
    {"deg", "rad", ITL_PI, 180, 0},
    {0},
};

static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ%";

/* Replaces typeset characters by ASCII. False if the result does not fit. */
static bool to_ascii(const char *text, char ascii[LONGEST])
{
    static const char *const replacements[][2] = {
        {"\u00b5", "u"},    {"\u03bc", "u"},    {"\u00b7", " "},   {"\u22c5", " "},
        {"\u2219", " "},    {"\u00a0", " "},    {"\u2009", " "},   {"\u202f", " "},
        {"\u207b", "-"},    {"\u2212", "-"},    {"\u2013", "-"},   {"\u00b9", "1"},
        {"\u00b2", "2"},    {"\u00b3", "3"},    {"\u00b0", "deg"}, {"\u00ba", "deg"},
        {"\u02da", "deg"},  {"\u2103", "degC"}, {"\u212a", "K"},   {"\u339b", "um"},
        {"**", "^"},        {"\\mu ", "u"},     {"\\mu", "u"},     {"$", ""},
        {"\u03a9", "ohm "}, {"\u2126", "ohm "}};
    size_t used = 0;
    while (*text && used + 5 < LONGEST) {
        size_t i = 0;
        while (i < ITL_LENGTH(replacements) &&
               strncmp(text, replacements[i][0], strlen(replacements[i][0])) != 0)
            i++;
        const bool replaced = i < ITL_LENGTH(replacements);
        const size_t length = replaced ? strlen(replacements[i][1]) : 1;
        memcpy(ascii + used, replaced ? replacements[i][1] : text, length);
        used += length;
        text += replaced ? strlen(replacements[i][0]) : 1;
    }
    ascii[used] = 0;
    return !*text;
}

static bool is_name_or_plural(const char *word, const char *names)
{
    char singular[LONGEST];
    itl_text_copy(singular, sizeof singular, word);
    char *last = singular + strlen(singular) - (*singular != 0);
    if (*last == 's' || *last == 'S')
        *last = 0;
    return itl_name_among(word, names) || itl_name_among(singular, names);
}

/* One unit with its prefix. Case does not count, except that M is mega, which nothing here takes.
 * Only in text that is all `capitals` may it be milli, and MW is a megawatt even there. */
static bool find_word(const char *word, bool capitals, measure *found)
{
    for (size_t p = 0; p < ITL_LENGTH(prefixes); p++) {
        const char *after_symbol = itl_after_letters(word, prefixes[p].symbol),
                   *after_name = itl_after_letters(word, prefixes[p].name);
        if (p && *word == 'M' && (!capitals || strchr("WJP", word[1])))
            after_symbol = NULL;
        for (size_t u = 0; u < ITL_LENGTH(named_units); u++)
            if ((!p || named_units[u].prefixed) &&
                ((after_symbol && (itl_name_among(after_symbol, named_units[u].symbols) ||
                                   is_name_or_plural(after_symbol, named_units[u].names))) ||
                 (after_name && is_name_or_plural(after_name, named_units[u].names)))) {
                *found = named_units[u].measure;
                found->multiplier *= prefixes[p].multiplier;
                found->divisor *= prefixes[p].divisor;
                return true;
            }
    }
    return false;
}

static const char *take_word(const char *text, char word[LONGEST])
{
    const size_t length = strspn(text, letters);
    memcpy(word, text, length);
    word[length] = 0;
    return text + length;
}

/* Passes over the degrees of "deg C" or "degrees_Celsius". */
static const char *skip_degrees(const char *text)
{
    static const char *const spellings[] = {"degrees", "degree", "deg.", "deg"};
    for (size_t i = 0; i < ITL_LENGTH(spellings); i++) {
        const char *rest = itl_after_letters(text, spellings[i]);
        if (!rest)
            continue;
        char word[LONGEST];
        measure scale;
        rest += strspn(rest, " _");
        take_word(rest, word);
        if (find_word(word, true, &scale) && scale.exponents[TEMPERATURE])
            return rest;
    }
    return text;
}

/* "^-1", "-1", "^{-1}" or "3". With none it is 1, and with a malformed one 0. */
static int take_exponent(const char **text)
{
    const bool caret = **text == '^', bracket = caret && ((*text)[1] == '{' || (*text)[1] == '(');
    const char *at = *text + caret + bracket;
    const int sign = *at == '-' ? -1 : 1;
    at += sign < 0;
    if (*at < '1' || *at > '4')
        return !caret;
    const int exponent = sign * (*at++ - '0');
    if (bracket && *at != '}' && *at != ')')
        return 0;
    *text = at + bracket;
    return exponent == 1 ? 0 : exponent;
}

static void multiply(measure *product, const measure *factor, int exponent)
{
    for (int i = 0; i < DIMENSIONS; i++)
        product->exponents[i] += exponent * factor->exponents[i];
    for (int i = 0; i < abs(exponent); i++) {
        product->multiplier *= exponent > 0 ? factor->multiplier : factor->divisor;
        product->divisor *= exponent > 0 ? factor->divisor : factor->multiplier;
    }
}

/* Multiplies by one word and its exponent. Two spellings omit a space: "ms-1" and "mms-1" are
 * speeds, and "mK" after a slash is the metre kelvin of "W/mK". */
static bool take_factor(const char **text, int sign, bool capitals, measure *product)
{
    char word[LONGEST];
    *text = take_word(skip_degrees(*text), word);
    const int exponent = take_exponent(text);
    const size_t length = strlen(word);
    if (!length || !exponent)
        return false;
    measure first, last;
    const char ending[] = {word[length - 1], 0};
    const bool whole = find_word(word, capitals, &first);
    if ((exponent == -1 && itl_same_letters(ending, "s")) || (!whole && sign < 0)) {
        measure stem;
        word[length - 1] = 0;
        if (find_word(word, capitals, &stem) && find_word(ending, capitals, &last) &&
            (sign < 0 ? last.exponents[TEMPERATURE] : stem.exponents[LENGTH])) {
            multiply(product, &stem, sign);
            multiply(product, &last, sign * exponent);
            return true;
        }
    }
    if (whole) {
        multiply(product, &first, sign * exponent);
        product->offset = sign * exponent == 1 ? first.offset : 0;
    }
    return whole;
}

/* Everything after the first slash divides, as in "W/m K" and "W/m/K". */
static bool parse(const char *spelling, measure *product)
{
    char ascii[LONGEST];
    *product = (measure){.multiplier = 1, .divisor = 1};
    if (!to_ascii(spelling, ascii))
        return false;
    if (itl_name_among(ascii, "none|dimensionless|unitless") || !ascii[strspn(ascii, " ")] ||
        !strcmp(ascii, "-") || !strcmp(ascii, "1"))
        return true;
    const bool capitals = !strpbrk(ascii, "abcdefghijklmnopqrstuvwxyz");
    const char *text = ascii + strspn(ascii, " ");
    int factors = 0;
    for (int sign = 1; *text; factors++) {
        text += factors ? strspn(text, " _.*~-") : 0;
        const char *per = itl_after_letters(text, "per");
        if (factors && (*text == '/' || (per && (*per == ' ' || *per == '_')))) {
            text = *text == '/' ? text + 1 : per;
            text += strspn(text, " _(");
            sign = -1;
        }
        if (!take_factor(&text, sign, capitals, product))
            return false;
        text += sign < 0 && *text == ')';
        if (!text[strspn(text, " .")])
            text = "";
    }
    /* In a product, a temperature is a difference. */
    product->offset = factors == 1 ? product->offset : 0;
    return true;
}

static bool same_dimension(const measure *a, const measure *b)
{
    return !memcmp(a->exponents, b->exponents, sizeof a->exponents);
}

static bool is_unit(const itl_unit *unit, const measure *wanted)
{
    const double ratio = unit->multiplier * wanted->divisor / (unit->divisor * wanted->multiplier);
    measure si;
    return unit->offset == wanted->offset && fabs(ratio - 1) < 1e-12 && parse(unit->si, &si) &&
           same_dimension(&si, wanted);
}

const itl_unit *itl_unit_find(const char *spelling)
{
    for (const itl_unit *unit = itl_common_units; unit->symbol; unit++)
        if (!strcmp(spelling, unit->symbol))
            return unit;
    measure wanted;
    if (!parse(spelling, &wanted))
        return NULL;
    for (int list = 0; list < 2; list++)
        for (const itl_unit *unit = list ? other_units : itl_common_units; unit->symbol; unit++)
            if (is_unit(unit, &wanted))
                return unit;
    return NULL;
}

bool itl_unit_convert(const char *from, const char *to, double *value)
{
    measure a, b;
    if (!parse(from, &a) || !parse(to, &b) || !same_dimension(&a, &b))
        return false;
    const double up = a.multiplier * b.divisor, down = a.divisor * b.multiplier;
    *value = (up == down ? *value : *value * up / down) +
             (a.offset - b.offset) * b.divisor / b.multiplier;
    return true;
}
