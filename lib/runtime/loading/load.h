/* Loading a model of either kind by a file's path or a built-in name. This folder is in libisitl
 * and libisitl-runtime, but not in the build for firmware, which has no files. */
#ifndef ITL_RUNTIME_LOADING_LOAD_H
#define ITL_RUNTIME_LOADING_LOAD_H

#include "runtime/blob/blob.h"

#include <isitl/file.h>

/* The kind of the model that `path` names as an exported blob or as a built-in model. For anything
 * else it is ISITL_FILE_OTHER. A file hides a built-in model of the same name. */
isitl_file_kind itl_identify_blob(const char *path);

/* Reads, into the arena, the blob of a model of this kind from a file that is not a bare blob. */
typedef isitl_status (*itl_container_reader)(const char *path, isitl_file_kind kind, itl_blob *blob,
                                             itl_arena *arena, isitl_error *error);

/* Fails with a message for a file that holds the other kind of model than `wanted`. */
isitl_status itl_wrong_model_kind(isitl_file_kind wanted, isitl_error *error);

/* The public functions of these names, given the library's reader of containers. A model of format
 * 1 is migrated. */
isitl_status itl_model_load(const isitl_context *context, const char *path,
                            itl_container_reader read, isitl_model **model, isitl_error *error);
isitl_status itl_depth_model_load(const isitl_context *context, const char *path,
                                  itl_container_reader read, isitl_depth_model **model,
                                  isitl_error *error);

#endif
