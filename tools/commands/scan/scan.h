/* What the parts of isitl scan and isitl schedule share, and what isitl info takes from them. */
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
    {"rotation", "ANGLE", "of a pattern's tracks from layer to layer; default 67deg"}, \
    {"lean", "ANGLE", "of a pattern's layers toward +x, which makes an overhang; default 0"}

#define SCAN_OPTIONS \
    {"power", "P", "these three are for vectors that give none"}, \
    {"speed", "V", ""}, \
    {"spot", "D", "the beam's 1/e^2 diameter"}, \
    {"wavelength", "LENGTH", "for a material's model; default 1070nm"}, \
    {"powder", "THICKNESS", "for a model; default: the layer's, or none"}, \
    {"preheat", "T", "of the plate; default 300 K"}, \
    {"absorptivity", "A", "net; default: the model's, or else by the scaling law"}, \
    {"source-depth", "Z", "at which the heat source falls to 1/e^2; default 0"}, \
    {"set", "NAME=VALUE", "any other input of the model"}, \
    {"material", "NAME", "that conducts a model's heat, or its file; default: the model's"}, \
    {"conductivity", "K", "in W/m/K; default: the material's mean up to the solidus"}, \
    {"heat-capacity", "C", "in J/m^3/K; the same default"}, \
    {"layers", "FIRST:LAST", "counted from 0; default: all"}, \
    {"layer", "THICKNESS", "default: from the path's heights"}, \
    {"recoat", "TIME", "these three are for vectors that give no delay; default 10s"}, \
    {"jump-speed", "V", "default 5m/s"}, \
    {"turn", "TIME", "the least that a jump takes; default 0.5ms"}, \
    {"half-space", NULL, "layers lie on a half-space; default: on the part's own shape"}, \
    {"part-cell", "SIZE", "of the part's grid; default: from 0.1mm up, by its size"}, \
    {"plate", "THICKNESS", "whose underside stays at --preheat; default 20mm"}, \
    {"powder-conductivity", "K", "of the loose powder, in W/m/K; default 0.2"}, \
    PATTERN_OPTIONS
/* clang-format on */

/* ---- path.c ---- */

/* Makes a->path from a file, or from a pattern such as "rectangle:2mm,1mm". */
outcome open_path(app *a, const char *operand);

bool is_marked(const isitl_path *path, int32_t layer);

/* Whether it marks more than one layer. */
bool is_build(const isitl_path *path);

/* isitl info, for a path. */
outcome path_info(app *a);

/* ---- opening.c ---- */

/* Makes a->path and a->scan. `layers` gets the first and the last of the chosen ones that mark
 * anything. */
outcome open_scan(app *a, int32_t layers[2]);

/* ---- report.c ---- */

/* Adds the layers and the hot spots to what show_scan gave. */
outcome show_build(app *a);

/* ---- summary.c ---- */

/* Sets the result from a->scan, and prints it unless that is to be JSON. `mapped` may be -1. */
void show_scan(app *a, int32_t mapped);

#endif
