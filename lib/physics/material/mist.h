/* What the properties of ORNL's Mist format (github.com/ORNL-MDF/mist) are in our terms.
 * material_file.c reads its JSON. */
#ifndef ITL_PHYSICS_MATERIAL_MIST_H
#define ITL_PHYSICS_MATERIAL_MIST_H

#include "runtime/material/material.h"
#include "runtime/settings/units.h"

enum {
    ITL_MIST_TERMS = 16
};

/* A Laurent polynomial in the temperature. */
typedef struct {
    const char *key;
    int32_t count;
    double coefficients[ITL_MIST_TERMS], powers[ITL_MIST_TERMS];
    double factor;         /* from its unit to SI */
    const itl_unit *scale; /* of the temperature */
} itl_mist_law;

typedef struct {
    const char *ours, *theirs, *unit;
    bool required;
} itl_mist_number;

typedef struct {
    const char *ours, *solid, *liquid, *unit;
} itl_mist_curve;

/* Each is ended by a zeroed one. The liquidus is the first number. */
extern const itl_mist_number itl_mist_numbers[];
extern const itl_mist_curve itl_mist_curves[];

bool itl_mist_uses(const char *key);

double itl_mist_value(const itl_mist_law *law, double kelvins);

/* One curve from the laws of the two phases. `melting` is the solidus and the liquidus. */
isitl_status itl_mist_tabulate(const isitl_context *context, itl_mist_law solid,
                               itl_mist_law liquid, const double melting[2], itl_curve *curve,
                               isitl_error *error);

#endif
