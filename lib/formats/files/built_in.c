/* The built-in models: the blobs of data/models, compiled in and read in place. */
#include "formats/files/built_in.h"

#include "formats/files/files.h"
#include "runtime/core/numeric.h"
#include "runtime/core/text.h"

#include <isitl/model.h>

/* scripts/models rebuilds these. */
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
static const struct {
    const void *bytes;
    size_t size;
} built_in[] = {
    {model_316l, sizeof model_316l},
    {model_ti_6al_4v, sizeof model_ti_6al_4v},
    {model_in625, sizeof model_in625},
    {model_in718, sizeof model_in718},
    {model_316l_depth, sizeof model_316l_depth},
    {model_ti_6al_4v_depth, sizeof model_ti_6al_4v_depth},
};

/* One for each built-in material, and then depth models for the first of those. */
static const char *const names[] = {"316L",  "Ti-6Al-4V",  "IN625",
                                    "IN718", "316L-depth", "Ti-6Al-4V-depth"};
static const char suffix[] = "-depth";
enum {
    ALLOYS = 4
};
static_assert(ITL_LENGTH(names) == ITL_LENGTH(built_in));

const char *isitl_built_in_model(int32_t index)
{
    return (uint32_t)index < ITL_LENGTH(names) ? names[index] : NULL;
}

static isitl_status refuse(const char *name, bool depth, isitl_error *error)
{
    char list[128] = "";
    for (size_t i = depth ? ALLOYS : 0; i < (depth ? ITL_LENGTH(names) : ALLOYS); i++)
        itl_list_append(list, sizeof list, names[i]);
    ITL_TRY_IN(itl_file_check(name, error), error, "%s is not a built-in %smodel (%s)", name,
               depth ? "depth " : "", list);
    return ISITL_OK;
}

isitl_status itl_find_built_in(const char *name, isitl_file_kind wanted, itl_built_in *found,
                               isitl_error *error)
{
    *found = (itl_built_in){0};
    if (itl_file_is_regular(name))
        return ISITL_OK;
    char alloy[64];
    itl_text_copy(alloy, sizeof alloy, name);
    char *end = alloy + strlen(alloy) - ITL_MIN(strlen(alloy), strlen(suffix));
    const bool marked = wanted != ISITL_FILE_MODEL && itl_same_letters(end, suffix);
    const bool depth = marked || wanted == ISITL_FILE_DEPTH_MODEL;
    if (marked)
        *end = 0;
    itl_alloy_choice choice;
    ITL_TRY(itl_find_built_in_alloy(alloy, &choice, error));
    const int32_t index = choice.index + (depth ? ALLOYS : 0);
    if (choice.index < 0 || (size_t)index >= ITL_LENGTH(built_in))
        return wanted == ISITL_FILE_OTHER ? ISITL_OK : refuse(name, depth, error);
    *found = (itl_built_in){built_in[index].bytes, built_in[index].size,
                            depth ? ISITL_FILE_DEPTH_MODEL : ISITL_FILE_MODEL};
    return ISITL_OK;
}
