/* The parts of isitl info. Each sets the result, and prints it unless that is to be JSON. */
#ifndef TOOLS_COMMANDS_INFO_INFO_H
#define TOOLS_COMMANDS_INFO_INFO_H

#include "cli.h"

/* Of the first operand. */
outcome model_info(app *a);
outcome depth_model_info(app *a);
outcome dataset_info(app *a);

/* Loads a->material if it is not there yet. */
outcome material_info(app *a, const char *name_or_path);

#endif
