/* isitl info, of a material. */
#include "commands/info/info.h"

/* As a material file has it: the value is a number, or a list of pairs. */
static json_t *describe_property(const isitl_material *material, isitl_property property)
{
    const int32_t count = isitl_material_point_count(material, property);
    json_t *value = count > 1 ? json_array() : number(isitl_material_value(material, property, 0));
    for (int32_t i = 0; count > 1 && i < count; i++) {
        double point[2];
        isitl_material_point(material, property, i, point);
        json_array_append_new(value, json_pack("[ff]", point[0], point[1]));
    }
    return json_pack("{so ss sb so}", "value", value, "unit", isitl_property_unit(property),
                     "estimate", isitl_material_is_estimate(material, property), "source",
                     text(isitl_material_source(material, property)));
}

/* A table is shown by its two ends. */
static void print_property(const isitl_material *material, isitl_property property)
{
    const int32_t count = isitl_material_point_count(material, property);
    const char *unit = isitl_property_unit(property);
    double first[2], last[2];
    isitl_material_point(material, property, 0, first);
    isitl_material_point(material, property, count - 1, last);
    printf("%-29s%g", isitl_property_name(property), first[1]);
    if (count > 1)
        printf(" to %g", last[1]);
    printf("%s%s", *unit ? " " : "", unit);
    if (property == ISITL_PROPERTY_SPECTRAL_ABSORPTIVITY)
        printf(", from %g to %g nm", 1e9 * first[0], 1e9 * last[0]);
    else if (count > 1)
        printf(", from %g to %g K", first[0], last[0]);
    puts(isitl_material_is_estimate(material, property) ? " (estimate)" : "");
}

outcome material_info(app *a, const char *name_or_path)
{
    if (!a->material)
        CALL(isitl_material_load(a->context, name_or_path, &a->material, &a->error));
    const isitl_material *material = a->material;
    const double optical = isitl_material_melt_absorptivity(material, 0);
    json_t *properties = json_object();
    a->result =
        json_pack("{ss so sf sf sf so}", "kind", "material", "name",
                  text(isitl_material_name(material)), "solidus_K",
                  isitl_material_solidus(material), "liquidus_K", isitl_material_liquidus(material),
                  "optical_absorptivity_1070nm", optical, "properties", json_incref(properties));
    if (!a->json)
        printf("%-29s%s\n", "material", isitl_material_name(material));
    for (int property = 0; isitl_property_name(property); property++) {
        if (!isitl_material_point_count(material, property))
            continue;
        put(properties, isitl_property_name(property), describe_property(material, property));
        if (!a->json)
            print_property(material, property);
    }
    json_decref(properties);
    if (!a->json)
        printf("\nThe flat melt absorbs %.3f at 1070 nm. --json adds the tables and the sources.\n",
               optical);
    return DONE;
}
