/* A material's properties, and the one table that describes them. */
#ifndef ITL_RUNTIME_MATERIAL_MATERIAL_H
#define ITL_RUNTIME_MATERIAL_MATERIAL_H

#include "runtime/core/arena.h"
#include "runtime/model/images.h"
#include "runtime/settings/settings.h"

#include <isitl/material.h>

enum {
    ITL_MAX_CURVE_POINTS = 64,
    ITL_PROPERTY_COUNT = ISITL_PROPERTY_SPECTRAL_ABSORPTIVITY + 1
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

/* What decides the melt's optical absorptivity. What is not given is zero. */
typedef struct {
    itl_curve resistivity; /* ohm m */
    double valence;        /* free electrons for each atom */
    itl_curve spectrum;    /* absorptivity; its `temperatures` are wavelengths */
} itl_optical_properties;

typedef struct {
    itl_alloy alloy;
    double absorptivity; /* of a flat surface */
    itl_curve density, specific_heat, conductivity;
    itl_melt_properties melt;
    const char *missing; /* the key of one of those that was not given, or NULL */
    itl_optical_properties optical;
    uint32_t given, estimated; /* a bit for each isitl_property */
} itl_properties;

struct isitl_material {
    itl_arena arena;
    itl_properties properties;
    const char *sources[ITL_PROPERTY_COUNT]; /* or NULL */
};

typedef struct {
    const char *key, *unit;
    double low, high; /* wide enough for any metal: they catch a wrong unit */
    size_t offset;    /* in itl_properties, of a double or an itl_curve */
    enum {
        ITL_CONSTANT,
        ITL_BY_TEMPERATURE,
        ITL_BY_WAVELENGTH
    } form;
    enum {
        ITL_ALWAYS_NEEDED,
        ITL_NEEDED_FOR_FLUID,
        ITL_OPTIONAL
    } need;
} itl_property_info;

/* By isitl_property. */
extern const itl_property_info itl_property_table[ITL_PROPERTY_COUNT];

static inline bool itl_property_given(const itl_properties *properties, isitl_property property)
{
    return properties->given >> property & 1;
}

/* The first that the material has of: melt_absorptivity, a spectral_absorptivity that covers the
 * wavelength, resistivity, and absorptivity. */
isitl_property itl_optical_source(const itl_properties *properties, double wavelength);

/* Fails for a wavelength that the material says nothing about. */
isitl_status itl_check_wavelength(const itl_properties *properties, double wavelength,
                                  isitl_error *error);

/* The optical absorptivity of the flat melt at normal incidence, from that source. The first
 * function takes the resistivity at the liquidus. */
double itl_melt_absorptivity(const itl_properties *properties, double wavelength);
double itl_melt_absorptivity_at(const itl_properties *properties, double wavelength,
                                double temperature);

/* What the fluid solver's rays use at normal incidence on a still surface. */
double itl_traced_absorptivity(const itl_properties *properties, double wavelength);

double itl_curve_at(const itl_curve *curve, double temperature);

/* The mean of a curve between two temperatures, times a second curve unless that is NULL. */
double itl_curve_mean(const itl_curve *curve, const itl_curve *factor, double from, double to);

#endif
