/* isitl info, of a material. */
#ifndef TOOLS_COMMANDS_INFO_MATERIAL_H
#define TOOLS_COMMANDS_INFO_MATERIAL_H

#include "cli.h"

/* Loads a->material if it is not there yet. Sets the result, and prints it unless it is JSON. */
outcome material_info(app *a, const char *name_or_path);

#endif
