/* A field in HDF5. */
#include "field/files/hdf5_axes.h"
#include "field/files/saving.h"
#include "runtime/core/text.h"

static const char *const axis_names[3] = {"x", "y", "z"};

static itl_hdf5_array on_grid(const char *name, itl_element element, const int32_t counts[3])
{
    return (itl_hdf5_array){name, element, 3, {counts[2], counts[1], counts[0]}};
}

/* An array that cannot be opened is listed too, so that choosing it gives the reason. */
static isitl_status list_arrays(itl_hdf5 *file, itl_source *source, isitl_error *error)
{
    char name[ITL_LABEL];
    for (int32_t i = 0, number; itl_hdf5_name(file, i, name, sizeof name); i++) {
        itl_hdf5_array array = {name};
        const bool opens = !itl_hdf5_inspect(file, &array, NULL);
        if (opens ? array.rank < 3 && strcmp(name, "temperature") != 0 : !source->reader)
            continue;
        itl_field_layout layout;
        if (!source->reader && array.rank > 3 && itl_field_layout_find(file, name, &layout, NULL))
            continue;
        ITL_TRY(itl_source_list(source, name, source->on_cells, 1, &number, error));
        if (opens)
            ITL_TRY(itl_hdf5_get_text(file, name, "units", source->arrays[number].unit,
                                      sizeof source->arrays[number].unit, error));
    }
    return ISITL_OK;
}

/* The axes are those of the temperature or, for a listing, of the first array. */
static isitl_status read_axes(itl_hdf5 *file, itl_source *source, isitl_error *error)
{
    char centring[16] = "";
    ITL_TRY(itl_hdf5_get_text(file, "/", "centring", centring, sizeof centring, error));
    source->on_cells = !strcmp(centring, "cells");
    ITL_TRY(list_arrays(file, source, error));
    if (!source->array_count)
        ITL_TRY(itl_field_axes_read(file, NULL, source, error));
    else if (itl_hdf5_has(file, "x"))
        ITL_TRY(itl_hdf5_inspect(file, &(itl_hdf5_array){"x"}, error));
    ITL_TRY(itl_source_choose(source, error));
    if (!source->array_count)
        return ISITL_OK;
    itl_field_layout layout;
    ITL_TRY(itl_field_layout_find(
        file, source->arrays[ITL_MAX(source->chosen[ITL_TEMPERATURE], 0)].label, &layout, error));
    return itl_field_axes_read(file, &layout, source, error);
}

static isitl_status read_ranges(itl_hdf5 *file, itl_source *source, isitl_error *error)
{
    for (itl_listed *array = source->arrays; array < source->arrays + source->array_count;
         array++) {
        float *values;
        ITL_TRY(itl_field_values_read(file, array->label, source, &values, error));
        for (size_t i = 0; i < source->count; i++)
            itl_range_include(array->range, values[i]);
        itl_release(&source->arena, values);
    }
    return ISITL_OK;
}

static isitl_status read_chosen(itl_hdf5 *file, itl_source *source, isitl_error *error)
{
    float **temperature = &source->columns[ITL_TEMPERATURE], **metal = &source->columns[ITL_METAL];
    const char *name = source->arrays[source->chosen[ITL_TEMPERATURE]].label;
    ITL_TRY(itl_field_values_read(file, name, source, temperature, error));
    const bool masked = itl_hdf5_is_masked(file, name);
    for (int32_t part = 0; part < source->metal_count; part++) {
        float *values;
        ITL_TRY(itl_field_values_read(file, source->arrays[source->metals[part]].label, source,
                                      &values, error));
        for (size_t i = 0; part && i < source->count; i++)
            (*metal)[i] += values[i];
        if (part)
            itl_release(&source->arena, values);
        else
            *metal = values;
    }
    /* Where a metal fraction says gas, the data goes on though it has no temperature. */
    for (size_t i = 0; masked && !source->metal_is_regions && i < source->count; i++)
        if (isnan((*temperature)[i]) && !(*metal && (*metal)[i] < 0.5f))
            (*temperature)[i] = ITL_ABSENT_VALUE;
    return ISITL_OK;
}

enum {
    LASER_X,
    LASER_Y,
    SURFACE_Z,
    HEADING,
    SOLIDUS,
    LIQUIDUS,
    ATTRIBUTES
};

static const char *const attribute_names[ATTRIBUTES] = {"laser_x", "laser_y", "surface_z",
                                                        "heading", "solidus", "liquidus"};

static isitl_status read_attributes(itl_hdf5 *file, isitl_field *field, isitl_error *error)
{
    double v[ATTRIBUTES] = {NAN, NAN, NAN, NAN, 0, 0};
    char material[sizeof field->alloy.name] = "";
    for (int i = 0; i < ATTRIBUTES; i++)
        ITL_TRY(itl_hdf5_get_number(file, attribute_names[i], &v[i], error));
    ITL_TRY(itl_hdf5_get_text(file, "/", "material", material, sizeof material, error));
    if (!isnan(v[LASER_X] + v[LASER_Y]))
        ITL_TRY(isitl_field_set_beam(field, v[LASER_X], v[LASER_Y], error));
    if (!isnan(v[SURFACE_Z]))
        ITL_TRY(isitl_field_set_surface(field, v[SURFACE_Z], error));
    if (!isnan(v[HEADING]))
        ITL_TRY(isitl_field_set_heading(field, v[HEADING] * ITL_PI / 180, error));
    return isitl_field_set_alloy(field, material, v[SOLIDUS], v[LIQUIDUS], error);
}

typedef struct {
    itl_source *source;
    isitl_field *field;
} reading;

static isitl_status read_field(itl_hdf5 *file, void *user, isitl_error *error)
{
    const reading *r = user;
    itl_source *source = r->source;
    ITL_TRY(read_axes(file, source, error));
    if (!r->field)
        return read_ranges(file, source, error);
    ITL_TRY(read_chosen(file, source, error));
    r->field->points_down = itl_source_points_down(source, &(int){0});
    return read_attributes(file, r->field, error);
}

isitl_status itl_read_hdf5_field(itl_source *source, const char *path, isitl_field *field,
                                 isitl_error *error)
{
    source->format = "HDF5";
    return itl_hdf5_read(path, read_field, &(reading){source, field}, error);
}

typedef struct {
    const isitl_field *field;
    const uint8_t *regions; /* or NULL */
    itl_arena arena;
} writing;

static isitl_status write_values(itl_hdf5 *file, const char *name, const itl_array *values,
                                 const char *units, writing *w, isitl_error *error)
{
    const int32_t *counts = w->field->grid.counts;
    const itl_hdf5_array array = on_grid(name, ITL_FLOATS, counts);
    float *dense;
    ITL_NEW(dense, itl_grid_size(counts), &w->arena, error);
    itl_array_copy(values, counts, dense);
    itl_hdf5_put(file, &array, dense, units);
    itl_release(&w->arena, dense);
    return ISITL_OK;
}

static isitl_status write_field(itl_hdf5 *file, void *user, isitl_error *error)
{
    writing *w = user;
    const itl_grid *grid = &w->field->grid;
    const itl_placement *p = &w->field->placement;
    const itl_alloy *alloy = &w->field->alloy;
    for (int axis = 0; axis < 3; axis++)
        itl_hdf5_put(file,
                     &(itl_hdf5_array){axis_names[axis], ITL_DOUBLES, 1, {grid->counts[axis]}},
                     grid->axes[axis], "m");
    ITL_TRY(write_values(file, "temperature", &grid->temperature, "K", w, error));
    if (grid->metal.data)
        ITL_TRY(write_values(file, "metal_fraction", &grid->metal, NULL, w, error));
    if (w->regions) {
        const itl_hdf5_array array = on_grid("region", ITL_BYTES, grid->counts);
        itl_hdf5_put(file, &array, w->regions, NULL);
        itl_hdf5_put_text(file, "region", "meaning", "0 inside, 1 colder, 2 hotter, 3 gas");
    }
    const double values[ATTRIBUTES] = {p->beam[0],     p->beam[1],
                                       p->surface,     p->heading * 180 / ITL_PI,
                                       alloy->solidus, alloy->liquidus};
    const bool known[ATTRIBUTES] = {p->has_beam, p->has_beam,        p->has_surface,
                                    true,        alloy->solidus > 0, alloy->liquidus > 0};
    for (int i = 0; i < ATTRIBUTES; i++)
        if (known[i])
            itl_hdf5_put_numbers(file, attribute_names[i], &values[i], 1);
    if (*alloy->name)
        itl_hdf5_put_text(file, "/", "material", alloy->name);
    if (grid->cell_centred)
        itl_hdf5_put_text(file, "/", "centring", "cells");
    return ISITL_OK;
}

isitl_status itl_write_hdf5_field(const isitl_field *field, const uint8_t *regions,
                                  const char *path, isitl_error *error)
{
    writing w = {field, regions, itl_arena_on(field->arena.context)};
    return itl_arena_end(&w.arena, itl_hdf5_write(path, write_field, &w, error));
}
