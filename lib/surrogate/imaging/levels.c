/* Choosing the levels. */
#include "surrogate/imaging/imager.h"

/* A cubic through levels this far apart follows a conduction field to about 0.01%. */
static const double widest_ratio = 1.22;

typedef struct {
    double values[3 * ISITL_MAX_LEVELS];
    int32_t count;
} level_set;

static void add(level_set *set, double level)
{
    int32_t place = 0;
    while (place < set->count && set->values[place] < level - 0.5)
        place++;
    if (place < set->count && set->values[place] <= level + 0.5)
        return;
    memmove(set->values + place + 1, set->values + place, (set->count++ - place) * sizeof level);
    set->values[place] = level;
}

/* Adds `to`, and round levels in even ratios between it and `from`. */
static void add_span(level_set *set, double from, double to)
{
    const int steps = (int)itl_clamp(ceil(fabs(log(to / from)) / log(widest_ratio)), 1, 5);
    for (int step = 1; step < steps; step++)
        add(set, 10 * round(from * pow(to / from, (double)step / steps) / 10));
    add(set, to);
}

/* Cubic interpolation needs a margin between a level and the boundary of the data. */
static double coldest_closed(const isitl_imager *imager)
{
    return 10 * ceil(fmax(1.02 * imager->cut_temperature, 400) / 10);
}

/* Ray images take their ray basis from the coldest level, so every run should reach it comfortably.
 */
static void add_common_level(const isitl_imager *imager, level_set *set)
{
    const double lowest_peak = imager->peaks[0], closed = coldest_closed(imager);
    const double common = fmax(10 * floor(0.85 * lowest_peak / 10), closed);
    if (lowest_peak < 1.05 * set->values[0] && common < 0.98 * fmin(lowest_peak, set->values[0]))
        add_span(set, set->values[0], common);
}

/* The levels go outward to the coldest isotherm that closes in every run. They go inward a third of
 * the way to a high peak, or to about boiling: nearer the peak, isotherms crowd around a keyhole
 * and no longer enclose the centre. */
static void add_supported_levels(const isitl_imager *imager, level_set *set)
{
    const double solidus = set->values[0], liquidus = set->values[set->count - 1];
    const double high_peak = imager->peaks[imager->count * 3 / 4];
    const double hottest =
        10 * round(fmin(liquidus + (high_peak - liquidus) / 3, 1.8 * solidus) / 10);
    const double coldest = fmax(coldest_closed(imager), 10 * round(0.7 * solidus / 10));
    if (hottest > 1.02 * liquidus)
        add_span(set, liquidus, hottest);
    if (coldest < 0.98 * solidus)
        add_span(set, solidus, coldest);
}

static void add_default_levels(const isitl_imager *imager, const itl_alloy *alloy, level_set *set)
{
    add(set, alloy->solidus);
    if (imager->asked.recipe == ISITL_RECIPE_PAPER) {
        const double range = alloy->liquidus > alloy->solidus + 4 ? alloy->liquidus - alloy->solidus
                                                                  : 0.04 * alloy->solidus;
        for (int quarter = 1; quarter <= 4; quarter++)
            add(set, alloy->solidus + round(range * quarter / 4));
        return;
    }
    if (alloy->liquidus &&
        (!imager->count || imager->peaks[imager->count - 1] > 1.02 * alloy->liquidus))
        add(set, alloy->liquidus);
    if (imager->count)
        add_supported_levels(imager, set);
}

static bool solidus_usable(const isitl_imager *imager, double solidus)
{
    if (!imager->count)
        return solidus > 0;
    const bool paper = imager->asked.recipe == ISITL_RECIPE_PAPER;
    const double peak = imager->peaks[paper ? 0 : imager->count - 1];
    return solidus > imager->cut_temperature && solidus > 0 && 1.01 * solidus < peak &&
           isfinite(peak);
}

isitl_status itl_choose_levels(const isitl_imager *imager, itl_imaging *imaging, isitl_error *error)
{
    const itl_imaging *asked = &imager->asked, *parent = &imager->parent;
    const bool same_alloy = itl_same_alloy(&imager->alloy, &parent->alloy);
    *imaging = *asked;
    imaging->alloy = imager->alloy.solidus ? imager->alloy : parent->alloy;

    level_set set = {0};
    /* The parent's levels outside its pool are kept only as far out as the new runs support. */
    for (int32_t i = 0; same_alloy && i < parent->level_count; i++)
        if (i >= itl_pool_level(parent) || parent->levels[i] > imager->cut_temperature)
            add(&set, parent->levels[i]);
    for (int32_t i = 0; i < asked->level_count; i++)
        add(&set, asked->levels[i]);
    if (!set.count && !imaging->alloy.solidus)
        return ITL_FAIL(
            error, ISITL_ERROR_ARGUMENT,
            "the solidus is unknown and is never guessed: give it, a material, or the levels");
    if (!set.count)
        add_default_levels(imager, &imaging->alloy, &set);
    else if (solidus_usable(imager, imaging->alloy.solidus))
        add(&set, imaging->alloy.solidus);
    if (asked->recipe == ISITL_RECIPE_NESTED && imager->count)
        add_common_level(imager, &set);

    if (set.count > ISITL_MAX_LEVELS)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "with those that must be added there are %d levels, and a model holds %d",
                        set.count, ISITL_MAX_LEVELS);
    imaging->level_count = set.count;
    memset(imaging->levels, 0, sizeof imaging->levels);
    memcpy(imaging->levels, set.values, set.count * sizeof(double));
    return ISITL_OK;
}
