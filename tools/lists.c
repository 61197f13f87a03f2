/* Options with several values. Text that can be read in two ways is refused. */
#include "cli.h"

static outcome split(app *a, const char *name, const char *given, char separator, char **items,
                     int limit, int *count)
{
    *count = 0;
    if (!given)
        return DONE;
    char *rest = own(a, strlen(given) + 1, 1);
    if (!rest)
        return FAILED;
    memcpy(rest, given, strlen(given) + 1);
    while (rest && *count < limit)
        items[(*count)++] = strsep(&rest, (char[]){separator, 0});
    return rest ? MISUSE(a, "--%s takes at most %d items", name, limit) : DONE;
}

outcome option_items(app *a, const char *name, char **items, int limit, int *count)
{
    return split(a, name, option_text(a, name), ',', items, limit, count);
}

/* What follows an item's number, or "". */
static const char *unit_of(const char *item)
{
    char *end;
    (void)strtod(item, &end);
    return end + strspn(end, " ");
}

/* A bare number is SI, but beside one with a unit it seems to have that unit, as in 300,500C. */
static outcome check_shared_units(app *a, const char *name, char *const *items,
                                  const char *const *units, int stride, const double *values,
                                  int count)
{
    for (int bare = 0; bare < count; bare++)
        for (int other = 0; other < count && !*unit_of(items[bare]); other++) {
            const char *unit = units[(size_t)bare * stride], *symbol = unit_of(items[other]);
            if (!*symbol || strcmp(unit, units[(size_t)other * stride]) != 0)
                continue;
            char shared[128];
            double value;
            snprintf(shared, sizeof shared, "%s%s", items[bare], symbol);
            if (!isitl_quantity_parse(shared, unit, &value, NULL) && value != values[bare])
                return MISUSE(a,
                              "--%s: %s has no unit beside %s, so it could be %s or %s%s: give "
                              "each value its own unit",
                              name, items[bare], items[other], shared, items[bare], unit);
        }
    return DONE;
}

/* `stride` is 1 for a unit for each item, and 0 for one that they share. */
static outcome parse_items(app *a, const char *name, char *const *items, const char *const *units,
                           int stride, double *values, int count)
{
    for (int i = 0; i < count; i++)
        TRY(parse_quantity(a, name, items[i], units[(size_t)i * stride], &values[i]));
    return check_shared_units(a, name, items, units, stride, values, count);
}

static size_t digits_of(const char *item)
{
    return strspn(item, "0123456789");
}

/* A comma may also group thousands, as in 1,200, or be a decimal mark, as in 0,05. */
static outcome check_commas(app *a, const char *name, char *const *items, int count)
{
    for (int i = 1; i < count; i++) {
        const char *left = items[i - 1], *right = items[i];
        const size_t digits = digits_of(right);
        const bool whole = *left && !left[digits_of(left)], zero = !strcmp(left, "0");
        const bool groups = strlen(left) == 1 && !zero && digits == 3,
                   pads = *right == '0' && digits > 1;
        if (whole && (groups || pads))
            return MISUSE(a,
                          "--%s: %s,%s could be one number or two: write one with no comma and a "
                          "decimal point, or give each of two its own unit",
                          name, left, right);
    }
    return DONE;
}

outcome option_quantities(app *a, const char *name, const char *const *units, int least, int most,
                          double *values, int *count)
{
    char *items[4];
    TRY(option_items(a, name, items, most, count));
    if (*count && *count < least)
        return MISUSE(a, "--%s takes %s", name,
                      find_option(&a->options, name, strlen(name))->value);
    return parse_items(a, name, items, units, 1, values, *count);
}

outcome option_list(app *a, const char *name, const char *unit, double *values, int limit,
                    int *count)
{
    char *items[ISITL_MAX_SWEEP_VALUES];
    TRY(option_items(a, name, items, limit, count));
    TRY(check_commas(a, name, items, *count));
    return parse_items(a, name, items, &unit, 0, values, *count);
}

outcome parse_range(app *a, const char *name, const char *given, const char *unit, double ends[2],
                    int limit, int *count)
{
    char *items[3] = {"", "", ""}, *end = "";
    int parts;
    TRY(split(a, name, given, ':', items, 3, &parts));
    TRY(parse_items(a, name, items, &unit, 0, ends, parts > 1 ? 2 : 1));
    ends[1] = ends[parts > 1];
    const double steps = parts > 2 ? strtod(items[2], &end) : 0;
    if (parts > 2 && !limit)
        return MISUSE(a, "--%s %s: this takes one value, or FIRST:LAST with no count", name, given);
    if (parts > 2 &&
        (*end || !(steps >= 1 + (ends[0] != ends[1]) && steps <= limit) || steps != floor(steps)))
        return MISUSE(a, "--%s %s: a range is FIRST:LAST:COUNT, with a count from 2 to %d", name,
                      given, limit);
    *count = (int)steps;
    return DONE;
}
