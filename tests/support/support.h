/* What the C tests share. Each test file defines `add_tests`, and support.c has `main`. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <isitl/context.h>

#include <check.h>
#include <math.h>
#include <string.h>

void add_tests(TCase *tests);

/* Made afresh for each test, on an allocator that fails the test if anything is left unfreed. */
extern isitl_context *context;
extern isitl_error error;
long allocations_made(void);

#define OK(call)                                                             \
    do {                                                                     \
        const isitl_status returned = (call);                                \
        ck_assert_msg(returned == ISITL_OK, "%s: %s", #call, error.message); \
    } while (0)

/* The call must fail with this status and with `words` in its message. */
#define FAILS(call, status, words)                                                               \
    do {                                                                                         \
        ck_assert_int_eq(call, status);                                                          \
        ck_assert_msg(strstr(error.message, words), "'%s' is not in: %s", words, error.message); \
    } while (0)

/* Check records each assertion that passes in a file, which is too slow for a loop over a field. */
#define NEAR(value, expected, tolerance)                                                    \
    do {                                                                                    \
        const double got = (value), wanted = (expected), allowed = (tolerance);             \
        if (!(fabs(got - wanted) <= allowed))                                               \
            ck_abort_msg("%s is %.9g, not %.9g within %.3g", #value, got, wanted, allowed); \
    } while (0)

#define CLOSE(value, expected, relative) \
    NEAR(value, expected, (relative) * fabs((double)(expected)))

#endif
