/* A material: an alloy's melting range and thermal properties. docs/materials.md has the
 * file format. */
#ifndef ISITL_MATERIAL_H
#define ISITL_MATERIAL_H

#include <isitl/context.h>

ISITL_BEGIN_DECLS

typedef struct isitl_material isitl_material;

/* Each is in SI, under the key that isitl_property_name gives. */
typedef enum isitl_property {
    ISITL_PROPERTY_SOLIDUS = 0,
    ISITL_PROPERTY_LIQUIDUS = 1,
    ISITL_PROPERTY_ABSORPTIVITY = 2,  /* of a flat surface; the floor of the scaling law */
    ISITL_PROPERTY_DENSITY = 3,       /* against temperature */
    ISITL_PROPERTY_SPECIFIC_HEAT = 4, /* against temperature */
    ISITL_PROPERTY_CONDUCTIVITY = 5,  /* against temperature */
    ISITL_PROPERTY_LATENT_HEAT_OF_FUSION = 6,
    ISITL_PROPERTY_LATENT_HEAT_OF_VAPORISATION = 7,
    ISITL_PROPERTY_BOILING_POINT = 8,
    ISITL_PROPERTY_MOLAR_MASS = 9,
    ISITL_PROPERTY_VISCOSITY = 10,
    ISITL_PROPERTY_SURFACE_TENSION = 11, /* at the liquidus */
    ISITL_PROPERTY_SURFACE_TENSION_SLOPE = 12,
    ISITL_PROPERTY_MELT_ABSORPTIVITY = 13, /* optical, at normal incidence */
    ISITL_PROPERTY_ACCOMMODATION = 14,
    ISITL_PROPERTY_RESISTIVITY = 15,          /* electrical, of the liquid; against temperature */
    ISITL_PROPERTY_VALENCE = 16,              /* free electrons for each atom */
    ISITL_PROPERTY_SPECTRAL_ABSORPTIVITY = 17 /* optical, of the melt; against wavelength */
} isitl_property;

/* A property's key in a material file, and its SI unit. Both are NULL past the last property. */
ISITL_API const char *isitl_property_name(isitl_property property);
ISITL_API const char *isitl_property_unit(isitl_property property);

/* The name of a built-in material, or NULL past the last. */
ISITL_API const char *isitl_built_in_material(int32_t index);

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

/* A property's value, or NaN if the material does not give it. A table is interpolated linearly at
 * `at`, a temperature or a wavelength, and is constant beyond its ends. A constant ignores `at`. */
ISITL_API double isitl_material_value(const isitl_material *material, isitl_property property,
                                      double at);

/* The number of points in a property's table: 1 for a constant, and 0 if it is not given. */
ISITL_API int32_t isitl_material_point_count(const isitl_material *material,
                                             isitl_property property);

/* The temperature or wavelength of a point, and then its value. The first is NaN for a constant,
 * and both are NaN if there is no such point. */
ISITL_API void isitl_material_point(const isitl_material *material, isitl_property property,
                                    int32_t index, double point[2]);

/* Where the value came from, or "" if the file does not say. */
ISITL_API const char *isitl_material_source(const isitl_material *material,
                                            isitl_property property);

/* 1 if the file marks the property as an estimate, and otherwise 0. */
ISITL_API int32_t isitl_material_is_estimate(const isitl_material *material,
                                             isitl_property property);

/* The share of light that the flat melt absorbs at normal incidence and at the liquidus. A
 * wavelength of 0 means 1070 nm, and one outside 100 nm to 100 um gives NaN. This is the optical
 * absorptivity; a track's net absorptance is larger, by the reflections inside its keyhole. */
ISITL_API double isitl_material_melt_absorptivity(const isitl_material *material,
                                                  double wavelength);

ISITL_END_DECLS
#endif
