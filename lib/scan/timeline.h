/* A path up to its last chosen layer, with every setting and delay filled in and each vector in
 * time. */
#ifndef ITL_SCAN_TIMELINE_H
#define ITL_SCAN_TIMELINE_H

#include "scan/scan.h"

typedef struct {
    isitl_scan *scan;
    size_t first_layer, end_layer; /* that are chosen */
    size_t first, end;             /* their vectors, among the path's */
    itl_segment *segments;         /* one for each of the path's vectors, up to `end` */
    double *hatches;               /* by layer: the usual spacing of its tracks, or 0 */
} itl_timeline;

/* Checks every vector, so that a run fails before it has given any result, and notes what is
 * assumed. It leaves the scan's stepper at the start. */
isitl_status itl_timeline_build(isitl_scan *scan, itl_timeline *timeline, itl_arena *arena,
                                isitl_error *error);

/* The path's vector `index`, which is in this layer, with its settings and its delay. */
isitl_status itl_timeline_vector(const isitl_scan *scan, size_t layer, size_t index,
                                 itl_vector *vector, isitl_error *error);

/* Prepares such a vector as the stepper's next. */
isitl_status itl_timeline_prepare(isitl_scan *scan, size_t layer, const itl_vector *vector,
                                  itl_pass *pass, isitl_error *error);

/* Both of those. */
isitl_status itl_timeline_pass(const itl_timeline *timeline, size_t layer, size_t index,
                               itl_pass *pass, isitl_error *error);

/* NaN if neither an option nor the path gives it. */
double itl_layer_thickness(const isitl_scan *scan, size_t layer);

#endif
