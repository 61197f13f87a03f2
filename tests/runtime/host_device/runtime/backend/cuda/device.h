/* Stands in for lib/runtime/backend/cuda/device.h, to run the CUDA backend's kernels on the host.
 * Its memory is locked between calls, so that any other touch of it crashes, as it would on a GPU.
 */
#ifndef ITL_RUNTIME_BACKEND_CUDA_DEVICE_H
#define ITL_RUNTIME_BACKEND_CUDA_DEVICE_H

#include "runtime/backend/cuda/dependencies.h"
#include "runtime/backend/gpu.h"

#include <algorithm>
#include <functional>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define ON_DEVICE
#define ANYWHERE
#define UNROLLED

struct itl_graph {
    device::dependencies order;
    std::vector<std::function<void()>> kernels;
    std::vector<std::vector<size_t>> parents;
    std::vector<void *> workspaces;
    itl_transfer download;
};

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

inline void copy(void *target, const void *source, size_t size)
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

inline void *allocate_pinned(size_t size)
{
    return calloc(size, 1);
}

inline void release_pinned(void *memory)
{
    free(memory);
}

inline void wait_for_stream(void *, void *)
{
}

inline itl_graph *recording;

inline void begin_graph()
{
    recording = new itl_graph();
}

inline itl_graph *end_graph()
{
    itl_graph *made = recording;
    recording = nullptr;
    return made;
}

/* Always runs the latest kernel whose parents have run, so that a missing dependency shows. The
 * download is put off until it is waited for. */
inline void launch_graph(itl_graph *graph, const itl_transfer *upload, const itl_transfer *download)
{
    copy(upload->target, upload->source, upload->size);
    const unlocked access;
    std::vector<bool> done(graph->kernels.size());
    for (size_t i = done.size(); i-- > 0;)
        if (!done[i] &&
            std::ranges::all_of(graph->parents[i], [&](size_t p) -> bool { return done[p]; })) {
            graph->kernels[i]();
            done[i] = true;
            i = done.size();
        }
    graph->download = *download;
}

inline void wait_for_graph(itl_graph *graph)
{
    copy(graph->download.target, graph->download.source, graph->download.size);
}

inline void destroy_graph(itl_graph *graph)
{
    for (void *memory : graph->workspaces)
        release(memory);
    delete graph;
}

struct workspace {
    char *memory;

    workspace(const void *, size_t size, size_t) : memory(static_cast<char *>(allocate(size)))
    {
    }
    ~workspace()
    {
        if (recording)
            recording->workspaces.push_back(memory);
        else
            release(memory);
    }
};

inline void launch(const accesses &memory, std::function<void()> kernel)
{
    if (recording) {
        recording->parents.push_back(recording->order.add(memory));
        recording->kernels.push_back(kernel);
        return;
    }
    const unlocked access;
    kernel();
}

/* Backwards, since a kernel may not count on any order. */
template <typename Body>
void each(size_t count, const accesses &memory, Body body, void * = nullptr)
{
    launch(memory, [=] {
        for (int i = count; i-- > 0;)
            body(i);
    });
}

template <typename Body>
void each_with_table(int64_t, const float *table, size_t, Body body, void *)
{
    each(7, {}, [=](int thread) { body(table, thread, 7); });
}

} // namespace device

#endif
