/* The stepper's contents, and its steps for callers whose vectors are already checked. */
#ifndef ITL_RUNTIME_HISTORY_STEPPER_H
#define ITL_RUNTIME_HISTORY_STEPPER_H

#include "runtime/history/terms.h"
#include "runtime/model/estimate.h"
#include "runtime/settings/settings.h"

enum {
    ITL_STEP_RESULTS = ISITL_STEP_RESULT_FLAGS + 1,
    ITL_STEPPER_OPTIONS = ISITL_STEPPER_OPTION_SOURCE_DEPTH + 1
};

/* A stroke is a run of vectors that are marked one after the other with the beam left on. */
typedef struct {
    double length; /* up to the start of a vector */
    double onset;  /* the time of its start, or of its last reversal */
} itl_stroke;

struct isitl_stepper {
    itl_arena arena;
    const isitl_model *model; /* or NULL to find only the preheat */
    double solidus;
    int32_t places[ITL_SETTING_COUNT]; /* of the known settings among the model's, or -1 */
    double inputs[ISITL_MAX_SETTINGS]; /* by the model's settings; NaN where not given */
    double options[ITL_STEPPER_OPTIONS];
    itl_heat_history history;
    itl_terms terms;

    /* What has been added. The layer and the count are for the results. */
    double time, z;
    int64_t vector_count;
    int32_t layer;
    itl_segment last;  /* of those that gave heat */
    itl_stroke stroke; /* at its end */

    /* The depth of a single track on the plate, and the inputs that it was last found for. */
    double cold_depth, cold_inputs[ISITL_MAX_INPUTS];
};

/* A vector that is ready to be stepped along. */
typedef struct {
    itl_vector vector;
    itl_segment segment;
    double length, direction[2];
    double absorptance;
    itl_stroke stroke;
    double inputs[ISITL_MAX_SETTINGS];
    double point[ISITL_MAX_INPUTS]; /* those, normalised */
    bool extrapolated;
} itl_pass;

/* Fails unless a model can answer for the pools of a path. */
isitl_status itl_require_preheat(const isitl_model *model, isitl_error *error);

/* Sets up a zeroed stepper in its arena, with a history of this many puffs. */
isitl_status itl_stepper_init(isitl_stepper *stepper, const isitl_model *model, int32_t puffs,
                              isitl_error *error);

itl_medium itl_stepper_medium(const isitl_stepper *stepper);

/* A setting's value if it is a constant of the model, and otherwise NaN. */
double itl_stepper_constant(const isitl_stepper *stepper, itl_setting_id setting);

/* The share of the beam's power that stays in the metal, at these values of the model's settings.
 * It is NaN if the model does not say. */
double itl_net_absorptance(const isitl_stepper *stepper, const double *inputs);

/* The preheat at which the model's pools are capped. */
double itl_highest_preheat(const isitl_stepper *stepper);

/* Gives a vector the model's constants, and places it after what has been added. */
isitl_status itl_stepper_prepare(isitl_stepper *stepper, const itl_vector *vector, itl_pass *pass,
                                 isitl_error *error);

/* With no model, the sizes are 0 and the preheat is that of the surface. */
isitl_status itl_stepper_step(isitl_stepper *stepper, const itl_pass *pass, double distance,
                              double results[ITL_STEP_RESULTS], isitl_error *error);

void itl_stepper_commit(isitl_stepper *stepper, const itl_pass *pass);

/* Whether the beam stays on from one segment to the next. */
bool itl_segments_join(const itl_segment *first, const itl_segment *second);

#endif
