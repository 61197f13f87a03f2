/* The depth that a schedule holds by default: that of a vector's settings in a plain hatch. */
#ifndef ITL_SCAN_SCHEDULE_NOMINAL_H
#define ITL_SCAN_SCHEDULE_NOMINAL_H

#include "runtime/history/stepper.h"

/* In the middle of the eleventh track of a serpentine on the plate, whose tracks are 5 mm long.
 * With a `hatch` of 0 it is the depth of a single track. */
double itl_nominal_depth(isitl_stepper *stepper, const itl_pass *pass, double hatch, double turn);

#endif
