/* Failing with a message. */
#ifndef ITL_RUNTIME_CORE_ERROR_H
#define ITL_RUNTIME_CORE_ERROR_H

#include <isitl/status.h>

__attribute__((format(printf, 2, 3))) void itl_error_set(isitl_error *error, const char *format,
                                                         ...);

/* Puts "prefix: " before the message, to say which file or run it is about. */
__attribute__((format(printf, 2, 3))) void itl_error_prefix(isitl_error *error, const char *format,
                                                            ...);

/* An expression with the value of `status`. */
#define ITL_FAIL(error, status, ...) (itl_error_set(error, __VA_ARGS__), status)

#define ITL_TRY(call)                      \
    do {                                   \
        const isitl_status tried = (call); \
        if (tried != ISITL_OK)             \
            return tried;                  \
    } while (0)

/* ITL_TRY, with a prefix for the message. */
#define ITL_TRY_IN(call, error, ...)              \
    do {                                          \
        const isitl_status tried = (call);        \
        if (tried != ISITL_OK) {                  \
            itl_error_prefix(error, __VA_ARGS__); \
            return tried;                         \
        }                                         \
    } while (0)

/* Checks an argument of a public call. */
#define ITL_REQUIRE(condition, error)                                                          \
    do {                                                                                       \
        if (!(condition))                                                                      \
            return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "%s needs %s", __func__, #condition); \
    } while (0)

#endif
