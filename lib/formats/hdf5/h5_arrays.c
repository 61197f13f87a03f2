/* Reading and writing HDF5 arrays. */
#include "formats/hdf5/h5_private.h"
#include "runtime/core/numeric.h"

#include <stdio.h>

enum {
    CHUNK_ELEMENTS = 1 << 18
};

static hid_t element_type(itl_hdf5 *file, const itl_hdf5_array *array)
{
    if (array->element == ITL_TEXT)
        return itl_hdf5_text_type(file, array->dimensions[array->rank - 1]);
    const hid_t types[] = {H5T_NATIVE_UINT8, H5T_NATIVE_INT32, H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE};
    return types[array->element];
}

static isitl_status inspect(itl_hdf5 *file, itl_hdf5_array *array, hid_t *id, isitl_error *error)
{
    ITL_TRY(itl_hdf5_open_array(file, array->name, id, error));
    const hid_t space = itl_hdf5_keep(file, H5Dget_space(*id)),
                type = itl_hdf5_keep(file, H5Dget_type(*id));
    hsize_t dimensions[H5S_MAX_RANK];
    array->rank = H5Sget_simple_extent_dims(space, dimensions, NULL);
    if (array->rank < 1 || array->rank > ITL_MAX_RANK)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "%s has %d dimensions", array->name,
                        array->rank);
    for (int i = 0; i < ITL_MAX_RANK; i++)
        array->dimensions[i] = i < array->rank ? (size_t)dimensions[i] : 0;
    array->element = H5Tget_size(type) <= 4 ? ITL_FLOATS : ITL_DOUBLES;
    return ISITL_OK;
}

isitl_status itl_hdf5_inspect(itl_hdf5 *file, itl_hdf5_array *array, isitl_error *error)
{
    hid_t id;
    return inspect(file, array, &id, error);
}

static void write_shape(const size_t *dimensions, int rank, char text[128])
{
    text[0] = 0;
    for (int i = 0; i < rank; i++)
        snprintf(text + strlen(text), 24, "[%zu]", dimensions[i]);
}

static isitl_status check_filters(itl_hdf5 *file, hid_t id, const char *name, isitl_error *error)
{
    const hid_t creation = itl_hdf5_keep(file, H5Dget_create_plist(id));
    for (int i = 0; i < H5Pget_nfilters(creation); i++) {
        char label[32] = "";
        const H5Z_filter_t filter =
            H5Pget_filter2(creation, i, NULL, NULL, NULL, sizeof label, label, NULL);
        if (H5Zfilter_avail(filter) <= 0)
            return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                            "%s is compressed with filter %d (%.31s), which this HDF5 lacks: save "
                            "it with gzip",
                            name, filter, label);
    }
    return ISITL_OK;
}

isitl_status itl_hdf5_get_part(itl_hdf5 *file, const itl_hdf5_array *array, int dimension,
                               size_t first, size_t count, void *values, isitl_error *error)
{
    hid_t id;
    itl_hdf5_array stored = {array->name};
    ITL_TRY(inspect(file, &stored, &id, error));
    char found[128], wanted[128];
    write_shape(stored.dimensions, stored.rank, found);
    write_shape(array->dimensions, array->rank - (array->element == ITL_TEXT), wanted);
    if (strcmp(found, wanted) != 0)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "%s is %s but should be %s", array->name, found,
                        wanted);
    ITL_TRY(check_filters(file, id, array->name, error));
    hsize_t start[ITL_MAX_RANK] = {}, extent[ITL_MAX_RANK];
    size_t total = 1;
    start[dimension] = first;
    for (int i = 0; i < stored.rank; i++)
        total *= extent[i] = i == dimension ? count : stored.dimensions[i];
    const hid_t part = itl_hdf5_keep(file, H5Dget_space(id)),
                memory = itl_hdf5_keep(file, H5Screate_simple(stored.rank, extent, NULL));
    if (H5Sselect_hyperslab(part, H5S_SELECT_SET, start, NULL, extent, NULL) < 0 ||
        H5Dread(id, element_type(file, array), memory, part, H5P_DEFAULT, values) < 0)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "%s cannot be read: it is damaged, or is not numbers", array->name);
    return array->element == ITL_FLOATS || array->element == ITL_DOUBLES
               ? itl_hdf5_unpack(file, id, array, total, values, error)
               : ISITL_OK;
}

isitl_status itl_hdf5_get(itl_hdf5 *file, const itl_hdf5_array *array, void *values,
                          isitl_error *error)
{
    return itl_hdf5_get_part(file, array, 0, 0, array->dimensions[0], values, error);
}

static hid_t create_array(itl_hdf5 *file, const itl_hdf5_array *array, hid_t creation)
{
    hsize_t dimensions[ITL_MAX_RANK];
    for (int i = 0; i < array->rank; i++)
        dimensions[i] = array->dimensions[i];
    H5Pset_obj_track_times(creation, false);
    const hid_t space = itl_hdf5_keep(
        file, H5Screate_simple(array->rank - (array->element == ITL_TEXT), dimensions, NULL));
    return itl_hdf5_keep(file, H5Dcreate2(file->id, array->name, element_type(file, array), space,
                                          H5P_DEFAULT, creation, H5P_DEFAULT));
}

uint64_t itl_hdf5_reserve(itl_hdf5 *file, const itl_hdf5_array *array, const char *units)
{
    itl_hdf5_close_kept(file);
    const hid_t creation = itl_hdf5_keep(file, H5Pcreate(H5P_DATASET_CREATE));
    H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
    const haddr_t offset = H5Dget_offset(create_array(file, array, creation));
    file->failed |= offset == HADDR_UNDEF;
    if (units)
        itl_hdf5_put_text(file, array->name, "units", units);
    return offset;
}

void itl_hdf5_put(itl_hdf5 *file, const itl_hdf5_array *array, const void *values,
                  const char *units)
{
    itl_hdf5_close_kept(file);
    const int rank = array->rank - (array->element == ITL_TEXT);
    hsize_t chunk[ITL_MAX_RANK], room = CHUNK_ELEMENTS;
    bool empty = false;
    for (int i = rank - 1; i >= 0; i--) {
        const hsize_t length = array->dimensions[i];
        empty |= !length;
        /* Chunks of equal size, since a last one that is nearly empty is stored whole. */
        const hsize_t pieces = length / room + 1;
        chunk[i] = ITL_MAX((length + pieces - 1) / pieces, 1);
        room = ITL_MAX(room / chunk[i], 1);
    }
    const hid_t creation = itl_hdf5_keep(file, H5Pcreate(H5P_DATASET_CREATE));
    if (!empty && (H5Pset_chunk(creation, rank, chunk) < 0 || H5Pset_fletcher32(creation) < 0))
        file->failed = true;
    const hid_t id = create_array(file, array, creation);
    file->failed |= !empty && H5Dwrite(id, element_type(file, array), H5S_ALL, H5S_ALL, H5P_DEFAULT,
                                       values) < 0;
    if (units)
        itl_hdf5_put_text(file, array->name, "units", units);
}
