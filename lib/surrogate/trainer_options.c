/* Creating a trainer, and its setters. */
#include "surrogate/trainer.h"

#include "runtime/core/text.h"
#include "runtime/model/model.h"

isitl_status isitl_trainer_create(const isitl_context *context, isitl_trainer **trainer,
                                  isitl_error *error)
{
    ITL_REQUIRE(trainer, error);
    *trainer = NULL;
    ITL_REQUIRE(context, error);
    *trainer = itl_handle_create(context, sizeof **trainer);
    if (!*trainer)
        return ITL_OUT_OF_MEMORY(error);
    (*trainer)->seed = 1;
    (*trainer)->effort = 1;
    (*trainer)->modes = ITL_MAX_MODES;
    return ISITL_OK;
}

void isitl_trainer_destroy(isitl_trainer *trainer)
{
    if (trainer)
        itl_arena_free(&trainer->arena);
}

void isitl_trainer_set_seed(isitl_trainer *trainer, uint64_t seed)
{
    if (trainer)
        trainer->seed = seed;
}

isitl_status isitl_trainer_set_effort(isitl_trainer *trainer, double effort, isitl_error *error)
{
    ITL_REQUIRE(trainer, error);
    ITL_REQUIRE(effort >= 0.001 && effort <= 100, error);
    trainer->effort = effort;
    return ISITL_OK;
}

isitl_status isitl_trainer_set_modes(isitl_trainer *trainer, int32_t limit, isitl_error *error)
{
    ITL_REQUIRE(trainer, error);
    ITL_REQUIRE(limit >= 0 && limit <= 48, error);
    trainer->modes = limit;
    return ISITL_OK;
}

void isitl_trainer_set_validation(isitl_trainer *trainer, const isitl_dataset *dataset)
{
    if (trainer)
        trainer->validation = dataset;
}

void isitl_trainer_set_origin(isitl_trainer *trainer, const char *origin)
{
    if (!trainer)
        return;
    trainer->has_origin = origin != nullptr;
    itl_text_copy(trainer->origin, sizeof trainer->origin, origin ? origin : "");
}

isitl_status isitl_trainer_set_recipe(isitl_trainer *trainer, isitl_recipe recipe,
                                      isitl_error *error)
{
    ITL_REQUIRE(trainer, error);
    ITL_REQUIRE(recipe == ISITL_RECIPE_NESTED || recipe == ISITL_RECIPE_PAPER, error);
    trainer->imager.asked.recipe = recipe;
    if (recipe != ISITL_RECIPE_PAPER)
        trainer->imager.asked.window = (itl_window){};
    return ISITL_OK;
}

isitl_status isitl_trainer_set_alloy(isitl_trainer *trainer, const char *name, double solidus,
                                     double liquidus, isitl_error *error)
{
    ITL_REQUIRE(trainer, error);
    return isitl_imager_set_alloy(&trainer->imager, name, solidus, liquidus, error);
}

isitl_status isitl_trainer_set_levels(isitl_trainer *trainer, const double *levels, int32_t count,
                                      isitl_error *error)
{
    ITL_REQUIRE(trainer, error);
    return isitl_imager_set_levels(&trainer->imager, levels, count, error);
}

isitl_status isitl_trainer_set_window(isitl_trainer *trainer, const double window[4],
                                      isitl_error *error)
{
    ITL_REQUIRE(trainer, error);
    return isitl_imager_set_window(&trainer->imager, window, error);
}

/* The copy of NULL is NULL. */
static isitl_status copy_text(const char *text, const char **copy, itl_arena *arena,
                              isitl_error *error)
{
    char *letters = nullptr;
    if (text) {
        const size_t size = strlen(text) + 1;
        ITL_NEW(letters, size, arena, error);
        memcpy(letters, text, size);
    }
    *copy = letters;
    return ISITL_OK;
}

static isitl_status copy_list(const char *const *texts, int32_t count, itl_text_list *list,
                              itl_arena *arena, isitl_error *error)
{
    const char **items;
    ITL_NEW(items, count, arena, error);
    for (int32_t i = 0; i < count; i++) {
        ITL_REQUIRE(texts && texts[i], error);
        ITL_TRY(copy_text(texts[i], &items[i], arena, error));
    }
    *list = (itl_text_list){items, count};
    return ISITL_OK;
}

isitl_status isitl_trainer_set_inputs(isitl_trainer *trainer, const char *const *names,
                                      int32_t count, isitl_error *error)
{
    ITL_REQUIRE(trainer && count >= 0 && count <= ISITL_MAX_SETTINGS, error);
    return copy_list(names, count, &trainer->inputs, &trainer->arena, error);
}

isitl_status isitl_trainer_set_given(isitl_trainer *trainer, const char *const *given,
                                     int32_t count, isitl_error *error)
{
    ITL_REQUIRE(trainer && count >= 0 && count <= ISITL_MAX_SETTINGS, error);
    return copy_list(given, count, &trainer->given, &trainer->arena, error);
}

void isitl_trainer_set_reader(isitl_trainer *trainer, const isitl_reader *reader)
{
    if (trainer)
        trainer->reader = reader;
}

isitl_status isitl_trainer_set_validation_file(isitl_trainer *trainer, const char *path,
                                               isitl_error *error)
{
    ITL_REQUIRE(trainer, error);
    return copy_text(path, &trainer->validation_path, &trainer->arena, error);
}

isitl_status isitl_trainer_set_dataset_file(isitl_trainer *trainer, const char *path,
                                            isitl_error *error)
{
    ITL_REQUIRE(trainer, error);
    return copy_text(path, &trainer->dataset_path, &trainer->arena, error);
}
