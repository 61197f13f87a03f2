/* Scoring a depth model against true maps. */
#ifndef ITL_MONITORING_SCORING_H
#define ITL_MONITORING_SCORING_H

#include "monitoring/batch.h"

/* One map of one frame. Sums of absolute errors and their pixels: all, and the true footprint's. */
typedef struct {
    double errors[2], pixels[2];
    double predicted[3], truth[3];
} itl_depth_mark;

/* Runs the batch, and fills in marks[frame][map] for its chosen frames. */
isitl_status itl_depth_mark_frames(itl_depth_batch batch, itl_depth_mark *marks,
                                   isitl_error *error);

/* Scores [map][score] from the marks that are filled in. Returns the number of their frames. */
int32_t itl_depth_scores(const itl_depth_mark *marks, int32_t count, double *scores);

#endif
