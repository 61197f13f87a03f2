/* Moving the metal and its heat, and conduction. */
#include "physics/fluid/stencil.h"

static const float trace = 1e-6f; /* of a cell, below which it is empty or whole */

static double classify(const itl_pass *pass)
{
    const itl_melt *m = pass->melt;
    const float solid = m->metal->solid_heat, per_heat = 1 / (m->metal->liquid_heat - solid);
    vec molten = {0};
    ITL_EACH_VECTOR(i, pass)
    {
        const vec volume = load(m->volume + i),
                  liquid = vclamp((load(m->heat + i) - solid) * per_heat, 0, 1);
        store(m->full + i, only(volume >= 0.5f, splat(1)));
        store(m->liquid + i, choose(volume > 0, liquid, splat(1)));
        molten += volume * liquid;
    }
    return vsum(molten);
}

static double expose(const itl_pass *pass)
{
    const itl_melt *m = pass->melt;
    const ptrdiff_t *s = m->strides;
    ITL_EACH_VECTOR(i, pass)
    {
        const float *at = m->volume + i;
        const vec volume = load(at);
        const ivec partial = (volume > 0) & (volume < 0.5f);
        vec least = volume, most = volume;
        for (int axis = 0; axis < 3; axis++)
            least = vmin(least, vmin(load(at - s[axis]), load(at + s[axis])));
        for (int row = any(partial) ? 0 : 9; row < 9; row++) {
            const float *near = at + (row % 3 - 1) * s[1] + (row / 3 - 1) * s[2];
            most = vmax(vmax(most, load(near)), vmax(load(near - 1), load(near + 1)));
        }
        store(m->exposed + i, only((volume >= 0.5f) & (least < 0.5f), splat(1)) -
                                  only(partial & (most < 0.5f), splat(1)));
    }
    return 0;
}

/* The area of the unit square in which a x + b y < reach, for a and b above 0. */
INLINE vec area_below(vec a, vec b, vec reach)
{
    const vec low = vmin(a, b), high = vmax(a, b);
    const vec near = vmax(vmin(reach, a + b - reach), splat(0));
    const vec area = choose(near < low, near * near / (2 * low), near - low / 2) / high;
    return choose(2 * reach < a + b, area, 1 - area);
}

/* The reach that gives this area, where a + b = 1. */
INLINE vec reach_of(vec a, vec b, vec area)
{
    const vec low = vmin(a, b), high = vmax(a, b), less = vmin(area, 1 - area);
    const vec near =
        choose(2 * high * less < low, vsqrt(2 * low * high * less), less * high + low / 2);
    return choose(area < 0.5f, near, 1 - near);
}

/* Youngs' gradient of the volume: its part along the axis, and the size of the rest. */
INLINE void find_slope(const float *at, const ptrdiff_t s[3], int axis, vec *along, vec *across)
{
    const ptrdiff_t a = s[axis], b = s[(axis + 1) % 3], c = s[(axis + 2) % 3];
    vec first = {0}, second = {0};
    *along = (vec){0};
    UNROLL
    for (int row = 0; row < 9; row++) {
        const int j = row % 3 - 1, k = row / 3 - 1;
        const float *near = at + j * b + k * c;
        const vec before = load(near - a), after = load(near + a),
                  sum = before + 2 * load(near) + after;
        *along += (float)((2 - j * j) * (2 - k * k)) * (after - before);
        first += (float)(j * (2 - k * k)) * sum;
        second += (float)(k * (2 - j * j)) * sum;
    }
    *across = vsqrt(first * first + second * second);
}

/* The metal's share of the slab that leaves by each face. The surface is a plane, whose two
 * directions across the axis are taken as one. */
INLINE void cut_slabs(const float *at, const ptrdiff_t s[3], int axis, const vec widths[2],
                      vec shares[2])
{
    vec along, across;
    find_slope(at, s, axis, &along, &across);
    const vec a = vclamp(vabs(along) / (vabs(along) + across + 1e-6f), 1e-4f, 1 - 1e-4f);
    const vec volume = load(at), reach = reach_of(a, 1 - a, volume);
    for (int side = 0; side < 2; side++) {
        const vec width = vmax(widths[side], splat(1e-4f));
        const ivec poor = side ? along < 0 : along > 0;
        shares[side] =
            choose((volume > 0) & (volume < 1),
                   area_below(a * width, 1 - a, reach - only(poor, a * (1 - width))), volume);
    }
}

/* What leaves each cell along the axis, in a step of `a` seconds for each metre of cell. */
static double release(const itl_pass *pass)
{
    const itl_melt *m = pass->melt;
    const ptrdiff_t s = m->strides[pass->axis];
    const float *velocity = m->velocity[pass->axis];
    ITL_EACH_VECTOR(i, pass)
    {
        const vec volume = load(m->volume + i), heat = load(m->heat + i);
        const ivec free = load(m->liquid + i) > 0;
        const vec widths[2] = {only(free, vmax(-pass->a * load(velocity + i), splat(0))),
                               only(free, vmax(pass->a * load(velocity + i + s), splat(0)))};
        vec shares[2] = {volume, volume};
        if (any(free & (volume > 0) & (volume < 1)))
            cut_slabs(m->volume + i, m->strides, pass->axis, widths, shares);
        const ivec inside =
            vmin(volume, vmin(load(m->volume + i - s), load(m->volume + i + s))) >= 0.5f;
        const vec slope =
            only(inside, limited(heat - load(m->heat + i - s), load(m->heat + i + s) - heat));
        for (int side = 0; side < 2; side++) {
            const vec leaving = vmin(widths[side] * shares[side], volume);
            store(m->leaving[side] + i, leaving);
            store(m->carried[side] + i,
                  leaving * (heat + ((float)side - 0.5f) * (1 - widths[side]) * slope));
        }
        if (pass->b != 0)
            store(m->old_heat + i, heat);
    }
    return 0;
}

/* One axis alone would squeeze or stretch a full cell. Giving that back keeps it full, and over the
 * three axes adds nothing (Weymouth and Yue 2010) but what the pressure left unsolved. */
static double receive(const itl_pass *pass)
{
    const itl_melt *m = pass->melt;
    const ptrdiff_t s = m->strides[pass->axis];
    const float *velocity = m->velocity[pass->axis];
    ITL_EACH_VECTOR(i, pass)
    {
        const vec stretch =
            load(m->full + i) * pass->a * (load(velocity + i + s) - load(velocity + i));
        const vec gain = stretch + load(m->leaving[1] + i - s) + load(m->leaving[0] + i + s) -
                         load(m->leaving[0] + i) - load(m->leaving[1] + i);
        const vec brought = stretch * load(m->old_heat + i) + load(m->carried[1] + i - s) +
                            load(m->carried[0] + i + s) - load(m->carried[0] + i) -
                            load(m->carried[1] + i);
        const vec volume = load(m->volume + i) + gain, heat = load(m->heat + i);
        store(m->heat + i,
              heat + only(volume > trace, (brought - gain * heat) / vmax(volume, splat(trace))));
        const vec kept = choose(volume > 1 - trace, splat(1), only(volume > trace, volume));
        store(m->volume + i, kept);
        store(m->owed + i, load(m->owed + i) + (volume - kept) - stretch);
    }
    return 0;
}

static double find_potential(const itl_pass *pass)
{
    const itl_melt *m = pass->melt;
    for (const int32_t *block = pass->first; block < pass->end; block++)
        for (ptrdiff_t i = *block; i < *block + ITL_BLOCK; i++)
            m->potential[i] = itl_metal_lookup(m->metal, m->metal->potentials, m->heat[i]);
    return 0;
}

/* For `a` seconds over the cell squared. Two cells touch by the lesser's volume, so that a sliver
 * is as stable as a whole cell. */
static double conduct(const itl_pass *pass)
{
    const itl_melt *m = pass->melt;
    ITL_EACH_VECTOR(i, pass)
    {
        const vec volume = load(m->volume + i), own = load(m->potential + i);
        vec gain = {0};
        UNROLL
        for (int face = 0; face < 6; face++) {
            const ptrdiff_t near = i + (face % 2 * 2 - 1) * m->strides[face / 2];
            gain += vmin(volume, load(m->volume + near)) * (load(m->potential + near) - own);
        }
        store(m->heat + i, load(m->heat + i) + pass->a * gain / vmax(volume, splat(trace)));
    }
    return 0;
}

const itl_transport_kernels VARIANT(itl_transport_kernels) = {classify, expose,         release,
                                                              receive,  find_potential, conduct};
