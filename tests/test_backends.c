/* Every backend against `reference`, on the shared table of cases. */
#include "kernel_cases.h"
#include "support.h"

#include "core/numeric.h"

/* The widths of AVX-512 and AVX2, built for the base instruction set, which has NEON's. */
extern const itl_simd_backend itl_simd_backend_wide16, itl_simd_backend_wide8;

enum {
    MAX_BACKENDS = 8
};

static int list_backends(isitl_backend *backends)
{
    const isitl_backend *list[MAX_BACKENDS] = {isitl_backend_openblas(), &itl_simd_backend_wide16,
                                               &itl_simd_backend_wide8};
    int count = 3;
    for (int32_t variant = 0; isitl_backend_simd(variant); variant++)
        list[count++] = isitl_backend_simd(variant);
    for (int i = 0; i < count; i++) {
        OK(isitl_context_set_backend(context, list[i], &error));
        backends[i] = itl_backend_resolve(context);
    }
    return count;
}

typedef struct {
    isitl_backend backends[MAX_BACKENDS];
    int count;
    kernel_buffers fresh, expected, actual;
} bench;

static void run_afresh(const kernel_case *shape, const isitl_backend *backend, const bench *b,
                       const kernel_buffers *buffers, size_t floats)
{
    memcpy(buffers->output, b->fresh.output, floats * sizeof(float));
    memcpy(buffers->slope, b->fresh.slope, floats * sizeof(float));
    memcpy(buffers->extra, b->fresh.extra, floats * sizeof(float));
    shape->run(shape, backend, buffers);
}

static void compare(const kernel_case *shape, const char *backend, const float *actual,
                    const float *expected, size_t floats)
{
    for (size_t i = 0; i < floats; i++)
        if (!(fabsf(actual[i] - expected[i]) <= 2e-5f * (1 + fabsf(expected[i]))))
            ck_abort_msg("%s on %s, %d x %d x %d, epilogue %d: element %zu is %g, not %g",
                         shape->name, backend, shape->m, shape->n, shape->k, shape->epilogue, i,
                         actual[i], expected[i]);
}

/* `floats` reaches past the output, so that a write beyond its end is seen too. */
static void check(const kernel_case *shape, const bench *b, size_t floats)
{
    run_afresh(shape, isitl_backend_reference(), b, &b->expected, floats);
    for (const isitl_backend *backend = b->backends; backend < b->backends + b->count; backend++) {
        run_afresh(shape, backend, b, &b->actual, floats);
        compare(shape, backend->name, b->actual.output, b->expected.output, floats);
        compare(shape, backend->name, b->actual.slope, b->expected.slope, floats);
        compare(shape, backend->name, b->actual.extra, b->expected.extra, floats);
    }
}

/* Sizes just below, at and above each vector, tile and block. */
static void check_edges(kernel_case shape, const bench *b)
{
    static const int32_t lengths[] = {1, 2, 3, 5, 6, 7, 8, 9, 13, 16, 23, 24, 25, 33, 37, 70};
    static const int32_t widths[] = {1, 2, 3, 4, 5, 8, 15, 16, 17, 32, 48, 63, 64, 65, 129, 200};
    const bool windowed = shape.kernel > 0;
    for (size_t i = 0; i < ITL_LENGTH(lengths); i++)
        for (size_t j = 0; j < ITL_LENGTH(widths); j++) {
            shape.epilogue = (epilogue_kind)((i + j / 2) % EPILOGUE_COUNT);
            shape.m = windowed ? shape.kernel + (int32_t)i / 4 : lengths[i];
            shape.n = windowed ? shape.kernel + (int32_t)(i * 3 + j) % 5 : widths[j];
            shape.k = windowed ? widths[j % 11] : widths[(i * 7 + j * 3) % ITL_LENGTH(widths)];
            const size_t per_pixel = windowed ? 2 * shape.k * shape.kernel * shape.kernel : 1;
            check(&shape, b, (size_t)shape.m * shape.n * per_pixel + 64);
        }
}

START_TEST(backends_agree_with_reference)
{
    bench b = {.fresh = kernel_buffers_create(),
               .expected = kernel_buffers_create(),
               .actual = kernel_buffers_create()};
    b.count = list_backends(b.backends);
    check(&kernel_cases[_i], &b, KERNEL_FLOATS);
    check_edges(kernel_cases[_i], &b);
    kernel_buffers_destroy(&b.fresh);
    kernel_buffers_destroy(&b.expected);
    kernel_buffers_destroy(&b.actual);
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
