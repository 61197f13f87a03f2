/* A depth model's sections and its getters. */
#include "runtime/camera/model.h"

#include "runtime/core/numeric.h"

_Static_assert(sizeof(isitl_depth_model) <= ISITL_MODEL_MEMORY, "the size is public");
_Static_assert(sizeof(itl_depth_description) == 2736,
               "the description's layout is part of the format");

/* `present` has one bit for each of the parts that are left, from the lowest. */
static const void *lay_out_part(isitl_depth_model *model, itl_layout *at, const char *tag,
                                size_t wanted, uint32_t *present)
{
    size_t size = *present & 1 ? wanted : 0;
    const void *part = itl_blob_section(at, tag, ITL_SECTION_REQUIRED, &size);
    *present >>= 1;
    model->damaged |= size && size != wanted;
    return part;
}

static void lay_out(void *handle, void *description, itl_layout *at)
{
    isitl_depth_model *model = handle;
    const itl_depth_description *d = model->description = description;
    const uint64_t sets = itl_weight_sets(d), references = d->reference_count;
    model->weights = itl_blob_array(at, "weights", sets * d->network.weight_count, sizeof(float));
    model->references = itl_blob_array(
        at, "references", references * itl_descriptor_size(d->optics.side), sizeof(float));
    model->reference_weights = itl_blob_array(at, "inverse norms", references, sizeof(float));
    itl_depth_parts *parts = &model->parts;
    uint32_t present = model->present;
    parts->head = lay_out_part(model, at, "head", sizeof *parts->head, &present);
    parts->alloy = lay_out_part(model, at, "alloy", sizeof *parts->alloy, &present);
    parts->regression = lay_out_part(model, at, "regression", sizeof *parts->regression, &present);
    parts->table = lay_out_part(model, at, "camera table", sizeof *parts->table, &present);
}

static bool parts_valid(const isitl_depth_model *model)
{
    const itl_depth_parts *parts = &model->parts;
    const itl_depth_description *d = model->description;
    const bool has_state = d->network.layer_count > ITL_STATE_LAYERS &&
                           itl_tensor_size(&d->network, ITL_STATE_LAYERS) == ITL_STATE_SIZE &&
                           d->network.layers[ITL_STATE_LAYERS - 1].kind == ITL_DENSE;
    return !model->damaged && (d->architecture == ISITL_ARCHITECTURE_PAPER || has_state) &&
           (!parts->alloy || ITL_TERMINATED(parts->alloy->name)) &&
           (!parts->table || itl_within(parts->table->exposures, 0, ISITL_MAX_EXPOSURES));
}

static bool description_valid(const void *description)
{
    const itl_depth_description *d = description;
    return itl_within(d->architecture, ISITL_ARCHITECTURE_COMPACT, ISITL_ARCHITECTURE_PAPER) &&
           itl_side_valid(d->optics.side) && !itl_pixel_size_check(d->optics.pixel_size, NULL) &&
           itl_within(d->reference_count, 1, ITL_MAX_REFERENCES) && ITL_TERMINATED(d->origin) &&
           itl_network_valid(&d->network) &&
           itl_tensor_size(&d->network, 0) == itl_window_size(&d->optics) &&
           itl_output_size(&d->network) * itl_weight_sets(d) ==
               ITL_MAPS * itl_window_size(&d->optics);
}

const itl_blob_format itl_depth_model_format = {.magic = "ISITLDPT",
                                                .name = "depth model",
                                                .description_size = sizeof(itl_depth_description),
                                                .description_valid = description_valid,
                                                .lay_out = lay_out};

static void copy_part(const void *target, const void *source, size_t size)
{
    if (source)
        memcpy((void *)target, source, size);
}

static isitl_status fill(isitl_depth_model *model, const isitl_depth_model *source,
                         isitl_error *error)
{
    const itl_depth_description *d = source->description;
    const itl_depth_parts *from = &source->parts, *to = &model->parts;
    model->present = (from->head ? 1 : 0) | (from->alloy ? 2 : 0) | (from->regression ? 4 : 0) |
                     (from->table ? 8 : 0);
    ITL_TRY(itl_blob_create(&itl_depth_model_format, model, d, &model->blob, &model->arena, error));
    const size_t references = sizeof(float) * d->reference_count;
    memcpy(model->weights, source->weights,
           sizeof(float) * itl_weight_sets(d) * d->network.weight_count);
    memcpy(model->references, source->references, references * itl_descriptor_size(d->optics.side));
    memcpy(model->reference_weights, source->reference_weights, references);
    copy_part(to->head, from->head, sizeof *from->head);
    copy_part(to->alloy, from->alloy, sizeof *from->alloy);
    copy_part(to->regression, from->regression, sizeof *from->regression);
    copy_part(to->table, from->table, sizeof *from->table);
    itl_blob_write_checksums(model->blob);
    return ISITL_OK;
}

isitl_status itl_depth_model_create(const isitl_context *context, const isitl_depth_model *source,
                                    isitl_depth_model **model, isitl_error *error)
{
    isitl_depth_model *made = itl_handle_create(context, sizeof *made);
    ITL_HAND_OVER(made, fill(made, source, error), model, error);
}

isitl_status itl_depth_model_attach(isitl_depth_model *model, itl_blob blob, isitl_error *error)
{
    model->blob = blob;
    ITL_TRY(itl_blob_open(&itl_depth_model_format, model, blob, error));
    return parts_valid(model) ? ISITL_OK : ITL_BLOB_DAMAGED(error);
}

isitl_status isitl_depth_model_open_blob(const isitl_context *context, const void *blob,
                                         size_t size, isitl_depth_model **model, isitl_error *error)
{
    ITL_REQUIRE(model, error);
    *model = NULL;
    ITL_REQUIRE(context && blob && (uintptr_t)blob % 8 == 0, error);
    isitl_depth_model *made = itl_handle_create(context, sizeof *made);
    ITL_HAND_OVER(made, itl_depth_model_attach(made, (itl_blob){(char *)blob, size}, error), model,
                  error);
}

const void *isitl_depth_model_blob(const isitl_depth_model *model, size_t *size)
{
    if (size)
        *size = model ? model->blob.size : 0;
    return model ? model->blob.bytes : NULL;
}

void isitl_depth_model_destroy(isitl_depth_model *model)
{
    if (model)
        itl_arena_free(&model->arena);
}

/* Getters answer a NULL model with zeros. */
static const itl_depth_description *describe(const isitl_depth_model *model)
{
    static const itl_depth_description empty;
    return model ? model->description : &empty;
}

isitl_architecture isitl_depth_model_architecture(const isitl_depth_model *model)
{
    return (isitl_architecture)describe(model)->architecture;
}

void isitl_depth_model_convolutions(const isitl_depth_model *model, int32_t kernels[2],
                                    int32_t channels[2])
{
    const itl_depth_description *d = describe(model);
    if (!kernels || !channels)
        return;
    kernels[0] = kernels[1] = channels[0] = channels[1] = 0;
    for (int32_t i = 0, found = 0; i < d->network.layer_count && found < 2; i++) {
        const itl_layer *layer = &d->network.layers[i];
        if (d->architecture == ISITL_ARCHITECTURE_PAPER && layer->kind == ITL_CONVOLUTION) {
            kernels[found] = layer->kernel;
            channels[found++] = layer->shape.channels;
        }
    }
}

int32_t isitl_depth_model_side(const isitl_depth_model *model)
{
    return describe(model)->optics.side;
}

double isitl_depth_model_pixel_size(const isitl_depth_model *model)
{
    return describe(model)->optics.pixel_size;
}

double isitl_depth_model_melting_point(const isitl_depth_model *model)
{
    return describe(model)->optics.melting;
}

int32_t isitl_depth_model_frame_count(const isitl_depth_model *model)
{
    return describe(model)->frame_count;
}

int32_t isitl_depth_model_run_count(const isitl_depth_model *model)
{
    return describe(model)->run_count;
}

const char *isitl_depth_model_origin(const isitl_depth_model *model)
{
    return describe(model)->origin;
}

const char *isitl_depth_model_material(const isitl_depth_model *model)
{
    return model && model->parts.alloy ? model->parts.alloy->name : "";
}

int32_t isitl_depth_model_has_table(const isitl_depth_model *model)
{
    return model && model->parts.table;
}

isitl_status isitl_depth_model_copy_table(const isitl_depth_model *model, isitl_camera *camera,
                                          isitl_error *error)
{
    ITL_REQUIRE(model && camera, error);
    const itl_camera_table *table = model->parts.table;
    if (!table)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "the model was not calibrated on raw counts, so it has no table of them");
    if (!camera->curve)
        ITL_NEW(camera->curve, 1, &camera->arena, error);
    *camera->curve = table->curve;
    camera->exposures = table->exposures;
    camera->dark = table->dark;
    camera->least = table->least;
    camera->full_scale = table->full_scale;
    return ISITL_OK;
}

int32_t isitl_depth_model_test_scores(const isitl_depth_model *model, double *scores)
{
    const itl_depth_description *d = describe(model);
    for (int i = 0; scores && i < ITL_MAPS * ISITL_DEPTH_SCORES; i++)
        scores[i] =
            d->test_count ? d->test_scores[i / ISITL_DEPTH_SCORES][i % ISITL_DEPTH_SCORES] : NAN;
    return d->test_count;
}

double isitl_depth_model_test_score(const isitl_depth_model *model, isitl_map map,
                                    isitl_depth_score score)
{
    const itl_depth_description *d = describe(model);
    return d->test_count && (uint32_t)map < ITL_MAPS && (uint32_t)score < ISITL_DEPTH_SCORES
               ? d->test_scores[map][score]
               : NAN;
}

int32_t isitl_depth_model_calibration(const isitl_depth_model *model, double errors[2])
{
    const itl_calibration *calibration = &describe(model)->calibration;
    for (int i = 0; errors && i < 2; i++)
        errors[i] = calibration->track_count ? calibration->errors[i] : NAN;
    return calibration->track_count;
}
