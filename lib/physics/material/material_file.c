/* Materials in JSON. The built-in ones are the files of data/materials, compiled in as text. */
#include "field/field.h"
#include "formats/files/built_in.h"
#include "formats/files/files.h"
#include "formats/text/spelling.h"
#include "physics/material/mist.h"
#include "runtime/core/text.h"
#include "runtime/material/material.h"
#include "runtime/settings/units.h"

#include <jansson.h>
#include <stdio.h>

static const char *const built_in[] = {
    (const char[]){
#embed "../../../data/materials/316l.json" suffix(, 0)
    },
    (const char[]){
#embed "../../../data/materials/ti-6al-4v.json" suffix(, 0)
    },
    (const char[]){
#embed "../../../data/materials/in625.json" suffix(, 0)
    },
    (const char[]){
#embed "../../../data/materials/in718.json" suffix(, 0)
    },
};

/* The limits catch a property given in the wrong unit. */
typedef struct {
    const char *key, *unit;
    double low, high;
} property;

static const char material_keys[] =
    "version|name|aliases|solidus|liquidus|absorptivity|density|specific_heat|conductivity|"
    "latent_heat_of_fusion|latent_heat_of_vaporisation|boiling_point|molar_mass|viscosity|"
    "surface_tension|surface_tension_slope|melt_absorptivity|accommodation";
static const char remark_keys[] =
    "source|sources|reference|references|note|notes|remark|remarks|comment|comments|"
    "description|uncertainty|url|doi|author|date|license|licence";

/* A misspelt key would silently leave out a property, or its unit. */
static isitl_status check_keys(const json_t *object, const char *known, isitl_error *error)
{
    const char *key;
    const json_t *value;
    json_object_foreach((json_t *)object, key, value)
    {
        char nearest[64];
        if (*key == '_' || *key == '$' || itl_name_among(key, remark_keys) ||
            !itl_nearest_word(key, known, nearest, sizeof nearest))
            continue;
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "the key '%s' is unknown, and the nearest is '%s'; a remark's key may "
                        "start with _",
                        key, nearest);
    }
    return ISITL_OK;
}

/* A property as the file gives it. */
typedef struct {
    const json_t *value;
    const char *unit;
} stated;

/* A property is its value, or an object that holds the value beside its unit and source. */
static isitl_status find_value(const json_t *root, const property *p, stated *s, isitl_error *error)
{
    *s = (stated){json_object_get(root, p->key), p->unit};
    if (json_is_object(s->value)) {
        ITL_TRY_IN(check_keys(s->value, "value|unit", error), error, "in %s", p->key);
        const json_t *unit = json_object_get(s->value, "unit");
        if (unit && !json_is_null(unit) && !(s->unit = json_string_value(unit)))
            return ITL_FAIL(error, ISITL_ERROR_FORMAT, "the unit of %s must be text", p->key);
        s->value = json_object_get(s->value, "value");
    }
    if (!itl_unit_convert(s->unit, p->unit, &(double){0}))
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "%s must be in '%s' or a unit that converts to it, not '%s'", p->key,
                        p->unit, s->unit);
    return s->value ? ISITL_OK : ITL_FAIL(error, ISITL_ERROR_FORMAT, "%s is missing", p->key);
}

static isitl_status to_number(const json_t *value, const char *unit, const property *p,
                              double *number, isitl_error *error)
{
    if (json_is_string(value))
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "%s is text: write a number without quotes, with any unit as in "
                        "{\"value\": 1, \"unit\": \"%s\"}",
                        p->key, p->unit);
    *number = json_number_value(value);
    itl_unit_convert(unit, p->unit, number);
    if (!json_is_number(value) || *number < p->low || *number > p->high)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "%s must be a number from %g to %g %s", p->key,
                        p->low, p->high, p->unit);
    return ISITL_OK;
}

static isitl_status read_number(const json_t *root, property p, double *number, isitl_error *error)
{
    stated s;
    ITL_TRY(find_value(root, &p, &s, error));
    return to_number(s.value, s.unit, &p, number, error);
}

static isitl_status read_curve(const json_t *root, property p, itl_curve *curve, isitl_error *error)
{
    stated s;
    ITL_TRY(find_value(root, &p, &s, error));
    const json_t *value = s.value;
    curve->count = 1;
    if (!json_array_size(value))
        return to_number(value, s.unit, &p, curve->values, error);
    if (json_array_size(value) > ITL_MAX_CURVE_POINTS)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "%s has more than %d points", p.key,
                        ITL_MAX_CURVE_POINTS);
    curve->count = (int32_t)json_array_size(value);
    for (int32_t i = 0; i < curve->count; i++) {
        const json_t *pair = json_array_get(value, i);
        curve->temperatures[i] = json_number_value(json_array_get(pair, 0));
        if (json_array_size(pair) != 2 ||
            curve->temperatures[i] < (i ? curve->temperatures[i - 1] : 100))
            return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                            "point %d of %s must be [kelvins, value], in order of temperature",
                            i + 1, p.key);
        ITL_TRY(to_number(json_array_get(pair, 1), s.unit, &p, &curve->values[i], error));
    }
    return ISITL_OK;
}

/* Conduction needs none of these, so one that is absent is only noted. */
static isitl_status read_melt(const json_t *root, itl_properties *m, isitl_error *error)
{
    itl_melt_properties *p = &m->melt;
    *p = (itl_melt_properties){.absorptivity = m->absorptivity, .accommodation = 1};
    const struct {
        property property;
        double *value;
    } list[] = {{{"latent_heat_of_fusion", "J/kg", 1e4, 5e6}, &p->fusion},
                {{"latent_heat_of_vaporisation", "J/kg", 2e5, 5e7}, &p->vaporisation},
                {{"boiling_point", "K", 1.1 * m->alloy.liquidus, 8000}, &p->boiling},
                {{"molar_mass", "kg/mol", 0.005, 0.3}, &p->molar_mass},
                {{"viscosity", "Pa s", 1e-4, 0.1}, &p->viscosity},
                {{"surface_tension", "N/m", 0.1, 5}, &p->tension},
                {{"surface_tension_slope", "N/(m K)", -2e-3, 2e-3}, &p->tension_slope},
                {{"melt_absorptivity", "", 0.001, 0.8}, &p->absorptivity},
                {{"accommodation", "", 0.001, 1}, &p->accommodation}};
    for (size_t i = ITL_LENGTH(list); i-- > 0;)
        if (json_object_get(root, list[i].property.key))
            ITL_TRY(read_number(root, list[i].property, list[i].value, error));
        else if (*list[i].value == 0)
            m->missing = list[i].property.key;
    return ISITL_OK;
}

static isitl_status read_properties(const json_t *root, itl_properties *m, isitl_error *error)
{
    const char *name = json_string_value(json_object_get(root, "name"));
    if (json_number_value(json_object_get(root, "version")) > 1)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "the material's format is newer than this library: upgrade it");
    ITL_TRY(check_keys(root, material_keys, error));
    if (!name)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "name is missing");
    double solidus, liquidus;
    ITL_TRY(read_number(root, (property){"solidus", "K", 350, 5000}, &solidus, error));
    ITL_TRY(read_number(root, (property){"liquidus", "K", 350, 5000}, &liquidus, error));
    ITL_TRY(itl_alloy_set(&m->alloy, name, solidus, liquidus, error));
    ITL_TRY(read_number(root, (property){"absorptivity", "", 0.001, 1}, &m->absorptivity, error));
    ITL_TRY(read_melt(root, m, error));
    ITL_TRY(read_curve(root, (property){"density", "kg/m^3", 300, 25000}, &m->density, error));
    ITL_TRY(read_curve(root, (property){"specific_heat", "J/(kg K)", 50, 20000}, &m->specific_heat,
                       error));
    return read_curve(root, (property){"conductivity", "W/(m K)", 0.5, 1000}, &m->conductivity,
                      error);
}

/* ---- ORNL's Mist format, which is rewritten as ours ---- */

static const char mist_section[] = "thermophysical_properties";

static isitl_status read_mist_law(const json_t *properties, const char *key, const char *unit,
                                  itl_mist_law *law, isitl_error *error)
{
    const json_t *entry = json_object_get(properties, key),
                 *value = json_object_get(entry, "value"),
                 *terms = json_object_get(entry, "value_laurent_poly");
    const char *own = json_string_value(json_object_get(entry, "unit")),
               *scale = json_string_value(json_object_get(entry, "dependent_variable_unit"));
    *law = (itl_mist_law){key, .factor = 1, .scale = itl_unit_find(scale && terms ? scale : "K")};
    bool valid =
        json_is_number(value) != (terms != NULL) && json_array_size(terms) <= ITL_MIST_TERMS;
    if (json_is_number(value))
        law->coefficients[law->count++] = json_number_value(value);
    for (; valid && (size_t)law->count < json_array_size(terms); law->count++)
        valid = !json_unpack(json_array_get(terms, law->count), "[FF!]",
                             &law->coefficients[law->count], &law->powers[law->count]);
    if (!valid || !law->count)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "%s needs a value, or a value_laurent_poly of up to %d pairs", key,
                        ITL_MIST_TERMS);
    if (!law->scale || strcmp(law->scale->si, "K") != 0)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "%s must depend on a temperature", key);
    if (own && !itl_unit_convert(own, unit, &law->factor))
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "%s must be in '%s' or a unit that converts to it, not '%s'", key, unit,
                        own);
    return ISITL_OK;
}

static isitl_status set_member(json_t *object, const char *key, json_t *value, isitl_error *error)
{
    return json_object_set_new(object, key, value) ? ITL_OUT_OF_MEMORY(error) : ISITL_OK;
}

static isitl_status translate_curve(const isitl_context *context, const json_t *properties,
                                    const itl_mist_curve *names, const double melting[2],
                                    json_t *ours, isitl_error *error)
{
    itl_mist_law solid, liquid;
    ITL_TRY(read_mist_law(properties, names->solid, names->unit, &solid, error));
    const bool phases = json_object_get(properties, names->liquid);
    ITL_TRY(read_mist_law(properties, phases ? names->liquid : names->solid, names->unit, &liquid,
                          error));
    itl_curve curve;
    ITL_TRY(itl_mist_tabulate(context, solid, liquid, melting, &curve, error));
    ITL_TRY(set_member(ours, names->ours, json_array(), error));
    for (int32_t i = 0; i < curve.count; i++)
        if (json_array_append_new(json_object_get(ours, names->ours),
                                  json_pack("[ff]", curve.temperatures[i], curve.values[i])))
            return ITL_OUT_OF_MEMORY(error);
    return ISITL_OK;
}

/* A number that depends on the temperature is taken at the liquidus. */
static isitl_status translate_number(const json_t *properties, const itl_mist_number *names,
                                     json_t *ours, isitl_error *error)
{
    const json_t *entry = json_object_get(properties, names->theirs);
    if (!entry && names->required)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "%s is missing", names->theirs);
    if (!entry)
        return ISITL_OK;
    const char *unit = json_string_value(json_object_get(entry, "unit"));
    const bool temperature = !strcmp(names->unit, "K");
    itl_mist_law law;
    ITL_TRY(read_mist_law(properties, names->theirs, names->unit, &law, error));
    law.factor = temperature ? 1 : law.factor;
    double value = itl_mist_value(&law, json_number_value(json_object_get(ours, "liquidus")));
    if (temperature && unit)
        itl_unit_convert(unit, "K", &value);
    if (!isfinite(value))
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "%s is not finite", names->theirs);
    return set_member(ours, names->ours, json_real(value), error);
}

static isitl_status translate_mist(const isitl_context *context, const json_t *root, json_t *ours,
                                   isitl_error *error)
{
    const json_t *properties = json_object_get(root, mist_section);
    json_t *name = json_object_get(root, "name");
    ITL_TRY(name ? set_member(ours, "name", json_incref(name), error) : ISITL_OK);
    for (const itl_mist_number *names = itl_mist_numbers; names->ours; names++)
        ITL_TRY(translate_number(properties, names, ours, error));
    const double melting[2] = {json_number_value(json_object_get(ours, "solidus")),
                               json_number_value(json_object_get(ours, "liquidus"))};
    for (const itl_mist_curve *names = itl_mist_curves; names->ours; names++)
        ITL_TRY(translate_curve(context, properties, names, melting, ours, error));
    char ignored[512] = "";
    const char *key;
    const json_t *value;
    json_object_foreach((json_t *)properties, key, value)
    {
        if (!itl_mist_uses(key))
            itl_list_append(ignored, sizeof ignored, key);
    }
    itl_note(context, ISITL_NOTE_READING, "the material is in ORNL's Mist format%s%s",
             *ignored ? "; ignored " : "", ignored);
    return ISITL_OK;
}

static isitl_status read_mist(const isitl_context *context, const json_t *root, itl_properties *m,
                              isitl_error *error)
{
    json_t *ours = json_object();
    isitl_status status =
        ours ? translate_mist(context, root, ours, error) : ITL_OUT_OF_MEMORY(error);
    if (status == ISITL_OK)
        status = read_properties(ours, m, error);
    json_decref(ours);
    return status;
}

/* ---- Loading ---- */

/* Its name and aliases, separated by '|'. */
static void list_names(const json_t *root, char *names, size_t size)
{
    const json_t *aliases = json_object_get(root, "aliases");
    snprintf(names, size, "%s", json_string_value(json_object_get(root, "name")));
    for (size_t i = 0; i < json_array_size(aliases); i++)
        snprintf(strchr(names, 0), size - strlen(names), "|%s",
                 json_string_value(json_array_get(aliases, i)));
}

static isitl_status parse(const char *text, isitl_material *material, isitl_error *error)
{
    json_error_t fault;
    json_t *root = json_loads(text, JSON_REJECT_DUPLICATES, &fault);
    if (!root)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "not JSON at line %d: %s", fault.line,
                        fault.text);
    const isitl_status status =
        json_object_get(root, mist_section)
            ? read_mist(material->arena.context, root, &material->properties, error)
            : read_properties(root, &material->properties, error);
    json_decref(root);
    return status;
}

isitl_status isitl_material_parse(const isitl_context *context, const char *json,
                                  isitl_material **material, isitl_error *error)
{
    ITL_REQUIRE(material, error);
    *material = NULL;
    ITL_REQUIRE(context && json, error);
    isitl_material *made = itl_handle_create(context, sizeof *made);
    ITL_HAND_OVER(made, parse(json, made, error), material, error);
}

isitl_status itl_find_built_in_alloy(const char *name, itl_alloy_choice *choice, isitl_error *error)
{
    *choice = (itl_alloy_choice){-1};
    for (size_t i = 0; i < ITL_LENGTH(built_in) && choice->index < 0; i++) {
        json_t *root = json_loads(built_in[i], 0, NULL);
        if (!root)
            return ITL_OUT_OF_MEMORY(error);
        char names[sizeof choice->names];
        list_names(root, names, sizeof names);
        itl_list_append(choice->names, sizeof choice->names,
                        json_string_value(json_object_get(root, "name")));
        if (itl_name_among(name, names)) {
            choice->index = (int32_t)i;
            memcpy(choice->names, names, sizeof names);
        }
        json_decref(root);
    }
    return ISITL_OK;
}

static isitl_status load(const char *name, isitl_material *material, isitl_error *error)
{
    itl_alloy_choice choice;
    ITL_TRY(itl_find_built_in_alloy(name, &choice, error));
    if (choice.index >= 0)
        return parse(built_in[choice.index], material, error);
    ITL_TRY_IN(itl_file_check(name, error), error, "%s is not a built-in material (%s)", name,
               choice.names);
    char *text;
    size_t size;
    ITL_TRY(itl_file_read(name, 1 << 20, &text, &size, &material->arena, error));
    ITL_TRY_IN(parse(itl_skip_mark(text), material, error), error, "%s", name);
    return ISITL_OK;
}

isitl_status isitl_material_load(const isitl_context *context, const char *name_or_path,
                                 isitl_material **material, isitl_error *error)
{
    ITL_REQUIRE(material, error);
    *material = NULL;
    ITL_REQUIRE(context && name_or_path, error);
    isitl_material *made = itl_handle_create(context, sizeof *made);
    ITL_HAND_OVER(made, load(name_or_path, made, error), material, error);
}
