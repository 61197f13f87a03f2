/* When, within a step of time, a node crosses the liquidus, and how fast it then cools. */
#ifndef ITL_SCAN_SOLIDIFICATION_CROSSING_H
#define ITL_SCAN_SOLIDIFICATION_CROSSING_H

#include "runtime/history/terms.h"
#include "scan/solidification/lattice.h"

/* Times, terms and a node's rises go from the latest back. */
typedef struct {
    double times[3];
    const itl_terms *terms[2];
    double beam[2], spot; /* the spot is 0 while the beam is off */
    float threshold;      /* the rise at the liquidus */
    double diffusivity;
    bool wants_gradient;
} itl_crossing_step;

double itl_melting_time(const itl_crossing_step *step, const double rises[2]);

/* `results` has the node's place and its time of melting, and gets the rest. */
void itl_describe_freezing(const itl_crossing_step *step, const double rises[3], double depth,
                           double results[ITL_MELTING_RESULTS]);

#endif
