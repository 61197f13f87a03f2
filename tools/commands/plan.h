/* What isitl check, map and solve share. */
#ifndef TOOLS_COMMANDS_PLAN_H
#define TOOLS_COMMANDS_PLAN_H

#include "settings.h"

/* clang-format off */
#define CRITERIA_OPTIONS \
    EVERY_SETTING, \
    {"set", "NAME=VALUE", "any other input; may be repeated"}, \
    MATERIAL_MODEL_OPTIONS, \
    {"layer", "THICKNESS", "default: the powder's; with neither, nothing is called safe"}, \
    {"hatch", "SPACING", "default: a single track"}, \
    {"rotation", "ANGLE", "of the hatch between layers; default 67deg"}, \
    {"vector-length", "LENGTH", "of the hatch; default 5mm"}, \
    {"turn", "TIME", "between its vectors; default 0.5ms"}, \
    {"keyhole-limit", "RATIO", "the least width over depth; default 1.5, or for a material a test for pores"}, \
    {"balling-limit", "RATIO", "the most length over sqrt(width x depth); default 16"}, \
    {"risk", "PROBABILITY", "the most of each defect that counts as safe; default 0.25"}
/* clang-format on */

extern const char *const regime_names[];

enum {
    ALL_RESULTS = ISITL_PLAN_SLENDERNESS + 1
};

/* Loads a->model, and sets up a->planner with the criteria. */
outcome open_planner(app *a);

/* Says on standard error what a verdict takes for granted, with or without a hatch and a layer. */
void note_assumptions(const app *a, bool has_hatch, bool has_layer, bool has_preheat);

/* As open_planner, and with the settings' ranges. `counts` are a map's, along power and speed, or
 * NULL. */
outcome make_planner(app *a, int *counts);

/* The key and the value of one isitl_plan_result, in JSON and in tables. */
void name_result(int result, char *name, size_t size);
json_t *result_value(int result, double value);

#endif
