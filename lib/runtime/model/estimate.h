/* The part of a nested prediction that needs no images: the ray basis, the sizes and their
 * intervals. */
#ifndef ITL_RUNTIME_MODEL_ESTIMATE_H
#define ITL_RUNTIME_MODEL_ESTIMATE_H

#include "runtime/model/model.h"

typedef struct {
    union {
        double scalars[ITL_MAX_SCALARS];
        itl_alloy_pool alloy; /* for the model of all alloys */
    };
    double terms[ITL_TERMS]; /* of a calibrated model */
} itl_estimate;

/* Checks the inputs of a public call, and normalises them. Optional ones that are left out get
 * their defaults. */
isitl_status itl_model_point(const isitl_model *model, const double *inputs, int32_t count,
                             double *point, bool *extrapolated, isitl_error *error);

/* At a normalised point, with any calibration. */
void itl_model_estimate(const isitl_model *model, const double *point, itl_estimate *estimate);

/* A level's sizes, and then the keyhole's depth or NaN. They are regressed directly, which is more
 * accurate than measuring a predicted surface, whose extreme depends on a single pixel. The model
 * of all alloys has them for the melt pool alone, whatever the level. */
void itl_estimate_sizes(const isitl_model *model, const itl_estimate *estimate, int32_t level,
                        double sizes[ISITL_TRACK_SIZES]);

static inline bool itl_estimates_level(const isitl_model *model, int32_t level)
{
    return model->any_alloy ? level == ITL_ALLOY_MELT_LEVEL
                            : model->description->imaging.recipe == ISITL_RECIPE_NESTED;
}

/* Whether the alloy, or the settings taken together, lie outside the training of the model of all
 * alloys. itl_model_point judges each setting alone. */
bool itl_estimate_is_unfamiliar(const isitl_model *model, const itl_estimate *estimate);

/* The ends of their 90% intervals. */
void itl_estimate_intervals(const isitl_model *model, const double *point,
                            const itl_estimate *estimate, int32_t level,
                            double low[ISITL_TRACK_SIZES], double high[ISITL_TRACK_SIZES]);

/* The share of the beam's power that stays in the metal, at these values of all the model's
 * settings, which must be valid. It is NaN if the model does not say. */
double itl_net_absorptance(const isitl_model *model, const double *settings);

/* Fails unless the model is of the nested recipe and knows its solidus. `task` is for the message.
 */
isitl_status itl_require_estimates(const isitl_model *model, const char *task, isitl_error *error);

#endif
