/* A depth model's results and scores on many frames, chosen by the caller. */
#include "runtime/core/results.h"
#include "monitoring/scoring.h"

isitl_status isitl_depth_model_results(const isitl_depth_model *model, const isitl_frames *frames,
                                       const char *path, isitl_depth_grid grid,
                                       const int32_t *wanted, int32_t wanted_count, double *values,
                                       isitl_error *error)
{
    ITL_REQUIRE(model && frames && values, error);
    ITL_TRY(itl_check_wanted(wanted, wanted_count, ITL_DEPTH_RESULTS, error));
    const size_t count = (size_t)isitl_frames_count(frames);
    itl_arena arena = itl_arena_on(model->arena.context);
    double *rows;
    ITL_NEW(rows, count * ITL_DEPTH_RESULTS, &arena, error);
    const isitl_status status = itl_depth_predict_all(model, frames, path, grid, rows, error);
    for (size_t frame = 0; status == ISITL_OK && frame < count; frame++)
        itl_copy_wanted(rows + frame * ITL_DEPTH_RESULTS, wanted, wanted_count, values, frame);
    return itl_arena_end(&arena, status);
}

isitl_status isitl_depth_model_scores(const isitl_depth_model *model, const isitl_frames *frames,
                                      const int32_t *wanted, int32_t wanted_count, double *values,
                                      isitl_error *error)
{
    ITL_REQUIRE(values, error);
    ITL_TRY(itl_check_wanted(wanted, wanted_count, ITL_DEPTH_SCORES, error));
    double scores[ITL_MAPS * ITL_DEPTH_SCORES];
    ITL_TRY(itl_depth_evaluate((itl_depth_batch){model, frames}, scores, error));
    for (size_t map = 0; map < ITL_MAPS; map++)
        itl_copy_wanted(scores + map * ITL_DEPTH_SCORES, wanted, wanted_count, values, map);
    return ISITL_OK;
}

isitl_status isitl_depth_model_predict(const isitl_depth_model *model, const isitl_frames *frames,
                                       const char *path, isitl_depth_grid grid, double *results,
                                       isitl_error *error)
{
    int32_t wanted[ISITL_DEPTH_RESULTS];
    for (int32_t i = 0; i < ISITL_DEPTH_RESULTS; i++)
        wanted[i] = i;
    return isitl_depth_model_results(model, frames, path, grid, wanted, ISITL_DEPTH_RESULTS,
                                     results, error);
}

isitl_status isitl_depth_model_evaluate(const isitl_depth_model *model, const isitl_frames *frames,
                                        double *scores, double *results, isitl_error *error)
{
    ITL_REQUIRE(scores, error);
    double all[ITL_MAPS][ITL_DEPTH_SCORES];
    ITL_TRY(itl_depth_evaluate(
        (itl_depth_batch){model, frames, .results = results, .result_count = ISITL_DEPTH_RESULTS},
        (double *)all, error));
    for (size_t map = 0; map < ITL_MAPS; map++)
        memcpy(scores + map * ISITL_DEPTH_SCORES, all[map], ISITL_DEPTH_SCORES * sizeof *scores);
    return ISITL_OK;
}
