#include "physics/fluid/melt/metal.h"

enum {
    SAMPLES = 3 * 128 + 1 /* evenly through the solid, the mushy zone and the liquid */
};

double itl_spline_at(const itl_linear_spline *spline, double x)
{
    double sum = 0;
    for (int k = 0; k < ITL_KNOTS; k++)
        sum += spline->bends[k] * ITL_MAX(x - spline->knots[k], 0);
    return sum;
}

/* Starts from the ends of the three ranges, and adds each further knot where the spline is furthest
 * from the samples. */
static itl_linear_spline fit_spline(const double *x, const double *y)
{
    int knots[ITL_KNOTS + 1] = {0, SAMPLES / 3, 2 * (SAMPLES / 3), SAMPLES - 1}, count = 4;
    for (; count <= ITL_KNOTS; count++) {
        int worst = 0, piece = 0;
        double furthest = -1;
        for (int k = 0; k + 1 < count; k++)
            for (int i = knots[k] + 1, a = knots[k], b = knots[k + 1]; i < b; i++) {
                const double gap =
                    fabs(y[a] + (y[b] - y[a]) * (x[i] - x[a]) / (x[b] - x[a]) - y[i]);
                if (gap > furthest) {
                    furthest = gap;
                    worst = i;
                    piece = k;
                }
            }
        memmove(knots + piece + 2, knots + piece + 1, (count - piece - 1) * sizeof *knots);
        knots[piece + 1] = worst;
    }
    itl_linear_spline spline;
    double before = 0;
    for (int k = 0; k < ITL_KNOTS; k++) {
        const double slope = (y[knots[k + 1]] - y[knots[k]]) / (x[knots[k + 1]] - x[knots[k]]);
        spline.knots[k] = (float)x[knots[k]];
        spline.bends[k] = (float)(slope - before);
        before = slope;
    }
    return spline;
}

void itl_metal_init(itl_metal *m, const itl_properties *given)
{
    *m = (itl_metal){*given};
    const double solidus = given->alloy.solidus,
                 liquidus = fmax(given->alloy.liquidus, solidus + 1),
                 ends[] = {0, solidus, liquidus, 1.5 * fmax(given->melt.boiling, liquidus)};
    double temperatures[SAMPLES] = {0}, enthalpies[SAMPLES] = {0}, potentials[SAMPLES] = {0};
    for (int i = 1; i < SAMPLES; i++) {
        const int range = (i - 1) / (SAMPLES / 3);
        const double rise = (ends[range + 1] - ends[range]) * 3 / (SAMPLES - 1),
                     middle = temperatures[i - 1] + rise / 2,
                     latent = range == 1 ? given->melt.fusion / (liquidus - solidus) : 0,
                     capacity = itl_curve_at(&given->density, middle) *
                                (itl_curve_at(&given->specific_heat, middle) + latent),
                     conductivity = itl_curve_at(&given->conductivity, middle);
        temperatures[i] = temperatures[i - 1] + rise;
        enthalpies[i] = enthalpies[i - 1] + capacity * rise;
        potentials[i] = potentials[i - 1] + conductivity * rise;
        m->diffusivity = fmaxf(m->diffusivity, (float)(conductivity / capacity));
    }
    m->temperature = fit_spline(enthalpies, temperatures);
    m->potential = fit_spline(enthalpies, potentials);
    m->solidus_enthalpy = (float)enthalpies[SAMPLES / 3];
    m->liquidus_enthalpy = (float)enthalpies[SAMPLES - 1 - SAMPLES / 3];
    m->density = (float)itl_curve_at(&given->density, liquidus + 1);
    m->conductivity = (float)itl_curve_at(&given->conductivity, given->melt.boiling);
    m->heat_capacity = (float)(itl_curve_at(&given->density, given->melt.boiling) *
                               itl_curve_at(&given->specific_heat, given->melt.boiling));
}

float itl_metal_enthalpy(const itl_metal *m, double temperature)
{
    const itl_linear_spline *spline = &m->temperature;
    double slope = spline->bends[0];
    int k = 0;
    while (k + 1 < ITL_KNOTS && itl_spline_at(spline, spline->knots[k + 1]) < temperature)
        slope += spline->bends[++k];
    return (float)(spline->knots[k] +
                   (temperature - itl_spline_at(spline, spline->knots[k])) / slope);
}
