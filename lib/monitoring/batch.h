/* Running a depth model over frames, a block at a time and on every thread. */
#ifndef ITL_MONITORING_BATCH_H
#define ITL_MONITORING_BATCH_H

#include "monitoring/frames/frames.h"
#include "runtime/camera/depth.h"

#include <isitl/depth_batch.h>

/* One frame that has just been predicted, or refused. */
typedef struct {
    const isitl_depth *depth;
    const itl_frame_block *block;
    int32_t frame;
    float *scratch; /* as large as a camera's frame or the window */
} itl_predicted;

typedef struct {
    const isitl_depth_model *model;
    const isitl_frames *frames;
    const char *stage;
    const bool *chosen;  /* or NULL for every frame */
    bool raw, with_maps; /* see isitl_depth and itl_frames_each */
    double *results;     /* [frame][result_count], or NULL */
    int32_t result_count;

    void (*visit)(void *user, const itl_predicted *predicted); /* on any thread; may be NULL */
    itl_block_fn finish;                                       /* after each block; may be NULL */
    void *user;
} itl_depth_batch;

isitl_status itl_depth_batch_run(const itl_depth_batch *batch, isitl_error *error);

/* Gives a predictor one frame's pose and settings, and the frames' field model. */
void itl_depth_aim(isitl_depth *depth, const isitl_frames *frames, int32_t frame);

/* isitl_depth_model_predict, with every result in a row. */
isitl_status itl_depth_predict_all(const isitl_depth_model *model, const isitl_frames *frames,
                                   const char *path, isitl_depth_grid grid, double *results,
                                   isitl_error *error);

#endif
