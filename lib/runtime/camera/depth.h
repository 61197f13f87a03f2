/* A depth predictor's contents. */
#ifndef ITL_RUNTIME_CAMERA_DEPTH_H
#define ITL_RUNTIME_CAMERA_DEPTH_H

#include "runtime/camera/model.h"
#include "runtime/nn/plan.h"

#include <isitl/depth.h>

enum {
    ITL_DEPTH_RESULTS = ISITL_DEPTH_RESULT_BEAM_ROW + 1
};

/* A normal distribution of itl_log_depth. The mean is NaN if nothing is known. */
typedef struct {
    double mean, variance;
} itl_belief;

/* What the settings lead one to expect. */
typedef struct {
    double settings[ITL_ALLOY_INPUTS]; /* NaN where they are not known */
    const isitl_model *field_model;    /* or NULL for the depth model's own */
    bool current;                      /* the members below are for these settings */
    itl_belief steady;                 /* a track's steady depth */
    double correlation;                /* of its error with that of a frame's depth */
} itl_prior;

struct isitl_depth {
    itl_arena arena;
    const isitl_depth_model *model;
    const isitl_camera *camera;
    isitl_camera window_camera; /* stands in for none */
    itl_view view;
    itl_pose pose;
    itl_prior prior;
    itl_plan plans[ITL_MAPS], head_plan;
    itl_network head_network;
    bool
        raw; /* for calibrating: applies no calibration and no prior, and refuses no temperatures */

    /* Where the networks run apart, on a device, a frame is taken twice: with `input` set to
     * receive theirs, and then with their `outputs`. */
    float *input;
    const float *outputs[ITL_MAPS];

    /* Of the last frame. */
    float *window, *descriptor, *maps[ITL_MAPS];
    float features[ITL_FRAME_FEATURES];
    itl_belief seen;   /* the pool's depth, from the frame alone and with no calibration */
    itl_belief growth; /* that over the track's steady depth */
    int32_t flags;
    double novelty, sizes[ITL_MAPS][3];
    double interval[2], expected;
};

/* Errors are in proportion to the depth, but never far below a pixel. So statistics are taken of
 * the logarithm of the depth plus this much. */
static inline double itl_depth_offset(const itl_optics *optics)
{
    return optics->pixel_size / 2;
}

static inline double itl_log_depth(const itl_optics *optics, double depth)
{
    return log(depth + itl_depth_offset(optics));
}

static inline double itl_depth_from_log(const itl_optics *optics, double logarithm)
{
    const double depth = exp(logarithm) - itl_depth_offset(optics);
    return depth < 0 ? 0 : depth;
}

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

/* ---- inference.c ---- */

/* Once the last frame's maps are measured, works out the pool's depth, its interval and whether it
 * contradicts the settings. Returns that depth. */
double itl_depth_infer(isitl_depth *depth);

/* The last frame's own depth, with any calibration. */
itl_belief itl_depth_calibrated(const isitl_depth *depth);

/* Flags a frame with no pool if its settings should have made one. */
void itl_depth_infer_no_pool(isitl_depth *depth);

/* ---- prior.c ---- */

/* Brings depth->prior up to date with its settings. */
void itl_prior_update(isitl_depth *depth);

/* Checks a setting's value, and finds which input of the model of all alloys it is. */
isitl_status itl_prior_check(const char *name, double value, int *input, isitl_error *error);
isitl_status itl_prior_check_model(const isitl_model *model, isitl_error *error);

/* Sets one of the model of all alloys' inputs, with no check. */
void itl_prior_set(itl_prior *prior, int input, double value);

/* A track's steady depth by a material's model, with no calibration. */
itl_belief itl_alloy_prior(const isitl_depth_model *model, const double settings[ITL_ALLOY_INPUTS]);

#endif
