/* A heat source's contents. */
#ifndef ITL_RUNTIME_SOURCE_SOURCE_H
#define ITL_RUNTIME_SOURCE_SOURCE_H

#include "runtime/core/arena.h"
#include "runtime/source/shape_inline.h"

enum {
    ITL_HEAT_SOURCE_VALUES = ISITL_HEAT_SOURCE_VALUE_EXTRAPOLATED + 1,
    ITL_MOST_HOST_TEMPERATURES = 64
};

struct isitl_heat_source {
    itl_arena arena;
    const isitl_model *model;
    double solidus;
    double absorptivity; /* NaN for the model's own */

    /* The host's properties. */
    double temperatures[ITL_MOST_HOST_TEMPERATURES];
    double conductivities[ITL_MOST_HOST_TEMPERATURES], heat_capacities[ITL_MOST_HOST_TEMPERATURES];
    int32_t temperature_count;
    double latent_heat;

    itl_placed_heat heat; /* with no columns until a prediction succeeds */
    double values[ITL_HEAT_SOURCE_VALUES];
    bool warned;
};

#endif
