/* The plate, and the powder on it. */
#ifndef ITL_PHYSICS_FLUID_BED_H
#define ITL_PHYSICS_FLUID_BED_H

#include "physics/fluid/melt/melt.h"

/* Grains repeat along x and y with the period of one tile. */
typedef struct {
    double thickness, period[2];
    struct itl_grain {
        double at[3], radius;
    } *grains;
    size_t count, capacity;
} itl_bed;

isitl_status itl_bed_pack(itl_bed *bed, double thickness, uint64_t seed, itl_arena *arena,
                          isitl_error *error);

/* An itl_fill_fn, at the melt's ambient temperature. */
void itl_bed_fill(itl_melt *m, const void *bed);

#endif
