/* Finding and opening what an HDF5 file holds, and closing it again. */
#include "formats/hdf5/h5_private.h"
#include "runtime/core/text.h"

#include <string.h>

static herr_t find_version_error(unsigned number, const H5E_error2_t *entry, void *found)
{
    (void)number;
    *(bool *)found |= entry->desc && strstr(entry->desc, "version") &&
                      (strstr(entry->desc, "bad") || strstr(entry->desc, "out of bounds"));
    return 0;
}

isitl_status itl_hdf5_check_version(const char *name, isitl_error *error)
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

void itl_hdf5_close_kept(itl_hdf5 *file)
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
    ITL_TRY(*array < 0 ? itl_hdf5_check_version(name, error) : ISITL_OK);
    const hid_t creation = itl_hdf5_keep(file, H5Dget_create_plist(*array));
    if (creation < 0 || H5Pget_external_count(creation) != 0 ||
        H5Pget_layout(creation) == H5D_VIRTUAL)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "%s is damaged, is not an array, or is stored in another file", name);
    return ISITL_OK;
}

bool itl_hdf5_has(itl_hdf5 *file, const char *name)
{
    itl_hdf5_close_kept(file);
    return H5Lexists(file->id, name, H5P_DEFAULT) > 0;
}

bool itl_hdf5_name(itl_hdf5 *file, int32_t index, char *name, size_t size)
{
    return H5Lget_name_by_idx(file->id, ".", H5_INDEX_NAME, H5_ITER_INC, index, name, size,
                              H5P_DEFAULT) > 0;
}

hid_t itl_hdf5_text_type(itl_hdf5 *file, size_t size)
{
    const hid_t type = itl_hdf5_keep(file, H5Tcopy(H5T_C_S1));
    H5Tset_size(type, size);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}
