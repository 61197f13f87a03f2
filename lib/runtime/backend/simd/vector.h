/* Vectors of LANES floats, for sources that are compiled once per variant.
 *
 * The build defines ITL_VARIANT and ITL_LANES. Nothing else differs between instruction sets but
 * three one-instruction functions, so a CPU can test any variant's code at that variant's width.
 */
#ifndef ITL_RUNTIME_BACKEND_SIMD_VECTOR_H
#define ITL_RUNTIME_BACKEND_SIMD_VECTOR_H

#include "runtime/core/numeric.h"

#include <stdbool.h>

#define LANES ITL_LANES
#define ITL_PASTE(name, variant) name##_##variant
#define ITL_PASTE_EXPANDED(name, variant) ITL_PASTE(name, variant)
#define VARIANT(name) ITL_PASTE_EXPANDED(name, ITL_VARIANT)

#ifdef __cplusplus
#include "runtime/backend/cuda/lane.h"
#else
#define OUTLINE static

/* Kernels are specialised by inlining them with constant sizes, which firmware has no room for. */
#ifdef __OPTIMIZE_SIZE__
#define INLINE static inline
#define UNROLL
#else
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")
#endif

typedef float vec __attribute__((vector_size(4 * LANES)));
typedef int32_t ivec __attribute__((vector_size(4 * LANES))); /* also a comparison's result */
typedef uint32_t uvec __attribute__((vector_size(4 * LANES)));

#define ZEROS(type) ((type){0})
#define to_integers(value) __builtin_convertvector(value, ivec)
#define to_floats(value) __builtin_convertvector(value, vec)
#endif

INLINE vec splat(float value)
{
    return value - ZEROS(vec);
}

INLINE vec load(const float *source)
{
    vec value;
    memcpy(&value, source, sizeof value);
    return value;
}

INLINE void store(float *target, vec value)
{
    memcpy(target, &value, sizeof value);
}

/* Fewer than LANES floats, in pieces of constant size, which compile to plain moves. */
INLINE void copy_few(float *target, const float *source, size_t count)
{
    UNROLL
    for (size_t piece = LANES / 2; piece > 0; piece /= 2)
        if (count & piece) {
            memcpy(target, source, piece * sizeof(float));
            target += piece;
            source += piece;
        }
}

/* The first `count` lanes, or all if there are that many. The others load as zero. */
INLINE vec load_some(const float *source, size_t count)
{
    if (count >= LANES)
        return load(source);
    float lanes[LANES] = {0};
    copy_few(lanes, source, count);
    return load(lanes);
}

INLINE void store_some(float *target, vec value, size_t count)
{
    if (count >= LANES) {
        store(target, value);
        return;
    }
    float lanes[LANES];
    store(lanes, value);
    copy_few(target, lanes, count);
}

INLINE void copy_floats(float *target, const float *source, size_t count)
{
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        store(target + i, load(source + i));
    copy_few(target + i, source + i, count - i);
}

INLINE vec choose(ivec condition, vec if_true, vec if_false)
{
    return (vec)((condition & (ivec)if_true) | (~condition & (ivec)if_false));
}

/* vmin and vmax give `b` if `a` is NaN. */
#if defined(__CUDACC__)
/* lane.h has them, and also vexp and vlog. */
#elif defined(__AVX512F__) && LANES == 16
#include <immintrin.h>
#define vmin _mm512_min_ps
#define vmax _mm512_max_ps
#define vsqrt _mm512_sqrt_ps
#elif defined(__AVX__) && LANES == 8
#include <immintrin.h>
#define vmin _mm256_min_ps
#define vmax _mm256_max_ps
#define vsqrt _mm256_sqrt_ps
#elif defined(__aarch64__) && LANES == 4
#include <arm_neon.h>
#define vmin vminnmq_f32
#define vmax vmaxnmq_f32
#define vsqrt vsqrtq_f32
#else
INLINE vec vmin(vec a, vec b)
{
    return choose(a < b, a, b);
}

INLINE vec vmax(vec a, vec b)
{
    return choose(a > b, a, b);
}

INLINE vec vsqrt(vec value)
{
    for (int lane = 0; lane < LANES; lane++)
        value[lane] = sqrtf(value[lane]);
    return value;
}
#endif

INLINE vec vclamp(vec value, float low, float high)
{
    return vmin(vmax(value, splat(low)), splat(high));
}

INLINE vec vabs(vec value)
{
    return (vec)((ivec)value & 0x7fffffff);
}

INLINE float vsum(vec value)
{
#if LANES == 1
    return value[0];
#else
    typedef float four __attribute__((vector_size(16)));
    union {
        vec whole;
        four parts[LANES / 4];
    } split = {value};
    four sum = split.parts[0];
    UNROLL
    for (int part = 1; part < LANES / 4; part++)
        sum += split.parts[part];
    sum += (four){sum[2], sum[3], sum[2], sum[3]};
    return sum[0] + sum[1];
#endif
}

#ifndef __CUDACC__
/* Relative error under 5e-7 for |x| < 5. The argument is held within 40, so that products of
 * results stay clear of denormals, which we may not switch off. */
INLINE vec vexp(vec x)
{
    const vec power = vclamp(x, -40, 40) * 1.44269504f;
    const vec shifted = power + 0x1.8p23f; /* rounds, and leaves the integer in the low bits */
    const vec f = power - (shifted - 0x1.8p23f);
    const vec mantissa =
        1 + f * (0.69314698f +
                 f * (0.24022242f + f * (0.05550734f + f * (0.00967151f + f * 0.00132647f))));
    return (vec)((uvec)mantissa + ((uvec)shifted << 23));
}

/* For positive, normal x: 2 atanh((m - 1) / (m + 1)) of a mantissa m between 1/sqrt 2 and
 * sqrt 2. */
INLINE vec vlog(vec x)
{
    const ivec exponent = ((ivec)x - 0x3f3504f3) >> 23;
    const vec mantissa = (vec)((ivec)x - exponent * (1 << 23));
    const vec s = (mantissa - 1) / (mantissa + 1), t = s * s;
    return to_floats(exponent) * 0.69314718f +
           s * (2 + t * (0.66666817f + t * (0.39973587f + t * 0.29961712f)));
}
#endif

#endif
