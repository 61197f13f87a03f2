/* The parameters of a simulation: the registry's process settings, and the solvers' own options. */
#ifndef ITL_PHYSICS_PARAMETERS_H
#define ITL_PHYSICS_PARAMETERS_H

#include "runtime/settings/settings.h"

#include <isitl/simulation.h>

/* Short names, for the registry. */
enum {
    ITL_REQUIRED = ISITL_PARAMETER_FLAG_REQUIRED,
    ITL_SWEPT = ISITL_PARAMETER_FLAG_SWEPT,
    ITL_CONDUCTION_ONLY = ISITL_PARAMETER_FLAG_CONDUCTION_ONLY,
    ITL_FLUID_ONLY = ISITL_PARAMETER_FLAG_FLUID_ONLY
};

enum {
    ITL_NOT_SIMULATED = -1, /* the `id` of a setting that no solver takes */
    ITL_SOLVER_OPTIONS = 5,
    ITL_PARAMETERS = ITL_SETTING_COUNT + ITL_SOLVER_OPTIONS /* more than any isitl_parameter */
};

typedef struct {
    int id; /* an isitl_parameter */
    const char *description;
    int32_t flags;
    double low, high; /* the solvers' limits, or 0 where the setting's own holds */
    const itl_known_setting *setting;
} itl_parameter;

/* The process settings by itl_setting_id, and then the solvers' options. */
extern const itl_parameter itl_parameters[ITL_PARAMETERS];

/* NULL if there is no such parameter. */
const itl_parameter *itl_parameter_find(isitl_parameter id);

/* Refuses a value outside the solvers' limits. */
isitl_status itl_parameter_check(const itl_parameter *parameter, double value, isitl_error *error);

/* Whether a value was set, and is not the default. */
bool itl_parameter_is_changed(const itl_parameter *parameter, double value);

#endif
