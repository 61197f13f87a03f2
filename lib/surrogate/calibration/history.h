/* Recognising tracks that a model has already been calibrated on. */
#ifndef ITL_SURROGATE_CALIBRATION_HISTORY_H
#define ITL_SURROGATE_CALIBRATION_HISTORY_H

#include "surrogate/calibration/tracks.h"

/* Makes the calibrated copy of the tracks' model, with the tracks added to its history. Sets `seen`
 * for each track that the old history already held. */
isitl_status itl_history_extend(const isitl_tracks *tracks, bool *seen, isitl_model **model,
                                itl_arena *arena, isitl_error *error);

/* Whether the model's figures for a size are exactly those of these tracks. This recognises the
 * table of a model that has no history, as the built-in ones have none, if it was calibrated only
 * once. `scratch` has room for a number for each track. */
bool itl_history_matches_figures(const isitl_tracks *tracks, int size, double *scratch);

#endif
