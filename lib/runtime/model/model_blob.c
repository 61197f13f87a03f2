/* A field model's sections: creating them, and checking those of a stored model. */
#include "runtime/model/model.h"

_Static_assert(sizeof(isitl_model) <= ISITL_MODEL_MEMORY, "the size is public");
_Static_assert(sizeof(itl_description) == 7464, "the description's layout is part of the format");
_Static_assert(sizeof(itl_correction) == 34736 && sizeof(itl_history) == 8, "so are these");

_Static_assert(sizeof(itl_any_alloy) == 75352 && sizeof(itl_trial) == 24 + 8 * ISITL_MAX_INPUTS,
               "and these");

static bool is_any_alloy(const itl_description *d)
{
    return d->imaging.recipe == ISITL_RECIPE_NESTED && !d->stage_count;
}

/* NULL in any other model, and if a stored section has the wrong size. */
static void *alloy_section(itl_layout *at, const itl_description *d, const char *tag, size_t size)
{
    size_t found = is_any_alloy(d) ? size : 0;
    void *section = itl_blob_section(at, tag, ITL_SECTION_REQUIRED, &found);
    return is_any_alloy(d) && found == size ? section : NULL;
}

/* A size that does not fit becomes one that itl_model_attach refuses. */
static void *optional_section(itl_layout *at, const char *tag, uint32_t *size)
{
    size_t found = *size;
    void *section = itl_blob_section(at, tag, ITL_SECTION_OPTIONAL, &found);
    *size = (uint32_t)ITL_MIN(found, UINT32_MAX);
    return section;
}

static void lay_out(void *handle, void *description, itl_layout *at)
{
    isitl_model *model = handle;
    const itl_description *d = model->description = description;
    const bool paper = d->imaging.recipe == ISITL_RECIPE_PAPER;
    const uint64_t inputs = d->input_count, sets = paper ? d->imaging.level_count : 1;
    const uint64_t trend = !d->stage_count ? 0 : itl_feature_count(d) * itl_image_size(&d->imaging);
    uint64_t basis = 0;
    model->weights = itl_blob_array(at, "weights", sets * d->network.weight_count, sizeof(float));
    model->trend = itl_blob_array(at, "trend", trend, sizeof(float));
    model->samples = itl_blob_array(at, "samples", inputs * d->sample_count, sizeof(double));
    for (int32_t stage = 0; stage < d->stage_count; stage++) {
        char support[] = "support 0", coefficients[] = "coefficients 0";
        support[sizeof support - 2] = coefficients[sizeof coefficients - 2] = (char)('0' + stage);
        basis = itl_basis_size(&d->stages[stage], d->input_count);
        model->support[stage] =
            itl_blob_array(at, support, inputs * d->stages[stage].count, sizeof(double));
        model->coefficients[stage] =
            itl_blob_array(at, coefficients, basis * itl_scalar_count(&d->imaging), sizeof(double));
    }
    model->modes = itl_blob_array(at, "modes", basis * d->mode_count, sizeof(double));
    model->whitener =
        itl_blob_array(at, "whitener", d->calibrated ? 0 : basis * (basis + 1) / 2, sizeof(double));
    model->correction = itl_blob_array(at, "correction", d->calibrated, sizeof(itl_correction));

    model->any_alloy = alloy_section(at, d, "any alloy", sizeof(itl_any_alloy));
    float *shape_modes = alloy_section(at, d, "shape modes", sizeof(itl_shape_modes));
    if (is_any_alloy(d))
        model->shape_modes = shape_modes;
    model->history = optional_section(at, "history", &model->history_size);
    model->outcomes = optional_section(at, "outcomes", &model->outcomes_size);
}

static bool network_valid(const itl_description *d)
{
    const bool paper = d->imaging.recipe == ISITL_RECIPE_PAPER;
    if (!paper && !d->network.layer_count)
        return !d->network.weight_count;
    return itl_network_valid(&d->network) &&
           itl_tensor_size(&d->network, 0) == (size_t)d->input_count &&
           itl_output_size(&d->network) == (paper ? ITL_PIXELS : itl_image_size(&d->imaging));
}

static bool description_valid(const void *description)
{
    const itl_description *d = description;
    const itl_imaging *imaging = &d->imaging;
    const bool paper = imaging->recipe == ISITL_RECIPE_PAPER;
    bool valid = (paper || imaging->recipe == ISITL_RECIPE_NESTED) &&
                 itl_within(imaging->level_count, 1, ISITL_MAX_LEVELS) &&
                 itl_within(imaging->has_surface, 0, !paper) &&
                 itl_within(d->input_count, 1, ISITL_MAX_INPUTS) &&
                 itl_within(d->setting_count, d->input_count, ISITL_MAX_SETTINGS) &&
                 itl_within(d->sample_count, !is_any_alloy(d), ITL_MAX_SAMPLES) &&
                 itl_within(d->mode_count, 0, paper ? 0 : ITL_MAX_MODES) &&
                 itl_within(d->calibrated, 0, !paper) &&
                 itl_within(d->stage_count, 0, paper ? 0 : ITL_MAX_STAGES) &&
                 ITL_TERMINATED(d->origin) && ITL_TERMINATED(imaging->alloy.name) &&
                 network_valid(d);
    if (is_any_alloy(d))
        valid &= d->input_count == ITL_ALLOY_INPUTS && imaging->level_count == ITL_ALLOY_LEVELS &&
                 imaging->has_surface && !d->mode_count && !d->network.layer_count;
    for (int32_t i = 0; valid && i < d->setting_count; i++)
        valid =
            ITL_TERMINATED(d->settings[i].label.name) && ITL_TERMINATED(d->settings[i].label.unit);
    for (int32_t i = 0; valid && i < d->stage_count; i++)
        valid = itl_within(d->stages[i].order, 1, 3) &&
                itl_within(d->stages[i].count, 1, ITL_MAX_SUPPORT);
    return valid;
}

const itl_blob_format itl_model_format = {.magic = "ISITLMDL",
                                          .name = "model",
                                          .description_size = sizeof(itl_description),
                                          .description_valid = description_valid,
                                          .lay_out = lay_out};

static isitl_status create(const isitl_context *context, const itl_description *description,
                           size_t history_size, size_t outcome_count, isitl_model **model,
                           isitl_error *error)
{
    isitl_model *made = itl_handle_create(context, sizeof *made);
    if (made) {
        made->history_size = (uint32_t)history_size;
        made->outcomes_size = (uint32_t)(outcome_count * sizeof(itl_trial));
    }
    ITL_HAND_OVER(
        made,
        itl_blob_create(&itl_model_format, made, description, &made->blob, &made->arena, error),
        model, error);
}

isitl_status itl_model_create(const isitl_context *context, const itl_description *description,
                              isitl_model **model, isitl_error *error)
{
    return create(context, description, 0, 0, model, error);
}

static void copy_array(void *target, const void *source, size_t count, size_t item_size)
{
    if (count)
        memcpy(target, source, count * item_size);
}

isitl_status itl_model_create_calibrated(const isitl_model *parent, size_t track_count,
                                         size_t outcome_count, isitl_model **model,
                                         isitl_error *error)
{
    itl_description d = *parent->description;
    d.calibrated = true;
    ITL_TRY(create(parent->arena.context, &d, sizeof(itl_history) + track_count * sizeof(uint64_t),
                   outcome_count, model, error));
    const isitl_model *copy = *model;
    copy_array(copy->correction, parent->correction, parent->description->calibrated,
               sizeof(itl_correction));
    if (parent->any_alloy) {
        *copy->any_alloy = *parent->any_alloy;
        memcpy(copy->shape_modes, parent->shape_modes, sizeof(itl_shape_modes));
        return ISITL_OK;
    }
    const size_t inputs = d.input_count;
    size_t basis = 0;
    copy_array(copy->weights, parent->weights, d.network.weight_count, sizeof(float));
    copy_array(copy->trend, parent->trend, itl_feature_count(&d) * itl_image_size(&d.imaging),
               sizeof(float));
    copy_array(copy->samples, parent->samples, inputs * d.sample_count, sizeof(double));
    for (int32_t stage = 0; stage < d.stage_count; stage++) {
        basis = itl_basis_size(&d.stages[stage], d.input_count);
        copy_array(copy->support[stage], parent->support[stage], inputs * d.stages[stage].count,
                   sizeof(double));
        copy_array(copy->coefficients[stage], parent->coefficients[stage],
                   basis * itl_scalar_count(&d.imaging), sizeof(double));
    }
    copy_array(copy->modes, parent->modes, basis * d.mode_count, sizeof(double));
    return ISITL_OK;
}

isitl_status itl_model_attach(isitl_model *model, itl_blob blob, isitl_error *error)
{
    ITL_TRY(itl_blob_open(&itl_model_format, model, blob, error));
    model->blob = blob;
    const itl_correction *correction = model->correction;
    if (is_any_alloy(model->description) &&
        !(model->any_alloy && model->shape_modes && ITL_TERMINATED(model->any_alloy->credits)))
        return ITL_BLOB_DAMAGED(error);
    if (model->history_size % sizeof(uint64_t) || model->outcomes_size % sizeof(itl_trial) ||
        (correction && !(ITL_TERMINATED(correction->origin) &&
                         itl_within(correction->spot, -1, model->description->setting_count - 1))))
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
    ITL_HAND_OVER(made, itl_model_attach(made, (itl_blob){(char *)blob, size}, error), model,
                  error);
}

const void *isitl_model_blob(const isitl_model *model, size_t *size)
{
    if (size)
        *size = model ? model->blob.size : 0;
    return model ? model->blob.bytes : NULL;
}

void isitl_model_destroy(isitl_model *model)
{
    if (model)
        itl_arena_free(&model->arena);
}
