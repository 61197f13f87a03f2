#include "plot/words.h"

#include <stdio.h>
#include <string.h>

const char *const size_names[ISITL_TRACK_SIZES] = {"length", "width", "depth", "keyhole_depth"};

void show_setting(const isitl_model *model, int32_t setting, double value, int digits, char *words,
                  size_t size)
{
    const char *unit = isitl_model_setting_unit(model, setting);
    const bool speed = !strcmp(unit, "m/s"), length = !strcmp(unit, "m");
    snprintf(words, size, "%.*g%s", digits,
             value * (speed    ? 1e3
                      : length ? 1e6
                               : 1),
             speed    ? "mm/s"
             : length ? "um"
                      : unit);
}

const char *base_name(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}
