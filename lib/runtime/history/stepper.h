/* The stepper's contents, and its steps for callers whose vectors are already checked. */
#ifndef ITL_RUNTIME_HISTORY_STEPPER_H
#define ITL_RUNTIME_HISTORY_STEPPER_H

#include "runtime/history/terms.h"
#include "runtime/model/estimate.h"
#include "runtime/settings/settings.h"

enum {
    ITL_STEP_RESULTS = ISITL_STEP_RESULT_FLAGS + 1,
    ITL_STEPPER_OPTIONS = ISITL_STEPPER_OPTION_POWER_RESOLUTION + 1,
    ITL_CURVE_INTERVALS = 64
};

/* A keyhole and the flow in the melt carry heat to the bottom of the pool, which is deeper on a
 * warm part. The factor is an effective one, chosen on NIST's pad of short tracks: see
 * docs/scan.md. */
#define ITL_SOURCE_OVER_POOL_DEPTH 3.0

/* A stroke is a run of vectors that are marked one after the other with the beam left on. */
typedef struct {
    double length; /* up to the start of a vector */
    double onset;  /* the time of its start, or of its last reversal */
} itl_stroke;

/* The steady pool of one set of settings against the preheat, at even intervals from the plate's to
 * the model's highest. Each is found when it is first needed. */
typedef struct {
    double point[ISITL_MAX_INPUTS]; /* the settings, normalised; NaN for none yet */
    bool known[ITL_CURVE_INTERVALS + 1];
    double sizes[ITL_CURVE_INTERVALS + 1][ISITL_TRACK_SIZES];
} itl_pool_curve;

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
    double power;      /* of the beam then, or NaN */

    itl_pool_curve curve;
    double usual_depth; /* of a pool, for a source depth that is not given; 0 until it is known */
};

/* A vector that is ready to be stepped along. */
typedef struct {
    itl_vector vector;
    itl_segment segment;
    double length, direction[2];
    double absorptance;
    itl_stroke stroke;
    double ahead; /* how far the stroke goes on after it; 0 unless the caller sets it */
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

/* The preheat at which the model's pools are capped. */
double itl_highest_preheat(const isitl_stepper *stepper);

/* Gives a vector the model's constants, and places it after what has been added. */
isitl_status itl_stepper_prepare(isitl_stepper *stepper, const itl_vector *vector, itl_pass *pass,
                                 isitl_error *error);

/* The model's normalised inputs for a pass at a preheat, which is capped. */
void itl_pass_point(const isitl_stepper *stepper, const itl_pass *pass, double preheat,
                    double point[ISITL_MAX_INPUTS]);

void itl_steady_sizes(const isitl_model *model, const double *point,
                      double sizes[ISITL_TRACK_SIZES]);

/* The same for a pass, by interpolation. `curve` keeps what it finds. */
void itl_curve_sizes(const isitl_stepper *stepper, const itl_pass *pass, double preheat,
                     itl_pool_curve *curve, double sizes[ISITL_TRACK_SIZES]);

/* A place on a pass, and the rises in temperature that other heat has left when the beam arrives:
 * at the surface, and at the bottom of a single track, since a pool melts all between the two. */
typedef struct {
    double distance, time, place[2];
    double depths[2], rises[2];
} itl_arrival;

/* With no rises yet. `bottom` is from itl_pass_bottom. */
itl_arrival itl_pass_arrival(const itl_pass *pass, double distance, double bottom);

/* The depth of a single track on the plate, or 0 with no model. */
double itl_pass_bottom(const isitl_stepper *stepper, const itl_pass *pass, itl_pool_curve *curve);

/* Makes `terms` the history's heat at that arrival, less the stroke's own. */
isitl_status itl_arrival_terms(const itl_arrival *arrival, const itl_pass *pass,
                               const itl_heat_history *history, itl_terms *terms,
                               isitl_error *error);

/* Finds the rises in a half-space, from the stepper's own history. */
isitl_status itl_stepper_arrive(isitl_stepper *stepper, const itl_pass *pass, double distance,
                                itl_arrival *arrival, isitl_error *error);

static inline double itl_arrival_preheat(const isitl_stepper *stepper, const itl_arrival *arrival)
{
    const double rise = (arrival->rises[0] + arrival->rises[1]) / 2;
    return fmin(stepper->options[ISITL_STEPPER_OPTION_PREHEAT] + rise, stepper->solidus);
}

/* All results but the layer, the vector and the flag for a full history. With no model the sizes
 * are 0. It reads only the stepper's model and plate, so threads may share that. */
void itl_step_results(const isitl_stepper *stepper, const itl_pass *pass,
                      const itl_arrival *arrival, itl_pool_curve *curve,
                      double results[ITL_STEP_RESULTS]);

void itl_stepper_commit(isitl_stepper *stepper, const itl_pass *pass);

/* Whether the beam stays on from one segment to the next. */
bool itl_segments_join(const itl_segment *first, const itl_segment *second);

#endif
