/* Finding what is compiled in, by any of its alloy's names. */
#ifndef ITL_FORMATS_FILES_BUILT_IN_H
#define ITL_FORMATS_FILES_BUILT_IN_H

#include "runtime/core/error.h"

#include <isitl/file.h>

typedef struct {
    int32_t index;   /* in the order of data/meson.build, or -1 */
    char names[256]; /* its name and aliases, separated by '|'; with -1, a list of the alloys */
} itl_alloy_choice;

isitl_status itl_find_built_in_alloy(const char *name, itl_alloy_choice *choice,
                                     isitl_error *error);

typedef struct {
    const void *bytes; /* NULL if `name` is to be opened as a file */
    size_t size;
    isitl_file_kind kind;
} itl_built_in;

/* A model that no file hides. `wanted` is its kind, or ISITL_FILE_OTHER for either. With a kind,
 * it fails if there is neither. */
isitl_status itl_find_built_in(const char *name, isitl_file_kind wanted, itl_built_in *found,
                               isitl_error *error);

#endif
