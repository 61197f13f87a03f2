/* The fluid solver's state: metal under a void, on a staggered grid of cubes, for y above 0.
 *
 * A cell that is at least half metal is full, and has a pressure. A velocity belongs to its cell's
 * low face. Flow is computed only in the active blocks, which are runs of cells along x in and
 * beside the melt. Outside them every array is zero but the volume and the heat.
 */
#ifndef ITL_PHYSICS_FLUID_MELT_H
#define ITL_PHYSICS_FLUID_MELT_H

#include "physics/fluid/metal.h"

enum {
    ITL_GHOSTS = 4,  /* layers on each side: empty, or at y = 0 the mirror image */
    ITL_BLOCK = 16,  /* the widest vector */
    ITL_CARRIED = 9, /* arrays that last from step to step */
    ITL_ARRAYS = 34
};

/* A full cell with void beside it. */
typedef struct {
    int32_t cell;
    int32_t outward;        /* the step to the void that it most faces */
    float normal[3], area;  /* out of the metal; in cells */
    float curvature;        /* in cells, and positive on a drop */
    float smooth_curvature; /* halfway to the mean around it, which calms false currents */
    float absorbed;         /* W */
    float tension, pull[3]; /* and its gradient along the surface, for each cell */
    itl_skin skin;
} itl_patch;

typedef struct {
    int32_t *starts, count;
} itl_blocks;

/* In cells, and in cells times J/m^3. */
typedef struct {
    double volume, heat;
} itl_amount;

typedef struct {
    itl_arena arena; /* of all that the window's size decides */
    const itl_metal *metal;
    double cell;
    float ambient;
    bool channel; /* the far side is a mirror too */

    int32_t counts[3], first[3]; /* ghosts included; the first cell's place from the origin */
    ptrdiff_t strides[3], size;
    union {
        struct {
            float *volume, *heat; /* the metal's share of the cell, and the metal's own heat */
            float *velocity[3], *pressure;
            float *owed; /* volume that was clipped or rounded away, for the pressure to restore */
            float *full,
                *liquid;    /* 1 or 0, and the molten share; as they were when the step began */
            float *exposed; /* 1 for a patch, and -1 for a stray with no full cell near it */
            float *old_heat, *leaving[2], *carried[2]; /* through the low and the high face */
            float *trial[3], *mobility[3], *grip[3], *known[3]; /* of faces; see flow_simd.c */
            float *links[3], *diagonal, *residual, *search, *product;
        };
        float *arrays[ITL_ARRAYS];
    };
    float *potential;
    int32_t *patch_numbers;                /* from 1, or 0 */
    uint8_t *marks, *found;                /* of each block */
    itl_blocks all, active, wet, mirrored; /* wet ones hold melt */
    itl_patch *patches;
    size_t patch_count, patch_capacity;

    float fastest; /* of any face that moves metal */
    double molten; /* in cells */
    double last_step;
    int64_t steps, iterations;
    itl_amount added, lost; /* with the window, and as vapour, spatter and radiation */
    double absorbed;        /* as an amount's heat */
} itl_melt;

static inline ptrdiff_t itl_melt_index(const itl_melt *m, int32_t i, int32_t j, int32_t k)
{
    return i + j * m->strides[1] + k * m->strides[2];
}

static inline bool itl_melt_is_image(const itl_melt *m, ptrdiff_t cell)
{
    return (uint32_t)cell % (uint32_t)m->strides[2] < ITL_GHOSTS * m->strides[1];
}

/* ---- window.c ---- */

/* Gives the melt a new window of these cells, ghosts apart, whose length is rounded up. `fill` sets
 * every cell's volume and heat, and then what the old window shares with it is copied in. */
typedef void (*itl_fill_fn)(itl_melt *m, const void *user);
isitl_status itl_melt_move(itl_melt *m, const int32_t low[3], const int32_t high[3],
                           itl_fill_fn fill, const void *user, isitl_error *error);

itl_amount itl_melt_total(const itl_melt *m);

/* ---- blocks.c ---- */

/* Finds the active blocks anew, from melt that is in those of now or, with `anywhere`, in any. */
void itl_melt_activate(itl_melt *m, bool anywhere);

/* Renews the mirror image of the active blocks. `crossing` is for the velocity along y. */
void itl_melt_mirror(const itl_melt *m, float *array, bool crossing);

/* ---- surface.c ---- */

/* Lets strays fall, activates and classifies the cells, and finds the patches and their shape. */
isitl_status itl_melt_find_surface(itl_melt *m, bool anywhere, isitl_error *error);

/* ---- exchange.c ---- */

/* Balances each patch with what it has absorbed, and moves the heat and the vapour. The beam's
 * speed and radius tell how thin the hot layer is. */
void itl_melt_exchange(itl_melt *m, double speed, double radius, double dt);

/* Conducts for a time, which is at most the second's. */
void itl_melt_conduct(itl_melt *m, double dt);
double itl_melt_conduction_limit(const itl_melt *m);

/* ---- flow.c ---- */

/* The longest step that is stable. */
double itl_melt_flow_limit(const itl_melt *m);

/* Moves the metal, its heat and its momentum. */
void itl_melt_transport(itl_melt *m, double dt);

/* Applies the forces, and projects. Fails if no pressure is found. */
isitl_status itl_melt_accelerate(itl_melt *m, double dt, isitl_error *error);

#endif
