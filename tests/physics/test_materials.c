/* Material files: their keys and units, ORNL's Mist format, the built-in ones, and optics. */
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

START_TEST(properties_are_read_back_with_their_sources)
{
    isitl_material *material;
    OK(isitl_material_load(context, "inconel-718", &material, &error));
    CLOSE(isitl_material_value(material, ISITL_PROPERTY_CONDUCTIVITY, 423), 11.85, 1e-12);
    CLOSE(isitl_material_value(material, ISITL_PROPERTY_VISCOSITY, NAN), 0.0072, 0);
    ck_assert(isnan(isitl_material_value(material, ISITL_PROPERTY_CONDUCTIVITY, NAN)));
    ck_assert(isnan(isitl_material_value(material, ISITL_PROPERTY_ACCOMMODATION, 0)));
    ck_assert_int_eq(isitl_material_point_count(material, ISITL_PROPERTY_DENSITY), 14);
    double point[2];
    isitl_material_point(material, ISITL_PROPERTY_DENSITY, 13, point);
    ck_assert(point[0] == 1609 && point[1] == 7400);
    isitl_material_point(material, ISITL_PROPERTY_DENSITY, 14, point);
    ck_assert(isnan(point[0]) && isnan(point[1]));
    ck_assert(isitl_material_is_estimate(material, ISITL_PROPERTY_BOILING_POINT));
    ck_assert(!isitl_material_is_estimate(material, ISITL_PROPERTY_SOLIDUS));
    ck_assert_ptr_nonnull(strstr(isitl_material_source(material, ISITL_PROPERTY_SOLIDUS), "Mills"));
    isitl_material_destroy(material);
}

static itl_properties built_in(const char *name)
{
    isitl_material *material;
    OK(isitl_material_load(context, name, &material, &error));
    for (int property = 0; isitl_property_name(property); property++)
        if (isitl_material_point_count(material, property))
            ck_assert_str_ne(isitl_material_source(material, property), "");
    const itl_properties properties = material->properties;
    isitl_material_destroy(material);
    return properties;
}

/* Two rules of thumb catch a slip of a digit or a unit: a metal's entropy is about 10 J/(mol K) of
 * fusion (Richards), and about 110 of vaporisation (Trouton). */
START_TEST(every_built_in_material_is_complete_and_plausible)
{
    int32_t count = 0;
    for (; isitl_built_in_material(count); count++) {
        const itl_properties m = built_in(isitl_built_in_material(count));
        ck_assert_str_eq(m.alloy.name, isitl_built_in_material(count));
        ck_assert_ptr_null(m.missing);
        ck_assert(itl_property_given(&m, ISITL_PROPERTY_RESISTIVITY));
        CLOSE(m.melt.fusion * m.melt.molar_mass / m.alloy.liquidus, 10.5, 0.4);
        CLOSE(m.melt.vaporisation * m.melt.molar_mass / m.melt.boiling, 120, 0.2);
        CLOSE(itl_curve_at(&m.specific_heat, 300) * m.melt.molar_mass, 25, 0.1);
    }
    ck_assert_int_eq(count, 14);
    static const char *const aliases[][2] = {
        {"1.2709", "Maraging steel"}, {"AA6061", "Al6061"}, {"17-4 PH", "17-4PH"},
        {"cocrmo", "CoCr"},           {"W", "Tungsten"},    {"HX", "Hastelloy X"}};
    for (size_t i = 0; i < sizeof aliases / sizeof *aliases; i++) {
        const itl_properties m = built_in(aliases[i][0]);
        ck_assert_str_eq(m.alloy.name, aliases[i][1]);
    }
}

START_TEST(optical_data_is_used_in_order)
{
    static const char resistivity[] = ", \"resistivity\": {\"value\": 140, \"unit\": "
                                      "\"\u00b5\u03a9\u00b7cm\", \"estimate\": true}";
    static const char spectrum[] = ", \"spectral_absorptivity\": [[4e-7, 0.6], [6e-7, 0.5]]";
    char keys[512];
    itl_properties m = {};
    OK(parse_ours("1658", "", &m));
    CLOSE(itl_melt_absorptivity(&m, 5e-7), 0.3, 0);

    snprintf(keys, sizeof keys, "%s%s", resistivity, spectrum);
    OK(parse_ours("1658", keys, &m));
    CLOSE(m.optical.resistivity.values[0], 1.4e-6, 1e-12);
    ck_assert_uint_eq(m.estimated, 1U << ISITL_PROPERTY_RESISTIVITY);
    CLOSE(itl_melt_absorptivity(&m, 5e-7), 0.55, 1e-12);
    /* The series of Hagen and Rubens in Bramson's form, with r in ohm m over m. */
    const double r = 1.4e-6 / 10.6e-6;
    CLOSE(itl_melt_absorptivity(&m, 10.6e-6), 0.365 * sqrt(r) - 0.0667 * r + 0.006 * r * sqrt(r),
          0.005);

    snprintf(keys, sizeof keys, "%s%s, \"melt_absorptivity\": 0.25", resistivity, spectrum);
    OK(parse_ours("1658", keys, &m));
    CLOSE(itl_melt_absorptivity(&m, 5e-7), 0.25, 0);

    static const char *const faults[][2] = {
        {", \"resistivity\": 140", "from 1e-08 to 1e-05 ohm m"},
        {", \"spectral_absorptivity\": [[515, 0.4], [1070, 0.05]]", "[metres, value]"},
        {", \"spectral_absorptivity\": 0.4", "at least two points"},
        {", \"valence\": 3", "without resistivity"},
        {", \"viscosity\": {\"value\": 0.007, \"estimate\": \"yes\"}", "true or false"}};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        FAILS(parse_ours("1658", faults[i][0], &m), ISITL_ERROR_FORMAT, faults[i][1]);
}

/* The measured values follow from the optical constants of Ordal et al., Appl. Opt. 26 (1987) 744
 * and 27 (1988) 1203, and of Karlsson and Ribbing, J. Appl. Phys. 53 (1982) 6340. They are at room
 * temperature, and so are the resistivities. */
START_TEST(resistivity_gives_published_absorptivities)
{
    static const struct {
        double resistivity, wavelength, measured, tolerance;
    } solids[] = {{9.7e-8, 10.6e-6, 0.0315, 0.15}, /* iron */
                  {7.0e-8, 10.6e-6, 0.0237, 0.3},  /* nickel */
                  {7.4e-7, 1070e-9, 0.295, 0.15},  /* austenitic steel */
                  {7.4e-7, 515e-9, 0.372, 0.15}};
    for (size_t i = 0; i < sizeof solids / sizeof *solids; i++) {
        const itl_properties m = {.optical.resistivity = {1, {}, {solids[i].resistivity}}};
        CLOSE(itl_melt_absorptivity(&m, solids[i].wavelength), solids[i].measured,
              solids[i].tolerance);
    }
    /* Below the keyhole's threshold, Trapp et al. (2017) measured 0.25 to 0.34 on 316L, and 0.14 on
     * aluminium, whose surface is somewhere between melting and boiling. */
    const itl_properties steel = built_in("304L"), aluminium = built_in("Al6061"),
                         copper = built_in("CuCrZr");
    CLOSE(itl_melt_absorptivity(&steel, ITL_DEFAULT_WAVELENGTH), 0.34, 0.05);
    ck_assert_double_lt(itl_melt_absorptivity(&aluminium, ITL_DEFAULT_WAVELENGTH), 0.14);
    ck_assert_double_gt(itl_melt_absorptivity_at(&aluminium, ITL_DEFAULT_WAVELENGTH, 2792), 0.14);
    /* Copper absorbs green light by interband transitions, which Drude's model does not have. */
    ck_assert_double_gt(itl_melt_absorptivity(&copper, 515e-9),
                        5 * itl_melt_absorptivity(&copper, 1070e-9));
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, properties_are_read_back_with_their_sources);
    tcase_add_test(tests, every_built_in_material_is_complete_and_plausible);
    tcase_add_test(tests, optical_data_is_used_in_order);
    tcase_add_test(tests, resistivity_gives_published_absorptivities);
    tcase_add_test(tests, units_are_converted_and_remarks_pass);
    tcase_add_test(tests, an_unknown_key_or_unit_is_refused);
    tcase_add_test(tests, mist_is_read_by_its_labels_unless_only_kelvins_fit);
}
