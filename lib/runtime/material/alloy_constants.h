/* Reducing a material to what the model of all alloys needs. */
#ifndef ITL_RUNTIME_MATERIAL_ALLOY_CONSTANTS_H
#define ITL_RUNTIME_MATERIAL_ALLOY_CONSTANTS_H

#include "runtime/material/material.h"
#include "runtime/model/any_alloy.h"

/* What training must have covered: the material's groups, and then its two lengths. */
enum {
    ITL_ALLOY_TRAITS = ITL_MATERIAL_GROUPS + 2
};

/* Each trait in the keys of a material file, for messages. */
extern const char *const itl_trait_names[ITL_ALLOY_TRAITS];

/* The material must have all that the fluid solver needs. */
itl_alloy_constants itl_alloy_constants_of(const itl_properties *properties, double wavelength);

/* A material with only the mean properties of the solid, which is enough for linear conduction. */
isitl_status itl_material_of_solid(const isitl_context *context, const itl_alloy *alloy,
                                   const itl_alloy_constants *constants, isitl_material **material,
                                   isitl_error *error);

/* All but the melting range and the tension's slope are logarithms. */
double itl_alloy_trait(const itl_alloy_constants *constants, int trait);
double itl_trait_shown(int trait, double value);

#endif
