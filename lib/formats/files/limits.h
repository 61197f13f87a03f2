/* The most that a file of numeric arrays may hold, whatever its format. */
#ifndef ITL_FORMATS_FILES_LIMITS_H
#define ITL_FORMATS_FILES_LIMITS_H

#include <stdint.h>

#define ITL_MAX_VALUES ((int64_t)1 << 31) /* in one array, and so in one field */

enum {
    ITL_LABEL = 128, /* bytes of an array's name */
    ITL_MAX_ARRAYS = 1024
};

#endif
