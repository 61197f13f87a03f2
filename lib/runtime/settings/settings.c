#include "runtime/settings/settings.h"

#include "runtime/core/error.h"
#include "runtime/core/numeric.h"
#include "runtime/core/text.h"
#include "runtime/settings/units.h"

#include <stdio.h>

#define ENTRY(identifier, description, ...) {ITL_UNPACK description},
const itl_known_setting itl_known_settings[] = {ITL_SETTINGS(ENTRY)};

int itl_setting_find(const char *name)
{
    for (int i = 0; i < ITL_SETTING_COUNT; i++)
        if (itl_same_name(itl_known_settings[i].name, name) ||
            (itl_known_settings[i].aliases && itl_name_among(name, itl_known_settings[i].aliases)))
            return i;
    return -1;
}

bool itl_same_setting(const char *a, const char *b)
{
    if (itl_same_name(a, b))
        return true;
    const int setting = itl_setting_find(a);
    return setting >= 0 && setting == itl_setting_find(b);
}

const char *isitl_setting_name(int32_t index)
{
    return (uint32_t)index < ITL_SETTING_COUNT ? itl_known_settings[index].name : NULL;
}

const char *isitl_setting_unit(const char *name)
{
    const int setting = name ? itl_setting_find(name) : -1;
    return setting < 0 ? NULL : itl_known_settings[setting].unit;
}

static bool plausible(const itl_known_setting *setting, double value)
{
    return value >= setting->low && value <= setting->high;
}

isitl_status itl_stored_setting_check(const char *name, const char *unit, double value,
                                      isitl_error *error)
{
    const int known = itl_setting_find(name);
    return known >= 0 && strcmp(itl_known_settings[known].unit, unit) != 0 && isfinite(value)
               ? ISITL_OK
               : isitl_setting_check(name, value, error);
}

isitl_status isitl_setting_check(const char *name, double value, isitl_error *error)
{
    ITL_REQUIRE(name, error);
    if (!isfinite(value))
        return ITL_FAIL(error, ISITL_ERROR_DATA, "%s is %g, not a finite number", name, value);
    const int found = itl_setting_find(name);
    if (found < 0 || plausible(&itl_known_settings[found], value))
        return ISITL_OK;

    const itl_known_setting *setting = &itl_known_settings[found];
    char hint[96] = "";
    for (const itl_unit *unit = itl_common_units; unit->symbol && !*hint; unit++)
        if (!strcmp(unit->si, setting->unit) && plausible(setting, itl_unit_to_si(unit, value)))
            snprintf(hint, sizeof hint,
                     ITL_BARE_NUMBER_ADVICE ", so if you mean %g %s, give that unit", value,
                     unit->symbol);
    const char *space = *setting->unit ? " " : "";
    return ITL_FAIL(error, ISITL_ERROR_DATA, "%s %g%s%s cannot be right (expected %g to %g%s%s)%s",
                    name, value, space, setting->unit, setting->low, setting->high, space,
                    setting->unit, hint);
}
