/* A depth trainer's options. */
#include "monitoring/training/trainer.h"

#include "numerics/parzen_search.h"
#include "runtime/core/text.h"

isitl_status isitl_depth_trainer_create(const isitl_context *context,
                                        isitl_architecture architecture,
                                        isitl_depth_trainer **trainer, isitl_error *error)
{
    ITL_REQUIRE(trainer, error);
    *trainer = NULL;
    ITL_REQUIRE(context && (architecture == ISITL_ARCHITECTURE_COMPACT ||
                            architecture == ISITL_ARCHITECTURE_PAPER),
                error);
    isitl_depth_trainer *made = *trainer = itl_handle_create(context, sizeof *made);
    if (!made)
        return ITL_OUT_OF_MEMORY(error);
    *made = (isitl_depth_trainer){made->arena, architecture, .seed = 1, .effort = 1};
    return ISITL_OK;
}

isitl_status isitl_depth_trainer_create_for(const isitl_depth_model *parent,
                                            isitl_depth_trainer **trainer, isitl_error *error)
{
    ITL_REQUIRE(trainer, error);
    *trainer = NULL;
    ITL_REQUIRE(parent, error);
    ITL_TRY(isitl_depth_trainer_create(parent->arena.context,
                                       isitl_depth_model_architecture(parent), trainer, error));
    (*trainer)->parent = parent;
    (*trainer)->optics = parent->description->optics;
    return ISITL_OK;
}

void isitl_depth_trainer_destroy(isitl_depth_trainer *trainer)
{
    if (trainer)
        itl_arena_free(&trainer->arena);
}

void isitl_depth_trainer_set_seed(isitl_depth_trainer *trainer, uint64_t seed)
{
    if (trainer)
        trainer->seed = seed;
}

isitl_status isitl_depth_trainer_set_effort(isitl_depth_trainer *trainer, double effort,
                                            isitl_error *error)
{
    ITL_REQUIRE(trainer && effort >= 0.001 && effort <= 100, error);
    trainer->effort = effort;
    return ISITL_OK;
}

void isitl_depth_trainer_set_origin(isitl_depth_trainer *trainer, const char *origin)
{
    if (trainer)
        itl_text_copy(trainer->origin, sizeof trainer->origin, origin ? origin : "");
}

static isitl_status check_fresh(const isitl_depth_trainer *trainer, isitl_error *error)
{
    ITL_REQUIRE(trainer, error);
    return trainer->parent ? ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                                      "fine-tuning keeps the model's network and window")
                           : ISITL_OK;
}

static isitl_status check_paper(const isitl_depth_trainer *trainer, isitl_error *error)
{
    ITL_TRY(check_fresh(trainer, error));
    return trainer->architecture == ISITL_ARCHITECTURE_PAPER
               ? ISITL_OK
               : ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                          "only the paper architecture has kernels and channels to choose");
}

isitl_status isitl_depth_trainer_set_window(isitl_depth_trainer *trainer, int32_t side,
                                            double pixel_size, isitl_error *error)
{
    ITL_TRY(check_fresh(trainer, error));
    if (side && !itl_side_valid(side))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "a window has 32, 48 or 64 pixels along a side, not %d", side);
    ITL_TRY(pixel_size ? itl_pixel_size_check(pixel_size, error) : ISITL_OK);
    trainer->optics = (itl_optics){side, .pixel_size = pixel_size};
    return ISITL_OK;
}

isitl_status isitl_depth_trainer_set_camera(isitl_depth_trainer *trainer, double pixel_size,
                                            double detection_limit, double saturation,
                                            isitl_error *error)
{
    ITL_REQUIRE(trainer, error);
    ITL_TRY(pixel_size ? itl_pixel_size_check(pixel_size, error) : ISITL_OK);
    ITL_TRY(itl_range_check(detection_limit, saturation, error));
    trainer->camera = (itl_target_camera){pixel_size, detection_limit, saturation};
    return ISITL_OK;
}

isitl_status isitl_depth_trainer_set_distortion(isitl_depth_trainer *trainer, double share,
                                                isitl_error *error)
{
    ITL_REQUIRE(trainer, error);
    if (!(share >= 0 && share <= 1))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "a share of distorted examples is 0 to 1, not %g", share);
    if (share > 0 && trainer->architecture == ISITL_ARCHITECTURE_PAPER)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "only the compact architecture learns from distorted examples");
    trainer->distortion = share;
    return ISITL_OK;
}

isitl_status isitl_depth_trainer_set_convolutions(isitl_depth_trainer *trainer,
                                                  const int32_t kernels[2],
                                                  const int32_t channels[2], isitl_error *error)
{
    ITL_REQUIRE(kernels && channels, error);
    ITL_TRY(check_paper(trainer, error));
    for (int i = 0; i < 2; i++)
        if ((kernels[i] && kernels[i] != 3 && kernels[i] != 5 && kernels[i] != 7) ||
            (channels[i] && (channels[i] < 8 || channels[i] > 128)))
            return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                            "a convolution has a kernel of 3, 5 or 7, and 8 to 128 channels");
    trainer->convolutions =
        (itl_convolutions){{kernels[0], kernels[1]}, {channels[0], channels[1]}};
    return ISITL_OK;
}

isitl_status isitl_depth_trainer_set_search(isitl_depth_trainer *trainer, int32_t trials,
                                            isitl_error *error)
{
    ITL_REQUIRE(trials >= 0 && trials <= ITL_MAX_TRIALS, error);
    ITL_TRY(check_paper(trainer, error));
    trainer->trials = trials;
    return ISITL_OK;
}

void isitl_depth_trainer_set_validation(isitl_depth_trainer *trainer, const isitl_frames *frames)
{
    if (trainer)
        trainer->validation = frames;
}

isitl_status isitl_depth_trainer_set_folds(isitl_depth_trainer *trainer, int32_t folds,
                                           isitl_error *error)
{
    ITL_REQUIRE(trainer && (folds == 0 || (folds >= 2 && folds <= 20)), error);
    trainer->folds = folds;
    return ISITL_OK;
}
