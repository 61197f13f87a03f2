/* What a machine's own outcomes say about a defect: a Bayesian probit regression on the criterion's
 * margin and on the settings. With no outcomes it gives the margin back. */
#ifndef ITL_PLANNING_EXPERIENCE_H
#define ITL_PLANNING_EXPERIENCE_H

#include "runtime/core/arena.h"

#include <isitl/model.h>

enum {
    ITL_EXPERIENCE_TERMS = 2 + ISITL_MAX_INPUTS
};

typedef struct {
    size_t count; /* of observations */
    double weights[ITL_EXPERIENCE_TERMS];
    /* The inverse of the Cholesky factor of the weights' precision. */
    double whitener[ITL_EXPERIENCE_TERMS][ITL_EXPERIENCE_TERMS];
} itl_experience;

typedef struct {
    const double *point; /* normalised */
    double margin;
    bool occurred;
} itl_sighting;

void itl_experience_fit(itl_experience *experience, const itl_sighting *sightings, size_t count);

/* The margin as the outcomes revise it. */
double itl_experience_margin(const itl_experience *experience, const double *point, double margin);

#endif
