/* Wide convolutions by Winograd's minimal filtering.
 *
 * A tile of 7x7 pixels and a kernel are each evaluated at 49 pairs of points, multiplied there and
 * interpolated back. For a 5x5 kernel that gives 3x3 outputs with 49 products in place of 225.
 */
#ifndef ITL_RUNTIME_NN_WINOGRAD_H
#define ITL_RUNTIME_NN_WINOGRAD_H

#include "runtime/backend/backend.h"
#include "runtime/core/arena.h"
#include "runtime/nn/network.h"

enum {
    ITL_TILE_POINTS = ISITL_MAX_TILE * ISITL_MAX_TILE
};

typedef enum {
    ITL_TILE_INPUT,
    ITL_TILE_KERNEL,
    ITL_TILE_OUTPUT,
    ITL_TILE_ROLES
} itl_tile_role;

typedef struct {
    const isitl_backend *backend;
    int32_t kernel, step, padding; /* `step` outputs come from each tile */
    int32_t rows, columns, group;  /* tiles in an image, and images at once */
    itl_shape shapes[ITL_TILE_ROLES];
    /* From pixels to points, and for the output from points to pixels. */
    float matrices[ITL_TILE_ROLES][ITL_TILE_POINTS];
    /* [point][tile][channel], and for the kernel [point][input][output]. */
    float *points[ITL_TILE_ROLES];
    float *canvas;         /* one image, padded to whole tiles */
    const float *prepared; /* the weights that the kernel's points come from, or NULL */
} itl_winograd;

/* Whether the layer is one that this computes, and large enough to gain. */
bool itl_winograd_suits(const itl_network *network, const itl_layer *layer);

/* How many of `capacity` images it takes at once. */
int32_t itl_winograd_group(const itl_layer *layer, int32_t capacity);

/* The backend is borrowed. */
isitl_status itl_winograd_init(itl_winograd *w, const isitl_backend *backend,
                               const itl_network *network, const itl_layer *layer, int32_t capacity,
                               itl_arena *arena, isitl_error *error);

/* The sums of up to `group` images, with no bias. The weights are transformed only if they lie
 * elsewhere than last time, so clear `prepared` after changing them. */
void itl_winograd_forward(itl_winograd *w, const float *weights, const float *input, int32_t count,
                          float *output);

#endif
