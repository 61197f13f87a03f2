/* A material's contents. */
#ifndef ITL_RUNTIME_MATERIAL_MATERIAL_H
#define ITL_RUNTIME_MATERIAL_MATERIAL_H

#include "runtime/core/arena.h"
#include "runtime/model/images.h"

#include <isitl/material.h>

enum {
    ITL_MAX_CURVE_POINTS = 64
};

/* A property against temperature: linear between its points, and constant beyond them. */
typedef struct {
    int32_t count;
    double temperatures[ITL_MAX_CURVE_POINTS], values[ITL_MAX_CURVE_POINTS];
} itl_curve;

/* What the fluid solver needs besides. */
typedef struct {
    double fusion, vaporisation; /* J/kg */
    double boiling, molar_mass, viscosity;
    double tension, tension_slope; /* at the liquidus */
    double absorptivity;           /* of the melt, at normal incidence */
    double accommodation;          /* multiplies the vapour's recoil and its flux */
} itl_melt_properties;

typedef struct {
    itl_alloy alloy;
    double absorptivity; /* of a flat surface */
    itl_curve density, specific_heat, conductivity;
    itl_melt_properties melt;
    const char *missing; /* the key of one of those that was not given, or NULL */
} itl_properties;

struct isitl_material {
    itl_arena arena;
    itl_properties properties;
};

double itl_curve_at(const itl_curve *curve, double temperature);

/* The mean of a curve between two temperatures, times a second curve unless that is NULL. */
double itl_curve_mean(const itl_curve *curve, const itl_curve *factor, double from, double to);

#endif
