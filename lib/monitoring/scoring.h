/* Scoring a depth model against true maps. */
#ifndef ITL_MONITORING_SCORING_H
#define ITL_MONITORING_SCORING_H

#include "monitoring/batch.h"

enum {
    ITL_DEPTH_SCORES = ISITL_DEPTH_SCORE_COVERAGE + 1
};

/* The errors of one map of one frame. `errors` are sums of absolute errors over `pixels`: first
 * over all pixels, and then over those of the true footprint. */
typedef struct {
    double errors[2], pixels[2];
    double predicted[3], truth[3];
    double interval[2]; /* of the depth, or NaN */
} itl_depth_errors;

/* Runs the batch, and fills in frame_errors[frame][map] for its chosen frames. */
isitl_status itl_depth_compare_frames(itl_depth_batch batch, itl_depth_errors *frame_errors,
                                      isitl_error *error);

/* Computes scores[map][ISITL_DEPTH_SCORES] from the entries that are filled in. Returns the number
 * of their frames. */
int32_t itl_depth_scores(const itl_depth_errors *frame_errors, int32_t count, double *scores);

/* Runs the batch, and computes scores[map][ITL_DEPTH_SCORES]. */
isitl_status itl_depth_evaluate(itl_depth_batch batch, double *scores, isitl_error *error);

#endif
