#include "scan/part/diffusion.h"

#include "runtime/backend/backend.h"

ITL_VARIANT_TABLE(itl_diffusion_kernels, diffusion_kernels);

/* Loose powder's heat capacity over the metal's, which is about its packing density. */
static constexpr double packing = 0.5;

/* On the powder's conductivity in a wait, which must stay well below the metal's. */
static constexpr double most_catching_up = 10;

/* In seconds. A longer wait counts as this, by when a part has long since cooled. */
static constexpr double longest_wait = 1e4;

/* A whole cell of the thinnest row is stable up to the cell's square over 8.1 diffusivities. */
double itl_explicit_step(double cell, double diffusivity)
{
    return cell * cell / (9 * diffusivity);
}

double itl_wait_terms(double steps)
{
    return 4 * sqrt(steps);
}

isitl_status itl_diffusion_init(itl_diffusion *d, itl_arena *arena, isitl_error *error)
{
    const itl_part_grid *g = d->grid;
    d->kernels = diffusion_kernels[itl_variant(arena->context)];
    d->dt = itl_explicit_step(g->cell, d->conductors.conductivity / d->conductors.heat_capacity);
    d->stencil = (itl_stencil){.strides = {1, (size_t)g->counts[0], g->plane}};
    for (int axis = 0; axis < 3; axis++)
        ITL_TRY(itl_grid_array(g, &d->stencil.links[axis], arena, error));
    ITL_TRY(itl_grid_array(g, &d->stencil.inverse_capacities, arena, error));
    ITL_TRY(itl_grid_array(g, &d->earlier, arena, error));
    ITL_TRY(itl_grid_array(g, &d->powder, arena, error));
    return itl_grid_array(g, &d->scratch, arena, error);
}

/* Through a face of this whole area and this much metal, between cells with these conductivities
 * and shares of powder. Powder that lies against metal has only half as far to conduct. */
static inline float face_link(float area, float metal, const float *conductivities,
                              const float *shares, ptrdiff_t other, float powder)
{
    return metal * (conductivities[0] + conductivities[other]) / 2 +
           ITL_MAX(area - metal, 0.0f) * powder / (0.1f + 0.45f * (shares[0] + shares[other]));
}

/* `scratch` has each cell's conductivity, and `powder` its share of that. */
static void link_row(itl_diffusion *d, int32_t row, float powder)
{
    const itl_part_grid *g = d->grid;
    const size_t columns = (size_t)g->counts[0], first = (size_t)row * g->plane;
    float widths[2][ITL_MOST_COLUMNS], per_gap[2][ITL_MOST_COLUMNS];
    for (int axis = 0; axis < 2; axis++)
        for (int32_t i = 0; i < g->counts[axis]; i++) {
            const double *edges = g->edges[axis] + i;
            widths[axis][i] = (float)(edges[1] - edges[0]);
            per_gap[axis][i] = i + 1 < g->counts[axis] ? (float)(2 / (edges[2] - edges[0])) : 0;
        }
    const float dz = (float)itl_row_thickness(g, row);
    const float per_drop = 2 / (dz + (row ? (float)g->thicknesses[row - 1] : 0));
    const ptrdiff_t plane = (ptrdiff_t)g->plane;
    for (size_t j = 0; j < (size_t)g->counts[1]; j++) {
        const size_t start = first + j * columns;
        /* What has gathered above the last row, or else the empty row below the first. */
        const ptrdiff_t more = row + 1 == g->rows ? plane : -(ptrdiff_t)first - plane;
        const float *own = d->scratch + start, *shares = d->powder + start, dy = widths[1][j];
        const float *x = g->metal[0] + start, *more_x = x + more;
        const float *y = g->metal[1] + start, *more_y = y + more;
        const float *z = g->metal[ITL_METAL_BELOW] + start;
        float *restrict links = d->stencil.links[0] + start;
        for (size_t i = 0; i < columns; i++)
            links[i] = per_gap[0][i] *
                       face_link(dy * dz, x[i] + more_x[i], own + i, shares + i, 1, powder);
        links = d->stencil.links[1] + start;
        for (size_t i = 0; i < columns; i++)
            links[i] = per_gap[1][j] * face_link(widths[0][i] * dz, y[i] + more_y[i], own + i,
                                                 shares + i, (ptrdiff_t)columns, powder);
        links = d->stencil.links[2] + start;
        for (size_t i = 0; i < columns; i++)
            links[i] = per_drop * face_link(widths[0][i] * dy, z[i], own + i, shares + i,
                                            row ? -plane : 0, powder);
    }
}

/* A sliver of metal would need a far shorter step. Its links are weakened until it does not, which
 * leaves it about as quick to follow its neighbours as a whole cell is. */
static void limit_links(itl_diffusion *d, const float *capacities)
{
    const itl_stencil *s = &d->stencil;
    const ptrdiff_t size = (ptrdiff_t)s->size, columns = (ptrdiff_t)s->strides[1],
                    plane = (ptrdiff_t)s->strides[2];
    const float rate = (float)(0.98 / d->dt);
    float *x = s->links[0], *y = s->links[1], *z = s->links[2], *restrict factors = d->scratch;
    memset(z + size, 0, (size_t)plane * sizeof *z);
    for (ptrdiff_t i = 0; i < size; i++) {
        const float sum = x[i] + x[i - 1] + y[i] + y[i - columns] + z[i] + z[i + plane];
        const float factor = rate * capacities[i] / (sum + 1e-20f);
        factors[i] = ITL_MIN(factor, 1.0f);
    }
    for (ptrdiff_t i = 0; i < size; i++)
        x[i] *= ITL_MIN(factors[i], factors[i + 1]);
    for (ptrdiff_t i = 0; i < size; i++)
        y[i] *= ITL_MIN(factors[i], factors[i + columns]);
    for (ptrdiff_t i = 0; i < plane; i++)
        z[i] *= factors[i];
    for (ptrdiff_t i = plane; i < size; i++)
        z[i] *= ITL_MIN(factors[i], factors[i - plane]);
}

/* `inverse_capacities` starts as each cell's capacity. */
static void assemble(itl_diffusion *d, double powder_conductivity)
{
    itl_stencil *s = &d->stencil;
    s->size = itl_part_grid_size(d->grid);
    for (int32_t row = 0; row < d->grid->rows; row++)
        link_row(d, row, (float)powder_conductivity);
    limit_links(d, s->inverse_capacities);
    for (size_t i = 0; i < s->size; i++) /* a cell with no capacity has no links */
        s->inverse_capacities[i] = 1 / (s->inverse_capacities[i] + 1e-20f);
}

static void set_metal_capacities(const itl_diffusion *d, float *capacities)
{
    const itl_part_grid *g = d->grid;
    const size_t size = itl_part_grid_size(g);
    const float *volumes = g->metal[ITL_METAL_VOLUME],
                capacity = (float)d->conductors.heat_capacity;
    for (size_t i = 0; i < size; i++)
        capacities[i] = capacity * volumes[i];
    for (size_t i = size - g->plane; i < size; i++)
        capacities[i] += capacity * volumes[i + g->plane];
}

/* The power that leaves through the plate's underside. */
static double outflow(const itl_diffusion *d, const float *rises)
{
    const float *links = d->stencil.links[2];
    float sums[16] = {};
    for (size_t i = 0; i < d->grid->plane; i += ITL_LENGTH(sums))
        for (size_t lane = 0; lane < ITL_LENGTH(sums); lane++)
            sums[lane] += links[i + lane] * rises[i + lane];
    double sum = 0;
    for (size_t lane = 0; lane < ITL_LENGTH(sums); lane++)
        sum += sums[lane];
    return sum;
}

void itl_diffusion_step(itl_diffusion *d)
{
    itl_part_grid *g = d->grid;
    if (!d->is_for_scanning) {
        const size_t size = itl_part_grid_size(g);
        for (size_t i = 0; i < size; i++)
            d->scratch[i] = (float)d->conductors.conductivity;
        set_metal_capacities(d, d->stencil.inverse_capacities);
        assemble(d, 0);
        d->is_for_scanning = true;
    }
    float *now = g->rises;
    d->scanned += d->dt;
    d->lost += d->dt * outflow(d, now);
    d->kernels->step(&d->stencil, (float)d->dt, now, d->earlier);
    g->rises = d->earlier;
    d->earlier = now;
}

/* With S an explicit step, the wait is exp(n (S - 1)). Its coefficient of the Chebyshev polynomial
 * T_k(S) is the chance that a random walk is k from its start after a time n, which is Gaussian. */
static void sum_series(itl_diffusion *d, double steps)
{
    const int32_t terms = (int32_t)ceil(itl_wait_terms(steps));
    double total = 1;
    for (int32_t k = 1; k <= terms; k++)
        total += 2 * exp(-itl_square(k) / (2 * steps));
    const size_t size = d->stencil.size;
    float *sum = d->grid->rises, *now = memcpy(d->scratch, sum, size * sizeof *sum);
    float *other = d->earlier;
    /* The recurrence starts from T_0 and T_-1, which is T_1. What is lost follows it too. */
    d->kernels->step(&d->stencil, (float)d->dt, now, other);
    double lost = 0, other_lost = d->dt * outflow(d, now);
    for (size_t i = 0; i < size; i++)
        sum[i] *= (float)(1 / total);
    for (int32_t k = 1; k <= terms; k++) {
        const double weight = 2 * exp(-itl_square(k) / (2 * steps)) / total;
        const double next_lost = 2 * (lost + d->dt * outflow(d, now)) - other_lost;
        d->kernels->recur(&d->stencil, (float)d->dt, now, other, (float)weight, sum);
        d->lost += weight * next_lost;
        other_lost = lost;
        lost = next_lost;
        float *next = other;
        other = now;
        now = next;
    }
}

void itl_diffusion_wait(itl_diffusion *d, double duration)
{
    const itl_conductors *c = &d->conductors;
    itl_part_grid *g = d->grid;
    duration = fmin(duration, longest_wait);
    /* The powder also makes up for the scanning since the last wait. Where heat would not cross a
     * cell of it in all that time, the cell stands for just the depth that it reaches. */
    const double capacity = packing * c->heat_capacity;
    const double conductivity =
        c->powder_conductivity * fmin(1 + d->scanned / duration, most_catching_up);
    const float reached = (float)fmin(1.5 * sqrt(conductivity / capacity * duration) / g->cell, 1);
    d->scanned = 0;
    const size_t size = itl_part_grid_size(g);
    float *capacities = d->stencil.inverse_capacities;
    set_metal_capacities(d, capacities);
    for (int32_t row = 0; row < g->rows; row++)
        itl_row_powder(g, row, d->powder + (size_t)row * g->plane);
    for (size_t i = 0; i < size; i++) {
        const float powder = reached * (float)capacity * d->powder[i];
        d->powder[i] /= d->powder[i] + capacities[i] / (float)c->heat_capacity + 1e-30f;
        capacities[i] += powder;
        g->rises[i] += powder / (capacities[i] + 1e-20f) * (g->powder_rises[i] - g->rises[i]);
    }
    for (size_t i = 0; i < size; i++)
        d->scratch[i] = c->conductivities[(int)itl_clamp(g->rises[i] / c->interval + 0.5f, 0,
                                                         ITL_CONDUCTIVITY_POINTS - 1)];
    assemble(d, reached > 0 ? conductivity / reached : 0);
    d->is_for_scanning = false;
    sum_series(d, duration / d->dt);
    for (size_t i = 0; i < size; i++)
        g->powder_rises[i] += reached * (g->rises[i] - g->powder_rises[i]);
}

double itl_diffusion_energy(const itl_diffusion *d)
{
    const itl_part_grid *g = d->grid;
    double sum = 0;
    for (int32_t row = 0; row < g->rows; row++)
        itl_row_powder(g, row, d->powder + (size_t)row * g->plane);
    for (size_t i = 0; i < itl_part_grid_size(g); i++)
        sum += (double)g->rises[i] * itl_cell_metal(g, ITL_METAL_VOLUME, i) +
               packing * g->powder_rises[i] * d->powder[i];
    return d->conductors.heat_capacity * sum;
}
