/* A material's properties, for the heat source of a host that conducts with them. */
#include "runtime/source/source.h"

isitl_status isitl_heat_source_set_material(isitl_heat_source *source,
                                            const isitl_material *material, isitl_error *error)
{
    ITL_REQUIRE(source && material, error);
    const double solidus = isitl_material_solidus(material);
    if (fabs(solidus - source->solidus) > 0.5)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "the model's solidus is %g K and that of %s is %g K, so they are different "
                        "alloys",
                        source->solidus, isitl_material_name(material), solidus);
    constexpr int32_t count = ITL_MOST_HOST_TEMPERATURES;
    double temperatures[count], conductivities[count], heat_capacities[count], density = 0;
    for (int32_t i = 0; i < count; i++) {
        const double at = temperatures[i] = solidus * (i + 0.5) / count;
        density = isitl_material_value(material, ISITL_PROPERTY_DENSITY, at);
        conductivities[i] = isitl_material_value(material, ISITL_PROPERTY_CONDUCTIVITY, at);
        heat_capacities[i] =
            density * isitl_material_value(material, ISITL_PROPERTY_SPECIFIC_HEAT, at);
    }
    const double latent_heat =
        isitl_material_value(material, ISITL_PROPERTY_LATENT_HEAT_OF_FUSION, 0);
    return isitl_heat_source_set_properties(source, temperatures, conductivities, heat_capacities,
                                            count, isnan(latent_heat) ? 0 : density * latent_heat,
                                            error);
}
