/* The trainer: runs a recipe, and measures its error on runs that it did not see. */
#include "surrogate/trainer.h"

#include "runtime/core/text.h"
#include "runtime/pool/pool.h"
#include "surrogate/configuration.h"
#include "surrogate/nested/alloy_parent.h"

#include <stdio.h>

/* The snapshots that a model is tested on. */
typedef struct {
    const isitl_dataset *dataset;
    int32_t columns[ISITL_MAX_INPUTS], level;
    int32_t *rows, count;
} test_set;

/* Writes the test error into `d`, which may be another model's description. */
static isitl_status test(const isitl_model *model, const test_set *set, itl_description *d,
                         isitl_error *error)
{
    const itl_description *tested = model->description;
    const int32_t level =
        itl_find_level(&tested->imaging, set->dataset->imaging.levels[set->level]);
    isitl_pool *pool;
    ITL_TRY(isitl_pool_create(model, &pool, error));
    for (int32_t i = 0; i < set->count; i++) {
        const itl_snapshot *snapshot = &set->dataset->snapshots[set->rows[i]];
        const double *truth = snapshot->measures.sizes[set->level];
        if (snapshot->measures.reached <= set->level || !(truth[0] * truth[1] * truth[2] > 0))
            continue;
        double point[ISITL_MAX_INPUTS], sizes[3];
        for (int32_t k = 0; k < d->input_count; k++)
            point[k] = itl_normalise(&tested->settings[k], snapshot->settings[set->columns[k]]);
        itl_pool_evaluate(pool, point);
        itl_pool_sizes(pool, level, sizes);
        d->test_count++;
        for (int k = 0; k < 3; k++)
            d->test_error[k] += (fabs(sizes[k] / truth[k] - 1) - d->test_error[k]) / d->test_count;
    }
    isitl_pool_destroy(pool);
    return ISITL_OK;
}

/* Whether two snapshots have the same inputs, time apart, unless time is the only one. */
static bool same_simulation(const itl_configuration *config, const itl_snapshot *trained,
                            const test_set *set, const itl_snapshot *tested)
{
    const itl_description *d = &config->description;
    for (int32_t k = 0; k < d->input_count; k++)
        if (trained->settings[config->columns[k]] != tested->settings[set->columns[k]] &&
            (d->input_count == 1 || !itl_same_name(d->settings[k].label.name, "time")))
            return false;
    return true;
}

static isitl_status use_validation(const isitl_dataset *validation, const itl_configuration *config,
                                   test_set *set, itl_arena *arena, isitl_error *error)
{
    const itl_imaging *imaging = &config->description.imaging;
    const double level = imaging->levels[itl_pool_level(imaging)];
    *set = (test_set){validation, .level = itl_find_level(&validation->imaging, level)};
    if (set->level < 0)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "the runs were not imaged at %g K", level);
    ITL_TRY(itl_find_inputs(&config->description, validation, set->columns, error));
    ITL_NEW(set->rows, validation->count, arena, error);
    for (; set->count < validation->count; set->count++) {
        const itl_snapshot *tested = &validation->snapshots[set->rows[set->count] = set->count];
        for (int32_t i = 0; i < config->count; i++)
            if (same_simulation(config, itl_configuration_snapshot(config, i), set, tested))
                return ITL_FAIL(
                    error, ISITL_ERROR_DATA,
                    "%s has the settings of the training run %s, so it would test nothing: "
                    "leave it out of one table",
                    tested->name, itl_configuration_snapshot(config, i)->name);
    }
    return ISITL_OK;
}

/* Whether the parent learned from these very settings of this alloy, so that they are no test. */
static bool parent_has_seen(const itl_configuration *config, const itl_snapshot *snapshot)
{
    const itl_description *parent = config->parent ? config->parent->description : NULL;
    if (!parent || !itl_same_alloy(&parent->imaging.alloy, &config->description.imaging.alloy))
        return false;
    double point[ISITL_MAX_INPUTS], distance;
    for (int32_t k = 0; k < parent->input_count; k++)
        point[k] = itl_normalise(&parent->settings[k], snapshot->settings[config->columns[k]]);
    itl_model_nearest(config->parent, point, &distance);
    return distance < ITL_SAME_POINT;
}

/* Moves a seventh of the runs from the trial to the test set, or none if too few would be left. */
static isitl_status hold_out(itl_configuration *trial, test_set *set, itl_arena *arena,
                             isitl_error *error)
{
    const int32_t run_count = trial->description.run_count, count = trial->count;
    const int32_t held = (run_count + 3) / 7;
    int32_t *places, *rows, *runs, kept = 0, imaged = 0;
    *set = (test_set){trial->dataset, .level = itl_pool_level(&trial->description.imaging)};
    memcpy(set->columns, trial->columns, sizeof set->columns);
    ITL_NEW(places, run_count, arena, error);
    ITL_NEW(rows, count, arena, error);
    ITL_NEW(runs, count, arena, error);
    ITL_NEW(set->rows, count, arena, error);
    for (int32_t run = 0; run < run_count; run++)
        places[run] = run;
    itl_random random = itl_random_stream(trial->seed, 0, 1);
    itl_random_shuffle(&random, places, run_count);
    for (int32_t i = 0; i < count; i++) {
        if (places[trial->runs[i]] < held) {
            if (!parent_has_seen(trial, &trial->dataset->snapshots[i]))
                set->rows[set->count++] = i;
            continue;
        }
        imaged += trial->dataset->snapshots[i].measures.reached > 0;
        rows[kept] = i;
        runs[kept++] = trial->runs[i];
    }
    trial->rows = rows;
    trial->runs = runs;
    trial->count = kept;
    if (imaged < itl_configuration_minimum(trial))
        set->count = 0;
    return ISITL_OK;
}

static isitl_status run_recipe(itl_configuration *config, isitl_model **model,
                               const isitl_context *context, isitl_error *error)
{
    itl_arena arena = itl_arena_on(context);
    const bool paper = config->description.imaging.recipe == ISITL_RECIPE_PAPER;
    config->description.sample_count = config->count;
    ITL_TRY(itl_arena_end(
        &arena, (paper ? itl_train_paper : itl_train_nested)(config, model, &arena, error)));
    itl_configuration_points(config, (*model)->description, (*model)->samples);
    return ISITL_OK;
}

static isitl_status learn(const isitl_trainer *trainer, itl_configuration *config,
                          isitl_model **trial_model, isitl_model **model, itl_arena *arena,
                          isitl_error *error)
{
    ITL_TRY(itl_configuration_describe(config, arena, error));
    test_set set;
    if (trainer->validation) {
        ITL_TRY_IN(use_validation(trainer->validation, config, &set, arena, error), error,
                   "validation");
    } else {
        itl_configuration trial = *config;
        trial.is_trial = true;
        ITL_TRY(hold_out(&trial, &set, arena, error));
        if (set.count)
            ITL_TRY(run_recipe(&trial, trial_model, arena->context, error));
        config->trial = *trial_model;
    }
    ITL_TRY(run_recipe(config, model, arena->context, error));

    itl_description *d = (*model)->description;
    ITL_TRY(test(*trial_model ? *trial_model : *model, &set, d, error));
    snprintf(d->origin, sizeof d->origin, "%s by libisitl %s with seed %llu%s%s",
             config->parent ? "transferred" : "trained", isitl_version(),
             (unsigned long long)config->seed, *trainer->origin ? " from " : "", trainer->origin);
    itl_blob_write_checksums((*model)->blob);
    return ISITL_OK;
}

static isitl_status make_model(const isitl_trainer *trainer, const isitl_model *parent,
                               const isitl_dataset *dataset, isitl_model **model,
                               isitl_error *error)
{
    itl_configuration config = {.dataset = dataset,
                                .parent = parent,
                                .seed = trainer->seed,
                                .effort = trainer->effort,
                                .modes = trainer->modes};
    itl_arena arena = itl_arena_on(trainer->arena.context);
    isitl_model *trial = NULL, *made = NULL;
    const isitl_status status =
        itl_arena_end(&arena, learn(trainer, &config, &trial, &made, &arena, error));
    isitl_model_destroy(trial);
    if (status == ISITL_OK)
        *model = made;
    else
        isitl_model_destroy(made);
    return status;
}

static isitl_status transfer_from_any_alloy(const isitl_trainer *trainer, const isitl_model *parent,
                                            const isitl_dataset *dataset, isitl_model **model,
                                            isitl_error *error)
{
    isitl_trainer copier = *trainer;
    copier.validation = NULL;
    copier.modes = ITL_MAX_MODES;
    isitl_dataset *predictions = NULL;
    isitl_model *copy = NULL;
    isitl_status status = itl_dataset_of_predictions(parent, dataset, &predictions, error);
    if (status == ISITL_OK)
        status = make_model(&copier, NULL, predictions, &copy, error);
    if (status == ISITL_OK)
        status = make_model(trainer, copy, dataset, model, error);
    isitl_model_destroy(copy);
    isitl_dataset_destroy(predictions);
    return status;
}

isitl_status isitl_trainer_train(const isitl_trainer *trainer, const isitl_dataset *dataset,
                                 isitl_model **model, isitl_error *error)
{
    ITL_REQUIRE(model, error);
    *model = NULL;
    ITL_REQUIRE(trainer && dataset, error);
    return make_model(trainer, NULL, dataset, model, error);
}

isitl_status isitl_trainer_transfer(const isitl_trainer *trainer, const isitl_model *parent,
                                    const isitl_dataset *dataset, isitl_model **model,
                                    isitl_error *error)
{
    ITL_REQUIRE(model, error);
    *model = NULL;
    ITL_REQUIRE(trainer && parent && dataset, error);
    return (parent->any_alloy ? transfer_from_any_alloy : make_model)(trainer, parent, dataset,
                                                                      model, error);
}
