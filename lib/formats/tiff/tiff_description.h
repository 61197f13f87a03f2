/* What ImageJ, tifffile and OME-TIFF say about a stack, in its first page's description. */
#ifndef ITL_FORMATS_TIFF_TIFF_DESCRIPTION_H
#define ITL_FORMATS_TIFF_TIFF_DESCRIPTION_H

#include "formats/tiff/tiff.h"

/* ImageJ's density calibration, from a stored value to a physical one. */
typedef struct {
    double (*function)(const double *coefficients, double value); /* or NULL for none */
    double coefficients[5];
} itl_density_calibration;

typedef struct {
    size_t pages;          /* that the stack should have, or 0 if it does not say */
    bool may_be_unlisted;  /* the pages after the first may have no directories */
    size_t channels;       /* pages that belong to one moment */
    size_t channel_stride; /* from one channel's page to the next channel's */
    bool is_imagej;
    double pixel_size; /* or 0 */
    itl_density_calibration calibration;
    char unit[32]; /* of the values after calibration, or "" */
} itl_tiff_description;

/* Fails for what changes the meaning of the values and cannot be honoured. */
isitl_status itl_tiff_describe(const itl_tiff_page *first, itl_tiff_description *description,
                               isitl_error *error);

#endif
