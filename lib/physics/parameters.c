#include "physics/parameters.h"

#include "runtime/core/error.h"

#include <isitl/units.h>

#include <math.h>

#define SETTING(identifier, description, use, spellings) \
    {ITL_UNPACK use, .setting = &itl_known_settings[ITL_SETTING_##identifier]},
#define OPTION(...)                       \
    .setting = &(const itl_known_setting) \
    {                                     \
        __VA_ARGS__                       \
    }

/* clang-format off */
const itl_parameter itl_parameters[] = {
    ITL_SETTINGS(SETTING)
    {ISITL_CELL, "the side of a cell",
     OPTION("cell", "m", .low = 1e-8, .high = 0.01, .usual = NAN)},
    {ISITL_PARAMETER_COARSENING, "a factor on the default cell", ITL_FLUID_ONLY,
     OPTION("coarsening", "", .low = 0.1, .high = 4, .usual = 1)},
    {ISITL_SEED, "the seed of the powder's packing",
     OPTION("seed", "", .low = 0, .high = 0x1p53, .usual = 1)},
    {ISITL_CONDUCTIVITY, "a constant thermal conductivity", ITL_CONDUCTION_ONLY,
     OPTION("conductivity", "W/(m K)", .low = 0.01, .high = 1e4, .usual = NAN)},
    {ISITL_HEAT_CAPACITY, "a constant heat capacity per volume", ITL_CONDUCTION_ONLY,
     OPTION("heat_capacity", "J/(m^3 K)", .low = 1e4, .high = 1e9, .usual = NAN)},
};
/* clang-format on */

const itl_parameter *itl_parameter_find(isitl_parameter id)
{
    for (int i = 0; i < ITL_PARAMETERS && (unsigned)id < ITL_PARAMETERS; i++)
        if (itl_parameters[i].id == (int)id)
            return &itl_parameters[i];
    return NULL;
}

isitl_status itl_parameter_check(const itl_parameter *parameter, double value, isitl_error *error)
{
    const itl_known_setting *setting = parameter->setting;
    const double low = parameter->low != 0 ? parameter->low : setting->low,
                 high = parameter->high != 0 ? parameter->high : setting->high;
    if (value >= low && value <= high)
        return ISITL_OK;
    ITL_TRY(isitl_setting_check(setting->name, value, error));
    return ITL_FAIL(error, ISITL_ERROR_DATA,
                    "%s %g cannot be right: in SI units it must be from %g to %g", setting->name,
                    value, low, high);
}

bool itl_parameter_is_changed(const itl_parameter *parameter, double value)
{
    return !isnan(value) && value != parameter->setting->usual;
}

const char *isitl_parameter_name(isitl_parameter parameter)
{
    const itl_parameter *found = itl_parameter_find(parameter);
    return found ? found->setting->name : NULL;
}

const char *isitl_parameter_unit(isitl_parameter parameter)
{
    const itl_parameter *found = itl_parameter_find(parameter);
    return found ? found->setting->unit : NULL;
}

const char *isitl_parameter_description(isitl_parameter parameter)
{
    const itl_parameter *found = itl_parameter_find(parameter);
    return found ? found->description : NULL;
}

int32_t isitl_parameter_flags(isitl_parameter parameter)
{
    const itl_parameter *found = itl_parameter_find(parameter);
    return found ? found->flags : 0;
}

double isitl_parameter_default(isitl_parameter parameter)
{
    const itl_parameter *found = itl_parameter_find(parameter);
    return found ? found->setting->usual : NAN;
}
