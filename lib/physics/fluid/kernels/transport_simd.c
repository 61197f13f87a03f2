/* Moving the metal and its enthalpy, and conduction. */
#include "physics/fluid/kernels/stencil.h"

static const float trace = 1e-6f; /* of a cell, below which it is empty or whole */

/* A bit for each cell of a block. */
typedef struct {
    unsigned melt, gas, metal;
} cell_bits;

INLINE void note_cells(cell_bits *bits, ptrdiff_t offset, vec volume, vec enthalpy, float solidus)
{
    const unsigned metal = lane_bits(volume > 0);
    bits->metal |= metal;
    bits->melt |= (metal & lane_bits(enthalpy > solidus)) << offset;
    bits->gas |= lane_bits(volume < 1) << offset;
}

INLINE uint8_t contents_of(cell_bits b)
{
    return (uint8_t)((b.melt ? ITL_HAS_MELT : 0) | (b.melt & 1 ? ITL_MELT_AT_START : 0) |
                     (b.melt >> (ITL_BLOCK - 1) ? ITL_MELT_AT_END : 0) | (b.gas ? ITL_HAS_GAS : 0) |
                     (b.gas & 3 ? ITL_GAS_AT_START : 0) |
                     (b.gas >> (ITL_BLOCK - 2) ? ITL_GAS_AT_END : 0) |
                     (b.metal ? ITL_HAS_METAL : 0));
}

/* The area of the unit square in which a x + b y < reach, for a and b above 0. */
INLINE vec area_below(vec a, vec b, vec reach)
{
    const vec low = vmin(a, b), high = vmax(a, b);
    const vec near = vmax(vmin(reach, a + b - reach), splat(0)), corner = vmin(near, low);
    const vec area = (corner * corner + 2 * low * (near - corner)) / (2 * low * high);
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

/* The metal's share of the slab of this width that leaves a cell. The surface is a plane, whose
 * normal has the part `downstream` along the flow; its two directions across are taken as one. */
INLINE vec slab_share(vec volume, vec downstream, vec width)
{
    const vec along = vabs(downstream), across = vsqrt(vmax(1 - along * along, splat(0)));
    const vec a = vclamp(along / (along + across), 1e-4f, 1 - 1e-4f),
              slab = vmax(width, splat(1e-4f));
    return area_below(a * slab, 1 - a,
                      reach_of(a, 1 - a, volume) - only(downstream > 0, a * (1 - slab)));
}

typedef struct {
    const float *volume, *enthalpy, *normal;
    ptrdiff_t stride;
    float solidus;
} sweep_source;

typedef struct {
    vec volume, enthalpy;
} flux;

/* What crosses the low faces of the cells at `i`. Solid stays where it is. */
INLINE flux flux_through(const sweep_source *from, ptrdiff_t i, vec courant, bool near_surface)
{
    const ptrdiff_t s = from->stride;
    const ivec rising = courant > 0;
    const float *e = from->enthalpy + i, *f = from->volume + i;
    const vec low = load(e - s), high = load(e), donor = choose(rising, low, high),
              width = only(donor > from->solidus, vabs(courant));
    vec slope = limited(donor - choose(rising, load(e - 2 * s), load(e + s)),
                        choose(rising, high, low) - donor);
    vec leaving = width;
    if (near_surface) {
        const vec volume = choose(rising, load(f - s), load(f)),
                  upstream = choose(rising, load(f - 2 * s), load(f + s));
        const ivec partial = (volume > 0) & (volume < 1) & (width > 1e-9f);
        slope = only(vmin(vmin(load(f - s), load(f)), upstream) >= 0.5f, slope);
        vec share = volume;
        if (any(partial))
            share = choose(
                partial,
                slab_share(volume,
                           choose(rising, load(from->normal + i - s), -load(from->normal + i)),
                           width),
                volume);
        leaving = vmin(width * share, volume);
    }
    leaving = choose(rising, leaving, -leaving);
    return (flux){leaving, leaving * (donor + (1 - width) / 2 * slope)};
}

/* The next two are sweep 0, 1 or 2 of a step of `dt`, along `axis`. This finds what crosses each
 * low face. */
static itl_pass_result find_fluxes(const itl_pass *pass)
{
    const itl_melt *m = pass->melt;
    const itl_cells c = m->cells;
    const int axis = pass->given.axis;
    const sweep_source from = {c.volume, c.enthalpy, m->cells.normal[axis], m->cells.strides[axis],
                               m->metal->solidus_enthalpy};
    const float *velocity = m->cells.velocity[axis], per_speed = pass->given.dt / (float)m->cell;
    EACH_BLOCK (block, pass)
        EACH_VECTOR (i, block) {
            const vec courant = per_speed * load(velocity + i);
            const flux crossing = any(vabs(courant) > 1e-9f)
                                      ? flux_through(&from, i, courant, block->near_surface)
                                      : (flux){};
            store(c.volume_flux + i, crossing.volume);
            store(c.enthalpy_flux + i, crossing.enthalpy);
            if (pass->given.sweep == 0)
                store(c.first_enthalpy + i, load(c.enthalpy + i));
        }
    return (itl_pass_result){0};
}

/* One axis alone would squeeze or stretch a full cell. Giving that back keeps it full, and over the
 * three axes adds nothing (Weymouth and Yue 2010) but what the pressure left unsolved. */
static itl_pass_result apply_fluxes(const itl_pass *pass)
{
    const itl_melt *m = pass->melt;
    const itl_cells c = m->cells;
    const ptrdiff_t next = m->cells.strides[pass->given.axis];
    const float *velocity = m->cells.velocity[pass->given.axis],
                per_speed = pass->given.dt / (float)m->cell;
    const bool last = pass->given.sweep == 2;
    EACH_BLOCK (block, pass) {
        cell_bits bits = {0};
        EACH_VECTOR (i, block) {
            const vec low = per_speed * load(velocity + i),
                      high = per_speed * load(velocity + i + next);
            vec volume = load(c.volume + i), enthalpy = load(c.enthalpy + i);
            if (any(vmax(vabs(low), vabs(high)) > 1e-9f)) {
                const vec stretch = only(load(c.mobility + i) > 0, high - low),
                          gain = stretch + load(c.volume_flux + i) - load(c.volume_flux + i + next),
                          brought = stretch * load(c.first_enthalpy + i) +
                                    load(c.enthalpy_flux + i) - load(c.enthalpy_flux + i + next),
                          total = volume + gain;
                enthalpy =
                    plausible(m, enthalpy + only(total > trace, (brought - gain * enthalpy) /
                                                                    vmax(total, splat(trace))));
                volume = choose(total > 1 - trace, splat(1), only(total > trace, total));
                store(c.volume_defect + i, load(c.volume_defect + i) + (total - volume) - stretch);
                store_even(c.volume, i, block, volume);
                store_even(c.enthalpy, i, block, enthalpy);
            }
            if (last)
                note_cells(&bits, i - block->start, volume, enthalpy, m->metal->solidus_enthalpy);
        }
        if (last)
            m->contents[block->start / ITL_BLOCK] = contents_of(bits);
    }
    return (itl_pass_result){0};
}

static itl_pass_result find_potential(const itl_pass *pass)
{
    const itl_melt *m = pass->melt;
    const itl_cells c = m->cells;
    const itl_linear_spline potential = m->metal->potential;
    const float hot = m->metal->solidus_enthalpy / 3; /* no section depends on a colder peak */
    EACH_BLOCK (block, pass) {
        if (!(m->contents[block->start / ITL_BLOCK] & ITL_HAS_METAL))
            continue;
        EACH_VECTOR (i, block) {
            const vec enthalpy = load(c.enthalpy + i);
            store_even(c.potential, i, block, spline_at(&potential, enthalpy));
            if (any(enthalpy > hot))
                store(c.peak + i, vmax(load(c.peak + i), enthalpy));
        }
    }
    return (itl_pass_result){0};
}

/* An explicit step of `dt`. Two cells touch by the lesser's volume, so that a sliver is as stable
 * as a whole cell. */
static itl_pass_result conduct(const itl_pass *pass)
{
    const itl_melt *m = pass->melt;
    const itl_cells c = m->cells;
    const float factor = (float)(pass->given.dt / (m->cell * m->cell)),
                solidus = m->metal->solidus_enthalpy;
    EACH_BLOCK (block, pass) {
        uint8_t *contents = &m->contents[block->start / ITL_BLOCK];
        if (!(*contents & ITL_HAS_METAL))
            continue;
        const float *across = m->conductances[1][block->row],
                    *down = m->conductances[2][block->layer];
        const float conductances[6] = {1, 1, across[0], across[1], down[0], down[1]};
        cell_bits bits = {0};
        EACH_VECTOR (i, block) {
            const vec volume = load(c.volume + i), own = load(c.potential + i);
            vec gain = {0};
            UNROLL
            for (int face = 0; face < 6; face++) {
                const ptrdiff_t near = i + step_through(&c, face);
                gain += conductances[face] * vmin(volume, load(c.volume + near)) *
                        (load(c.potential + near) - own);
            }
            const vec enthalpy = load(c.enthalpy + i) + factor * gain / vmax(volume, splat(trace));
            store_even(c.enthalpy, i, block, enthalpy);
            note_cells(&bits, i - block->start, volume, enthalpy, solidus);
        }
        *contents = contents_of(bits);
    }
    return (itl_pass_result){0};
}

const itl_transport_kernels VARIANT(itl_transport_kernels) = {find_fluxes, apply_fluxes,
                                                              find_potential, conduct};
