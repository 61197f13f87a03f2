/* The order of axes in an HDF5 stack of images, as its dimension scales or labels declare it. */
#ifndef ITL_MONITORING_FRAMES_STACK_AXES_H
#define ITL_MONITORING_FRAMES_STACK_AXES_H

#include "formats/hdf5/h5.h"

/* The standard order is [frame][exposure][colour][y][x]. An array of lower rank is [y][x],
 * [frame][y][x], or [frame][plane][y][x], where a plane is an exposure or a colour. */
typedef struct {
    itl_hdf5_array stored;
    size_t dimensions[ITL_MAX_RANK]; /* in the standard order */
    int order[ITL_MAX_RANK];         /* for each of those, the stored dimension */
    bool declared, permuted;         /* some dimension is recognised; the order is not standard */
} itl_stack_axes;

/* Fails, with the dimensions' names, if they do not settle one order. */
isitl_status itl_stack_axes_find(itl_hdf5 *file, const char *name, itl_stack_axes *axes,
                                 isitl_error *error);

/* Reads `count` frames from `first` on, in the standard order. The element is floats or bytes. */
isitl_status itl_stack_read(itl_hdf5 *file, const itl_stack_axes *axes, itl_element element,
                            size_t first, size_t count, void *values, itl_arena *scratch,
                            isitl_error *error);

#endif
