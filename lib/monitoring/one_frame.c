/* A depth model on one chosen frame of many. */
#include "monitoring/batch.h"

static isitl_status predict(isitl_depth *depth, const isitl_frames *frames, int32_t frame,
                            itl_arena *scratch, isitl_error *error)
{
    float *image;
    ITL_NEW(image, itl_stack_size(frames, ITL_IMAGES), scratch, error);
    ITL_TRY(isitl_frames_read(frames, frame, 1, image, NULL, NULL, error));
    const itl_prior own = depth->prior;
    itl_depth_aim(depth, frames, frame);
    const isitl_status status = isitl_depth_predict(depth, ISITL_FLOAT32, image, 0, error);
    depth->prior = own;
    return status;
}

isitl_status isitl_depth_predict_frame(isitl_depth *depth, const isitl_frames *frames,
                                       int32_t frame, isitl_error *error)
{
    ITL_REQUIRE(depth && frames && frame >= 0 && frame < frames->count, error);
    int32_t shape[3];
    isitl_camera_shape(depth->view.camera, shape);
    if (shape[0] != frames->camera->columns || shape[1] != frames->camera->rows ||
        shape[2] != frames->planes)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "the predictor was made for another camera than that of %s",
                        itl_frames_name(frames));
    itl_arena scratch = itl_arena_on(frames->arena.context);
    return itl_arena_end(&scratch, predict(depth, frames, frame, &scratch, error));
}
