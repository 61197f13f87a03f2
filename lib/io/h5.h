/* HDF5, behind functions that report causes, print nothing and leave nothing open. */
#ifndef ITL_IO_H5_H
#define ITL_IO_H5_H

#include "core/arena.h"

typedef struct itl_hdf5 itl_hdf5;
typedef isitl_status (*itl_hdf5_fn)(itl_hdf5 *file, void *user, isitl_error *error);

/* Opens the file around `body`. Messages get the path before them. */
isitl_status itl_hdf5_read(const char *path, itl_hdf5_fn body, void *user, isitl_error *error);

/* `body` builds the file in memory, and then it replaces the one at `path` whole. */
isitl_status itl_hdf5_write(const char *path, itl_hdf5_fn body, void *user, isitl_error *error);

typedef enum {
    ITL_BYTES,
    ITL_INTEGERS,
    ITL_FLOATS,
    ITL_DOUBLES,
    ITL_TEXT, /* the last dimension is the size of each string */
} itl_element;

/* An array in the root group. */
typedef struct {
    const char *name;
    itl_element element;
    int rank;
    size_t dimensions[4];
} itl_hdf5_array;

bool itl_hdf5_has(itl_hdf5 *file, const char *name);

/* Fills in the rest of the array from its name. A number of 4 bytes or fewer counts as a float. */
isitl_status itl_hdf5_inspect(itl_hdf5 *file, itl_hdf5_array *array, isitl_error *error);

/* Converts to the array's element. Fails unless the stored one has its dimensions. */
isitl_status itl_hdf5_get(itl_hdf5 *file, const itl_hdf5_array *array, void *values,
                          isitl_error *error);

/* `units` may be NULL. Failures to write are reported when the body returns. */
void itl_hdf5_put(itl_hdf5 *file, const itl_hdf5_array *array, const void *values,
                  const char *units);

/* Attributes of an array, or of "/". One that is absent leaves the value as it was. */
isitl_status itl_hdf5_get_text(itl_hdf5 *file, const char *owner, const char *name, char *text,
                               size_t size, isitl_error *error);
isitl_status itl_hdf5_get_number(itl_hdf5 *file, const char *name, double *value,
                                 isitl_error *error);
void itl_hdf5_put_text(itl_hdf5 *file, const char *owner, const char *name, const char *text);
void itl_hdf5_put_numbers(itl_hdf5 *file, const char *name, const double *values, int32_t count);

/* The array that marks a model's file, and the one that marks a dataset's. */
#define ITL_MODEL_ARRAY "model"
#define ITL_DATASET_ARRAY "images"

#endif
