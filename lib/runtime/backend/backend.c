#include "runtime/backend/backend.h"

#include "max_simd.h"
#include "runtime/core/numeric.h"

ITL_VARIANT_TABLE(itl_simd_backend, variants);

#define COUNT_ONE(name, variant) +1 /* NOLINT(bugprone-macro-parentheses) */
enum {
    VARIANT_COUNT = ITL_VARIANTS(COUNT_ONE, )
};

static int32_t fastest_variant(void)
{
#if defined(__x86_64__)
    __builtin_cpu_init();
    if (ITL_WIDEST_VARIANT > 1 || !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return 2;
    return ITL_WIDEST_VARIANT == 0 && __builtin_cpu_supports("avx512f") &&
                   __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
                   __builtin_cpu_supports("avx512bw")
               ? 0
               : 1;
#else
    return 0;
#endif
}

const isitl_backend *isitl_backend_simd(int32_t index)
{
    const int32_t first = fastest_variant();
    return index >= 0 && index < VARIANT_COUNT - first ? variants[first + index] : NULL;
}

int32_t itl_variant(const isitl_context *context)
{
    for (int32_t i = 0; i < VARIANT_COUNT; i++)
        if (context->backend == variants[i])
            return i;
    return fastest_variant();
}

/* The slots that a device must fill, and those that only the CPU's plans use. */
/* clang-format off */
#define NEEDED_SLOTS(X) \
    X(matmul) X(unfold) X(fold) X(depthwise) X(depthwise_gradient) X(max_pool) \
    X(max_pool_gradient) X(add) X(multiply) X(finish) X(sum_rows) X(loss) X(adamw)
/* clang-format on */
#define SLOTS(X) NEEDED_SLOTS(X) X(transform) X(pooled_gradient)

static isitl_backend copy_of(const isitl_backend *chosen)
{
    isitl_backend backend = {0};
    if (chosen)
        memcpy(&backend, chosen, ITL_MIN(chosen->size, sizeof backend));
    return backend;
}

isitl_status isitl_context_set_backend(isitl_context *context, const isitl_backend *backend,
                                       isitl_error *error)
{
    ITL_REQUIRE(context, error);
    if (backend && (backend->size < offsetof(isitl_backend, matmul) ||
                    backend->version != ISITL_BACKEND_VERSION))
        return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                        "the backend must start with its size and version %d: rebuild it against "
                        "this library's backend.h",
                        ISITL_BACKEND_VERSION);
    const isitl_device *device = copy_of(backend).device;
#define IS_FILLED(slot) &&backend->slot
    if (device && !(device->allocate && device->release && device->copy &&
                    device->failure NEEDED_SLOTS(IS_FILLED)))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "a device's backend has an empty slot, and none can fall back");
    context->backend = backend;
    return ISITL_OK;
}

const isitl_device *itl_device(const isitl_context *context)
{
    return copy_of(context->backend).device;
}

isitl_backend itl_backend_resolve(const isitl_context *context)
{
    const isitl_backend *fallback = isitl_backend_simd(0);
    isitl_backend backend =
        copy_of(context->backend && !itl_device(context) ? context->backend : fallback);
#define FALL_BACK(slot) backend.slot = backend.slot ? backend.slot : fallback->slot;
    SLOTS(FALL_BACK)
    return backend;
}

void itl_copy(const isitl_device *device, float *target, const float *source, size_t count)
{
    if (target == source)
        return;
    if (device)
        device->copy(target, source, count * sizeof *target);
    else if (source)
        memcpy(target, source, count * sizeof *target);
    else
        memset(target, 0, count * sizeof *target);
}

isitl_status itl_device_check(const isitl_device *device, isitl_error *error)
{
    const char *failure = device ? device->failure() : NULL;
    return failure ? ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED, "the device failed: %s", failure)
                   : ISITL_OK;
}
