/* Connected-component labelling: the regions of a grid, or of a cloud, that reach a threshold. */
#ifndef ITL_FIELD_GRID_COMPONENTS_H
#define ITL_FIELD_GRID_COMPONENTS_H

#include "field/field.h"

/* Consecutive nodes of one row. */
typedef struct {
    int32_t first, last, j, k;
    int32_t component; /* the number of its component's first run */
} itl_run;

typedef struct {
    itl_run *runs; /* in the order of the nodes */
    int32_t run_count, count;
    size_t capacity;
} itl_components;

/* Labels the metal nodes from `first` to `last` whose `values` reach the threshold. Nodes that
 * share a face, an edge or a corner are connected. */
isitl_status itl_components_find(const itl_grid *grid, const itl_array *values, double threshold,
                                 const int32_t first[3], const int32_t last[3],
                                 itl_components *found, itl_arena *arena, isitl_error *error);

/* Returns a run of nodes that lies in the pool: the component at the beam or, with no beam
 * position, the largest. One that lies wholly above the `surface` is chosen only if all do. */
isitl_status itl_components_choose(const itl_components *found, const itl_grid *grid,
                                   const itl_placement *placement, double surface, int32_t *run,
                                   itl_arena *arena, isitl_error *error);

/* A point of a cloud or a node of a grid, with the space that it represents. */
typedef struct {
    double at[3], temperature, area;
} itl_sample;

/* For scattered samples: cells large enough to bridge the gaps of their mesh. */
void itl_samples_cell(const itl_sample *samples, size_t count, double cell[3]);

/* Moves the samples of the pool to the front, and sets `*count` to their number. Those in
 * neighbouring cells of this size are connected, and so is a region that is far more sparsely
 * sampled than the pool, since that is the coarse part of a graded mesh. */
isitl_status itl_samples_keep_pool(itl_sample *samples, size_t *count, const double cell[3],
                                   const itl_placement *placement, itl_arena *arena,
                                   isitl_error *error);

#endif
