#include "runtime/material/material.h"

#define AT(member) offsetof(itl_properties, member)
#define FLUID ITL_CONSTANT, ITL_NEEDED_FOR_FLUID

/* clang-format off */
const itl_property_info itl_property_table[] = {
    {"solidus", "K", 350, 5000, AT(alloy.solidus)},
    {"liquidus", "K", 350, 5000, AT(alloy.liquidus)},
    {"absorptivity", "", 0.001, 1, AT(absorptivity)},
    {"density", "kg/m^3", 300, 25000, AT(density), ITL_BY_TEMPERATURE},
    {"specific_heat", "J/(kg K)", 50, 20000, AT(specific_heat), ITL_BY_TEMPERATURE},
    {"conductivity", "W/(m K)", 0.5, 1000, AT(conductivity), ITL_BY_TEMPERATURE},
    {"latent_heat_of_fusion", "J/kg", 1e4, 5e6, AT(melt.fusion), FLUID},
    {"latent_heat_of_vaporisation", "J/kg", 2e5, 5e7, AT(melt.vaporisation), FLUID},
    {"boiling_point", "K", 385, 8000, AT(melt.boiling), FLUID},
    {"molar_mass", "kg/mol", 0.005, 0.3, AT(melt.molar_mass), FLUID},
    {"viscosity", "Pa s", 1e-4, 0.1, AT(melt.viscosity), FLUID},
    {"surface_tension", "N/m", 0.1, 5, AT(melt.tension), FLUID},
    {"surface_tension_slope", "N/(m K)", -2e-3, 2e-3, AT(melt.tension_slope), FLUID},
    {"melt_absorptivity", "", 0.001, 0.8, AT(melt.absorptivity), ITL_CONSTANT, ITL_OPTIONAL},
    {"accommodation", "", 0.001, 1, AT(melt.accommodation), ITL_CONSTANT, ITL_OPTIONAL},
    {"resistivity", "ohm m", 1e-8, 1e-5, AT(optical.resistivity), ITL_BY_TEMPERATURE, ITL_OPTIONAL},
    {"valence", "", 0.5, 10, AT(optical.valence), ITL_CONSTANT, ITL_OPTIONAL},
    {"spectral_absorptivity", "", 0.001, 0.8, AT(optical.spectrum), ITL_BY_WAVELENGTH, ITL_OPTIONAL},
};
/* clang-format on */

double itl_curve_at(const itl_curve *curve, double temperature)
{
    int32_t above = 0;
    while (above < curve->count && curve->temperatures[above] <= temperature)
        above++;
    if (above == 0 || above == curve->count)
        return curve->values[above ? above - 1 : 0];
    const double *t = curve->temperatures + above - 1, *v = curve->values + above - 1;
    return v[0] + (v[1] - v[0]) * (temperature - t[0]) / (t[1] - t[0]);
}

double itl_curve_mean(const itl_curve *curve, const itl_curve *factor, double from, double to)
{
    const int samples = 128;
    double sum = 0;
    for (int i = 0; i < samples; i++) {
        const double temperature = from + (to - from) * (i + 0.5) / samples;
        sum += itl_curve_at(curve, temperature) * (factor ? itl_curve_at(factor, temperature) : 1);
    }
    return sum / samples;
}

void isitl_material_destroy(isitl_material *material)
{
    if (material)
        itl_arena_free(&material->arena);
}

const char *isitl_material_name(const isitl_material *material)
{
    return material ? material->properties.alloy.name : NULL;
}

double isitl_material_solidus(const isitl_material *material)
{
    return material ? material->properties.alloy.solidus : NAN;
}

double isitl_material_liquidus(const isitl_material *material)
{
    return material ? material->properties.alloy.liquidus : NAN;
}

const char *isitl_property_name(isitl_property property)
{
    return (unsigned)property < ITL_PROPERTY_COUNT ? itl_property_table[property].key : NULL;
}

const char *isitl_property_unit(isitl_property property)
{
    return (unsigned)property < ITL_PROPERTY_COUNT ? itl_property_table[property].unit : NULL;
}

/* The double or the itl_curve that holds a property, or NULL if it is not given. */
static const void *storage_of(const isitl_material *material, isitl_property property)
{
    return material && (unsigned)property < ITL_PROPERTY_COUNT &&
                   itl_property_given(&material->properties, property)
               ? (const char *)&material->properties + itl_property_table[property].offset
               : NULL;
}

int32_t isitl_material_point_count(const isitl_material *material, isitl_property property)
{
    const itl_curve *curve = storage_of(material, property);
    return !curve ? 0 : itl_property_table[property].form == ITL_CONSTANT ? 1 : curve->count;
}

double isitl_material_value(const isitl_material *material, isitl_property property, double at)
{
    const void *storage = storage_of(material, property);
    if (!storage || (isnan(at) && isitl_material_point_count(material, property) > 1))
        return NAN;
    return itl_property_table[property].form == ITL_CONSTANT ? *(const double *)storage
                                                             : itl_curve_at(storage, at);
}

void isitl_material_point(const isitl_material *material, isitl_property property, int32_t index,
                          double point[2])
{
    const int32_t count = isitl_material_point_count(material, property);
    if (!point)
        return;
    point[0] = point[1] = NAN;
    if (index == 0 && count == 1) {
        point[1] = isitl_material_value(material, property, NAN);
    } else if (index >= 0 && index < count) {
        const itl_curve *curve = storage_of(material, property);
        point[0] = curve->temperatures[index];
        point[1] = curve->values[index];
    }
}

const char *isitl_material_source(const isitl_material *material, isitl_property property)
{
    return storage_of(material, property) && material->sources[property]
               ? material->sources[property]
               : "";
}

int32_t isitl_material_is_estimate(const isitl_material *material, isitl_property property)
{
    return storage_of(material, property) && material->properties.estimated >> property & 1;
}
