/* What the scripts beside this call through ctypes, so that the groups and the decoding of the
 * networks are written only in the library. */
#include "physics/material/built_in_materials.h"
#include "runtime/core/text.h"
#include "runtime/loading/alloy_bank.h"

#include <isitl/isitl.h>

ISITL_API const size_t bridge_sizes[] = {sizeof(itl_alloy_bank), sizeof(itl_any_alloy),
                                         sizeof(itl_alloy_pool)};

/* Returns 0 on success. The names are those of a built-in material. */
ISITL_API int bridge_describe(const char *name_or_json, itl_bank_alloy *alloy, double *traits,
                              double *levels);
ISITL_API void bridge_groups(const itl_alloy_constants *constants, const double *inputs,
                             int64_t count, itl_alloy_pool *pools);

/* `terms` is [count][ITL_MEASURED_TERMS], and `ends` is [count][2][ISITL_TRACK_SIZES]. */
ISITL_API void bridge_predict(const itl_any_alloy *model, const double *inputs, int64_t count,
                              itl_alloy_pool *pools, double *terms, double *ends);

/* Writes the built-in model with this alloy's law, as a blob. Returns 0 on success. */
ISITL_API int bridge_export(const itl_bank_alloy *alloy, const char *path);

int bridge_export(const itl_bank_alloy *alloy, const char *path)
{
    const itl_alloy_request request = {alloy->name, &alloy->constants, &alloy->law,
                                       ITL_DEFAULT_WAVELENGTH, ISITL_REFERENCE_NEW_LABORATORY};
    isitl_context *context;
    isitl_model *model = nullptr;
    const bool failed = isitl_context_create(&context, nullptr) ||
                        itl_model_specialise(context, &request, &model, nullptr) ||
                        isitl_model_export(model, path, nullptr, nullptr);
    isitl_model_destroy(model);
    isitl_context_destroy(context);
    return failed;
}

int bridge_describe(const char *name_or_json, itl_bank_alloy *alloy, double *traits, double *levels)
{
    isitl_context *context;
    isitl_material *material = nullptr;
    itl_alloy_choice choice;
    const bool failed = isitl_context_create(&context, nullptr) ||
                        (*name_or_json == '{' ? isitl_material_parse : isitl_material_load)(
                            context, name_or_json, &material, nullptr) ||
                        itl_find_built_in_alloy(isitl_material_name(material), &choice, nullptr);
    if (!failed) {
        itl_text_copy(alloy->names, sizeof alloy->names, choice.names);
        itl_text_copy(alloy->name, sizeof alloy->name, isitl_material_name(material));
        alloy->constants = itl_alloy_constants_of(&material->properties, ITL_DEFAULT_WAVELENGTH);
        for (int trait = 0; trait < ITL_ALLOY_TRAITS; trait++)
            traits[trait] = itl_alloy_trait(&alloy->constants, trait);
        itl_alloy_levels(&alloy->constants, levels);
    }
    isitl_material_destroy(material);
    isitl_context_destroy(context);
    return failed;
}

void bridge_groups(const itl_alloy_constants *constants, const double *inputs, int64_t count,
                   itl_alloy_pool *pools)
{
    for (int64_t i = 0; i < count; i++)
        itl_alloy_groups(constants, inputs + i * ITL_ALLOY_INPUTS, pools + i);
}

void bridge_predict(const itl_any_alloy *model, const double *inputs, int64_t count,
                    itl_alloy_pool *pools, double *terms, double *ends)
{
    for (int64_t i = 0; i < count; i++, inputs += ITL_ALLOY_INPUTS) {
        double *low = ends + i * 2 * ISITL_TRACK_SIZES;
        itl_alloy_predict(model, inputs, pools + i);
        itl_measured_terms(pools + i, terms + i * ITL_MEASURED_TERMS);
        itl_alloy_intervals(model, inputs, pools + i, 1, low, low + ISITL_TRACK_SIZES);
    }
}
