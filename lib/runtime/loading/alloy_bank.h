/* The built-in model of all alloys, and making an ordinary model of one alloy from it. */
#ifndef ITL_RUNTIME_LOADING_ALLOY_BANK_H
#define ITL_RUNTIME_LOADING_ALLOY_BANK_H

#include "runtime/material/alloy_constants.h"
#include "runtime/model/model.h"

enum {
    ITL_BANK_ALLOYS = 14
};

typedef struct {
    char names[192]; /* its name and aliases, separated by '|' */
    char name[64];
    itl_alloy_constants constants; /* at the default wavelength */
    itl_measured_law law;          /* with what its own measurements add */
} itl_bank_alloy;

/* data/models/any-alloy.bin, which scripts/models writes. It is compiled in, and is no format that
 * users store. The built-in materials are in it because libisitl-runtime cannot read their JSON. */
typedef struct {
    itl_shape_modes modes;
    itl_alloy_networks networks;
    itl_measured_law solver_law;   /* no correction, and the networks' own errors */
    itl_measured_law measured_law; /* for an alloy that has not been measured */
    double trait_ranges[ITL_ALLOY_TRAITS][2];
    double run_count, test_count, test_error[3], misrepresented;
    char credits[1024];
    itl_bank_alloy alloys[ITL_BANK_ALLOYS];
} itl_alloy_bank;

const itl_alloy_bank *itl_built_in_bank(void);

/* The built-in alloy with this name or alias, or NULL. */
const itl_bank_alloy *itl_bank_find(const char *name);

typedef struct {
    const char *name;
    const itl_alloy_constants *constants;
    const itl_measured_law *law;
    double wavelength;
    isitl_reference reference;
    double beyond; /* how far its properties lie outside those of training, in their ranges */
} itl_alloy_request;

isitl_status itl_model_specialise(const isitl_context *context, const itl_alloy_request *request,
                                  isitl_model **model, isitl_error *error);

#endif
