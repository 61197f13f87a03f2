/* Training from a file: a table of runs, which is surveyed and imaged, or a saved dataset. */
#include "surrogate/trainer.h"

#include <isitl/file.h>
#include <isitl/runs.h>

/* Below this share of a pool's volume, the difference is only nodes that graze an isotherm. */
static constexpr double notable_share = 0.01;

/* What one call makes on its way to the model. Each pair is for training and for validation. */
typedef struct {
    const isitl_trainer *trainer;
    const isitl_model *parent; /* or NULL */
    int count;                 /* of the files: 2 if there is one for validation */
    const char *paths[2];
    isitl_imager *imager;
    isitl_runs *runs[2];
    isitl_dataset *datasets[2];
} training_files;

static isitl_status create_imager(training_files *f, isitl_error *error)
{
    const isitl_imager *options = &f->trainer->imager;
    const int32_t asked = options->asked.recipe;
    ITL_TRY(f->parent
                ? isitl_imager_create_for(f->parent, &f->imager, error)
                : isitl_imager_create(f->trainer->arena.context,
                                      asked ? asked : ISITL_RECIPE_NESTED, &f->imager, error));
    const int32_t recipe = f->imager->asked.recipe;
    if (f->parent && (f->trainer->inputs.count || (asked && asked != recipe)))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "a transfer keeps its parent's inputs and recipe, so do not set them");
    f->imager->asked = options->asked;
    f->imager->asked.recipe = recipe;
    f->imager->alloy = options->alloy;
    return ISITL_OK;
}

static isitl_status survey_table(training_files *f, int which, isitl_error *error)
{
    const isitl_trainer *t = f->trainer;
    ITL_TRY(isitl_runs_load_with(t->arena.context, f->paths[which], t->given.items, t->given.count,
                                 &f->runs[which], error));
    isitl_runs *runs = f->runs[which];
    isitl_runs_set_reader(runs, t->reader);
    if (f->parent)
        ITL_TRY(isitl_runs_select_for(runs, f->parent, error));
    else if (t->inputs.count)
        ITL_TRY(isitl_runs_select(runs, t->inputs.items, t->inputs.count, error));
    return isitl_runs_survey(runs, f->imager, error);
}

/* Both tables are surveyed before either is imaged, so that the levels suit both. */
static isitl_status image_tables(training_files *f, isitl_error *error)
{
    ITL_TRY(create_imager(f, error));
    ITL_TRY(survey_table(f, 0, error));
    if (!f->parent && isitl_imager_solidus(f->imager) == 0 && !f->imager->asked.level_count)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "the data does not give its solidus, which is never guessed: add "
                        "--material, --solidus or --levels");
    ITL_TRY(f->count > 1 ? survey_table(f, 1, error) : ISITL_OK);
    for (int i = 0; i < f->count; i++)
        ITL_TRY(isitl_runs_image(f->runs[i], f->imager, &f->datasets[i], error));
    return ISITL_OK;
}

/* The first option that is set and applies only to a table, or NULL. */
static const char *imaging_option(const isitl_trainer *t)
{
    const itl_imaging *asked = &t->imager.asked;
    return asked->alloy.solidus != 0           ? "alloy"
           : asked->level_count                ? "levels"
           : itl_window_is_set(&asked->window) ? "window"
           : t->inputs.count                   ? "inputs"
           : t->given.count                    ? "settings"
           : t->reader                         ? "way of reading fields"
                                               : nullptr;
}

static isitl_status load_datasets(training_files *f, isitl_error *error)
{
    const char *option = imaging_option(f->trainer);
    if (option)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "%s is already imaged, so its %s cannot be changed", f->paths[0], option);
    for (int i = 0; i < f->count; i++)
        ITL_TRY(isitl_dataset_load(f->trainer->arena.context, f->paths[i], &f->datasets[i], error));
    const int32_t recipe = f->trainer->imager.asked.recipe;
    if (recipe && recipe != (int32_t)isitl_dataset_recipe(f->datasets[0]))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "%s was imaged for the other recipe",
                        f->paths[0]);
    return ISITL_OK;
}

static void warn_of_misrepresented(const isitl_context *context, const isitl_dataset *dataset)
{
    int32_t count = 0, worst = 0;
    for (int32_t i = 0; i < isitl_dataset_count(dataset); i++) {
        const double share = isitl_dataset_misrepresented(dataset, i);
        worst = share > isitl_dataset_misrepresented(dataset, worst) ? i : worst;
        count += share > notable_share;
    }
    if (count)
        itl_note(context, ISITL_NOTE_WARNING,
                 "the images misrepresent over %g%% of the pool's volume in %d of %d snapshots, "
                 "most in %s (%.1f%%): they cannot hold overhangs, pores or cold pockets%s",
                 100 * notable_share, count, isitl_dataset_count(dataset),
                 isitl_dataset_name(dataset, worst),
                 100 * isitl_dataset_misrepresented(dataset, worst),
                 isitl_dataset_recipe(dataset) == ISITL_RECIPE_PAPER
                     ? ", nor with this recipe keyholes, beads or detail below a pixel"
                     : "");
}

static isitl_status train(training_files *f, isitl_model **model, isitl_error *error)
{
    isitl_trainer trainer = *f->trainer; /* a copy, for the defaults that depend on the file */
    const isitl_context *context = trainer.arena.context;
    if (trainer.dataset_path)
        ITL_TRY(isitl_output_check(trainer.dataset_path, ISITL_OUTPUT_DATASET, error));
    if (*isitl_model_calibration_origin(f->parent))
        itl_note(
            context, ISITL_NOTE_WARNING,
            "the new model learns from the runs, so it does not keep its parent's calibration");
    isitl_file_kind kind;
    ITL_TRY(isitl_file_identify(f->paths[0], &kind, error));
    ITL_TRY(kind == ISITL_FILE_OTHER ? image_tables(f, error) : load_datasets(f, error));
    if (trainer.dataset_path)
        ITL_TRY(isitl_dataset_save(f->datasets[0], trainer.dataset_path, error));
    warn_of_misrepresented(context, f->datasets[0]);

    /* A model is passed on to others, so its origin leaves out this machine's folders. */
    const char *slash = strrchr(f->paths[0], '/');
    if (!trainer.has_origin)
        isitl_trainer_set_origin(&trainer, slash ? slash + 1 : f->paths[0]);
    if (f->count > 1)
        trainer.validation = f->datasets[1];
    return f->parent ? isitl_trainer_transfer(&trainer, f->parent, f->datasets[0], model, error)
                     : isitl_trainer_train(&trainer, f->datasets[0], model, error);
}

static isitl_status train_file(const isitl_trainer *trainer, const isitl_model *parent,
                               const char *path, isitl_dataset **dataset, isitl_model **model,
                               isitl_error *error)
{
    training_files f = {.trainer = trainer,
                        .parent = parent,
                        .count = trainer->validation_path ? 2 : 1,
                        .paths = {path, trainer->validation_path}};
    const isitl_status status = train(&f, model, error);
    if (status == ISITL_OK && dataset) {
        *dataset = f.datasets[0];
        f.datasets[0] = nullptr;
    }
    for (int i = 0; i < 2; i++) {
        isitl_dataset_destroy(f.datasets[i]);
        isitl_runs_destroy(f.runs[i]);
    }
    isitl_imager_destroy(f.imager);
    return status;
}

static void clear_outputs(isitl_dataset **dataset, isitl_model **model)
{
    if (dataset)
        *dataset = nullptr;
    if (model)
        *model = nullptr;
}

isitl_status isitl_trainer_train_file(const isitl_trainer *trainer, const char *path,
                                      isitl_dataset **dataset, isitl_model **model,
                                      isitl_error *error)
{
    clear_outputs(dataset, model);
    ITL_REQUIRE(trainer && path && model, error);
    return train_file(trainer, nullptr, path, dataset, model, error);
}

isitl_status isitl_trainer_transfer_file(const isitl_trainer *trainer, const isitl_model *parent,
                                         const char *path, isitl_dataset **dataset,
                                         isitl_model **model, isitl_error *error)
{
    clear_outputs(dataset, model);
    ITL_REQUIRE(trainer && parent && path && model, error);
    return train_file(trainer, parent, path, dataset, model, error);
}
