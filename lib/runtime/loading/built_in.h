/* The names of the built-in models, and the built-in depth model. */
#ifndef ITL_RUNTIME_LOADING_BUILT_IN_H
#define ITL_RUNTIME_LOADING_BUILT_IN_H

#include "runtime/camera/model.h"
#include "runtime/loading/alloy_bank.h"

/* By any of an alloy's names, which may also end in "-depth". NULL if there is none. */
const itl_bank_alloy *itl_find_depth_alloy(const char *name);

/* The built-in depth model for the alloy of a material's field model, which this destroys. */
isitl_status itl_depth_model_specialise(isitl_model *field_model, isitl_depth_model **model,
                                        isitl_error *error);

/* With commas between their names. */
void itl_list_built_in_alloys(char *list, size_t size);

#endif
