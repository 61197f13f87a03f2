/* Process settings as options, and tables that take them. */
#ifndef TOOLS_SETTINGS_H
#define TOOLS_SETTINGS_H

#include "reading.h"

/* clang-format off */
#define GIVEN_OPTIONS \
    EVERY_SETTING, \
    {"set", "NAME=VALUE", "any other setting; these are for a table that has no column for them"}

#define MATERIAL_MODEL_OPTIONS \
    {"as-simulated", NULL, "for a material: what the fluid solver would give, not a real track"}, \
    {"beam", "gaussian", "a material's model knows no other"}

#define RUNS_OPTIONS \
    GIVEN_OPTIONS, \
    READER_OPTIONS, \
    {"beam", "hottest", "for runs with no laser_x and laser_y: take the hottest metal"}
/* clang-format on */

/* Loads the first operand. A material gives the model of all alloys, for the --wavelength, and for
 * a new laboratory unless `for_solver` or --as-simulated says otherwise. */
outcome load_model(app *a, bool for_solver, isitl_model **model);

/* The options that give settings, as the library's readers of tables take them. */
typedef struct {
    const char *texts[MAX_GIVEN];
    int32_t count;
} given_settings;

outcome collect_given(app *a, given_settings *given);

outcome open_runs(app *a, const char *path, isitl_runs **runs);

/* The rest are about a->model. */

/* The text given for each setting, by its own option or by --set, or NULL. */
outcome option_settings(app *a, const char *texts[ISITL_MAX_SETTINGS]);
outcome parse_setting(app *a, int32_t setting, const char *given, double *value);

void list_inputs(const isitl_model *model, char *list, size_t size);

/* Their names and units, as the first cells of a header. */
void write_input_names(const app *a);

#endif
