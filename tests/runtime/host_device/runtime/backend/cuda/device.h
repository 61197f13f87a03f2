/* Stands in for lib/runtime/backend/cuda/device.h, to run the CUDA backend's kernels on the host.
 * Its memory is locked between calls, so that any other touch of it crashes, as it would on a GPU.
 */
#ifndef ITL_RUNTIME_BACKEND_CUDA_DEVICE_H
#define ITL_RUNTIME_BACKEND_CUDA_DEVICE_H

#include <cblas.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define ON_DEVICE

namespace device
{

const size_t capacity = 1 << 30, page = 2 << 20;

/* On large pages, which are quick to lock. */
inline char *reserve()
{
    char *memory = static_cast<char *>(mmap(nullptr, capacity + page, PROT_NONE,
                                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    memory += -(size_t)memory % page;
    madvise(memory, capacity, MADV_HUGEPAGE);
    return memory;
}

inline char *const start = reserve();
inline size_t used, ends[4096], blocks;
inline bool released[4096];

struct unlocked {
    unlocked()
    {
        mprotect(start, used + -used % page, PROT_READ | PROT_WRITE);
    }
    ~unlocked()
    {
        mprotect(start, used + -used % page, PROT_NONE);
    }
};

inline const char *take_failure()
{
    return getenv("DEVICE_FAILURE");
}

inline const char *missing()
{
    return getenv("DEVICE_MISSING");
}

inline void copy(void *target, const void *source, size_t size, void * = nullptr)
{
    const unlocked access;
    if (source)
        memcpy(target, source, size);
    else
        memset(target, 0, size);
}

/* A stack, whose new memory is NaN. */
inline void *allocate(size_t size, void * = nullptr)
{
    char *memory = start + used;
    if (size > capacity - used || blocks == sizeof ends / sizeof *ends)
        return nullptr;
    released[blocks] = false;
    ends[blocks++] = used += (size + 255) / 256 * 256;
    const unlocked access;
    return memset(memory, 255, size);
}

inline void release(void *memory, void * = nullptr)
{
    for (size_t i = 0; i < blocks; i++)
        released[i] |= memory == start + (i ? ends[i - 1] : 0);
    while (blocks && released[blocks - 1])
        blocks--;
    used = blocks ? ends[blocks - 1] : 0;
}

/* Backwards, since a kernel may not count on any order. */
template <typename Body> void each(size_t count, Body body, void * = nullptr)
{
    const unlocked access;
    while (count)
        body(--count);
}

inline void product(bool a_transposed, bool b_transposed, int m, int n, int k, const float *a,
                    int a_stride, const float *b, int b_stride, float beta, float *c)
{
    const unlocked access;
    cblas_sgemm(CblasColMajor, a_transposed ? CblasTrans : CblasNoTrans,
                b_transposed ? CblasTrans : CblasNoTrans, m, n, k, 1, a, a_stride, b, b_stride,
                beta, c, m);
}

} // namespace device

#endif
