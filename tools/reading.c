#include "reading.h"

outcome make_reader(app *a)
{
    static const char *const names[] = {[ISITL_LENGTH_UNIT] = "length-unit",
                                        [ISITL_TEMPERATURE_UNIT] = "temperature-unit",
                                        [ISITL_TEMPERATURE_ARRAY] = "array",
                                        [ISITL_METAL_ARRAY] = "metal-array",
                                        [ISITL_UP] = "up",
                                        [ISITL_BEAM] = "beam"};
    if (a->reader)
        return DONE;
    CALL(isitl_reader_create(a->context, &a->reader, &a->error));
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (isitl_reader_set(a->reader, i, option_text(a, names[i]), &a->error))
            return MISUSE(a, "--%s: %s", names[i], a->error.message);
    return DONE;
}

void note_units(const app *a)
{
    const bool length = isitl_reader_assumed(a->reader, ISITL_LENGTH_UNIT),
               temperature = isitl_reader_assumed(a->reader, ISITL_TEMPERATURE_UNIT);
    if (length || temperature)
        note("the data gives no unit, so it is taken as SI: %s%s%s",
             length ? "metres (or add --length-unit)" : "", length && temperature ? " and " : "",
             temperature ? "kelvins (or add --temperature-unit)" : "");
}
