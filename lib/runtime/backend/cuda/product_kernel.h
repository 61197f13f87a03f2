/* The one kernel for matrix products and convolutions: a tiled implicit GEMM on tensor cores.
 *
 * Each block computes a tile of the output. Slices of both operands pass through a ring of stages
 * in shared memory, filled by asynchronous copies. Where there are too few tiles to fill the GPU,
 * the summed index is split between blocks (split-K), and the last to finish adds up their parts in
 * a fixed order, so that results repeat exactly.
 *
 * Tensor cores multiply TF32, which has 10 bits of mantissa. Unless a product may round, each
 * operand is split into a high and a low part, and three products give float32's accuracy (Ootomo
 * and Yokota's 3xTF32). */
#ifndef ITL_RUNTIME_BACKEND_CUDA_PRODUCT_KERNEL_H
#define ITL_RUNTIME_BACKEND_CUDA_PRODUCT_KERNEL_H

#include "runtime/backend/cuda/operands.h"

#include <cuda_pipeline.h>

namespace device
{

enum {
    PRODUCT_THREADS = 128
};

/* The times are in microseconds on an H100, and serve only to choose the number of splits. */
struct small_tile {
    static constexpr int ROWS = 32, COLUMNS = 32, DEPTH = 32, STAGES = 4, WARP_COLUMNS = 2;
    static constexpr bool ROUNDS = false;
    static constexpr double RESIDENT = 2, SLICE_TIME = 0.25, PART_TIME = 0.04;
};

struct tall_tile {
    static constexpr int ROWS = 128, COLUMNS = 32, DEPTH = 16, STAGES = 3, WARP_COLUMNS = 1;
    static constexpr bool ROUNDS = false;
    static constexpr double RESIDENT = 2, SLICE_TIME = 0.4, PART_TIME = 0.3;
};

struct large_tile {
    static constexpr int ROWS = 128, COLUMNS = 128, DEPTH = 16, STAGES = 4, WARP_COLUMNS = 2;
    static constexpr bool ROUNDS = true;
    static constexpr double RESIDENT = 2, SLICE_TIME = 0.7, PART_TIME = 0.9;
};

/* Copies floats to shared memory, or zeros if the offset is -1. */
template <int Width> __device__ void copy_async(float *target, const float *source, int offset)
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(
                     (unsigned)__cvta_generic_to_shared(target)),
                 "l"(source + max(offset, 0)), "n"(4 * Width), "r"(offset < 0 ? 0 : 4 * Width)
                 : "memory");
#else
    (offset < 0 ? pack<Width>{} : pack<Width>::load(source + offset)).store(target);
#endif
}

/* sums (16 x 8) += a (16 x 8) b (8 x 8), each spread over the warp as PTX's mma.m16n8k8 has it. */
__device__ inline void multiply_add(float (&sums)[4], const float (&a)[4], const float (&b)[2])
{
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
        "{%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(__float_as_uint(a[0])), "r"(__float_as_uint(a[1])), "r"(__float_as_uint(a[2])),
          "r"(__float_as_uint(a[3])), "r"(__float_as_uint(b[0])), "r"(__float_as_uint(b[1])));
#else
    const int lane = threadIdx.x % 32;
    for (int k = 0; k < 8; k++)
        for (int i = 0; i < 4; i++)
            sums[i] += __shfl_sync(~0u, a[k / 4 * 2 + i / 2], lane / 4 * 4 + k % 4) *
                       __shfl_sync(~0u, b[k / 4], (lane % 4 * 2 + i % 2) * 4 + k % 4);
#endif
}

/* The nearest TF32. Tensor cores ignore the low 13 bits, so those need clearing only if asked. */
template <bool Cleared> __device__ float to_tf32(float value)
{
    return __uint_as_float((__float_as_uint(value) + 0x1000) & (Cleared ? ~0x1fffu : ~0u));
}

/* One operand's slices, of `Size` kept indices by `Depth` summed ones. A slice has the operand's
 * own fast axis, and is padded so that a warp's reads of a fragment fall in different banks. */
template <int Size, int Depth, bool DepthIsFast> struct slices {
    static constexpr int PITCH = DepthIsFast ? Depth + 4 : Size + 8;
    static constexpr int FLOATS = PITCH * (DepthIsFast ? Size : Depth);

    /* A thread copies packs at one summed index, and at PACKS kept ones that are STEP apart. */
    static constexpr int PACKS = Size * Depth / 4 / PRODUCT_THREADS, STEP = Size / PACKS;
    static constexpr int LANES = DepthIsFast ? Depth / 4 : PRODUCT_THREADS / Depth;

    const operand &source;
    const axis &kept, &summed;
    int first, own_kept, own_depth;
    place places[PACKS];

    __device__ slices(const operand &from, int first_kept)
        : source(from), kept(DepthIsFast ? from.shape.slow : from.shape.fast),
          summed(DepthIsFast ? from.shape.fast : from.shape.slow), first(first_kept)
    {
        const int fast = threadIdx.x % LANES * 4, slow = threadIdx.x / LANES;
        own_kept = DepthIsFast ? slow : fast;
        own_depth = DepthIsFast ? fast : slow;
        UNROLLED
        for (int j = 0; j < PACKS; j++)
            places[j] = kept.at(first + own_kept + j * STEP);
    }

    static __device__ int index(int kept_index, int depth)
    {
        return DepthIsFast ? kept_index * PITCH + depth : depth * PITCH + kept_index;
    }

    template <bool AlwaysPacked> __device__ void fetch(int depth, float *slice) const
    {
        depth += own_depth;
        slice += index(own_kept, own_depth);
        if (AlwaysPacked || source.shape.packed) {
            const place along = summed.at(depth);
            UNROLLED
            for (int j = 0; j < PACKS; j++)
                copy_async<4>(slice + index(j * STEP, 0), source.values,
                              source.shape.find(places[j], along));
            return;
        }
#pragma unroll 1
        for (int i = 0; i < 4; i++) {
            const place along = summed.at(depth + (DepthIsFast ? i : 0));
            UNROLLED
            for (int j = 0; j < PACKS; j++)
                copy_async<1>(
                    slice + index(j * STEP, 0) + i, source.values,
                    source.shape.find(
                        DepthIsFast ? places[j] : kept.at(first + own_kept + j * STEP + i), along));
        }
    }
};

template <typename Tile, bool ADepthIsFast, bool BDepthIsFast> struct product_block {
    using a_slices = slices<Tile::ROWS, Tile::DEPTH, ADepthIsFast>;
    using b_slices = slices<Tile::COLUMNS, Tile::DEPTH, BDepthIsFast>;

    /* A warp has DOWN by ACROSS fragments of 16 by 8 sums. */
    static constexpr int DOWN = Tile::ROWS * Tile::WARP_COLUMNS / (PRODUCT_THREADS / 32) / 16;
    static constexpr int ACROSS = Tile::COLUMNS / Tile::WARP_COLUMNS / 8;
    static constexpr int STAGE = a_slices::FLOATS + b_slices::FLOATS, PITCH = Tile::COLUMNS + 8;
    static constexpr int SHARED_FLOATS = std::max(Tile::STAGES * STAGE, Tile::ROWS *PITCH);

    float sums[DOWN][ACROSS][4] = {};
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    const int first_row = warp / Tile::WARP_COLUMNS * DOWN * 16;
    const int first_column = warp % Tile::WARP_COLUMNS * ACROSS * 8;

    template <int Count> static __device__ void split(float (&high)[Count], float (&low)[Count])
    {
        UNROLLED
        for (int i = 0; i < Count; i++) {
            const float whole = high[i];
            high[i] = to_tf32<!Tile::ROUNDS>(whole);
            low[i] = whole - high[i];
        }
    }

    __device__ void add_slice(const float *stage)
    {
        const float *a_own = stage + a_slices::index(first_row + lane / 4, lane % 4);
        const float *b_own =
            stage + a_slices::FLOATS + b_slices::index(first_column + lane / 4, lane % 4);
        UNROLLED
        for (int k = 0; k < Tile::DEPTH; k += 8) {
            float b[ACROSS][2], b_low[ACROSS][2];
            UNROLLED
            for (int j = 0; j < ACROSS; j++) {
                b[j][0] = b_own[b_slices::index(8 * j, k)];
                b[j][1] = b_own[b_slices::index(8 * j, k + 4)];
                split(b[j], b_low[j]);
            }
            UNROLLED
            for (int i = 0; i < DOWN; i++) {
                float a[4], a_low[4];
                UNROLLED
                for (int e = 0; e < 4; e++)
                    a[e] = a_own[a_slices::index(16 * i + e % 2 * 8, k + e / 2 * 4)];
                split(a, a_low);
                UNROLLED
                for (int j = 0; j < ACROSS; j++)
                    add_fragment(sums[i][j], a, a_low, b[j], b_low[j]);
            }
        }
    }

    /* Tensor cores truncate as they accumulate, so exact products are summed outside them. */
    static __device__ void add_fragment(float (&total)[4], const float (&a)[4],
                                        const float (&a_low)[4], const float (&b)[2],
                                        const float (&b_low)[2])
    {
        if (Tile::ROUNDS)
            return multiply_add(total, a, b);
        float part[4] = {};
        multiply_add(part, a_low, b);
        multiply_add(part, a, b_low);
        multiply_add(part, a, b);
        UNROLLED
        for (int e = 0; e < 4; e++)
            total[e] += part[e];
    }

    /* Over slices `first` up to `end`. */
    __device__ void accumulate(const product_problem &p, int first, int end, float *shared)
    {
        const a_slices a(p.a, blockIdx.x * Tile::ROWS);
        const b_slices b(p.b, blockIdx.y * Tile::COLUMNS);
        await_earlier_kernels();
        constexpr int AHEAD = Tile::STAGES - 1;
#pragma unroll 1
        for (int slice = first - AHEAD; slice < end; slice++) {
            if (slice >= first) {
                __pipeline_wait_prior(AHEAD - 1);
                __syncthreads();
            }
            if (const unsigned next = slice + AHEAD; next < (unsigned)end) {
                float *stage = shared + next % Tile::STAGES * STAGE;
                a.template fetch<Tile::ROUNDS>(next * Tile::DEPTH, stage);
                b.template fetch<Tile::ROUNDS>(next * Tile::DEPTH, stage + a_slices::FLOATS);
            }
            __pipeline_commit();
            if (slice >= first)
                add_slice(shared + (unsigned)slice % Tile::STAGES * STAGE);
        }
    }

    /* Returns whether this block now holds the total of all the splits of its tile. */
    __device__ bool gather_splits(unsigned *counters, float4 *parts)
    {
        constexpr int FRAGMENTS = DOWN * ACROSS, PART = FRAGMENTS * PRODUCT_THREADS;
        const int tile = blockIdx.y * gridDim.x + blockIdx.x;
        parts += (size_t)tile * gridDim.z * PART + threadIdx.x;
        UNROLLED
        for (int f = 0; f < FRAGMENTS; f++) {
            float (&sum)[4] = sums[f / ACROSS][f % ACROSS];
            parts[blockIdx.z * PART + f * PRODUCT_THREADS] = {sum[0], sum[1], sum[2], sum[3]};
            sum[0] = sum[1] = sum[2] = sum[3] = 0;
        }
        if (!is_last_to_arrive(counters + tile, gridDim.z))
            return false;
#pragma unroll(FRAGMENTS < 8 ? 8 : 1)
        for (unsigned split = 0; split < gridDim.z; split++) {
            UNROLLED
            for (int f = 0; f < FRAGMENTS; f++) {
                const float4 part = __ldcg(parts + split * PART + f * PRODUCT_THREADS);
                float (&sum)[4] = sums[f / ACROSS][f % ACROSS];
                sum[0] += part.x, sum[1] += part.y, sum[2] += part.z, sum[3] += part.w;
            }
        }
        return true;
    }

    /* The sums pass through shared memory, so that whole rows are written together. */
    __device__ void spread(float *shared) const
    {
        __syncthreads();
        float *own = shared + (first_row + lane / 4) * PITCH + first_column + lane % 4 * 2;
        UNROLLED
        for (int f = 0; f < 2 * DOWN * ACROSS; f++) {
            const int half = f % 2, i = f / 2 / ACROSS, j = f / 2 % ACROSS;
            pack<2>{sums[i][j][2 * half], sums[i][j][2 * half + 1]}.store(
                own + (16 * i + 8 * half) * PITCH + 8 * j);
        }
        __syncthreads();
    }

    template <int Width> static __device__ void write(const product_problem &p, const float *shared)
    {
        constexpr int LANES = Tile::COLUMNS / Width, STEP = PRODUCT_THREADS / LANES;
        constexpr int COUNT = Tile::ROWS / STEP < 4 ? Tile::ROWS / STEP : 4;
        const int column = threadIdx.x % LANES * Width, top = blockIdx.x * Tile::ROWS;
        const int whole_column = blockIdx.y * Tile::COLUMNS + column;
        if (whole_column >= p.shape.fast.count)
            return;
        const place across = p.shape.fast.at(whole_column);
        const pack<Width> bias = p.output.bias<Width>(whole_column);
        const int rows = min(Tile::ROWS, p.shape.slow.count - top);
#pragma unroll 1
        for (int row = threadIdx.x / LANES; row < rows; row += COUNT * STEP) {
            int offsets[COUNT];
            pack<Width> found[COUNT];
            UNROLLED
            for (int j = 0; j < COUNT; j++) {
                offsets[j] = p.shape.find(p.shape.slow.at(top + row + j * STEP), across);
                found[j] = pack<Width>::load(shared + (row + j * STEP) * PITCH + column);
            }
            p.output.write(offsets, found, bias);
        }
    }
};

template <typename Tile, typename Block>
__global__ void __launch_bounds__(PRODUCT_THREADS, 2)
    run_product(const __grid_constant__ product_problem p, int slice_count, int slices_per_split,
                unsigned *counters, float4 *parts)
{
    extern __shared__ float4 product_memory[];
    float *shared = reinterpret_cast<float *>(product_memory);
    Block block;
    const int first = blockIdx.z * slices_per_split;
    block.accumulate(p, first, min(first + slices_per_split, slice_count), shared);
    if (gridDim.z > 1 && !block.gather_splits(counters, parts))
        return;
    block.spread(shared);
    if (Tile::ROUNDS || p.shape.packed)
        Block::template write<4>(p, shared);
    else
        Block::template write<1>(p, shared);
}

inline int pieces(int total, int size)
{
    return (total + size - 1) / size;
}

/* The slices for each block, at which a rough model of the time is least. */
template <typename Tile> int choose_split(int tiles, int slice_count)
{
    const int at_once = Tile::RESIDENT * multiprocessors();
    int best = slice_count;
    double least = INFINITY;
    for (int splits = 1; splits <= std::min(slice_count, 64); splits++) {
        const int each = pieces(slice_count, splits);
        const double gathering = splits > 1 ? 1.5 + splits * Tile::PART_TIME : 0;
        const double time =
            pieces(tiles * splits, at_once) * (2 + each * Tile::SLICE_TIME) + gathering;
        if (time < least)
            least = time, best = each;
    }
    return best;
}

template <typename Tile, bool ADepthIsFast, bool BDepthIsFast>
void launch_product(product_problem p)
{
    using block = product_block<Tile, ADepthIsFast, BDepthIsFast>;
    dim3 blocks(pieces(p.shape.slow.count, Tile::ROWS), pieces(p.shape.fast.count, Tile::COLUMNS));
    const size_t tiles = blocks.x * blocks.y;
    int slice_count = pieces(p.a.depth().count, Tile::DEPTH);
    int slices_per_split = choose_split<Tile>(tiles, slice_count);
    blocks.z = pieces(slice_count, slices_per_split);

    const size_t counter_bytes = pieces(tiles * sizeof(unsigned), 256) * 256;
    const size_t part_bytes = tiles * blocks.z * Tile::ROWS * Tile::COLUMNS * sizeof(float);
    workspace scratch(p.output.values, blocks.z > 1 ? counter_bytes + part_bytes : 0,
                      counter_bytes);
    char *parts = scratch.memory ? scratch.memory + counter_bytes : nullptr;
    void *arguments[] = {&p, &slice_count, &slices_per_split, &scratch.memory, &parts};
    if (blocks.z == 1 || parts)
        launch((const void *)run_product<Tile, block>,
               {blocks, PRODUCT_THREADS, block::SHARED_FLOATS * sizeof(float)}, arguments,
               p.memory());
}

template <typename Tile> void launch_product(const product_problem &p)
{
    if (p.a.depth_is_fast)
        (p.b.depth_is_fast ? launch_product<Tile, true, true>
                           : launch_product<Tile, true, false>)(p);
    else
        (p.b.depth_is_fast ? launch_product<Tile, false, true>
                           : launch_product<Tile, false, false>)(p);
}

inline void product(product_problem p)
{
    p.a.shape.packed &= suit_packs(p.a.values);
    p.b.shape.packed &= suit_packs(p.b.values);
    p.shape.packed &= p.output.suits_packs();
    const int rows = p.shape.slow.count, columns = p.shape.fast.count, depth = p.a.depth().count;
    const bool large =
        std::min({rows, columns, depth}) >= 64 && (double)rows * columns * depth > 2e8;
    if (p.may_round && large && p.a.shape.packed && p.b.shape.packed && p.shape.packed)
        launch_product<large_tile>(p);
    else if (rows >= 128 && pieces(rows, 128) * pieces(columns, 32) >= multiprocessors() * 3 / 4)
        launch_product<tall_tile>(p);
    else
        launch_product<small_tile>(p);
}

} // namespace device

#endif
