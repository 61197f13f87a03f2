/* The shape of the free surface. */
#include "physics/fluid/kernels.h"

enum {
    REACH = ITL_GHOSTS - 1, /* of a column of heights, each way */
    LOOK_STEPS = 4,
    PARTS = 8
};

static const float sharpest = 1.5f; /* curvature that the cells can hold */

/* Youngs' gradient of the volume. */
static void find_normal(const itl_melt *m, itl_patch *p)
{
    const float *at = m->volume + p->cell;
    float *n = p->normal;
    for (int k = -1; k <= 1; k++)
        for (int j = -1; j <= 1; j++) {
            const float *near = at + j * m->strides[1] + k * m->strides[2],
                        sum = near[-1] + 2 * near[0] + near[1];
            n[0] -= (float)((2 - j * j) * (2 - k * k)) * (near[1] - near[-1]);
            n[1] -= (float)(j * (2 - k * k)) * sum;
            n[2] -= (float)(k * (2 - j * j)) * sum;
        }
    const float length = sqrtf(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]) + 1e-6f;
    float best = -2;
    for (int axis = 0; axis < 3; axis++) {
        n[axis] /= length;
        for (int side = -1; side <= 1; side += 2) {
            if (at[side * m->strides[axis]] >= 0.5f)
                continue;
            p->area += fabsf(n[axis]);
            if ((float)side * n[axis] > best) {
                best = (float)side * n[axis];
                p->outward = (int32_t)(side * m->strides[axis]);
            }
        }
    }
    p->area = ITL_MAX(p->area, 0.3f);
}

/* The metal in a column, from the surface that is nearest its middle. Beyond a cell that is at all
 * the wrong side of that, there is taken to be no other. */
static float find_height(const float *at, ptrdiff_t up)
{
    float height = *at, above = *at, below = *at;
    for (int step = 1; step <= REACH; step++) {
        above = above < 0.5f ? ITL_MIN(above, at[step * up]) : at[step * up];
        below = below >= 0.5f ? ITL_MAX(below, at[-step * up]) : at[-step * up];
        height += above + below;
    }
    return height;
}

/* By heights in the nine columns along the axis that the surface most faces. */
static float find_curvature(const itl_melt *m, const itl_patch *p)
{
    const ptrdiff_t *s = m->strides, up = p->outward;
    const ptrdiff_t a = labs(up) == s[0] ? s[1] : s[0], b = labs(up) == s[2] ? s[1] : s[2];
    const float *middle = m->volume + p->cell;
    float h[3][3];
    for (int j = 0; j < 3; j++)
        for (int i = 0; i < 3; i++)
            h[j][i] = find_height(middle + (i - 1) * a + (j - 1) * b, up);
    const float x = (h[1][2] - h[1][0]) / 2, y = (h[2][1] - h[0][1]) / 2,
                xy = (h[2][2] - h[2][0] - h[0][2] + h[0][0]) / 4;
    const float xx = h[1][2] - 2 * h[1][1] + h[1][0], yy = h[2][1] - 2 * h[1][1] + h[0][1],
                stretch = 1 + x * x + y * y;
    const float curvature =
        (2 * x * y * xy - xx * (1 + y * y) - yy * (1 + x * x)) / (stretch * sqrtf(stretch));
    return ITL_MAX(ITL_MIN(curvature, sharpest), -sharpest);
}

static void shape_part(void *user, int32_t part)
{
    const itl_melt *m = user;
    for (size_t i = itl_share(m->patch_count, PARTS, part);
         i < itl_share(m->patch_count, PARTS, part + 1); i++) {
        itl_patch *p = &m->patches[i];
        find_normal(m, p);
        p->curvature = m->liquid[p->cell] > 0 ? find_curvature(m, p) : 0;
    }
}

/* Metal too scattered to have a pressure lands on what is below it. Spatter is lost. */
static void settle(itl_melt *m, ptrdiff_t cell, bool spatter)
{
    const float volume = m->volume[cell], heat = m->heat[cell];
    const ptrdiff_t layer = m->strides[2];
    ptrdiff_t below = cell;
    while (below > ITL_GHOSTS * layer && m->volume[below - layer] < 0.5f)
        below -= layer;
    m->volume[cell] = 0;
    if (spatter || below <= ITL_GHOSTS * layer) {
        m->lost.volume += volume;
        m->lost.heat += volume * heat;
        return;
    }
    m->volume[below] += volume;
    m->heat[below] += (heat - m->heat[below]) * volume / m->volume[below];
}

/* Melt above the plate is spatter once it is this near a face that it could cross before the next
 * look. */
static void settle_strays(itl_melt *m)
{
    const int32_t edge = ITL_GHOSTS + LOOK_STEPS / 2;
    itl_melt_mirror(m, m->volume, false);
    itl_melt_pass(m, m->wet, itl_transport_kernels_of(m)->expose, 0, 0, 0);
    for (const int32_t *block = m->wet.starts; block < m->wet.starts + m->wet.count; block++) {
        const int32_t row = *block / m->counts[0], k = row / m->counts[1];
        const bool outer =
            k >= m->counts[2] - edge || (!m->channel && row % m->counts[1] >= m->counts[1] - edge);
        for (int32_t cell = *block, i = cell % m->counts[0]; cell < *block + ITL_BLOCK;
             cell++, i++) {
            const bool spatter =
                k >= -m->first[2] && (outer || i < edge || i >= m->counts[0] - edge);
            if ((m->exposed[cell] < 0 || spatter) && m->volume[cell] > 0 &&
                m->heat[cell] > m->metal->solid_heat)
                settle(m, cell, spatter);
        }
    }
}

isitl_status itl_melt_find_surface(itl_melt *m, bool anywhere, isitl_error *error)
{
    const itl_transport_kernels *kernels = itl_transport_kernels_of(m);
    if (m->steps % LOOK_STEPS == 0)
        settle_strays(m);
    itl_melt_activate(m, anywhere);
    itl_melt_mirror(m, m->volume, false);
    m->molten = itl_melt_pass(m, m->active, kernels->classify, 0, 0, 0);
    itl_melt_pass(m, m->active, kernels->expose, 0, 0, 0);
    while (m->patch_count)
        m->patch_numbers[m->patches[--m->patch_count].cell] = 0;
    for (const int32_t *block = m->active.starts; block < m->active.starts + m->active.count;
         block++)
        for (int32_t cell = *block; cell < *block + ITL_BLOCK; cell++)
            if (m->exposed[cell] > 0) {
                ITL_GROW(m->patches, m->patch_count, m->patch_capacity, &m->arena, error);
                m->patches[m->patch_count++] = (itl_patch){cell};
                m->patch_numbers[cell] = (int32_t)m->patch_count;
            }
    itl_parallel_for(m->arena.context, PARTS, shape_part, m);
    return ISITL_OK;
}
