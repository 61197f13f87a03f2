/* From a source to a field, in SI units and with z up. */
#include "field/grid/survey.h"
#include "field/reading/source.h"

#include <stdio.h>

/* A single plane is repeated downward, so that it is measured as a volume is. */
static isitl_status set_grid(itl_source *source, const itl_conversion *c, isitl_field *field,
                             int64_t strides[3], double *cell, isitl_error *error)
{
    const int64_t dense[3] = {1, source->counts[0], source->counts[0] * source->counts[1]};
    int64_t counts[3];
    double *axes[3], layers[ITL_PLANE_LAYERS];
    *cell = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        counts[axis] = source->counts[c->axes[axis]];
        strides[axis] = (int64_t)sizeof(float) * dense[c->axes[axis]];
        axes[axis] = source->axes[c->axes[axis]];
        for (int64_t i = 0; i < counts[axis]; i++) {
            axes[axis][i] *= c->scales[axis];
            *cell = i ? fmin(*cell, fabs(axes[axis][i] - axes[axis][i - 1])) : *cell;
        }
    }
    if ((counts[0] == 1) != (counts[1] == 1) && counts[2] > 1)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "it is a single vertical plane: export the volume or, if this is the top "
                        "plane, add --up %c",
                        "xyz"[c->axes[counts[1] == 1]]);
    const bool plane = counts[2] == 1 && counts[0] >= 4 && counts[1] >= 4;
    if (plane) {
        for (int i = 0; i < ITL_PLANE_LAYERS; i++)
            layers[i] = axes[2][0] - (ITL_PLANE_LAYERS - 1 - i) * *cell;
        axes[2] = layers;
        counts[2] = ITL_PLANE_LAYERS;
        strides[2] = 0;
    }
    ITL_TRY(isitl_field_set_axes(field, counts, axes[0], axes[1], axes[2],
                                 source->on_cells ? ISITL_CELLS : ISITL_NODES, error));
    field->file.is_plane = plane;
    return ISITL_OK;
}

static isitl_status repeat_values(itl_source *source, int layers, isitl_error *error)
{
    for (int column = ITL_TEMPERATURE; layers > 1 && column < ITL_SOURCE_COLUMNS; column++) {
        float *own = source->columns[column];
        if (own)
            ITL_NEW(source->columns[column], layers * source->count, &source->arena, error);
        for (int layer = 0; own && layer < layers; layer++)
            memcpy(source->columns[column] + layer * source->count, own,
                   source->count * sizeof *own);
    }
    return ISITL_OK;
}

static isitl_status set_points(itl_source *source, const itl_conversion *c, isitl_field *field,
                               double *cell, isitl_error *error)
{
    const size_t count = source->count;
    double *columns[3], sides[3], range[2] = {INFINITY, -INFINITY};
    for (int axis = 0; axis < 3; axis++) {
        double ends[2] = {INFINITY, -INFINITY};
        for (size_t i = 0; i < count; i++)
            itl_range_include(ends, source->columns[c->axes[axis]][i]);
        sides[axis] = (ends[1] - ends[0]) * fabs(c->scales[axis]);
    }
    for (size_t i = 0; i < count; i++)
        itl_range_include(range, source->columns[ITL_TEMPERATURE][i]);
    const bool isosurface = range[1] - range[0] < 0.5,
               plane = count >= 4 && sides[2] < 1e-5 * fmin(sides[0], sides[1]);
    const int layers = plane ? ITL_PLANE_LAYERS : 1;
    *cell = plane ? sqrt(sides[0] * sides[1] / (double)count)
                  : cbrt(sides[0] * sides[1] * sides[2] / (double)count);
    for (int axis = 0; axis < 3; axis++) {
        float *own = source->columns[c->axes[axis]];
        double *to;
        ITL_NEW(to, layers * count, &source->arena, error);
        columns[axis] = to;
        for (int layer = 0; layer < layers; layer++)
            for (size_t i = 0; i < count; i++)
                *to++ = c->scales[axis] * (source->origin[c->axes[axis]] + own[i]) -
                        (axis == 2 ? layer * *cell : 0);
        itl_release(&source->arena, own);
    }
    ITL_TRY(repeat_values(source, layers, error));
    ITL_TRY(isitl_field_set_points(field, (int64_t)(layers * count), ISITL_FLOAT64, columns[0],
                                   columns[1], columns[2], sizeof(double), error));
    field->file.is_plane = plane;
    return isosurface ? isitl_field_set_point_kind(field, ISITL_ISOSURFACES, 0, error) : ISITL_OK;
}

/* Estimates the top of a mesh of which only the cell centres are known. It is half a cell above the
 * hottest centre of the top layer, where a cell's height is the distance to the centre straight
 * below. */
static double top_of_centres(const isitl_field *field)
{
    double top[3] = {0, 0, -INFINITY}, at[3], hottest = 0, step = INFINITY;
    for (int32_t i = 0; i < field->grid.counts[0]; i++) {
        const double temperature = itl_array_at(&field->grid.temperature, i, 0, 0);
        itl_field_position(field, i, 0, 0, at);
        if (at[2] > top[2] + 1e-9 || (at[2] > top[2] - 1e-9 && temperature > hottest)) {
            memcpy(top, at, sizeof at);
            hottest = temperature;
        }
    }
    for (int32_t i = 0; i < field->grid.counts[0]; i++) {
        itl_field_position(field, i, 0, 0, at);
        const double drop = top[2] - at[2];
        if (drop > 1e-8 && fabs(at[0] - top[0]) + fabs(at[1] - top[1]) < 0.01 * drop)
            step = fmin(step, drop);
    }
    return top[2] + step / 2;
}

/* Cells end at their corners, which for uneven ones is not half a step beyond their centres. */
static void place_cells(const itl_source *source, const itl_conversion *c, double cell,
                        isitl_field *field)
{
    itl_provenance *file = &field->file;
    const bool grid = itl_field_is_grid(field);
    if (!source->on_cells || file->is_plane)
        return;
    for (int axis = 0; source->has_box && axis < 3; axis++)
        for (int side = 0; side < 2; side++)
            file->box[side][axis] =
                c->scales[axis] * source->box[side == (c->scales[axis] > 0)][c->axes[axis]];
    file->has_box = source->has_box && !grid;
    const double top = source->has_box ? file->box[1][2] : grid ? NAN : top_of_centres(field);
    /* Cells that are single vertices, as some programs write them, have no top face. */
    if (!source->columns[ITL_METAL] && !field->placement.has_surface && isfinite(top) &&
        (!grid || top > field->grid.axes[2][field->grid.counts[2] - 1] + 0.01 * cell)) {
        field->placement.surface = top;
        field->placement.has_surface = field->placement.surface_is_top = true;
    }
}

/* A table does not say whether its points are the centres of cells. A top plane that lies half a
 * step under zero is such a layer, and zero is its surface. */
static void place_unlabelled_cells(isitl_field *field)
{
    const itl_grid *grid = &field->grid;
    if (!itl_field_is_grid(field) || grid->cell_centred || field->file.is_plane ||
        field->placement.has_surface)
        return;
    const double *top = grid->axes[2] + grid->counts[2] - 1;
    if (fabs(top[0] / (top[0] - top[-1]) + 0.5) < 0.1 && !itl_top_is_mostly_gas(grid))
        field->placement.has_surface = field->placement.surface_is_top = true;
}

/* Into kelvins. Finite element codes write 0 K where there is no material yet. */
static isitl_status convert_temperatures(itl_source *source, size_t *absent, isitl_error *error)
{
    const itl_unit *unit;
    float *values = source->columns[ITL_TEMPERATURE];
    ITL_TRY(itl_source_unit(source, ISITL_TEMPERATURE_UNIT,
                            source->arrays[source->chosen[ITL_TEMPERATURE]].unit, &unit, error));
    for (size_t i = 0; unit->offset && i < source->count; i++)
        values[i] =
            values[i] == ITL_ABSENT_VALUE ? values[i] : (float)itl_unit_to_si(unit, values[i]);
    const float zero = source->metal_count && !source->metal_is_regions ? 0 : 1e-3f;
    size_t count = 0;
    for (size_t i = 0; i < source->count; i++) {
        values[i] = fabsf(values[i]) < zero ? ITL_ABSENT_VALUE : values[i];
        count += values[i] == ITL_ABSENT_VALUE;
    }
    *absent = count;
    return ISITL_OK;
}

static void note_reading(const itl_source *source, const isitl_field *field, bool any_absent)
{
    const isitl_context *context = source->arena.context;
    char metals[ITL_MAX_METALS * (ITL_LABEL + 3)] = "";
    for (int32_t i = 0; !source->metal_is_regions && i < source->metal_count; i++)
        snprintf(strchr(metals, 0), ITL_LABEL + 3, "%s%s", i ? " + " : "",
                 source->arrays[source->metals[i]].label);
    itl_note(context, ISITL_NOTE_READING, "the temperature is read from %s, on %s%s%s",
             source->arrays[source->chosen[ITL_TEMPERATURE]].label,
             source->on_cells ? "cells" : "points", *metals ? ", and the metal fraction from " : "",
             metals);
    if (any_absent)
        itl_note(context, ISITL_NOTE_READING,
                 "values that are 0 K or marked as absent are left out");
    if (field->file.known[1])
        itl_note(context, ISITL_NOTE_WARNING,
                 "a predicted pool has no temperatures above its hottest level, so its peak is a "
                 "lower bound");
    if (field->file.is_plane)
        itl_note(context, ISITL_NOTE_WARNING,
                 "the field is a single plane, which is taken for the surface: it gives no depth");
}

isitl_status itl_source_to_field(itl_source *source, isitl_field *field, isitl_error *error)
{
    itl_conversion c;
    int64_t strides[3] = {sizeof(float)};
    size_t absent;
    double cell, known[2] = {0};
    ITL_TRY(itl_source_conversion(source, &c, error));
    ITL_TRY(convert_temperatures(source, &absent, error));
    ITL_TRY(itl_source_find_grid(source, error));
    if (source->metal_is_regions)
        itl_source_use_regions(source, known);
    ITL_TRY(absent ? itl_source_drop_absent(source, error) : ISITL_OK);
    ITL_TRY(source->axes[0] ? set_grid(source, &c, field, strides, &cell, error)
                            : set_points(source, &c, field, &cell, error));
    ITL_TRY(isitl_field_set_temperature(field, ISITL_FLOAT32, source->columns[ITL_TEMPERATURE],
                                        strides, error));
    if (source->columns[ITL_METAL])
        ITL_TRY(isitl_field_set_metal_fraction(field, ISITL_FLOAT32, source->columns[ITL_METAL],
                                               strides, error));
    ITL_TRY(c.assumed ? itl_check_assumed_metres(field, cell, error) : ISITL_OK);
    place_cells(source, &c, cell, field);
    place_unlabelled_cells(field);
    field->file.is_read = true;
    field->file.gaps = source->gaps;
    memcpy(field->file.known, known, sizeof known);
    field->alloy_is_read = field->alloy.solidus != 0;
    note_reading(source, field, absent);
    return ISITL_OK;
}
