/* What the files of this folder share. Only they see HDF5's own types. */
#ifndef ITL_FORMATS_HDF5_H5_PRIVATE_H
#define ITL_FORMATS_HDF5_H5_PRIVATE_H

#include "formats/hdf5/h5.h"

#include <hdf5.h>

struct itl_hdf5 {
    hid_t id;
    hid_t kept[16]; /* what the current operation has open */
    int kept_count;
    bool failed; /* in writing */
    void *image; /* of a file in memory, once it is closed */
    size_t image_size;
};

/* Holds an identifier, if it is valid, until the next operation. Returns it. */
hid_t itl_hdf5_keep(itl_hdf5 *file, hid_t id);

/* Each operation starts by closing what the one before it opened. */
void itl_hdf5_close_kept(itl_hdf5 *file);

/* Fails if the last call to HDF5 met a format that a later release introduced. */
isitl_status itl_hdf5_check_version(const char *name, isitl_error *error);

/* A UTF-8 string type of this size, which is kept as above. */
hid_t itl_hdf5_text_type(itl_hdf5 *file, size_t size);

/* Fails for an array that lies in another file, by link, by external storage or as a virtual one.
 */
isitl_status itl_hdf5_open_array(itl_hdf5 *file, const char *name, hid_t *array,
                                 isitl_error *error);

/* Applies the open array's packing to `count` floats or doubles that were read from it. */
isitl_status itl_hdf5_unpack(itl_hdf5 *file, hid_t id, const itl_hdf5_array *array, size_t count,
                             void *values, isitl_error *error);

#endif
