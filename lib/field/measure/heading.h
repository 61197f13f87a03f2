/* The direction of the scan, as a field's own shape shows it. */
#ifndef ITL_FIELD_MEASURE_HEADING_H
#define ITL_FIELD_MEASURE_HEADING_H

#include "field/field.h"

/* The heading is along the principal axis of the warm region around the pool, toward its hottest
 * end. It is 0 if the region has no clear axis. It snaps to an axis of the data if that changes the
 * width by under 1%. If a side of the data cuts the pool, as in a half model, the principal axis is
 * biased, so it snaps from up to 20 degrees away. */
isitl_status itl_find_heading(const isitl_field *field, double *heading, isitl_error *error);

#endif
