/* Rows of results, handed to the caller in batches. */
#ifndef ITL_SCAN_ROWS_H
#define ITL_SCAN_ROWS_H

#include "runtime/core/arena.h"
#include "runtime/core/results.h"

#include <isitl/scan.h>

enum {
    ITL_ROWS_AT_ONCE = 512
};

typedef struct {
    const int32_t *wanted;
    int32_t wanted_count;
    isitl_rows_fn take; /* or NULL */
    void *user;
    double *values;
    int32_t count;
} itl_result_rows;

/* `known` is the number of results that a row has. */
static inline isitl_status itl_result_rows_begin(itl_result_rows *rows, int32_t known,
                                                 itl_arena *arena, isitl_error *error)
{
    ITL_TRY(itl_check_wanted(rows->wanted, rows->wanted_count, known, error));
    ITL_NEW(rows->values, (size_t)ITL_ROWS_AT_ONCE * (size_t)rows->wanted_count, arena, error);
    return ISITL_OK;
}

static inline isitl_status itl_result_rows_flush(itl_result_rows *rows, isitl_error *error)
{
    const int32_t count = rows->count;
    rows->count = 0;
    return count && rows->take && rows->take(rows->user, rows->values, count)
               ? ITL_FAIL(error, ISITL_ERROR_CANCELLED, "cancelled while taking the rows")
               : ISITL_OK;
}

static inline isitl_status itl_result_rows_put(itl_result_rows *rows, const double *results,
                                               isitl_error *error)
{
    itl_copy_wanted(results, rows->wanted, rows->wanted_count, rows->values, (size_t)rows->count++);
    return rows->count == ITL_ROWS_AT_ONCE ? itl_result_rows_flush(rows, error) : ISITL_OK;
}

#endif
