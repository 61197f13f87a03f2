#include "runtime/material/alloy_constants.h"

constexpr double atmosphere = 101325;
constexpr double gas_constant = 8.314;
constexpr int linear_traits = 2; /* the first ones, which are not logarithms */

const char *const itl_trait_names[] = {
    "(liquidus - solidus) / solidus",
    "surface_tension_slope x (boiling_point - liquidus) / surface_tension",
    "the melt's absorptivity",
    "boiling_point / solidus",
    "the liquid's conductivity over the hot solid's",
    "the cold solid's conductivity over the hot solid's",
    "the liquid's density x specific_heat over the solid's",
    "latent_heat_of_fusion / (specific_heat x solidus)",
    "latent_heat_of_vaporisation / (specific_heat x boiling_point)",
    "latent_heat_of_vaporisation x molar_mass / (R x boiling_point)",
    "viscosity x specific_heat / conductivity",
    "surface_tension / (accommodation x 1 atm), in m",
    "conductivity^2 / (density x specific_heat^2 x surface_tension), in m",
};

/* A typical error of an estimate, times the property's effect on a pool as a change of power. */
static const double estimate_effects[ITL_PROPERTY_COUNT] = {
    [ISITL_PROPERTY_SOLIDUS] = 0.02,
    [ISITL_PROPERTY_LIQUIDUS] = 0.01,
    [ISITL_PROPERTY_DENSITY] = 0.02,
    [ISITL_PROPERTY_SPECIFIC_HEAT] = 0.04,
    [ISITL_PROPERTY_CONDUCTIVITY] = 0.07,
    [ISITL_PROPERTY_LATENT_HEAT_OF_FUSION] = 0.02,
    [ISITL_PROPERTY_LATENT_HEAT_OF_VAPORISATION] = 0.01,
    [ISITL_PROPERTY_BOILING_POINT] = 0.04,
    [ISITL_PROPERTY_MOLAR_MASS] = 0.01,
    [ISITL_PROPERTY_VISCOSITY] = 0.01,
    [ISITL_PROPERTY_SURFACE_TENSION] = 0.02,
    [ISITL_PROPERTY_SURFACE_TENSION_SLOPE] = 0.02,
    [ISITL_PROPERTY_ACCOMMODATION] = 0.02,
    [ISITL_PROPERTY_ABSORPTIVITY] = 0.15,
    [ISITL_PROPERTY_MELT_ABSORPTIVITY] = 0.15,
    [ISITL_PROPERTY_SPECTRAL_ABSORPTIVITY] = 0.15,
    [ISITL_PROPERTY_RESISTIVITY] = 0.05,
};

/* Of the four that can give the absorptivity, only the one that does counts. */
static double estimate_variance(const itl_properties *p, double wavelength)
{
    constexpr uint32_t optical =
        1 << ISITL_PROPERTY_ABSORPTIVITY | 1 << ISITL_PROPERTY_MELT_ABSORPTIVITY |
        1 << ISITL_PROPERTY_SPECTRAL_ABSORPTIVITY | 1 << ISITL_PROPERTY_RESISTIVITY;
    const uint32_t counted = p->estimated & (~optical | 1U << itl_optical_source(p, wavelength));
    double variance = 0;
    for (int property = 0; property < ITL_PROPERTY_COUNT; property++)
        variance += (counted >> property & 1) * itl_square(estimate_effects[property]);
    return variance;
}

itl_alloy_constants itl_alloy_constants_of(const itl_properties *p, double wavelength)
{
    const itl_melt_properties *melt = &p->melt;
    const double solidus = p->alloy.solidus, liquidus = p->alloy.liquidus;
    const double warm = itl_warm_temperature(solidus), cold = 2 * warm - solidus;
    const double cold_conductivity = itl_curve_mean(&p->conductivity, nullptr, cold, warm);
    const double hot_conductivity = itl_curve_mean(&p->conductivity, nullptr, warm, solidus);
    const double liquid_conductivity =
        itl_curve_mean(&p->conductivity, nullptr, liquidus + 1, melt->boiling);
    const double solid_capacity = itl_curve_mean(&p->density, &p->specific_heat, cold, solidus);
    const double liquid_capacity =
        itl_curve_mean(&p->density, &p->specific_heat, liquidus + 1, melt->boiling);
    const double density = itl_curve_at(&p->density, liquidus + 1);
    const double conductivity = sqrt(hot_conductivity * liquid_conductivity);
    const double capacity = sqrt(solid_capacity * liquid_capacity);
    const double diffusivity = conductivity / capacity, specific_heat = capacity / density;
    const double absorptivity = itl_traced_absorptivity(p, wavelength);
    return (itl_alloy_constants){
        .solidus = solidus,
        .liquidus = liquidus,
        .boiling = melt->boiling,
        .absorptivity = absorptivity,
        .cold_conductivity = cold_conductivity,
        .hot_conductivity = hot_conductivity,
        .liquid_conductivity = liquid_conductivity,
        .solid_capacity = solid_capacity,
        .liquid_capacity = liquid_capacity,
        .fusion = density * melt->fusion,
        .diffusivity = diffusivity,
        .capillary_length = melt->tension / (melt->accommodation * atmosphere),
        .inertial_length = density * itl_square(diffusivity) / melt->tension,
        .groups = {(liquidus - solidus) / solidus,
                   melt->tension_slope * (melt->boiling - liquidus) / melt->tension,
                   log(absorptivity), log(melt->boiling / solidus),
                   log(liquid_conductivity / hot_conductivity),
                   log(cold_conductivity / hot_conductivity), log(liquid_capacity / solid_capacity),
                   log(melt->fusion / (specific_heat * solidus)),
                   log(melt->vaporisation / (specific_heat * melt->boiling)),
                   log(melt->vaporisation * melt->molar_mass / (gas_constant * melt->boiling)),
                   log(melt->viscosity / (density * diffusivity))},
        .estimate_variance = estimate_variance(p, wavelength)};
}

isitl_status itl_material_of_solid(const isitl_context *context, const itl_alloy *alloy,
                                   const itl_alloy_constants *c, isitl_material **material,
                                   isitl_error *error)
{
    const double specific_heat = 1000; /* any will do, since only the product counts */
    const double density = c->solid_capacity / specific_heat;
    if (!(*material = itl_handle_create(context, sizeof **material)))
        return ITL_OUT_OF_MEMORY(error);
    (*material)->properties =
        (itl_properties){.alloy = *alloy,
                         .absorptivity = c->absorptivity,
                         .density = {1, .values = {density}},
                         .specific_heat = {1, .values = {specific_heat}},
                         .conductivity = {1, .values = {itl_solid_conductivity(c)}},
                         .missing = itl_property_table[ISITL_PROPERTY_LATENT_HEAT_OF_FUSION].key,
                         .given = (1U << ISITL_PROPERTY_LATENT_HEAT_OF_FUSION) - 1};
    return ISITL_OK;
}

double itl_alloy_trait(const itl_alloy_constants *c, int trait)
{
    return trait < ITL_MATERIAL_GROUPS
               ? c->groups[trait]
               : log(trait == ITL_MATERIAL_GROUPS ? c->capillary_length : c->inertial_length);
}

double itl_trait_shown(int trait, double value)
{
    return trait < linear_traits ? value : exp(value);
}
