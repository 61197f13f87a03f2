/* The one frame that a picture or a mesh shows. */
#include "commands/depth/depth.h"

outcome predict_frame(app *a, const double *results, int32_t *frame)
{
    const int32_t count = isitl_frames_count(a->frames);
    const double *depths = results + ISITL_RESULT_MELT_SIZES + ISITL_DEPTH;
    long long chosen = 0;
    for (long long i = 0; i < count; i++)
        if (depths[i * DEPTH_ROW] >= fmax(depths[chosen * DEPTH_ROW], 0))
            chosen = i;
    TRY(option_integer(a, "frame", 0, count - 1, &chosen));
    *frame = (int32_t)chosen;
    if (!a->depth)
        CALL(isitl_depth_create(a->depth_model, isitl_frames_camera(a->frames), &a->depth,
                                &a->error));
    CALL(isitl_depth_predict_frame(a->depth, a->frames, *frame, &a->error));
    return DONE;
}
