/* The direction of the scan, as a field's own shape shows it. */
#ifndef ITL_FIELD_MEASURE_HEADING_H
#define ITL_FIELD_MEASURE_HEADING_H

#include "field/field.h"

/* Along the long axis of the warm region around the pool, toward its hottest end; 0 if that is not
 * clear. It is taken to be on an axis of the data if that changes the width by under 1%. For a pool
 * that a side cuts, as in a half model, it is so within 20 degrees, since half a pool leans. */
isitl_status itl_find_heading(const isitl_field *field, double *heading, isitl_error *error);

#endif
