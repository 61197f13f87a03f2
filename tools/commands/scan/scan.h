/* What the parts of isitl scan share, and what isitl info takes from them. */
#ifndef TOOLS_COMMANDS_SCAN_SCAN_H
#define TOOLS_COMMANDS_SCAN_SCAN_H

#include "cli.h"

/* clang-format off */
#define PATTERN_OPTIONS \
    {"hatch", "SPACING", "for a pattern, which needs it"}, \
    {"angle", "ANGLE", "of a pattern's tracks from +x; default 0"}, \
    {"stripe", "WIDTH", "of a pattern's stripes; default: none"}, \
    {"one-way", NULL, "a pattern's tracks all run the same way; default: a serpentine"}, \
    {"contour", NULL, "mark a pattern's outline after its hatching"}, \
    {"layer-count", "N", "of a pattern; default 1"}, \
    {"rotation", "ANGLE", "of a pattern's tracks from layer to layer; default 67deg"}
/* clang-format on */

/* ---- path.c ---- */

/* Makes a->path from a file, or from a pattern such as "rectangle:2mm,1mm". */
outcome open_path(app *a, const char *operand);

/* isitl info, for a path. */
outcome path_info(app *a);

/* ---- summary.c ---- */

/* Sets the result from a->scan, and prints it unless that is to be JSON. `mapped` may be -1. */
void show_scan(app *a, int32_t mapped);

#endif
