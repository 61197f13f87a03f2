#include "runtime/model/estimate.h"

#include "runtime/core/text.h"

isitl_status itl_model_point(const isitl_model *model, const double *inputs, int32_t count,
                             double *point, bool *extrapolated, isitl_error *error)
{
    const itl_description *d = model->description;
    const int32_t required = isitl_model_input_count(model);
    if (count < required || count > d->input_count) {
        char names[512] = "";
        for (int32_t i = 0; i < required; i++)
            itl_list_append(names, sizeof names, d->settings[i].label.name);
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "the model takes %d inputs (%s), not %d",
                        required, names, count);
    }
    *extrapolated = false;
    for (int32_t i = 0; i < count; i++) {
        const itl_setting *setting = &d->settings[i];
        ITL_TRY(isitl_model_check_setting(model, i, inputs[i], error));
        point[i] = itl_normalise(setting, inputs[i]);
        const double rounding = 1e-9 * (setting->high - setting->low);
        *extrapolated |=
            inputs[i] < setting->low - rounding || inputs[i] > setting->high + rounding;
    }
    for (int32_t i = count; i < d->input_count; i++)
        point[i] = itl_normalise(&d->settings[i], isitl_model_setting_default(model, i));
    return ISITL_OK;
}

static void alloy_inputs(const isitl_model *model, const double *point,
                         double inputs[ITL_ALLOY_INPUTS])
{
    for (int32_t i = 0; i < ITL_ALLOY_INPUTS; i++)
        inputs[i] = itl_setting_at(model->description, i, point);
}

void itl_model_estimate(const isitl_model *model, const double *point, itl_estimate *estimate)
{
    const itl_description *d = model->description;
    if (model->any_alloy) {
        double inputs[ITL_ALLOY_INPUTS];
        alloy_inputs(model, point, inputs);
        itl_alloy_predict(model->any_alloy, inputs, &estimate->alloy);
    } else {
        itl_model_scalars(model, point, itl_scalar_count(&d->imaging), estimate->scalars);
    }
    if (!d->calibrated)
        return;
    const itl_correction *correction = model->correction;
    double sizes[ISITL_TRACK_SIZES];
    itl_estimate_sizes(model, estimate, itl_pool_level(&d->imaging), sizes);
    itl_correction_terms(correction, point, d->input_count, sizes,
                         itl_setting_at(d, correction->spot, point), estimate->terms);
    for (int axis = 0; axis < 3; axis++) {
        const double shift = itl_dot(correction->weights[axis], estimate->terms, ITL_TERMS);
        if (model->any_alloy)
            itl_alloy_stretch(&estimate->alloy, axis, exp(shift));
        else
            itl_scalars_stretch(estimate->scalars, d->imaging.level_count, axis, shift);
    }
}

bool itl_estimate_is_unfamiliar(const isitl_model *model, const itl_estimate *estimate)
{
    return model->any_alloy && (model->any_alloy->unfamiliar ||
                                itl_alloy_beyond(model->any_alloy, &estimate->alloy) > 0);
}

void itl_estimate_sizes(const isitl_model *model, const itl_estimate *estimate, int32_t level,
                        double sizes[ISITL_TRACK_SIZES])
{
    if (model->any_alloy) {
        memcpy(sizes, estimate->alloy.sizes, sizeof estimate->alloy.sizes);
        return;
    }
    const itl_imaging *imaging = &model->description->imaging;
    const double *scalars = estimate->scalars;
    const itl_ray_basis ray_basis = itl_ray_basis_decode(scalars, imaging->levels[0]);
    sizes[0] = sizes[1] = sizes[2] = INFINITY;
    for (int32_t k = 0; k <= level; k++) {
        const double scale = itl_level_scale(ray_basis.peak, imaging->levels[k]);
        for (int i = 0; i < 3; i++)
            sizes[i] = fmin(sizes[i],
                            itl_size_decode(scalars, i, scalars[ITL_LOG_SIZES + 3 * k + i], scale));
    }
    sizes[ISITL_KEYHOLE] = imaging->has_surface ? ray_basis.keyhole_depth : NAN;
}

/* Widens the intervals by the Gaussian process's uncertainty about what the training solver would
 * give. */
static void add_regression_uncertainty(const isitl_model *model, const double *point,
                                       const double *scalars, int32_t level, double *low,
                                       double *high)
{
    const itl_description *d = model->description;
    const itl_ray_basis ray_basis = itl_ray_basis_decode(scalars, d->imaging.levels[0]);
    const double deviation = itl_model_deviation(model, point),
                 temperature = d->imaging.levels[level];
    const double scale = itl_level_scale(ray_basis.peak, temperature);
    /* Where the peak barely reaches a level, the peak's uncertainty outweighs that of the shape. */
    for (int sign = -1; sign <= 1; sign += 2) {
        const double other_scale = itl_level_scale(
            ray_basis.peak * exp(sign * deviation * d->interval_factors[ITL_LOG_PEAK]),
            temperature);
        for (int i = 0; i < 3; i++) {
            const int32_t index = ITL_LOG_SIZES + 3 * level + i;
            const double encoded = scalars[index],
                         half_width = sign * deviation * d->interval_factors[index];
            const double by_shape = itl_size_decode(scalars, i, encoded + half_width, scale);
            const double by_peak = itl_size_decode(scalars, i, encoded, other_scale);
            low[i] = fmin(low[i], fmin(by_shape, by_peak));
            high[i] = fmax(high[i], fmax(by_shape, by_peak));
        }
    }
    if (!d->imaging.has_surface)
        return;
    const double half_width =
        deviation * hypot(d->interval_factors[ITL_KEYHOLE] * ray_basis.semi_axes[2],
                          d->interval_factors[ITL_LOG_SEMI_AXES + 2] * ray_basis.keyhole_depth);
    low[ISITL_KEYHOLE] = fmax(ray_basis.keyhole_depth - half_width, 0);
    high[ISITL_KEYHOLE] = fmax(ray_basis.keyhole_depth + half_width, ray_basis.keyhole_depth);
}

void itl_estimate_intervals(const isitl_model *model, const double *point,
                            const itl_estimate *estimate, int32_t level,
                            double low[ISITL_TRACK_SIZES], double high[ISITL_TRACK_SIZES])
{
    double sizes[ISITL_TRACK_SIZES];
    itl_estimate_sizes(model, estimate, level, sizes);
    memcpy(low, sizes, sizeof sizes);
    memcpy(high, sizes, sizeof sizes);
    const double widening =
        1 + itl_model_beyond(model, point) +
        (model->any_alloy ? itl_alloy_beyond(model->any_alloy, &estimate->alloy) : 0);
    if (model->any_alloy) {
        double inputs[ITL_ALLOY_INPUTS];
        alloy_inputs(model, point, inputs);
        itl_alloy_intervals(model->any_alloy, inputs, &estimate->alloy, widening, low, high);
    } else if (!model->description->calibrated) {
        add_regression_uncertainty(model, point, estimate->scalars, level, low, high);
    }
    if (!model->description->calibrated)
        return;
    double half_width[ISITL_TRACK_SIZES];
    itl_correction_half_widths(model->correction, estimate->terms, half_width);
    for (int size = 0; size < ISITL_TRACK_SIZES; size++) {
        /* What the tracks did not measure is still as unsure as in any new laboratory. */
        if (model->any_alloy && !itl_axis_is_measured(model->correction, itl_axis_of(size)))
            continue;
        const double factor = exp(half_width[size] * widening);
        low[size] = sizes[size] / factor;
        high[size] = sizes[size] * factor;
    }
}

double itl_net_absorptance(const isitl_model *model, const double *settings)
{
    if (model && model->any_alloy) {
        itl_alloy_pool pool;
        itl_alloy_predict(model->any_alloy, settings, &pool);
        return pool.absorptance;
    }
    const int32_t place = isitl_model_find_setting(model, "absorptivity");
    return place < 0 ? NAN : settings[place];
}

isitl_status itl_require_estimates(const isitl_model *model, const char *task, isitl_error *error)
{
    if (isitl_model_recipe(model) != ISITL_RECIPE_NESTED)
        return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                        "%s needs a model of the nested recipe, which is the default", task);
    if (isitl_model_melt_level(model) < 0)
        return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                        "%s needs a model that knows its solidus: train it with a material", task);
    return ISITL_OK;
}
