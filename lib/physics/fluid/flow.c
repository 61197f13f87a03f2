/* One step of the flow: the first paper's Eq. 1 to 3, by Chorin's projection. */
#include "physics/fluid/kernels.h"

enum {
    MAX_ITERATIONS = 5000,
    PARTS = 8
};

static const double gravity = 9.81;
static const double arm_spacing = 5e-6; /* of the dendrites, for Carman and Kozeny's law */
static const double tolerance =
    1e-4; /* of a cell's volume in one step, as a root mean square; less in a slow flow */

double itl_melt_flow_limit(const itl_melt *m)
{
    const itl_melt_properties *p = &m->metal->given.melt;
    const double h = m->cell, density = m->metal->density;
    const double capillary = 0.35 * sqrt(density * h * h * h / p->tension),
                 viscous = density * h * h / (10 * p->viscosity);
    return fmin(fmin(capillary, viscous), 0.48 * h / m->fastest);
}

void itl_melt_transport(itl_melt *m, double dt)
{
    const itl_transport_kernels *kernels = itl_transport_kernels_of(m);
    for (int axis = 0; axis < 3; axis++)
        itl_melt_mirror(m, m->velocity[axis], axis == 1);
    for (int sweep = 0; sweep < 3; sweep++) {
        const int axis = m->steps % 2 ? sweep : 2 - sweep;
        itl_melt_mirror(m, m->volume, false);
        itl_melt_mirror(m, m->heat, false);
        itl_melt_pass(m, m->active, kernels->release, axis, dt / m->cell, sweep == 0);
        itl_melt_pass(m, m->active, kernels->receive, axis, dt / m->cell, 0);
    }
    itl_melt_pass(m, m->active, itl_flow_kernels_of(m)->advect, 0, dt / m->cell, 0);
}

/* The mean curvature and, by least squares, the tension's gradient, over the molten patches around.
 * With the offsets laid into the surface, adding the normal's own square makes the system
 * regular. */
static void find_pull(const itl_melt *m, itl_patch *p)
{
    const float *n = p->normal;
    const bool at_mirror = itl_melt_is_image(m, p->cell - m->strides[1]);
    float a[3][3], b[3] = {0}, curvature = 0, area = 0;
    for (int i = 0; i < 9; i++)
        a[i / 3][i % 3] = n[i / 3] * n[i % 3] + (i % 4 == 0 ? 1e-3f : 0);
    for (int k = -1; k <= 1; k++)
        for (int j = -1; j <= 1; j++)
            for (int i = -1; i <= 1; i++) {
                const ptrdiff_t cell =
                    p->cell + itl_melt_index(m, i, j < 0 && at_mirror ? 0 : j, k);
                if (!m->patch_numbers[cell] || !(m->liquid[cell] > 0))
                    continue;
                const itl_patch *other = &m->patches[m->patch_numbers[cell] - 1];
                curvature += other->area * other->curvature;
                area += other->area;
                const float rise = other->tension - p->tension,
                            out = (float)i * n[0] + (float)j * n[1] + (float)k * n[2];
                const float d[3] = {(float)i - out * n[0], (float)j - out * n[1],
                                    (float)k - out * n[2]};
                for (int row = 0; row < 3; row++) {
                    b[row] += rise * d[row];
                    for (int column = 0; column < 3; column++)
                        a[row][column] += d[row] * d[column];
                }
            }
    p->smooth_curvature = (p->curvature + curvature / area) / 2;
    float determinant = 0, cofactors[3][3];
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++)
            cofactors[i][j] = a[(i + 1) % 3][(j + 1) % 3] * a[(i + 2) % 3][(j + 2) % 3] -
                              a[(i + 1) % 3][(j + 2) % 3] * a[(i + 2) % 3][(j + 1) % 3];
        determinant += a[i][0] * cofactors[i][0];
    }
    for (int i = 0; i < 3 && determinant > 0.2f; i++)
        p->pull[i] = (cofactors[i][0] * b[0] + cofactors[i][1] * b[1] + cofactors[i][2] * b[2]) /
                     determinant;
}

static void pull_part(void *user, int32_t part)
{
    const itl_melt *m = user;
    for (size_t i = itl_share(m->patch_count, PARTS, part);
         i < itl_share(m->patch_count, PARTS, part + 1); i++)
        if (m->liquid[m->patches[i].cell] > 0)
            find_pull(m, &m->patches[i]);
}

/* Marangoni's stress, on the cell of each patch. */
static void pull_surface(itl_melt *m, double dt)
{
    const float per_pull = (float)(dt / (2 * m->metal->density * m->cell * m->cell));
    itl_parallel_for(m->arena.context, PARTS, pull_part, m);
    for (const itl_patch *p = m->patches; p < m->patches + m->patch_count; p++)
        for (int face = 0; face < 6 && m->liquid[p->cell] > 0; face++) {
            const int axis = face / 2;
            const ptrdiff_t at = p->cell + face % 2 * m->strides[axis];
            m->velocity[axis][at] += m->mobility[axis][at] * per_pull * p->area * p->pull[axis];
        }
}

typedef struct {
    const itl_melt *melt;
    double dt;
    bool solved;
} pressing;

/* The pressure of the recoil and the tension holds where the surface crosses the line between two
 * centres. This enters it in the equations, or once they are `solved` moves the faces by it. */
static void press_part(void *user, int32_t part)
{
    const pressing *job = user;
    const itl_melt *m = job->melt;
    const itl_patch *end = m->patches + itl_share(m->patch_count, PARTS, part + 1);
    const float scale = (float)(job->dt / (m->metal->density * m->cell)),
                per_cell = (float)(1 / m->cell);
    for (const itl_patch *p = m->patches + itl_share(m->patch_count, PARTS, part); p < end; p++) {
        const float outside =
            scale * (p->skin.pressure + p->tension * p->smooth_curvature * per_cell);
        for (int face = 0; face < 6 && m->diagonal[p->cell] > 0; face++) {
            const int axis = face / 2, high = face % 2;
            const ptrdiff_t beyond = p->cell + (2 * high - 1) * m->strides[axis],
                            at = high ? beyond : p->cell;
            if (m->full[beyond] > 0)
                continue;
            const float link = m->mobility[axis][at] /
                               ITL_MAX(m->volume[p->cell] + m->volume[beyond] - 0.5f, 0.3f);
            if (job->solved) {
                m->velocity[axis][at] += (high ? link : -link) * (m->pressure[p->cell] - outside);
            } else {
                m->diagonal[p->cell] += link;
                m->residual[p->cell] += link * outside;
            }
        }
    }
}

static isitl_status solve(itl_melt *m, double dt, isitl_error *error)
{
    const itl_flow_kernels *k = itl_flow_kernels_of(m);
    const double enough =
        itl_square(fmin(tolerance * m->cell / dt, 3e-4 * m->fastest + 1e-7)) * (m->molten + 1) / 6;
    double size = itl_melt_pass(m, m->wet, k->start, 0, 0, 0), before = INFINITY;
    for (int32_t round = 0; size > enough && round < MAX_ITERATIONS; round++, m->iterations++) {
        itl_melt_pass(m, m->wet, k->turn, 0, size / before, 0);
        before = size;
        size = itl_melt_pass(m, m->wet, k->descend, 0,
                             size / itl_melt_pass(m, m->wet, k->multiply, 0, 0, 0), 0);
    }
    return size <= enough
               ? ISITL_OK
               : ITL_FAIL(error, ISITL_ERROR_DATA, "no pressure keeps the melt's volume");
}

isitl_status itl_melt_accelerate(itl_melt *m, double dt, isitl_error *error)
{
    const itl_flow_kernels *k = itl_flow_kernels_of(m);
    const double viscosity = m->metal->given.melt.viscosity / m->metal->density;
    itl_melt_pass(m, m->active, k->open_faces, 0, dt * 180 * viscosity / itl_square(arm_spacing),
                  0);
    itl_melt_pass(m, m->active, k->diffuse, 0, dt * viscosity / itl_square(m->cell), dt * gravity);
    pull_surface(m, dt);
    itl_melt_pass(m, m->active, k->assemble, 0, m->last_step > 0 ? dt / m->last_step : 0,
                  0.5 * m->cell / dt);
    m->last_step = dt;
    itl_parallel_for(m->arena.context, PARTS, press_part, &(pressing){m, dt, false});
    ITL_TRY(solve(m, dt, error));
    itl_parallel_for(m->arena.context, PARTS, press_part, &(pressing){m, dt, true});
    itl_melt_pass(m, m->active, k->correct, 0, 0, 0);
    itl_melt_pass(m, m->active, k->extend, 0, 0, 0);
    itl_melt_pass(m, m->active, k->extend_again, 0, 0, 0);
    m->fastest = (float)k->find_fastest(
        &(itl_pass){m, m->active.starts, m->active.starts + m->active.count});
    m->steps++;
    return m->fastest < 2000
               ? ISITL_OK
               : ITL_FAIL(error, ISITL_ERROR_DATA, "the melt moves at %g m/s", m->fastest);
}
