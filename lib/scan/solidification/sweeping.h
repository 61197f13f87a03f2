/* Solidification data by a model: each step's pool is swept along its part of the vector, and a
 * node is molten while the pool's liquidus holds it. */
#ifndef ITL_SCAN_SOLIDIFICATION_SWEEPING_H
#define ITL_SCAN_SOLIDIFICATION_SWEEPING_H

#include "scan/rows.h"
#include "scan/timeline.h"

isitl_status itl_sweep_model(const itl_timeline *timeline, double cell, itl_result_rows *rows,
                             itl_arena *arena, isitl_error *error);

#endif
