/* The options that say how to read a field. */
#ifndef TOOLS_READING_H
#define TOOLS_READING_H

#include "cli.h"

/* clang-format off */
#define READER_OPTIONS \
    {"length-unit", "UNIT", "of fields that give none: m (default), cm, mm, um"}, \
    {"temperature-unit", "UNIT", "the same: K (default) or C"}, \
    {"array", "NAME", "the temperature, if several arrays could be it"}, \
    {"metal-array", "NAME", "the metal fraction, several to add up (A,B), or none"}, \
    {"up", "AXIS", "the files' axis that points up: z (default), or such as -y"}
/* clang-format on */

/* Makes a->reader from those options. */
outcome make_reader(app *a);

/* Says so if a file that was read had no unit. */
void note_units(const app *a);

#endif
