/* The loaders of libisitl-runtime. libisitl has its own, which also read HDF5. */
#include "runtime/loading/load.h"

static isitl_status refuse_container(const char *path, isitl_file_kind kind, itl_blob *blob,
                                     itl_arena *arena, isitl_error *error)
{
    (void)kind, (void)blob, (void)arena;
    return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                    "%s is not an exported model, and libisitl-runtime cannot read HDF5: convert "
                    "it with 'isitl export MODEL.h5 -o MODEL.bin'",
                    path);
}

isitl_status isitl_model_load(const isitl_context *context, const char *path, isitl_model **model,
                              isitl_error *error)
{
    return itl_model_load(context, path, refuse_container, model, error);
}

isitl_status isitl_depth_model_load(const isitl_context *context, const char *path,
                                    isitl_depth_model **model, isitl_error *error)
{
    return itl_depth_model_load(context, path, refuse_container, model, error);
}
