/* Every backend against `reference`, on the shared table of cases. */
#include "kernel_cases.h"
#include "support.h"

/* The widths of AVX-512, AVX2 and firmware, built for the base instruction set, which has
 * NEON's. */
extern const itl_simd_backend itl_simd_backend_wide16, itl_simd_backend_wide8,
    itl_simd_backend_wide1;

enum {
    MAX_BACKENDS = 8
};

static int list_backends(isitl_backend *backends)
{
    const isitl_backend *list[MAX_BACKENDS] = {isitl_backend_openblas(), &itl_simd_backend_wide16,
                                               &itl_simd_backend_wide8, &itl_simd_backend_wide1};
    int count = 4;
    for (int32_t variant = 0; isitl_backend_simd(variant); variant++)
        list[count++] = isitl_backend_simd(variant);
    for (int i = 0; i < count; i++) {
        OK(isitl_context_set_backend(context, list[i], &error));
        backends[i] = itl_backend_resolve(context);
    }
    return count;
}

START_TEST(backends_agree_with_reference)
{
    isitl_backend backends[MAX_BACKENDS];
    ck_assert_int_eq(kernel_case_check(&kernel_cases[_i], backends, list_backends(backends)), 0);
}
END_TEST

START_TEST(swish_is_right_at_any_size)
{
    enum {
        COUNT = 4001
    };
    static float values[2][COUNT], slopes[2][COUNT];
    const isitl_backend *backends[2] = {isitl_backend_simd(0), isitl_backend_reference()};
    for (int b = 0; b < 2; b++) {
        for (int i = 0; i < COUNT; i++)
            values[b][i] = sinhf((float)(i - 2000) / 200);
        backends[b]->finish(
            1, COUNT, &(isitl_epilogue){.slope = _i ? slopes[b] : NULL, .activation = ISITL_SWISH},
            values[b]);
    }
    for (int i = 0; i < COUNT; i++) {
        NEAR(values[0][i], values[1][i], 1e-6 * (1 + fabsf(values[1][i])));
        NEAR(slopes[0][i], slopes[1][i], 2e-6);
    }
}
END_TEST

static void host_add(size_t count, const float *a, const float *b, float *output)
{
    isitl_backend_reference()->add(count, a, b, output);
}

START_TEST(empty_and_later_slots_fall_back)
{
    isitl_backend host = *isitl_backend_reference();
    host.size = offsetof(isitl_backend, multiply);
    host.matmul = NULL;
    host.add = host_add;
    OK(isitl_context_set_backend(context, &host, &error));
    const isitl_backend resolved = itl_backend_resolve(context);
    ck_assert(resolved.add == host_add);
    ck_assert(resolved.matmul == isitl_backend_simd(0)->matmul);
    ck_assert(resolved.adamw == isitl_backend_simd(0)->adamw);

    host.version++;
    FAILS(isitl_context_set_backend(context, &host, &error), ISITL_ERROR_UNSUPPORTED, "version");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, backends_agree_with_reference, 0, kernel_case_count);
    tcase_add_loop_test(tests, swish_is_right_at_any_size, 0, 2);
    tcase_add_test(tests, empty_and_later_slots_fall_back);
}
