/* Reading a material from JSON, in our format or in ORNL's Mist. */
#include "physics/material/material_file.h"

#include "field/field.h"
#include "formats/text/spelling.h"
#include "physics/material/mist.h"
#include "runtime/core/text.h"
#include "runtime/material/material.h"
#include "runtime/settings/units.h"

#include <jansson.h>
#include <stdio.h>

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
    const char *unit, *source;
    bool estimate;
} stated;

/* A property is its value, or an object that holds the value beside its unit and source. */
static isitl_status find_value(const json_t *entry, const itl_property_info *p, stated *s,
                               isitl_error *error)
{
    *s = (stated){entry, p->unit};
    if (json_is_object(entry)) {
        ITL_TRY_IN(check_keys(entry, "value|unit|estimate", error), error, "in %s", p->key);
        const json_t *unit = json_object_get(entry, "unit"),
                     *estimate = json_object_get(entry, "estimate");
        if (unit && !json_is_null(unit) && !json_is_string(unit))
            return ITL_FAIL(error, ISITL_ERROR_FORMAT, "the unit of %s must be text", p->key);
        if (estimate && !json_is_boolean(estimate))
            return ITL_FAIL(error, ISITL_ERROR_FORMAT, "in %s, estimate must be true or false",
                            p->key);
        *s = (stated){json_object_get(entry, "value"),
                      json_is_string(unit) ? json_string_value(unit) : p->unit,
                      json_string_value(json_object_get(entry, "source")), json_is_true(estimate)};
    }
    if (!itl_unit_convert(s->unit, p->unit, &(double){0}))
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "%s must be in '%s' or a unit that converts to it, not '%s'", p->key,
                        p->unit, s->unit);
    return s->value ? ISITL_OK : ITL_FAIL(error, ISITL_ERROR_FORMAT, "%s is missing", p->key);
}

static isitl_status to_number(const json_t *value, const char *unit, const itl_property_info *p,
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

static isitl_status to_curve(const stated *s, const itl_property_info *p, itl_curve *curve,
                             isitl_error *error)
{
    const bool spectral = p->form == ITL_BY_WAVELENGTH;
    const size_t count = json_array_size(s->value);
    if (spectral && count < 2)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "%s needs at least two points of [metres, value]; for one value at every "
                        "wavelength, give melt_absorptivity",
                        p->key);
    curve->count = 1;
    if (!count)
        return to_number(s->value, s->unit, p, curve->values, error);
    if (count > ITL_MAX_CURVE_POINTS)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "%s has more than %d points", p->key,
                        ITL_MAX_CURVE_POINTS);
    curve->count = (int32_t)count;
    double least = spectral ? 1e-7 : 100;
    for (int32_t i = 0; i < curve->count; least = curve->temperatures[i++]) {
        const json_t *pair = json_array_get(s->value, i);
        const double at = curve->temperatures[i] = json_number_value(json_array_get(pair, 0));
        if (json_array_size(pair) != 2 || at < least || (spectral && at > 1e-4))
            return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                            "point %d of %s must be [%s, value], in order of %s", i + 1, p->key,
                            spectral ? "metres" : "kelvins",
                            spectral ? "wavelength" : "temperature");
        ITL_TRY(to_number(json_array_get(pair, 1), s->unit, p, &curve->values[i], error));
    }
    return ISITL_OK;
}

/* Conduction needs none of the fluid's properties, so one that is absent is only noted. */
static isitl_status read_property(const json_t *root, isitl_property property,
                                  isitl_material *material, isitl_error *error)
{
    itl_properties *m = &material->properties;
    itl_property_info p = itl_property_table[property];
    const json_t *entry = json_object_get(root, p.key);
    if (!entry && p.need == ITL_NEEDED_FOR_FLUID && !m->missing)
        m->missing = p.key;
    if (!entry && p.need != ITL_ALWAYS_NEEDED)
        return ISITL_OK;
    if (property == ISITL_PROPERTY_BOILING_POINT)
        p.low = 1.1 * m->alloy.liquidus;
    stated s;
    ITL_TRY(find_value(entry, &p, &s, error));
    void *storage = (char *)m + p.offset;
    ITL_TRY(p.form == ITL_CONSTANT ? to_number(s.value, s.unit, &p, storage, error)
                                   : to_curve(&s, &p, storage, error));
    m->given |= 1U << property;
    m->estimated |= (uint32_t)s.estimate << property;
    if (s.source) {
        char *copy;
        ITL_NEW(copy, strlen(s.source) + 1, &material->arena, error);
        material->sources[property] = memcpy(copy, s.source, strlen(s.source) + 1);
    }
    return ISITL_OK;
}

static void append_name(char *names, size_t size, const char *name)
{
    const size_t used = strlen(names);
    if (name)
        snprintf(names + used, size - used, "%s%s", used ? "|" : "", name);
}

static isitl_status read_properties(const json_t *root, isitl_material *material,
                                    isitl_error *error)
{
    if (json_number_value(json_object_get(root, "version")) > 1)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "the material's format is newer than this library: upgrade it");
    char keys[512] = "version|name|aliases";
    for (int i = 0; i < ITL_PROPERTY_COUNT; i++)
        append_name(keys, sizeof keys, itl_property_table[i].key);
    ITL_TRY(check_keys(root, keys, error));
    const char *name = json_string_value(json_object_get(root, "name"));
    if (!name)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "name is missing");

    itl_properties *m = &material->properties;
    m->melt.accommodation = 1;
    for (int i = 0; i < ITL_PROPERTY_COUNT; i++) {
        ITL_TRY(read_property(root, i, material, error));
        if (i == ISITL_PROPERTY_LIQUIDUS)
            ITL_TRY(itl_alloy_set(&m->alloy, name, m->alloy.solidus, m->alloy.liquidus, error));
    }
    if (!itl_property_given(m, ISITL_PROPERTY_MELT_ABSORPTIVITY))
        m->melt.absorptivity = m->absorptivity;
    if (m->optical.valence > 0 && !(m->optical.resistivity.count && m->melt.molar_mass > 0))
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "valence has no effect without resistivity and molar_mass: add those");
    return ISITL_OK;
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

static isitl_status read_mist(const json_t *root, isitl_material *material, isitl_error *error)
{
    json_t *ours = json_object();
    isitl_status status = ours ? translate_mist(material->arena.context, root, ours, error)
                               : ITL_OUT_OF_MEMORY(error);
    if (status == ISITL_OK)
        status = read_properties(ours, material, error);
    json_decref(ours);
    return status;
}

/* ---- Either format ---- */

static isitl_status parse(const char *text, isitl_material *material, isitl_error *error)
{
    json_error_t fault;
    json_t *root = json_loads(text, JSON_REJECT_DUPLICATES, &fault);
    if (!root)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "not JSON at line %d: %s", fault.line,
                        fault.text);
    const isitl_status status = json_object_get(root, mist_section)
                                    ? read_mist(root, material, error)
                                    : read_properties(root, material, error);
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

isitl_status itl_material_names(const char *json, char *names, size_t size, isitl_error *error)
{
    json_t *root = json_loads(json, 0, NULL);
    if (!root)
        return ITL_OUT_OF_MEMORY(error);
    const json_t *aliases = json_object_get(root, "aliases");
    *names = 0;
    append_name(names, size, json_string_value(json_object_get(root, "name")));
    for (size_t i = 0; i < json_array_size(aliases); i++)
        append_name(names, size, json_string_value(json_array_get(aliases, i)));
    json_decref(root);
    return ISITL_OK;
}
