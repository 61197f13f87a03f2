/* Predicting the scalars and the images at a point of normalised settings. */
#include "runtime/model/model.h"

double itl_normalise(const itl_setting *setting, double value)
{
    return ((setting->logarithmic ? log(value) : value) - setting->centre) / setting->scale;
}

itl_setting itl_setting_spanning(const itl_label *label, double low, double high, bool logarithmic)
{
    itl_setting setting = {*label, low, high, .scale = 1, .logarithmic = logarithmic};
    const double first = itl_normalise(&setting, low), last = itl_normalise(&setting, high);
    if (last > first) {
        setting.centre = (first + last) / 2;
        setting.scale = (last - first) / 2;
    }
    return setting;
}

double itl_denormalise(const itl_setting *setting, double normalised)
{
    const double value = normalised * setting->scale + setting->centre;
    return setting->logarithmic ? exp(value) : value;
}

double itl_setting_at(const itl_description *description, int32_t setting, const double *point)
{
    if (setting < 0)
        return NAN;
    const itl_setting *s = &description->settings[setting];
    return setting < description->input_count ? itl_denormalise(s, point[setting]) : s->low;
}

double itl_model_beyond(const isitl_model *model, const double *point)
{
    double squares = 0;
    for (int32_t i = 0; i < model->description->input_count; i++) {
        const itl_setting *s = &model->description->settings[i];
        squares += itl_square(
            point[i] - itl_clamp(point[i], itl_normalise(s, s->low), itl_normalise(s, s->high)));
    }
    return sqrt(squares);
}

const double *itl_model_nearest(const isitl_model *model, const double *point, double *distance)
{
    const int32_t inputs = model->description->input_count;
    const double *nearest = model->samples;
    *distance = INFINITY;
    for (int32_t i = 0; i < model->description->sample_count; i++) {
        const double *sample = model->samples + (size_t)i * inputs;
        const double squared = itl_squared_distance(sample, point, inputs);
        if (squared < *distance) {
            *distance = squared;
            nearest = sample;
        }
    }
    return nearest;
}

void itl_model_scalars(const isitl_model *model, const double *point, int32_t count,
                       double *scalars)
{
    const itl_description *d = model->description;
    const size_t stride = itl_scalar_count(&d->imaging);
    memset(scalars, 0, count * sizeof *scalars);
    for (int32_t stage = 0; stage < d->stage_count; stage++) {
        double basis[ITL_MAX_BASIS];
        itl_basis(&d->stages[stage], d->input_count, model->support[stage], point, basis);
        for (int32_t row = 0; row < itl_basis_size(&d->stages[stage], d->input_count); row++)
            for (int32_t i = 0; i < count; i++)
                scalars[i] += basis[row] * model->coefficients[stage][row * stride + i];
    }
}

/* Evaluates the basis functions of the last stage, and returns their number. */
static int32_t last_basis(const isitl_model *model, const double *point, double *basis)
{
    const itl_description *d = model->description;
    const int32_t last = d->stage_count - 1;
    itl_basis(&d->stages[last], d->input_count, model->support[last], point, basis);
    return itl_basis_size(&d->stages[last], d->input_count);
}

double itl_model_deviation(const isitl_model *model, const double *point)
{
    const itl_description *d = model->description;
    double basis[ITL_MAX_BASIS];
    last_basis(model, point, basis);
    /* The Gaussian process assumes that the function is as smooth beyond the runs as among them,
     * and cross-validation cannot check that. On simulated sweeps its deviation was too small by
     * about this factor. */

    const itl_matern_kernel *kernel = &d->stages[d->stage_count - 1];
    return (1 + 5 * itl_model_beyond(model, point)) *
           sqrt(itl_variance(kernel, d->input_count, model->whitener, basis));
}

void itl_model_features(const isitl_model *model, const double *point, float *features)
{
    const int32_t modes = model->description->mode_count;
    double basis[ITL_MAX_BASIS], amplitudes[ITL_MAX_MODES] = {0};
    const int32_t size = modes ? last_basis(model, point, basis) : 0;
    for (int32_t row = 0; row < size; row++)
        for (int32_t mode = 0; mode < modes; mode++)
            amplitudes[mode] += basis[row] * model->modes[row * modes + mode];
    *features++ = 1;
    for (int32_t i = 0; i < model->description->input_count; i++)
        *features++ = (float)point[i];
    for (int32_t mode = 0; mode < modes; mode++)
        *features++ = (float)amplitudes[mode];
}

/* All pixels of the first row are the same ray, and so are those of the last. They are averaged,
 * since otherwise the field would be discontinuous along that ray. */
static void join_poles(const itl_imaging *imaging, float *images)
{
    const size_t channels = itl_channels(imaging), row = ITL_SIDE * channels;
    for (float *pole = images; pole < images + ITL_SIDE * row; pole += (ITL_SIDE - 1) * row)
        for (size_t level = 0; level < (size_t)imaging->level_count; level++) {
            float sum = 0;
            for (size_t at = level; at < row; at += channels)
                sum += pole[at];
            for (size_t at = level; at < row; at += channels)
                pole[at] = sum / ITL_SIDE;
        }
}

isitl_status itl_model_plan_init(const isitl_model *model, itl_plan *plan, itl_arena *arena,
                                 isitl_error *error)
{
    const itl_description *d = model->description;
    if (d->network.layer_count)
        return itl_plan_init(plan, &d->network, 1, ITL_SINGLES, arena, error);
    *plan = (itl_plan){.backend = itl_backend_resolve(arena->context)};
    ITL_NEW(plan->tensors[0], itl_image_size(&d->imaging) + ITL_OUTPUT_SLACK, arena, error);
    return ISITL_OK;
}

float *itl_model_images(const isitl_model *model, const itl_plan *plan, const double *point,
                        int32_t level)
{
    const itl_description *d = model->description;
    const bool has_network = d->network.layer_count > 0;
    float features[ITL_MAX_FEATURES], *images = plan->tensors[0];
    itl_model_features(model, point, features);
    if (has_network) {
        memcpy(plan->tensors[0], features + 1, d->input_count * sizeof(float));
        images =
            itl_plan_forward(plan, model->weights + (size_t)level * d->network.weight_count, 1);
    }
    if (d->imaging.recipe == ISITL_RECIPE_PAPER)
        return images;
    plan->backend.matmul(&(isitl_matmul){.m = 1,
                                         .n = (int32_t)itl_image_size(&d->imaging),
                                         .k = itl_feature_count(d),
                                         .a = features,
                                         .b = model->trend,
                                         .c = images,
                                         .epilogue.addend = has_network ? images : NULL});
    join_poles(&d->imaging, images);
    return images;
}
