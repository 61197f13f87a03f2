/* A single track, melted by the fluid solver. The beam starts at the origin and moves along +x. */
#ifndef ITL_PHYSICS_FLUID_TRACK_H
#define ITL_PHYSICS_FLUID_TRACK_H

#include "physics/fluid/bed.h"
#include "physics/fluid/rays.h"

#include <isitl/simulation.h>

typedef struct {
    double power, speed, spot, absorptivity, powder, preheat, cell;
    double duration; /* infinite for until the pool is steady */
    bool reflects;
    bool frozen; /* nothing flows, evaporates or radiates */
    uint64_t seed;
} itl_track_settings;

typedef struct {
    itl_track_settings settings;
    itl_metal metal;
    itl_bed bed;
    itl_beam beam;
    itl_melt melt;
    double time, unconducted;
    double pool_length, largest_pool; /* the second in cells */
} itl_track;

/* The cell with which a run takes some seconds, if about this share of the beam is absorbed. */
double itl_track_coarse_cell(const itl_properties *material, const itl_track_settings *settings,
                             double absorbed);

/* However it ends, the melt's arena must be freed. */
isitl_status itl_track_start(itl_track *track, const itl_properties *material,
                             const itl_track_settings *settings, itl_arena *arena,
                             isitl_error *error);

/* Runs up to a time or, if that is infinite, until the pool is steady.  */
isitl_status itl_track_run(itl_track *track, double until, isitl_error *error);

/* ---- snapshot.c ---- */

/* Fills an empty field, in the pool's frame. */
isitl_status itl_track_snapshot(const itl_track *track, isitl_field *field, isitl_error *error);

void itl_track_report(const itl_track *track, double report[ISITL_REPORT_VALUES]);

#endif
