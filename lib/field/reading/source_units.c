/* A source's units and vertical axis: the file's own, the reader's, or SI with z up. */
#include "field/reading/source.h"

#include <stdio.h>

/* No mesh of a melt pool has cells this large. Most meshes that are in millimetres seem to, if they
 * are read as metres. */
static const double coarsest_cell = 1.5e-3;

/* If the cells exceed the first size and the pool the second, the unit is probably not metres. */
static const double doubtful_cell = 1.5e-4, doubtful_length = 8e-3;

static const double usual_length = 4e-4; /* of a pool in powder bed fusion */

isitl_status itl_source_unit(const itl_source *source, isitl_reader_option kind, const char *stated,
                             const itl_unit **unit, isitl_error *error)
{
    const isitl_reader *reader = source->reader;
    const bool length = kind == ISITL_LENGTH_UNIT;
    const char *given = reader->options[kind], *si = length ? "m" : "K",
               *flag = length ? "--length-unit" : "--temperature-unit";
    *unit = itl_unit_find(*stated ? stated : *given ? given : si);
    if (*stated && *given && !*unit)
        *unit = itl_unit_find(given);
    if (!*unit || strcmp((*unit)->si, si) != 0)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "its unit '%s' cannot be converted to %s%s%s",
                        stated, si, *unit ? "" : ": say what it means with ", *unit ? "" : flag);
    if (*given && itl_unit_to_si(*unit, 1) != itl_unit_to_si(itl_unit_find(given), 1))
        return ITL_FAIL(error, ISITL_ERROR_DATA, "it says that it is in %s, not %s: leave out %s",
                        stated, given, flag);
    if (*stated && *given && itl_unit_find(stated))
        itl_note(source->arena.context, ISITL_NOTE_WARNING,
                 "%s is not used for a field that states its own unit, %s", flag, stated);
    if (!*stated && !*given && reader->assumed)
        atomic_fetch_or(reader->assumed, 1 << kind);
    return ISITL_OK;
}

bool itl_source_points_down(const itl_source *source, int *vertical)
{
    const char *up = source->reader->options[ISITL_UP];
    *vertical = *up ? up[strlen(up) - 1] - 'x' : 2;
    return *up == '-' || source->points_down[*vertical];
}

isitl_status itl_source_conversion(const itl_source *source, itl_conversion *c, isitl_error *error)
{
    const char *up = source->reader->options[ISITL_UP];
    int vertical;
    const bool down = itl_source_points_down(source, &vertical);
    if (down && *up && *up != '-')
        itl_note(source->arena.context, ISITL_NOTE_WARNING,
                 "--up %s is not used for a field that says that this axis points down", up);
    *c = (itl_conversion){{vertical == 0, vertical == 2 ? 1 : 2, vertical}};
    const itl_unit *unit = NULL;
    for (int axis = 0; axis < 3; axis++) {
        const char *stated = source->length_units[c->axes[axis]];
        if (!axis || strcmp(stated, source->length_units[c->axes[axis - 1]]) != 0)
            ITL_TRY(itl_source_unit(source, ISITL_LENGTH_UNIT, stated, &unit, error));
        c->scales[axis] = itl_unit_to_si(unit, axis == 2 && down ? -1 : 1);
        c->assumed |= !*stated && !*source->reader->options[ISITL_LENGTH_UNIT];
    }
    return ISITL_OK;
}

/* The longer side, seen from above, of the box around what is probably molten. */
static double molten_length(const isitl_field *field)
{
    const itl_grid *grid = &field->grid;
    double range[2] = {INFINITY, -INFINITY},
           sides[2][2] = {{INFINITY, -INFINITY}, {INFINITY, -INFINITY}};
    for (int pass = 0; pass < 2; pass++) {
        const double level = pass ? itl_likely_solidus(field, range[0], range[1]) : -INFINITY;
        for (size_t node = 0; node < itl_grid_size(grid->counts); node++) {
            const size_t row = node / grid->counts[0];
            const int32_t i = (int32_t)(node % grid->counts[0]),
                          j = (int32_t)(row % grid->counts[1]),
                          k = (int32_t)(row / grid->counts[1]);
            const double temperature = itl_array_at(&grid->temperature, i, j, k);
            double at[3];
            if (itl_is_gas(grid, i, j, k) || !(temperature >= level))
                continue;
            itl_range_include(range, temperature);
            itl_field_position(field, i, j, k, at);
            for (int axis = 0; pass && axis < 2; axis++)
                itl_range_include(sides[axis], at[axis]);
        }
    }
    return fmax(sides[0][1] - sides[0][0], sides[1][1] - sides[1][0]);
}

isitl_status itl_check_assumed_metres(const isitl_field *field, double cell, isitl_error *error)
{
    static const char *const symbols[] = {"cm", "mm", "um"};
    if (!(cell > doubtful_cell))
        return ISITL_OK;
    const double length = fmax(molten_length(field), cell);
    if (cell <= coarsest_cell && length <= doubtful_length)
        return ISITL_OK;
    double sizes[3], misfits[3], least = INFINITY;
    for (int i = 0; i < 3; i++) {
        sizes[i] = itl_unit_to_si(itl_unit_find(symbols[i]), length);
        least = fmin(least, misfits[i] = fabs(log(sizes[i] / usual_length)));
    }
    char advice[200] = "";
    for (int i = 0; i < 3; i++)
        if (misfits[i] <= fmax(least, log(5)))
            snprintf(strchr(advice, 0), 64, "%s--length-unit %s, which makes it %.4g um",
                     *advice ? ", or " : "", symbols[i], 1e6 * sizes[i]);
    return ITL_FAIL(error, ISITL_ERROR_DATA,
                    "it gives no unit of length, and in metres its pool would be %.3g m long: add "
                    "%s%s",
                    length, advice, length < 0.1 ? "; or give m if it is that large" : "");
}
