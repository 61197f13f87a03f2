/* Meltings that a later pass could still prolong, by reaching the node before it has frozen. */
#ifndef ITL_SCAN_SOLIDIFICATION_PENDING_H
#define ITL_SCAN_SOLIDIFICATION_PENDING_H

#include "scan/rows.h"
#include "scan/solidification/lattice.h"

typedef struct {
    int32_t node[3]; /* column, row and level */
    bool is_used;
    double results[ITL_MELTING_RESULTS];
} itl_melting;

/* A hash table with open addressing. Zeroed, with its arena and rows set, it is empty. */
typedef struct {
    itl_arena *arena;
    itl_result_rows *rows;
    itl_melting *slots;
    size_t count, capacity;
    double settled; /* meltings that ended before this time may have gone to the rows */
} itl_pending;

/* No melting that is added from now on starts before `horizon`. */
isitl_status itl_pending_add(itl_pending *pending, const itl_melting *melting, double horizon,
                             isitl_error *error);

/* Gives all of them to the rows. */
isitl_status itl_pending_flush(itl_pending *pending, isitl_error *error);

#endif
