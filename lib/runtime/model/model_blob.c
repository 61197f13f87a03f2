/* The blob: laying it out, sealing it, and checking one that comes from outside. */
#include "runtime/blob/blob.h"
#include "runtime/model/model.h"

static const itl_blob_format format = {"ISITLMDL", "model", ITL_BLOB_VERSION,
                                       sizeof(itl_description)};

_Static_assert(sizeof(isitl_model) <= ISITL_MODEL_MEMORY, "the size is public");
_Static_assert(sizeof(itl_description) == 7464, "the description's layout is part of the format");
_Static_assert(sizeof(itl_correction) == 34736, "so is the correction's");

/* Points the model's arrays into its blob, and returns the blob's size. */
static uint64_t lay_out(const itl_description *d, isitl_model *model)
{
    const bool paper = d->imaging.recipe == ISITL_RECIPE_PAPER;
    const uint64_t inputs = d->input_count, sets = paper ? d->imaging.level_count : 1;
    uint64_t basis = 0;
    itl_cursor at = {model->blob, ITL_ALIGNMENT};
    model->description = itl_blob_take(&at, 1, sizeof *d);
    model->weights = itl_blob_take(&at, sets * d->network.weight_count, sizeof(float));
    model->trend = itl_blob_take(
        &at, paper ? 0 : itl_feature_count(d) * itl_image_size(&d->imaging), sizeof(float));
    model->samples = itl_blob_take(&at, inputs * d->sample_count, sizeof(double));
    for (int32_t stage = 0; stage < d->stage_count; stage++) {
        basis = itl_basis_size(&d->stages[stage], d->input_count);
        model->support[stage] = itl_blob_take(&at, inputs * d->stages[stage].count, sizeof(double));
        model->coefficients[stage] =
            itl_blob_take(&at, basis * itl_scalar_count(&d->imaging), sizeof(double));
    }
    model->modes = itl_blob_take(&at, basis * d->mode_count, sizeof(double));
    model->whitener =
        itl_blob_take(&at, d->calibrated ? 0 : basis * (basis + 1) / 2, sizeof(double));
    model->correction = itl_blob_take(&at, d->calibrated, sizeof(itl_correction));
    return at.used;
}

static isitl_status allocate_blob(isitl_model *model, const itl_description *description,
                                  isitl_error *error)
{
    model->size = (size_t)lay_out(description, model);
    ITL_NEW(model->blob, model->size, &model->arena, error);
    lay_out(description, model);
    *model->description = *description;
    return ISITL_OK;
}

isitl_status itl_model_create(const isitl_context *context, const itl_description *description,
                              isitl_model **model, isitl_error *error)
{
    isitl_model *made = itl_handle_create(context, sizeof *made);
    ITL_HAND_OVER(made, allocate_blob(made, description, error), model, error);
}

isitl_status itl_model_create_calibrated(const isitl_model *parent, isitl_model **model,
                                         isitl_error *error)
{
    itl_description description = *parent->description;
    description.calibrated = true;
    ITL_TRY(itl_model_create(parent->arena.context, &description, model, error));
    const char *end =
        parent->description->calibrated ? parent->blob + parent->size : (char *)parent->whitener;
    memcpy((*model)->weights, parent->weights, end - (char *)parent->weights);
    return ISITL_OK;
}

void itl_model_write_checksum(isitl_model *model)
{
    itl_blob_write_checksum(&format, model->blob, model->size);
}

/* Whatever is used as a size or an index. */
static bool description_valid(const itl_description *d)
{
    const itl_imaging *imaging = &d->imaging;
    const bool paper = imaging->recipe == ISITL_RECIPE_PAPER;
    bool valid = (paper || imaging->recipe == ISITL_RECIPE_NESTED) &&
                 itl_within(imaging->level_count, 1, ISITL_MAX_LEVELS) &&
                 itl_within(imaging->has_surface, 0, !paper) &&
                 itl_within(d->input_count, 1, ISITL_MAX_INPUTS) &&
                 itl_within(d->setting_count, d->input_count, ISITL_MAX_SETTINGS) &&
                 itl_within(d->sample_count, 1, ITL_MAX_SAMPLES) &&
                 itl_within(d->mode_count, 0, paper ? 0 : ITL_MAX_MODES) &&
                 itl_within(d->calibrated, 0, !paper) &&
                 itl_within(d->stage_count, !paper, paper ? 0 : ITL_MAX_STAGES) &&
                 ITL_TERMINATED(d->origin) && ITL_TERMINATED(imaging->alloy.name) &&
                 itl_network_valid(&d->network) &&
                 itl_tensor_size(&d->network, 0) == (size_t)d->input_count &&
                 itl_output_size(&d->network) == (paper ? ITL_PIXELS : itl_image_size(imaging));
    for (int32_t i = 0; valid && i < d->setting_count; i++)
        valid =
            ITL_TERMINATED(d->settings[i].label.name) && ITL_TERMINATED(d->settings[i].label.unit);
    for (int32_t i = 0; valid && i < d->stage_count; i++)
        valid = itl_within(d->stages[i].order, 1, 3) &&
                itl_within(d->stages[i].count, 1, ITL_MAX_SUPPORT);
    return valid;
}

isitl_status itl_model_attach(isitl_model *model, const void *blob, size_t size, isitl_error *error)
{
    ITL_TRY(itl_blob_check(&format, blob, size, error));
    const itl_description *description = (const void *)((const char *)blob + ITL_ALIGNMENT);
    if (!description_valid(description) || lay_out(description, model) != size)
        return ITL_BLOB_DAMAGED(error);
    model->blob = (char *)blob;
    model->size = size;
    lay_out(description, model);
    if (description->calibrated &&
        !(ITL_TERMINATED(model->correction->origin) &&
          itl_within(model->correction->spot, -1, description->setting_count - 1)))
        return ITL_BLOB_DAMAGED(error);
    return ISITL_OK;
}

isitl_status isitl_model_open_blob(const isitl_context *context, const void *blob, size_t size,
                                   isitl_model **model, isitl_error *error)
{
    ITL_REQUIRE(model, error);
    *model = NULL;
    ITL_REQUIRE(context && blob, error);
    ITL_REQUIRE((uintptr_t)blob % 8 == 0, error);
    isitl_model *made = itl_handle_create(context, sizeof *made);
    ITL_HAND_OVER(made, itl_model_attach(made, blob, size, error), model, error);
}

const void *isitl_model_blob(const isitl_model *model, size_t *size)
{
    if (size)
        *size = model ? model->size : 0;
    return model ? model->blob : NULL;
}

void isitl_model_destroy(isitl_model *model)
{
    if (model)
        itl_arena_free(&model->arena);
}
