/* A stepper: give it the next vector of a scan, and it gives the preheat and the pool along it.
 *
 * It keeps the heat of all earlier vectors in a fixed amount of memory, and allocates nothing after
 * it is made. It is part of the runtime, so it runs in firmware. One thread may use it at a time.
 * docs/scan.md has the method.
 */
#ifndef ISITL_STEPPER_H
#define ISITL_STEPPER_H

#include <isitl/model.h>

ISITL_BEGIN_DECLS

typedef struct isitl_stepper isitl_stepper;

/* Where each value is in a vector, which is one straight marked piece of a path. A call takes the
 * first `count` of them, and at least four. A value that is left out, or is NaN, is not given. */
typedef enum isitl_vector_value {
    ISITL_VECTOR_VALUE_X0 = 0,
    ISITL_VECTOR_VALUE_Y0 = 1,
    ISITL_VECTOR_VALUE_X1 = 2,
    ISITL_VECTOR_VALUE_Y1 = 3,
    ISITL_VECTOR_VALUE_POWER = 4,
    ISITL_VECTOR_VALUE_SPEED = 5,
    ISITL_VECTOR_VALUE_SPOT = 6,
    ISITL_VECTOR_VALUE_DELAY = 7,   /* all the time from the last vector's end to this start */
    ISITL_VECTOR_VALUE_Z = 8,       /* the top of its layer; default 0 */
    ISITL_VECTOR_VALUE_EXPOSURE = 9 /* how long the beam rests on a vector of no length */
} isitl_vector_value;

/* What is known of the pool at one place on a vector. */
typedef enum isitl_step_result {
    ISITL_STEP_RESULT_LAYER = 0,
    ISITL_STEP_RESULT_VECTOR = 1, /* counted from the path's first, through all layers */
    ISITL_STEP_RESULT_TIME = 2,   /* at which the beam is there */
    ISITL_STEP_RESULT_X = 3,
    ISITL_STEP_RESULT_Y = 4,
    ISITL_STEP_RESULT_Z = 5,
    ISITL_STEP_RESULT_POWER = 6,
    ISITL_STEP_RESULT_SPEED = 7,
    ISITL_STEP_RESULT_ABSORPTANCE = 8,    /* the share of the power that stays as heat */
    ISITL_STEP_RESULT_PREHEAT = 9,        /* by the plate and earlier tracks; at most the solidus */
    ISITL_STEP_RESULT_LENGTH = 10,        /* at that time */
    ISITL_STEP_RESULT_WIDTH = 11,         /* of the cross-section that the pass leaves there */
    ISITL_STEP_RESULT_DEPTH = 12,         /* the same */
    ISITL_STEP_RESULT_KEYHOLE_DEPTH = 13, /* NaN without a free surface */
    ISITL_STEP_RESULT_OFFSET = 14,        /* of the section's middle, to the left; 0 for a model */
    ISITL_STEP_RESULT_FLAGS = 15          /* a sum of isitl_step_flag */
} isitl_step_result;

typedef enum isitl_step_flag {
    ISITL_STEP_FLAG_MOLTEN = 1,       /* the beam arrives on metal that is still molten */
    ISITL_STEP_FLAG_CAPPED = 2,       /* the pool is that of the model's highest preheat */
    ISITL_STEP_FLAG_EXTRAPOLATED = 4, /* a setting is outside the trained range */
    ISITL_STEP_FLAG_COARSENED = 8     /* the history was full, and has lost some accuracy */
} isitl_step_flag;

typedef enum isitl_stepper_option {
    ISITL_STEPPER_OPTION_CONDUCTIVITY = 0,  /* required */
    ISITL_STEPPER_OPTION_HEAT_CAPACITY = 1, /* per volume; required */
    ISITL_STEPPER_OPTION_PREHEAT = 2,       /* of the plate; default 300 K */
    ISITL_STEPPER_OPTION_ABSORPTIVITY = 3,  /* net; required unless the model gives it */
    /* Where the heat source falls to 1/e^2. The default is 0, or for a material's model it follows
     * the depth of the first pool. */
    ISITL_STEPPER_OPTION_SOURCE_DEPTH = 4,
    /* The rest limit a chosen power. By default it is from 0.25 to 1.25 times the nominal one, as
     * far as the model's trained range allows. */
    ISITL_STEPPER_OPTION_MIN_POWER = 5,
    ISITL_STEPPER_OPTION_MAX_POWER = 6,
    ISITL_STEPPER_OPTION_MAX_POWER_CHANGE = 7, /* from the last vector's, within those two */
    ISITL_STEPPER_OPTION_POWER_RESOLUTION = 8  /* it is a multiple of this */
} isitl_stepper_option;

/* The model must be of the nested recipe, know its solidus, have preheat among its inputs, and
 * outlive the stepper. */
ISITL_API isitl_status isitl_stepper_create(const isitl_model *model, isitl_stepper **stepper,
                                            isitl_error *error);

/* The same in the caller's memory, of which it needs exactly isitl_stepper_memory bytes. */
ISITL_API size_t isitl_stepper_memory(const isitl_model *model);
ISITL_API isitl_status isitl_stepper_create_in(const isitl_model *model, void *memory, size_t size,
                                               isitl_stepper **stepper, isitl_error *error);

ISITL_API void isitl_stepper_destroy(isitl_stepper *stepper);

/* Only the absorptivity and the limits on power may change once a vector has been added. */
ISITL_API isitl_status isitl_stepper_set(isitl_stepper *stepper, isitl_stepper_option option,
                                         double value, isitl_error *error);

/* One of the model's settings that neither a vector nor an option gives, such as the powder. */
ISITL_API isitl_status isitl_stepper_set_input(isitl_stepper *stepper, int32_t setting,
                                               double value, isitl_error *error);

/* The results that `wanted` lists, by isitl_step_result, at `distance` from the start of `vector`,
 * were that to be scanned next. Nothing is added, so a controller can try several powers. A vector
 * needs its power, speed and spot, unless they are constants of the model. Its default delay is 0.
 * The beam is taken to go off at its end, so the pool tapers there. */
ISITL_API isitl_status isitl_stepper_predict(isitl_stepper *stepper, const double *vector,
                                             int32_t count, double distance, const int32_t *wanted,
                                             int32_t wanted_count, double *values,
                                             isitl_error *error);

/* The power at which that vector's pool has this depth at its mean preheat, or else the nearest
 * that the limits allow. The vector's own power is the nominal one. Nothing is added. The preheat
 * falls steeply after a turn, so a long vector is held more steady if it is given in pieces. */
ISITL_API isitl_status isitl_stepper_choose_power(isitl_stepper *stepper, const double *vector,
                                                  int32_t count, double depth, double *power,
                                                  isitl_error *error);

/* Scans the vector: its heat joins the history, and the time moves to its end. */
ISITL_API isitl_status isitl_stepper_add(isitl_stepper *stepper, const double *vector,
                                         int32_t count, isitl_error *error);

/* Forgets all heat, and goes back to time 0. Options and inputs stay. */
ISITL_API void isitl_stepper_reset(isitl_stepper *stepper);

ISITL_END_DECLS
#endif
