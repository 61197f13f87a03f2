/* Running a track until its sizes have settled, and averaging it from then on. */
#ifndef ITL_PHYSICS_FLUID_STEADY_H
#define ITL_PHYSICS_FLUID_STEADY_H

#include "physics/fluid/snapshot.h"

/* Fills an empty field with the time average in the beam's coordinates. `since` receives the
 * gauges' totals at the start of that average, which ends at the track's present time. */
isitl_status itl_track_settle(itl_track *track, isitl_field *field, itl_totals *since,
                              isitl_error *error);

#endif
