/* The fluid solver's passes over blocks, which are compiled once for each vector variant. */
#ifndef ITL_PHYSICS_FLUID_KERNELS_KERNELS_H
#define ITL_PHYSICS_FLUID_KERNELS_KERNELS_H

#include "physics/fluid/melt/melt.h"

/* What a pass may be told. Each kernel names those that it reads. */
typedef struct {
    float dt;
    int sweep, axis;    /* of transport */
    float alpha, beta;  /* of conjugate gradients */
    float defect_share; /* of the loose volume defect, for each flowing cell */
    itl_irradiation beam;
} itl_pass_arguments;

typedef struct {
    const itl_melt *melt;
    const itl_block_place *first, *end;
    itl_pass_arguments given;
} itl_pass;

/* What a pass adds up over its blocks. */
typedef struct {
    double sums[4];
    float largest;
} itl_pass_result;

typedef itl_pass_result (*itl_pass_kernel)(const itl_pass *pass);

typedef struct {
    itl_pass_kernel find_fluxes, apply_fluxes, find_potential, conduct;
} itl_transport_kernels;

typedef struct {
    itl_pass_kernel find_shape; /* sums the molten cells, and the change in their defects */
} itl_shape_kernels;

typedef struct {
    itl_pass_kernel balance; /* sums the enthalpy absorbed and lost, and the volume evaporated */
    itl_pass_kernel apply_balance;
} itl_exchange_kernels;

typedef struct {
    itl_pass_kernel predict, assemble;
    itl_pass_kernel apply_laplacian; /* sums z.r and z.Az, for the preconditioned residual z */
    itl_pass_kernel update_pressure;
    itl_pass_kernel project; /* finds the largest speed, and sums to NaN if any is that */
    itl_pass_kernel extend, extend_again;
} itl_flow_kernels;

#endif
