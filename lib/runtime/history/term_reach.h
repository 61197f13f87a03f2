/* Which terms of a sum matter near a place, for sources that are compiled once per variant. */
#ifndef ITL_RUNTIME_HISTORY_TERM_REACH_H
#define ITL_RUNTIME_HISTORY_TERM_REACH_H

#include "runtime/backend/simd/vector.h"
#include "runtime/history/terms.h"

/* Whether each of the terms from `first` on can add 5 mK within `radius` of (x, y). The root of a
 * term's exponent is a norm, so there it can fall by at most the radius times the root of the
 * largest eigenvalue. */
INLINE ivec itl_terms_reach(const itl_terms *t, int32_t first, float x, float y, float radius)
{
    const vec dx = x - load(t->x + first), dy = y - load(t->y + first);
    const vec xx = load(t->xx + first), xy = load(t->xy + first), yy = load(t->yy + first);
    const vec norm = vsqrt(vabs((xx * dx + xy * dy) * dx + yy * dy * dy));
    const vec least = vmax(norm - radius * vsqrt(vmax(xx, yy) + 0.5f * vabs(xy)), splat(0));
    return load(t->weight + first) * vexp(-least * least) > 0.005f;
}

#endif
