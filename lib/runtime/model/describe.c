/* A model's getters, and the check of a setting against its trained range. */
#include "runtime/core/text.h"
#include "runtime/model/model.h"
#include "runtime/settings/units.h"

#include <stdio.h>

/* Laboratories and solvers put room temperature anywhere from 18 to 27 C. */
static const double same_temperature = 10;

/* Of the solidus. The model of all alloys has its coldest level not far above this. */
static const double hottest_plate = 0.9;

/* Getters answer a NULL model with 0. */
#define DESCRIBED(model, member) ((model) ? (model)->description->member : 0)

static const itl_setting *setting_of(const isitl_model *model, int32_t setting)
{
    return setting >= 0 && setting < DESCRIBED(model, setting_count)
               ? &model->description->settings[setting]
               : NULL;
}

void itl_label_heading(const itl_label *label, char heading[ITL_HEADING_SIZE])
{
    (void)snprintf(heading, ITL_HEADING_SIZE, *label->unit ? "%.63s (%.15s)" : "%.63s", label->name,
                   label->unit);
}

isitl_recipe isitl_model_recipe(const isitl_model *model)
{
    /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): NULL has no recipe */
    return (isitl_recipe)DESCRIBED(model, imaging.recipe);
}

int32_t isitl_model_input_count(const isitl_model *model)
{
    return DESCRIBED(model, input_count) - (model && model->any_alloy);
}

int32_t isitl_model_full_input_count(const isitl_model *model)
{
    return DESCRIBED(model, input_count);
}

int32_t isitl_model_setting_count(const isitl_model *model)
{
    return DESCRIBED(model, setting_count);
}

const char *isitl_model_setting_name(const isitl_model *model, int32_t setting)
{
    const itl_setting *found = setting_of(model, setting);
    return found ? found->label.name : NULL;
}

const char *isitl_model_setting_unit(const isitl_model *model, int32_t setting)
{
    const itl_setting *found = setting_of(model, setting);
    return found ? found->label.unit : NULL;
}

void isitl_model_setting_range(const isitl_model *model, int32_t setting, double range[2])
{
    const itl_setting *found = setting_of(model, setting);
    if (!range)
        return;
    range[0] = found ? found->low : NAN;
    range[1] = found ? found->high : NAN;
}

double isitl_model_setting_default(const isitl_model *model, int32_t setting)
{
    const itl_setting *s = setting_of(model, setting);
    if (s && setting >= model->description->input_count)
        return s->low;
    if (s && setting >= isitl_model_input_count(model))
        return ITL_ROOM_TEMPERATURE;
    /* Powder has a default only if the trained range starts at that value. */
    const int known = s ? itl_setting_find(s->label.name) : -1;
    return known == ITL_SETTING_POWDER && s->low == itl_known_settings[known].usual ? s->low : NAN;
}

static int32_t find_setting(const itl_description *d, const char *name)
{
    for (int32_t i = 0; i < d->setting_count; i++)
        if (itl_same_setting(d->settings[i].label.name, name))
            return i;
    return -1;
}

int32_t isitl_model_find_setting(const isitl_model *model, const char *name)
{
    if (!model || !name)
        return -1;
    const int32_t found = find_setting(model->description, name);
    return found < 0 && itl_same_name(name, "layer") ? find_setting(model->description, "powder")
                                                     : found;
}

static isitl_status check_wavelength(const itl_setting *own, double value, isitl_error *error)
{
    if (fabs(value / own->low - 1) <= ITL_SAME_WAVELENGTH)
        return ISITL_OK;
    ITL_TRY(itl_stored_setting_check(own->label.name, own->label.unit, value, error));
    return ITL_FAIL(error, ISITL_ERROR_RANGE,
                    "the model is for a wavelength of %.4g nm, not %.4g nm: make one from the "
                    "material at that wavelength",
                    1e9 * own->low, 1e9 * value);
}

isitl_status isitl_model_check_setting(const isitl_model *model, int32_t setting, double value,
                                       isitl_error *error)
{
    const itl_setting *s = setting_of(model, setting);
    ITL_REQUIRE(model && s, error);
    const char *name = s->label.name, *unit = s->label.unit, *space = *unit ? " " : "";
    if (model->any_alloy && setting >= ITL_ALLOY_INPUTS)
        return check_wavelength(s, value, error);
    if (setting >= model->description->input_count) {
        if (fabs(value - s->low) <= (strcmp(unit, "K") ? 1e-6 * fabs(s->low) : same_temperature))
            return ISITL_OK;
        ITL_TRY(itl_stored_setting_check(name, unit, value, error));
        return ITL_FAIL(
            error, ISITL_ERROR_RANGE,
            "%s was %g%s%s in every training run, so the model cannot answer for %g%s%s: "
            "train on runs in which it varies",
            name, s->low, space, unit, value, space, unit);
    }
    if (value >= s->low && value <= s->high)
        return ISITL_OK;
    ITL_TRY(itl_stored_setting_check(name, unit, value, error));
    /* The trained range spans two in normalised units. */
    const double low = itl_denormalise(s, itl_normalise(s, s->low) - 1);
    const double high = model->any_alloy && setting == ITL_ALLOY_PREHEAT
                            ? hottest_plate * model->any_alloy->constants.solidus
                            : itl_denormalise(s, itl_normalise(s, s->high) + 1);
    if (value >= low && value <= high)
        return ISITL_OK;
    return ITL_FAIL(error, ISITL_ERROR_RANGE,
                    "%s %g%s%s is far outside the trained range, %g to %g%s%s; the model "
                    "extrapolates only from %.3g to %.3g, so train on runs near this value",
                    name, value, space, unit, s->low, s->high, space, unit, low, high);
}

int32_t isitl_model_level_count(const isitl_model *model)
{
    return DESCRIBED(model, imaging.level_count);
}

double isitl_model_level(const isitl_model *model, int32_t level)
{
    return level >= 0 && level < DESCRIBED(model, imaging.level_count)
               ? model->description->imaging.levels[level]
               : NAN;
}

int32_t isitl_model_melt_level(const isitl_model *model)
{
    const itl_imaging *imaging = model ? &model->description->imaging : NULL;
    return imaging ? itl_find_level(imaging, imaging->alloy.solidus) : -1;
}

int32_t isitl_model_has_free_surface(const isitl_model *model)
{
    return DESCRIBED(model, imaging.has_surface);
}

const char *isitl_model_material(const isitl_model *model)
{
    return model ? model->description->imaging.alloy.name : "";
}

const char *isitl_model_origin(const isitl_model *model)
{
    return model ? model->description->origin : "";
}

int32_t isitl_model_run_count(const isitl_model *model)
{
    return DESCRIBED(model, run_count);
}

int32_t isitl_model_test_error(const isitl_model *model, double errors[3])
{
    const int32_t count = DESCRIBED(model, test_count);
    for (int i = 0; errors && i < 3; i++)
        errors[i] = count ? model->description->test_error[i] : NAN;
    return count;
}

isitl_reference isitl_model_reference(const isitl_model *model)
{
    return DESCRIBED(model, calibrated) ? ISITL_REFERENCE_OWN_LABORATORY
           : model && model->any_alloy && model->any_alloy->reference != ISITL_REFERENCE_SOLVER
               ? ISITL_REFERENCE_NEW_LABORATORY
               : ISITL_REFERENCE_SOLVER;
}

const char *isitl_model_calibration_origin(const isitl_model *model)
{
    return DESCRIBED(model, calibrated) ? model->correction->origin
           : model && model->any_alloy  ? model->any_alloy->credits
                                        : "";
}

/* Whether a size's figures are those of the model of all alloys, which no tracks have replaced. */
static bool has_built_in_figures(const isitl_model *model, int32_t dimension)
{
    return model && model->any_alloy &&
           !(model->correction && itl_axis_is_measured(model->correction, itl_axis_of(dimension)));
}

double isitl_model_calibration(const isitl_model *model, int32_t dimension,
                               isitl_calibration_figure figure)
{
    if ((uint32_t)dimension >= ISITL_TRACK_SIZES || (uint32_t)figure >= ISITL_CALIBRATION_FIGURES)
        return NAN;
    const double *report =
        has_built_in_figures(model, dimension) ? model->any_alloy->law.reports[dimension]
        : DESCRIBED(model, calibrated)         ? model->correction->agreements[dimension].report
                                               : NULL;
    if (report && report[ISITL_CALIBRATION_TRACKS] > 0)
        return report[figure];
    return figure == ISITL_CALIBRATION_TRACKS ? 0 : NAN;
}

int32_t isitl_model_calibration_inherited(const isitl_model *model, int32_t dimension)
{
    return isitl_model_calibration(model, dimension, ISITL_CALIBRATION_TRACKS) > 0 &&
           model->history &&
           (model->history->inherited >> dimension & 1 || has_built_in_figures(model, dimension));
}

double isitl_model_misrepresented(const isitl_model *model)
{
    return DESCRIBED(model, misrepresented);
}
