/* Between the grid and the scan: old heat goes in, and the rise at a place comes out. */
#ifndef ITL_SCAN_PART_EXCHANGE_H
#define ITL_SCAN_PART_EXCHANGE_H

#include "runtime/history/stepper.h"
#include "scan/part/grid.h"

/* Moves the puffs that the grid can resolve at this time out of the history, and into its metal. */
void itl_hand_over_heat(itl_heat_history *history, double time, itl_part_grid *grid);

/* Sets an arrival's rises, from the grid's less `share` of the way back to `earlier`. */
void itl_read_grid(const itl_part_grid *grid, const float *earlier, double share,
                   itl_arrival *arrival);

#endif
