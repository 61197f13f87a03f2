/* The fluid solver's passes over blocks, which are compiled once for each vector variant. */
#ifndef ITL_PHYSICS_FLUID_KERNELS_H
#define ITL_PHYSICS_FLUID_KERNELS_H

#include "physics/fluid/melt.h"

typedef struct {
    const itl_melt *melt;
    const int32_t *first, *end; /* blocks */
    int axis;
    float a, b; /* as each kernel says */
} itl_pass;

/* Returns its share of a sum, unless it says otherwise. */
typedef double (*itl_kernel)(const itl_pass *pass);

typedef struct {
    itl_kernel classify, expose, release, receive, find_potential, conduct;
} itl_transport_kernels;

typedef struct {
    itl_kernel advect, open_faces, diffuse, assemble, start, multiply, descend, turn, correct,
        extend, extend_again, find_fastest;
} itl_flow_kernels;

const itl_transport_kernels *itl_transport_kernels_of(const itl_melt *m);
const itl_flow_kernels *itl_flow_kernels_of(const itl_melt *m);

/* On the context's threads, with the same result on any number of them. */
double itl_melt_pass(const itl_melt *m, itl_blocks blocks, itl_kernel kernel, int axis, double a,
                     double b);

#define ITL_EACH_VECTOR(i, pass)                                             \
    for (const int32_t *block = (pass)->first; block < (pass)->end; block++) \
        for (ptrdiff_t i = *block, stop = (i) + ITL_BLOCK; (i) < stop; (i) += LANES)

#endif
