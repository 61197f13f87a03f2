/* Heat at the free surface, and conduction below it. */
#include "physics/fluid/kernels.h"

enum {
    PARTS = 8
};

/* The metal within one cell's depth of a patch, from the outside in. The shares add up to 1. */
typedef struct {
    ptrdiff_t cells[3];
    float shares[3];
} layer;

static layer layer_of(const itl_melt *m, const itl_patch *p)
{
    layer l = {{p->cell + p->outward, p->cell, p->cell - p->outward}};
    float depth = 0;
    for (int i = 0; i < 3; i++)
        depth += l.shares[i] = ITL_MIN(m->volume[l.cells[i]], 1 - depth);
    for (int i = 0; i < 3; i++)
        l.shares[i] /= ITL_MAX(depth, 1e-6f);
    return l;
}

typedef struct {
    itl_melt *melt;
    float speed, thinning;
} balancing;

/* The layer's mean lies half a cell down. A surface that recedes with the beam packs its heat into
 * less than that: the added conductance fits the steady profile of a moving front. */
static void balance_part(void *user, int32_t part)
{
    const balancing *b = user;
    const itl_melt *m = b->melt;
    const itl_metal *metal = m->metal;
    const float cell = (float)m->cell;
    for (size_t i = itl_share(m->patch_count, PARTS, part);
         i < itl_share(m->patch_count, PARTS, part + 1); i++) {
        itl_patch *p = &m->patches[i];
        const layer l = layer_of(m, p);
        float heat = 0;
        for (int n = 0; n < 3; n++)
            heat += l.shares[n] * m->heat[l.cells[n]];
        const float conductance = 2 * metal->conductivity / cell + 0.8f * metal->heat_capacity *
                                                                       b->speed *
                                                                       ITL_MAX(-p->normal[0], 0);
        p->skin = itl_metal_skin(metal, p->absorbed / (p->area * cell * cell),
                                 itl_metal_lookup(metal, metal->temperatures, heat), conductance,
                                 b->thinning, m->ambient);
        p->tension = itl_metal_tension(metal, p->skin.temperature);
    }
}

/* The ghosts' share goes to the patch itself, which they are an image of. */
static void apply(itl_melt *m, const itl_patch *p, float dt)
{
    const float cell = (float)m->cell, per_flux = p->area * dt / cell,
                loss = p->skin.loss * per_flux;
    const float gain = p->absorbed * dt / (cell * cell * cell) - loss;
    float vapour = p->skin.evaporation / m->metal->density * per_flux;
    const layer l = layer_of(m, p);
    m->lost.heat += loss;
    for (int n = 0; n < 3; n++) {
        const ptrdiff_t at = n == 2 && itl_melt_is_image(m, l.cells[n]) ? p->cell : l.cells[n];
        if (!(l.shares[n] > 0))
            continue;
        m->heat[at] += gain * l.shares[n] / m->volume[at];
        const float gone = n < 2 ? ITL_MIN(vapour, m->volume[at] / 2) : 0;
        m->volume[at] -= gone;
        m->lost.volume += gone;
        m->lost.heat += gone * m->heat[at];
        vapour -= gone;
    }
}

void itl_melt_exchange(itl_melt *m, double speed, double radius, double dt)
{
    /* All that the beam melts flows round it in a film, whose mean thickness is speed radius / 2
     * over its own speed. Thinner than the limit, the layer would overshoot in one step. */
    const double thinning = fmin(2 * m->metal->conductivity / (speed * radius),
                                 0.03 * m->metal->heat_capacity * m->cell / dt);
    itl_melt_mirror(m, m->heat, false);
    itl_parallel_for(m->arena.context, PARTS, balance_part,
                     &(balancing){m, (float)speed, (float)thinning});
    for (size_t i = 0; i < m->patch_count; i++)
        apply(m, &m->patches[i], (float)dt);
}

double itl_melt_conduction_limit(const itl_melt *m)
{
    return itl_square(m->cell) / (6.5 * m->metal->diffusivity);
}

void itl_melt_conduct(itl_melt *m, double dt)
{
    const itl_transport_kernels *kernels = itl_transport_kernels_of(m);
    const size_t row = m->counts[0] * sizeof(float);
    itl_melt_pass(m, m->all, kernels->find_potential, 0, 0, 0);
    for (int32_t k = 0; k < m->counts[2]; k++) {
        float *first = m->potential + itl_melt_index(m, 0, ITL_GHOSTS, k),
              *end = m->potential + itl_melt_index(m, 0, m->counts[1] - ITL_GHOSTS, k);
        memcpy(first - m->strides[1], first, row);
        memcpy(end, end - m->strides[1], row);
    }
    itl_melt_pass(m, m->all, kernels->conduct, 0, dt / itl_square(m->cell), 0);
}
