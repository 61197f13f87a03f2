/* HDF5, behind functions that report causes, print nothing and leave nothing open. */
#ifndef ITL_FORMATS_HDF5_H5_H
#define ITL_FORMATS_HDF5_H5_H

#include "formats/files/files.h"
#include "runtime/settings/units.h"

typedef struct itl_hdf5 itl_hdf5;
typedef isitl_status (*itl_hdf5_fn)(itl_hdf5 *file, void *user, isitl_error *error);

/* A body holds the lock on HDF5, so it must not open another file, nor call the host. */

/* Opens the file around `body`. Messages get the path before them. */
isitl_status itl_hdf5_read(const char *path, itl_hdf5_fn body, void *user, isitl_error *error);

/* `body` builds the file in memory, and then it replaces the one at `path` whole. */
isitl_status itl_hdf5_write(const char *path, itl_hdf5_fn body, void *user, isitl_error *error);

/* The same for a file that is too large for memory: its body reserves arrays, and the caller then
 * writes their values and ends the output. */
isitl_status itl_hdf5_begin(itl_output *output, const char *path, itl_hdf5_fn body, void *user,
                            isitl_error *error);

typedef enum {
    ITL_BYTES,
    ITL_INTEGERS,
    ITL_FLOATS,
    ITL_DOUBLES,
    ITL_TEXT, /* the last dimension is the size of each string */
} itl_element;

enum {
    ITL_MAX_RANK = 5
};

/* An array in the root group. */
typedef struct {
    const char *name;
    itl_element element;
    int rank;
    size_t dimensions[ITL_MAX_RANK];
} itl_hdf5_array;

bool itl_hdf5_has(itl_hdf5 *file, const char *name);

/* The name of one thing in the root group. False beyond the last. */
bool itl_hdf5_name(itl_hdf5 *file, int32_t index, char *name, size_t size);

/* Fills in the rest of the array from its name. A number of 4 bytes or fewer counts as a float. */
isitl_status itl_hdf5_inspect(itl_hdf5 *file, itl_hdf5_array *array, isitl_error *error);

/* Converts to the array's element. Fails unless the stored one has its dimensions. Floats and
 * doubles are unpacked by the CF conventions: `scale_factor` and `add_offset` are applied, and what
 * `_FillValue`, `missing_value` or a valid range excludes is NaN. */
isitl_status itl_hdf5_get(itl_hdf5 *file, const itl_hdf5_array *array, void *values,
                          isitl_error *error);

/* The same for `count` items along one dimension, from `first` on. */
isitl_status itl_hdf5_get_part(itl_hdf5 *file, const itl_hdf5_array *array, int dimension,
                               size_t first, size_t count, void *values, isitl_error *error);

/* Whether the array has attributes that mark values as missing. */
bool itl_hdf5_is_masked(itl_hdf5 *file, const char *name);

/* The name of the dimension scale on one of an array's dimensions, or else its label. False if it
 * has neither. */
bool itl_hdf5_dimension(itl_hdf5 *file, const char *array, int dimension, char *name, size_t size);

/* The dimension's label alone. */
bool itl_hdf5_dimension_label(itl_hdf5 *file, const char *array, int dimension, char *label,
                              size_t size);

/* The array's `units` attribute, which must convert to `si`. Without one it is `usual`. */
isitl_status itl_hdf5_unit(itl_hdf5 *file, const char *name, const char *si, const char *usual,
                           const itl_unit **unit, isitl_error *error);

/* An array with no values yet, in one piece and with no checksum. Returns where in the file it
 * is. */
uint64_t itl_hdf5_reserve(itl_hdf5 *file, const itl_hdf5_array *array, const char *units);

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

/* The arrays that mark each kind of file. */
#define ITL_MODEL_ARRAY "model"
#define ITL_DATASET_ARRAY "images"
#define ITL_DEPTH_MODEL_ARRAY "depth_model"
#define ITL_FRAMES_ARRAY "surface_temperature"
#define ITL_COUNTS_ARRAY "counts"
#define ITL_DEPTHS_ARRAY "novelty"

#endif
