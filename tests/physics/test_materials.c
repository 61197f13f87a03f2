/* Material files: their keys, their units, and ORNL's Mist format. */
#include "support.h"

#include "runtime/material/material.h"

#include <stdio.h>

static char warnings[2048];

static void keep_warning(void *user, isitl_note_kind kind, const char *message)
{
    (void)user;
    if (kind == ISITL_NOTE_WARNING)
        snprintf(warnings, sizeof warnings, "%s", message);
}

static isitl_status parse(const char *text, itl_properties *properties)
{
    isitl_material *material;
    warnings[0] = 0;
    isitl_context_set_notes(context, keep_warning, NULL);
    const isitl_status status = isitl_material_parse(context, text, &material, &error);
    if (material)
        *properties = material->properties;
    isitl_material_destroy(material);
    return status;
}

static isitl_status parse_ours(const char *solidus, const char *rest, itl_properties *properties)
{
    char text[1024];
    snprintf(text, sizeof text,
             "{\"name\": \"made-up\", \"solidus\": %s, \"liquidus\": 1723, \"absorptivity\": 0.3, "
             "\"density\": {\"value\": 8, \"unit\": \"g/cm3\"}, \"specific_heat\": 600, "
             "\"conductivity\": {\"value\": 25, \"unit\": \"W/m/K\", \"source\": \"a book\"}%s}",
             solidus, rest);
    return parse(text, properties);
}

START_TEST(units_are_converted_and_remarks_pass)
{
    itl_properties m = {0};
    OK(parse_ours("{\"value\": 1260, \"unit\": \"\u00b0C\"}",
                  ", \"note\": \"\", \"_lot\": 7, \"viscosity\": {\"value\": 7, \"unit\": \"cP\"}",
                  &m));
    CLOSE(m.alloy.solidus, 1533.15, 1e-14);
    CLOSE(m.density.values[0], 8000, 1e-14);
    CLOSE(m.conductivity.values[0], 25, 0);
    CLOSE(m.melt.viscosity, 7e-3, 1e-14);
}

START_TEST(an_unknown_key_or_unit_is_refused)
{
    static const char *const cases[][3] = {
        {"{\"value\": 1260, \"units\": \"C\"}", "",
         "'units' is unknown, and the nearest is 'unit'"},
        {"1658", ", \"acommodation\": 0.3", "nearest is 'accommodation'"},
        {"1658", ", \"latent_heat_of_vaporization\": 6e6", "is 'latent_heat_of_vaporisation'"},
        {"1658", ", \"dynamic_viscosity\": 0.007", "nearest is 'viscosity'"},
        {"{\"value\": 1260, \"unit\": \"W\"}", "", "solidus must be in 'K'"},
        {"{\"value\": 1260, \"unit\": [\"C\"]}", "", "must be text"},
        {"\"1260 C\"", "", "without quotes"}};
    itl_properties m = {0};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        FAILS(parse_ours(cases[i][0], cases[i][1], &m), ISITL_ERROR_FORMAT, cases[i][2]);
}

/* The solid's conductivity is 5 + T / 100, with T labelled as Celsius. */
static isitl_status parse_mist(int liquid_conductivity, itl_properties *properties)
{
    char text[2048];
    snprintf(text, sizeof text,
             "{\"name\": \"made-up\", \"thermophysical_properties\": {"
             "\"density\": {\"value\": 8400, \"unit\": \"kg/m^3\"},"
             "\"specific_heat_solid\": {\"value_laurent_poly\": [[300, 0], [0.25, 1]],"
             " \"dependent_variable_unit\": \"K\", \"unit\": \"J/(kg~K)\"},"
             "\"specific_heat_liquid\": {\"value\": 710, \"unit\": \"J/(kg~K)\"},"
             "\"thermal_conductivity_solid\": {\"value_laurent_poly\": [[5, 0], [0.01, 1]],"
             " \"dependent_variable_unit\": \"C\", \"unit\": \"J/(m~s~K)\"},"
             "\"thermal_conductivity_liquid\": {\"value\": %d, \"unit\": \"J/(m~s~K)\"},"
             "\"molecular_mass\": {\"value\": 58, \"unit\": \"g/mol\"},"
             "\"liquidus_temperature\": {\"value\": 1300, \"unit\": \"C\"},"
             "\"solidus_eutectic_temperature\": {\"value\": 1500, \"unit\": \"K\"},"
             "\"laser_absorption\": {\"value\": 0.36, \"unit\": \"None\"}}}",
             liquid_conductivity);
    return parse(text, properties);
}

START_TEST(mist_is_read_by_its_labels_unless_only_kelvins_fit)
{
    itl_properties m = {0};
    OK(parse_mist(30, &m));
    ck_assert_str_eq(warnings, "");
    CLOSE(m.alloy.liquidus, 1573.15, 1e-14);
    CLOSE(m.melt.molar_mass, 0.058, 1e-14);
    CLOSE(itl_curve_at(&m.specific_heat, 1000), 550, 1e-12);
    CLOSE(itl_curve_at(&m.conductivity, 1273.15), 15, 1e-12);
    CLOSE(itl_curve_at(&m.conductivity, 2000), 30, 1e-12);

    OK(parse_mist(20, &m));
    ck_assert_ptr_nonnull(strstr(warnings, "thermal_conductivity_solid is labelled"));
    CLOSE(itl_curve_at(&m.conductivity, 1000), 15, 1e-12);
    FAILS(parse("{\"name\": \"x\", \"thermophysical_properties\": {}}", &m), ISITL_ERROR_FORMAT,
          "liquidus_temperature is missing");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, units_are_converted_and_remarks_pass);
    tcase_add_test(tests, an_unknown_key_or_unit_is_refused);
    tcase_add_test(tests, mist_is_read_by_its_labels_unless_only_kelvins_fit);
}
