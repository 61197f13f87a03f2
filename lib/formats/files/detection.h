/* A file's format, by its first bytes. */
#ifndef ITL_FORMATS_FILES_DETECTION_H
#define ITL_FORMATS_FILES_DETECTION_H

#include <isitl/status.h>

typedef enum {
    ITL_TEXT_FILE,
    ITL_VTK,
    ITL_NPY,
    ITL_TIFF,
    ITL_HDF5
} itl_format;

/* It calls no library, so any thread may. */
isitl_status itl_file_format(const char *path, itl_format *format, isitl_error *error);

#endif
