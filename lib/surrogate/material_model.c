/* The model of all alloys, for a material that a user gives. */
#include "runtime/loading/alloy_bank.h"

/* In ranges of a trait in training. Past the second, the material is refused. */
constexpr double negligible_beyond = 0.025;
constexpr double furthest_beyond = 0.5;

static isitl_status check_traits(const isitl_context *context, itl_alloy_request *request,
                                 isitl_error *error)
{
    for (int trait = 0; trait < ITL_ALLOY_TRAITS; trait++) {
        const double *range = itl_built_in_bank()->trait_ranges[trait];
        const double value = itl_alloy_trait(request->constants, trait);
        const double beyond = fmax(range[0] - value, value - range[1]) / (range[1] - range[0]);
        if (beyond <= negligible_beyond)
            continue;
        const char *name = itl_trait_names[trait];
        const double shown = itl_trait_shown(trait, value), low = itl_trait_shown(trait, range[0]),
                     high = itl_trait_shown(trait, range[1]);
        if (!(beyond <= furthest_beyond))
            return ITL_FAIL(error, ISITL_ERROR_RANGE,
                            "%s: %s is %.3g, far outside the %.3g to %.3g that the model of all "
                            "alloys learned from: check it, or simulate this alloy and train",
                            request->name, name, shown, low, high);
        itl_note(context, ISITL_NOTE_WARNING,
                 "%s: %s is %.3g, outside the %.3g to %.3g that the model of all alloys learned "
                 "from, so every prediction is extrapolated",
                 request->name, name, shown, low, high);
        request->beyond = fmax(request->beyond, beyond);
    }
    return ISITL_OK;
}

static bool same_constants(const itl_alloy_constants *a, const itl_alloy_constants *b)
{
    bool same = fabs(a->solidus / b->solidus - 1) < 1e-9 &&
                fabs(a->hot_conductivity / b->hot_conductivity - 1) < 1e-9;
    for (int trait = 0; trait < ITL_ALLOY_TRAITS; trait++)
        same &= fabs(itl_alloy_trait(a, trait) - itl_alloy_trait(b, trait)) < 1e-9;
    return same;
}

/* An alloy's measurements correct the errors of its built-in properties, and of no others. */
static const itl_measured_law *law_for(const itl_alloy_constants *constants,
                                       isitl_reference reference)
{
    const itl_alloy_bank *bank = itl_built_in_bank();
    if (reference == ISITL_REFERENCE_SOLVER)
        return &bank->solver_law;
    for (int i = 0; i < ITL_BANK_ALLOYS; i++)
        if (same_constants(constants, &bank->alloys[i].constants))
            return &bank->alloys[i].law;
    return &bank->measured_law;
}

isitl_status isitl_model_from_material(const isitl_material *material, double wavelength,
                                       isitl_reference reference, isitl_model **model,
                                       isitl_error *error)
{
    ITL_REQUIRE(model, error);
    *model = nullptr;
    ITL_REQUIRE(material, error);
    ITL_REQUIRE(reference == ISITL_REFERENCE_SOLVER || reference == ISITL_REFERENCE_NEW_LABORATORY,
                error);
    const itl_properties *p = &material->properties;
    wavelength = wavelength == 0 ? ITL_DEFAULT_WAVELENGTH : wavelength;
    ITL_TRY(itl_check_wavelength(p, wavelength, error));
    if (p->missing)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "%s has no %s, which a prediction from properties needs", p->alloy.name,
                        p->missing);
    const itl_alloy_constants constants = itl_alloy_constants_of(p, wavelength);
    itl_alloy_request request = {p->alloy.name, &constants, law_for(&constants, reference),
                                 wavelength, reference};
    ITL_TRY(check_traits(material->arena.context, &request, error));
    return itl_model_specialise(material->arena.context, &request, model, error);
}
