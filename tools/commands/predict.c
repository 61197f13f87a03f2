/* isitl predict: one pool. */
#include "commands/predict.h"
#include "plots.h"
#include "settings.h"

/* NaN for an input that is not given. */
static outcome read_settings(app *a, double *values)
{
    const char *texts[ISITL_MAX_SETTINGS];
    TRY(option_settings(a, texts));
    for (int32_t i = 0; i < ISITL_MAX_SETTINGS; i++) {
        values[i] = NAN;
        TRY(texts[i] ? parse_setting(a, i, texts[i], &values[i]) : DONE);
    }
    return DONE;
}

static outcome write_pool(app *a, const char *path)
{
    double cell = 0;
    TRY(option_quantity(a, "cell", "m", &cell));
    if (option_text(a, "cell") && !(cell >= 1e-8 && cell <= 0.01))
        return FAIL(a, "a cell of %g m cannot be right: give its unit, as in 2um", cell);
    if (!option_text(a, "clamp")) /* the paper recipe has none, and keeps its NaNs */
        isitl_pool_set_whole_field(a->pool, true, nullptr);
    CALL(is_mesh_file(path) ? isitl_pool_save_mesh(a->pool, path, &a->error)
                            : isitl_pool_save(a->pool, path, cell, &a->error));
    return DONE;
}

static outcome write_front(app *a)
{
    const int32_t level = isitl_model_melt_level(a->model);
    if (level < 0)
        return FAIL(a, "the model does not know its solidus: train it with a material");
    CALL(isitl_pool_save_solidification(a->pool, level, option_text(a, "solidification"),
                                        &a->error));
    return plot_front(a, level);
}

static outcome predict_one(app *a, double *inputs, const char *path)
{
    const int32_t full = isitl_model_full_input_count(a->model),
                  count = isnan(inputs[full - 1]) ? isitl_model_input_count(a->model) : full;
    for (int32_t i = 0; i < count; i++)
        if (isnan(inputs[i]) && isnan(inputs[i] = isitl_model_setting_default(a->model, i))) {
            const char *name = isitl_model_setting_name(a->model, i);
            char list[600];
            list_inputs(a->model, list, sizeof list);
            return MISUSE(a,
                          "%s is missing: the model's inputs are %s, and --set %s=VALUE gives it",
                          name, list, name);
        }
    CALL(isitl_pool_predict(a->pool, inputs, count, &a->error));
    if (isitl_pool_extrapolated(a->pool))
        note("extrapolated: these settings lie outside the trained range, which 'isitl info' "
             "shows, or give a pool unlike those of training");
    a->result = json_object();
    TRY(describe_pool(a, a->json ? count : 0, a->result));
    TRY(option_text(a, "solidification") ? write_front(a) : plot_pool(a, inputs, count));
    TRY(option_text(a, "at") ? predict_points(a, path) : path ? write_pool(a, path) : DONE);
    if (!a->json && (path || !option_text(a, "at")))
        print_pool(a->result);
    return DONE;
}

static outcome check_options(app *a, const char *path)
{
    const bool at = option_text(a, "at"), rows = at || option_text(a, "table"),
               grid = path && (ends_with(path, ".h5") || ends_with(path, ".hdf5") ||
                               ends_with(path, ".vti")),
               mesh = path && is_mesh_file(path), field = path && !rows && !mesh;
    if (option_text(a, "plot") && option_text(a, "table"))
        return MISUSE(a, "--plot draws one pool, so it cannot go with --table");
    if (at && option_text(a, "table"))
        return MISUSE(a, "give --at or --table, not both");
    if (rows && (grid || mesh))
        return MISUSE(a, "with --at or --table, -o writes CSV");
    if (field && !grid && !ends_with(path, ".csv"))
        return MISUSE(
            a, "-o takes .h5, .vti or .csv for the field, or .vtp or .obj for the isotherms");
    TRY(forbid_unless(a, field, "cell", "the field that -o saves as .h5, .vti or .csv"));
    TRY(forbid_unless(a, field || at, "clamp", "the points of --at, or the field that -o saves"));
    TRY(forbid_unless(a, at, "whole", "the points of --at"));
    TRY(forbid_unless(a, !option_text(a, "table"), "solidification", "one pool"));
    TRY(check_output(a, "solidification", ISITL_OUTPUT_RESULTS));
    return check_output(a, "output",
                        mesh   ? ISITL_OUTPUT_MESH
                        : grid ? ISITL_OUTPUT_PREDICTED_FIELD
                               : ISITL_OUTPUT_RESULTS);
}

static outcome predict(app *a)
{
    const char *path = option_text(a, "output");
    TRY(check_options(a, path));
    TRY(load_model(a, false, &a->model));
    CALL(isitl_pool_create(a->model, &a->pool, &a->error));
    isitl_pool_set_clamping(a->pool, option_text(a, "clamp") != NULL);
    CALL(isitl_pool_set_whole_field(a->pool, option_text(a, "whole") != NULL, &a->error));
    double inputs[ISITL_MAX_SETTINGS];
    TRY(read_settings(a, inputs));
    return option_text(a, "table") ? predict_table(a, inputs, path) : predict_one(a, inputs, path);
}

const command predict_command = {
    "predict",
    "Predict a pool and its temperature field",
    "MODEL --power P --speed V",
    1,
    (const option[]){
        EVERY_SETTING,
        {"set", "NAME=VALUE", "any other input of the model; may be repeated"},
        {"at", "POINTS.csv", "temperatures at its x, y and z, in pool coordinates"},
        {"table", "SETTINGS.csv", "a pool for each row"},
        {"clamp", NULL, "give points outside the levels the nearest level, not NaN"},
        {"whole", NULL, "give them their own temperatures, from the preheat to the peak"},
        {"solidification", "FILE.csv",
         "G, R and the cooling rate over the front; --plot then draws them"},
        MATERIAL_MODEL_OPTIONS,
        {"cell", "LENGTH", "of the saved field; default: a fortieth of its width"},
        {"output", "FILE",
         "the field (.h5, .vti, .csv), the isotherms (.vtp, .obj), or the rows of --at or --table"},
        {"plot", "FILE.png", "three sections with the isotherms; also .svg or .pdf"},
        {0}},
    "isitl predict 316L --power 200 --speed 800mm/s --spot 80um -o field.h5",
    predict};
