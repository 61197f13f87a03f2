/* A run of a scan. */
#ifndef ITL_SCAN_RUN_H
#define ITL_SCAN_RUN_H

#include "scan/rows.h"

/* As isitl_scan_run. `on_any_thread` is for rows that go to the library's own writer. */
isitl_status itl_scan_run(isitl_scan *scan, itl_result_rows rows, bool on_any_thread,
                          isitl_error *error);

#endif
