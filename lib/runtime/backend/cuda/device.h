/* All that the CUDA backend asks of the CUDA runtime. The tests put headers of their own in place
 * of this one, product_kernel.h and sum_kernel.h, and so run the rest of the module on the host.
 *
 * Nothing is kept between calls but a graph, so each call uses the thread's current GPU. Work goes
 * to the thread's own default stream, unless the caller names one. */
#ifndef ITL_RUNTIME_BACKEND_CUDA_DEVICE_H
#define ITL_RUNTIME_BACKEND_CUDA_DEVICE_H

#include "runtime/backend/cuda/dependencies.h"
#include "runtime/backend/gpu.h"

#include <algorithm>
#include <cuda_runtime.h>

#define ON_DEVICE __device__
#define ANYWHERE __host__ __device__
#define UNROLLED _Pragma("unroll")

namespace device
{

/* What is missing for the backend to run, or null. */
const char *missing();

/* What first went wrong on this thread since the last call of this, or null. */
const char *take_failure();

/* Both are in the stream's order, and draw on a pool. */
void *allocate(size_t size, void *stream = nullptr);
void release(void *memory, void *stream = nullptr);

/* As in isitl_device and itl_gpu. */
void copy(void *target, const void *source, size_t size);
void *allocate_pinned(size_t size);
void release_pinned(void *memory);
void wait_for_stream(void *stream, void *awaited);
void begin_graph();
itl_graph *end_graph();
void launch_graph(itl_graph *graph, const itl_transfer *upload, const itl_transfer *download);
void wait_for_graph(itl_graph *graph);
void destroy_graph(itl_graph *graph);

/* Scratch memory for the kernels that produce `output`, whose first `zeroed` bytes start as zeros
 * and must be left so. It lasts while this object does, or as long as the graph being recorded. */
class workspace
{
  public:
    workspace(const void *output, size_t size, size_t zeroed);
    workspace(const workspace &) = delete;
    ~workspace();
    char *memory = nullptr; /* null after a failure */
};

int multiprocessors();

struct launch_shape {
    dim3 blocks;
    unsigned threads;
    size_t shared_bytes;
};

/* Launches a kernel, or adds it to the graph being recorded. */
void launch(const void *kernel, launch_shape shape, void **arguments, const accesses &memory,
            void *stream = nullptr);

/* Every kernel calls this before it touches global memory. In a graph a kernel may be started
 * while those before it still run (programmatic dependent launch), which hides its start-up. */
__device__ inline void await_earlier_kernels()
{
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
    cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/* Called by every thread of `count` blocks, once each has written its partial sums. Returns true in
 * the last block to arrive, which may then read them all. The counter starts and ends at zero. */
__device__ inline bool is_last_to_arrive(unsigned *counter, unsigned count)
{
    __threadfence();
    __syncthreads();
    const bool last =
        __syncthreads_or(threadIdx.x == 0 && atomicInc(counter, count - 1) == count - 1);
    __threadfence();
    return last;
}

template <typename Body> __global__ void run_each(unsigned count, const __grid_constant__ Body body)
{
    const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    await_earlier_kernels();
    if (index < count)
        body((int)index);
}

/* Calls body(index) on a thread for each index below `count`, which is under 2^31. */
template <typename Body>
void each(size_t count, const accesses &memory, Body body, void *stream = nullptr)
{
    unsigned total = count, threads = 256;
    void *arguments[] = {&total, &body};
    if (count)
        launch((const void *)run_each<Body>, {(total + threads - 1) / threads, threads, 0},
               arguments, memory, stream);
}

enum {
    TABLE_THREADS = 256
};

template <typename Body>
__global__ void __launch_bounds__(TABLE_THREADS, 3)
    run_with_table(const float4 *table, int size, const __grid_constant__ Body body)
{
    extern __shared__ float4 shared_table[];
    for (int i = threadIdx.x; i < size; i += TABLE_THREADS)
        shared_table[i] = table[i];
    __syncthreads();
    body((const float *)shared_table, (int64_t)blockIdx.x * TABLE_THREADS + threadIdx.x,
         (int64_t)gridDim.x * TABLE_THREADS);
}

/* Calls body(table, first, step) on each of `step` threads, which share `count` items between them.
 * The table, of a multiple of four floats, is then in shared memory. */
template <typename Body>
void each_with_table(int64_t count, const float *table, size_t floats, Body body, void *stream)
{
    int size = floats / 4;
    const unsigned blocks =
        std::min<int64_t>((count + TABLE_THREADS - 1) / TABLE_THREADS, 24 * multiprocessors());
    void *arguments[] = {&table, &size, &body};
    launch((const void *)run_with_table<Body>, {blocks, TABLE_THREADS, floats * sizeof(float)},
           arguments, {}, stream);
}

} // namespace device

#endif
