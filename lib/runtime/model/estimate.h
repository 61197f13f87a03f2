/* The part of a nested prediction that needs no images: the ray basis, the sizes and their
 * intervals. */
#ifndef ITL_RUNTIME_MODEL_ESTIMATE_H
#define ITL_RUNTIME_MODEL_ESTIMATE_H

#include "runtime/model/model.h"

typedef struct {
    double scalars[ITL_MAX_SCALARS];
    double terms[ITL_TERMS]; /* of a calibrated model */
} itl_estimate;

/* Checks the inputs of a public call, and normalises them. */
isitl_status itl_model_point(const isitl_model *model, const double *inputs, int32_t count,
                             double *point, bool *extrapolated, isitl_error *error);

/* At a normalised point, with any calibration. */
void itl_model_estimate(const isitl_model *model, const double *point, itl_estimate *estimate);

/* A level's sizes, and then the keyhole's depth or NaN. They are regressed directly, which is more
 * accurate than measuring a predicted surface, whose extreme depends on a single pixel. */
void itl_estimate_sizes(const isitl_model *model, const itl_estimate *estimate, int32_t level,
                        double sizes[ISITL_TRACK_SIZES]);

/* The ends of their 90% intervals. */
void itl_estimate_intervals(const isitl_model *model, const double *point,
                            const itl_estimate *estimate, int32_t level,
                            double low[ISITL_TRACK_SIZES], double high[ISITL_TRACK_SIZES]);

/* Fails unless the model is of the nested recipe and knows its solidus. `task` is for the message.
 */
isitl_status itl_require_estimates(const isitl_model *model, const char *task, isitl_error *error);

#endif
