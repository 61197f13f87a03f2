/* The area that a layer is meant to fuse. A path does not state it, so it is taken as the tracks'
 * centre lines and whatever lies between two that are less than two hatches apart. */
#ifndef ITL_SCAN_HATCHED_AREA_H
#define ITL_SCAN_HATCHED_AREA_H

#include "scan/fusion.h"

/* The distance between two parallel segments' lines, or NaN. */
double itl_track_spacing(const itl_segment *a, const itl_segment *b);

/* The median spacing of successive parallel tracks, or 0 if the layer has none. */
isitl_status itl_find_hatch(const itl_segment *segments, size_t count, double *hatch,
                            itl_arena *arena, isitl_error *error);

/* Fills the maps' `hatched`. */
isitl_status itl_mark_hatched_area(itl_layer_maps *fusion, const itl_segment *segments,
                                   size_t count, double hatch, isitl_error *error);

#endif
