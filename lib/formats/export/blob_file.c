#include "formats/export/blob_file.h"

#include "formats/export/c_identifier.h"
#include "formats/files/output.h"

/* The name of the blob's array in HDF5, and by default in C. */
static const char *array_name(isitl_file_kind kind)
{
    return kind == ISITL_FILE_MODEL ? ITL_MODEL_ARRAY : ITL_DEPTH_MODEL_ARRAY;
}

typedef struct {
    isitl_file_kind kind;
    itl_blob *blob;
    itl_arena *arena;
} read_request;

static isitl_status read_array(itl_hdf5 *file, void *user, isitl_error *error)
{
    const read_request *request = user;
    const bool depth = request->kind == ISITL_FILE_DEPTH_MODEL;
    if (itl_hdf5_has(file, depth ? ITL_MODEL_ARRAY : ITL_DEPTH_MODEL_ARRAY))
        return itl_wrong_model_kind(request->kind, error);
    const char *name = array_name(request->kind);
    itl_hdf5_array array = {name};
    ITL_TRY_IN(itl_hdf5_inspect(file, &array, error), error, "not a model");
    const size_t size = request->blob->size = array.dimensions[0];
    if (size > ITL_MAX_BLOB_SIZE)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "it claims %zu bytes, and a model has at most 2^28", size);
    ITL_NEW(request->blob->bytes, size, request->arena, error);
    return itl_hdf5_get(file, &(itl_hdf5_array){name, ITL_BYTES, 1, {size}}, request->blob->bytes,
                        error);
}

isitl_status itl_blob_read_hdf5(const char *path, isitl_file_kind kind, itl_blob *blob,
                                itl_arena *arena, isitl_error *error)
{
    return itl_hdf5_read(path, read_array, &(read_request){kind, blob, arena}, error);
}

static isitl_status write_hdf5(itl_hdf5 *file, void *user, isitl_error *)
{
    const itl_blob_source *source = user;
    itl_hdf5_put(file,
                 &(itl_hdf5_array){array_name(source->kind), ITL_BYTES, 1, {source->blob.size}},
                 source->blob.bytes, nullptr);
    itl_hdf5_put_text(file, "/", "format",
                      source->kind == ISITL_FILE_MODEL ? "libisitl model" : "libisitl depth model");
    source->put_attributes(file, source->model);
    return ISITL_OK;
}

isitl_status itl_blob_save(itl_blob_source source, const char *path, isitl_error *error)
{
    ITL_TRY(isitl_output_check(
        path, source.kind == ISITL_FILE_MODEL ? ISITL_OUTPUT_MODEL : ISITL_OUTPUT_DEPTH_MODEL,
        error));
    itl_arena arena = itl_arena_on(source.context);
    isitl_status status = itl_blob_migrate(source.format, &source.blob, &arena, error);
    if (status == ISITL_OK)
        status = itl_hdf5_write(path, write_hdf5, &source, error);
    return itl_arena_end(&arena, status);
}

static void put_array(isitl_output *output, const char *kind, const char *name,
                      const unsigned char *blob, size_t size)
{
    itl_put_format(output,
                   "/* A model of libisitl %s, for isitl_%s_open_blob. */\n#include <stddef.h>\n\n"
                   "const size_t %s_size = %zu;\n_Alignas(64) const unsigned char %s[%zu] = {",
                   isitl_version(), kind, name, size, name, size);
    for (size_t i = 0; i < size; i++)
        itl_put_format(output, i % 24 ? "%d," : "\n%d,", blob[i]);
    itl_put_text(output, "\n};\n");
}

static isitl_status write_export(itl_blob_source *source, const char *path, const char *name,
                                 itl_arena *arena, isitl_error *error)
{
    const bool as_array = itl_path_ends_with(path, ".c");
    if (!as_array && !itl_path_ends_with(path, ".bin"))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "a model is exported as .bin or .c, not as %s",
                        path);
    if (name && !as_array)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "a name is for a C array, and %s is a blob, which has none", path);
    ITL_TRY(name ? itl_check_c_identifier(name, error) : ISITL_OK);
    ITL_TRY(itl_blob_migrate(source->format, &source->blob, arena, error));
    const char *kind = array_name(source->kind);
    const itl_blob blob = source->blob;
    isitl_output *output;
    ITL_TRY(isitl_output_create(source->context, path, ISITL_OUTPUT_EXPORT, &output, error));
    if (as_array)
        put_array(output, kind, name ? name : kind, (const unsigned char *)blob.bytes, blob.size);
    else
        itl_put(output, blob.bytes, blob.size);
    return itl_output_close(output, ISITL_OK, error);
}

isitl_status itl_blob_export(itl_blob_source source, const char *path, const char *name,
                             isitl_error *error)
{
    itl_arena arena = itl_arena_on(source.context);
    return itl_arena_end(&arena, write_export(&source, path, name, &arena, error));
}
