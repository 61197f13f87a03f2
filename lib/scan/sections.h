/* The pool of linear conduction: the cross-section that a pass leaves, and the pool's length. */
#ifndef ITL_SCAN_SECTIONS_H
#define ITL_SCAN_SECTIONS_H

#include "runtime/history/stepper.h"

typedef struct {
    itl_heat_history history; /* up to and with the pass that is being measured */
    itl_terms terms;
    const itl_segment *later; /* the rest of its layer */
    size_t later_count;
    double melting_rise; /* from the plate's temperature to the solidus */
} itl_sections;

/* Fills in the sizes and the offset of a step whose time and place are in `results`. Steps come in
 * the order of time. */
isitl_status itl_sections_measure(itl_sections *sections, const itl_pass *pass,
                                  double results[ITL_STEP_RESULTS], isitl_error *error);

#endif
