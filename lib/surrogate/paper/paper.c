/* The paper recipe: sections 2.3 and 2.4 of the isothermal surface imaging paper
 * (doi 10.32604/cmes.2026.078312), whose equations the comments cite. Its tables of hyperparameters
 * were not available, so the schedules are ours, chosen on validation runs. */
#include "numerics/training/architecture.h"
#include "numerics/training/batch_inference.h"
#include "surrogate/paper/augment.h"
#include "surrogate/recipe.h"

#include <stdio.h>

static const itl_schedule autoencoder_schedule = {
    .steps = 12000, .batch = 4, .rate = 6e-3, .decay = 0.01};
static const itl_schedule latent_schedule = {
    .steps = 6000, .batch = 16, .rate = 1e-2, .decay = 0.01};
static const itl_schedule tuning_schedule = {
    .steps = 2000, .batch = 8, .rate = 5e-3, .decay = 0.01};
static const itl_schedule transfer_schedule = {
    .steps = 1500, .batch = 8, .rate = 5e-3, .decay = 0.01};
static const float latent_noise = 0.02f;

typedef struct {
    const itl_configuration *config;
    itl_arena *arena;
    itl_description description;
    float *inputs, *images; /* the images are one level's, from 0 to 1 */
    int32_t fits;           /* so far, to give each its own random numbers */
} paper_training;

static void take_level(paper_training *t, int32_t level)
{
    const itl_configuration *config = t->config;
    const size_t stride = config->dataset->imaging.level_count;
    for (int32_t i = 0; i < config->count; i++) {
        const float *source = itl_snapshot_images(config->dataset, config->rows[i]) + level;
        for (size_t pixel = 0; pixel < ITL_PIXELS; pixel++)
            t->images[(size_t)i * ITL_PIXELS + pixel] =
                source[pixel * stride] / (float)t->description.depth_scale;
    }
}

static isitl_status run_fit(paper_training *t, itl_fit fit, double *loss, isitl_error *error)
{
    fit.example_count = t->config->count;
    fit.schedule = itl_configuration_schedule(t->config, fit.schedule);
    fit.seed = itl_random_stream(t->config->seed, t->config->is_trial, t->fits++).state;
    return itl_fit_run(t->arena->context, &fit, loss, error);
}

static isitl_status fresh_weights(paper_training *t, const itl_network *network, float **weights,
                                  isitl_error *error)
{
    ITL_NEW(*weights, network->weight_count, t->arena, error);
    itl_random random = itl_random_stream(t->config->seed, 2, t->fits);
    itl_weights_initialise(network, &random, *weights);
    return ISITL_OK;
}

/* Trains a new network to map rows to rows. `outputs`, unless NULL, receives what it then gives. */
static isitl_status learn_mapping(paper_training *t, const itl_network *network,
                                  const float *inputs, const float *targets, float **weights,
                                  float *outputs, isitl_error *error)
{
    const itl_rows rows = {inputs, targets, itl_tensor_size(network, 0), itl_output_size(network)};
    ITL_TRY(fresh_weights(t, network, weights, error));
    ITL_TRY(run_fit(t,
                    (itl_fit){"latent autoencoder", network, *weights, network->layer_count,
                              itl_rows_example, &rows, .schedule = latent_schedule},
                    NULL, error));
    return outputs ? itl_network_apply(t->arena->context, network, *weights, inputs,
                                       t->config->count, outputs, error)
                   : ISITL_OK;
}

/* Eq. 17 to 19. Leaves each image's latent in `latents`. */
static isitl_status learn_images(paper_training *t, const itl_network *autoencoder, float **weights,
                                 float *latents, isitl_error *error)
{
    itl_augmenter augmenter;
    ITL_TRY(itl_augmenter_init(&augmenter, &t->description.imaging, t->images, t->config->count,
                               t->arena, error));
    ITL_TRY(fresh_weights(t, autoencoder, weights, error));
    /* A randomly initialised output is negative over much of the pool, from where training
     * converges slowly. */
    const itl_layer *head = &autoencoder->layers[autoencoder->layer_count - 1];
    for (int32_t i = 0; i < head->weight_count; i++)
        (*weights)[head->weights + i] *= 0.1f;
    ITL_TRY(run_fit(t,
                    (itl_fit){"autoencoder", autoencoder, *weights, autoencoder->layer_count,
                              itl_augmented_example, &augmenter, .rectified = true,
                              .schedule = autoencoder_schedule},
                    NULL, error));
    itl_network encoder = {.input = autoencoder->input};
    itl_network_append(&encoder, autoencoder, 0, ITL_ENCODER_LAYERS);
    return itl_network_apply(t->arena->context, &encoder, *weights, t->images, t->config->count,
                             latents, error);
}

/* Both autoencoders, whose decoders then make the first PHPG-NN (Eq. 20 to 22). */
static isitl_status pretrain(paper_training *t, float **weights, isitl_error *error)
{
    const int32_t inputs = t->description.input_count;
    const itl_network autoencoder = itl_autoencoder(latent_noise),
                      joined = itl_paper_network(inputs);
    const itl_network regressor = itl_latent_encoder(inputs), embedding = itl_embedding(inputs);
    float *latents, *settings, *image_weights, *regressor_weights, *embedding_weights,
        *joined_weights;
    ITL_NEW(latents, (size_t)t->config->count * ITL_LATENT_SIZE, t->arena, error);
    ITL_NEW(settings, (size_t)t->config->count * inputs, t->arena, error);
    ITL_TRY(learn_images(t, &autoencoder, &image_weights, latents, error));
    ITL_TRY(learn_mapping(t, &regressor, latents, t->inputs, &regressor_weights, settings, error));
    ITL_TRY(learn_mapping(t, &embedding, settings, latents, &embedding_weights, NULL, error));

    ITL_NEW(joined_weights, joined.weight_count, t->arena, error);
    ITL_NEW(*weights, joined.weight_count, t->arena, error);
    memcpy(joined_weights, embedding_weights, embedding.weight_count * sizeof(float));
    memcpy(joined_weights + embedding.weight_count,
           image_weights + itl_weights_before(&autoencoder, ITL_ENCODER_LAYERS),
           (joined.weight_count - embedding.weight_count) * sizeof(float));
    itl_network_fold(&joined, joined_weights, &t->description.network, *weights);
    return ISITL_OK;
}

/* The loss of some weights on the current level's images. */
static isitl_status measure_loss(const paper_training *t, const float *weights, double *loss,
                                 isitl_error *error)
{
    const size_t count = (size_t)t->config->count * ITL_PIXELS;
    float *outputs;
    ITL_NEW(outputs, count, t->arena, error);
    ITL_TRY(itl_network_apply(t->arena->context, &t->description.network, weights, t->inputs,
                              t->config->count, outputs, error));
    *loss = 0;
    for (size_t i = 0; i < count; i++)
        *loss += itl_square(ITL_MAX(outputs[i], 0) - t->images[i]) / (double)count;
    itl_release(t->arena, outputs);
    return ISITL_OK;
}

/* Eq. 23 and 25: the decoder is frozen, and only the embedding learns. */
static isitl_status fine_tune(paper_training *t, isitl_model *model, int32_t level,
                              const float *start, itl_schedule schedule, isitl_error *error)
{
    itl_description *d = model->description;
    float *weights = model->weights + (size_t)level * d->network.weight_count;
    memcpy(weights, start, d->network.weight_count * sizeof(float));
    char stage[48];
    snprintf(stage, sizeof stage, "%s %.0f K", t->config->is_trial ? "trial at" : "tuning to",
             d->imaging.levels[level]);
    const itl_rows rows = {t->inputs, t->images, d->input_count, ITL_PIXELS};
    ITL_TRY(run_fit(t,
                    (itl_fit){stage, &d->network, weights, ITL_EMBEDDING_LAYERS, itl_rows_example,
                              &rows, .rectified = true, .schedule = schedule},
                    NULL, error));
    return measure_loss(t, weights, &d->losses[level], error);
}

/* A parent's level that already fits the new runs is kept, since it learned from more of them. */
static isitl_status transfer(paper_training *t, isitl_model *model, int32_t level,
                             isitl_error *error)
{
    const itl_description *parent = t->config->parent->description;
    itl_description *d = model->description;
    const int32_t nearest = itl_parent_level(&parent->imaging, &d->imaging, level, NULL);
    const float *start = t->config->parent->weights + (size_t)nearest * d->network.weight_count;
    ITL_TRY(measure_loss(t, start, &d->losses[level], error));
    if (itl_find_level(&parent->imaging, d->imaging.levels[level]) < 0 ||
        d->losses[level] > 2 * parent->losses[nearest])
        return fine_tune(t, model, level, start, transfer_schedule, error);
    memcpy(model->weights + (size_t)level * d->network.weight_count, start,
           d->network.weight_count * sizeof(float));
    return ISITL_OK;
}

static double deepest_image(const isitl_dataset *dataset)
{
    float deepest = 0;
    for (size_t i = 0; i < dataset->count * itl_image_size(&dataset->imaging); i++)
        deepest = ITL_MAX(deepest, dataset->images[i]);
    return deepest;
}

static isitl_status prepare(paper_training *t, isitl_error *error)
{
    const itl_configuration *config = t->config;
    itl_description *d = &t->description;
    const size_t count = (size_t)config->count * d->input_count;
    double *points;
    ITL_NEW(points, count, t->arena, error);
    ITL_NEW(t->inputs, count, t->arena, error);
    ITL_NEW(t->images, (size_t)config->count * ITL_PIXELS, t->arena, error);
    itl_configuration_points(config, d, points);
    for (size_t i = 0; i < count; i++)
        t->inputs[i] = (float)points[i];

    d->depth_scale = deepest_image(config->dataset);
    if (!(d->depth_scale > 0))
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "no pool reaches below the substrate surface: check surface_z");
    /* The parent's decoder is valid for depths from about its smallest pool's up to its own scale.
     */
    const double inherited = config->parent ? config->parent->description->depth_scale : 0;
    if (d->depth_scale < 1.1 * inherited && d->depth_scale > 0.7 * inherited)
        d->depth_scale = inherited;
    return ISITL_OK;
}

isitl_status itl_train_paper(const itl_configuration *config, isitl_model **model, itl_arena *arena,
                             isitl_error *error)
{
    paper_training t = {config, arena, config->description};
    itl_imaging *imaging = &t.description.imaging;
    const int32_t first = itl_pool_level(imaging), offset = config->is_trial ? first : 0;
    ITL_TRY(prepare(&t, error));
    take_level(&t, first);
    float *start = config->trial ? config->trial->weights : NULL;
    if (config->parent || config->trial)
        t.description.network =
            (config->parent ? config->parent : config->trial)->description->network;
    else
        ITL_TRY(pretrain(&t, &start, error));
    if (config->is_trial) {
        imaging->levels[0] = imaging->levels[first];
        imaging->level_count = 1;
    }
    ITL_TRY(itl_model_create(arena->context, &t.description, model, error));
    if (!config->parent)
        ITL_TRY(fine_tune(&t, *model, first - offset, start, tuning_schedule, error));

    const float *base =
        (*model)->weights + (size_t)(first - offset) * t.description.network.weight_count;
    for (int32_t level = 0; level < imaging->level_count; level++) {
        take_level(&t, level + offset);
        if (config->parent)
            ITL_TRY(transfer(&t, *model, level, error));
        else if (level + offset != first)
            ITL_TRY(fine_tune(&t, *model, level, base, transfer_schedule, error));
    }
    return ISITL_OK;
}
