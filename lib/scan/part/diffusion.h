/* Conduction on the part's grid.
 *
 * While a layer is scanned the grid takes explicit steps, and the powder insulates. A long wait,
 * such as a recoating, is one step: the exponential of the operator, as a Chebyshev series. Its
 * cost goes as the root of the time. The powder then takes up its heat. The plate's underside stays
 * at the plate's temperature, and no other boundary loses heat.
 */
#ifndef ITL_SCAN_PART_DIFFUSION_H
#define ITL_SCAN_PART_DIFFUSION_H

#include "scan/part/grid.h"

enum {
    ITL_CONDUCTIVITY_POINTS = 64
};

/* The finite volumes' operator, by cell: conductances toward +x, +y and below, in W/K. */
typedef struct {
    size_t size, strides[3];
    float *links[3], *inverse_capacities;
} itl_stencil;

typedef struct {
    /* An explicit step of `dt`, from `now` to `next`. */
    void (*step)(const itl_stencil *stencil, float dt, const float *now, float *next);
    /* Replaces `other` by twice that step less itself, and adds `weight` times it to `sum`. */
    void (*recur)(const itl_stencil *stencil, float dt, const float *now, float *other,
                  float weight, float *sum);
} itl_diffusion_kernels;

typedef struct {
    double conductivity, heat_capacity, powder_conductivity;
    /* For waits: the metal's conductivity at multiples of `interval` above the plate. */
    float conductivities[ITL_CONDUCTIVITY_POINTS], interval;
} itl_conductors;

typedef struct {
    itl_part_grid *grid;
    itl_conductors conductors;
    const itl_diffusion_kernels *kernels;
    itl_stencil stencil;
    bool is_for_scanning; /* the stencil is, and is of the grid's present shape */
    double dt;            /* of an explicit step */
    float *earlier;       /* the rises before the last step; scratch in a wait */
    float *scratch, *powder;
    double scanned; /* the time in explicit steps since the last wait */
    double lost;    /* the energy that has left through the plate */
} itl_diffusion;

double itl_explicit_step(double cell, double diffusivity);

/* The number of terms, each about as costly as an explicit step, in a wait of this many of those.
 */
double itl_wait_terms(double steps);

/* The caller sets the grid and the conductors. */
isitl_status itl_diffusion_init(itl_diffusion *diffusion, itl_arena *arena, isitl_error *error);

void itl_diffusion_step(itl_diffusion *diffusion);

/* For at least a few dozen explicit steps. */
void itl_diffusion_wait(itl_diffusion *diffusion, double duration);

/* The energy in the metal and the powder. */
double itl_diffusion_energy(const itl_diffusion *diffusion);

#endif
