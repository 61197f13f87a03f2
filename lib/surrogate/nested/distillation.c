#include "surrogate/nested/distillation.h"

enum {
    IMAGINED_PER_INPUT = 256
};

static float *images_of(const itl_lessons *lessons, int32_t index)
{
    return lessons->images + (size_t)index * ITL_PIXELS * lessons->channels;
}

static void set_known(const itl_imaging *imaging, int32_t reached, bool *known)
{
    for (int32_t channel = 0; channel < itl_channels(imaging); channel++)
        known[channel] = channel < imaging->level_count ? channel < reached : reached > 0;
}

/* Half lie near a run. Half lie anywhere in the trained range, or up to a fifth of it beyond. */
static void imagine_point(const itl_configuration *job, const isitl_model *model,
                          itl_lessons *lessons, int32_t index)
{
    const itl_description *d = model->description;
    itl_random random = itl_random_stream(job->seed, 3, index);
    const double *run = lessons->points + itl_random_bits(&random) % job->count * lessons->inputs;
    double *point = lessons->points + (size_t)index * lessons->inputs, log_peak;
    for (int32_t k = 0; k < lessons->inputs; k++) {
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
    set_known(&d->imaging, reached, lessons->known[index]);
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

/* Starts every lesson as the parent's own prediction, as far as that is relied on. */
static isitl_status inherit_images(const isitl_model *parent, double reliance,
                                   const itl_imaging *child, itl_lessons *lessons, itl_arena *arena,
                                   isitl_error *error)
{
    const itl_imaging *old = &parent->description->imaging;
    itl_plan plan;
    ITL_TRY(itl_model_plan_init(parent, &plan, arena, error));
    place places[ISITL_MAX_LEVELS] = {0};
    for (int32_t level = 0; level < child->level_count; level++)
        places[level] = place_level(old, child, level);
    for (int32_t i = 0; i < lessons->count; i++) {
        const float *from =
            itl_model_images(parent, &plan, lessons->points + (size_t)i * lessons->inputs, 0);
        for (size_t pixel = 0; pixel < ITL_PIXELS; pixel++)
            inherit_pixel(old, child, places, from + pixel * itl_channels(old),
                          images_of(lessons, i) + pixel * lessons->channels);
        for (size_t j = 0; j < itl_image_size(child); j++)
            images_of(lessons, i)[j] *= (float)reliance;
    }
    return ISITL_OK;
}

typedef struct {
    const itl_configuration *job;
    itl_regressor *regressor;
    itl_lessons *lessons;
    double *bases, *targets, *coefficients, *imagined;
} teacher;

/* Adds to each imagined lesson what the process makes of the runs' differences from theirs. */
static isitl_status teach_channel(const teacher *t, int32_t channel, itl_arena *arena,
                                  isitl_error *error)
{
    itl_gp *process = &t->regressor->process;
    const itl_lessons *lessons = t->lessons;
    const size_t stride = itl_channels(&t->job->dataset->imaging), channels = lessons->channels;
    bool known[ITL_MAX_SUPPORT];
    for (int32_t i = 0; i < process->kernel.count; i++) {
        const int32_t index = t->regressor->support[i];
        const float *truth = itl_configuration_channel(t->job, index, channel);
        known[i] = lessons->known[index][channel];
        for (size_t pixel = 0; pixel < ITL_PIXELS; pixel++)
            t->targets[(size_t)i * ITL_PIXELS + pixel] =
                truth[pixel * stride] - images_of(lessons, index)[pixel * channels + channel];
    }
    ITL_TRY(itl_gp_select(process, known, error));
    ITL_TRY(
        itl_gp_solve(process, t->targets, ITL_PIXELS, ITL_PIXELS, t->coefficients, arena, error));
    const int32_t imagined = lessons->count - t->job->count;
    itl_gp_predict(process, t->bases, imagined, t->coefficients, ITL_PIXELS, t->imagined);
    float *target = images_of(lessons, t->job->count) + channel;
    for (size_t i = 0; i < (size_t)imagined * ITL_PIXELS; i++)
        target[i * channels] += (float)t->imagined[i];
    for (int32_t index = 0; index < t->job->count; index++)
        for (size_t pixel = 0; pixel < ITL_PIXELS; pixel++)
            images_of(lessons, index)[pixel * channels + channel] =
                itl_configuration_channel(t->job, index, channel)[pixel * stride];
    return ISITL_OK;
}

static isitl_status teach(teacher *t, itl_arena *arena, isitl_error *error)
{
    const itl_gp *process = &t->regressor->process;
    const size_t size = itl_basis_size(&process->kernel, process->inputs);
    const size_t imagined = t->lessons->count - t->job->count;
    ITL_NEW(t->bases, imagined * size, arena, error);
    ITL_NEW(t->targets, size * ITL_PIXELS, arena, error);
    ITL_NEW(t->coefficients, size * ITL_PIXELS, arena, error);
    ITL_NEW(t->imagined, imagined * ITL_PIXELS, arena, error);
    for (size_t i = 0; i < imagined; i++)
        itl_basis(&process->kernel, process->inputs, process->points,
                  t->lessons->points + (t->job->count + i) * process->inputs, t->bases + i * size);
    for (int32_t channel = 0; channel < t->lessons->channels; channel++)
        ITL_TRY(teach_channel(t, channel, arena, error));
    return ISITL_OK;
}

isitl_status itl_lessons_make(const itl_configuration *job, const isitl_model *model,
                              itl_regressor *regressor, itl_lessons *lessons, itl_arena *arena,
                              isitl_error *error)
{
    const itl_imaging *imaging = &model->description->imaging;
    const int32_t inputs = model->description->input_count;
    *lessons =
        (itl_lessons){job->count + IMAGINED_PER_INPUT * inputs, inputs, itl_channels(imaging)};
    ITL_NEW(lessons->points, (size_t)lessons->count * inputs, arena, error);
    ITL_NEW(lessons->images, lessons->count * itl_image_size(imaging), arena, error);
    ITL_NEW(lessons->known, lessons->count, arena, error);
    memcpy(lessons->points, regressor->job_points, (size_t)job->count * inputs * sizeof(double));
    for (int32_t i = 0; i < job->count; i++)
        set_known(imaging, itl_configuration_snapshot(job, i)->measures.reached, lessons->known[i]);
    for (int32_t i = job->count; i < lessons->count; i++)
        imagine_point(job, model, lessons, i);
    if (job->parent)
        ITL_TRY(inherit_images(job->parent, regressor->reliance, imaging, lessons, arena, error));
    return teach(&(teacher){job, regressor, lessons}, arena, error);
}
