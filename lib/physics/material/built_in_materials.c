/* Loading a material by name or from a file. The built-in ones are data/materials, as text. */
#include "physics/material/built_in_materials.h"
#include "formats/files/files.h"
#include "physics/material/material_file.h"
#include "runtime/core/numeric.h"
#include "runtime/core/text.h"

/* These first names outrank a file of the same name. A later one must not hide a user's file. */
constexpr int outranking_names = 4;

/* Mentioning __TIME__ keeps ccache 4.7 from reusing this object after an embedded file changes. */
/* clang-format off */
static const struct {
    const char *name, *json;
} built_in[] = {
    {"316L", (const char[]){
#embed "../../../data/materials/316l.json" suffix(, 0)
    }},
    {"Ti-6Al-4V", (const char[]){
#embed "../../../data/materials/ti-6al-4v.json" suffix(, 0)
    }},
    {"IN625", (const char[]){
#embed "../../../data/materials/in625.json" suffix(, 0)
    }},
    {"IN718", (const char[]){
#embed "../../../data/materials/in718.json" suffix(, 0)
    }},
    {"AlSi10Mg", (const char[]){
#embed "../../../data/materials/alsi10mg.json" suffix(, 0)
    }},
    {"Al6061", (const char[]){
#embed "../../../data/materials/al6061.json" suffix(, 0)
    }},
    {"17-4PH", (const char[]){
#embed "../../../data/materials/17-4ph.json" suffix(, 0)
    }},
    {"304L", (const char[]){
#embed "../../../data/materials/304l.json" suffix(, 0)
    }},
    {"Maraging steel", (const char[]){
#embed "../../../data/materials/maraging-steel.json" suffix(, 0)
    }},
    {"H13", (const char[]){
#embed "../../../data/materials/h13.json" suffix(, 0)
    }},
    {"CoCr", (const char[]){
#embed "../../../data/materials/cocr.json" suffix(, 0)
    }},
    {"Hastelloy X", (const char[]){
#embed "../../../data/materials/hastelloy-x.json" suffix(, 0)
    }},
    {"CuCrZr", (const char[]){
#embed "../../../data/materials/cucrzr.json" suffix(, 0)
    }},
    {"Tungsten", (const char[]){
#embed "../../../data/materials/tungsten.json" suffix(, 0)
    }},
};
/* clang-format on */

const char *isitl_built_in_material(int32_t index)
{
    return (uint32_t)index < ITL_LENGTH(built_in) ? built_in[index].name : NULL;
}

isitl_status itl_find_built_in_alloy(const char *name, itl_alloy_choice *choice, isitl_error *error)
{
    for (size_t i = 0; i < ITL_LENGTH(built_in); i++) {
        choice->index = (int32_t)i;
        ITL_TRY(itl_material_names(built_in[i].json, choice->names, sizeof choice->names, error));
        if (itl_name_among(name, choice->names))
            return ISITL_OK;
    }
    *choice = (itl_alloy_choice){-1};
    for (size_t i = 0; i < ITL_LENGTH(built_in); i++)
        itl_list_append(choice->names, sizeof choice->names, built_in[i].name);
    return ISITL_OK;
}

static isitl_status load_file(const char *path, isitl_material **material, itl_arena *scratch,
                              isitl_error *error)
{
    char *text;
    size_t size;
    ITL_TRY(itl_file_read(path, 1 << 20, &text, &size, scratch, error));
    ITL_TRY_IN(isitl_material_parse(scratch->context, itl_skip_mark(text), material, error), error,
               "%s", path);
    return ISITL_OK;
}

isitl_status isitl_material_load(const isitl_context *context, const char *name_or_path,
                                 isitl_material **material, isitl_error *error)
{
    ITL_REQUIRE(material, error);
    *material = NULL;
    ITL_REQUIRE(context && name_or_path, error);
    itl_alloy_choice choice;
    ITL_TRY(itl_find_built_in_alloy(name_or_path, &choice, error));
    if (choice.index >= 0 &&
        (choice.index < outranking_names || !itl_file_is_regular(name_or_path)))
        return isitl_material_parse(context, built_in[choice.index].json, material, error);
    ITL_TRY_IN(itl_file_check(name_or_path, error), error, "%s is not a built-in material (%s)",
               name_or_path, choice.names);
    itl_arena scratch = itl_arena_on(context);
    return itl_arena_end(&scratch, load_file(name_or_path, material, &scratch, error));
}
