#include "surrogate/nested/distillation.h"

enum {
    SYNTHETIC_PER_INPUT = 256
};

static float *images_of(const itl_distillation_set *set, int32_t index)
{
    return set->images + (size_t)index * ITL_PIXELS * set->channels;
}

static void set_known(const itl_imaging *imaging, int32_t reached, bool *known)
{
    for (int32_t channel = 0; channel < itl_channels(imaging); channel++)
        known[channel] = channel < imaging->level_count ? channel < reached : reached > 0;
}

/* Half of the synthetic samples lie near a run. The others lie anywhere in the trained range, or up
 * to a fifth of it beyond. */
static void draw_synthetic_point(const itl_configuration *config, const isitl_model *model,
                                 itl_distillation_set *set, int32_t index)
{
    const itl_description *d = model->description;
    itl_random random = itl_random_stream(config->seed, 3, index);
    const double *run = set->points + itl_random_bits(&random) % config->count * set->inputs;
    double *point = set->points + (size_t)index * set->inputs, log_peak;
    for (int32_t k = 0; k < set->inputs; k++) {
        const itl_setting *setting = &d->settings[k];
        const double low = itl_normalise(setting, setting->low),
                     high = itl_normalise(setting, setting->high);
        const double beyond = (high - low) * 0.2;
        point[k] = index % 2 ? run[k] + itl_random_between(&random, -beyond, beyond) * 0.5
                             : itl_random_between(&random, low - beyond, high + beyond);
    }
    itl_model_scalars(model, point, 1, &log_peak);
    int32_t reached = 0;
    while (reached < d->imaging.level_count && exp(log_peak) > d->imaging.levels[reached])
        reached++;
    set_known(&d->imaging, reached, set->known[index]);
}

/* Where a child's level falls among its parent's: between `below` and the next, or beyond
 * an end. */
typedef struct {
    int32_t below;
    float share;
} place;

static place place_level(const itl_imaging *parent, const itl_imaging *child, int32_t level)
{
    double wanted;
    int32_t below = itl_parent_level(parent, child, level, &wanted);
    if (parent->level_count == 1)
        return (place){0, 0};
    below -= below == parent->level_count - 1 || (below > 0 && wanted < parent->levels[below]);
    const double share = log(wanted / parent->levels[below]) /
                         log(parent->levels[below + 1] / parent->levels[below]);
    return (place){below, (float)itl_clamp(share, -2, 3)};
}

/* One pixel of the parent's, at the child's levels, by interpolating log radius in
 * log temperature. */
static void inherit_pixel(const itl_imaging *parent, const itl_imaging *child, const place *places,
                          const float *from, float *to)
{
    float logs[ISITL_MAX_LEVELS + 1] = {from[0]}, colder = 0;
    for (int32_t level = 1; level < parent->level_count; level++)
        logs[level] = logs[level - 1] + logf(ITL_MAX(from[level], 0.1f));
    for (int32_t level = 0; level < child->level_count; level++) {
        const float *pair = logs + places[level].below;
        const float radius = pair[0] + places[level].share * (pair[1] - pair[0]);
        to[level] = level ? expf(radius - colder) : radius;
        colder = radius;
    }
    if (child->has_surface)
        to[child->level_count] = parent->has_surface ? from[parent->level_count] : 0;
}

/* Initialises every sample's images to the parent's prediction, times the parent's weight. */
static isitl_status inherit_images(const isitl_model *parent, double parent_weight,
                                   const itl_imaging *child, itl_distillation_set *set,
                                   itl_arena *arena, isitl_error *error)
{
    const itl_imaging *old = &parent->description->imaging;
    itl_plan plan;
    ITL_TRY(itl_model_plan_init(parent, &plan, arena, error));
    place places[ISITL_MAX_LEVELS] = {0};
    for (int32_t level = 0; level < child->level_count; level++)
        places[level] = place_level(old, child, level);
    for (int32_t i = 0; i < set->count; i++) {
        const float *from =
            itl_model_images(parent, &plan, set->points + (size_t)i * set->inputs, 0);
        for (size_t pixel = 0; pixel < ITL_PIXELS; pixel++)
            inherit_pixel(old, child, places, from + pixel * itl_channels(old),
                          images_of(set, i) + pixel * set->channels);
        for (size_t j = 0; j < itl_image_size(child); j++)
            images_of(set, i)[j] *= (float)parent_weight;
    }
    return ISITL_OK;
}

typedef struct {
    const itl_configuration *config;
    itl_regressor *regressor;
    itl_distillation_set *set;
    double *bases, *targets, *coefficients, *synthetic;
} gp_workspace;

/* Fits the Gaussian process to the residuals of the real snapshots about their initial images, and
 * adds its prediction to each synthetic sample. The real snapshots then get their true images. */
static isitl_status distil_channel(const gp_workspace *t, int32_t channel, itl_arena *arena,
                                   isitl_error *error)
{
    itl_gp *gp = &t->regressor->gp;
    const itl_distillation_set *set = t->set;
    const size_t stride = itl_channels(&t->config->dataset->imaging), channels = set->channels;
    bool known[ITL_MAX_SUPPORT];
    for (int32_t i = 0; i < gp->kernel.count; i++) {
        const int32_t index = t->regressor->support[i];
        const float *truth = itl_configuration_channel(t->config, index, channel);
        known[i] = set->known[index][channel];
        for (size_t pixel = 0; pixel < ITL_PIXELS; pixel++)
            t->targets[(size_t)i * ITL_PIXELS + pixel] =
                truth[pixel * stride] - images_of(set, index)[pixel * channels + channel];
    }
    ITL_TRY(itl_gp_select(gp, known, error));
    ITL_TRY(itl_gp_solve(gp, t->targets, ITL_PIXELS, ITL_PIXELS, t->coefficients, arena, error));
    const int32_t synthetic = set->count - t->config->count;
    itl_gp_predict(gp, t->bases, synthetic, t->coefficients, ITL_PIXELS, t->synthetic);
    float *target = images_of(set, t->config->count) + channel;
    for (size_t i = 0; i < (size_t)synthetic * ITL_PIXELS; i++)
        target[i * channels] += (float)t->synthetic[i];
    for (int32_t index = 0; index < t->config->count; index++)
        for (size_t pixel = 0; pixel < ITL_PIXELS; pixel++)
            images_of(set, index)[pixel * channels + channel] =
                itl_configuration_channel(t->config, index, channel)[pixel * stride];
    return ISITL_OK;
}

static isitl_status distil(gp_workspace *t, itl_arena *arena, isitl_error *error)
{
    const itl_gp *gp = &t->regressor->gp;
    const size_t size = itl_basis_size(&gp->kernel, gp->inputs);
    const size_t synthetic = t->set->count - t->config->count;
    ITL_NEW(t->bases, synthetic * size, arena, error);
    ITL_NEW(t->targets, size * ITL_PIXELS, arena, error);
    ITL_NEW(t->coefficients, size * ITL_PIXELS, arena, error);
    ITL_NEW(t->synthetic, synthetic * ITL_PIXELS, arena, error);
    for (size_t i = 0; i < synthetic; i++)
        itl_basis(&gp->kernel, gp->inputs, gp->points,
                  t->set->points + (t->config->count + i) * gp->inputs, t->bases + i * size);
    for (int32_t channel = 0; channel < t->set->channels; channel++)
        ITL_TRY(distil_channel(t, channel, arena, error));
    return ISITL_OK;
}

isitl_status itl_distillation_set_make(const itl_configuration *config, const isitl_model *model,
                                       itl_regressor *regressor, itl_distillation_set *set,
                                       itl_arena *arena, isitl_error *error)
{
    const itl_imaging *imaging = &model->description->imaging;
    const int32_t inputs = model->description->input_count;
    *set = (itl_distillation_set){config->count + SYNTHETIC_PER_INPUT * inputs, inputs,
                                  itl_channels(imaging)};
    ITL_NEW(set->points, (size_t)set->count * inputs, arena, error);
    ITL_NEW(set->images, set->count * itl_image_size(imaging), arena, error);
    ITL_NEW(set->known, set->count, arena, error);
    memcpy(set->points, regressor->all_points, (size_t)config->count * inputs * sizeof(double));
    for (int32_t i = 0; i < config->count; i++)
        set_known(imaging, itl_configuration_snapshot(config, i)->measures.reached, set->known[i]);
    for (int32_t i = config->count; i < set->count; i++)
        draw_synthetic_point(config, model, set, i);
    if (config->parent)
        ITL_TRY(
            inherit_images(config->parent, regressor->parent_weight, imaging, set, arena, error));
    return distil(&(gp_workspace){config, regressor, set}, arena, error);
}
