/* The overlap of a Gaussian with the powder, from a window of the outline's rasters. */
#include "runtime/backend/simd/vector.h"
#include "scan/part/reflection.h"

enum {
    PARTS = ITL_WINDOW / LANES
};

static const float ramp[ITL_WINDOW] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

/* A Gaussian over the window's pixels along one axis. */
typedef struct {
    ptrdiff_t first;
    float weights[3][ITL_WINDOW]; /* it, and it times the first two Hermite polynomials */
} profile;

/* At each end of the window: the pixels that a narrow Gaussian does not reach. */
static size_t skipped_pixels(const itl_slabs *s)
{
    return (size_t)ITL_MAX(ITL_WINDOW / 2.0f - 3.5f * s->pixels, 0.0f);
}

/* The weights sum to exactly 1, 0 and 0, so that solid metal has no cut. */
static void find_profile(const itl_slabs *s, int axis, float centre, profile *p)
{
    centre = ITL_MAX(-6.0f, ITL_MIN(centre, (float)s->counts[axis] + 6));
    p->first = (ptrdiff_t)(centre + 0.5f + ITL_WINDOW) - ITL_WINDOW - ITL_WINDOW / 2;
    const float kept = ITL_WINDOW / 2.0f - (float)skipped_pixels(s);
    vec offsets[PARTS], weights[PARTS], sums[3] = {};
    for (size_t i = 0; i < PARTS; i++) {
        const vec pixel = load(ramp + i * LANES);
        const vec u = offsets[i] = (pixel + ((float)p->first + 0.5f - centre)) * (1 / s->pixels);
        weights[i] =
            choose(vabs(pixel - (ITL_WINDOW - 1) / 2.0f) < kept, vexp(-0.5f * u * u), splat(0));
        sums[0] += weights[i];
        sums[1] += weights[i] * u;
        sums[2] += weights[i] * u * u;
    }
    const float scale = 1 / vsum(sums[0]), mean = scale * vsum(sums[1]),
                square = scale * vsum(sums[2]);
    for (size_t i = 0; i < PARTS; i++) {
        store(p->weights[0] + i * LANES, scale * weights[i]);
        store(p->weights[1] + i * LANES, scale * weights[i] * (offsets[i] - mean));
        store(p->weights[2] + i * LANES, scale * weights[i] * (offsets[i] * offsets[i] - square));
    }
}

/* The powder's moments in a slab, column by column: by each of the weights along y. */
INLINE void weigh_slab(const itl_slabs *s, int32_t slab, const profile p[2], int orders,
                       vec sums[3][PARTS])
{
    const size_t skipped = skipped_pixels(s);
    const ptrdiff_t corner = p[1].first * (ptrdiff_t)s->stride + p[0].first;
    const float *upper = s->metal[slab] + corner, *lower = s->metal[slab + 1] + corner;
    const float per_thickness = 1 / (s->deviation * (s->faces[slab + 1] - s->faces[slab]));
    for (size_t row = skipped; row < ITL_WINDOW - skipped; row++) {
        UNROLL
        for (size_t i = 0; i < PARTS; i++) {
            const size_t at = row * s->stride + i * LANES;
            const vec powder = 1 - per_thickness * (load(upper + at) - load(lower + at));
            UNROLL
            for (int k = 0; k < orders; k++)
                sums[k][i] += p[1].weights[k][row] * powder;
        }
    }
}

INLINE float across(const vec columns[PARTS], const float weights[ITL_WINDOW])
{
    vec sum = {};
    UNROLL
    for (size_t i = 0; i < PARTS; i++)
        sum += columns[i] * load(weights + i * LANES);
    return vsum(sum);
}

/* The normal distribution function, to within 0.0002, as a logistic of a cubic. */
INLINE vec normal_below(vec x)
{
    return 1 / (1 + vexp(-x * (1.5976f + 0.070566f * x * x)));
}

/* Of a Gaussian at this depth, the share below each face. */
static void find_shares_below(const itl_slabs *s, float depth, float below[ITL_SLAB_FACES])
{
    for (size_t i = 0; i < ITL_SLAB_FACES; i += LANES) {
        const vec faces = load(s->faces + i);
        store(below + i, normal_below(depth - faces) + normal_below(-depth - faces));
    }
}

static float in_slab(const itl_slabs *s, const float below[ITL_SLAB_FACES], int32_t slab)
{
    return below[slab] - (slab + 1 == s->count ? 0 : below[slab + 1]);
}

/* With `orders` of 1, it finds only the shares. */
INLINE void cut_with(const itl_slabs *s, const float place[2], const float depths[2], int orders,
                     itl_cut *cut)
{
    profile p[2];
    float below[2][ITL_SLAB_FACES], excess[ITL_SLAB_FACES];
    for (int i = 0; i < 2; i++) {
        find_profile(s, i, place[i], &p[i]);
        find_shares_below(s, depths[i], below[i]);
    }
    for (size_t i = 0; orders > 1 && i < ITL_SLAB_FACES; i += LANES) {
        const vec faces = load(s->faces + i);
        store(excess + i, 0.79788456f * faces * vexp(-0.5f * faces * faces));
    }
    *cut = (itl_cut){};
    vec upper[3][PARTS] = {};
    for (int32_t slab = 0; slab < s->count - s->on_plate; slab++) {
        vec sums[3][PARTS] = {};
        weigh_slab(s, slab, p, orders, sums);
        const float powder = across(sums[0], p[0].weights[0]);
        for (int i = 0; i < 2; i++)
            cut->shares[i] += powder * in_slab(s, below[i], slab);
        if (orders == 1)
            continue;
        cut->deep += powder * in_slab(s, excess, slab);
        for (int k = 0; k < orders; k++)
            for (size_t i = 0; i < PARTS; i++)
                upper[k][i] += in_slab(s, below[0], slab) * sums[k][i];
    }
    if (orders == 1)
        return;
    cut->first[0] = across(upper[0], p[0].weights[1]);
    cut->first[1] = across(upper[1], p[0].weights[0]);
    cut->second[0] = across(upper[0], p[0].weights[2]);
    cut->second[1] = across(upper[2], p[0].weights[0]);
    cut->second[2] = across(upper[1], p[0].weights[1]);
}

static void moments(const itl_slabs *s, const float place[2], const float depths[2], itl_cut *cut)
{
    cut_with(s, place, depths, 3, cut);
}

static void shares(const itl_slabs *s, const float place[2], const float depths[2], itl_cut *cut)
{
    cut_with(s, place, depths, 1, cut);
}

const itl_reflection_kernels VARIANT(itl_reflection_kernels) = {moments, shares};
