/* Solidification data by linear conduction: the steps of time that follow a path. */
#ifndef ITL_SCAN_SOLIDIFICATION_MARCHING_H
#define ITL_SCAN_SOLIDIFICATION_MARCHING_H

#include "scan/rows.h"
#include "scan/timeline.h"

isitl_status itl_march_conduction(const itl_timeline *timeline, double cell, itl_result_rows *rows,
                                  itl_arena *arena, isitl_error *error);

#endif
