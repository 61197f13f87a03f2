/* The chosen layers of a path, with every setting and delay filled in and each vector in time. */
#ifndef ITL_SCAN_TIMELINE_H
#define ITL_SCAN_TIMELINE_H

#include "scan/scan.h"

typedef struct {
    isitl_scan *scan;
    size_t first_layer, end_layer;
    size_t first, end;     /* among the path's vectors */
    itl_segment *segments; /* one for each of those */
    double duration;
} itl_timeline;

/* Checks every vector, so that a run fails before it has given any result, and notes what is
 * assumed. It leaves the scan's stepper at the start. */
isitl_status itl_timeline_build(isitl_scan *scan, itl_timeline *timeline, itl_arena *arena,
                                isitl_error *error);

/* Prepares the path's vector `index`, of this layer, as the stepper's next. */
isitl_status itl_timeline_pass(const itl_timeline *timeline, size_t layer, size_t index,
                               itl_pass *pass, isitl_error *error);

static inline const itl_segment *itl_timeline_segment(const itl_timeline *timeline, size_t index)
{
    return timeline->segments + (index - timeline->first);
}

/* NaN if neither an option nor the path gives it. */
double itl_layer_thickness(const isitl_scan *scan, size_t layer);

#endif
