/* An imager's contents. */
#ifndef ITL_SURROGATE_IMAGING_IMAGER_H
#define ITL_SURROGATE_IMAGING_IMAGER_H

#include "field/field.h"
#include "runtime/pool/extent.h"

#include <isitl/imager.h>

struct isitl_imager {
    itl_arena arena;
    itl_imaging asked;  /* what was set; the rest is zero */
    itl_imaging parent; /* all zero unless this is for a transfer */

    /* The survey. */
    itl_alloy alloy;
    double *peaks; /* in rising order */
    size_t count, capacity;
    double cut_temperature; /* only levels above it close in every run */
    itl_window pools;       /* holds the coldest level of every run */
};

/* Fills in every option: those that were set, and the rest from the survey. */
isitl_status itl_imager_resolve(const isitl_imager *imager, itl_imaging *imaging,
                                isitl_error *error);

/* The levels and the alloy alone. */
isitl_status itl_choose_levels(const isitl_imager *imager, itl_imaging *imaging,
                               isitl_error *error);

static inline bool itl_window_is_set(const itl_window *window)
{
    return window->high[0] > window->low[0];
}

/* Grows a window, which may be unset, to hold an extent, which may be empty. */
void itl_window_include(itl_window *window, const itl_extent *extent);

/* Training and scoring need a volume, and to know where the beam is. */
isitl_status itl_require_beam(const isitl_field *field, isitl_error *error);

#endif
