/* Sampling predicted isotherms at a simulated field's nodes, to compare the two. */
#ifndef ITL_FIELD_MEASURE_OVERLAY_H
#define ITL_FIELD_MEASURE_OVERLAY_H

#include "field/grid/block.h"
#include "runtime/pool/surfaces.h"

typedef struct {
    float truth, guess; /* simulated (NaN in gas), and predicted, with no clamping */
    float volume;       /* of a node's cell, in any one unit */
    bool guessed_gas, in_box;
} itl_comparison;

typedef struct {
    int32_t first[3], counts[3]; /* the part of the field that is covered */
    itl_comparison *nodes;       /* [z][y][x] */
} itl_overlay;

/* Covers at least both the true coldest level, whose extent is `box`, and the surfaces'. */
isitl_status itl_overlay_build(const isitl_field *field, const itl_block *block,
                               const itl_extent *box, const itl_surfaces *surfaces,
                               itl_overlay *overlay, itl_arena *arena, isitl_error *error);

/* The metal at or above a level. */
typedef struct {
    double truth, guess, both;
} itl_volumes;

itl_volumes itl_overlay_volumes(const itl_overlay *overlay, double level);

#endif
