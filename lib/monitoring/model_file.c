/* Loading, saving and exporting a depth model. */
#include "formats/export/blob_file.h"
#include "formats/files/files.h"
#include "runtime/loading/built_in.h"

static void put_attributes(itl_hdf5 *file, const void *handle)
{
    const isitl_depth_model *model = handle;
    const itl_depth_description *d = model->description;
    itl_hdf5_put_text(file, "/", "architecture",
                      d->architecture == ISITL_ARCHITECTURE_PAPER ? "paper" : "compact");
    itl_hdf5_put_numbers(file, "pixel_size_m", &d->optics.pixel_size, 1);
    itl_hdf5_put_text(file, "/", "origin", d->origin);
}

static itl_blob_source source_of(const isitl_depth_model *model)
{
    return (itl_blob_source){.context = model->arena.context,
                             .kind = ISITL_FILE_DEPTH_MODEL,
                             .format = &itl_depth_model_format,
                             .blob = model->blob,
                             .model = model,
                             .put_attributes = put_attributes};
}

isitl_status isitl_depth_model_load(const isitl_context *context, const char *path,
                                    isitl_depth_model **model, isitl_error *error)
{
    if (!context || !path || !model || !itl_path_ends_with(path, ".json"))
        return itl_depth_model_load(context, path, itl_blob_read_hdf5, model, error);
    *model = nullptr;
    isitl_model *field_model;
    ITL_TRY(isitl_model_load(context, path, &field_model, error));
    return itl_depth_model_specialise(field_model, model, error);
}

isitl_status isitl_depth_model_from_material(const isitl_material *material,
                                             isitl_depth_model **model, isitl_error *error)
{
    ITL_REQUIRE(model, error);
    *model = nullptr;
    isitl_model *field_model;
    ITL_TRY(isitl_model_from_material(material, 0, ISITL_REFERENCE_NEW_LABORATORY, &field_model,
                                      error));
    return itl_depth_model_specialise(field_model, model, error);
}

isitl_status isitl_depth_model_save(const isitl_depth_model *model, const char *path,
                                    isitl_error *error)
{
    ITL_REQUIRE(model && path, error);
    return itl_blob_save(source_of(model), path, error);
}

isitl_status isitl_depth_model_export(const isitl_depth_model *model, const char *path,
                                      const char *name, isitl_error *error)
{
    ITL_REQUIRE(model && path, error);
    return itl_blob_export(source_of(model), path, name, error);
}
