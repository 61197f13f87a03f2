/* Measuring a block: its peak, the extents of its isotherms, and its keyhole. */
#ifndef ITL_FIELD_MEASURE_MEASURE_H
#define ITL_FIELD_MEASURE_MEASURE_H

#include "field/grid/block.h"
#include "runtime/pool/extent.h"

typedef struct {
    const itl_block *block;
    double peak, peak_at[3];
    float *surface;          /* log T in the plane z = 0, at each column of nodes */
    int32_t *hottest_in_row; /* the hottest metal node, or -1 */
} itl_measurement;

/* Builds the field's block, as itl_block_build does, and prepares to measure it. */
isitl_status itl_measure_field(const isitl_field *field, const double *levels, int32_t count,
                               itl_block *block, itl_measurement *measurement, itl_arena *arena,
                               isitl_error *error);

/* The box around an isotherm. It is all zero for a level above the peak. */
itl_extent itl_measure_extent(const itl_measurement *measurement, double level);

/* The depth of the deepest gas that is open to the top. */
isitl_status itl_keyhole_depth(const itl_block *block, double *depth, itl_arena *arena,
                               isitl_error *error);

#endif
