#include "physics/fluid/gauges.h"

/* A pool is widest and deepest in this share of its length, from the front. */
constexpr double GROWING_SHARE = 0.6;

static void tally(itl_gauges *g, const itl_melt *m, itl_gauge gauge, double weight, double cells)
{
    itl_tally *t = &g->totals.sizes[gauge];
    t->weight += weight;
    t->sum += weight * cells * m->cell;
    t->sum_of_squares += weight * itl_square(cells * m->cell);
}

/* How far beyond a molten cell's centre the solidus lies, toward the next cell along `step`.
 *
 * The latent heat hides how far melting has gone in a molten cell, so this extrapolates from the
 * two solid cells beyond it, where the enthalpy's excess over the plate's falls about
 * exponentially. */
static double distance_to_solidus(const itl_melt *m, const float *enthalpy, ptrdiff_t step)
{
    const double cold = m->ambient_enthalpy, solidus = m->metal->solidus_enthalpy - cold;
    const double near = enthalpy[step] - cold, far = enthalpy[2 * step] - cold;
    return near > far && far > 0 && near < solidus
               ? itl_clamp(1 - log(solidus / near) / log(near / far), 0, 1)
               : 0.5;
}

static void bound_melt(itl_gauges *g, const itl_melt *m, int32_t plate_low[3],
                       int32_t plate_high[3])
{
    for (int axis = 0; axis < 3; axis++) {
        g->low[axis] = plate_low[axis] = INT32_MAX;
        g->high[axis] = plate_high[axis] = INT32_MIN;
    }
    for (const itl_block_place *block = m->wet.items; block < m->wet.items + m->wet.count;
         block++) {
        unsigned bits = 0;
        for (int i = 0; i < ITL_BLOCK; i++)
            bits |= (unsigned)((m->cells.volume[block->start + i] >= 0.5f) &
                               (m->cells.enthalpy[block->start + i] > m->metal->solidus_enthalpy))
                    << i;
        if (!bits)
            continue;
        const int32_t start = block->start % m->counts[0] + m->first[0];
        const int32_t y = block->row + m->first[1], z = block->layer + m->first[2];
        const int32_t first[3] = {start + __builtin_ctz(bits), y, z},
                      last[3] = {start + 31 - __builtin_clz(bits), y, z};
        for (int axis = 0; axis < 3; axis++) {
            g->low[axis] = ITL_MIN(g->low[axis], first[axis]);
            g->high[axis] = ITL_MAX(g->high[axis], last[axis]);
            plate_low[axis] = z < 0 ? ITL_MIN(plate_low[axis], first[axis]) : plate_low[axis];
            plate_high[axis] = z < 0 ? ITL_MAX(plate_high[axis], last[axis]) : plate_high[axis];
        }
    }
    g->molten = g->low[0] <= g->high[0];
    g->high[1] = ITL_MAX(plate_high[1], 0);
}

/* From the lowest layer that holds melt. */
static double pool_depth(const itl_melt *m, const int32_t low[3], const int32_t high[3])
{
    const ptrdiff_t up = m->cells.strides[2];
    double depth = 0;
    for (int32_t y = 0; y <= high[1]; y++)
        for (int32_t x = low[0]; x <= high[0]; x++) {
            const float *enthalpy =
                m->cells.enthalpy +
                itl_melt_index(m, x - m->first[0], y - m->first[1], low[2] - m->first[2]);
            if (*enthalpy > m->metal->solidus_enthalpy)
                depth = fmax(depth, distance_to_solidus(m, enthalpy, -up) - low[2] - 0.5);
        }
    return depth;
}

/* Of the lowest gas in the plate. A bubble that has just closed counts, as it does in an X-ray. */
static double keyhole_depth(const itl_melt *m)
{
    double depth = 0;
    for (const itl_block_place *block = m->surface.items;
         block < m->surface.items + m->surface.count; block++) {
        const double floor = -(block->layer + m->first[2]);
        const ptrdiff_t up = m->cells.strides[2];
        const float *volumes = m->cells.volume + block->start;
        const int32_t first = block->start % m->counts[0];
        for (int i = 0; floor + 1 > depth && i < ITL_BLOCK; i++)
            if (volumes[i] < 0.5f && volumes[i - up] >= 0.5f && first + i >= ITL_GHOSTS)
                depth = fmax(depth, floor + 1 - volumes[i] - volumes[i - up]);
    }
    return depth;
}

/* The half-width of what has been molten, in one layer of a column. */
static double fused_half_width(const itl_melt *m, int32_t i, int32_t k)
{
    for (int32_t j = itl_core_end(m, 1) - 3; j >= ITL_GHOSTS; j--) {
        const float *peak = m->cells.peak + itl_melt_index(m, i, j, k);
        if (*peak > m->metal->solidus_enthalpy)
            return j - ITL_GHOSTS + 0.5 + distance_to_solidus(m, peak, m->cells.strides[1]);
    }
    return 0;
}

/* As a metallographer would: the fused zone's width at the plate's surface, and its depth below. */
static void read_section(itl_gauges *g, const itl_melt *m, int32_t i)
{
    const int32_t top = -m->first[2] - 1;
    double depth = 0;
    for (int32_t j = ITL_GHOSTS; j < itl_core_end(m, 1); j++)
        for (int32_t k = itl_core_first(m, 2) + 2; k <= top && top - k + 1.5 > depth; k++) {
            const float *peak = m->cells.peak + itl_melt_index(m, i, j, k);
            if (*peak > m->metal->solidus_enthalpy) {
                depth =
                    fmax(depth, top - k + 0.5 + distance_to_solidus(m, peak, -m->cells.strides[2]));
                break;
            }
        }
    /* The square of the width is extrapolated linearly from the top two layers to the surface. */
    const double upper = fused_half_width(m, i, top), lower = fused_half_width(m, i, top - 1);
    const double half_width =
        lower > 0 ? sqrt(fmax(1.5 * upper * upper - 0.5 * lower * lower, 0)) : upper;
    tally(g, m, ITL_SECTION_WIDTH, 1, 2 * half_width);
    tally(g, m, ITL_SECTION_DEPTH, 1, depth);
}

/* The top of the metal that has been molten and stands on the plate, on the centre line. */
static void read_bead(itl_gauges *g, const itl_melt *m, int32_t i)
{
    double height = m->window.low[2];
    for (int32_t k = itl_core_first(m, 2); k < itl_core_end(m, 2); k++) {
        const ptrdiff_t cell = itl_melt_index(m, i, ITL_GHOSTS, k);
        if (k + m->first[2] >= 0 && !(m->cells.peak[cell] > m->metal->solidus_enthalpy))
            break;
        height = k + m->first[2] + (double)m->cells.volume[cell];
        if (k + m->first[2] >= 0 && m->cells.volume[cell] < 0.5f)
            break;
        if (m->cells.volume[cell] < 0.5f && m->cells.volume[cell + m->cells.strides[2]] == 0)
            break;
    }
    tally(g, m, ITL_BEAD_HEIGHT, 1, height);
}

void itl_gauges_read(itl_gauges *g, const itl_melt *m, double time, double beam)
{
    int32_t low[3], high[3];
    bound_melt(g, m, low, high);
    const bool has_pool = low[0] <= high[0];
    const double elapsed = time - g->totals.time;
    g->tail = has_pool ? low[0] : beam;
    g->length = has_pool ? high[0] + 1 - low[0] : 0;
    tally(g, m, ITL_POOL_LENGTH, elapsed, g->length);
    tally(g, m, ITL_POOL_DEPTH, elapsed, has_pool ? pool_depth(m, low, high) : 0);
    tally(g, m, ITL_KEYHOLE_DEPTH, elapsed, keyhole_depth(m));
    g->totals.time = time;
    g->totals.absorbed = m->absorbed;
    g->totals.lost = m->lost.enthalpy;

    const double front = has_pool ? high[0] : beam;
    for (; g->sectioned < fmin(front - GROWING_SHARE * g->length, beam) - 2; g->sectioned++)
        if (g->sectioned >= m->window.low[0])
            read_section(g, m, g->sectioned - m->first[0]);
    for (; g->solidified < fmin(g->tail - 0.1 * g->length, beam) - 2; g->solidified++)
        if (g->solidified >= m->window.low[0])
            read_bead(g, m, g->solidified - m->first[0]);
}

double itl_gauge_mean(const itl_totals *from, const itl_totals *to, itl_gauge gauge)
{
    const itl_tally *a = &from->sizes[gauge], *b = &to->sizes[gauge];
    return b->weight > a->weight ? (b->sum - a->sum) / (b->weight - a->weight) : 0;
}

double itl_gauge_deviation(const itl_totals *from, const itl_totals *to, itl_gauge gauge)
{
    const itl_tally *a = &from->sizes[gauge], *b = &to->sizes[gauge];
    const double mean_square =
        b->weight > a->weight ? (b->sum_of_squares - a->sum_of_squares) / (b->weight - a->weight)
                              : 0;
    return sqrt(fmax(mean_square - itl_square(itl_gauge_mean(from, to, gauge)), 0));
}
