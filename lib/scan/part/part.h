/* The heat in a part of many layers, on its plate and in loose powder.
 *
 * Recent heat stays in the stepper's history, and is reflected at the part's surfaces
 * (reflection.h). Once it is about a cell wide it is handed over to a coarse grid (diffusion.h).
 * Wherever a call takes a part, NULL stands for a half-space.
 */
#ifndef ITL_SCAN_PART_PART_H
#define ITL_SCAN_PART_PART_H

#include "scan/part/diffusion.h"
#include "scan/timeline.h"

typedef struct {
    const itl_timeline *timeline;
    itl_part_outline outline;
    itl_part_grid grid;
    itl_diffusion diffusion;
    double time;      /* of the grid's rises */
    bool has_earlier; /* rises, from one step before that */
} itl_part;

/* Whether the scan takes account of the part's shape. */
bool itl_has_part(const isitl_scan *scan);

/* Gives NULL if it does not. */
isitl_status itl_part_create(const itl_timeline *timeline, itl_arena *arena, itl_part **part,
                             isitl_error *error);

/* Adds the metal of a layer that marks anything, and nothing else. */
void itl_part_add_layer(itl_part *part, size_t layer);

/* Lets the last layer cool until just before a pass, and then adds the pass's layer. */
void itl_part_recoat(itl_part *part, size_t layer, const itl_pass *first);

/* Moves on to a time before or during the stepper's next pass, or does nothing if it is past. */
void itl_part_advance(itl_part *part, const itl_pass *pass, double time);

/* Advances to the end of the pass, and commits it to the stepper. */
void itl_part_commit(itl_part *part, isitl_stepper *stepper, const itl_pass *pass);

/* Sets an arrival's rises to the old heat's, at the nearest time that the part now has. */
void itl_part_read(const itl_part *part, itl_arrival *arrival);

/* Sets them to all heat's, old and recent. */
isitl_status itl_part_arrive(const itl_part *part, isitl_stepper *stepper, const itl_pass *pass,
                             itl_arrival *arrival, isitl_error *error);

/* The energy that is in the history and the part, and that which has left through the plate. */
void itl_part_energy(const itl_part *part, const itl_heat_history *history, double *stored,
                     double *lost);

#endif
