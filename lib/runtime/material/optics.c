/* The optical absorptivity of a melt, from its electrical resistivity or from measured values. */
#include "runtime/core/numeric.h"
#include "runtime/material/material.h"

#include <isitl/units.h>

#include <complex.h>

static const double speed_of_light = 299792458, vacuum_permittivity = 8.8541878e-12,
                    electron_mass = 9.1093837e-31, elementary_charge = 1.602176634e-19,
                    avogadro = 6.02214076e23;

/* The mean time between an electron's collisions, m / (n e^2 resistivity). It is 0 for a material
 * with no valence: in a liquid transition metal it is much shorter than the light's period. */
static double relaxation_time(const itl_properties *p, double resistivity, double temperature)
{
    if (!(p->optical.valence > 0))
        return 0;
    const double electrons =
        p->optical.valence * avogadro * itl_curve_at(&p->density, temperature) / p->melt.molar_mass;
    return electron_mass / (electrons * itl_square(elementary_charge) * resistivity);
}

/* Drude's permittivity, 1 + i / (epsilon_0 resistivity omega (1 - i omega tau)), and then Fresnel's
 * reflectance at normal incidence. Where omega tau is small and the wavelength long, this tends to
 * the Hagen-Rubens law, sqrt(8 epsilon_0 omega resistivity). */
static double drude_absorptivity(const itl_properties *p, double wavelength, double temperature)
{
    const double omega = 2 * ITL_PI * speed_of_light / wavelength,
                 resistivity = itl_curve_at(&p->optical.resistivity, temperature),
                 tau = relaxation_time(p, resistivity, temperature);
    const double complex index =
        csqrt(1 + I / (vacuum_permittivity * resistivity * omega * (1 - I * omega * tau)));
    return 1 - itl_square(cabs((index - 1) / (index + 1)));
}

/* A wavelength that was converted from another unit may miss a table's end by a rounding error. */
static bool covers(const itl_curve *spectrum, double wavelength)
{
    return spectrum->count && wavelength >= spectrum->temperatures[0] * (1 - 1e-9) &&
           wavelength <= spectrum->temperatures[spectrum->count - 1] * (1 + 1e-9);
}

isitl_property itl_optical_source(const itl_properties *properties, double wavelength)
{
    if (itl_property_given(properties, ISITL_PROPERTY_MELT_ABSORPTIVITY))
        return ISITL_PROPERTY_MELT_ABSORPTIVITY;
    if (covers(&properties->optical.spectrum, wavelength))
        return ISITL_PROPERTY_SPECTRAL_ABSORPTIVITY;
    return properties->optical.resistivity.count ? ISITL_PROPERTY_RESISTIVITY
                                                 : ISITL_PROPERTY_ABSORPTIVITY;
}

double itl_melt_absorptivity_at(const itl_properties *properties, double wavelength,
                                double temperature)
{
    switch (itl_optical_source(properties, wavelength)) {
    case ISITL_PROPERTY_MELT_ABSORPTIVITY:
        return properties->melt.absorptivity;
    case ISITL_PROPERTY_SPECTRAL_ABSORPTIVITY:
        return itl_curve_at(&properties->optical.spectrum, wavelength);
    case ISITL_PROPERTY_RESISTIVITY:
        return drude_absorptivity(properties, wavelength, temperature);
    default:
        return properties->absorptivity;
    }
}

/* A melt_absorptivity is taken to be for whatever wavelength is given. */
isitl_status itl_check_wavelength(const itl_properties *properties, double wavelength,
                                  isitl_error *error)
{
    ITL_TRY(isitl_setting_check("wavelength", wavelength, error));
    if (fabs(wavelength / ITL_DEFAULT_WAVELENGTH - 1) > ITL_SAME_WAVELENGTH &&
        itl_optical_source(properties, wavelength) == ISITL_PROPERTY_ABSORPTIVITY)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "%s has only one absorptivity: for another wavelength, add its resistivity "
                        "or its spectral_absorptivity, or leave the wavelength out",
                        properties->alloy.name);
    return ISITL_OK;
}

double itl_melt_absorptivity(const itl_properties *properties, double wavelength)
{
    return itl_melt_absorptivity_at(properties, wavelength, properties->alloy.liquidus);
}

/* Drude's law gives more than calorimetry finds on a still melt. The factor was fitted to that and
 * to measured tracks. Fresnel's law for a metal cannot go much above the limit. */
double itl_traced_absorptivity(const itl_properties *properties, double wavelength)
{
    const bool by_drude = itl_optical_source(properties, wavelength) == ISITL_PROPERTY_RESISTIVITY;
    const double flat = itl_melt_absorptivity_at(properties, wavelength, properties->melt.boiling);
    return fmin((by_drude ? 0.85 : 1) * flat, 0.8);
}

double isitl_material_melt_absorptivity(const isitl_material *material, double wavelength)
{
    wavelength = wavelength == 0 ? ITL_DEFAULT_WAVELENGTH : wavelength;
    return material && wavelength >= 1e-7 && wavelength <= 1e-4
               ? itl_melt_absorptivity(&material->properties, wavelength)
               : NAN;
}
