/* A single track, melted by the fluid solver. The beam starts at the origin and moves along +x. */
#ifndef ITL_PHYSICS_FLUID_TRACK_H
#define ITL_PHYSICS_FLUID_TRACK_H

#include "physics/fluid/bed.h"
#include "physics/fluid/gauges.h"
#include "physics/fluid/rays.h"

typedef struct {
    double power, speed, spot, absorptivity, powder, preheat, cell;
    double duration; /* infinite for until the pool is steady */
    bool reflects;
    bool frozen; /* nothing flows, evaporates or radiates */
    uint64_t seed;
    itl_beam_profile profile;
} itl_track_settings;

typedef struct {
    itl_track_settings settings;
    itl_metal metal;
    itl_bed bed;
    itl_laser laser;
    itl_melt melt;
    itl_gauges gauges;
    double time;
    double unconducted;  /* the time that conduction is behind */
    double longest_step; /* that the last step was allowed */
    int64_t steps;
    double largest_pool; /* in cells */
} itl_track;

/* The beam's place along x, in cells. */
static inline double itl_track_beam(const itl_track *track)
{
    return track->settings.speed * track->time / track->melt.cell;
}

/* The cell on which sizes are usually within a few percent of their limit, times `coarsening`. It
 * does not depend on the duration. */
double itl_track_default_cell(const itl_properties *material, const itl_track_settings *settings,
                              double coarsening);

/* However it ends, call itl_melt_free on the track's melt. The track must not move. */
isitl_status itl_track_start(itl_track *track, const itl_properties *material,
                             const itl_track_settings *settings, itl_arena *arena,
                             isitl_error *error);

/* Runs up to a time, which must be finite. */
isitl_status itl_track_advance(itl_track *track, double until, isitl_error *error);

/* What is unaccounted for: of the pool's largest mass, and of the absorbed energy. */
itl_amount itl_track_errors(const itl_track *track);

/* ---- following.c ---- */

/* At a share of the rise from the preheat to the solidus. */
float itl_track_enthalpy(const itl_track *track, double share);

/* Moves the window if the beam, the melt or the heat has come near one of its faces. */
isitl_status itl_track_fit_window(itl_track *track, bool *moved, isitl_error *error);

#endif
