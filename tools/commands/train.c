/* isitl train and isitl transfer. */
#include "plot/plot.h"
#include "settings.h"

/* Below this share of a pool, the difference is nodes that graze an isotherm. */
static const double notable_loss = 0.01;

static outcome option_recipe(app *a, isitl_recipe *recipe)
{
    const char *name = option_text(a, "recipe");
    *recipe = name && !strcmp(name, "paper") ? ISITL_RECIPE_PAPER : ISITL_RECIPE_NESTED;
    if (name && *recipe == ISITL_RECIPE_NESTED && strcmp(name, "nested") != 0)
        return MISUSE(a, "there is no recipe '%s': choose nested or paper", name);
    return DONE;
}

static outcome make_imager(app *a, thermal_options *thermal)
{
    isitl_recipe recipe;
    TRY(option_recipe(a, &recipe));
    TRY(option_thermal(a, thermal));
    CALL(a->parent ? isitl_imager_create_for(a->parent, &a->imager, &a->error)
                   : isitl_imager_create(a->context, recipe, &a->imager, &a->error));
    CALL(isitl_imager_set_alloy(a->imager, thermal->name, thermal->solidus, thermal->liquidus,
                                &a->error));
    if (thermal->level_count)
        CALL(isitl_imager_set_levels(a->imager, thermal->levels, thermal->level_count, &a->error));
    int count;
    double window[4];
    TRY(option_quantities(a, "window", (const char *[]){"m", "m", "m", "m"}, 4, 4, window, &count));
    if (count && isitl_imager_set_window(a->imager, window, &a->error))
        return MISUSED;
    return DONE;
}

static outcome load_runs(app *a, const char *path, isitl_runs **runs)
{
    char *names[ISITL_MAX_INPUTS];
    int count;
    TRY(option_items(a, "inputs", names, ISITL_MAX_INPUTS, &count));
    TRY(open_runs(a, path, runs));
    if (a->parent)
        CALL(isitl_runs_select_for(*runs, a->parent, &a->error));
    else if (count)
        CALL(isitl_runs_select(*runs, (const char *const *)names, count, &a->error));
    CALL(isitl_runs_survey(*runs, a->imager, &a->error));
    return DONE;
}

static outcome image_tables(app *a, const char *path)
{
    const char *validation = option_text(a, "validate");
    thermal_options thermal;
    TRY(make_imager(a, &thermal));
    TRY(load_runs(a, path, &a->runs));
    if (!a->parent)
        TRY(require_solidus(a, isitl_imager_solidus(a->imager), &thermal));
    if (validation)
        TRY(load_runs(a, validation, &a->validation_runs));
    CALL(isitl_runs_image(a->runs, a->imager, &a->dataset, &a->error));
    if (validation)
        CALL(isitl_runs_image(a->validation_runs, a->imager, &a->validation, &a->error));
    return DONE;
}

static outcome load_dataset(app *a, const char *path)
{
    static const char *const fixed[] = {
        "material",         "solidus", "levels",      "window", "inputs", "length-unit",
        "temperature-unit", "array",   "metal-array", "up",     "beam",   "set"};
    for (int given = 0; given < a->given_count; given++) {
        const char *name = a->given[given].name;
        bool is_fixed = isitl_setting_unit(name);
        for (size_t i = 0; i < sizeof fixed / sizeof *fixed; i++)
            is_fixed |= !strcmp(name, fixed[i]);
        if (is_fixed)
            return MISUSE(a, "%s is already imaged, so --%s cannot change it", path, name);
    }
    isitl_recipe recipe;
    TRY(option_recipe(a, &recipe));
    CALL(isitl_dataset_load(a->context, path, &a->dataset, &a->error));
    if (option_text(a, "recipe") && recipe != isitl_dataset_recipe(a->dataset))
        return MISUSE(a, "%s was imaged for the other recipe", path);
    if (option_text(a, "validate"))
        CALL(isitl_dataset_load(a->context, option_text(a, "validate"), &a->validation, &a->error));
    return DONE;
}

/* Says which pools the images cannot hold, and returns them. */
static json_t *report_losses(const isitl_dataset *dataset)
{
    json_t *list = json_array();
    int32_t worst = 0;
    for (int32_t i = 0; i < isitl_dataset_count(dataset); i++) {
        const double loss = isitl_dataset_misrepresented(dataset, i);
        worst = loss > isitl_dataset_misrepresented(dataset, worst) ? i : worst;
        if (loss > notable_loss)
            json_array_append_new(list,
                                  json_pack("{sosf}", "file", text(isitl_dataset_name(dataset, i)),
                                            "volume_share", loss));
    }
    if (json_array_size(list))
        note("the images misrepresent over %g%% of the pool's volume in %zu of %d snapshots, most "
             "in %s (%.1f%%): "
             "they cannot hold overhangs, pores or cold pockets%s",
             100 * notable_loss, json_array_size(list), isitl_dataset_count(dataset),
             isitl_dataset_name(dataset, worst), 100 * isitl_dataset_misrepresented(dataset, worst),
             isitl_dataset_recipe(dataset) == ISITL_RECIPE_PAPER
                 ? ", nor with this recipe keyholes, beads or detail below a pixel"
                 : "");
    return list;
}

static outcome make_trainer(app *a, const char *source)
{
    training_options options;
    TRY(option_training(a, source, &options));
    CALL(isitl_trainer_create(a->context, &a->trainer, &a->error));
    CALL(isitl_trainer_set_effort(a->trainer, options.effort, &a->error));
    long long modes = 48;
    const char *recipe = option_text(a, "recipe");
    TRY(forbid_unless(a, !recipe || strcmp(recipe, "paper") != 0, "modes", "the nested recipe"));
    TRY(option_integer(a, "modes", 0, modes, &modes));
    CALL(isitl_trainer_set_modes(a->trainer, (int32_t)modes, &a->error));
    isitl_trainer_set_seed(a->trainer, options.seed);
    isitl_trainer_set_origin(a->trainer, options.origin);
    return DONE;
}

static outcome learn(app *a, const char *source)
{
    const char *output = option_text(a, "output"), *dataset = option_text(a, "save-dataset");
    TRY(make_trainer(a, source));
    TRY(require_output(a, "MODEL.h5", ISITL_OUTPUT_MODEL));
    TRY(check_output(a, "save-dataset", ISITL_OUTPUT_DATASET));
    isitl_file_kind kind;
    CALL(isitl_file_identify(source, &kind, &a->error));
    TRY(kind == ISITL_FILE_OTHER ? image_tables(a, source) : load_dataset(a, source));
    if (dataset)
        CALL(isitl_dataset_save(a->dataset, dataset, &a->error));
    a->result = json_pack("{so}", "misrepresented_runs", report_losses(a->dataset));

    isitl_trainer_set_validation(a->trainer, a->validation);
    watch_training(a);
    CALL(a->parent ? isitl_trainer_transfer(a->trainer, a->parent, a->dataset, &a->model, &a->error)
                   : isitl_trainer_train(a->trainer, a->dataset, &a->model, &a->error));
    CALL(isitl_model_save(a->model, output, &a->error));
    TRY(plot_training(a));
    json_object_update_new(a->result, describe_model(a->model));
    if (!a->json)
        print_model(a->model);
    return DONE;
}

static outcome train(app *a)
{
    return learn(a, a->operands[0]);
}

static outcome transfer(app *a)
{
    CALL(isitl_model_load(a->context, a->operands[0], &a->parent, &a->error));
    if (*isitl_model_calibration_origin(a->parent))
        note("the new model learns from the runs, so it does not keep its parent's calibration");
    return learn(a, a->operands[1]);
}

/* clang-format off */
#define LEARNING_OPTIONS \
    {"output", "MODEL.h5", "the model to write"}, \
    {"material", "NAME", "gives the solidus and liquidus; default: what the runs' files say"}, \
    {"solidus", "T", "the solidus alone"}, \
    {"validate", "RUNS.csv", "other runs to measure the test error on; default: a held-out seventh"}, \
    {"save-dataset", "FILE.h5", "also save the images, which can be trained on again"}, \
    {"modes", "N", "at most; fewer make a smaller model of irregular pools; default 48"}, \
    TRAINING_OPTIONS, \
    RUNS_OPTIONS
/* clang-format on */

const command train_command = {
    "train",
    "Learn a model from simulation runs",
    "RUNS.csv|DATASET.h5 -o MODEL.h5",
    1,
    (const option[]){
        LEARNING_OPTIONS,
        {"levels", "T1,T2,...", "the isotherms to model; default: chosen from the runs"},
        {"inputs", "NAME,...", "the columns to learn from; default: all numbers that vary"},
        {"recipe", "NAME", "nested (default), or paper for the published method"},
        {"window", "X0,X1,Y0,Y1", "the paper recipe's image window; default: fitted"},
        {0}},
    "isitl train runs/runs.csv --material 316L -o model.h5",
    train};

const command transfer_command = {
    "transfer",
    "Adapt a model to more levels, another alloy or another machine",
    "MODEL RUNS.csv -o NEW.h5",
    2,
    (const option[]){
        LEARNING_OPTIONS,
        {"levels", "T1,T2,...", "isotherms to add; for another alloy, all of the new ones"},
        {0}},
    "isitl transfer 316l.h5 in718/runs.csv --material IN718 -o in718.h5",
    transfer};
