#include "formats/hdf5/h5_private.h"

#include "runtime/core/numeric.h"
#include "runtime/core/text.h"

#include <pthread.h>
#include <stdio.h>

enum {
    CHUNK_ELEMENTS = 1 << 18
};

/* Threads take turns in HDF5, which need not be thread-safe. */
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static void take_turn(void)
{
    pthread_mutex_lock(&turn);
}

static void end_turn(void)
{
    pthread_mutex_unlock(&turn);
}

/* A fork takes a turn too. Otherwise the child could inherit a lock that nothing will release, and
 * HDF5 in the middle of a call. */
__attribute__((constructor)) static void guard_forks(void)
{
    pthread_atfork(take_turn, end_turn, end_turn);
}

static herr_t find_version_error(unsigned number, const H5E_error2_t *entry, void *found)
{
    (void)number;
    *(bool *)found |= entry->desc && strstr(entry->desc, "version") &&
                      (strstr(entry->desc, "bad") || strstr(entry->desc, "out of bounds"));
    return 0;
}

/* Fails if the last call to HDF5 met a format that a later release introduced. */
static isitl_status check_version(const char *name, isitl_error *error)
{
    bool newer = false;
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, find_version_error, &newer);
    return newer ? ITL_FAIL(error, ISITL_ERROR_FORMAT,
                            "%s needs a newer HDF5 than this build's %d.%d: save it again without "
                            "libver='latest', or convert it with a newer h5repack --high=1",
                            name, H5_VERS_MAJOR, H5_VERS_MINOR)
                 : ISITL_OK;
}

hid_t itl_hdf5_keep(itl_hdf5 *file, hid_t id)
{
    if (id >= 0)
        file->kept[file->kept_count++] = id;
    return id;
}

void itl_hdf5_tidy(itl_hdf5 *file)
{
    while (file->kept_count)
        file->failed |= H5Idec_ref(file->kept[--file->kept_count]) < 0;
}

static herr_t refuse_link(const char *from_file, const char *from_group, const char *to_file,
                          const char *to_object, unsigned *flags, hid_t access, void *user)
{
    (void)from_file, (void)from_group, (void)to_file, (void)to_object, (void)flags, (void)access,
        (void)user;
    return -1;
}

isitl_status itl_hdf5_open_array(itl_hdf5 *file, const char *name, hid_t *array, isitl_error *error)
{
    if (!itl_hdf5_has(file, name)) {
        char names[400] = "", found[64];
        for (int32_t i = 0; i < 30 && itl_hdf5_name(file, i, found, sizeof found); i++)
            itl_list_append(names, sizeof names, found);
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "it has no array named %s, only: %s", name,
                        names);
    }
    const hid_t access = itl_hdf5_keep(file, H5Pcreate(H5P_DATASET_ACCESS));
    H5Pset_elink_cb(access, refuse_link, NULL);
    *array = itl_hdf5_keep(file, H5Dopen2(file->id, name, access));
    ITL_TRY(*array < 0 ? check_version(name, error) : ISITL_OK);
    const hid_t creation = itl_hdf5_keep(file, H5Dget_create_plist(*array));
    if (creation < 0 || H5Pget_external_count(creation) != 0 ||
        H5Pget_layout(creation) == H5D_VIRTUAL)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "%s is damaged, is not an array, or is stored in another file", name);
    return ISITL_OK;
}

bool itl_hdf5_has(itl_hdf5 *file, const char *name)
{
    itl_hdf5_tidy(file);
    return H5Lexists(file->id, name, H5P_DEFAULT) > 0;
}

bool itl_hdf5_name(itl_hdf5 *file, int32_t index, char *name, size_t size)
{
    return H5Lget_name_by_idx(file->id, ".", H5_INDEX_NAME, H5_ITER_INC, index, name, size,
                              H5P_DEFAULT) > 0;
}

static hid_t text_type(itl_hdf5 *file, size_t size)
{
    const hid_t type = itl_hdf5_keep(file, H5Tcopy(H5T_C_S1));
    H5Tset_size(type, size);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

static hid_t element_type(itl_hdf5 *file, const itl_hdf5_array *array)
{
    if (array->element == ITL_TEXT)
        return text_type(file, array->dimensions[array->rank - 1]);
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

isitl_status itl_hdf5_get_part(itl_hdf5 *file, const itl_hdf5_array *array, size_t first,
                               size_t count, void *values, isitl_error *error)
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
    hsize_t start[ITL_MAX_RANK] = {first}, extent[ITL_MAX_RANK] = {count};
    for (int i = 1; i < stored.rank; i++)
        count *= extent[i] = stored.dimensions[i];
    const hid_t part = itl_hdf5_keep(file, H5Dget_space(id)),
                memory = itl_hdf5_keep(file, H5Screate_simple(stored.rank, extent, NULL));
    if (H5Sselect_hyperslab(part, H5S_SELECT_SET, start, NULL, extent, NULL) < 0 ||
        H5Dread(id, element_type(file, array), memory, part, H5P_DEFAULT, values) < 0)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "%s cannot be read: it is damaged, or is not numbers", array->name);
    return array->element == ITL_FLOATS || array->element == ITL_DOUBLES
               ? itl_hdf5_unpack(file, id, array, count, values, error)
               : ISITL_OK;
}

isitl_status itl_hdf5_get(itl_hdf5 *file, const itl_hdf5_array *array, void *values,
                          isitl_error *error)
{
    return itl_hdf5_get_part(file, array, 0, array->dimensions[0], values, error);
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
    itl_hdf5_tidy(file);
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
    itl_hdf5_tidy(file);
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

/* Leaves `*attribute` negative if there is none. */
static isitl_status open_attribute(itl_hdf5 *file, const char *owner, const char *name,
                                   hid_t *attribute, isitl_error *error)
{
    itl_hdf5_tidy(file);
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
    const hid_t type = text_type(file, variable ? H5T_VARIABLE : size);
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
    itl_hdf5_tidy(file);
    put_attribute(file, owner, name, text_type(file, H5T_VARIABLE), 1, &text);
}

void itl_hdf5_put_numbers(itl_hdf5 *file, const char *name, const double *values, int32_t count)
{
    itl_hdf5_tidy(file);
    put_attribute(file, "/", name, H5T_NATIVE_DOUBLE, count, values);
}

/* First with no locks, which fail on NFS and Lustre and on a file that another process holds. If
 * the host has the file open, HDF5 insists on the host's own settings, so the others are tried. */
static hid_t open_file(itl_hdf5 *file, const char *path)
{
    static const H5F_close_degree_t degrees[] = {H5F_CLOSE_DEFAULT, H5F_CLOSE_SEMI,
                                                 H5F_CLOSE_STRONG};
    const hid_t access = itl_hdf5_keep(file, H5Pcreate(H5P_FILE_ACCESS));
    hid_t id = H5I_INVALID_HID;
    for (size_t attempt = 0; id < 0 && attempt < 4 * ITL_LENGTH(degrees); attempt++) {
#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && H5_VERS_MINOR == 10)
        const bool lock = attempt & 1, ignore_if_unsupported = !(attempt & 2);
        H5Pset_file_locking(access, lock, ignore_if_unsupported);
#endif
        H5Pset_fclose_degree(access, degrees[attempt / 4]);
        id = H5Fopen(path, H5F_ACC_RDONLY, access);
    }
    return id;
}

static isitl_status read_quietly(const char *path, itl_hdf5_fn body, void *user, isitl_error *error)
{
    itl_hdf5 file = {0};
    file.id = open_file(&file, path);
    const isitl_status too_new = file.id < 0 ? check_version("it", error) : ISITL_OK;
    const isitl_status status =
        too_new ? too_new
        : file.id >= 0
            ? body(&file, user, error)
            : ITL_FAIL(error, ISITL_ERROR_FORMAT,
                       H5Fis_hdf5(path) > 0
                           ? "the HDF5 file is cut short, damaged, or still being written"
                           : "this is not an HDF5 file");
    itl_hdf5_tidy(&file);
    H5Fclose(file.id);
    return status;
}

isitl_status itl_hdf5_read(const char *path, itl_hdf5_fn body, void *user, isitl_error *error)
{
    ITL_TRY(itl_file_check(path, error));
    isitl_status status;
    take_turn();
    H5E_BEGIN_TRY
    {
        status = read_quietly(path, body, user, error);
    }
    H5E_END_TRY
    end_turn();
    ITL_TRY_IN(status, error, "%s", path);
    return ISITL_OK;
}

/* HDF5 cannot close a file after a failed write, and may then crash at exit. So it writes only to
 * memory, and these callbacks keep that memory when it closes. */
static void *resize_image(void *image, size_t size, H5FD_file_image_op_t operation, void *user)
{
    (void)operation;
    ((itl_hdf5 *)user)->image_size = size;
    return realloc(image, size);
}

static herr_t keep_image(void *image, H5FD_file_image_op_t operation, void *user)
{
    (void)operation;
    ((itl_hdf5 *)user)->image = image;
    return 0;
}

static void *share_user(void *user)
{
    return user;
}

static herr_t leave_user(void *user)
{
    (void)user;
    return 0;
}

/* What lies beyond the image was only reserved, and its last byte gives the file its length. */
static isitl_status write_image(const itl_hdf5 *file, size_t size, itl_output *output,
                                const char *path, isitl_error *error)
{
    ITL_TRY(itl_output_begin(output, path, error));
    isitl_status status =
        itl_output_write(output, 0, file->image, ITL_MIN(size, file->image_size), error);
    if (status == ISITL_OK && size > file->image_size)
        status = itl_output_write(output, size - 1, "", 1, error);
    return status == ISITL_OK ? status : itl_output_end(output, status, error);
}

static isitl_status make_image(itl_hdf5 *file, size_t *length, const char *path, itl_hdf5_fn body,
                               void *user, isitl_error *error)
{
    H5FD_file_image_callbacks_t callbacks = {.image_realloc = resize_image,
                                             .image_free = keep_image,
                                             .udata_copy = share_user,
                                             .udata_free = leave_user,
                                             .udata = file};
    const hid_t access = itl_hdf5_keep(file, H5Pcreate(H5P_FILE_ACCESS)),
                creation = itl_hdf5_keep(file, H5Pcreate(H5P_FILE_CREATE));
    H5Pset_fapl_core(access, 1 << 20, false);
    H5Pset_file_image_callbacks(access, &callbacks);
    H5Pset_meta_block_size(access, 1 << 14); /* so that all of it comes before any reserved array */
    H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);
    H5Pset_obj_track_times(creation, false);
    char name[64]; /* unique among open files, and on no disk */
    snprintf(name, sizeof name, "/dev/null/%p", (void *)file);
    file->id = H5Fcreate(name, H5F_ACC_TRUNC, creation, access);
    isitl_status status = file->id < 0 ? ISITL_OK : body(file, user, error);
    itl_hdf5_tidy(file);
    /* A flush would fill the memory up to this size. */
    const ssize_t size = H5Fget_file_image(file->id, NULL, 0);
    file->failed |= H5Fclose(file->id) < 0 || size < 0 || !file->image;
    *length = (size_t)size;
    return status == ISITL_OK && file->failed
               ? ITL_FAIL(error, ISITL_ERROR_MEMORY, "HDF5 ran out of memory for %s", path)
               : status;
}

isitl_status itl_hdf5_begin(itl_output *output, const char *path, itl_hdf5_fn body, void *user,
                            isitl_error *error)
{
    itl_hdf5 file = {0};
    size_t size;
    isitl_status status;
    take_turn();
    H5E_BEGIN_TRY
    {
        status = make_image(&file, &size, path, body, user, error);
    }
    H5E_END_TRY
    end_turn();
    if (status == ISITL_OK)
        status = write_image(&file, size, output, path, error);
    free(file.image);
    return status;
}

isitl_status itl_hdf5_write(const char *path, itl_hdf5_fn body, void *user, isitl_error *error)
{
    itl_output output;
    ITL_TRY(itl_hdf5_begin(&output, path, body, user, error));
    return itl_output_end(&output, ISITL_OK, error);
}
