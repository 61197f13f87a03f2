/* The nested recipe: regress the scalars, fit each pixel a linear trend, and train one network on
 * the trend's residual unless principal modes already explain it. */
#include "numerics/training/architecture.h"
#include "surrogate/nested/distillation.h"
#include "surrogate/nested/modes.h"

static const itl_schedule schedule = {.steps = 6000, .batch = 8, .rate = 1e-2, .decay = 0.01};

typedef struct {
    itl_distillation_set set;
    float scales[ITL_MAX_CHANNELS]; /* of each channel's residual */
    float *features;                /* [samples][terms] */
    int32_t terms;
} residuals;

/* Least squares for one channel, over the samples that have it. */
static isitl_status fit_trend(const residuals *r, int32_t channel, float *trend, itl_arena *arena,
                              isitl_error *error)
{
    const itl_distillation_set *set = &r->set;
    const size_t terms = r->terms, channels = set->channels;
    double normal[ITL_MAX_FEATURES * ITL_MAX_FEATURES] = {0}, *sums;
    double features[ITL_MAX_FEATURES], pixels[ITL_PIXELS];
    ITL_NEW(sums, terms * ITL_PIXELS, arena, error);
    for (size_t i = 0; i < (size_t)set->count; i++) {
        for (size_t term = 0; term < terms; term++)
            features[term] = r->features[i * terms + term];
        for (size_t pixel = 0; pixel < ITL_PIXELS; pixel++)
            pixels[pixel] = set->images[(i * ITL_PIXELS + pixel) * channels + channel];
        if (set->known[i][channel])
            itl_add_to_normal(features, r->terms, pixels, ITL_PIXELS, normal, sums);
    }
    itl_solve_normal(normal, r->terms, sums, ITL_PIXELS);
    for (size_t i = 0; i < terms * ITL_PIXELS; i++)
        trend[i * channels + channel] = (float)sums[i];
    return ISITL_OK;
}

static isitl_status subtract_trend(residuals *r, const isitl_model *model, itl_arena *arena,
                                   isitl_error *error)
{
    const itl_distillation_set *set = &r->set;
    const size_t size = (size_t)set->count * (r->terms = itl_feature_count(model->description));
    ITL_NEW(r->features, size, arena, error);
    for (size_t i = 0; i < (size_t)set->count; i++)
        itl_model_features(model, set->points + i * set->inputs, r->features + i * r->terms);
    for (int32_t channel = 0; channel < set->channels; channel++)
        ITL_TRY(fit_trend(r, channel, model->trend, arena, error));
    for (size_t i = 0; i < size; i++)
        r->features[i] = -r->features[i];
    itl_backend_resolve(arena->context)
        .matmul(&(isitl_matmul){.m = set->count,
                                .n = ITL_PIXELS * set->channels,
                                .k = r->terms,
                                .a = r->features,
                                .b = model->trend,
                                .c = set->images,
                                .epilogue.addend = set->images});
    return ISITL_OK;
}

/* Gives every channel's residual the same size, so that the thin shells, which set the gradients,
 * are learned as well as the outline. */
static void standardise_channels(residuals *r)
{
    const itl_distillation_set *set = &r->set;
    const size_t channels = set->channels, size = ITL_PIXELS * channels;
    double squares[ITL_MAX_CHANNELS] = {0}, counts[ITL_MAX_CHANNELS] = {0};
    for (size_t i = 0; i < (size_t)set->count; i++)
        for (size_t channel = 0; channel < channels; channel++) {
            for (size_t j = channel; j < size && set->known[i][channel]; j += channels)
                squares[channel] += itl_square(set->images[i * size + j]);
            counts[channel] += set->known[i][channel] ? ITL_PIXELS : 0;
        }
    float inverses[ITL_MAX_CHANNELS];
    for (size_t channel = 0; channel < channels; channel++) {
        r->scales[channel] = (float)sqrt(squares[channel] / fmax(counts[channel], 1));
        inverses[channel] = 1 / ITL_MAX(r->scales[channel], 1e-9f);
    }
    for (float *pixel = set->images; pixel < set->images + set->count * size; pixel += channels)
        for (size_t channel = 0; channel < channels; channel++)
            pixel[channel] *= inverses[channel];
}

static void residual_example(const void *source, int32_t index, itl_random *random,
                             const itl_example *example)
{
    (void)random;
    const residuals *r = source;
    const size_t channels = r->set.channels, size = ITL_PIXELS * channels;
    for (int32_t k = 0; k < r->set.inputs; k++)
        example->input[k] = (float)r->set.points[(size_t)index * r->set.inputs + k];
    memcpy(example->target, r->set.images + index * size, size * sizeof(float));
    /* The weights are the same at every pixel, and mostly the same as for the sample before. */
    bool changed = false;
    for (size_t channel = 0; channel < channels; channel++) {
        const float weight = r->set.known[index][channel];
        changed |= example->weight[channel] != weight;
        example->weight[channel] = weight;
    }
    for (size_t filled = channels; changed && filled < size; filled *= 2)
        memcpy(example->weight + filled, example->weight, filled * sizeof(float));
}

/* Multiplies each channel of the last layer by a factor. */
static void scale_head(const itl_network *network, const float *factors, float *weights)
{
    const itl_layer *head = &network->layers[network->layer_count - 1];
    for (int32_t i = 0; i < head->weight_count; i++)
        weights[head->weights + i] *= factors[i % head->shape.channels];
    for (int32_t i = 0; i < head->shape.channels; i++)
        weights[head->bias + i] *= factors[i];
}

static isitl_status train_network(const itl_configuration *config, const residuals *r,
                                  isitl_model *model, isitl_error *error)
{
    const itl_network *network = &model->description->network;
    itl_random random = itl_random_stream(config->seed, 2, 0);
    itl_weights_initialise(network, &random, model->weights);
    const itl_fit fit = {
        "training",          network,
        model->weights,      network->layer_count,
        residual_example,    r,
        r->set.count,        .schedule = itl_configuration_schedule(config, schedule),
        .seed = config->seed};
    ITL_TRY(itl_fit_run(model->arena.context, &fit, NULL, error));
    scale_head(network, r->scales, model->weights);
    return ISITL_OK;
}

isitl_status itl_train_nested(const itl_configuration *config, isitl_model **model,
                              itl_arena *arena, isitl_error *error)
{
    itl_description description = config->description;
    itl_regressor regressor;
    itl_modes modes = {0};
    ITL_TRY(itl_regressor_init(&regressor, config, &description, arena, error));
    if (!config->is_trial)
        ITL_TRY(itl_modes_find(&regressor, &modes, arena, error));
    description.mode_count = modes.count;
    const bool has_network = !config->is_trial && !modes.sufficient;
    if (has_network)
        description.network =
            itl_nested_network(description.input_count, itl_channels(&description.imaging));
    ITL_TRY(itl_model_create(arena->context, &description, model, error));
    ITL_TRY(itl_regressor_store(&regressor, *model, arena, error));
    /* A trial is tested on sizes, and those need no images. */
    if (config->is_trial)
        return ISITL_OK;
    if (modes.count)
        memcpy((*model)->modes, modes.coefficients,
               (size_t)itl_basis_size(&regressor.gp.kernel, description.input_count) * modes.count *
                   sizeof(double));
    residuals r;
    ITL_TRY(itl_distillation_set_make(config, *model, &regressor, &r.set, arena, error));
    ITL_TRY(subtract_trend(&r, *model, arena, error));
    if (!has_network)
        return ISITL_OK;
    standardise_channels(&r);
    return train_network(config, &r, *model, error);
}
