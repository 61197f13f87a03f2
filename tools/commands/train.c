/* isitl train and isitl transfer. */
#include "plots.h"
#include "settings.h"

/* The result lists a snapshot whose images misrepresent over this share of its pool. */
static constexpr double listed_share = 0.01;

static outcome set_recipe(app *a)
{
    const char *name = option_text(a, "recipe");
    const bool paper = name && !strcmp(name, "paper");
    if (name && !paper && strcmp(name, "nested") != 0)
        return MISUSE(a, "there is no recipe '%s': choose nested or paper", name);
    if (name)
        CALL(isitl_trainer_set_recipe(a->trainer, paper ? ISITL_RECIPE_PAPER : ISITL_RECIPE_NESTED,
                                      &a->error));
    long long modes = 48;
    TRY(forbid_unless(a, !paper, "modes", "the nested recipe"));
    TRY(option_integer(a, "modes", 0, modes, &modes));
    CALL(isitl_trainer_set_modes(a->trainer, (int32_t)modes, &a->error));
    return DONE;
}

static outcome set_imaging(app *a)
{
    thermal_options thermal;
    TRY(option_thermal(a, &thermal));
    CALL(isitl_trainer_set_alloy(a->trainer, thermal.name, thermal.solidus, thermal.liquidus,
                                 &a->error));
    if (thermal.level_count)
        CALL(isitl_trainer_set_levels(a->trainer, thermal.levels, thermal.level_count, &a->error));
    int count;
    double window[4];
    TRY(option_quantities(a, "window", (const char *[]){"m", "m", "m", "m"}, 4, 4, window, &count));
    return count ? outcome_of(isitl_trainer_set_window(a->trainer, window, &a->error)) : DONE;
}

static outcome set_reading(app *a)
{
    char *names[ISITL_MAX_INPUTS];
    int count;
    TRY(option_items(a, "inputs", names, ISITL_MAX_INPUTS, &count));
    CALL(isitl_trainer_set_inputs(a->trainer, (const char *const *)names, count, &a->error));
    given_settings given;
    TRY(collect_given(a, &given));
    TRY(outcome_of(isitl_trainer_set_given(a->trainer, given.texts, given.count, &a->error)));

    /* The trainer refuses a reader for a dataset, so it gets one only if an option asks for it. */
    static const option reader_options[] = {READER_OPTIONS, {.name = "beam"}};
    for (size_t i = 0; i < sizeof reader_options / sizeof *reader_options; i++)
        TRY(option_text(a, reader_options[i].name) ? make_reader(a) : DONE);
    isitl_trainer_set_reader(a->trainer, a->reader);
    return DONE;
}

static outcome make_trainer(app *a, const char *source)
{
    training_options options;
    TRY(option_training(a, source, &options));
    CALL(isitl_trainer_create(a->context, &a->trainer, &a->error));
    CALL(isitl_trainer_set_effort(a->trainer, options.effort, &a->error));
    isitl_trainer_set_seed(a->trainer, options.seed);
    isitl_trainer_set_origin(a->trainer, options.origin);
    CALL(isitl_trainer_set_validation_file(a->trainer, option_text(a, "validate"), &a->error));
    CALL(isitl_trainer_set_dataset_file(a->trainer, option_text(a, "save-dataset"), &a->error));
    TRY(set_recipe(a));
    TRY(set_imaging(a));
    return set_reading(a);
}

static json_t *list_misrepresented(const isitl_dataset *dataset)
{
    json_t *list = json_array();
    for (int32_t i = 0; i < isitl_dataset_count(dataset); i++) {
        const double share = isitl_dataset_misrepresented(dataset, i);
        if (share > listed_share)
            json_array_append_new(list,
                                  json_pack("{sosf}", "file", text(isitl_dataset_name(dataset, i)),
                                            "volume_share", share));
    }
    return list;
}

static outcome learn(app *a, const char *source)
{
    TRY(make_trainer(a, source));
    TRY(require_output(a, "MODEL.h5", ISITL_OUTPUT_MODEL));
    TRY(check_output(a, "save-dataset", ISITL_OUTPUT_DATASET));
    watch_training(a);
    TRY(outcome_of(a->parent ? isitl_trainer_transfer_file(a->trainer, a->parent, source,
                                                           &a->dataset, &a->model, &a->error)
                             : isitl_trainer_train_file(a->trainer, source, &a->dataset, &a->model,
                                                        &a->error)));
    CALL(isitl_model_save(a->model, option_text(a, "output"), &a->error));
    TRY(plot_training(a));
    a->result = json_pack("{so}", "misrepresented_runs", list_misrepresented(a->dataset));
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
    TRY(load_model(a, true, &a->parent));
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
