#include "physics/material/mist.h"

enum {
    SOLID_POINTS = 32,
    LIQUID_POINTS = 8
};

/* Mist's laws state no range, so the liquid's is followed this far above the liquidus. */
static const double liquid_span = 500;

const itl_mist_number itl_mist_numbers[] = {
    {"liquidus", "liquidus_temperature", "K", true},
    {"solidus", "solidus_eutectic_temperature", "K", true},
    {"absorptivity", "laser_absorption", "", true},
    {"latent_heat_of_fusion", "latent_heat_fusion", "J/kg"},
    {"latent_heat_of_vaporisation", "latent_heat_vaporization", "J/kg"},
    {"boiling_point", "vaporization_temperature", "K"},
    {"molar_mass", "molecular_mass", "kg/mol"},
    {"viscosity", "dynamic_viscosity", "Pa s"},
    {"surface_tension", "surface_tension", "N/m"},
    {"surface_tension_slope", "marangoni_coefficient", "N/(m K)"},
    {0},
};

const itl_mist_curve itl_mist_curves[] = {
    {"density", "density", "density", "kg/m^3"},
    {"specific_heat", "specific_heat_solid", "specific_heat_liquid", "J/(kg K)"},
    {"conductivity", "thermal_conductivity_solid", "thermal_conductivity_liquid", "W/(m K)"},
    {0},
};

bool itl_mist_uses(const char *key)
{
    bool used = false;
    for (const itl_mist_number *names = itl_mist_numbers; names->ours; names++)
        used |= !strcmp(key, names->theirs);
    for (const itl_mist_curve *names = itl_mist_curves; names->ours; names++)
        used |= !strcmp(key, names->solid) || !strcmp(key, names->liquid);
    return used;
}

double itl_mist_value(const itl_mist_law *law, double kelvins)
{
    const double temperature =
        (kelvins - law->scale->offset) * law->scale->divisor / law->scale->multiplier;
    double sum = 0;
    for (int32_t i = 0; i < law->count; i++)
        sum += law->coefficients[i] * pow(temperature, law->powers[i]);
    return law->factor * sum;
}

/* Some published files label a solid's law in Celsius that was fitted in kelvins. It shows where
 * the liquid's value is the solid's at the solidus, as it often is. */
static void check_scale(const isitl_context *context, itl_mist_law *solid,
                        const itl_mist_law *liquid, double solidus)
{
    itl_mist_law in_kelvins = *solid;
    in_kelvins.scale = itl_unit_find("K");
    const double melt = itl_mist_value(liquid, solidus), labelled = itl_mist_value(solid, solidus),
                 other = itl_mist_value(&in_kelvins, solidus);
    if (!(fabs(other / melt - 1) < 0.005 && fabs(labelled / melt - 1) > 0.03))
        return;
    itl_note(context, ISITL_NOTE_WARNING,
             "%s is labelled as a function of %s, but is read as one of K: only then does it meet "
             "the liquid's %.4g at the solidus, with %.4g and not %.4g",
             solid->key, solid->scale->symbol, melt, other, labelled);
    *solid = in_kelvins;
}

isitl_status itl_mist_tabulate(const isitl_context *context, itl_mist_law solid,
                               itl_mist_law liquid, const double melting[2], itl_curve *curve,
                               isitl_error *error)
{
    check_scale(context, &solid, &liquid, melting[0]);
    curve->count = SOLID_POINTS + LIQUID_POINTS;
    for (int32_t i = 0; i < curve->count; i++) {
        const bool molten = i >= SOLID_POINTS;
        const double temperature =
            molten ? melting[1] + liquid_span * (i - SOLID_POINTS) / (LIQUID_POINTS - 1)
                   : melting[0] - (melting[0] - ITL_ROOM_TEMPERATURE) * (SOLID_POINTS - 1 - i) /
                                      (SOLID_POINTS - 1);
        const itl_mist_law *law = molten ? &liquid : &solid;
        curve->temperatures[i] = temperature;
        curve->values[i] = itl_mist_value(law, temperature);
        if (!isfinite(curve->values[i]))
            return ITL_FAIL(error, ISITL_ERROR_FORMAT, "%s is not finite at %g K", law->key,
                            temperature);
    }
    return ISITL_OK;
}
