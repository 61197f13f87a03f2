/* A field's alloy and its melting range, and the checks on temperatures that stand for levels. */
#include "field/field.h"
#include "runtime/core/text.h"

isitl_status itl_levels_check(const double *levels, int32_t count, isitl_error *error)
{
    for (int32_t i = 0; i < count; i++) {
        if (!(levels[i] >= 250 && levels[i] <= 1e5))
            return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                            "%g K cannot be right: give kelvins, from 250 to 100000", levels[i]);
        if (i && !(levels[i] > levels[i - 1] + 0.5))
            return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                            "levels must rise by more than 0.5 K, but %g K follows %g K", levels[i],
                            levels[i - 1]);
    }
    return ISITL_OK;
}

isitl_status itl_alloy_set(itl_alloy *alloy, const char *name, double solidus, double liquidus,
                           isitl_error *error)
{
    if (solidus != 0)
        ITL_TRY_IN(itl_levels_check(&solidus, 1, error), error, "solidus");
    if (liquidus != 0 && !(solidus > 0 && liquidus >= solidus && liquidus < 2 * solidus))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "a liquidus of %g K does not go with a solidus of %g K", liquidus, solidus);
    itl_text_copy(alloy->name, sizeof alloy->name, name ? name : "");
    alloy->solidus = solidus;
    alloy->liquidus = liquidus;
    return ISITL_OK;
}

isitl_status itl_alloy_override(const isitl_field *field, double solidus, isitl_error *error)
{
    const itl_alloy *own = &field->alloy;
    if (itl_same_alloy(own, &(itl_alloy){.solidus = solidus}))
        return ISITL_OK;
    if (fabs(solidus + 273.15 - own->solidus) <= 2)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "a solidus of %g K looks like the field's own, %g K, in Celsius: a bare "
                        "number is in kelvins, so leave it out, or give %g K as a level",
                        solidus, own->solidus, solidus);
    itl_note(field->arena.context, ISITL_NOTE_WARNING,
             "the given solidus, %g K, replaces the field's own, %g K%s%s", solidus, own->solidus,
             *own->name ? " for " : "", own->name);
    return ISITL_OK;
}

isitl_status isitl_field_set_alloy(isitl_field *field, const char *name, double solidus,
                                   double liquidus, isitl_error *error)
{
    ITL_REQUIRE(field, error);
    itl_alloy alloy = {0};
    ITL_TRY(itl_alloy_set(&alloy, name, solidus, liquidus, error));
    ITL_TRY_IN(field->alloy_is_read ? itl_alloy_override(field, solidus, error) : ISITL_OK, error,
               "%s", field->name);
    field->alloy_is_read &= solidus != 0 && itl_same_alloy(&field->alloy, &alloy);
    field->alloy = alloy;
    return ISITL_OK;
}

double isitl_field_solidus(const isitl_field *field)
{
    return field ? field->alloy.solidus : 0;
}
