/* NumPy's .npy: one array of numbers in C order. */
#ifndef ITL_FORMATS_NUMPY_NPY_H
#define ITL_FORMATS_NUMPY_NPY_H

#include "formats/files/input.h"

enum {
    ITL_NPY_MAX_RANK = 5
};

typedef struct {
    uint64_t offset; /* of the values */
    char kind;       /* 'i', 'u' or 'f' */
    int size;        /* of one value, in bytes */
    bool big_endian;
    int rank;
    size_t dimensions[ITL_NPY_MAX_RANK];
} itl_npy_header;

/* Reads the header, and fails unless the file is long enough for the array that it describes. */
isitl_status itl_npy_open(itl_input *input, itl_npy_header *header, isitl_error *error);

/* Reads `count` values of the flattened array, from number `first` on. */
isitl_status itl_npy_read(itl_input *input, const itl_npy_header *header, size_t first,
                          size_t count, float *values, isitl_error *error);

#endif
