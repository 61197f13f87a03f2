/* Sums down the columns of a matrix whose elements are computed as they are needed. The tree of
 * additions has a fixed shape, so that results repeat exactly. */
#ifndef ITL_RUNTIME_BACKEND_CUDA_SUM_KERNEL_H
#define ITL_RUNTIME_BACKEND_CUDA_SUM_KERNEL_H

#include "runtime/backend/cuda/device.h"

namespace device
{

enum {
    SUM_THREADS = 512,
    SUM_WARPS = SUM_THREADS / 32
};

struct sum_problem {
    int rows, columns;
    int width; /* columns in a block: a power of two, up to 32 */
    float *totals;
    bool replace;
    unsigned *counters;
    float *parts;
};

/* blockIdx.x picks the columns, and blockIdx.y a share of the rows. */
template <int Terms, typename Add>
__global__ void __launch_bounds__(SUM_THREADS, 1)
    run_sums(const __grid_constant__ sum_problem p, const __grid_constant__ Add add)
{
    __shared__ float by_warp[SUM_WARPS][32], by_block[Terms * 32];
    const int own = threadIdx.x % p.width, first_column = blockIdx.x * p.width;
    const int lanes = SUM_THREADS / p.width, items = Terms * p.width;
    float sums[Terms] = {};
    await_earlier_kernels();
    if (first_column + own < p.columns)
#pragma unroll(Terms == 1 ? 8 : 2)
        for (int row = blockIdx.y * lanes + threadIdx.x / p.width; row < p.rows;
             row += gridDim.y * lanes)
            add(row, first_column + own, sums);
    UNROLLED
    for (int term = 0; term < Terms; term++) {
        for (int distance = 16; distance >= p.width; distance /= 2)
            sums[term] += __shfl_xor_sync(~0u, sums[term], distance);
        by_warp[threadIdx.x / 32][threadIdx.x % 32] = sums[term];
        __syncthreads();
        if (threadIdx.x < p.width) {
            float sum = 0;
            UNROLLED
            for (int warp = 0; warp < SUM_WARPS; warp++)
                sum += by_warp[warp][own];
            by_block[term * p.width + own] = sum;
        }
        __syncthreads();
    }
    float *parts = p.parts + (size_t)blockIdx.x * gridDim.y * items;
    if (gridDim.y > 1) {
        for (int item = threadIdx.x; item < items; item += SUM_THREADS)
            parts[blockIdx.y * items + item] = by_block[item];
        if (!is_last_to_arrive(p.counters + blockIdx.x, gridDim.y))
            return;
    }
    for (int item = threadIdx.x; item < items && first_column + own < p.columns;
         item += SUM_THREADS) {
        float *total = p.totals + item / p.width * p.columns + first_column + own;
        const float before = p.replace ? 0 : *total;
        float sum = gridDim.y > 1 ? 0 : by_block[item];
#pragma unroll 16
        for (unsigned part = 0; gridDim.y > 1 && part < gridDim.y; part++)
            sum += __ldcg(parts + part * items + item);
        *total = before + sum;
    }
}

/* Adds to totals[Terms][columns], or replaces them. add(row, column, sums) adds one element's terms
 * to sums[Terms], and `memory` is what it reads. */
template <int Terms, typename Add>
void sum_columns(int rows, int columns, float *totals, bool replace, accesses memory, Add add)
{
    sum_problem p = {rows, columns, 1, totals, replace};
    while (p.width < std::min(columns, 32))
        p.width *= 2;
    const int across = (columns + p.width - 1) / p.width;
    const int rows_per_block = SUM_THREADS / p.width * (Terms == 1 ? 16 : 4);
    const int down =
        std::clamp(std::min(rows / rows_per_block, 2 * multiprocessors() / across), 1, 64);
    const size_t counter_bytes = across * sizeof(unsigned);
    const size_t part_bytes = (size_t)across * down * Terms * p.width * sizeof(float);
    const workspace scratch(totals, down > 1 ? counter_bytes + part_bytes : 0, counter_bytes);
    if (down > 1 && !scratch.memory)
        return;
    p.counters = reinterpret_cast<unsigned *>(scratch.memory);
    p.parts = reinterpret_cast<float *>(down > 1 ? scratch.memory + counter_bytes : nullptr);
    memory.push_back(writes(totals, (size_t)Terms * columns));
    void *arguments[] = {&p, &add};
    launch((const void *)run_sums<Terms, Add>, {dim3(across, down), SUM_THREADS, 0}, arguments,
           memory);
}

} // namespace device

#endif
