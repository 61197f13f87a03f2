/* A depth predictor's contents. */
#ifndef ITL_RUNTIME_CAMERA_DEPTH_H
#define ITL_RUNTIME_CAMERA_DEPTH_H

#include "runtime/camera/model.h"
#include "runtime/nn/plan.h"

#include <isitl/depth.h>

struct isitl_depth {
    itl_arena arena;
    const isitl_depth_model *model;
    const isitl_camera *camera;
    isitl_camera window_camera; /* stands in for none */
    itl_view view;
    itl_pose pose;
    itl_plan plans[ITL_MAPS];
    bool raw; /* for calibrating: applies no calibration, and refuses no temperatures */

    /* Where the networks run apart, on a device, a frame is taken twice: with `input` set to
     * receive theirs, and then with their `outputs`. */
    float *input;
    const float *outputs[ITL_MAPS];

    /* Of the last frame. */
    float *window, *descriptor, *maps[ITL_MAPS];

    int32_t flags;
    double novelty, sizes[ITL_MAPS][3];
};

/* A pixel belongs to a map's footprint if it is deeper than this. */
static inline float itl_footprint_depth(const isitl_depth *depth)
{
    return (float)(depth->view.optics.pixel_size / 5);
}

/* Length, width and largest depth of any map on the window, as far as the last frame had it in
 * view. Returns the rows of its footprint. */
itl_run itl_depth_measure(const isitl_depth *depth, const float *map, double sizes[3]);

/* Which of ISITL_LENGTH_CUT and ISITL_WIDTH_CUT hold for the last frame, whose pool has these
 * rows. */
int32_t itl_depth_cuts(const isitl_depth *depth, itl_run rows);

double itl_calibration_factor(const itl_calibration *calibration, double pool_depth);

#endif
