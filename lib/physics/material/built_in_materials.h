/* Finding a built-in material by its name or an alias. */
#ifndef ITL_PHYSICS_MATERIAL_BUILT_IN_MATERIALS_H
#define ITL_PHYSICS_MATERIAL_BUILT_IN_MATERIALS_H

#include "runtime/core/error.h"

typedef struct {
    int32_t index;   /* in the order of isitl_built_in_material, or -1 */
    char names[256]; /* its name and aliases, separated by '|'; with -1, a list of the alloys */
} itl_alloy_choice;

isitl_status itl_find_built_in_alloy(const char *name, itl_alloy_choice *choice,
                                     isitl_error *error);

#endif
