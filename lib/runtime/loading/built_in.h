/* The names of the built-in models, and the depth models, which are read in place. */
#ifndef ITL_RUNTIME_LOADING_BUILT_IN_H
#define ITL_RUNTIME_LOADING_BUILT_IN_H

#include "runtime/blob/blob.h"

#include <isitl/file.h>

/* By any of an alloy's names, which may also end in "-depth". Its `bytes` are NULL if there is
 * none. */
itl_blob itl_built_in_depth_model(const char *name);

/* Lists the names of the models of this kind, with commas between them. */
void itl_list_built_in_models(isitl_file_kind kind, char *list, size_t size);

#endif
