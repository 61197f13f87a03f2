/* Choosing kernels: the backend of a context, and the vector variant of this CPU. */
#ifndef ITL_RUNTIME_BACKEND_BACKEND_H
#define ITL_RUNTIME_BACKEND_BACKEND_H

#include "runtime/backend/gpu.h"
#include "runtime/core/context.h"

#include <stdbool.h>

/* The variants in this build, fastest first. Each source named *_simd.c, and each in simd/, is
 * compiled once per variant, and ends the names that it exports with that variant's. */
#if defined(__x86_64__)
#define ITL_VARIANTS(X, name) X(name, avx512) X(name, avx2) X(name, base)
#else
#define ITL_VARIANTS(X, name) X(name, base)
#endif

#define ITL_VARIANT_ADDRESS(name, variant) &name##_##variant,
#define ITL_VARIANT_DECLARATION(name, variant) extern const name name##_##variant;

/* Declares the per-variant tables of kernels whose type is `name`, and `table` to index them. */
#define ITL_VARIANT_TABLE(name, table)          \
    ITL_VARIANTS(ITL_VARIANT_DECLARATION, name) \
    static const name *const table[] = {ITL_VARIANTS(ITL_VARIANT_ADDRESS, name)}

typedef isitl_backend itl_simd_backend;

/* The index into such a table: the context's own variant if it chose one, else the fastest. */
int32_t itl_variant(const isitl_context *context);

/* The context's backend for the CPU, with every empty slot filled. */
isitl_backend itl_backend_resolve(const isitl_context *context);

/* The device of the context's backend. Here and below, NULL is the CPU. */
const isitl_device *itl_device(const isitl_context *context);

/* Between any two buffers of the host and the device, which may be the same. NULL is zeros. */
void itl_copy(const isitl_device *device, float *target, const float *source, size_t count);

isitl_status itl_device_check(const isitl_device *device, isitl_error *error);

/* The offsets from `first` up to `last` at which a window at `position` lies inside `size`. */
typedef struct {
    int32_t origin, first, last;
} itl_span;

static inline itl_span itl_window_span(const isitl_window *window, int32_t position, int32_t size)
{
    const int32_t origin = position * window->stride - window->padding;
    const int32_t room = size - origin;
    return (itl_span){origin, origin < 0 ? -origin : 0,
                      room < window->kernel ? room : window->kernel};
}

static inline size_t itl_pixel_at(const isitl_window *window, int32_t image, int32_t y, int32_t x)
{
    return (((size_t)image * window->height + y) * window->width + x) * window->channels;
}

static inline size_t itl_window_pixels(const isitl_window *window)
{
    return (size_t)window->batch * window->height * window->width;
}

#endif
