#include "runtime/pool/far_field.h"

static itl_far_field from_properties(const itl_alloy_constants *c, const itl_alloy_pool *pool)
{
    const double conductivity = itl_solid_conductivity(c);
    const double strength = pool->absorptance * pool->power / (2 * ITL_PI * conductivity);
    return (itl_far_field){.preheat = (float)pool->preheat,
                           .depth = (float)pool->sizes[ISITL_KEYHOLE],
                           .log_strength = (float)log(strength),
                           .decay = (float)(pool->speed * c->solid_capacity / (2 * conductivity))};
}

/* A trained model knows no properties, so this takes the point source whose isotherm is as long
 * behind it and as large in section as the coldest level. For a fast source that section's radius
 * squared is 2 tail / (e decay), and for a still one it is the tail squared. */
static itl_far_field from_outline(const itl_surfaces *surfaces, double preheat)
{
    const itl_ray_basis *basis = &surfaces->basis;
    const double tail =
        fmax(2 * basis->semi_axes[0] - (basis->front - basis->centre[0]), basis->semi_axes[0]);
    const double section = basis->semi_axes[1] * basis->semi_axes[2];
    const double rise = fmax(fmin(surfaces->imaging->levels[0], basis->peak) - preheat, 1e-3);
    return (itl_far_field){.preheat = (float)preheat,
                           .depth = (float)basis->keyhole_depth,
                           .log_strength = (float)log(rise * tail),
                           .decay = (float)fmax(2 * exp(-1) * (tail / section - 1 / tail), 0)};
}

itl_far_field itl_far_field_of(const isitl_model *model, const double *point,
                               const itl_estimate *estimate, const itl_surfaces *surfaces)
{
    if (model->any_alloy)
        return from_properties(&model->any_alloy->constants, &estimate->alloy);
    const double preheat =
        itl_setting_at(model->description, isitl_model_find_setting(model, "preheat"), point);
    const double coldest = fmin(surfaces->imaging->levels[0], surfaces->basis.peak);
    return from_outline(surfaces, fmin(isnan(preheat) ? ITL_ROOM_TEMPERATURE : preheat, coldest));
}
