/* The built-in models: the blobs of data/models, compiled in and read in place. */
#ifndef ITL_RUNTIME_LOADING_BUILT_IN_H
#define ITL_RUNTIME_LOADING_BUILT_IN_H

#include "runtime/blob/blob.h"

#include <isitl/file.h>

/* The model of this kind for an alloy, by any of the alloy's names. A depth model's name may also
 * end in "-depth". Its `bytes` are NULL if there is none. */
itl_blob itl_built_in_model(const char *name, isitl_file_kind kind);

/* Lists the names of the models of this kind, with commas between them. */
void itl_list_built_in_models(isitl_file_kind kind, char *list, size_t size);

#endif
