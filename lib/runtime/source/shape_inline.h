/* The heat source's shape, and its integral over a box. It is C and C++, and is compiled for the
 * CPU and for the GPU.
 *
 * The source is a sum of columns. Each is a round Gaussian in the plane, and is uniform from the
 * surface down to its own depth. So its integral over a box is a product of three factors, whatever
 * the heading. A row of columns across the track fills a half ellipse, and one broad column may
 * take power that the pool has no use for. */
#ifndef ITL_RUNTIME_SOURCE_SHAPE_INLINE_H
#define ITL_RUNTIME_SOURCE_SHAPE_INLINE_H

#include "runtime/core/numeric.h"

#include <isitl/heat_source.h>

enum {
    ITL_ROW_COLUMNS = 7,
    ITL_MOST_SOURCE_COLUMNS = ITL_ROW_COLUMNS + 1
};

/* In standard deviations. A column has 3e-7 of its power beyond this on each side. */
#define ITL_COLUMN_REACH 5.0

typedef struct {
    double offset; /* to the left of the beam */
    double sigma, depth, power;
} itl_heat_column;

typedef struct {
    itl_heat_column columns[ITL_MOST_SOURCE_COLUMNS];
    int32_t count;
} itl_heat_shape;

/* A shape on its way during one time step. */
typedef struct {
    itl_heat_shape shape;
    double position[3], cosine, sine, travel;
} itl_placed_heat;

/* As isitl_heat_source_power_device takes it. Only the arrays are on the device. */
typedef struct itl_heat_query {
    itl_placed_heat heat;
    isitl_scalar type;
    const void *boxes;
    int64_t count;
    void *powers, *stream;
} itl_heat_query;

/* How many equal copies of a column stand for its travel. At this spacing their sum is even to
 * 1e-3.
 */
ITL_ANYWHERE static inline int32_t itl_column_copies(const itl_placed_heat *heat,
                                                     const itl_heat_column *column)
{
    return 1 + (int32_t)(heat->travel / (1.5 * column->sigma));
}

ITL_ANYWHERE static inline void itl_column_centre(const itl_placed_heat *heat,
                                                  const itl_heat_column *column, int32_t copy,
                                                  int32_t copies, double centre[2])
{
    const double along = heat->travel * (copy + 0.5) / copies;
    centre[0] = heat->position[0] + along * heat->cosine - column->offset * heat->sine;
    centre[1] = heat->position[1] + along * heat->sine + column->offset * heat->cosine;
}

/* The share of a column that lies between two planes across x or y. */
ITL_ANYWHERE static inline double itl_share_across(const itl_heat_column *column, double centre,
                                                   double low, double high)
{
    const double reach = ITL_COLUMN_REACH * column->sigma, scale = M_SQRT1_2 / column->sigma;
    const double from = ITL_MAX(low - centre, -reach), to = ITL_MIN(high - centre, reach);
    return to > from ? (erf(scale * to) - erf(scale * from)) / 2 : 0;
}

/* The same between two heights. */
ITL_ANYWHERE static inline double itl_share_down(const itl_heat_column *column, double surface,
                                                 double low, double high)
{
    const double from = ITL_MAX(low - surface, -column->depth), to = ITL_MIN(high - surface, 0.0);
    return to > from ? (to - from) / column->depth : 0;
}

/* `box` is its low corner and then its high one. NaN if that is not a box. */
ITL_ANYWHERE static inline double itl_power_in_box(const itl_placed_heat *heat, const double box[6])
{
    for (int axis = 0; axis < 3; axis++)
        if (!(box[axis] <= box[3 + axis] && fabs(box[axis]) + fabs(box[3 + axis]) < 1e30))
            return NAN;
    double power = 0;
    for (int32_t i = 0; i < heat->shape.count; i++) {
        const itl_heat_column *column = &heat->shape.columns[i];
        const double down = itl_share_down(column, heat->position[2], box[2], box[5]);
        const int32_t copies = down > 0 ? itl_column_copies(heat, column) : 0;
        const double reach = ITL_COLUMN_REACH * column->sigma;
        for (int32_t copy = 0; copy < copies; copy++) {
            double centre[2];
            itl_column_centre(heat, column, copy, copies, centre);
            if (box[0] < centre[0] + reach && box[3] > centre[0] - reach &&
                box[1] < centre[1] + reach && box[4] > centre[1] - reach)
                power += column->power / copies * down *
                         itl_share_across(column, centre[0], box[0], box[3]) *
                         itl_share_across(column, centre[1], box[1], box[4]);
        }
    }
    return power;
}

#endif
