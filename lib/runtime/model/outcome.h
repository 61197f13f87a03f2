/* The settings of a part or a single track, and how it came out. A calibrated model stores these as
 * they lie in memory, so the struct never changes. */
#ifndef ITL_RUNTIME_MODEL_OUTCOME_H
#define ITL_RUNTIME_MODEL_OUTCOME_H

#include <isitl/model.h>

/* What the preheat among the inputs stands for. */
enum {
    ITL_PREHEAT_UNKNOWN, /* it was left out, and is the model's default */
    ITL_PREHEAT_OF_PLATE,
    ITL_PREHEAT_LOCAL /* it has the heat of the earlier tracks too */
};

typedef struct {
    double point[ISITL_MAX_INPUTS]; /* normalised */
    double hatch, layer;            /* 0 for none */
    int32_t preheat_kind;
    int32_t outcome; /* an isitl_outcome, where one is known */
} itl_trial;

#endif
