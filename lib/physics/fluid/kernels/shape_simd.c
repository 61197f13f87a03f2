/* Which cells flow, and the shape of the free surface. */
#include "physics/fluid/kernels/stencil.h"

enum {
    REACH = ITL_GHOSTS - 1 /* of a column of heights, each way */
};

static const float sharpest = 1.5f;      /* curvature that the cells can hold */
static const float least_liquid = 0.05f; /* that can flow */
static const double arm_spacing = 5e-6;  /* of the dendrites, for Carman and Kozeny's law */

/* The unit normal by Youngs' gradient, and the least and the most metal in the 27 cells. */
typedef struct {
    vec normal[3], least, most;
} neighbourhood;

INLINE neighbourhood look_around(const float *at, const ptrdiff_t s[3])
{
    neighbourhood n = {.least = splat(1)};
    UNROLL
    for (int row = 0; row < 9; row++) {
        const int j = row % 3 - 1, k = row / 3 - 1;
        const float *near = at + j * s[1] + k * s[2];
        const vec before = load(near - 1), middle = load(near), after = load(near + 1),
                  sum = before + 2 * middle + after;
        n.normal[0] -= (float)((2 - j * j) * (2 - k * k)) * (after - before);
        if (j)
            n.normal[1] -= (float)(j * (2 - k * k)) * sum;
        if (k)
            n.normal[2] -= (float)(k * (2 - j * j)) * sum;
        n.least = vmin(n.least, vmin(middle, vmin(before, after)));
        n.most = vmax(n.most, vmax(middle, vmax(before, after)));
    }
    const vec scale =
        1 /
        (vsqrt(n.normal[0] * n.normal[0] + n.normal[1] * n.normal[1] + n.normal[2] * n.normal[2]) +
         1e-4f);
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        n.normal[axis] *= scale;
    return n;
}

/* The metal in a column, from the surface that is nearest its middle. Beyond a cell that is at all
 * the wrong side of that, there is taken to be no other. */
INLINE vec height_of(const float *at, ptrdiff_t up)
{
    vec height = load(at), above = height, below = height;
    UNROLL
    for (int step = 1; step <= REACH; step++) {
        const vec higher = load(at + step * up), lower = load(at - step * up);
        above = choose(above < 0.5f, vmin(above, higher), higher);
        below = choose(below >= 0.5f, vmax(below, lower), lower);
        height += above + below;
    }
    return height;
}

/* By the height function: from the nine columns along `up`, which lie `a` and `b` apart. */
OUTLINE vec curvature_of(const float *middle, ptrdiff_t up, ptrdiff_t a, ptrdiff_t b)
{
    vec h[3][3];
    UNROLL
    for (int n = 0; n < 9; n++)
        h[n / 3][n % 3] = height_of(middle + (n % 3 - 1) * a + (n / 3 - 1) * b, up);
    const vec x = (h[1][2] - h[1][0]) / 2, y = (h[2][1] - h[0][1]) / 2,
              xy = (h[2][2] - h[2][0] - h[0][2] + h[0][0]) / 4;
    const vec xx = h[1][2] - 2 * h[1][1] + h[1][0], yy = h[2][1] - 2 * h[1][1] + h[0][1],
              metric = 1 + x * x + y * y;
    return vclamp((2 * x * y * xy - xx * (1 + y * y) - yy * (1 + x * x)) / (metric * vsqrt(metric)),
                  -sharpest, sharpest);
}

INLINE void shape_surface(const itl_melt *m, const itl_cells *c, const itl_block_place *block,
                          ptrdiff_t i, vec volume, ivec molten)
{
    const neighbourhood n = look_around(c->volume + i, c->strides);
    const ivec full = volume >= 0.5f;
    vec area = {0}, outward = {0}, best = splat(-2), curvature = {0};
    UNROLL
    for (int face = 0; face < 6; face++) {
        const ivec open = full & (load(c->volume + i + step_through(c, face)) < 0.5f);
        const vec facing = face % 2 ? n.normal[face / 2] : -n.normal[face / 2];
        const ivec better = open & (facing > best);
        area += only(open, vabs(facing));
        best = choose(better, facing, best);
        outward = choose(better, splat(outward_code(face)), outward);
    }
    area = only(outward != 0, vmax(area, splat(0.3f)));
    const vec molten_outward = only(molten, outward);
    for (int face = any(molten_outward != 0) ? 0 : 6; face < 6; face++) {
        const ivec chosen = molten_outward == outward_code(face);
        const ptrdiff_t *s = m->cells.strides;
        if (any(chosen))
            curvature += only(chosen, curvature_of(c->volume + i, step_through(&m->cells, face),
                                                   s[(face / 2 + 1) % 3], s[(face / 2 + 2) % 3]));
    }
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        store(c->normal[axis] + i, n.normal[axis]);
    store(c->area + i, choose(molten & (volume < 1) & (n.least >= 0.5f), splat(ITL_BURIED), area));
    store(c->outward + i, outward);
    store_even(c->curvature, i, block, curvature);
    if (any(molten & (volume > 0) & (n.most < 0.5f)))
        m->isolated[block->start / ITL_BLOCK] = true;
}

/* The mobility is for a step of `dt`. */
static itl_pass_result find_shape(const itl_pass *pass)
{
    const itl_melt *m = pass->melt;
    const itl_cells c = m->cells;
    const float solidus = m->metal->solidus_enthalpy,
                per_enthalpy = 1 / (m->metal->liquidus_enthalpy - solidus),
                drag = (float)(pass->given.dt * 180 * m->metal->given.melt.viscosity /
                               (m->metal->density * arm_spacing * arm_spacing));
    vec molten = {0}, placed = {0};
    EACH_BLOCK (block, pass)
        EACH_VECTOR (i, block) {
            const vec volume = load(c.volume + i),
                      liquid = vclamp((load(c.enthalpy + i) - solidus) * per_enthalpy, 0, 1),
                      cube = liquid * liquid * liquid + 1e-3f;
            const ivec full = volume >= 0.5f, flows = full & (liquid > least_liquid);
            store(c.mobility + i, choose(flows, cube / (cube + drag * (1 - liquid) * (1 - liquid)),
                                         only(full, splat(ITL_SOLID))));
            store(c.pressure + i, only(flows, load(c.pressure + i)));
            const vec defect = load(c.volume_defect + i),
                      kept = only(flows, defect + pass->given.defect_share);
            store(c.volume_defect + i, kept);
            placed += kept - defect;
            molten += volume * liquid;
            if (block->near_surface)
                shape_surface(m, &c, block, i, volume, liquid > 0);
        }
    return (itl_pass_result){{vsum(molten), vsum(placed)}};
}

const itl_shape_kernels VARIANT(itl_shape_kernels) = {find_shape};
