/* What the fluid solver's vector kernels share. */
#ifndef ITL_PHYSICS_FLUID_KERNELS_STENCIL_H
#define ITL_PHYSICS_FLUID_KERNELS_STENCIL_H

#include "physics/fluid/kernels/kernels.h"
#include "runtime/backend/simd/vector.h"

#if defined(__SSE2__)
#include <immintrin.h>
#endif

#define EACH_BLOCK(block, pass) \
    for (const itl_block_place *(block) = (pass)->first; (block) < (pass)->end; (block)++)
#define EACH_VECTOR(i, block) \
    for (ptrdiff_t i = (block)->start, end = (i) + ITL_BLOCK; (i) < end; (i) += LANES)

INLINE vec only(ivec condition, vec value)
{
    return (vec)(condition & (ivec)value);
}

/* A bit for each lane. */
INLINE unsigned lane_bits(ivec condition)
{
#if defined(__AVX512DQ__) && LANES == 16
    return _mm512_movepi32_mask((__m512i)condition);
#elif defined(__AVX__) && LANES == 8
    return _mm256_movemask_ps((__m256)condition);
#elif defined(__SSE2__) && LANES == 4
    return _mm_movemask_ps((__m128)condition);
#else
    unsigned bits = 0;
    for (int lane = 0; lane < LANES; lane++)
        bits |= condition[lane] & 1U << lane;
    return bits;
#endif
}

INLINE bool any(ivec condition)
{
    return lane_bits(condition);
}

/* The step to a cell's neighbour, for a `face` from 0 to 5: low and high along each axis. */
INLINE ptrdiff_t step_through(const itl_cells *c, int face)
{
    return face % 2 ? c->strides[face / 2] : -c->strides[face / 2];
}

/* That face, as `outward` names it. */
INLINE float outward_code(int face)
{
    const int axis = face / 2 + 1;
    return (float)(face % 2 ? axis : -axis);
}

/* Stores a value that is the same in the mirror. */
INLINE void store_even(float *array, ptrdiff_t i, const itl_block_place *block, vec value)
{
    store(array + i, value);
    if (block->image)
        store(array + i + block->image, value);
}

/* Stores a velocity. A low face along y is mirrored in its image's high face. */
INLINE void store_velocity(const itl_cells *c, float *array, int axis, ptrdiff_t i,
                           const itl_block_place *block, vec value)
{
    store(array + i, value);
    if (block->image)
        store(array + i + block->image + (axis == 1 ? c->strides[1] : 0),
              axis == 1 ? -value : value);
}

/* Van Leer's monotonised central slope, from the differences on either side. */
INLINE vec limited(vec before, vec after)
{
    const vec most = vmax(vmin(before, after), splat(0)),
              least = vmin(vmax(before, after), splat(0));
    return 2 * vmax(vmin((before + after) / 4, most), least);
}

INLINE vec spline_at(const itl_linear_spline *spline, vec x)
{
    vec sums[2] = {{0}};
    UNROLL
    for (int k = 0; k < ITL_KNOTS; k++)
        sums[k % 2] += spline->bends[k] * vmax(x - spline->knots[k], splat(0));
    return sums[0] + sums[1];
}

/* What a nearly empty cell gains is divided by its volume, so rounding could give it any enthalpy.
 * This holds it between that of the plate and one far above boiling. */
INLINE vec plausible(const itl_melt *m, vec enthalpy)
{
    return vclamp(enthalpy, m->ambient_enthalpy, 8 * m->metal->liquidus_enthalpy);
}

/* From a full cell's centre to the surface, toward a void neighbour, in cells. It is also the mass
 * that the face between them moves. */
INLINE vec surface_distance(vec own_volume, vec other_volume)
{
    return vmax(own_volume + other_volume - 0.5f, splat(0.3f));
}

#endif
