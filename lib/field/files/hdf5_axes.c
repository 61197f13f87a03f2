/* The axes of a field in HDF5: which arrays hold them, and in which order a field has them. */
#include "field/files/hdf5_axes.h"

#include "runtime/core/text.h"

static const char *const axis_names[3] = {"x", "y", "z"};

/* The axis that a dimension scale stands for, or -1. netCDF may have a dimension such as `nx` with
 * no coordinates of its own, on which the array x lies. Then `name` becomes that array's. */
static int axis_of(itl_hdf5 *file, char name[ITL_LABEL])
{
    char letter[8] = "", scale[ITL_LABEL];
    for (int axis = 0; axis < 3; axis++)
        if (itl_hdf5_has(file, axis_names[axis]) &&
            itl_hdf5_dimension(file, axis_names[axis], 0, scale, sizeof scale) &&
            !strcmp(scale, name)) {
            itl_text_copy(name, ITL_LABEL, axis_names[axis]);
            return axis;
        }
    itl_hdf5_get_text(file, name, "NAME", letter, sizeof letter, NULL);
    itl_hdf5_get_text(file, name, "axis", letter, sizeof letter, NULL);
    for (int axis = 0; axis < 3; axis++)
        if (itl_same_letters(letter, axis_names[axis]))
            return axis;
    const char *base = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
    for (int axis = 0; axis < 3; axis++)
        if (itl_names_axis(base, axis) ||
            ((*base | ' ') == 'x' + axis && (strlen(base) == 2 || base[1] == '_')))
            return axis;
    return itl_same_letters(base, "depth") || itl_same_letters(base, "height") ? 2 : -1;
}

/* Without scales, the last three dimensions are z, y and x. */
static isitl_status find_order(itl_hdf5 *file, itl_field_layout *layout, isitl_error *error)
{
    const itl_hdf5_array *array = &layout->stored;
    int unknown = -1;
    for (int axis = 0; axis < 3; axis++) {
        layout->dimensions[axis] = -1;
        itl_text_copy(layout->names[axis], ITL_LABEL, axis_names[axis]);
    }
    char name[ITL_LABEL], stranger[ITL_LABEL] = "";
    bool taken[ITL_MAX_RANK] = {false};
    for (int i = 0; i < array->rank; i++) {
        if (!itl_hdf5_dimension(file, array->name, i, name, sizeof name))
            continue;
        const int axis = axis_of(file, name);
        taken[i] = true;
        if (axis >= 0 && layout->dimensions[axis] < 0) {
            layout->dimensions[axis] = i;
            if (itl_hdf5_has(file, name))
                memcpy(layout->names[axis], name, sizeof name);
        } else if (array->dimensions[i] > 1 && !strcasestr(name, "phony_dim")) {
            unknown = i;
            memcpy(stranger, name, sizeof name);
        } else {
            taken[i] = array->dimensions[i] == 1 && array->rank > 3;
        }
    }
    if (unknown >= 0 && array->rank == 3)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "%s has a dimension named %s, and it needs x, y and z: rename that scale, "
                        "or give it the attribute axis, which is X, Y or Z",
                        array->name, stranger);
    for (int axis = 0, i = array->rank - 1; axis < 3; axis++) {
        while (i >= 0 && taken[i])
            i--;
        if (layout->dimensions[axis] < 0 && i >= 0)
            layout->dimensions[axis] = i--;
    }
    return ISITL_OK;
}

isitl_status itl_field_layout_find(itl_hdf5 *file, const char *name, itl_field_layout *layout,
                                   isitl_error *error)
{
    *layout = (itl_field_layout){{name}};
    ITL_TRY(itl_hdf5_inspect(file, &layout->stored, error));
    ITL_TRY(find_order(file, layout, error));
    const int *own = layout->dimensions;
    if (own[0] < 0 || own[1] < 0 || own[2] < 0)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "%s must be [z][y][x]", name);
    for (int i = 0; i < layout->stored.rank; i++)
        if (i != own[0] && i != own[1] && i != own[2] && layout->stored.dimensions[i] != 1)
            return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                            "%s has %d dimensions, so it holds several time steps or components: "
                            "save one [z][y][x] to each file",
                            name, layout->stored.rank);
    return ISITL_OK;
}

/* MATLAB writes a list as a matrix of one row or one column. */
static isitl_status read_axis(itl_hdf5 *file, const char *name, int axis, itl_source *source,
                              isitl_error *error)
{
    itl_hdf5_array array = {name};
    ITL_TRY(itl_hdf5_inspect(file, &array, error));
    double count = 1;
    size_t longest = 0;
    for (int i = 0; i < array.rank; i++) {
        count *= (double)array.dimensions[i];
        longest = ITL_MAX(longest, array.dimensions[i]);
    }
    if (count != (double)longest || !longest || longest > 1 << 24)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "%s must be a list of at most 2^24 coordinates",
                        name);
    ITL_TRY(itl_hdf5_get_text(file, name, "units", source->length_units[axis],
                              sizeof source->length_units[axis], error));
    char positive[8] = "";
    ITL_TRY(itl_hdf5_get_text(file, name, "positive", positive, sizeof positive, error));
    source->points_down[axis] = itl_same_letters(positive, "down");
    source->counts[axis] = (int64_t)longest;
    array.element = ITL_DOUBLES;
    ITL_NEW(source->axes[axis], longest, &source->arena, error);
    return itl_hdf5_get(file, &array, source->axes[axis], error);
}

isitl_status itl_field_axes_read(itl_hdf5 *file, const itl_field_layout *layout, itl_source *source,
                                 isitl_error *error)
{
    double count = 1;
    for (int axis = 0; axis < 3; axis++) {
        ITL_TRY(
            read_axis(file, layout ? layout->names[axis] : axis_names[axis], axis, source, error));
        count *= (double)source->counts[axis];
    }
    if (count >= (double)ITL_MAX_VALUES)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "its axes claim %.0f values, and the limit is 2^31", count);
    source->count = (size_t)count;
    /* By the CF conventions, coordinates with bounds are those of cells. */
    char bounds[ITL_LABEL] = "";
    ITL_TRY(layout ? itl_hdf5_get_text(file, layout->names[2], "bounds", bounds, ITL_LABEL, error)
                   : ISITL_OK);
    source->on_cells |= *bounds != 0;
    *(source->on_cells ? &source->cell_count : &source->point_count) = (int64_t)count;
    return ISITL_OK;
}

isitl_status itl_field_values_read(itl_hdf5 *file, const char *name, itl_source *source,
                                   float **values, isitl_error *error)
{
    itl_field_layout layout;
    ITL_TRY(itl_field_layout_find(file, name, &layout, error));
    itl_array stored = {.type = ISITL_FLOAT32};
    int32_t counts[3];
    for (int axis = 0; axis < 3; axis++) {
        const int own = layout.dimensions[axis];
        counts[axis] = (int32_t)source->counts[axis];
        if (layout.stored.dimensions[own] != (size_t)counts[axis])
            return ITL_FAIL(
                error, ISITL_ERROR_FORMAT,
                "%s must be [z][y][x], which by the axes is [%lld][%lld][%lld], or have "
                "dimension scales that give its own order",
                name, (long long)source->counts[2], (long long)source->counts[1],
                (long long)source->counts[0]);
    }
    for (int axis = 0; axis < 3; axis++) {
        stored.strides[axis] = sizeof(float);
        for (int i = layout.dimensions[axis] + 1; i < layout.stored.rank; i++)
            stored.strides[axis] *= (ptrdiff_t)layout.stored.dimensions[i];
    }
    float *read;
    ITL_NEW(read, source->count, &source->arena, error);
    layout.stored.element = ITL_FLOATS;
    ITL_TRY(itl_hdf5_get(file, &layout.stored, *values = read, error));
    if (layout.dimensions[0] > layout.dimensions[1] && layout.dimensions[1] > layout.dimensions[2])
        return ISITL_OK;
    stored.data = (const char *)read;
    ITL_NEW(*values, source->count, &source->arena, error);
    itl_array_copy(&stored, counts, *values);
    itl_release(&source->arena, read);
    return ISITL_OK;
}
