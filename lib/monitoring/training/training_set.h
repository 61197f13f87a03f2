/* Training frames in memory, resampled to a model's window. */
#ifndef ITL_MONITORING_TRAINING_TRAINING_SET_H
#define ITL_MONITORING_TRAINING_TRAINING_SET_H

#include "monitoring/frames/frames.h"

typedef struct {
    itl_optics optics;
    int32_t count, run_count;
    float *windows; /* [frame][y][x] */
    float *maps;    /* [frame][map][y][x], NaN where the depth is not known */
    float *deepest; /* each frame's melt depth */
    float *steady;  /* and its run's, once that has settled */
    int32_t *runs;
} itl_depth_set;

/* Fills in whatever is zero in `optics` from the frames. */
isitl_status itl_optics_choose(const isitl_frames *frames, itl_optics *optics, isitl_error *error);

/* `parent`, which may be NULL, supplies keyhole depths if the frames have none, and any reduced
 * temperature. */
isitl_status itl_depth_set_load(itl_depth_set *set, const isitl_frames *frames,
                                const itl_optics *optics, const isitl_depth_model *parent,
                                itl_arena *arena, isitl_error *error);

/* Fails unless the frames have this true map. */
isitl_status itl_require_map(const isitl_frames *frames, isitl_map map, isitl_error *error);

#endif
