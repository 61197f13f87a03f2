/* The pictures of --plot. Each does nothing without that option. */
#ifndef TOOLS_PLOTS_H
#define TOOLS_PLOTS_H

#include "cli.h"

/* Checks --plot before any work is done, and makes a->figure. */
outcome check_plot(app *a);

/* How a->pool freezes. */
outcome plot_front(app *a, int32_t level);

/* Three sections of the pool at these inputs,
 * or of a->field at these levels, of which `melt` may be the solidus. */
outcome plot_pool(app *a, const double *inputs, int32_t count);
outcome plot_field(app *a, const double *levels, int32_t count, int32_t melt);

/* Parity plots of a->evaluation, and the sections of its worst run. */
outcome plot_evaluation(app *a);

/* `comparison` is isitl_tracks_calibrate's, of a->tracks. */
outcome plot_calibration(app *a, const double *comparison);

/* The first records the training losses from here on, and the second plots them. */
void watch_training(app *a);
outcome plot_training(app *a);

/* What a->planner mapped. */
typedef struct {
    int counts[2]; /* of powers and speeds */
    size_t size;
    double *inputs, (*results)[ISITL_PLAN_RESULTS];
} process_map;

outcome plot_map(app *a, const process_map *m);

/* The maps of a->scan, which are of this layer. */
outcome plot_layer(app *a, int32_t layer);

/* The hot spots and the layers of a->scan. */
outcome plot_build(app *a);

/* One of a->frames, and the `results` of them all; with `truth`, beside the true maps. */
outcome plot_depths(app *a, const double *results, bool truth);

#endif
