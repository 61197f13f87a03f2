/* A vector of a scan path, and the piece of heat input that it becomes. */
#ifndef ITL_RUNTIME_HISTORY_VECTOR_H
#define ITL_RUNTIME_HISTORY_VECTOR_H

#include "runtime/core/error.h"
#include "runtime/core/numeric.h"

#include <isitl/stepper.h>

enum {
    ITL_VECTOR_VALUES = ISITL_VECTOR_VALUE_EXPOSURE + 1
};

/* In metres: the farthest from the origin that a path may go, and the most by which two places
 * differ if they are the same one. */
#define ITL_PATH_REACH 10.0
#define ITL_SAME_PLACE 1e-7

/* The members are in the order of isitl_vector_value. What is not given is NaN. */
typedef union {
    struct {
        double from[2], to[2];
        double power, speed, spot, delay, z, exposure;
    };
    double values[ITL_VECTOR_VALUES];
} itl_vector;

/* A Gaussian source in uniform motion, or at rest, from time `start` to `end`. */
typedef struct {
    double from[2], velocity[2];
    double start, end;
    double power;    /* absorbed */
    double variance; /* of the beam along any direction in the plane */
} itl_segment;

static inline double itl_distance(const double a[2], const double b[2])
{
    return sqrt(itl_squared_distance(a, b, 2));
}

static inline double itl_vector_length(const itl_vector *vector)
{
    return itl_distance(vector->from, vector->to);
}

/* How long the beam is on. */
static inline double itl_vector_duration(const itl_vector *vector)
{
    const double length = itl_vector_length(vector);
    return length > 0 ? length / vector->speed : vector->exposure > 0 ? vector->exposure : 0;
}

/* A unit vector, which is +x for a vector of no length. */
static inline void itl_vector_direction(const itl_vector *vector, double direction[2])
{
    const double length = itl_vector_length(vector);
    direction[0] = length > 0 ? (vector->to[0] - vector->from[0]) / length : 1;
    direction[1] = length > 0 ? (vector->to[1] - vector->from[1]) / length : 0;
}

/* Where the source is at a time. */
static inline void itl_segment_place(const itl_segment *segment, double time, double place[2])
{
    for (int axis = 0; axis < 2; axis++)
        place[axis] = segment->from[axis] + segment->velocity[axis] * (time - segment->start);
}

static inline double itl_segment_speed(const itl_segment *segment)
{
    return sqrt(itl_square(segment->velocity[0]) + itl_square(segment->velocity[1]));
}

/* Copies the values of a public call, and gives z its default. It does not check them. */
isitl_status itl_vector_unpack(const double *values, int32_t count, itl_vector *vector,
                               isitl_error *error);

/* Fails if any value that is given is implausible. */
isitl_status itl_vector_check(const itl_vector *vector, isitl_error *error);

/* Of a vector that has all of its settings. */
itl_segment itl_vector_segment(const itl_vector *vector, double start, double absorptance);

#endif
