/* The nodes at which solidification data are given: multiples of the cell, in the path's frame. */
#ifndef ITL_SCAN_SOLIDIFICATION_LATTICE_H
#define ITL_SCAN_SOLIDIFICATION_LATTICE_H

#include "runtime/history/vector.h"

#include <isitl/scan.h>

enum {
    ITL_MELTING_RESULTS = ISITL_MELTING_RESULT_GROWTH_RATE + 1,
    ITL_MOST_LEVELS = 1024 /* of nodes, in the depth of a pool */
};

typedef struct {
    double cell;
    double surface; /* the z of the layer's top */
    double top;     /* the multiple of the cell at level 0, which is the first not above that */
} itl_lattice;

static inline itl_lattice itl_lattice_under(double surface, double cell)
{
    return (itl_lattice){cell, surface, floor(surface / cell + 1e-3)};
}

static inline double itl_level_height(const itl_lattice *lattice, int32_t level)
{
    return (lattice->top - level) * lattice->cell;
}

static inline double itl_level_depth(const itl_lattice *lattice, int32_t level)
{
    return fmax(lattice->surface - itl_level_height(lattice, level), 0);
}

static inline isitl_status itl_too_many_nodes(isitl_error *error)
{
    return ITL_FAIL(error, ISITL_ERROR_DATA,
                    "a pool is more than %d cells deep, or covers a million: enlarge the cell",
                    ITL_MOST_LEVELS);
}

#endif
