#include "runtime/loading/built_in.h"

#include "runtime/core/numeric.h"
#include "runtime/core/text.h"

/* scripts/models rebuilds these. ccache 4.7 does not see a change to an embedded file, but its
 * direct mode skips a source that mentions __TIME__, as this one now does. */
alignas(64) static const unsigned char model_316l[] = {
#embed "../../../data/models/316l.bin"
};
alignas(64) static const unsigned char model_ti_6al_4v[] = {
#embed "../../../data/models/ti-6al-4v.bin"
};
alignas(64) static const unsigned char model_in625[] = {
#embed "../../../data/models/in625.bin"
};
alignas(64) static const unsigned char model_in718[] = {
#embed "../../../data/models/in718.bin"
};
alignas(64) static const unsigned char model_316l_depth[] = {
#embed "../../../data/models/316l-depth.bin"
};
alignas(64) static const unsigned char model_ti_6al_4v_depth[] = {
#embed "../../../data/models/ti-6al-4v-depth.bin"
};

/* The names and aliases of data/materials. The runtime has no JSON parser to read them with. */
static const char names_316l[] = "316L|SS316L|SS316|316|1.4404|S31603",
                  names_ti_6al_4v[] = "Ti-6Al-4V|Ti64|TiAl6V4|TC4|Ti Grade 5",
                  names_in625[] = "IN625|Inconel 625|625|2.4856|N06625",
                  names_in718[] = "IN718|Inconel 718|718|2.4668|N07718";

static const struct {
    const char *name, *alloy_names;
    isitl_file_kind kind;
    const void *bytes;
    size_t size;
} models[] = {
    {"316L", names_316l, ISITL_FILE_MODEL, model_316l, sizeof model_316l},
    {"Ti-6Al-4V", names_ti_6al_4v, ISITL_FILE_MODEL, model_ti_6al_4v, sizeof model_ti_6al_4v},
    {"IN625", names_in625, ISITL_FILE_MODEL, model_in625, sizeof model_in625},
    {"IN718", names_in718, ISITL_FILE_MODEL, model_in718, sizeof model_in718},
    {"316L-depth", names_316l, ISITL_FILE_DEPTH_MODEL, model_316l_depth, sizeof model_316l_depth},
    {"Ti-6Al-4V-depth", names_ti_6al_4v, ISITL_FILE_DEPTH_MODEL, model_ti_6al_4v_depth,
     sizeof model_ti_6al_4v_depth},
};

const char *isitl_built_in_model(int32_t index)
{
    return (uint32_t)index < ITL_LENGTH(models) ? models[index].name : NULL;
}

itl_blob itl_built_in_model(const char *name, isitl_file_kind kind)
{
    static const char suffix[] = "-depth";
    char alloy[64];
    itl_text_copy(alloy, sizeof alloy, name);
    char *end = alloy + strlen(alloy) - ITL_MIN(strlen(alloy), strlen(suffix));
    if (kind == ISITL_FILE_DEPTH_MODEL && itl_same_letters(end, suffix))
        *end = 0;
    for (size_t i = 0; i < ITL_LENGTH(models); i++)
        if (models[i].kind == kind && itl_name_among(alloy, models[i].alloy_names))
            return (itl_blob){(char *)models[i].bytes, models[i].size};
    return (itl_blob){};
}

void itl_list_built_in_models(isitl_file_kind kind, char *list, size_t size)
{
    *list = 0;
    for (size_t i = 0; i < ITL_LENGTH(models); i++)
        if (models[i].kind == kind)
            itl_list_append(list, size, models[i].name);
}
