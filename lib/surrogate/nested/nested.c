/* The nested recipe: regress the frame, fit each pixel a linear trend, and train one network on
 * what the trend leaves over. */
#include "numerics/training/architecture.h"
#include "surrogate/nested/distillation.h"
#include "surrogate/nested/modes.h"

static const itl_schedule schedule = {.steps = 6000, .batch = 8, .rate = 1e-2, .decay = 0.01};

typedef struct {
    itl_lessons lessons;
    float scales[ITL_MAX_CHANNELS]; /* of each channel's residual */
    float *features;                /* [lessons][terms] */
    int32_t terms;
} course;

/* Least squares for one channel, over the lessons that have it. */
static isitl_status fit_trend(const course *c, int32_t channel, float *trend, itl_arena *arena,
                              isitl_error *error)
{
    const itl_lessons *lessons = &c->lessons;
    const size_t terms = c->terms, channels = lessons->channels;
    double normal[ITL_MAX_FEATURES * ITL_MAX_FEATURES] = {0}, *sums;
    double features[ITL_MAX_FEATURES], pixels[ITL_PIXELS];
    ITL_NEW(sums, terms * ITL_PIXELS, arena, error);
    for (size_t i = 0; i < (size_t)lessons->count; i++) {
        for (size_t term = 0; term < terms; term++)
            features[term] = c->features[i * terms + term];
        for (size_t pixel = 0; pixel < ITL_PIXELS; pixel++)
            pixels[pixel] = lessons->images[(i * ITL_PIXELS + pixel) * channels + channel];
        if (lessons->known[i][channel])
            itl_add_to_normal(features, c->terms, pixels, ITL_PIXELS, normal, sums);
    }
    itl_solve_normal(normal, c->terms, sums, ITL_PIXELS);
    for (size_t i = 0; i < terms * ITL_PIXELS; i++)
        trend[i * channels + channel] = (float)sums[i];
    return ISITL_OK;
}

static isitl_status take_off_trend(course *c, const isitl_model *model, itl_arena *arena,
                                   isitl_error *error)
{
    const itl_lessons *lessons = &c->lessons;
    const size_t size = (size_t)lessons->count * (c->terms = itl_feature_count(model->description));
    ITL_NEW(c->features, size, arena, error);
    for (size_t i = 0; i < (size_t)lessons->count; i++)
        itl_model_features(model, lessons->points + i * lessons->inputs,
                           c->features + i * c->terms);
    for (int32_t channel = 0; channel < lessons->channels; channel++)
        ITL_TRY(fit_trend(c, channel, model->trend, arena, error));
    for (size_t i = 0; i < size; i++)
        c->features[i] = -c->features[i];
    itl_backend_resolve(arena->context)
        .matmul(&(isitl_matmul){.m = lessons->count,
                                .n = ITL_PIXELS * lessons->channels,
                                .k = c->terms,
                                .a = c->features,
                                .b = model->trend,
                                .c = lessons->images,
                                .epilogue.addend = lessons->images});
    return ISITL_OK;
}

/* Gives every channel's residual the same size, so that the thin shells, which set the gradients,
 * are learned as well as the outline. */
static void equalise(course *c)
{
    const itl_lessons *lessons = &c->lessons;
    const size_t channels = lessons->channels, size = ITL_PIXELS * channels;
    double squares[ITL_MAX_CHANNELS] = {0}, counts[ITL_MAX_CHANNELS] = {0};
    for (size_t i = 0; i < (size_t)lessons->count; i++)
        for (size_t channel = 0; channel < channels; channel++) {
            for (size_t j = channel; j < size && lessons->known[i][channel]; j += channels)
                squares[channel] += itl_square(lessons->images[i * size + j]);
            counts[channel] += lessons->known[i][channel] ? ITL_PIXELS : 0;
        }
    float inverses[ITL_MAX_CHANNELS];
    for (size_t channel = 0; channel < channels; channel++) {
        c->scales[channel] = (float)sqrt(squares[channel] / fmax(counts[channel], 1));
        inverses[channel] = 1 / ITL_MAX(c->scales[channel], 1e-9f);
    }
    for (float *pixel = lessons->images; pixel < lessons->images + lessons->count * size;
         pixel += channels)
        for (size_t channel = 0; channel < channels; channel++)
            pixel[channel] *= inverses[channel];
}

static void lesson_example(const void *source, int32_t index, itl_random *random,
                           const itl_example *example)
{
    (void)random;
    const course *c = source;
    const size_t channels = c->lessons.channels, size = ITL_PIXELS * channels;
    for (int32_t k = 0; k < c->lessons.inputs; k++)
        example->input[k] = (float)c->lessons.points[(size_t)index * c->lessons.inputs + k];
    memcpy(example->target, c->lessons.images + index * size, size * sizeof(float));
    /* The weights are the same at every pixel, and mostly the same as for the sample before. */
    bool changed = false;
    for (size_t channel = 0; channel < channels; channel++) {
        const float weight = c->lessons.known[index][channel];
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

static isitl_status train_network(const itl_configuration *job, const course *c, isitl_model *model,
                                  isitl_error *error)
{
    const itl_network *network = &model->description->network;
    itl_random random = itl_random_stream(job->seed, 2, 0);
    itl_weights_initialise(network, &random, model->weights);
    const itl_fit fit = {"training",       network,
                         model->weights,   network->layer_count,
                         lesson_example,   c,
                         c->lessons.count, .schedule = itl_configuration_schedule(job, schedule),
                         .seed = job->seed};
    ITL_TRY(itl_fit_run(model->arena.context, &fit, NULL, error));
    scale_head(network, c->scales, model->weights);
    return ISITL_OK;
}

isitl_status itl_train_nested(const itl_configuration *job, isitl_model **model, itl_arena *arena,
                              isitl_error *error)
{
    itl_description description = job->description;
    itl_regressor regressor;
    itl_modes modes = {0};
    ITL_TRY(itl_regressor_init(&regressor, job, &description, arena, error));
    if (!job->is_trial)
        ITL_TRY(itl_modes_find(&regressor, &modes, arena, error));
    description.mode_count = modes.count;
    const bool has_network = !job->is_trial && !modes.sufficient;
    if (has_network)
        description.network =
            itl_nested_network(description.input_count, itl_channels(&description.imaging));
    ITL_TRY(itl_model_create(arena->context, &description, model, error));
    ITL_TRY(itl_regressor_store(&regressor, *model, arena, error));
    /* A trial is tested on sizes, and those need no images. */
    if (job->is_trial)
        return ISITL_OK;
    if (modes.count)
        memcpy((*model)->modes, modes.coefficients,
               (size_t)itl_basis_size(&regressor.process.kernel, description.input_count) *
                   modes.count * sizeof(double));
    course c;
    ITL_TRY(itl_lessons_make(job, *model, &regressor, &c.lessons, arena, error));
    ITL_TRY(take_off_trend(&c, *model, arena, error));
    if (!has_network)
        return ISITL_OK;
    equalise(&c);
    return train_network(job, &c, *model, error);
}
