/* Options that several commands take: those of training, and of the solidus and the levels. */
#include "cli.h"

#include <limits.h>

outcome option_training(app *a, const char *source, training_options *options)
{
    long long seed = 1;
    double effort = 1;
    TRY(option_integer(a, "seed", 0, LLONG_MAX, &seed));
    TRY(option_quantity(a, "effort", "", &effort));
    if (!(effort >= 0.001 && effort <= 100))
        return MISUSE(a, "--effort takes a number from 0.001 to 100");
    /* A model travels, so it does not carry the folders of this machine. */
    *options =
        (training_options){(uint64_t)seed, effort,
                           option_text(a, "origin") ? option_text(a, "origin") : base_name(source)};
    return DONE;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

outcome option_thermal(app *a, thermal_options *thermal)
{
    *thermal = (thermal_options){0};
    const char *material = option_text(a, "material");
    if (material && option_text(a, "solidus"))
        return MISUSE(a, "give --material or --solidus, not both");
    TRY(option_quantity(a, "solidus", "K", &thermal->solidus));
    if (material) {
        CALL(isitl_material_load(a->context, material, &a->material, &a->error));
        *thermal =
            (thermal_options){isitl_material_name(a->material), isitl_material_solidus(a->material),
                              isitl_material_liquidus(a->material)};
    }
    int count;
    TRY(option_list(a, "levels", "K", thermal->levels, ISITL_MAX_LEVELS, &count));
    thermal->level_count = count;
    qsort(thermal->levels, count, sizeof(double), by_value);
    return DONE;
}

outcome require_solidus(app *a, double solidus, const thermal_options *thermal)
{
    if (solidus != 0 || thermal->level_count)
        return DONE;
    return MISUSE(a, "the data does not give its solidus, which is never guessed: add --material, "
                     "--solidus or --levels");
}
