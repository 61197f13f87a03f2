#include "physics/fluid/metal.h"

static const float gas_constant = 8.314f, atmosphere = 101325, stefan_boltzmann = 5.67e-8f;
static const float emissivity = 0.35f,
                   film_coefficient = 80; /* of a bright metal under flowing argon */

/* Of the saturated vapour's pressure and flux, what a sonic Knudsen layer leaves (Anisimov
 * 1968). */
static const float recoil_share = 0.54f, escaping_share = 0.82f;

static const float holding = 2e4f; /* Pa: a metal's tension over a spot's width */

static double slope_of_heat(const itl_properties *p, double temperature)
{
    const double solidus = p->alloy.solidus, range = fmax(p->alloy.liquidus - solidus, 1);
    const bool melting = temperature > solidus && temperature < solidus + range;
    return itl_curve_at(&p->density, temperature) *
           (itl_curve_at(&p->specific_heat, temperature) + melting * p->melt.fusion / range);
}

/* Integrates from 0 K to `end`, and fills the tables as it goes if they have a step. */
static double integrate(itl_metal *m, double end)
{
    const double step = 0.25;
    double heat = 0, potential = 0;
    for (int32_t i = 0, row = 0; i * step < end; i++) {
        const double middle = (i + 0.5) * step, slope = slope_of_heat(&m->given, middle),
                     conductivity = itl_curve_at(&m->given.conductivity, middle);
        for (; m->steps_per_heat > 0 && row <= ITL_HEAT_STEPS &&
               row <= (heat + slope * step) * m->steps_per_heat;
             row++) {
            const double rise = (row / (double)m->steps_per_heat - heat) / slope;
            m->temperatures[row] = (float)(i * step + rise);
            m->potentials[row] = (float)(potential + conductivity * rise);
        }
        m->diffusivity = fmaxf(m->diffusivity, (float)(conductivity / slope));
        heat += slope * step;
        potential += conductivity * step;
    }
    return heat;
}

void itl_metal_init(itl_metal *m, const itl_properties *given)
{
    *m = (itl_metal){*given};
    const double liquidus = fmax(given->alloy.liquidus, given->alloy.solidus + 1),
                 hottest = 1.5 * given->melt.boiling;
    m->solid_heat = (float)integrate(m, given->alloy.solidus);
    m->liquid_heat = (float)integrate(m, liquidus);
    m->steps_per_heat = (float)(ITL_HEAT_STEPS / integrate(m, hottest));
    integrate(m, hottest + 10);
    m->density = (float)itl_curve_at(&given->density, liquidus + 1);
    m->conductivity = (float)itl_curve_at(&given->conductivity, given->melt.boiling);
    m->heat_capacity = (float)slope_of_heat(given, given->melt.boiling);
}

float itl_metal_heat(const itl_metal *m, double temperature)
{
    int32_t step = 0;
    while (step < ITL_HEAT_STEPS - 1 && m->temperatures[step + 1] < temperature)
        step++;
    const float *t = m->temperatures + step;
    return (float)((step + (temperature - t[0]) / (t[1] - t[0])) / m->steps_per_heat);
}

/* The slope of the logarithm of the vapour's pressure against -1/T. */
static float steepness_of(const itl_metal *m)
{
    return (float)(m->given.melt.vaporisation * m->given.melt.molar_mass) / gas_constant;
}

/* The recoil is the first paper's Eq. 2 and the flux the second's Eq. 9, both for the vapour's
 * excess over the chamber's gas. Returns the slope of the loss. */
static float skin_at(const itl_metal *m, float temperature, float ambient, itl_skin *skin)
{
    const itl_melt_properties *p = &m->given.melt;
    const float square = temperature * temperature,
                radiation = emissivity * stefan_boltzmann *
                            (square * square - ambient * ambient * ambient * ambient);
    *skin = (itl_skin){temperature, .loss = radiation + film_coefficient * (temperature - ambient)};
    if (temperature <= p->boiling)
        return 0;
    const float unit = (float)p->accommodation * atmosphere,
                excess =
                    unit * (expf(steepness_of(m) * (1 / (float)p->boiling - 1 / temperature)) - 1);
    const float flux = escaping_share /
                       sqrtf(2 * (float)ITL_PI * gas_constant / (float)p->molar_mass * temperature);
    skin->pressure = recoil_share * excess;
    skin->evaporation = flux * excess;
    skin->loss += skin->evaporation * (float)p->vaporisation;
    return flux * (excess + unit) * (float)p->vaporisation * steepness_of(m) / square;
}

/* Newton's method, in steps that are short where evaporation is steep. The melt leaves at
 * Bernoulli's speed, but for pressures so low that its tension holds it. */
itl_skin itl_metal_skin(const itl_metal *m, float absorbed, float below, float conductance,
                        float thinning, float ambient)
{
    const float boiling = (float)m->given.melt.boiling;
    float temperature = ITL_MIN(below + absorbed / conductance, 1.25f * boiling), change = INFINITY;
    itl_skin skin;
    for (int round = 0; round < 40 && !(fabsf(change) < 2); round++) {
        const float slope = skin_at(m, temperature, ambient, &skin), drop = temperature - below;
        const float film =
            drop > 0 && skin.pressure > 0
                ? thinning * skin.pressure * sqrtf(2 / (m->density * (skin.pressure + holding)))
                : 0;
        change = (absorbed - skin.loss - (conductance + film) * drop) /
                 (conductance + slope +
                  film * (1 + drop * steepness_of(m) / (temperature * temperature)));
        temperature += ITL_MIN(change, 0.1f * boiling);
    }
    return skin;
}

float itl_metal_tension(const itl_metal *m, float temperature)
{
    const itl_melt_properties *p = &m->given.melt;
    const double tension =
        p->tension + p->tension_slope * ITL_MAX(temperature - m->given.alloy.liquidus, 0);
    return (float)ITL_MAX(tension, 0.2 * p->tension);
}
