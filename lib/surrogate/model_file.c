/* Either kind of model in HDF5: its blob, and attributes for people that are never read back. */
#include "formats/files/built_in.h"
#include "formats/hdf5/h5.h"
#include "runtime/camera/model.h"
#include "runtime/core/text.h"
#include "runtime/model/model.h"

#include <stdio.h>

static isitl_status read_blob(itl_hdf5 *file, const char *name, char **blob, size_t *size,
                              itl_arena *arena, isitl_error *error)
{
    const bool depth = !strcmp(name, ITL_DEPTH_MODEL_ARRAY);
    if (itl_hdf5_has(file, depth ? ITL_MODEL_ARRAY : ITL_DEPTH_MODEL_ARRAY))
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "this model takes %s",
                        depth ? "process settings, not thermal images"
                              : "thermal images, not process settings");
    itl_hdf5_array array = {name};
    ITL_TRY_IN(itl_hdf5_inspect(file, &array, error), error, "not a model");
    *size = array.dimensions[0];
    if (*size > 1 << 28)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "it claims %zu bytes, and a model has at most 2^28", *size);
    ITL_NEW(*blob, *size, arena, error);
    return itl_hdf5_get(file, &(itl_hdf5_array){name, ITL_BYTES, 1, {*size}}, *blob, error);
}

static isitl_status read_model(itl_hdf5 *file, void *user, isitl_error *error)
{
    isitl_model *model = user;
    char *blob;
    size_t size;
    ITL_TRY(read_blob(file, ITL_MODEL_ARRAY, &blob, &size, &model->arena, error));
    return itl_model_attach(model, blob, size, error);
}

isitl_status isitl_model_load(const isitl_context *context, const char *path, isitl_model **model,
                              isitl_error *error)
{
    ITL_REQUIRE(model, error);
    *model = NULL;
    ITL_REQUIRE(context && path, error);
    itl_built_in found;
    ITL_TRY(itl_find_built_in(path, ISITL_FILE_MODEL, &found, error));
    if (found.bytes)
        return isitl_model_open_blob(context, found.bytes, found.size, model, error);
    isitl_model *made = itl_handle_create(context, sizeof *made);
    ITL_HAND_OVER(made, itl_hdf5_read(path, read_model, made, error), model, error);
}

static isitl_status write_model(itl_hdf5 *file, void *user, isitl_error *error)
{
    (void)error;
    const isitl_model *model = user;
    const itl_description *d = model->description;
    char inputs[1024] = "";
    for (const itl_setting *input = d->settings; input < d->settings + d->input_count; input++) {
        char label[sizeof input->label + 4];
        snprintf(label, sizeof label, *input->label.unit ? "%.63s (%.15s)" : "%.63s",
                 input->label.name, input->label.unit);
        itl_list_append(inputs, sizeof inputs, label);
    }
    itl_hdf5_put(file, &(itl_hdf5_array){ITL_MODEL_ARRAY, ITL_BYTES, 1, {model->size}}, model->blob,
                 NULL);
    itl_hdf5_put_text(file, "/", "format", "libisitl model");
    itl_hdf5_put_text(file, "/", "recipe",
                      d->imaging.recipe == ISITL_RECIPE_PAPER ? "paper" : "nested");
    itl_hdf5_put_text(file, "/", "inputs", inputs);
    itl_hdf5_put_numbers(file, "levels", d->imaging.levels, d->imaging.level_count);
    itl_hdf5_put_text(file, "/", "material", d->imaging.alloy.name);
    itl_hdf5_put_text(file, "/", "origin", d->origin);
    if (d->calibrated)
        itl_hdf5_put_text(file, "/", "calibrated", model->correction->origin);
    return ISITL_OK;
}

isitl_status isitl_model_save(const isitl_model *model, const char *path, isitl_error *error)
{
    ITL_REQUIRE(model && path, error);
    ITL_TRY(isitl_output_check(path, ISITL_OUTPUT_MODEL, error));
    return itl_hdf5_write(path, write_model, (void *)model, error);
}

static isitl_status read_depth_model(itl_hdf5 *file, void *user, isitl_error *error)
{
    isitl_depth_model *model = user;
    char *blob;
    size_t size;
    ITL_TRY(read_blob(file, ITL_DEPTH_MODEL_ARRAY, &blob, &size, &model->arena, error));
    return itl_depth_model_attach(model, blob, size, error);
}

isitl_status isitl_depth_model_load(const isitl_context *context, const char *path,
                                    isitl_depth_model **model, isitl_error *error)
{
    ITL_REQUIRE(model, error);
    *model = NULL;
    ITL_REQUIRE(context && path, error);
    itl_built_in found;
    ITL_TRY(itl_find_built_in(path, ISITL_FILE_DEPTH_MODEL, &found, error));
    if (found.bytes)
        return isitl_depth_model_open_blob(context, found.bytes, found.size, model, error);
    isitl_depth_model *made = itl_handle_create(context, sizeof *made);
    ITL_HAND_OVER(made, itl_hdf5_read(path, read_depth_model, made, error), model, error);
}

static isitl_status write_depth_model(itl_hdf5 *file, void *user, isitl_error *error)
{
    (void)error;
    const isitl_depth_model *model = user;
    const itl_depth_description *d = model->description;
    itl_hdf5_put(file, &(itl_hdf5_array){ITL_DEPTH_MODEL_ARRAY, ITL_BYTES, 1, {model->size}},
                 model->blob, NULL);
    itl_hdf5_put_text(file, "/", "format", "libisitl depth model");
    itl_hdf5_put_text(file, "/", "architecture",
                      d->architecture == ISITL_ARCHITECTURE_PAPER ? "paper" : "compact");
    itl_hdf5_put_numbers(file, "pixel_size_m", &d->optics.pixel_size, 1);
    itl_hdf5_put_text(file, "/", "origin", d->origin);
    return ISITL_OK;
}

isitl_status isitl_depth_model_save(const isitl_depth_model *model, const char *path,
                                    isitl_error *error)
{
    ITL_REQUIRE(model && path, error);
    ITL_TRY(isitl_output_check(path, ISITL_OUTPUT_DEPTH_MODEL, error));
    return itl_hdf5_write(path, write_depth_model, (void *)model, error);
}
