/* A metal as the fluid solver sees it: its state as a function of its heat, and its vapour. */
#ifndef ITL_PHYSICS_FLUID_METAL_H
#define ITL_PHYSICS_FLUID_METAL_H

#include "runtime/material/material.h"

enum {
    ITL_HEAT_STEPS = 4096
};

/* Heat is enthalpy for each volume of metal, in J/m^3. */
typedef struct {
    itl_properties given;
    float steps_per_heat;
    float temperatures[ITL_HEAT_STEPS + 1];
    float potentials[ITL_HEAT_STEPS + 1];       /* Kirchhoff's: the integral of the conductivity */
    float solid_heat, liquid_heat;              /* at the solidus and the liquidus */
    float diffusivity;                          /* the largest */
    float density, conductivity, heat_capacity; /* of the liquid; the last is for each volume */
} itl_metal;

void itl_metal_init(itl_metal *metal, const itl_properties *given);

/* Either table, which goes on in a straight line beyond its end. */
static inline float itl_metal_lookup(const itl_metal *metal, const float *table, float heat)
{
    const float place = heat * metal->steps_per_heat;
    const int32_t step = place > 0 ? (int32_t)ITL_MIN(place, ITL_HEAT_STEPS - 1) : 0;
    return table[step] + (table[step + 1] - table[step]) * (place - (float)step);
}

float itl_metal_heat(const itl_metal *metal, double temperature);

/* A free surface in balance with the light that it absorbs. */
typedef struct {
    float temperature;
    float pressure;    /* of the recoil */
    float evaporation; /* kg/(m^2 s) */
    float loss;        /* by evaporation, radiation and convection, in W/m^2 */
} itl_skin;

/* Heat goes from the surface to metal at `below` through a conductance, in W/(m^2 K). That grows by
 * `thinning` for each m/s at which the recoil drives the melt away. */
itl_skin itl_metal_skin(const itl_metal *metal, float absorbed, float below, float conductance,
                        float thinning, float ambient);

/* In N/m. */
float itl_metal_tension(const itl_metal *metal, float temperature);

#endif
