#include "runtime/loading/built_in.h"

#include "runtime/core/numeric.h"
#include "runtime/core/text.h"

/* scripts/models rebuilds it. ccache 4.7 does not see a change to an embedded file, but its direct
 * mode skips a source that mentions __TIME__, as this one now does. */
alignas(64) static const unsigned char depth_blob[] = {
#embed "../../../data/models/any-alloy-depth.bin"
};

/* The names that the depth models of two alloys have always had. */
static const char *const depth_names[] = {"316L-depth", "Ti-6Al-4V-depth"};

const char *isitl_built_in_model(int32_t index)
{
    const uint32_t depth_index = (uint32_t)index - ITL_BANK_ALLOYS;
    return (uint32_t)index < ITL_BANK_ALLOYS       ? itl_built_in_bank()->alloys[index].name
           : depth_index < ITL_LENGTH(depth_names) ? depth_names[depth_index]
                                                   : NULL;
}

const itl_bank_alloy *itl_find_depth_alloy(const char *name)
{
    static const char suffix[] = "-depth";
    char plain[64];
    itl_text_copy(plain, sizeof plain, name);
    char *end = plain + strlen(plain) - ITL_MIN(strlen(plain), strlen(suffix));
    if (itl_same_letters(end, suffix))
        *end = 0;
    return itl_bank_find(plain);
}

/* The alloy keeps its own solidus, so the reduced scale is stretched by that. */
static void find_reduction(const itl_alloy_constants *c, float slopes[2])
{
    const double scale = c->solidus / ITL_REDUCED_SOLIDUS;
    slopes[0] = (float)(scale * (ITL_REDUCED_SOLIDUS - ITL_ROOM_TEMPERATURE) /
                        fmax(c->solidus - ITL_ROOM_TEMPERATURE, 1));
    slopes[1] =
        (float)(scale * (ITL_REDUCED_BOILING - ITL_REDUCED_SOLIDUS) / (c->boiling - c->solidus));
}

static isitl_status specialise(const isitl_model *field_model, isitl_depth_model **model,
                               itl_arena *arena, isitl_error *error)
{
    isitl_depth_model source = {};
    itl_depth_alloy *alloy;
    ITL_TRY(
        itl_depth_model_attach(&source, (itl_blob){(char *)depth_blob, sizeof depth_blob}, error));
    ITL_NEW(alloy, 1, arena, error);
    itl_text_copy(alloy->name, sizeof alloy->name, isitl_model_material(field_model));
    alloy->field_model = *field_model->any_alloy;
    find_reduction(&alloy->field_model.constants, alloy->reduction);
    itl_depth_description description = *source.description;
    const double scale = alloy->field_model.constants.solidus / ITL_REDUCED_SOLIDUS;
    description.optics.melting *= scale;
    description.band[0] *= (float)scale;
    description.band[1] *= (float)scale;
    description.optics.hottest =
        (float)fmax(ITL_HOTTEST_METAL, 3 * alloy->field_model.constants.boiling);
    source.description = &description;
    source.parts.alloy = alloy;
    return itl_depth_model_create(arena->context, &source, model, error);
}

isitl_status itl_depth_model_specialise(isitl_model *field_model, isitl_depth_model **model,
                                        isitl_error *error)
{
    itl_arena arena = itl_arena_on(field_model->arena.context);
    const isitl_status status =
        itl_arena_end(&arena, specialise(field_model, model, &arena, error));
    isitl_model_destroy(field_model);
    return status;
}

void itl_list_built_in_alloys(char *list, size_t size)
{
    *list = 0;
    for (int32_t i = 0; i < ITL_BANK_ALLOYS; i++)
        itl_list_append(list, size, isitl_built_in_model(i));
}
