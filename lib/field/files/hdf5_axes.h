/* The axes of a field in HDF5, and its arrays in their order. */
#ifndef ITL_FIELD_FILES_HDF5_AXES_H
#define ITL_FIELD_FILES_HDF5_AXES_H

#include "field/reading/source.h"
#include "formats/hdf5/h5.h"

typedef struct {
    itl_hdf5_array stored;
    int dimensions[3];        /* the array's own, along x, y and z */
    char names[3][ITL_LABEL]; /* of the arrays of coordinates */
} itl_field_layout;

/* Follows the array's dimension scales, if it has any. */
isitl_status itl_field_layout_find(itl_hdf5 *file, const char *name, itl_field_layout *layout,
                                   isitl_error *error);

/* Gives the source its axes. With no layout they are the arrays x, y and z. */
isitl_status itl_field_axes_read(itl_hdf5 *file, const itl_field_layout *layout, itl_source *source,
                                 isitl_error *error);

/* Reads an array on those axes into the source's arena, as [z][y][x]. */
isitl_status itl_field_values_read(itl_hdf5 *file, const char *name, itl_source *source,
                                   float **values, isitl_error *error);

#endif
