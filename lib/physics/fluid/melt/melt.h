/* The fluid solver's state: metal under a void, on a staggered grid, for y above 0.
 *
 * A cell that is at least half metal is full, and has a pressure. A velocity belongs to its cell's
 * low face. Cells are cubes in the core of the window, which holds the melt. Beside and below the
 * core, where heat only conducts, they grow wider with each row.
 *
 * Work is done in blocks, which are runs of cells along x. Flow is computed only in the active
 * blocks, in and beside the melt. Outside them every array of the flow is zero.
 */
#ifndef ITL_PHYSICS_FLUID_MELT_H
#define ITL_PHYSICS_FLUID_MELT_H

#include "physics/fluid/melt/metal.h"
#include "runtime/core/team.h"

enum {
    ITL_GHOSTS = 4, /* layers on each side: empty, or at y = 0 the mirror image */
    ITL_BLOCK = 16, /* the widest vector */

    /* The three groups of arrays in itl_cells. */
    ITL_STATE_ARRAYS = 10,
    ITL_FLOW_ARRAYS = 8,
    ITL_SURFACE_ARRAYS = 19
};

/* In m/s, before the projection. Only spray goes faster, and it would set the length of every step.
 */
#define ITL_SPEED_LIMIT 15.0f

/* Marks solid in the mobility and in the velocity, where 0 is void. It is too small to count. */
#define ITL_SOLID 1e-12f

typedef struct {
    ptrdiff_t strides[3]; /* x is the fastest, and y the slowest */
    union {
        struct {
            float *volume;   /* the metal's share of the cell */
            float *enthalpy; /* of the metal itself */
            float *peak;     /* the highest enthalpy so far */
            float *velocity[3];
            float *pressure; /* over the density and the cell: an acceleration */
            float
                *volume_defect; /* what was clipped or rounded away, for the pressure to restore */
            float *mobility;    /* what Darcy's damping leaves of a velocity in one step */
            float *potential;   /* Kirchhoff's */

            union {
                float *trial[3]; /* the velocity before its projection */
                struct {         /* and afterwards, for transport */
                    float *volume_flux, *enthalpy_flux, *first_enthalpy;
                };
            };
            float *diagonal; /* of the pressure's equations */
            /* The vectors of conjugate gradients. */
            float *residual, *product, *search, *search_product;

            /* A surface cell is a full one with void beside it. */
            float *normal[3]; /* out of the metal */
            float *area;      /* of a surface cell, in cells; or ITL_BURIED */
            float *outward;   /* the void that it most faces: the axis, from 1, with a sign */
            float *curvature; /* in cells, and positive on a drop */
            float *tension;   /* of a molten surface cell, and 0 in any other */
            float *absorbed;  /* W, from the rays that were just traced */
            float *roughness; /* from 0 on a still surface toward 1 on one that boils hard */
            float *surface_pressure; /* of the recoil and the tension, scaled as `pressure` */
            float *heating, *own_heating, *inner_heating; /* see exchange_simd.c */
            float *marangoni[3]; /* the acceleration of both faces along each axis */
            float *extended[3];  /* the velocity one face into the void */
        };
        float *arrays[ITL_STATE_ARRAYS + ITL_FLOW_ARRAYS + ITL_SURFACE_ARRAYS];
    };
} itl_cells;

/* The area of a cell that is not quite whole but has no void near it. */
#define ITL_BURIED (-1.0f)

typedef struct {
    int32_t start;
    int32_t image; /* the step to its mirror image among the ghosts, or 0 if it has none */
    int16_t row, layer;
    bool near_surface; /* within two cells of gas */
} itl_block_place;

typedef struct {
    itl_block_place *items;
    int32_t count;
} itl_blocks;

/* What a block holds. The first and the last cells say which blocks beside it are near that. */
enum {
    ITL_HAS_MELT = 1,
    ITL_HAS_GAS = 2,
    ITL_MELT_AT_START = 4,
    ITL_GAS_AT_START = 8,
    ITL_MELT_AT_END = 16,
    ITL_GAS_AT_END = 32,
    ITL_HAS_METAL = 64
};

/* In cells, and in cells times J/m^3. */
typedef struct {
    double volume, enthalpy;
} itl_amount;

/* A window, in cells from the origin. Its core goes from `low` up to `high`. */
typedef struct {
    int32_t low[3], high[3];
    int32_t wide_rows; /* beyond the core's side, and as many below its floor */
} itl_window_bounds;

typedef struct {
    itl_arena arena;   /* of what is made anew when the window moves */
    itl_arena scratch; /* of the flow's and the surface's arrays, which are kept if they fit */
    const itl_metal *metal;
    double cell;
    float ambient;
    float ambient_enthalpy; /* set with the window */
    bool channel;           /* the far side is a mirror too */
    itl_team *team;         /* while steps are being taken on several threads */

    itl_window_bounds window;
    int32_t counts[3], first[3]; /* with ghosts; a core cell's place is `first` plus its index */
    ptrdiff_t size, capacity;
    double *faces[3];            /* the place of each index's low face, in cells; not along x */
    float (*conductances[3])[2]; /* to the row before and the row after, 1 in the core; likewise */
    itl_cells cells;

    uint8_t *contents, *roles, *dilated[2], *isolated; /* of each block */
    itl_blocks all, active, wet, surface;              /* wet ones hold melt */

    float *vapour_pressures, *vapour_shears; /* in each layer of a keyhole, in Pa */
    float strongest_recoil;                  /* in Pa, as of the last step */
    float fastest;                           /* of any face that moves metal */
    double loose_defect;                     /* volume defect that is in no cell */
    double molten;                           /* in cells */
    int64_t steps, iterations;
    itl_amount added, lost; /* with the window, and as vapour, spatter and radiation */
    double absorbed;        /* as an amount's enthalpy */
} itl_melt;

static inline ptrdiff_t itl_melt_index(const itl_melt *m, int32_t i, int32_t j, int32_t k)
{
    return i + j * m->cells.strides[1] + k * m->cells.strides[2];
}

/* The indices of the core along an axis, from the first up to the end. */
static inline int32_t itl_core_first(const itl_melt *m, int axis)
{
    return m->window.low[axis] - m->first[axis];
}

static inline int32_t itl_core_end(const itl_melt *m, int axis)
{
    return m->window.high[axis] - m->first[axis];
}

/* ---- window.c ---- */

/* Gives the melt a new window, whose length is rounded up. `fill` sets every cell's volume and
 * enthalpy, and then what the old window shares with it is copied in. */
typedef void (*itl_fill_fn)(itl_melt *m, const void *user);
isitl_status itl_melt_move(itl_melt *m, itl_window_bounds window, itl_fill_fn fill,
                           const void *user, isitl_error *error);

void itl_melt_free(itl_melt *m);

itl_amount itl_melt_total(const itl_melt *m);

/* ---- blocks.c ---- */

itl_block_place itl_melt_block(const itl_melt *m, int32_t i, int32_t j, int32_t k);

/* Lists the active, wet and surface blocks anew, from their `contents`. */
void itl_melt_activate(itl_melt *m);

/* Zeroes the flow's and the surface's arrays. The state stays. */
void itl_melt_clear_scratch(itl_melt *m);

/* ---- spatter.c ---- */

/* Lets isolated cells fall, and removes melt that is about to leave the window. */
void itl_melt_settle(itl_melt *m);

/* ---- vapour.c ---- */

/* From the recoil, which the surface's balance leaves in `surface_pressure`. */
void itl_melt_find_vapour_forces(itl_melt *m);

/* ---- step.c: the parts of a step, in their order ---- */

/* The longest step that is stable, for the flow and for conduction. */
double itl_melt_flow_limit(const itl_melt *m);
double itl_melt_conduction_limit(const itl_melt *m);

/* Activates and classifies the cells for a step of `dt`, and finds the surface's shape. */
void itl_melt_find_surface(itl_melt *m, double dt);

/* What the surface's energy balance needs of the beam. */
typedef struct {
    double position;      /* along x */
    double speed, radius; /* which tell how thin the hot layer is */
} itl_irradiation;

/* Balances the surface's energy, heats the metal under it, and finds the forces on it. */
void itl_melt_exchange(itl_melt *m, itl_irradiation beam, double dt);

/* Applies the forces, and projects. Fails if no pressure is found. */
isitl_status itl_melt_accelerate(itl_melt *m, double dt, isitl_error *error);

/* Moves the metal and its enthalpy. */
void itl_melt_transport(itl_melt *m, double dt);

/* Advances heat conduction by `dt`, which must not exceed its limit. This also finds the `contents`
 * of every block, so it must follow a move of the window, if only with a `dt` of 0. */
void itl_melt_conduct(itl_melt *m, double dt);

#endif
