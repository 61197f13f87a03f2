#include "runtime/history/vector.h"

#include <isitl/units.h>

static const double longest_wait = 1e6, slowest = 1e-5;

isitl_status itl_vector_unpack(const double *values, int32_t count, itl_vector *vector,
                               isitl_error *error)
{
    ITL_REQUIRE(values && count >= 4 && count <= ITL_VECTOR_VALUES, error);
    for (int32_t i = 0; i < ITL_VECTOR_VALUES; i++)
        vector->values[i] = i < count ? values[i] : NAN;
    vector->z = isnan(vector->z) ? 0 : vector->z;
    return ISITL_OK;
}

static isitl_status check_time(const char *name, double time, isitl_error *error)
{
    return time < 0 || time > longest_wait
               ? ITL_FAIL(error, ISITL_ERROR_DATA, "%s %g s cannot be right (expected 0 to %g s)",
                          name, time, longest_wait)
               : ISITL_OK;
}

isitl_status itl_vector_check(const itl_vector *v, isitl_error *error)
{
    const double coordinates[] = {v->from[0], v->from[1], v->to[0], v->to[1], v->z};
    for (size_t i = 0; i < ITL_LENGTH(coordinates); i++)
        if (!(fabs(coordinates[i]) <= ITL_PATH_REACH))
            return ITL_FAIL(error, ISITL_ERROR_DATA,
                            "a coordinate of %g m cannot be right (expected at most %g m from the "
                            "origin): check its unit",
                            coordinates[i], ITL_PATH_REACH);
    if (!isnan(v->power) && v->power != 0)
        ITL_TRY(isitl_setting_check("power", v->power, error));
    if (!isnan(v->speed))
        ITL_TRY(isitl_setting_check("speed", v->speed, error));
    if (!isnan(v->spot))
        ITL_TRY(isitl_setting_check("spot", v->spot, error));
    const bool moves = itl_vector_length(v) > 0;
    if (moves && v->speed < slowest)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "at a speed of %g m/s the vector never ends",
                        v->speed);
    if (moves && v->exposure > 0)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "only a vector of no length may have an exposure");
    ITL_TRY(check_time("delay", v->delay, error));
    return check_time("exposure", v->exposure, error);
}

itl_segment itl_vector_segment(const itl_vector *vector, double start, double absorptance)
{
    double direction[2];
    itl_vector_direction(vector, direction);
    const double speed = itl_vector_length(vector) > 0 ? vector->speed : 0;
    return (itl_segment){.from = {vector->from[0], vector->from[1]},
                         .velocity = {speed * direction[0], speed * direction[1]},
                         .start = start,
                         .end = start + itl_vector_duration(vector),
                         .power = absorptance * vector->power,
                         .variance = itl_square(vector->spot / 4)};
}
