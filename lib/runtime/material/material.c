#include "runtime/material/material.h"

double itl_curve_at(const itl_curve *curve, double temperature)
{
    int32_t above = 0;
    while (above < curve->count && curve->temperatures[above] <= temperature)
        above++;
    if (above == 0 || above == curve->count)
        return curve->values[above ? above - 1 : 0];
    const double *t = curve->temperatures + above - 1, *v = curve->values + above - 1;
    return v[0] + (v[1] - v[0]) * (temperature - t[0]) / (t[1] - t[0]);
}

double itl_curve_mean(const itl_curve *curve, const itl_curve *factor, double from, double to)
{
    const int samples = 128;
    double sum = 0;
    for (int i = 0; i < samples; i++) {
        const double temperature = from + (to - from) * (i + 0.5) / samples;
        sum += itl_curve_at(curve, temperature) * (factor ? itl_curve_at(factor, temperature) : 1);
    }
    return sum / samples;
}

void isitl_material_destroy(isitl_material *material)
{
    if (material)
        itl_arena_free(&material->arena);
}

const char *isitl_material_name(const isitl_material *material)
{
    return material ? material->properties.alloy.name : NULL;
}

double isitl_material_solidus(const isitl_material *material)
{
    return material ? material->properties.alloy.solidus : NAN;
}

double isitl_material_liquidus(const isitl_material *material)
{
    return material ? material->properties.alloy.liquidus : NAN;
}
