/* The part's shape near its top, as rasters of the share of each pixel that is metal.
 *
 * A layer's metal is what its tracks cover. For each of the last layers, and at each of a few
 * resolutions, the outline keeps the height of metal in every column from the plate up to that
 * layer. The metal in any slab is then the difference of two rasters.
 */
#ifndef ITL_SCAN_PART_OUTLINE_H
#define ITL_SCAN_PART_OUTLINE_H

#include "runtime/core/arena.h"
#include "runtime/history/vector.h"

enum {
    ITL_OUTLINE_LEVELS = 4, /* each with pixels twice as wide as the last */
    ITL_WINDOW = 16,        /* pixels across what is read around a place; also a raster's border */
    ITL_KEPT_LAYERS = 64,
    ITL_COVERS = 3
};

/* A level serves Gaussians whose deviation is up to this many of its pixels. */
constexpr double itl_widest_in_pixels = 2.5;

typedef struct {
    double pixel;
    int32_t counts[2];
    size_t stride, size; /* with the border */
    size_t kept;         /* layers */
    float *metal;        /* [layer % kept][size] */
} itl_outline_level;

typedef struct {
    double origin[2];
    int32_t level_count;
    itl_outline_level levels[ITL_OUTLINE_LEVELS];
    size_t top;                      /* the number of layers; layer 0 is the plate's surface */
    double heights[ITL_KEPT_LAYERS]; /* by layer, as `metal` is */
    float *covers[ITL_COVERS];       /* of the top layer and those under it, with no border */
    float *coarser;                  /* scratch */
} itl_part_outline;

/* The coarsest level has `counts` pixels of size `cell`. The caller sets the origin and the number
 * of levels. `thickness` is that of a usual layer. */
isitl_status itl_outline_init(itl_part_outline *outline, const int32_t counts[2], double cell,
                              double plate_z, double thickness, itl_arena *arena,
                              isitl_error *error);

/* Adds a layer, which reaches down to the last. Meanwhile other threads may read the outline as it
 * was with one layer fewer. `hatch` is the layer's usual spacing, or 0. */
void itl_outline_add(itl_part_outline *outline, const itl_segment *segments, size_t count,
                     double hatch, double z);

static inline double itl_outline_height(const itl_part_outline *outline, size_t layer)
{
    return outline->heights[layer % ITL_KEPT_LAYERS];
}

/* At the first pixel inside the border. */
static inline float *itl_outline_metal(const itl_outline_level *level, size_t layer)
{
    return level->metal + layer % level->kept * level->size + ITL_WINDOW * (level->stride + 1);
}

#endif
