#include "runtime/loading/built_in.h"

#include "runtime/core/numeric.h"
#include "runtime/core/text.h"
#include "runtime/loading/alloy_bank.h"

/* scripts/models rebuilds these. ccache 4.7 does not see a change to an embedded file, but its
 * direct mode skips a source that mentions __TIME__, as this one now does. */
alignas(64) static const unsigned char model_316l_depth[] = {
#embed "../../../data/models/316l-depth.bin"
};
alignas(64) static const unsigned char model_ti_6al_4v_depth[] = {
#embed "../../../data/models/ti-6al-4v-depth.bin"
};

static const struct {
    const char *name, *alloy;
    const void *bytes;
    size_t size;
} depth_models[] = {
    {"316L-depth", "316L", model_316l_depth, sizeof model_316l_depth},
    {"Ti-6Al-4V-depth", "Ti-6Al-4V", model_ti_6al_4v_depth, sizeof model_ti_6al_4v_depth},
};

const char *isitl_built_in_model(int32_t index)
{
    const uint32_t depth_index = (uint32_t)index - ITL_BANK_ALLOYS;
    return (uint32_t)index < ITL_BANK_ALLOYS        ? itl_built_in_bank()->alloys[index].name
           : depth_index < ITL_LENGTH(depth_models) ? depth_models[depth_index].name
                                                    : NULL;
}

itl_blob itl_built_in_depth_model(const char *name)
{
    static const char suffix[] = "-depth";
    char plain[64];
    itl_text_copy(plain, sizeof plain, name);
    char *end = plain + strlen(plain) - ITL_MIN(strlen(plain), strlen(suffix));
    if (itl_same_letters(end, suffix))
        *end = 0;
    const itl_bank_alloy *alloy = itl_bank_find(plain);
    for (size_t i = 0; alloy && i < ITL_LENGTH(depth_models); i++)
        if (!strcmp(alloy->name, depth_models[i].alloy))
            return (itl_blob){(char *)depth_models[i].bytes, depth_models[i].size};
    return (itl_blob){};
}

void itl_list_built_in_models(isitl_file_kind kind, char *list, size_t size)
{
    *list = 0;
    for (int32_t i = 0; isitl_built_in_model(i); i++)
        if ((i < ITL_BANK_ALLOYS) == (kind == ISITL_FILE_MODEL))
            itl_list_append(list, size, isitl_built_in_model(i));
}
