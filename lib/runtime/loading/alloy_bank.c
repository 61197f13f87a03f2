#include "runtime/loading/alloy_bank.h"

#include "runtime/core/text.h"
#include "runtime/settings/settings.h"

#include <stdio.h>

/* scripts/models rebuilds it. ccache 4.7 does not see a change to an embedded file, but its direct
 * mode skips a source that mentions __TIME__, as this one now does. */
alignas(64) static const union {
    unsigned char bytes[sizeof(itl_alloy_bank)];
    itl_alloy_bank bank;
} embedded = {{
#embed "../../../data/models/any-alloy.bin"
}};

constexpr double highest_preheat = 0.85; /* of the solidus */
constexpr double coldest_plate = 280;

const itl_alloy_bank *itl_built_in_bank(void)
{
    return &embedded.bank;
}

const itl_bank_alloy *itl_bank_find(const char *name)
{
    for (int i = 0; i < ITL_BANK_ALLOYS; i++)
        if (itl_name_among(name, embedded.bank.alloys[i].names))
            return &embedded.bank.alloys[i];
    return nullptr;
}

static itl_setting setting_of(itl_setting_id id, double low, double high)
{
    itl_label label = {};
    itl_text_copy(label.name, sizeof label.name, itl_known_settings[id].name);
    itl_text_copy(label.unit, sizeof label.unit, itl_known_settings[id].unit);
    return itl_setting_spanning(&label, low, high, low > 0 && id != ITL_SETTING_PREHEAT);
}

static void describe(const itl_alloy_request *request, itl_description *d)
{
    const itl_alloy_bank *bank = &embedded.bank;
    const itl_alloy_constants *c = request->constants;
    *d = (itl_description){
        .imaging = {ISITL_RECIPE_NESTED, ITL_ALLOY_LEVELS, .has_surface = true,
                    .alloy = {.solidus = c->solidus, .liquidus = c->liquidus}},
        .input_count = ITL_ALLOY_INPUTS,
        .setting_count = ITL_ALLOY_INPUTS + 1,
        .settings = {setting_of(ITL_SETTING_POWER, 20, 1000), setting_of(ITL_SETTING_SPEED, 0.1, 4),
                     setting_of(ITL_SETTING_SPOT, 35e-6, 350e-6),
                     setting_of(ITL_SETTING_POWDER, 0, 160e-6),
                     setting_of(ITL_SETTING_PREHEAT, coldest_plate, highest_preheat * c->solidus),
                     setting_of(ITL_SETTING_WAVELENGTH, request->wavelength, request->wavelength)},
        .run_count = (int32_t)bank->run_count,
        .test_count = (int32_t)bank->test_count,
        .misrepresented = bank->misrepresented};
    memcpy(d->test_error, bank->test_error, sizeof d->test_error);
    itl_alloy_levels(c, d->imaging.levels);
    itl_text_copy(d->imaging.alloy.name, sizeof d->imaging.alloy.name, request->name);
    (void)snprintf(d->origin, sizeof d->origin,
                   "the model of all alloys in libisitl %s, which learned from its fluid solver's "
                   "runs of invented alloys",
                   isitl_version());
}

isitl_status itl_model_specialise(const isitl_context *context, const itl_alloy_request *request,
                                  isitl_model **model, isitl_error *error)
{
    const itl_alloy_bank *bank = &embedded.bank;
    itl_description description;
    describe(request, &description);
    ITL_TRY(itl_model_create(context, &description, model, error));
    itl_any_alloy *own = (*model)->any_alloy;
    own->constants = *request->constants;
    own->networks = bank->networks;
    own->law = *request->law;
    own->reference = request->reference;
    own->unfamiliar = request->beyond > 0;
    own->law.power_variance += itl_square(request->beyond);
    if (request->reference != ISITL_REFERENCE_SOLVER) {
        own->law.power_variance += own->constants.estimate_variance;
        memcpy(own->credits, bank->credits, sizeof own->credits);
    }
    memcpy((*model)->shape_modes, bank->modes, sizeof bank->modes);
    itl_blob_write_checksums((*model)->blob);
    return ISITL_OK;
}
