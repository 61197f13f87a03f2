/* A block: the part of a field around its pool, ready to be sampled anywhere.
 *
 * It holds log T, which is far smoother than T, with symmetry planes unfolded and with gas at the
 * temperature of the nearest metal. Its axes are the host's, moved to the pool's origin. Points
 * passed to these functions are in pool coordinates.
 */
#ifndef ITL_FIELD_GRID_BLOCK_H
#define ITL_FIELD_GRID_BLOCK_H

#include "field/grid/survey.h"

typedef struct itl_rank_part itl_rank_part;

typedef struct {
    const isitl_field *field;
    const itl_rank_part *part; /* if the field is one rank's part; the block then has no nodes */
    bool has_gas;
    int32_t counts[3];
    double *axes[3];
    float (*factors[3])[4]; /* of the Lagrange cubic that starts at each node */
    double cell[3];         /* the smallest along each axis */
    float *log_temperature;
    float *metal;        /* NULL without a metal fraction */
    double origin[3];    /* in host coordinates */
    double cosine, sine; /* of the heading */
    double ceiling;      /* the top of the data */
    const char *surface; /* how the surface was found, in words */
    int32_t other_regions;
} itl_block;

/* A block with no nodes, which only places the pool in the host's coordinates. */
static inline itl_block itl_block_without_nodes(const isitl_field *field,
                                                const itl_grid_survey *survey)
{
    return (itl_block){.field = field,
                       .origin = {survey->origin[0], survey->origin[1], survey->origin[2]},
                       .cosine = cos(field->placement.heading),
                       .sine = sin(field->placement.heading),
                       .ceiling = survey->ceiling - survey->origin[2],
                       .surface = survey->surface,
                       .other_regions = survey->other_regions};
}

/* Removes other hot regions (isolate.h), and crops the field around the first of `levels`, or
 * around its peak if that is colder. Fails if the edge of the data cuts that level. Scattered
 * points are interpolated exactly only near the levels. */
isitl_status itl_block_build(const isitl_field *field, const double *levels, int32_t count,
                             itl_block *block, itl_arena *arena, isitl_error *error);

/* A block for a camera's view from above. It also holds all that is within `reach` of the beam,
 * spatter has become gas, and the edge of the data may cut the solidus. `pool` is the same block
 * with other hot regions removed. */
isitl_status itl_block_build_around(const isitl_field *field, double solidus, double reach,
                                    itl_block *block, itl_block *pool, itl_arena *arena,
                                    isitl_error *error);

/* A block for pictures. It holds what is above half of the first level, cut off or not, and
 * connected to the pool or not. */
isitl_status itl_block_build_wide(const isitl_field *field, const double *levels, int32_t count,
                                  itl_block *block, itl_arena *arena, isitl_error *error);

/* Flood fill. With `gas` it marks the gas that is open to the top, and otherwise the metal that is
 * joined to the bottom. */
isitl_status itl_block_flood(const itl_block *block, bool gas, bool **reached, itl_arena *arena,
                             isitl_error *error);

/* Surveys a field without building a block. Hot regions other than the pool at `solidus` are
 * removed first; with a solidus of 0, only spatter is. */
isitl_status itl_field_survey(const isitl_field *field, double solidus, itl_grid_survey *survey,
                              itl_arena *arena, isitl_error *error);

static inline size_t itl_block_index(const itl_block *block, int32_t i, int32_t j, int32_t k)
{
    return ((size_t)k * block->counts[1] + j) * block->counts[0] + i;
}

static inline bool itl_block_is_gas(const itl_block *block, size_t index)
{
    return block->metal && block->metal[index] < 0.5f;
}

/* Rotates from the block's axes to pool coordinates, or back if `direction` is -1. */
static inline void itl_block_turn(const itl_block *block, int direction, const double from[3],
                                  double to[3])
{
    const double x = from[0], y = from[1], sine = direction * block->sine;
    to[0] = block->cosine * x + sine * y;
    to[1] = block->cosine * y - sine * x;
    to[2] = from[2];
}

static inline void itl_block_node(const itl_block *block, int32_t i, int32_t j, int32_t k,
                                  double point[3])
{
    itl_block_turn(block, 1, (double[]){block->axes[0][i], block->axes[1][j], block->axes[2][k]},
                   point);
}

/* Whether a point lies within the block's nodes, or this many cells beyond them. */
bool itl_block_holds(const itl_block *block, const double point[3], double cells);

/* The tricubic interpolant of log T. Outside the block it is the value at the nearest face. */
double itl_block_sample(const itl_block *block, const double point[3]);

/* The trilinear metal fraction, which is 1 without any. */
double itl_block_metal(const itl_block *block, const double point[3]);

/* Casts a ray, and gives the distance, in multiples of `direction`, at which it last crosses each
 * of the rising levels, which are given as logarithms. It is 0 for a level that the ray never
 * meets. For a part of a field, this and the height below are one rank's results, and the caller
 * takes their maximum over the ranks. */
void itl_block_cast(const itl_block *block, const double origin[3], const double direction[3],
                    const double *log_levels, int32_t count, double *distances);

/* The height of the metal's free surface: its highest crossing of 0.5 in a column. */
double itl_block_height(const itl_block *block, double x, double y);

#endif
