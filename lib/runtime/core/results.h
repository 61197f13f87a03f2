/* Calls whose results may grow take a list of the results that the caller wants, so that the size
 * of the caller's buffer never depends on the library's version. */
#ifndef ITL_RUNTIME_CORE_RESULTS_H
#define ITL_RUNTIME_CORE_RESULTS_H

#include "runtime/core/error.h"

enum {
    ITL_MAX_WANTED = 1024
};

/* Fails unless each of the `count` wanted results is one of the `known` that this library has. */
static inline isitl_status itl_check_wanted(const int32_t *wanted, int32_t count, int32_t known,
                                            isitl_error *error)
{
    if (count < 0 || count > ITL_MAX_WANTED || (count && !wanted))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "give a list of 0 to %d wanted results",
                        ITL_MAX_WANTED);
    for (int32_t i = 0; i < count; i++)
        if (wanted[i] < 0 || wanted[i] >= known)
            return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                            "there is no result %d: this library has 0 to %d, and a later one may "
                            "have more",
                            (int)wanted[i], (int)known - 1);
    return ISITL_OK;
}

/* Fills one row of values[rows][count] from all of that row's results. */
static inline void itl_copy_wanted(const double *results, const int32_t *wanted, int32_t count,
                                   double *values, size_t row)
{
    for (int32_t i = 0; i < count; i++)
        values[row * (size_t)count + (size_t)i] = results[wanted[i]];
}

#endif
