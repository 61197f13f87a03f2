/* The middle of a hatched part: how warm it is, and how its tracks overlap. */
#ifndef ITL_PLANNING_HATCH_H
#define ITL_PLANNING_HATCH_H

#include "runtime/model/any_alloy.h"

enum {
    ITL_OVERLAP_NODES = 41
};

/* The least width over hatch that fuses a part, against the depth over the layer. Both are
 * logarithms, and the second is evenly spaced. */
typedef struct {
    double least_width[ITL_OVERLAP_NODES];
} itl_overlap;

typedef struct {
    double spacing, vector_length, turn;
} itl_hatch;

/* The rise in temperature that the earlier tracks of a square hatch leave at its centre, where
 * each is like this one. It is a closed form of what a scan would find, and fast enough for a map.
 */
double itl_hatch_rise(const itl_alloy_constants *constants, const itl_alloy_pool *pool,
                      const itl_hatch *hatch);

/* The share of a layer that neither its own tracks nor those of later layers melt. */
double itl_unfused_share(double width_over_hatch, double depth_over_layer, double rotation);

void itl_overlap_init(itl_overlap *overlap, double rotation);

/* The logarithm of the least width over hatch. */
double itl_least_width(const itl_overlap *overlap, double log_depth_over_layer);

#endif
