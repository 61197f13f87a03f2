/* What isitl map and isitl solve share. */
#ifndef TOOLS_COMMANDS_PLAN_H
#define TOOLS_COMMANDS_PLAN_H

#include "settings.h"

/* clang-format off */
#define CRITERIA_OPTIONS \
    EVERY_SETTING, \
    {"set", "NAME=VALUE", "any other input; may be repeated"}, \
    MATERIAL_MODEL_OPTIONS, \
    {"layer", "THICKNESS", "for lack of fusion; default: the powder's"}, \
    {"hatch", "SPACING", "for lack of fusion; default: a single track"}, \
    {"keyhole-limit", "RATIO", "the least width over depth; default 1.5, or for a material a test for pores"}, \
    {"balling-limit", "RATIO", "the most length over sqrt(width x depth); default 8.8"}, \
    {"risk", "PROBABILITY", "the most of each defect that counts as safe; default 0.25"}
/* clang-format on */

extern const char *const regime_names[];

/* Loads a->model and sets up a->planner. `counts` are a map's, along power and speed, or NULL. */
outcome make_planner(app *a, int *counts);

/* The key and the value of one isitl_plan_result, in JSON and in tables. */
void name_result(int result, char *name, size_t size);
json_t *result_value(int result, double value);

#endif
