/* An outline: points that cover only the pool, or lie on its surface. No colder points surround
 * them, so the pool is measured from their bounding box and not by interpolation. */
#ifndef ITL_FIELD_POINTS_OUTLINE_H
#define ITL_FIELD_POINTS_OUTLINE_H

#include "field/grid/survey.h"
#include "runtime/pool/extent.h"

typedef struct {
    const isitl_field *field;
    double peak, spacing;
    double origin[3];    /* of pool coordinates, in the host's */
    double mirror;       /* the pool's y at which it is mirrored, or NaN */
    double kept[2][3];   /* the box around the pool's own points, in host coordinates */
    bool has_others;     /* beyond that box */
    const char *surface; /* how the surface was found, in words */
} itl_outline;

/* `*is_outline` is false for a field that should be interpolated at this level. */
isitl_status itl_outline_find(const isitl_field *field, double level, itl_outline *outline,
                              bool *is_outline, isitl_error *error);

/* The box around the points that reach the level. Its width is the greatest below the surface. */
itl_extent itl_outline_extent(const itl_outline *outline, double level);

/* A smooth mean of the points near each of `points`, or NaN where there are none. */
isitl_status itl_outline_sample(const itl_outline *outline, const double *points, int64_t count,
                                double *temperatures, itl_arena *arena, isitl_error *error);

#endif
