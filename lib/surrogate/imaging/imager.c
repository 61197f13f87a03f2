/* The imager's settings and its survey. */
#include "surrogate/imaging/imager.h"

#include "field/parts/part.h"
#include "surrogate/imaging/images.h"

isitl_status isitl_imager_create(const isitl_context *context, isitl_recipe recipe,
                                 isitl_imager **imager, isitl_error *error)
{
    ITL_REQUIRE(imager, error);
    *imager = NULL;
    ITL_REQUIRE(context, error);
    ITL_REQUIRE(recipe == ISITL_RECIPE_NESTED || recipe == ISITL_RECIPE_PAPER, error);
    *imager = itl_handle_create(context, sizeof **imager);
    if (!*imager)
        return ITL_OUT_OF_MEMORY(error);
    (*imager)->asked.recipe = recipe;
    return ISITL_OK;
}

isitl_status isitl_imager_create_for(const isitl_model *parent, isitl_imager **imager,
                                     isitl_error *error)
{
    ITL_REQUIRE(imager, error);
    *imager = NULL;
    ITL_REQUIRE(parent, error);
    ITL_TRY(isitl_imager_create(parent->arena.context, isitl_model_recipe(parent), imager, error));
    (*imager)->parent = parent->description->imaging;
    return ISITL_OK;
}

void isitl_imager_destroy(isitl_imager *imager)
{
    if (imager)
        itl_arena_free(&imager->arena);
}

static isitl_status check_unsurveyed(const isitl_imager *imager, isitl_error *error)
{
    ITL_REQUIRE(imager, error);
    if (imager->count)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "set up the imager before its first survey");
    return ISITL_OK;
}

isitl_status isitl_imager_set_levels(isitl_imager *imager, const double *levels, int32_t count,
                                     isitl_error *error)
{
    ITL_REQUIRE(levels, error);
    ITL_TRY(check_unsurveyed(imager, error));
    if (count < 1 || count > ISITL_MAX_LEVELS)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "%d levels: give 1 to %d", count,
                        ISITL_MAX_LEVELS);
    ITL_TRY(itl_levels_check(levels, count, error));
    memcpy(imager->asked.levels, levels, count * sizeof *levels);
    imager->asked.level_count = count;
    return ISITL_OK;
}

isitl_status isitl_imager_set_alloy(isitl_imager *imager, const char *name, double solidus,
                                    double liquidus, isitl_error *error)
{
    ITL_TRY(check_unsurveyed(imager, error));
    ITL_TRY(itl_alloy_set(&imager->asked.alloy, name, solidus, liquidus, error));
    imager->alloy = imager->asked.alloy;
    return ISITL_OK;
}

isitl_status isitl_imager_set_window(isitl_imager *imager, const double window[4],
                                     isitl_error *error)
{
    ITL_REQUIRE(imager && window, error);
    if (imager->asked.recipe != ISITL_RECIPE_PAPER)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "only the paper recipe has a window");
    for (int i = 0; i < 4; i += 2)
        if (!(window[i + 1] > window[i] && window[i + 1] - window[i] < 1))
            return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                            "a window from %g to %g m must rise, and be under a metre", window[i],
                            window[i + 1]);
    imager->asked.window = (itl_window){{window[0], window[2]}, {window[1], window[3]}};
    return ISITL_OK;
}

double isitl_imager_solidus(const isitl_imager *imager)
{
    return !imager                 ? 0
           : imager->alloy.solidus ? imager->alloy.solidus
                                   : imager->parent.alloy.solidus;
}

void itl_window_include(itl_window *window, const itl_extent *extent)
{
    const bool first = !itl_window_is_set(window);
    for (int axis = 0; axis < 2 && extent->high[0] > extent->low[0]; axis++) {
        window->low[axis] = first ? extent->low[axis] : fmin(window->low[axis], extent->low[axis]);
        window->high[axis] =
            first ? extent->high[axis] : fmax(window->high[axis], extent->high[axis]);
    }
}

isitl_status itl_require_beam(const isitl_field *field, isitl_error *error)
{
    ITL_TRY(itl_require_volume(field, error));
    if (field->placement.has_beam)
        return ISITL_OK;
    return ITL_FAIL(
        error, ISITL_ERROR_DATA,
        "the beam's position is unknown: give laser_x and laser_y in the table of runs, or add "
        "--beam hottest to take the hottest point of the surface; in C, call isitl_field_set_beam");
}

static isitl_status note_alloy(isitl_imager *imager, const isitl_field *field, isitl_error *error)
{
    const itl_alloy *alloy = &field->alloy;
    if (imager->asked.alloy.solidus || !alloy->solidus)
        return itl_alloy_override(field, imager->asked.alloy.solidus, error);
    if (!itl_same_alloy(&imager->alloy, alloy))
        return ITL_FAIL(
            error, ISITL_ERROR_DATA,
            "its solidus is %g K, but that of an earlier run is %g K: a model holds one alloy",
            alloy->solidus, imager->alloy.solidus);
    imager->alloy = *alloy;
    return ISITL_OK;
}

static isitl_status note_temperatures(isitl_imager *imager, const isitl_field *field,
                                      itl_arena *arena, isitl_error *error)
{
    /* Isosurfaces are taken as closed, and they give no peak temperature. */
    itl_grid_survey scan = {.peak = INFINITY};
    const double solidus = isitl_imager_solidus(imager);
    if (field->point_kind != ISITL_ISOSURFACES || imager->asked.recipe != ISITL_RECIPE_PAPER)
        ITL_TRY(itl_field_survey(field, solidus ? solidus : imager->asked.levels[0], &scan, arena,
                                 error));
    ITL_GROW(imager->peaks, imager->count, imager->capacity, &imager->arena, error);
    size_t place = imager->count++;
    for (; place > 0 && imager->peaks[place - 1] > scan.peak; place--)
        imager->peaks[place] = imager->peaks[place - 1];
    imager->peaks[place] = scan.peak;
    imager->cut_temperature = fmax(imager->cut_temperature, scan.cut_temperature);
    return ISITL_OK;
}

static isitl_status survey(isitl_imager *imager, const isitl_field *field, itl_arena *arena,
                           isitl_error *error)
{
    ITL_TRY(itl_require_beam(field, error));
    ITL_TRY(note_alloy(imager, field, error));
    ITL_TRY(note_temperatures(imager, field, arena, error));
    itl_imaging imaging;
    /* With no solidus yet there is nothing to measure, and making the dataset will say so. */
    if (imager->asked.recipe != ISITL_RECIPE_PAPER || itl_choose_levels(imager, &imaging, NULL))
        return ISITL_OK;
    itl_extent extent;
    ITL_TRY(itl_field_extent(field, imaging.levels[0], &extent, arena, error));
    itl_window_include(&imager->pools, &extent);
    return ISITL_OK;
}

isitl_status isitl_imager_survey(isitl_imager *imager, const isitl_field *field, isitl_error *error)
{
    ITL_REQUIRE(imager && field, error);
    itl_arena arena = itl_arena_on(imager->arena.context);
    const isitl_status status = itl_arena_end(&arena, survey(imager, field, &arena, error));
    ITL_TRY_IN(itl_field_agree(field, status, error), error, "%s", field->name);
    return ISITL_OK;
}

/* Pools grow away from the beam, so each side gains an eighth of its distance, and then a pixel and
 * a half for the rim. */
static itl_window with_margin(const itl_window *pools, double growth)
{
    itl_window window;
    for (int axis = 0; axis < 2; axis++) {
        const double rim = 1.5 * (pools->high[axis] - pools->low[axis]) / ITL_SIDE;
        window.low[axis] = pools->low[axis] - growth * fabs(pools->low[axis]) - rim;
        window.high[axis] = pools->high[axis] + growth * fabs(pools->high[axis]) + rim;
    }
    return window;
}

/* A parent's window stays if it holds the pools and they fill a fair part of it. */
static bool suits(const itl_window *window, const itl_window *pools)
{
    const itl_window needed = with_margin(pools, 0);
    bool fits = true;
    for (int axis = 0; axis < 2; axis++)
        fits &= needed.low[axis] >= window->low[axis] && needed.high[axis] <= window->high[axis] &&
                2 * (needed.high[axis] - needed.low[axis]) > window->high[axis] - window->low[axis];
    return fits;
}

isitl_status itl_imager_resolve(const isitl_imager *imager, itl_imaging *imaging,
                                isitl_error *error)
{
    ITL_TRY(itl_choose_levels(imager, imaging, error));
    imaging->has_surface = imaging->recipe == ISITL_RECIPE_NESTED;
    if (imaging->recipe == ISITL_RECIPE_NESTED || itl_window_is_set(&imaging->window))
        return ISITL_OK;
    const bool surveyed = itl_window_is_set(&imager->pools);
    const itl_window *inherited = &imager->parent.window;
    if (itl_window_is_set(inherited) && (!surveyed || suits(inherited, &imager->pools)))
        imaging->window = *inherited;
    else if (surveyed)
        imaging->window = with_margin(&imager->pools, 0.125);
    else
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "the paper recipe needs a window: survey the runs first, or set one");
    return ISITL_OK;
}
