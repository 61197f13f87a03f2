/* Making a scan from the operands and options that isitl scan and isitl schedule share. */
#include "commands/scan/scan.h"
#include "settings.h"

static const struct {
    const char *name, *unit;
    isitl_scan_option option;
} quantities[] = {{"power", "W", ISITL_SCAN_OPTION_POWER},
                  {"speed", "m/s", ISITL_SCAN_OPTION_SPEED},
                  {"spot", "m", ISITL_SCAN_OPTION_SPOT},
                  {"preheat", "K", ISITL_SCAN_OPTION_PREHEAT},
                  {"absorptivity", "", ISITL_SCAN_OPTION_ABSORPTIVITY},
                  {"source-depth", "m", ISITL_SCAN_OPTION_SOURCE_DEPTH},
                  {"conductivity", "", ISITL_SCAN_OPTION_CONDUCTIVITY},
                  {"heat-capacity", "", ISITL_SCAN_OPTION_HEAT_CAPACITY},
                  {"step", "m", ISITL_SCAN_OPTION_STEP},
                  {"cell", "m", ISITL_SCAN_OPTION_CELL},
                  {"jump-speed", "m/s", ISITL_SCAN_OPTION_JUMP_SPEED},
                  {"turn", "s", ISITL_SCAN_OPTION_TURN},
                  {"recoat", "s", ISITL_SCAN_OPTION_RECOAT},
                  {"layer", "m", ISITL_SCAN_OPTION_THICKNESS},
                  {"part-cell", "m", ISITL_SCAN_OPTION_PART_CELL},
                  {"plate", "m", ISITL_SCAN_OPTION_PLATE_THICKNESS},
                  {"powder-conductivity", "", ISITL_SCAN_OPTION_POWDER_CONDUCTIVITY},
                  {"depth", "m", ISITL_SCAN_OPTION_DEPTH},
                  {"min-power", "W", ISITL_SCAN_OPTION_MIN_POWER},
                  {"max-power", "W", ISITL_SCAN_OPTION_MAX_POWER},
                  {"max-change", "W", ISITL_SCAN_OPTION_MAX_POWER_CHANGE},
                  {"resolution", "W", ISITL_SCAN_OPTION_POWER_RESOLUTION},
                  {"piece", "m", ISITL_SCAN_OPTION_SHORTEST_PIECE},
                  {"extra-time", "", ISITL_SCAN_OPTION_EXTRA_TIME}};

static outcome make_conduction_scan(app *a)
{
    TRY(forbid_unless(a, false, "powder", "a model: conduction is of a bare plate"));
    TRY(forbid_unless(a, false, "set", "a model"));
    TRY(forbid_unless(a, false, "wavelength", "a model"));
    TRY(forbid_unless(a, false, "material",
                      "a model: with conduction the first operand is the material"));
    CALL(isitl_material_load(a->context, a->operands[0], &a->material, &a->error));
    CALL(isitl_scan_create_conduction(a->path, a->material, &a->scan, &a->error));
    return DONE;
}

static outcome set_input(app *a, const char *name, const char *given)
{
    const int32_t setting = isitl_model_find_setting(a->model, name);
    double value;
    if (setting < 0)
        return MISUSE(a, "the model's runs did not record %s, so it cannot account for it", name);
    TRY(parse_setting(a, setting, given, &value));
    return outcome_of(isitl_scan_set_input(a->scan, setting, value, &a->error));
}

static outcome make_model_scan(app *a)
{
    const char *material = option_text(a, "material");
    TRY(load_model(a, false, &a->model));
    if (!material && ends_with(a->operands[0], ".json"))
        material = a->operands[0];
    if (material)
        CALL(isitl_material_load(a->context, material, &a->material, &a->error));
    TRY(outcome_of(isitl_scan_create(a->path, a->model, a->material, &a->scan, &a->error)));
    for (int i = 0; i < a->given_count; i++) {
        const char *given = a->given[i].value, *equals = strrchr(given, '=');
        if (!strcmp(a->given[i].name, "powder"))
            TRY(set_input(a, "powder", given));
        if (strcmp(a->given[i].name, "set") != 0)
            continue;
        if (!equals)
            return MISUSE(a, "--set takes NAME=VALUE, not '%s'", given);
        char name[128];
        snprintf(name, sizeof name, "%.*s", (int)(equals - given), given);
        TRY(set_input(a, name, equals + 1));
    }
    return DONE;
}

static outcome choose_layers(app *a, int32_t layers[2])
{
    double ends[] = {0, isitl_path_layer_count(a->path) - 1};
    const char *given = option_text(a, "layers");
    int count;
    if (given)
        TRY(parse_range(a, "layers", given, "", ends, 0, &count));
    for (int i = 0; i < 2; i++) {
        TRY(outcome_of(
            isitl_scan_set(a->scan, ISITL_SCAN_OPTION_FIRST_LAYER + i, ends[i], &a->error)));
        layers[i] = (int32_t)ends[i];
    }
    while (layers[0] < layers[1] && !is_marked(a->path, layers[0]))
        layers[0]++;
    while (layers[1] > layers[0] && !is_marked(a->path, layers[1]))
        layers[1]--;
    return DONE;
}

outcome open_scan(app *a, int32_t layers[2])
{
    const char *physics = option_text(a, "physics");
    const bool conduction = physics && !strcmp(physics, "conduction");
    if (physics && !conduction && strcmp(physics, "model") != 0)
        return MISUSE(a, "--physics is model or conduction, not '%s'", physics);
    TRY(open_path(a, a->operands[1]));
    TRY(conduction ? make_conduction_scan(a) : make_model_scan(a));
    for (size_t i = 0; i < sizeof quantities / sizeof *quantities; i++) {
        double value = NAN;
        TRY(option_quantity(a, quantities[i].name, quantities[i].unit, &value));
        if (option_text(a, quantities[i].name))
            CALL(isitl_scan_set(a->scan, quantities[i].option, value, &a->error));
    }
    const bool half_space = option_text(a, "half-space");
    for (const char *const *name =
             (const char *[]){"part-cell", "plate", "powder-conductivity", nullptr};
         *name; name++)
        TRY(forbid_unless(a, !half_space && is_build(a->path), *name, "a part of several layers"));
    CALL(isitl_scan_set(a->scan, ISITL_SCAN_OPTION_HALF_SPACE, half_space, &a->error));
    return choose_layers(a, layers);
}
