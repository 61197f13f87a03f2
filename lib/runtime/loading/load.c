#include "runtime/loading/load.h"

#include "runtime/camera/model.h"
#include "runtime/loading/alloy_bank.h"
#include "runtime/loading/built_in.h"
#include "runtime/model/model.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_regular_file(const char *path)
{
    struct stat status;
    return !stat(path, &status) && S_ISREG(status.st_mode);
}

/* Returns the number of bytes that were read. */
static size_t read_start(const char *path, char *bytes, size_t size)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return 0;
    const size_t count = fread(bytes, 1, size, file);
    (void)fclose(file);
    return count;
}

isitl_file_kind itl_identify_blob(const char *path)
{
    if (!is_regular_file(path))
        return itl_bank_find(path)          ? ISITL_FILE_MODEL
               : itl_find_depth_alloy(path) ? ISITL_FILE_DEPTH_MODEL
                                            : ISITL_FILE_OTHER;
    char magic[sizeof itl_model_format.magic] = "";
    read_start(path, magic, sizeof magic - 1);
    return !strcmp(magic, itl_model_format.magic)         ? ISITL_FILE_MODEL
           : !strcmp(magic, itl_depth_model_format.magic) ? ISITL_FILE_DEPTH_MODEL
                                                          : ISITL_FILE_OTHER;
}

isitl_status itl_wrong_model_kind(isitl_file_kind wanted, isitl_error *error)
{
    return ITL_FAIL(error, ISITL_ERROR_FORMAT, "this model takes %s",
                    wanted == ISITL_FILE_DEPTH_MODEL ? "process settings, not thermal images"
                                                     : "thermal images, not process settings");
}

static isitl_status no_such_model(const char *path, isitl_file_kind kind, int reason,
                                  isitl_error *error)
{
    char list[192];
    itl_list_built_in_alloys(list, sizeof list);
    return ITL_FAIL(error, ISITL_ERROR_FILE,
                    "%s is not a built-in %smodel (%s): cannot read %s: %s", path,
                    kind == ISITL_FILE_DEPTH_MODEL ? "depth " : "", list, path, strerror(reason));
}

static isitl_status find_blob(const char *path, isitl_file_kind kind, itl_container_reader read,
                              itl_blob *blob, itl_arena *arena, isitl_error *error)
{
    struct stat status;
    if (stat(path, &status) || access(path, R_OK))
        return no_such_model(path, kind, errno, error);
    if (S_ISDIR(status.st_mode))
        return no_such_model(path, kind, EISDIR, error);
    const isitl_file_kind found = itl_identify_blob(path);
    if (found == ISITL_FILE_OTHER)
        return read(path, kind, blob, arena, error);
    ITL_TRY_IN(found == kind ? ISITL_OK : itl_wrong_model_kind(kind, error), error, "%s", path);
    if (status.st_size > ITL_MAX_BLOB_SIZE)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "%s has %lld bytes, and a model has at most 2^28", path,
                        (long long)status.st_size);
    ITL_NEW(blob->bytes, status.st_size, arena, error);
    blob->size = read_start(path, blob->bytes, (size_t)status.st_size);
    return ISITL_OK;
}

static isitl_status attach(void *model, isitl_file_kind kind, itl_blob blob, isitl_error *error)
{
    return kind == ISITL_FILE_MODEL ? itl_model_attach(model, blob, error)
                                    : itl_depth_model_attach(model, blob, error);
}

/* `arena` is the model's own. */
static isitl_status load(const char *path, isitl_file_kind kind, itl_container_reader read,
                         void *model, itl_arena *arena, isitl_error *error)
{
    itl_blob stored;
    ITL_TRY(find_blob(path, kind, read, &stored, arena, error));
    ITL_TRY_IN(attach(model, kind, stored, error), error, "%s", path);
    itl_blob current = stored;
    ITL_TRY(itl_blob_migrate(kind == ISITL_FILE_MODEL ? &itl_model_format : &itl_depth_model_format,
                             &current, arena, error));
    if (current.bytes == stored.bytes)
        return ISITL_OK;
    itl_release(arena, stored.bytes);
    return attach(model, kind, current, error);
}

static isitl_status specialise(const isitl_context *context, const itl_bank_alloy *alloy,
                               isitl_model **model, isitl_error *error)
{
    const itl_alloy_request request = {alloy->name, &alloy->constants, &alloy->law,
                                       ITL_DEFAULT_WAVELENGTH, ISITL_REFERENCE_NEW_LABORATORY};
    return itl_model_specialise(context, &request, model, error);
}

isitl_status itl_model_load(const isitl_context *context, const char *path,
                            itl_container_reader read, isitl_model **model, isitl_error *error)
{
    ITL_REQUIRE(model, error);
    *model = NULL;
    ITL_REQUIRE(context && path, error);
    const itl_bank_alloy *alloy = is_regular_file(path) ? nullptr : itl_bank_find(path);
    if (alloy)
        return specialise(context, alloy, model, error);
    isitl_model *made = itl_handle_create(context, sizeof *made);
    ITL_HAND_OVER(made, load(path, ISITL_FILE_MODEL, read, made, &made->arena, error), model,
                  error);
}

isitl_status itl_depth_model_load(const isitl_context *context, const char *path,
                                  itl_container_reader read, isitl_depth_model **model,
                                  isitl_error *error)
{
    ITL_REQUIRE(model, error);
    *model = NULL;
    ITL_REQUIRE(context && path, error);
    const itl_bank_alloy *alloy = is_regular_file(path) ? nullptr : itl_find_depth_alloy(path);
    if (alloy) {
        isitl_model *field_model;
        ITL_TRY(specialise(context, alloy, &field_model, error));
        return itl_depth_model_specialise(field_model, model, error);
    }
    isitl_depth_model *made = itl_handle_create(context, sizeof *made);
    ITL_HAND_OVER(made, load(path, ISITL_FILE_DEPTH_MODEL, read, made, &made->arena, error), model,
                  error);
}
