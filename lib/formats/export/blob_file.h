/* The files that hold a model's blob: HDF5, the bare bytes, or a C array. */
#ifndef ITL_FORMATS_EXPORT_BLOB_FILE_H
#define ITL_FORMATS_EXPORT_BLOB_FILE_H

#include "formats/hdf5/h5.h"
#include "runtime/loading/load.h"

/* An itl_container_reader for HDF5. */
isitl_status itl_blob_read_hdf5(const char *path, isitl_file_kind kind, itl_blob *blob,
                                itl_arena *arena, isitl_error *error);

/* A model that is to be written. Both writers migrate a blob of format 1. */
typedef struct {
    const isitl_context *context;
    isitl_file_kind kind;
    const itl_blob_format *format;
    itl_blob blob;
    const void *model;
    /* Writes attributes for people who browse the HDF5 file. They are never read back. */
    void (*put_attributes)(itl_hdf5 *file, const void *model);
} itl_blob_source;

/* These do what isitl_model_save and isitl_model_export promise, for either kind of model. */
isitl_status itl_blob_save(itl_blob_source source, const char *path, isitl_error *error);
isitl_status itl_blob_export(itl_blob_source source, const char *path, const char *name,
                             isitl_error *error);

#endif
