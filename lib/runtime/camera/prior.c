/* The depth that a field model expects from a frame's settings. */
#include "runtime/camera/depth.h"
#include "runtime/core/numeric.h"
#include "runtime/model/estimate.h"

#include <isitl/units.h>

static const itl_setting_id setting_ids[ITL_ALLOY_INPUTS] = {ITL_ALLOY_SETTING_IDS};

/* What most machines have, and one standard deviation from that, for settings that are not given.
 */
static const double usual[ITL_ALLOY_INPUTS] = {NAN, NAN, 85e-6, 10e-6, ITL_ROOM_TEMPERATURE};
static const double unusual[ITL_ALLOY_INPUTS] = {NAN, NAN, 65e-6, 35e-6, 400};

static const itl_belief nothing = {NAN, NAN};

static itl_belief belief_of(const itl_optics *optics, double depth, double low, double high)
{
    const double width = itl_log_depth(optics, high) - itl_log_depth(optics, low);
    return (itl_belief){itl_log_depth(optics, depth), itl_square(width / (2 * ITL_NORMAL_95))};
}

itl_belief itl_alloy_prior(const isitl_depth_model *model, const double settings[ITL_ALLOY_INPUTS])
{
    const itl_optics *optics = &model->description->optics;
    const itl_any_alloy *field_model = &model->parts.alloy->field_model;
    double inputs[ITL_ALLOY_INPUTS], low[ISITL_TRACK_SIZES], high[ISITL_TRACK_SIZES];
    for (int i = 0; i < ITL_ALLOY_INPUTS; i++)
        inputs[i] = isnan(settings[i]) ? usual[i] : settings[i];
    itl_alloy_pool pool, other;
    if (!(inputs[ITL_ALLOY_POWER] > 0 && inputs[ITL_ALLOY_SPEED] > 0 &&
          inputs[ITL_ALLOY_PREHEAT] < 0.9 * field_model->constants.solidus))
        return nothing;
    itl_alloy_predict(field_model, inputs, &pool);
    const double beyond = itl_alloy_beyond(field_model, &pool);
    if (!(beyond < 1))
        return nothing;
    itl_alloy_intervals(field_model, inputs, &pool, 1 + beyond, low, high);
    itl_belief prior =
        belief_of(optics, pool.sizes[ISITL_DEPTH], low[ISITL_DEPTH], high[ISITL_DEPTH]);
    for (int i = ITL_ALLOY_SPOT; i <= ITL_ALLOY_POWDER; i++)
        if (isnan(settings[i])) {
            inputs[i] = unusual[i];
            itl_alloy_predict(field_model, inputs, &other);
            inputs[i] = usual[i];
            prior.variance +=
                itl_square(itl_log_depth(optics, other.sizes[ISITL_DEPTH]) - prior.mean);
        }
    return prior;
}

/* A calibration holds for frames whose spot is known if the tracks' was, and unknown if not. */
static void expect_by_material(const isitl_depth_model *model, itl_prior *prior)
{
    const itl_depth_regression *r = model->parts.regression;
    const bool calibrated =
        r && r->prior_variance > 0 &&
        (isnan(prior->settings[ITL_ALLOY_SPOT]) || !isnan(r->settings[ITL_ALLOY_SPOT]));
    double settings[ITL_ALLOY_INPUTS];
    for (int i = 0; i < ITL_ALLOY_INPUTS; i++)
        settings[i] = calibrated && i >= ITL_ALLOY_SPOT && isnan(prior->settings[i])
                          ? r->settings[i]
                          : prior->settings[i];
    prior->steady = itl_alloy_prior(model, settings);
    if (!calibrated)
        return;
    const double mean = prior->steady.mean;
    const double held = itl_clamp(mean, r->prior_range[0], r->prior_range[1]);
    prior->steady = (itl_belief){mean + r->prior_offset + r->prior_slope * held,
                                 r->prior_variance + itl_square((mean - held) / 3)};
    prior->correlation = r->correlation;
}

/* One of a field model's settings: as it is given, or else its default. A time is the latest, and
 * anything else is in the middle of its range. */
static double setting_for(const isitl_model *model, int32_t index, const double *given)
{
    const itl_setting *setting = &model->description->settings[index];
    const int known = itl_setting_find(setting->label.name);
    for (int i = 0; i < ITL_ALLOY_INPUTS; i++)
        if (known == (int)setting_ids[i] && !isnan(given[i]))
            return given[i];
    if (index < model->description->input_count &&
        (known == ITL_SETTING_POWER || known == ITL_SETTING_SPEED))
        return NAN;
    const double value = isitl_model_setting_default(model, index);
    return !isnan(value)               ? value
           : known == ITL_SETTING_TIME ? setting->high
                                       : itl_denormalise(setting, 0);
}

static itl_belief expect_by_model(const isitl_model *model, const itl_optics *optics,
                                  const double *given)
{
    const itl_description *d = model->description;
    const int32_t level = itl_pool_level(&d->imaging);
    double point[ISITL_MAX_INPUTS], sizes[ISITL_TRACK_SIZES], low[ISITL_TRACK_SIZES],
        high[ISITL_TRACK_SIZES];
    for (int32_t i = 0; i < d->setting_count; i++) {
        const double value = setting_for(model, i, given);
        if (isitl_model_check_setting(model, i, value, NULL))
            return nothing;
        if (i < d->input_count)
            point[i] = itl_normalise(&d->settings[i], value);
    }
    itl_estimate estimate;
    itl_model_estimate(model, point, &estimate);
    itl_estimate_sizes(model, &estimate, level, sizes);
    itl_estimate_intervals(model, point, &estimate, level, low, high);
    return belief_of(optics, sizes[ISITL_DEPTH], low[ISITL_DEPTH], high[ISITL_DEPTH]);
}

void itl_prior_update(isitl_depth *depth)
{
    itl_prior *prior = &depth->prior;
    if (prior->current)
        return;
    prior->current = true;
    prior->correlation = 0;
    prior->steady = nothing;
    if (prior->field_model)
        prior->steady = expect_by_model(prior->field_model, &depth->view.optics, prior->settings);
    else if (depth->model->parts.alloy)
        expect_by_material(depth->model, prior);
}

void itl_prior_set(itl_prior *prior, int input, double value)
{
    const double last = prior->settings[input];
    prior->current &= value == last || (isnan(value) && isnan(last));
    prior->settings[input] = value;
}

isitl_status itl_prior_check(const char *name, double value, int *input, isitl_error *error)
{
    const int known = itl_setting_find(name);
    for (*input = 0; *input < ITL_ALLOY_INPUTS; ++*input)
        if (known == (int)setting_ids[*input]) {
            const bool beam_off = known == ITL_SETTING_POWER && value == 0;
            return isnan(value) || beam_off ? ISITL_OK : isitl_setting_check(name, value, error);
        }
    return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                    "a frame has no setting '%s': choose power, speed, spot, powder or preheat",
                    name);
}

isitl_status itl_prior_check_model(const isitl_model *model, isitl_error *error)
{
    return model ? itl_require_estimates(model, "expecting a depth", error) : ISITL_OK;
}

isitl_status isitl_depth_set_setting(isitl_depth *depth, const char *name, double value,
                                     isitl_error *error)
{
    ITL_REQUIRE(depth && name, error);
    int input;
    ITL_TRY(itl_prior_check(name, value, &input, error));
    itl_prior_set(&depth->prior, input, value);
    return ISITL_OK;
}

isitl_status isitl_depth_set_field_model(isitl_depth *depth, const isitl_model *model,
                                         isitl_error *error)
{
    ITL_REQUIRE(depth, error);
    ITL_TRY(itl_prior_check_model(model, error));
    depth->prior.field_model = model;
    depth->prior.current = false;
    return ISITL_OK;
}
