/* The metrics of one prediction against one field. */
#ifndef ITL_SURROGATE_EVALUATION_METRICS_H
#define ITL_SURROGATE_EVALUATION_METRICS_H

#include "field/measure/overlay.h"

#include <isitl/evaluation.h>

enum {
    ITL_METRICS = ISITL_EXTRAPOLATED + 1
};

/* Each fills in its own entries of `scores`, which is indexed by isitl_metric. */

/* Eq. 26 to 28 of the isothermal surface imaging paper (doi 10.32604/cmes.2026.078312), on depth
 * images divided by `scale`. */
void itl_score_images(const float *truth, const double *guess, double scale, double *scores);

/* Both fields are clamped to the coldest and the hottest level. */
void itl_score_field(const isitl_field *field, const itl_overlay *overlay, double coldest,
                     double hottest, double *scores);

#endif
