/* The scan's handle, its options and the getters of its results. */
#include "scan/scan.h"

#include "runtime/core/text.h"

#include <isitl/units.h>

/* By isitl_scan_option. The stepper checks those that are also its own. */
static const struct {
    const char *name, *unit;
    double usual, low, high; /* with no range, that of the known setting */
    bool is_steppers;
    isitl_stepper_option as;
} rules[ITL_SCAN_OPTIONS] = {
    {"power", .usual = NAN},
    {"speed", .usual = NAN},
    {"spot", .usual = NAN},
    {.usual = ITL_ROOM_TEMPERATURE, .is_steppers = true, .as = ISITL_STEPPER_OPTION_PREHEAT},
    {.usual = NAN, .is_steppers = true, .as = ISITL_STEPPER_OPTION_ABSORPTIVITY},
    {.usual = NAN, .is_steppers = true, .as = ISITL_STEPPER_OPTION_SOURCE_DEPTH},
    {.usual = NAN, .is_steppers = true, .as = ISITL_STEPPER_OPTION_CONDUCTIVITY},
    {.usual = NAN, .is_steppers = true, .as = ISITL_STEPPER_OPTION_HEAT_CAPACITY},
    {"step", " m", 50e-6, 1e-6, 0.1},
    {"cell", " m", NAN, 5e-7, 0.005},
    {"jump speed", " m/s", 5, 1e-3, 1e4},
    {"turn", " s", 0.5e-3, 0, 100},
    {"recoating time", " s", 10, 0, 1e5},
    {"first layer", "", 0},
    {"last layer", "", NAN},
    {"layer thickness", " m", NAN, 1e-6, 0.005},
    {"layer to map", "", NAN}};

static isitl_status set_up(isitl_scan *scan, const isitl_model *model,
                           const isitl_material *material, isitl_error *error)
{
    const isitl_context *context = scan->arena.context;
    const double solidus = isitl_material_solidus(material);
    scan->stepper.arena = itl_arena_on(context);
    const isitl_status status = itl_stepper_init(&scan->stepper, model, ITL_SCAN_PUFFS, error);
    itl_arena_adopt(&scan->arena, &scan->stepper.arena);
    ITL_TRY(status);
    if (model && fabs(scan->stepper.solidus - solidus) > 0.5)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "the model's solidus is %g K and that of %s is %g K, so they are different "
                        "alloys",
                        scan->stepper.solidus, isitl_material_name(material), solidus);
    scan->stepper.solidus = solidus;
    scan->liquidus = isitl_material_liquidus(material);
    for (int i = 0; i < ITL_SCAN_OPTIONS; i++)
        scan->options[i] = rules[i].usual;
    return isitl_simulation_create(context, material, &scan->simulation, error);
}

static isitl_status create(const isitl_path *path, const isitl_model *model,
                           const isitl_material *material, isitl_scan **scan, isitl_error *error)
{
    isitl_scan *made = itl_handle_create(path->arena.context, sizeof *made);
    if (made)
        made->path = path;
    ITL_HAND_OVER(made, set_up(made, model, material, error), scan, error);
}

static isitl_status load_own_material(const isitl_model *model, isitl_material **material,
                                      isitl_error *error)
{
    const char *name = isitl_model_material(model);
    for (int32_t i = 0; isitl_built_in_material(i); i++)
        if (itl_same_name(name, isitl_built_in_material(i)))
            return isitl_material_load(model->arena.context, name, material, error);
    return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                    "the model names no built-in material, and a scan needs one to conduct the "
                    "heat: give the material");
}

isitl_status isitl_scan_create(const isitl_path *path, const isitl_model *model,
                               const isitl_material *material, isitl_scan **scan,
                               isitl_error *error)
{
    ITL_REQUIRE(scan, error);
    *scan = nullptr;
    ITL_REQUIRE(path && model, error);
    ITL_TRY(itl_require_preheat(model, error));
    isitl_material *own = nullptr;
    if (!material)
        ITL_TRY(load_own_material(model, &own, error));
    const isitl_status status = create(path, model, material ? material : own, scan, error);
    isitl_material_destroy(own);
    return status;
}

isitl_status isitl_scan_create_conduction(const isitl_path *path, const isitl_material *material,
                                          isitl_scan **scan, isitl_error *error)
{
    ITL_REQUIRE(scan, error);
    *scan = nullptr;
    ITL_REQUIRE(path && material, error);
    return create(path, nullptr, material, scan, error);
}

void isitl_scan_destroy(isitl_scan *scan)
{
    if (!scan)
        return;
    itl_fusion_free(&scan->fusion);
    isitl_simulation_destroy(scan->simulation);
    itl_arena_free(&scan->arena);
}

static isitl_status check_option(isitl_scan *scan, isitl_scan_option option, double value,
                                 isitl_error *error)
{
    auto rule = &rules[option];
    const double layers = (double)scan->path->layer_count;
    if (rule->is_steppers) {
        isitl_stepper_reset(&scan->stepper);
        return isitl_stepper_set(&scan->stepper, rule->as, value, error);
    }
    if (!rule->unit)
        return isitl_setting_check(rule->name, value, error);
    if (!*rule->unit)
        return value >= 0 && value < layers && value == floor(value)
                   ? ISITL_OK
                   : ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                              "the %s cannot be %g: the path's layers are 0 to %.0f", rule->name,
                              value, layers - 1);
    return value >= rule->low && value <= rule->high
               ? ISITL_OK
               : ITL_FAIL(error, ISITL_ERROR_DATA,
                          "a %s of %g%s cannot be right (expected %g to %g%s); a bare number is "
                          "SI, so give its unit",
                          rule->name, value, rule->unit, rule->low, rule->high, rule->unit);
}

isitl_status isitl_scan_set(isitl_scan *scan, isitl_scan_option option, double value,
                            isitl_error *error)
{
    ITL_REQUIRE(scan && (uint32_t)option < ITL_SCAN_OPTIONS, error);
    ITL_TRY(check_option(scan, option, value, error));
    scan->options[option] = value;
    scan->has_noted = false;
    return ISITL_OK;
}

isitl_status isitl_scan_set_input(isitl_scan *scan, int32_t setting, double value,
                                  isitl_error *error)
{
    ITL_REQUIRE(scan, error);
    if (!scan->stepper.model)
        return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED, "conduction has no model, and no inputs");
    ITL_TRY(isitl_stepper_set_input(&scan->stepper, setting, value, error));
    scan->powder_is_given |= setting == scan->stepper.places[ITL_SETTING_POWDER];
    scan->has_noted = false;
    return ISITL_OK;
}

void itl_note_doubts(const isitl_scan *scan, double steps, double capped, double extrapolated)
{
    const isitl_context *context = scan->arena.context;
    if (capped > 0)
        itl_note(context, ISITL_NOTE_WARNING,
                 "at %.0f of the %.0f steps the preheat is above the model's highest, %g K: their "
                 "pools are those of that preheat, and so are too small",
                 capped, steps, itl_highest_preheat(&scan->stepper));
    if (extrapolated > 0)
        itl_note(context, ISITL_NOTE_WARNING,
                 "at %.0f of the %.0f steps the beam is at rest, or a setting is outside the "
                 "trained range",
                 extrapolated, steps);
    if (scan->stepper.history.coarsened)
        itl_note(context, ISITL_NOTE_WARNING, ITL_COARSENED_NOTE);
}

double isitl_scan_summary(const isitl_scan *scan, isitl_scan_total total)
{
    return scan && scan->has_run && (uint32_t)total < ITL_SCAN_TOTALS ? scan->totals[total] : NAN;
}

double isitl_scan_extreme(const isitl_scan *scan, isitl_extreme extreme, isitl_step_result result)
{
    return scan && scan->has_run && (uint32_t)extreme < ITL_EXTREMES &&
                   (uint32_t)result < ITL_STEP_RESULTS
               ? scan->extremes[extreme][result]
               : NAN;
}

const float *isitl_scan_map(const isitl_scan *scan, isitl_layer_map map, int32_t counts[2],
                            double frame[3])
{
    if (!scan || !scan->has_run || (uint32_t)map >= ITL_LAYER_MAPS || !counts || !frame)
        return nullptr;
    const itl_layer_maps *fusion = &scan->fusion;
    memcpy(counts, fusion->counts, sizeof fusion->counts);
    memcpy(frame, fusion->origin, sizeof fusion->origin);
    frame[2] = fusion->cell;
    return fusion->maps[map];
}
