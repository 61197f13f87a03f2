/* Backends against `reference` on one case. It needs no test framework, so it runs on any
 * target. */
#include "kernel_cases.h"

#include "runtime/core/numeric.h"

#include <stdio.h>

typedef struct {
    const isitl_backend *backends;
    int count, differences;
    kernel_buffers fresh, expected, actual, on_device;
} bench;

static void run_afresh(const kernel_case *shape, const isitl_backend *backend, const bench *b,
                       const kernel_buffers *buffers, size_t floats)
{
    const isitl_device *device = backend->device;
    const kernel_buffers *used = device ? &b->on_device : buffers;
    itl_copy(device, used->output, b->fresh.output, floats);
    itl_copy(device, used->slope, b->fresh.slope, floats);
    itl_copy(device, used->extra, b->fresh.extra, floats);
    itl_copy(device, (void *)used->found, NULL, floats);
    shape->run(shape, backend, used);
    itl_copy(device, buffers->output, used->output, floats);
    itl_copy(device, buffers->slope, used->slope, floats);
    itl_copy(device, buffers->extra, used->extra, floats);
    itl_copy(device, (void *)buffers->found, (void *)used->found, floats);
    for (size_t i = 0; i < floats; i++)
        buffers->extra[i] += (float)buffers->found[i];
}

static bool differs(const kernel_case *shape, const char *backend, const float *actual,
                    const float *expected, size_t floats)
{
    for (size_t i = 0; i < floats; i++)
        if (!(fabsf(actual[i] - expected[i]) <= 2e-5f * (1 + fabsf(expected[i])))) {
            printf("%s on %s, %d x %d x %d, epilogue %d: element %zu is %g, not %g\n", shape->name,
                   backend, shape->m, shape->n, shape->k, shape->epilogue, i, actual[i],
                   expected[i]);
            return true;
        }
    return false;
}

/* `floats` reaches past the output, so that a write beyond its end is seen too. */
static void check(const kernel_case *shape, bench *b, size_t floats)
{
    run_afresh(shape, isitl_backend_reference(), b, &b->expected, floats);
    for (const isitl_backend *backend = b->backends; backend < b->backends + b->count; backend++) {
        run_afresh(shape, backend, b, &b->actual, floats);
        b->differences +=
            differs(shape, backend->name, b->actual.output, b->expected.output, floats) ||
            differs(shape, backend->name, b->actual.slope, b->expected.slope, floats) ||
            differs(shape, backend->name, b->actual.extra, b->expected.extra, floats);
    }
}

/* Sizes just below, at and above each vector, tile and block. */
static void check_edges(kernel_case shape, bench *b)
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
            check(
                &shape, b,
                ITL_MIN(ITL_MAX((size_t)shape.m * shape.n, 16 * (size_t)windowed) * per_pixel + 64,
                        KERNEL_FLOATS));
        }
}

int kernel_case_check(const kernel_case *shape, const isitl_backend *backends, int count)
{
    bench b = {backends,
               count,
               0,
               kernel_buffers_create(),
               kernel_buffers_create(),
               kernel_buffers_create()};
    const isitl_device *device = backends->device;
    for (size_t i = 0; device && i < ITL_LENGTH(b.fresh.all); i++)
        itl_copy(device, b.on_device.all[i] = device->allocate(KERNEL_FLOATS * sizeof(float)),
                 b.fresh.all[i], KERNEL_FLOATS);
    check(shape, &b, KERNEL_FLOATS);
    check_edges(*shape, &b);
    for (size_t i = 0; device && i < ITL_LENGTH(b.fresh.all); i++)
        device->release(b.on_device.all[i]);
    kernel_buffers_destroy(&b.fresh);
    kernel_buffers_destroy(&b.expected);
    kernel_buffers_destroy(&b.actual);
    return b.differences;
}
