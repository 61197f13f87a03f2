/* A depth model's results and scores on many frames, chosen by the caller. */
#include "runtime/core/results.h"
#include "runtime/camera/model.h"

#include <isitl/depth_batch.h>

isitl_status isitl_depth_model_results(const isitl_depth_model *model, const isitl_frames *frames,
                                       const char *path, isitl_depth_grid grid,
                                       const int32_t *wanted, int32_t wanted_count, double *values,
                                       isitl_error *error)
{
    ITL_REQUIRE(model && frames && values, error);
    ITL_TRY(itl_check_wanted(wanted, wanted_count, ISITL_DEPTH_RESULTS, error));
    const size_t count = (size_t)isitl_frames_count(frames);
    itl_arena arena = itl_arena_on(model->arena.context);
    double *rows;
    ITL_NEW(rows, count * ISITL_DEPTH_RESULTS, &arena, error);
    const isitl_status status = isitl_depth_model_predict(model, frames, path, grid, rows, error);
    for (size_t frame = 0; status == ISITL_OK && frame < count; frame++)
        itl_copy_wanted(rows + frame * ISITL_DEPTH_RESULTS, wanted, wanted_count, values, frame);
    return itl_arena_end(&arena, status);
}

isitl_status isitl_depth_model_scores(const isitl_depth_model *model, const isitl_frames *frames,
                                      const int32_t *wanted, int32_t wanted_count, double *values,
                                      isitl_error *error)
{
    ITL_REQUIRE(values, error);
    ITL_TRY(itl_check_wanted(wanted, wanted_count, ISITL_DEPTH_SCORES, error));
    double scores[ITL_MAPS * ISITL_DEPTH_SCORES];
    ITL_TRY(isitl_depth_model_evaluate(model, frames, scores, nullptr, error));
    for (size_t map = 0; map < ITL_MAPS; map++)
        itl_copy_wanted(scores + map * ISITL_DEPTH_SCORES, wanted, wanted_count, values, map);
    return ISITL_OK;
}
