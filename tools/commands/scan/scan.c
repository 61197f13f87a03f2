/* isitl scan. */
#include "commands/scan/scan.h"
#include "plots.h"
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
                  {"layer", "m", ISITL_SCAN_OPTION_THICKNESS}};

static outcome check_files(app *a)
{
    const char *table = option_text(a, "output"), *maps = option_text(a, "maps"),
               *exaca = option_text(a, "exaca");
    if (table && (ends_with(table, ".vti") || ends_with(table, ".png")))
        return MISUSE(a, "-o takes FILE.csv for the pools; --maps and --plot are for a layer");
    if (maps && !ends_with(maps, ".vti"))
        return MISUSE(a, "--maps takes FILE.vti");
    TRY(forbid_unless(a, exaca && !ends_with(exaca, ".catemp"), "gradients", "--exaca FILE.csv"));
    TRY(forbid_unless(a, exaca || maps || option_text(a, "plot"), "cell",
                      "--exaca, --maps and --plot"));
    TRY(check_output(a, "output", ISITL_OUTPUT_RESULTS));
    TRY(check_output(a, "maps", ISITL_OUTPUT_LAYER_MAPS));
    return check_output(a, "exaca", ISITL_OUTPUT_SOLIDIFICATION);
}

static outcome make_conduction_scan(app *a)
{
    TRY(forbid_unless(a, false, "powder", "a model: conduction is of a bare plate"));
    TRY(forbid_unless(a, false, "set", "a model"));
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
    if (isitl_model_load(a->context, a->operands[0], &a->model, &a->error))
        return isitl_material_load(a->context, a->operands[0], &a->material, nullptr)
                   ? FAILED
                   : MISUSE(a, "%s is a material with no model: add --physics conduction",
                            a->operands[0]);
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

/* `mapped` gets the last of the chosen layers that marks anything, or -1 if no map is wanted. */
static outcome choose_layers(app *a, int32_t *mapped)
{
    double ends[] = {0, isitl_path_layer_count(a->path) - 1};
    const char *given = option_text(a, "layers");
    int count;
    if (given)
        TRY(parse_range(a, "layers", given, "", ends, 0, &count));
    for (int i = 0; i < 2; i++)
        TRY(outcome_of(
            isitl_scan_set(a->scan, ISITL_SCAN_OPTION_FIRST_LAYER + i, ends[i], &a->error)));
    *mapped = -1;
    if (!option_text(a, "maps") && !option_text(a, "plot"))
        return DONE;
    *mapped = (int32_t)ends[1];
    while (*mapped > ends[0] &&
           isitl_path_layer_start(a->path, *mapped) == isitl_path_layer_start(a->path, *mapped + 1))
        --*mapped;
    CALL(isitl_scan_set(a->scan, ISITL_SCAN_OPTION_MAP_LAYER, *mapped, &a->error));
    return DONE;
}

static outcome make_scan(app *a)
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
    return DONE;
}

static outcome scan(app *a)
{
    const char *table = option_text(a, "output"), *maps = option_text(a, "maps"),
               *exaca = option_text(a, "exaca");
    int32_t mapped;
    TRY(check_files(a));
    TRY(make_scan(a));
    TRY(choose_layers(a, &mapped));
    if (exaca)
        TRY(outcome_of(isitl_scan_save_solidification(
            a->scan, exaca, option_text(a, "gradients") != nullptr, &a->error)));
    TRY(outcome_of(table ? isitl_scan_save(a->scan, table, &a->error)
                         : isitl_scan_run(a->scan, nullptr, 0, nullptr, nullptr, &a->error)));
    if (maps)
        CALL(isitl_scan_save_maps(a->scan, maps, &a->error));
    TRY(plot_layer(a, mapped));
    show_scan(a, mapped);
    return DONE;
}

const command scan_command = {
    "scan",
    "Give every pool along a scan path, with the heat that accumulates",
    "MODEL PATH",
    2,
    (const option[]){
        {"physics", "NAME", "model (default), or conduction, for which MODEL is a material"},
        {"power", "P", "these three are for vectors that give none"},
        {"speed", "V", ""},
        {"spot", "D", "the beam's 1/e^2 diameter"},
        {"powder", "THICKNESS", "for a model; default: the layer's, or none"},
        {"preheat", "T", "of the plate; default 300 K"},
        {"absorptivity", "A", "net; default: the model's, or else by the scaling law"},
        {"source-depth", "Z", "at which the heat source falls to 1/e^2; default 0"},
        {"set", "NAME=VALUE", "any other input of the model"},
        {"material", "NAME", "that conducts a model's heat, or its file; default: the model's"},
        {"conductivity", "K", "in W/m/K; default: the material's mean up to the solidus"},
        {"heat-capacity", "C", "in J/m^3/K; the same default"},
        {"step", "LENGTH", "between pools; default 50um"},
        {"layers", "FIRST:LAST", "counted from 0; default: all"},
        {"layer", "THICKNESS", "default: from the path's heights"},
        {"recoat", "TIME", "these three are for vectors that give no delay; default 10s"},
        {"jump-speed", "V", "default 5m/s"},
        {"turn", "TIME", "the least that a jump takes; default 0.5ms"},
        PATTERN_OPTIONS,
        {"output", "FILE.csv", "a row for each step"},
        {"maps", "FILE.vti", "the last layer's melt depth, meltings, preheat and unfused share"},
        {"plot", "FILE.png", "a picture of those; also .svg or .pdf"},
        {"exaca", "FILE", "each melting of each node, as .csv or .catemp"},
        {"gradients", nullptr, "add G and R to that table"},
        {"cell", "SIZE", "of those nodes and of the maps; default 10um"},
        {}},
    "isitl scan 316L rectangle:2mm,1mm --hatch 100um --physics conduction --power 200 --speed 1 "
    "--spot 80um --absorptivity 0.4 -o pools.csv --plot layer.png",
    scan};
