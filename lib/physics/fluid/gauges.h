/* Measuring a running track: the pool as it is, and the section that it leaves behind. */
#ifndef ITL_PHYSICS_FLUID_GAUGES_H
#define ITL_PHYSICS_FLUID_GAUGES_H

#include "physics/fluid/melt/melt.h"

typedef enum {
    /* Of the pool, at instants. */
    ITL_POOL_LENGTH,
    ITL_POOL_DEPTH,
    ITL_KEYHOLE_DEPTH,
    /* Of the track, at places along it. */
    ITL_SECTION_WIDTH,
    ITL_SECTION_DEPTH,
    ITL_BEAD_HEIGHT,
    ITL_GAUGES
} itl_gauge;

typedef struct {
    double weight, sum, sum_of_squares;
} itl_tally;

/* Sums over time, so that the difference of two gives the means between them. */
typedef struct {
    itl_tally sizes[ITL_GAUGES]; /* in metres */
    double time;
    double absorbed, lost; /* as an itl_amount's enthalpy */
} itl_totals;

typedef struct {
    itl_totals totals;

    /* In cells from the origin, as of the last reading. */
    bool molten;
    int32_t low[3], high[3]; /* the first and the last molten cell; along y, only in the plate */
    double tail, length;     /* of the pool in the plate */
    int32_t sectioned,
        solidified; /* the first columns whose section, and bead, are still to come */
} itl_gauges;

/* Reads the pool now, and any columns that the beam, at `beam` cells from the origin, has finished
 * with. */
void itl_gauges_read(itl_gauges *gauges, const itl_melt *m, double time, double beam);

/* The mean and the standard deviation of a size between two totals. Both are 0 with no reading. */
double itl_gauge_mean(const itl_totals *from, const itl_totals *to, itl_gauge gauge);
double itl_gauge_deviation(const itl_totals *from, const itl_totals *to, itl_gauge gauge);

#endif
