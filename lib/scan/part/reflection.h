/* Recent heat near the part's surfaces.
 *
 * The history gives heat as it would spread in a half-space. An insulated surface turns back what
 * would have crossed it, which for a plane is the heat at the mirror image of the place. Any other
 * surface is given two such images. Of a Gaussian about the place, as wide as the heat there, some
 * lies in the powder. The images are in the two planes that would cut off a piece with the same
 * moments, and their weight is the one that conserves energy. That is exact for one plane, and at
 * the tip of a wedge or a corner.
 */
#ifndef ITL_SCAN_PART_REFLECTION_H
#define ITL_SCAN_PART_REFLECTION_H

#include "runtime/history/stepper.h"
#include "scan/part/outline.h"

enum {
    ITL_SLAB_FACES = 16 /* with room for the widest vector */
};

/* The part under a window, as slabs from the top down. Depths are in the Gaussian's deviations. */
typedef struct {
    int32_t count; /* of slabs; the last goes on for ever, and is the plate if `on_plate` */
    bool on_plate;
    float faces[ITL_SLAB_FACES];        /* the depth of each one's top */
    const float *metal[ITL_SLAB_FACES]; /* the outline's rasters there */
    size_t stride;
    int32_t counts[2];
    float deviation, pixels; /* in metres, and in pixels */
} itl_slabs;

/* Of two Gaussians at one place and different depths, each folded at the top: the share that lies
 * in the powder. The moments are of that part of the first, which must be centred on the top. */
typedef struct {
    float shares[2];
    float first[2];  /* along x and y */
    float second[3]; /* xx and yy, each less the share, and xy */
    float deep;      /* zz, less the share */
} itl_cut;

/* `place` is in pixels. */
typedef void itl_cut_fn(const itl_slabs *slabs, const float place[2], const float depths[2],
                        itl_cut *cut);

typedef struct {
    itl_cut_fn *moments;
    itl_cut_fn *shares; /* and nothing else */
} itl_reflection_kernels;

/* Adds the terms' heat to an arrival's rises, for the outline as it was at layer `top`, or with
 * NULL for a half-space. Returns what the surface's would be in a half-space. */
double itl_add_recent_heat(const isitl_context *context, const itl_part_outline *outline,
                           size_t top, const itl_terms *terms, itl_arrival *arrival);

#endif
