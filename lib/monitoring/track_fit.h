/* Regression of the measured depths of a few tracks on the features of their frames. */
#ifndef ITL_MONITORING_TRACK_FIT_H
#define ITL_MONITORING_TRACK_FIT_H

#include "runtime/camera/depth.h"

/* One frame of a measured track. Depths are as itl_log_depth gives them. */
typedef struct {
    int32_t track, frame; /* each from 0 */
    float features[ITL_FRAME_FEATURES];
    itl_belief seen; /* by the model with no calibration */
    double parent;   /* the depth that the model gave with any calibration */
    double prior;    /* the depth that the settings give, or NaN */
} itl_track_frame;

typedef struct {
    const itl_track_frame *frames;
    int32_t frame_count, track_count;
    const double *measured; /* for each track */
} itl_measured_tracks;

/* Fits all of the regression but its `settings`. `errors` receives each track's fitted depth less
 * its measured one, with that track left out of the fit. There are at least two tracks. */
isitl_status itl_fit_tracks(const itl_measured_tracks *tracks, itl_depth_regression *regression,
                            double *errors, itl_arena *arena, isitl_error *error);

#endif
