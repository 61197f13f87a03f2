/* A material: an alloy's melting range and thermal properties. docs/materials.md has the
 * file format. */
#ifndef ISITL_MATERIAL_H
#define ISITL_MATERIAL_H

#include <isitl/context.h>

ISITL_BEGIN_DECLS

typedef struct isitl_material isitl_material;

/* A built-in material, by a name in which case and hyphens do not count, or else a JSON file. */
ISITL_API isitl_status isitl_material_load(const isitl_context *context, const char *name_or_path,
                                           isitl_material **material, isitl_error *error);

/* The same from JSON text. */
ISITL_API isitl_status isitl_material_parse(const isitl_context *context, const char *json,
                                            isitl_material **material, isitl_error *error);

ISITL_API void isitl_material_destroy(isitl_material *material);

ISITL_API const char *isitl_material_name(const isitl_material *material);
ISITL_API double isitl_material_solidus(const isitl_material *material);
ISITL_API double isitl_material_liquidus(const isitl_material *material);

ISITL_END_DECLS
#endif
