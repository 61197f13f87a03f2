/* The vectors of simd/vector.h at one lane, for a compiler with no vector types: a comparison gives
 * all ones, and a cast between the types keeps the bits. */
#ifndef ITL_RUNTIME_BACKEND_CUDA_LANE_H
#define ITL_RUNTIME_BACKEND_CUDA_LANE_H

#include "runtime/backend/cuda/device.h"

#include <stdint.h>
#include <string.h>

#define INLINE static inline ON_DEVICE
#define OUTLINE INLINE
#define UNROLL UNROLLED
#define ZEROS(type) type(0)

template <typename Number> struct lane {
    Number value;

    lane() = default;
    ON_DEVICE lane(Number number) : value(number)
    {
    }
    template <typename Other> ON_DEVICE explicit lane(lane<Other> other)
    {
        memcpy(&value, &other.value, sizeof value);
    }

    ON_DEVICE Number &operator[](int)
    {
        return value;
    }
    ON_DEVICE lane operator-() const
    {
        return -value;
    }
    ON_DEVICE lane operator~() const
    {
        return ~value;
    }

#define ARITHMETIC(sign)                                \
    friend ON_DEVICE lane operator sign(lane a, lane b) \
    {                                                   \
        return a.value sign b.value;                    \
    }                                                   \
    ON_DEVICE lane &operator sign## = (lane other)      \
    {                                                   \
        return *this = *this sign other;                \
    }
#define COMPARISON(sign)                                         \
    friend ON_DEVICE lane<int32_t> operator sign(lane a, lane b) \
    {                                                            \
        return -(a.value sign b.value);                          \
    }

    /* clang-format off */
    ARITHMETIC(+) ARITHMETIC(-) ARITHMETIC(*) ARITHMETIC(/)
    ARITHMETIC(&) ARITHMETIC(|) ARITHMETIC(<<) ARITHMETIC(>>)
    COMPARISON(<) COMPARISON(>) COMPARISON(>=)
    /* clang-format on */
};

typedef lane<float> vec;
typedef lane<int32_t> ivec;
typedef lane<uint32_t> uvec;

INLINE ivec to_integers(vec value)
{
    return (int32_t)value.value;
}

INLINE vec to_floats(ivec value)
{
    return (float)value.value;
}

#ifdef __CUDACC__
#define vmin(a, b) vec(fminf(vec(a).value, vec(b).value))
#define vmax(a, b) vec(fmaxf(vec(a).value, vec(b).value))
#define vsqrt(x) vec(sqrtf(vec(x).value))
#define vexp(x) vec(expf(vec(x).value))
#define vlog(x) vec(logf(vec(x).value))
#endif

#endif
