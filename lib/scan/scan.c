/* The scan's handle, its options and the getters of its results. */
#include "scan/scan.h"

#include "runtime/core/text.h"
#include "runtime/material/alloy_constants.h"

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
    {"layer to map", "", NAN},
    {"half-space switch", "", 0, 0, 1},
    {"part's cell", " m", NAN, 4e-5, 0.02},
    {"plate thickness", " m", 0.02, 1e-4, 0.5},
    {"powder conductivity", " W/m/K", 0.2, 0, 5},
    {"depth", " m", NAN, 1e-6, 0.01},
    {.usual = NAN, .is_steppers = true, .as = ISITL_STEPPER_OPTION_MIN_POWER},
    {.usual = NAN, .is_steppers = true, .as = ISITL_STEPPER_OPTION_MAX_POWER},
    {.usual = NAN, .is_steppers = true, .as = ISITL_STEPPER_OPTION_MAX_POWER_CHANGE},
    {.usual = NAN, .is_steppers = true, .as = ISITL_STEPPER_OPTION_POWER_RESOLUTION},
    {"shortest piece", " m", 4e-5, 1e-5, 1},
    {"share of extra time", "", 0.1, 0, 100}};

static isitl_status set_up(isitl_scan *scan, const isitl_model *model,
                           const isitl_material *material, isitl_error *error)
{
    const isitl_context *context = scan->arena.context;
    const double solidus = isitl_material_solidus(material);
    scan->results = itl_arena_on(context);
    scan->conductivity = material->properties.conductivity;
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
    if (model->any_alloy)
        return itl_material_of_solid(model->arena.context, &model->description->imaging.alloy,
                                     &model->any_alloy->constants, material, error);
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
    itl_arena_free(&scan->results);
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
    if (option == ISITL_SCAN_OPTION_HALF_SPACE && value != 0 && value != 1)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "the %s is 0 or 1, not %g", rule->name, value);
    if (rule->high == 0)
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

isitl_status isitl_scan_set_checkpoint(isitl_scan *scan, const char *file, isitl_error *error)
{
    ITL_REQUIRE(scan && (!file || *file), error);
    char *copy = nullptr;
    if (file) {
        ITL_NEW(copy, strlen(file) + 1, &scan->arena, error);
        memcpy(copy, file, strlen(file) + 1);
    }
    itl_release(&scan->arena, scan->checkpoint);
    scan->checkpoint = copy;
    return ISITL_OK;
}

double itl_scan_setting(const isitl_scan *scan, itl_setting_id setting)
{
    const double given = scan->options[setting == ITL_SETTING_POWER   ? ISITL_SCAN_OPTION_POWER
                                       : setting == ITL_SETTING_SPEED ? ISITL_SCAN_OPTION_SPEED
                                                                      : ISITL_SCAN_OPTION_SPOT];
    return isnan(given) ? itl_stepper_constant(&scan->stepper, setting) : given;
}

void itl_note_doubts(const isitl_scan *scan, const double sums[ITL_SUMS])
{
    const isitl_context *context = scan->arena.context;
    const double steps = sums[ITL_SUM_STEPS], capped = sums[ITL_SUM_CAPPED],
                 extrapolated = sums[ITL_SUM_EXTRAPOLATED];
    if (capped > 0 && !scan->stepper.model)
        itl_note(context, ISITL_NOTE_WARNING,
                 "at %.0f of the %.0f steps the part itself is near melting, and the pools given "
                 "are too small",
                 capped, steps);
    else if (capped > 0)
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
               ? scan->summary.extremes[extreme][result]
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

const float *isitl_scan_build_map(const isitl_scan *scan, isitl_build_map map, int32_t counts[3],
                                  double frame[6])
{
    if (!scan || !scan->has_run || (uint32_t)map >= ITL_BUILD_MAPS || !counts || !frame)
        return nullptr;
    const itl_build_maps *maps = &scan->build_maps;
    memcpy(counts, maps->counts, sizeof maps->counts);
    memcpy(frame, maps->frame, sizeof maps->frame);
    return maps->values[map];
}

double isitl_scan_hot_spot(const isitl_scan *scan, int32_t rank, isitl_step_result result)
{
    return scan && scan->has_run && (uint32_t)rank < (uint32_t)scan->build_maps.hot_spot_count
               ? itl_hot_spot_result(&scan->build_maps, rank, result)
               : NAN;
}

double isitl_scan_schedule_summary(const isitl_scan *scan, isitl_schedule_total total)
{
    return scan && scan->has_schedule && (uint32_t)total < ITL_SCHEDULE_TOTALS
               ? scan->schedule_totals[total]
               : NAN;
}
