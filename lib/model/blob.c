/* The blob: laying it out, sealing it, and checking one that comes from outside. */
#include "model/model.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "blobs are little-endian and are read in place"
#endif

typedef struct {
    char magic[8];
    uint64_t version, size, checksum; /* the checksum covers all that follows it */
} header;

static const char magic[8] = "ISITLMDL";

_Static_assert(sizeof(itl_description) == 7464, "the description's layout is part of the format");

/* Every step is a bijection of the state, so a change to any one word always changes the result. */
static uint64_t checksum(const char *blob, size_t size)
{
    uint64_t state = size;
    for (size_t at = sizeof(header); at < size; at += sizeof state) {
        uint64_t word;
        memcpy(&word, blob + at, sizeof word);
        state = (state ^ word) * 0x9e3779b97f4a7c15u;
        state ^= state >> 32;
    }
    return state;
}

typedef struct {
    char *blob; /* NULL while only measuring */
    uint64_t used;
} cursor;

static void *take(cursor *at, uint64_t count, size_t size)
{
    const uint64_t start = at->used;
    at->used += (count * size + ITL_ALIGNMENT - 1) / ITL_ALIGNMENT * ITL_ALIGNMENT;
    return at->blob ? at->blob + start : NULL;
}

/* Points the model's arrays into its blob, and returns the blob's size. */
static uint64_t lay_out(const itl_description *d, isitl_model *model)
{
    const bool paper = d->imaging.recipe == ISITL_RECIPE_PAPER;
    const uint64_t inputs = d->input_count, sets = paper ? d->imaging.level_count : 1;
    uint64_t basis = 0;
    cursor at = {model->blob, 0};
    take(&at, 1, sizeof(header));
    model->description = take(&at, 1, sizeof *d);
    model->weights = take(&at, sets * d->network.weight_count, sizeof(float));
    model->trend =
        take(&at, paper ? 0 : itl_feature_count(d) * itl_image_size(&d->imaging), sizeof(float));
    model->samples = take(&at, inputs * d->sample_count, sizeof(double));
    for (int32_t stage = 0; stage < d->stage_count; stage++) {
        basis = itl_basis_size(&d->stages[stage], d->input_count);
        model->support[stage] = take(&at, inputs * d->stages[stage].count, sizeof(double));
        model->coefficients[stage] =
            take(&at, basis * itl_scalar_count(&d->imaging), sizeof(double));
    }
    model->whitener = take(&at, basis * (basis + 1) / 2, sizeof(double));
    model->modes = take(&at, basis * d->mode_count, sizeof(double));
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

void itl_model_seal(isitl_model *model)
{
    header head = {.version = ITL_BLOB_VERSION,
                   .size = model->size,
                   .checksum = checksum(model->blob, model->size)};
    memcpy(head.magic, magic, sizeof magic);
    memcpy(model->blob, &head, sizeof head);
}

static bool within(int32_t value, int32_t low, int32_t high)
{
    return value >= low && value <= high;
}

#define TERMINATED(text) ((text)[sizeof(text) - 1] == 0)

/* Whatever is used as a size or an index. A checksum guards against accidents, not against a file
 * that was made to do harm. */
static bool description_valid(const itl_description *d)
{
    const itl_imaging *imaging = &d->imaging;
    const bool paper = imaging->recipe == ISITL_RECIPE_PAPER;
    bool valid =
        (paper || imaging->recipe == ISITL_RECIPE_NESTED) &&
        within(imaging->level_count, 1, ISITL_MAX_LEVELS) &&
        within(imaging->has_surface, 0, !paper) && within(d->input_count, 1, ISITL_MAX_INPUTS) &&
        within(d->setting_count, d->input_count, ISITL_MAX_SETTINGS) &&
        within(d->sample_count, 1, ITL_MAX_SAMPLES) && within(d->mode_count, 0, ITL_MAX_MODES) &&
        within(d->stage_count, !paper, paper ? 0 : ITL_MAX_STAGES) && TERMINATED(d->origin) &&
        TERMINATED(imaging->alloy.name) && itl_network_valid(&d->network) &&
        itl_tensor_size(&d->network, 0) == (size_t)d->input_count &&
        itl_output_size(&d->network) == (paper ? ITL_PIXELS : itl_image_size(imaging));
    for (int32_t i = 0; valid && i < d->setting_count; i++)
        valid = TERMINATED(d->settings[i].label.name) && TERMINATED(d->settings[i].label.unit);
    for (int32_t i = 0; valid && i < d->stage_count; i++)
        valid = within(d->stages[i].order, 1, 3) && within(d->stages[i].count, 1, ITL_MAX_SUPPORT);
    return valid;
}

isitl_status itl_model_attach(isitl_model *model, const void *blob, size_t size, isitl_error *error)
{
    header head = {0};
    memcpy(&head, blob, ITL_MIN(size, sizeof head));
    if (memcmp(head.magic, magic, sizeof magic) != 0)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "this is not a libisitl model");
    if (head.version > ITL_BLOB_VERSION)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "the model has format %llu, and this library reads up to %d: upgrade it",
                        (unsigned long long)head.version, ITL_BLOB_VERSION);
    if (head.size != size || size < ITL_ALIGNMENT + sizeof(itl_description))
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "the model has %zu bytes but should have %llu",
                        size, (unsigned long long)head.size);
    const itl_description *description = (const void *)((const char *)blob + ITL_ALIGNMENT);
    if (head.version != ITL_BLOB_VERSION || size % ITL_ALIGNMENT ||
        head.checksum != checksum(blob, size) || !description_valid(description) ||
        lay_out(description, model) != size)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "the model is damaged: restore it or train again");
    model->blob = (char *)blob;
    model->size = size;
    lay_out(description, model);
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
