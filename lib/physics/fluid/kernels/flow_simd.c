/* The momentum equation, and its projection by Chorin's method.
 *
 * A face is open if a full cell is on either side and neither is solid. Its mobility is the lesser
 * of its full cells'. The pressure of the recoil and the tension holds where the surface crosses
 * the line between two centres, as in the ghost fluid method.
 */
#include "physics/fluid/kernels/stencil.h"

/* m/s. The last cell of a collapsing bubble takes all the inflow, and only there is this reached.
 */
static const float jet_limit = 300;

static const float gravity = 9.81f;

/* m/s for a whole cell's defect. Without a limit, a shorter step would restore it faster, and the
 * faster melt would shorten the step again. */
static const float restoring_speed = 5;

/* Keeps a pocket of melt with no free surface from making the equations singular. */
static const float compressibility = 1e-5f;

/* The mobility of a face between cells of these mobilities: 0 in void, and ITL_SOLID if closed. */
INLINE vec face_mobility(vec low, vec high)
{
    const vec least = vmin(low, high);
    return choose(least > 0, least, vmax(low, high));
}

/* The velocity along `other` at a face across `axis`. */
INLINE vec velocity_at(const itl_cells *c, ptrdiff_t i, int axis, int other)
{
    const float *v = c->velocity[other] + i;
    const ptrdiff_t a = c->strides[axis], b = c->strides[other];
    return other == axis ? load(v) : (load(v) + load(v + b) + load(v - a) + load(v - a + b)) / 4;
}

/* The change by advection, upwind to second order, and by viscosity. A wall beside the face is half
 * a cell away. The velocity in the void is extended from the metal, so the surface slips. */
INLINE vec momentum_change(const itl_cells *c, ptrdiff_t i, int axis, float per_speed,
                           float fourier)
{
    const float *at = c->velocity[axis] + i;
    const vec own = load(at);
    vec advected = {0}, diffused = {0};
    UNROLL
    for (int other = 0; other < 3; other++) {
        const ptrdiff_t s = c->strides[other];
        const vec courant = per_speed * velocity_at(c, i, axis, other), size = vabs(courant);
        const ivec rising = courant > 0;
        const vec before = load(at - s), after = load(at + s), near = choose(rising, before, after);
        const vec middle = own - near, ahead = choose(rising, after, before) - own,
                  behind = near - choose(rising, load(at - 2 * s), load(at + 2 * s));
        advected +=
            size * (middle + (1 - size) / 2 * (limited(middle, ahead) - limited(behind, middle)));
        diffused += before + after - 2 * own;
        if (other != axis)
            diffused -= only(vabs(before) == ITL_SOLID, own) + only(vabs(after) == ITL_SOLID, own);
    }
    return fourier * diffused - advected;
}

/* The trial velocity after `dt`, under all but the pressure. */
static itl_pass_result predict(const itl_pass *pass)
{
    const itl_melt *m = pass->melt;
    const itl_cells c = m->cells;
    const float dt = pass->given.dt, per_speed = dt / (float)m->cell,
                fourier = (float)(per_speed * m->metal->given.melt.viscosity /
                                  (m->metal->density * m->cell));
    EACH_BLOCK (block, pass)
        EACH_VECTOR (i, block) {
            UNROLL
            for (int axis = 0; axis < 3; axis++) {
                const ptrdiff_t below = i - c.strides[axis];
                const vec mobility = face_mobility(load(c.mobility + below), load(c.mobility + i));
                vec velocity = {0};
                if (any(mobility > ITL_SOLID)) {
                    velocity = load(c.velocity[axis] + i) - (axis == 2 ? dt * gravity : 0) +
                               momentum_change(&c, i, axis, per_speed, fourier);
                    if (block->near_surface)
                        velocity +=
                            dt * (load(c.marangoni[axis] + below) + load(c.marangoni[axis] + i));
                    velocity = only(mobility > ITL_SOLID,
                                    mobility * vclamp(velocity, -ITL_SPEED_LIMIT, ITL_SPEED_LIMIT));
                }
                store(c.trial[axis] + i, velocity);
            }
        }
    return (itl_pass_result){0};
}

/* The diagonal, and the residual of the last step's pressure over it, for a step of `dt`. Up to
 * half of the volume defect is restored in each step. */
static itl_pass_result assemble(const itl_pass *pass)
{
    const itl_cells c = pass->melt->cells;
    const float dt = pass->given.dt,
                restoring = fminf(0.5f * (float)pass->melt->cell / dt, restoring_speed);
    EACH_BLOCK (block, pass)
        EACH_VECTOR (i, block) {
            const vec mobility = load(c.mobility + i), pressure = load(c.pressure + i);
            vec diagonal = {0}, push = {0}, inflow = restoring * load(c.volume_defect + i);
            UNROLL
            for (int face = 0; face < 6; face++) {
                const ptrdiff_t near = i + step_through(&c, face);
                vec link = vmin(mobility, load(c.mobility + near)),
                    beyond = load(c.pressure + near);
                if (block->near_surface) {
                    beyond = choose(link > 0, beyond, load(c.surface_pressure + i));
                    link = choose(link > 0, link,
                                  mobility /
                                      surface_distance(load(c.volume + i), load(c.volume + near)));
                }
                diagonal += link;
                push += link * (beyond - pressure);
                inflow += face % 2 ? -load(c.trial[face / 2] + near) : load(c.trial[face / 2] + i);
            }
            push -= compressibility * diagonal * pressure;
            diagonal =
                only((mobility > ITL_SOLID) & (diagonal > 1e-9f), (1 + compressibility) * diagonal);
            store(c.diagonal + i, diagonal);
            store(c.residual + i,
                  only(diagonal > 0, (inflow + dt * push) / vmax(diagonal, splat(1e-9f))));
        }
    return (itl_pass_result){0};
}

/* The next two are one iteration of conjugate gradients with Jacobi's preconditioner, in the form
 * of Chronopoulos and Gear 1989, which needs one reduction. Residuals and products are held already
 * divided by the diagonal. */
static itl_pass_result apply_laplacian(const itl_pass *pass)
{
    const itl_cells c = pass->melt->cells;
    vec norm = {0}, energy = {0};
    EACH_BLOCK (block, pass)
        EACH_VECTOR (i, block) {
            const vec mobility = load(c.mobility + i), diagonal = load(c.diagonal + i),
                      residual = load(c.residual + i);
            vec sums[2] = {diagonal * residual};
            UNROLL
            for (int face = 0; face < 6; face++) {
                const ptrdiff_t near = i + step_through(&c, face);
                sums[face % 2] -= vmin(mobility, load(c.mobility + near)) * load(c.residual + near);
            }
            const vec product = sums[0] + sums[1];
            store(c.product + i, only(diagonal > 0, product / vmax(diagonal, splat(1e-9f))));
            norm += diagonal * residual * residual;
            energy += product * residual;
        }
    return (itl_pass_result){{vsum(norm), vsum(energy)}};
}

/* Turns the search direction by `beta`, and steps along it by `alpha`. The unknown is the pressure
 * times `dt`. */
static itl_pass_result update_pressure(const itl_pass *pass)
{
    const itl_cells c = pass->melt->cells;
    const float alpha = pass->given.alpha, beta = pass->given.beta, step = alpha / pass->given.dt;
    EACH_BLOCK (block, pass)
        EACH_VECTOR (i, block) {
            const vec residual = load(c.residual + i),
                      search = residual + beta * load(c.search + i),
                      product = load(c.product + i) + beta * load(c.search_product + i),
                      left = residual - alpha * product;
            store(c.search + i, search);
            store(c.search_product + i, product);
            store(c.pressure + i, load(c.pressure + i) + step * search);
            store(c.residual + i, only(vabs(left) > 1e-15f, left)); /* clear of denormals */
        }
    return (itl_pass_result){0};
}

/* Corrects the trial velocity by the pressure over `dt`. Faces in the void become 0. */
static itl_pass_result project(const itl_pass *pass)
{
    const itl_cells c = pass->melt->cells;
    const float dt = pass->given.dt;
    vec fastest = {0}, check = {0};
    EACH_BLOCK (block, pass)
        EACH_VECTOR (i, block) {
            UNROLL
            for (int axis = 0; axis < 3; axis++) {
                const ptrdiff_t below = i - c.strides[axis];
                const vec low = load(c.mobility + below), high = load(c.mobility + i),
                          mobility = face_mobility(low, high);
                vec drop = load(c.pressure + below) - load(c.pressure + i);
                if (block->near_surface && any((vmin(low, high) == 0) & (mobility > ITL_SOLID))) {
                    const vec to_surface =
                        choose(low > 0, load(c.pressure + below) - load(c.surface_pressure + below),
                               load(c.surface_pressure + i) - load(c.pressure + i));
                    drop = choose(vmin(low, high) > 0, drop,
                                  to_surface /
                                      surface_distance(load(c.volume + below), load(c.volume + i)));
                }
                const vec projected =
                    only(mobility > ITL_SOLID, load(c.trial[axis] + i) + dt * mobility * drop);
                const vec velocity = vclamp(projected, -jet_limit, jet_limit);
                fastest = vmax(vabs(velocity), fastest);
                check += 0 * projected;
                store_velocity(
                    &c, c.velocity[axis], axis, i, block,
                    choose(vabs(velocity) < 1e-9f, only(mobility > 0, splat(ITL_SOLID)), velocity));
            }
        }
    itl_pass_result result = {{vsum(check)}};
    for (int lane = 0; lane < LANES; lane++)
        result.largest = ITL_MAX(result.largest, fastest[lane]);
    return result;
}

/* The mean of those of a face's neighbours that are not 0, or else 0. */
INLINE vec mean_around(const itl_cells *c, const float *values, ptrdiff_t i)
{
    vec sum = {0}, count = {0};
    UNROLL
    for (int face = 0; face < 6; face++) {
        const vec value = load(values + i + step_through(c, face));
        sum += value;
        count += only(value != 0, splat(1));
    }
    return vclamp(sum / vmax(count, splat(1)), -ITL_SPEED_LIMIT, ITL_SPEED_LIMIT);
}

/* These two extend the velocity two faces into the void, for the metal that is in part there. The
 * first also closes buried bubbles: the pressure then draws in the melt that fills them. */
static itl_pass_result extend(const itl_pass *pass)
{
    const itl_cells c = pass->melt->cells;
    EACH_BLOCK (block, pass)
        EACH_VECTOR (i, block) {
            UNROLL
            for (int axis = 0; axis < 3; axis++) {
                const ivec unknown = load(c.velocity[axis] + i) == 0;
                store_velocity(&c, c.extended[axis], axis, i, block,
                               any(unknown) ? only(unknown, mean_around(&c, c.velocity[axis], i))
                                            : (vec){0});
            }
            const ivec buried = load(c.area + i) == ITL_BURIED;
            if (any(buried)) {
                const vec volume = load(c.volume + i);
                store(c.volume_defect + i, load(c.volume_defect + i) - only(buried, 1 - volume));
                store_even(c.volume, i, block, choose(buried, splat(1), volume));
            }
        }
    return (itl_pass_result){0};
}

static itl_pass_result extend_again(const itl_pass *pass)
{
    const itl_cells c = pass->melt->cells;
    EACH_BLOCK (block, pass)
        EACH_VECTOR (i, block) {
            UNROLL
            for (int axis = 0; axis < 3; axis++) {
                if (!any(load(c.velocity[axis] + i) == 0))
                    continue;
                const vec known = load(c.velocity[axis] + i) + load(c.extended[axis] + i);
                store_velocity(&c, c.velocity[axis], axis, i, block,
                               choose(known != 0, known, mean_around(&c, c.extended[axis], i)));
            }
        }
    return (itl_pass_result){0};
}

const itl_flow_kernels VARIANT(itl_flow_kernels) = {
    predict, assemble, apply_laplacian, update_pressure, project, extend, extend_again};
