/* What the built-in materials need of the JSON reader, besides isitl_material_parse. */
#ifndef ITL_PHYSICS_MATERIAL_MATERIAL_FILE_H
#define ITL_PHYSICS_MATERIAL_MATERIAL_FILE_H

#include "runtime/material/material.h"

/* The name and aliases in a material's JSON, which must be valid, separated by '|'. */
isitl_status itl_material_names(const char *json, char *names, size_t size, isitl_error *error);

#endif
