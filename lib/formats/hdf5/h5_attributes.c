/* Reading and writing HDF5 attributes. */
#include "formats/hdf5/h5_private.h"
#include "runtime/core/numeric.h"
#include "runtime/core/text.h"

/* Leaves `*attribute` negative if there is none. */
static isitl_status open_attribute(itl_hdf5 *file, const char *owner, const char *name,
                                   hid_t *attribute, isitl_error *error)
{
    itl_hdf5_close_kept(file);
    *attribute = H5I_INVALID_HID;
    if (H5Aexists_by_name(file->id, owner, name, H5P_DEFAULT) == 0)
        return ISITL_OK;
    *attribute =
        itl_hdf5_keep(file, H5Aopen_by_name(file->id, owner, name, H5P_DEFAULT, H5P_DEFAULT));
    if (H5Sget_simple_extent_npoints(itl_hdf5_keep(file, H5Aget_space(*attribute))) != 1)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "the attribute %s of %s must be a single value",
                        name, owner);
    return ISITL_OK;
}

isitl_status itl_hdf5_get_text(itl_hdf5 *file, const char *owner, const char *name, char *text,
                               size_t size, isitl_error *error)
{
    hid_t attribute;
    ITL_TRY(open_attribute(file, owner, name, &attribute, error));
    if (attribute < 0)
        return ISITL_OK;
    const hid_t stored = itl_hdf5_keep(file, H5Aget_type(attribute));
    const bool variable = H5Tis_variable_str(stored) > 0;
    const hid_t type = itl_hdf5_text_type(file, variable ? H5T_VARIABLE : size);
    H5Tset_cset(type, H5Tget_cset(stored));
    char *allocated = NULL;
    if (H5Aread(attribute, type, variable ? (void *)&allocated : text) < 0)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "the attribute %s of %s must be text", name,
                        owner);
    if (allocated)
        itl_text_copy(text, size, allocated);
    H5free_memory(allocated);
    return ISITL_OK;
}

isitl_status itl_hdf5_get_number(itl_hdf5 *file, const char *name, double *value,
                                 isitl_error *error)
{
    hid_t attribute;
    ITL_TRY(open_attribute(file, "/", name, &attribute, error));
    if (attribute >= 0 && (H5Aread(attribute, H5T_NATIVE_DOUBLE, value) < 0 || !isfinite(*value)))
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "the attribute %s must be a finite number",
                        name);
    return ISITL_OK;
}

static void put_attribute(itl_hdf5 *file, const char *owner, const char *name, hid_t type,
                          hsize_t count, const void *values)
{
    const hid_t space =
        itl_hdf5_keep(file, count == 1 ? H5Screate(H5S_SCALAR) : H5Screate_simple(1, &count, NULL));
    const hid_t attribute =
        itl_hdf5_keep(file, H5Acreate_by_name(file->id, owner, name, type, space, H5P_DEFAULT,
                                              H5P_DEFAULT, H5P_DEFAULT));
    file->failed |= H5Awrite(attribute, type, values) < 0;
}

void itl_hdf5_put_text(itl_hdf5 *file, const char *owner, const char *name, const char *text)
{
    itl_hdf5_close_kept(file);
    put_attribute(file, owner, name, itl_hdf5_text_type(file, H5T_VARIABLE), 1, &text);
}

void itl_hdf5_put_numbers(itl_hdf5 *file, const char *name, const double *values, int32_t count)
{
    itl_hdf5_close_kept(file);
    put_attribute(file, "/", name, H5T_NATIVE_DOUBLE, count, values);
}

isitl_status itl_hdf5_unit(itl_hdf5 *file, const char *name, const char *si, const char *usual,
                           const itl_unit **unit, isitl_error *error)
{
    char symbol[32] = "";
    ITL_TRY(itl_hdf5_get_text(file, name, "units", symbol, sizeof symbol, error));
    *unit = itl_unit_find(*symbol ? symbol : usual);
    if (!*unit || strcmp((*unit)->si, si) != 0)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "the units of %s are '%s', which cannot be converted to %s", name, symbol,
                        si);
    return ISITL_OK;
}
