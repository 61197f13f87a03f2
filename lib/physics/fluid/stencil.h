/* What the fluid solver's vector kernels share. */
#ifndef ITL_PHYSICS_FLUID_STENCIL_H
#define ITL_PHYSICS_FLUID_STENCIL_H

#include "physics/fluid/kernels.h"
#include "runtime/backend/simd/vector.h"

INLINE vec only(ivec condition, vec value)
{
    return (vec)(condition & (ivec)value);
}

INLINE bool any(ivec condition)
{
    return vsum(only(condition, splat(1))) > 0;
}

/* Van Leer's slope from the differences on either side: none at an extreme. */
INLINE vec limited(vec before, vec after)
{
    const ivec alike =
        ((before > 1e-9f) & (after > 1e-9f)) | ((before < -1e-9f) & (after < -1e-9f));
    return only(alike, 2 * before * (after / choose(alike, before + after, splat(1))));
}

#endif
