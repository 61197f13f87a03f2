/* Loading, saving and exporting a field model. */
#include "formats/export/blob_file.h"
#include "formats/files/files.h"
#include "runtime/core/text.h"
#include "runtime/model/model.h"

static void put_attributes(itl_hdf5 *file, const void *handle)
{
    const isitl_model *model = handle;
    const itl_description *d = model->description;
    char inputs[1024] = "";
    for (const itl_setting *input = d->settings; input < d->settings + d->input_count; input++) {
        char heading[ITL_HEADING_SIZE];
        itl_label_heading(&input->label, heading);
        itl_list_append(inputs, sizeof inputs, heading);
    }
    itl_hdf5_put_text(file, "/", "recipe",
                      d->imaging.recipe == ISITL_RECIPE_PAPER ? "paper" : "nested");
    itl_hdf5_put_text(file, "/", "inputs", inputs);
    itl_hdf5_put_numbers(file, "levels", d->imaging.levels, d->imaging.level_count);
    itl_hdf5_put_text(file, "/", "material", d->imaging.alloy.name);
    itl_hdf5_put_text(file, "/", "origin", d->origin);
    if (d->calibrated)
        itl_hdf5_put_text(file, "/", "calibrated", model->correction->origin);
}

static itl_blob_source source_of(const isitl_model *model)
{
    return (itl_blob_source){.context = model->arena.context,
                             .kind = ISITL_FILE_MODEL,
                             .format = &itl_model_format,
                             .blob = model->blob,
                             .model = model,
                             .put_attributes = put_attributes};
}

isitl_status isitl_model_load(const isitl_context *context, const char *path, isitl_model **model,
                              isitl_error *error)
{
    if (!context || !path || !model || !itl_path_ends_with(path, ".json"))
        return itl_model_load(context, path, itl_blob_read_hdf5, model, error);
    *model = nullptr;
    isitl_material *material;
    ITL_TRY(isitl_material_load(context, path, &material, error));
    const isitl_status status =
        isitl_model_from_material(material, 0, ISITL_REFERENCE_NEW_LABORATORY, model, error);
    isitl_material_destroy(material);
    return status;
}

isitl_status isitl_model_save(const isitl_model *model, const char *path, isitl_error *error)
{
    ITL_REQUIRE(model && path, error);
    return itl_blob_save(source_of(model), path, error);
}

isitl_status isitl_model_export(const isitl_model *model, const char *path, const char *name,
                                isitl_error *error)
{
    ITL_REQUIRE(model && path, error);
    return itl_blob_export(source_of(model), path, name, error);
}
