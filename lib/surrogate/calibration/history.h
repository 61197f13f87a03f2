/* Recognising tracks that a model has already been calibrated on. */
#ifndef ITL_SURROGATE_CALIBRATION_HISTORY_H
#define ITL_SURROGATE_CALIBRATION_HISTORY_H

#include "surrogate/calibration/tracks.h"

/* An empty one if a long origin fills its place. */
const itl_history *itl_history_of(const itl_correction *correction);

/* Sets `seen` for each track that the correction's history holds. */
void itl_history_find(const itl_correction *correction, const isitl_tracks *tracks, bool *seen);

/* Adds the tracks, of which those that are `seen` are there already. */
void itl_history_add(itl_history *history, const isitl_tracks *tracks, const bool *seen);

/* Whether the model's figures for a size are exactly those of these tracks. This recognises the
 * table of a model that has no history, as the built-in ones have none, if it was calibrated only
 * once. `scratch` has room for a number for each track. */
bool itl_history_matches_figures(const isitl_tracks *tracks, int size, double *scratch);

#endif
