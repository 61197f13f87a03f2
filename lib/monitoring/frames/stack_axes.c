#include "monitoring/frames/stack_axes.h"

#include "formats/files/limits.h"
#include "runtime/core/numeric.h"
#include "runtime/core/text.h"

typedef enum {
    UNKNOWN,
    FRAME,
    EXPOSURE,
    COLOUR,
    ROW,
    COLUMN
} axis_role;

/* By the last word of a name that has a meaning, so "x_um" and "frame_width" are both columns. */
static axis_role role_named(const char *name)
{
    static const char *const words[] = {
        [FRAME] = "t|nt|time|times|timestamp|timestamps|frame|frames|nframes|step|steps",
        [EXPOSURE] = "exposure|exposures",
        [COLOUR] = "c|colour|colours|color|colors|channel|channels|band|bands|wavelength",
        [ROW] = "y|ny|row|rows|nrows|height",
        [COLUMN] = "x|nx|col|cols|ncols|column|columns|width"};
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    axis_role found = UNKNOWN;
    const char *at = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
    for (size_t length; *(at += strcspn(at, letters)); at += length) {
        char word[16];
        length = strspn(at, letters);
        itl_text_copy(word, ITL_MIN(length + 1, sizeof word), at);
        for (axis_role role = FRAME; role <= COLUMN; role++)
            if (itl_name_among(word, words[role]))
                found = found == EXPOSURE && role == FRAME ? EXPOSURE : role; /* "exposure time" */
    }
    return found;
}

/* From the dimension's label, or else from its scale's `axis`, its NAME or its own name. */
static axis_role role_of(itl_hdf5 *file, const char *array, int dimension, char name[ITL_LABEL])
{
    if (itl_hdf5_dimension_label(file, array, dimension, name, ITL_LABEL) && role_named(name))
        return role_named(name);
    if (!itl_hdf5_dimension(file, array, dimension, name, ITL_LABEL))
        return UNKNOWN;
    for (int i = 0; i < 2; i++) {
        char text[ITL_LABEL] = "";
        itl_hdf5_get_text(file, name, i ? "NAME" : "axis", text, sizeof text, NULL);
        if (role_named(text))
            return role_named(text);
    }
    return role_named(name);
}

/* Where a role belongs in an array of this rank, or -1. */
static int standard_place(axis_role role, int rank)
{
    if (role == ROW || role == COLUMN)
        return rank - (role == ROW ? 2 : 1);
    if (role == FRAME)
        return rank > 2 ? 0 : -1;
    return rank < 4 ? -1 : role == EXPOSURE ? 1 : rank - 3;
}

isitl_status itl_stack_axes_find(itl_hdf5 *file, const char *name, itl_stack_axes *axes,
                                 isitl_error *error)
{
    *axes = (itl_stack_axes){{name}, .order = {-1, -1, -1, -1, -1}};
    ITL_TRY(itl_hdf5_inspect(file, &axes->stored, error));
    const int rank = axes->stored.rank;
    int unknown[ITL_MAX_RANK] = {}, unknown_count = 0;
    char names[400] = "";
    bool fits = true;
    for (int i = 0; i < rank; i++) {
        char label[ITL_LABEL];
        const axis_role role = rank > 1 ? role_of(file, name, i, label) : UNKNOWN;
        const int place = role ? standard_place(role, rank) : -1;
        itl_list_append(names, sizeof names, rank > 1 && *label ? label : "unnamed");
        if (!role)
            unknown[unknown_count++] = i;
        else if (place < 0 || axes->order[place] >= 0)
            fits = false;
        else
            axes->order[place] = i;
        axes->permuted |= role && place != i;
    }
    /* Dimensions with no meaning keep their places. Once others have moved, only one may lack it.
     */
    if (!fits || (axes->permuted && unknown_count > 1))
        return ITL_FAIL(
            error, ISITL_ERROR_FORMAT,
            "%s has the dimensions (%s), which do not give an order of frames, rows and "
            "columns: label them frame, y and x, and for two colours also exposure and "
            "colour",
            name, names);
    axes->declared = unknown_count < rank;
    for (int place = 0, next = 0; place < rank; place++) {
        if (axes->order[place] < 0)
            axes->order[place] = unknown[next++];
        axes->dimensions[place] = axes->stored.dimensions[axes->order[place]];
    }
    return ISITL_OK;
}

/* Copies a block whose dimensions are `extents` in the stored order into the standard order. */
static void transpose(const itl_stack_axes *axes, const size_t *extents, size_t size,
                      const char *from, char *to)
{
    const int rank = axes->stored.rank;
    size_t strides[ITL_MAX_RANK], index[ITL_MAX_RANK] = {}, total = size;
    for (int i = rank - 1; i >= 0; total *= extents[i--])
        strides[i] = total;
    for (size_t done = 0, offset = 0; done < total; done += size) {
        memcpy(to + done, from + offset, size);
        for (int place = rank - 1; place >= 0; place--) {
            const int i = axes->order[place];
            offset += strides[i];
            if (++index[i] < extents[i])
                break;
            offset -= extents[i] * strides[i];
            index[i] = 0;
        }
    }
}

isitl_status itl_stack_read(itl_hdf5 *file, const itl_stack_axes *axes, itl_element element,
                            size_t first, size_t count, void *values, itl_arena *scratch,
                            isitl_error *error)
{
    itl_hdf5_array array = axes->stored;
    const int along = axes->order[0];
    array.element = element;
    count = array.rank > 2 ? count : array.dimensions[along]; /* a lone image is read whole */
    if (!axes->permuted)
        return itl_hdf5_get_part(file, &array, along, first, count, values, error);
    const size_t size = element == ITL_BYTES ? 1 : sizeof(float);
    size_t extents[ITL_MAX_RANK] = {}, bytes = size;
    for (int i = 0; i < array.rank; i++)
        bytes *= extents[i] = i == along ? count : array.dimensions[i];
    char *block;
    ITL_NEW(block, bytes, scratch, error);
    ITL_TRY(itl_hdf5_get_part(file, &array, along, first, count, block, error));
    transpose(axes, extents, size, block, values);
    itl_release(scratch, block);
    return ISITL_OK;
}
