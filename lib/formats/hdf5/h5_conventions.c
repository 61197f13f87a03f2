/* What netCDF and its kin add to HDF5: packed and missing values, and dimension scales. */
#include "formats/hdf5/h5_private.h"
#include "runtime/core/text.h"

#include <math.h>

enum {
    MAX_MISSING = 8
};

/* Reads a numeric attribute, and returns its number of values, 0 if it is absent or -1 if it is
 * something else. `*is_float`, unless NULL, tells its type. */
static int read_numbers(hid_t array, const char *name, double *values, int most, bool *is_float)
{
    if (H5Aexists(array, name) <= 0)
        return 0;
    const hid_t attribute = H5Aopen(array, name, H5P_DEFAULT), space = H5Aget_space(attribute),
                type = H5Aget_type(attribute);
    const hssize_t count = H5Sget_simple_extent_npoints(space);
    const bool read =
        count >= 1 && count <= most && H5Aread(attribute, H5T_NATIVE_DOUBLE, values) >= 0;
    if (is_float)
        *is_float = H5Tget_class(type) == H5T_FLOAT;
    H5Tclose(type);
    H5Sclose(space);
    H5Aclose(attribute);
    return read ? (int)count : -1;
}

/* How the CF conventions, and so netCDF, pack an array. */
typedef struct {
    double scale, offset, missing[MAX_MISSING + 1], valid[2];
    int missing_count;
    bool has_range, range_is_unpacked;
    double wrap; /* added to a negative value of a type that stands for an unsigned one */
} packing;

static isitl_status find_packing(itl_hdf5 *file, hid_t id, const char *name, packing *p,
                                 isitl_error *error)
{
    *p = (packing){.scale = 1, .valid = {-INFINITY, INFINITY}};
    bool float_range = false;
    const int fills = read_numbers(id, "_FillValue", p->missing, 1, NULL),
              more = read_numbers(id, "missing_value", p->missing + (fills > 0), MAX_MISSING, NULL),
              range = read_numbers(id, "valid_range", p->valid, 2, &float_range),
              low = read_numbers(id, "valid_min", p->valid, 1, &float_range),
              high = read_numbers(id, "valid_max", p->valid + 1, 1, &float_range),
              scale = read_numbers(id, "scale_factor", &p->scale, 1, NULL),
              offset = read_numbers(id, "add_offset", &p->offset, 1, NULL);
    if (fills < 0 || more < 0 || range < 0 || range == 1 || low < 0 || high < 0 || scale < 0 ||
        offset < 0 || !isfinite(p->scale + p->offset) || p->scale == 0)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "the scale_factor, add_offset, _FillValue, missing_value or valid range of "
                        "%s is not the number that the CF conventions ask for",
                        name);
    const hid_t type = itl_hdf5_keep(file, H5Dget_type(id));
    const bool integers = H5Tget_class(type) == H5T_INTEGER;
    p->missing_count = fills + more;
    p->has_range = range || low || high;
    p->range_is_unpacked = integers && float_range;
    /* An attribute in double precision marks the nearest value that the array can hold. */
    for (int i = 0; !integers && H5Tget_size(type) == 4 && i < p->missing_count; i++)
        p->missing[i] = (float)p->missing[i];
    char flag[8] = "";
    const int bits = 8 * (int)H5Tget_size(type);
    ITL_TRY(integers ? itl_hdf5_get_text(file, name, "_Unsigned", flag, sizeof flag, error)
                     : ISITL_OK);
    p->wrap = itl_same_letters(flag, "true") ? ldexp(1, bits) : 0;
    for (int side = 0; side < 2; side++)
        p->valid[side] += p->valid[side] < 0 && !float_range ? p->wrap : 0;
    return ISITL_OK;
}

static double unpacked(const packing *p, double stored, bool single)
{
    for (int i = 0; i < p->missing_count; i++)
        if (stored == (single ? (float)p->missing[i] : p->missing[i]))
            return NAN;
    stored += stored < 0 ? p->wrap : 0;
    const double value = stored * p->scale + p->offset,
                 tested = p->range_is_unpacked ? value : stored;
    return tested < p->valid[0] || tested > p->valid[1] ? NAN : value;
}

isitl_status itl_hdf5_unpack(itl_hdf5 *file, hid_t id, const itl_hdf5_array *array, size_t count,
                             void *values, isitl_error *error)
{
    packing p;
    ITL_TRY(find_packing(file, id, array->name, &p, error));
    if (p.scale == 1 && p.offset == 0 && !p.missing_count && !p.has_range && !p.wrap)
        return ISITL_OK;
    for (size_t i = 0; array->element == ITL_FLOATS && i < count; i++)
        ((float *)values)[i] = (float)unpacked(&p, ((float *)values)[i], true);
    for (size_t i = 0; array->element == ITL_DOUBLES && i < count; i++)
        ((double *)values)[i] = unpacked(&p, ((double *)values)[i], false);
    return ISITL_OK;
}

bool itl_hdf5_is_masked(itl_hdf5 *file, const char *name)
{
    hid_t id;
    packing p;
    return !itl_hdf5_open_array(file, name, &id, NULL) && !find_packing(file, id, name, &p, NULL) &&
           (p.missing_count || p.has_range);
}

/* An attribute with one item of variable length for each dimension. Returns their space, or a
 * negative number. */
static hid_t read_per_dimension(itl_hdf5 *file, const char *array, const char *name, hid_t type,
                                void *items)
{
    if (H5Aexists_by_name(file->id, array, name, H5P_DEFAULT) <= 0)
        return H5I_INVALID_HID;
    const hid_t attribute = itl_hdf5_keep(
                    file, H5Aopen_by_name(file->id, array, name, H5P_DEFAULT, H5P_DEFAULT)),
                space = itl_hdf5_keep(file, H5Aget_space(attribute));
    return H5Sget_simple_extent_npoints(space) <= ITL_MAX_RANK &&
                   H5Aread(attribute, type, items) >= 0
               ? space
               : H5I_INVALID_HID;
}

bool itl_hdf5_dimension_label(itl_hdf5 *file, const char *array, int dimension, char *label,
                              size_t size)
{
    char *labels[ITL_MAX_RANK] = {};
    itl_hdf5_close_kept(file);
    const hid_t text = itl_hdf5_keep(file, H5Tcopy(H5T_C_S1));
    H5Tset_size(text, H5T_VARIABLE);
    const bool found =
        read_per_dimension(file, array, "DIMENSION_LABELS", text, labels) >= 0 && labels[dimension];
    itl_text_copy(label, size, found ? labels[dimension] + (*labels[dimension] == '/') : "");
    for (int i = 0; i < ITL_MAX_RANK; i++)
        H5free_memory(labels[i]);
    return *label;
}

bool itl_hdf5_dimension(itl_hdf5 *file, const char *array, int dimension, char *name, size_t size)
{
    hvl_t scales[ITL_MAX_RANK] = {};
    char path[256] = "";
    itl_hdf5_close_kept(file);
    const hid_t references = itl_hdf5_keep(file, H5Tvlen_create(H5T_STD_REF_OBJ));
    if (read_per_dimension(file, array, "DIMENSION_LIST", references, scales) >= 0 &&
        scales[dimension].len)
        H5Rget_name(file->id, H5R_OBJECT, scales[dimension].p, path, sizeof path);
    for (int i = 0; i < ITL_MAX_RANK; i++)
        H5free_memory(scales[i].p);
    itl_text_copy(name, size, path + (*path == '/'));
    return *name || itl_hdf5_dimension_label(file, array, dimension, name, size);
}
