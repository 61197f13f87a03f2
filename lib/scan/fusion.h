/* Maps of one layer from above: what its pools melted, and what they left between them.
 *
 * Each step's cross-section is taken for half an ellipse, and is swept along its part of the
 * vector.
 */
#ifndef ITL_SCAN_FUSION_H
#define ITL_SCAN_FUSION_H

#include "runtime/history/stepper.h"

#include <isitl/scan.h>

enum {
    ITL_LAYER_MAPS = ISITL_LAYER_MAP_UNFUSED + 1
};

typedef struct {
    itl_arena arena;
    double cell, origin[2], z;
    int32_t counts[2];
    float *maps[ITL_LAYER_MAPS]; /* [rows][columns] */
    bool *hatched;               /* on or between the tracks' centre lines */
    /* To tell a second melting from more of the first: the distance that the beam has marked, with
     * a long gap between strokes, at the start of this stroke and when it last melted each node. */
    double odometer, *visits;
} itl_layer_maps;

/* Lays the maps out around a layer's segments. The caller sets the arena, z and the cell, which may
 * be NaN for the default. */
isitl_status itl_fusion_begin(itl_layer_maps *fusion, const itl_segment *segments, size_t count,
                              double hatch, isitl_error *error);

/* Adds a step's pool, from one distance along its vector to another. */
void itl_fusion_sweep(itl_layer_maps *fusion, const itl_pass *pass,
                      const double results[ITL_STEP_RESULTS], const double span[2]);

/* Makes the map of what is unfused, and sets the layer's isitl_scan_total. Depths are below any
 * powder, so a pool needs to reach only through the rest of the thickness. */
void itl_fusion_finish(itl_layer_maps *fusion, double thickness, double powder, double *totals);

/* Leaves it zeroed, which it may already be. */
void itl_fusion_free(itl_layer_maps *fusion);

#endif
