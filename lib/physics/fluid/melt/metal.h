/* A metal as the fluid solver sees it: its state as a function of its enthalpy. */
#ifndef ITL_PHYSICS_FLUID_METAL_H
#define ITL_PHYSICS_FLUID_METAL_H

#include "runtime/material/material.h"

enum {
    ITL_KNOTS = 12
};

/* A piecewise linear function: the sum of bends[k] max(x - knots[k], 0). Unlike a table, a vector
 * evaluates that form with no gather. */
typedef struct {
    float knots[ITL_KNOTS], bends[ITL_KNOTS];
} itl_linear_spline;

double itl_spline_at(const itl_linear_spline *spline, double x);

/* Enthalpy is for each volume of metal, in J/m^3, from 0 K. */
typedef struct {
    itl_properties given;
    itl_linear_spline temperature;
    itl_linear_spline potential; /* Kirchhoff's: the integral of the conductivity */
    float solidus_enthalpy, liquidus_enthalpy;
    float diffusivity;                          /* the largest */
    float density, conductivity, heat_capacity; /* of the liquid; the last is for each volume */
} itl_metal;

void itl_metal_init(itl_metal *metal, const itl_properties *given);

float itl_metal_enthalpy(const itl_metal *metal, double temperature);

#endif
