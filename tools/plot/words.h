/* Words that the pictures and the program's text share. */
#ifndef TOOLS_PLOT_WORDS_H
#define TOOLS_PLOT_WORDS_H

#include <isitl/isitl.h>

/* By isitl_dimension. */
extern const char *const size_names[ISITL_TRACK_SIZES];

/* A setting's value in the unit that engineers use, such as "800mm/s". */
void show_setting(const isitl_model *model, int32_t setting, double value, int digits, char *words,
                  size_t size);

const char *base_name(const char *path);

#endif
