/* A batch of steps, with all that is needed to find their pools in any order. */
#ifndef ITL_SCAN_BATCH_H
#define ITL_SCAN_BATCH_H

#include "scan/part/part.h"
#include "scan/sections.h"

enum {
    ITL_STRETCH_STEPS = 64
};

/* Successive steps of one pass, during which the history stays the same. */
typedef struct {
    itl_pass pass;
    size_t vector;
    double bottom; /* from itl_pass_bottom */
    int64_t first_step;
    size_t first_row, row_count;
    size_t first_byte, byte_count; /* of the packed history */
} itl_stretch;

/* All of its steps are in one layer. */
typedef struct {
    size_t layer, outline_top;
    double temperature; /* of the layer, if this batch starts it, and otherwise NaN */
    itl_stretch *stretches;
    double (*old_rises)[2], (*results)[ITL_STEP_RESULTS]; /* by row */
    char *bytes;
    size_t stretch_count, row_count, byte_count;
    size_t most_stretches, most_rows, most_bytes;
} itl_step_batch;

/* Where the filling of batches has come to. */
typedef struct {
    const itl_timeline *timeline;
    itl_part *part;
    size_t layer, vector, end_vector;
    itl_pass pass; /* of that vector, if `step` is not 0 */
    int64_t step;
} itl_cursor;

/* What one thread needs to find pools. With a model, only the history and the terms are used. */
typedef struct {
    itl_sections sections;
    itl_pool_curve curve;
} itl_pool_finder;

isitl_status itl_step_batch_init(itl_step_batch *batch, size_t rows, itl_arena *arena,
                                 isitl_error *error);

/* Moves the stepper and the part on. Layers before the chosen ones leave the batch empty. */
isitl_status itl_step_batch_fill(itl_step_batch *batch, itl_cursor *cursor, isitl_error *error);

isitl_status itl_pool_finder_init(itl_pool_finder *finder, const isitl_stepper *stepper,
                                  itl_arena *arena, isitl_error *error);

/* Sets a stretch's results. It may run while the next batch is being filled. */
isitl_status itl_find_pools(itl_pool_finder *finder, const itl_timeline *timeline,
                            const itl_part *part, const itl_step_batch *batch,
                            const itl_stretch *stretch, isitl_error *error);

#endif
