/* The momentum equation and its projection.
 *
 * A face's mobility is what Darcy's damping leaves of its velocity in one step, and is 0 in solid
 * and void. Its grip is what its neighbours feel of it: 1 in liquid, 2 in solid, whose wall is half
 * a cell away, and 0 in void. A link is the mobility of a face between two full cells.
 */
#include "physics/fluid/stencil.h"

static const float speed_limit = 15;     /* m/s, before the projection; only spray goes faster */
static const float least_liquid = 0.05f; /* that can flow */

/* The velocity along `other` at a face across `axis`. */
INLINE vec velocity_at(const itl_melt *m, ptrdiff_t i, int axis, int other)
{
    const float *v = m->velocity[other] + i;
    const ptrdiff_t a = m->strides[axis], b = m->strides[other];
    return other == axis ? load(v) : (load(v) + load(v + b) + load(v - a) + load(v - a + b)) / 4;
}

/* Upwind, to second order, in a step of `a` seconds for each metre of cell. */
static double advect(const itl_pass *pass)
{
    const itl_melt *m = pass->melt;
    ITL_EACH_VECTOR(i, pass)
    for (int axis = 0; axis < 3; axis++) {
        const float *at = m->velocity[axis] + i;
        const vec own = load(at);
        vec change = {0};
        UNROLL
        for (int other = 0; other < 3; other++) {
            const ptrdiff_t s = m->strides[other];
            const vec courant = pass->a * velocity_at(m, i, axis, other), size = vabs(courant);
            const ivec rising = courant > 0;
            const vec before = load(at - s), after = load(at + s),
                      near = choose(rising, before, after);
            const vec middle = own - near, ahead = choose(rising, after, before) - own,
                      behind = near - choose(rising, load(at - 2 * s), load(at + 2 * s));
            change += size * (middle +
                              (1 - size) / 2 * (limited(middle, ahead) - limited(behind, middle)));
        }
        store(m->trial[axis] + i, own - change);
    }
    return 0;
}

/* `a` is the step times Carman and Kozeny's coefficient, over the density. */
static double open_faces(const itl_pass *pass)
{
    const itl_melt *m = pass->melt;
    ITL_EACH_VECTOR(i, pass)
    for (int axis = 0; axis < 3; axis++) {
        const ptrdiff_t below = i - m->strides[axis];
        const ivec low = load(m->full + below) > 0, high = load(m->full + i) > 0;
        const vec liquid = vmin(choose(low, load(m->liquid + below), splat(1)),
                                choose(high, load(m->liquid + i), splat(1)));
        const ivec open = (low | high) & (liquid > least_liquid);
        const vec cube = liquid * liquid * liquid + 1e-3f,
                  mobility = only(open, cube / (cube + pass->a * (1 - liquid) * (1 - liquid)));
        store(m->mobility[axis] + i, mobility);
        store(m->links[axis] + i, only(low & high, mobility));
        store(m->grip[axis] + i, only(low | high, 2 - only(open, splat(1))));
        store(m->trial[axis] + i, only(open, load(m->trial[axis] + i)));
    }
    return 0;
}

/* Viscosity, with a Fourier number `a`; gravity, of `b` m/s; and damping. */
static double diffuse(const itl_pass *pass)
{
    const itl_melt *m = pass->melt;
    ITL_EACH_VECTOR(i, pass)
    for (int axis = 0; axis < 3; axis++) {
        const vec own = load(m->trial[axis] + i);
        vec pull = {0};
        UNROLL
        for (int face = 0; face < 6; face++) {
            const ptrdiff_t near = i + (face % 2 * 2 - 1) * m->strides[face / 2];
            pull += vmin(load(m->grip[axis] + near), splat(face / 2 == axis ? 1 : 2)) *
                    (load(m->trial[axis] + near) - own);
        }
        const vec velocity = own + pass->a * pull - (axis == 2 ? pass->b : 0);
        store(m->velocity[axis] + i,
              load(m->mobility[axis] + i) * vclamp(velocity, -speed_limit, speed_limit));
    }
    return 0;
}

/* The pressure is held as the velocity that it gives over one cell in one step; `a` rescales it.
 * Paying back a whole cell in one step takes `b` m/s. */
static double assemble(const itl_pass *pass)
{
    const itl_melt *m = pass->melt;
    ITL_EACH_VECTOR(i, pass)
    {
        vec diagonal = {0}, inflow = {0};
        for (int axis = 0; axis < 3; axis++) {
            const ptrdiff_t above = i + m->strides[axis];
            diagonal += load(m->links[axis] + i) + load(m->links[axis] + above);
            inflow += load(m->velocity[axis] + i) - load(m->velocity[axis] + above);
        }
        const ivec flows = (load(m->full + i) > 0) & (load(m->liquid + i) > least_liquid);
        /* The extra keeps a pocket of melt with no free surface from being singular. */
        store(m->diagonal + i, only(flows, 1.00001f * diagonal + 1e-9f));
        store(m->residual + i, only(flows, inflow + pass->b * load(m->owed + i)));
        store(m->pressure + i, only(flows, pass->a * load(m->pressure + i)));
        store(m->search + i, (vec){0});
    }
    return 0;
}

INLINE vec apply(const itl_melt *m, const float *values, ptrdiff_t i)
{
    vec sum = load(m->diagonal + i) * load(values + i);
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const ptrdiff_t s = m->strides[axis];
        sum -= load(m->links[axis] + i) * load(values + i - s) +
               load(m->links[axis] + i + s) * load(values + i + s);
    }
    return sum;
}

INLINE vec precondition(const itl_melt *m, vec residual, ptrdiff_t i)
{
    return residual / vmax(load(m->diagonal + i), splat(1e-9f));
}

/* The next four are conjugate gradients, scaled by the diagonal. */
static double start(const itl_pass *pass)
{
    const itl_melt *m = pass->melt;
    vec sum = {0};
    ITL_EACH_VECTOR(i, pass)
    {
        const vec residual = load(m->residual + i) - apply(m, m->pressure, i);
        store(m->residual + i, residual);
        sum += residual * precondition(m, residual, i);
    }
    return vsum(sum);
}

static double turn(const itl_pass *pass)
{
    const itl_melt *m = pass->melt;
    ITL_EACH_VECTOR(i, pass)
    {
        const vec search =
            precondition(m, load(m->residual + i), i) + pass->a * load(m->search + i);
        store(m->search + i, only(vabs(search) > 1e-12f, search)); /* clear of denormals */
    }
    return 0;
}

static double multiply(const itl_pass *pass)
{
    const itl_melt *m = pass->melt;
    vec sum = {0};
    ITL_EACH_VECTOR(i, pass)
    {
        const vec product = apply(m, m->search, i);
        store(m->product + i, product);
        sum += product * load(m->search + i);
    }
    return vsum(sum);
}

static double descend(const itl_pass *pass)
{
    const itl_melt *m = pass->melt;
    vec sum = {0};
    ITL_EACH_VECTOR(i, pass)
    {
        const vec residual = load(m->residual + i) - pass->a * load(m->product + i);
        store(m->pressure + i, load(m->pressure + i) + pass->a * load(m->search + i));
        store(m->residual + i, residual);
        sum += residual * precondition(m, residual, i);
    }
    return vsum(sum);
}

static double correct(const itl_pass *pass)
{
    const itl_melt *m = pass->melt;
    ITL_EACH_VECTOR(i, pass)
    for (int axis = 0; axis < 3; axis++) {
        const vec drop = load(m->pressure + i - m->strides[axis]) - load(m->pressure + i);
        store(m->velocity[axis] + i, load(m->velocity[axis] + i) + load(m->links[axis] + i) * drop);
    }
    return 0;
}

/* The mean of a face's known neighbours, and whether it has any. */
INLINE vec neighbours(const itl_melt *m, const float *values, const float *known, ptrdiff_t i,
                      ivec *found)
{
    vec sum = {0}, count = {0};
    UNROLL
    for (int face = 0; face < 6; face++) {
        const ptrdiff_t near = i + (face % 2 * 2 - 1) * m->strides[face / 2];
        const ivec counts = load(known + near) > 0;
        sum += only(counts, load(values + near));
        count += only(counts, splat(1));
    }
    *found = count > 0;
    return vclamp(sum / vmax(count, splat(1)), -speed_limit, speed_limit);
}

/* These two carry the velocity two faces into the void, for the metal that is in part there. */
static double extend(const itl_pass *pass)
{
    const itl_melt *m = pass->melt;
    ITL_EACH_VECTOR(i, pass)
    for (int axis = 0; axis < 3; axis++) {
        const ivec own = load(m->grip[axis] + i) > 0;
        ivec found;
        const vec mean = neighbours(m, m->velocity[axis], m->grip[axis], i, &found);
        store(m->trial[axis] + i, choose(own, load(m->velocity[axis] + i), mean));
        store(m->known[axis] + i, only(own | found, splat(1)));
    }
    return 0;
}

static double extend_again(const itl_pass *pass)
{
    const itl_melt *m = pass->melt;
    ITL_EACH_VECTOR(i, pass)
    for (int axis = 0; axis < 3; axis++) {
        ivec found;
        const vec mean = neighbours(m, m->trial[axis], m->known[axis], i, &found);
        const vec velocity = choose(load(m->known[axis] + i) > 0, load(m->trial[axis] + i), mean);
        store(m->velocity[axis] + i, only(~(vabs(velocity) < 1e-9f), velocity));
    }
    return 0;
}

/* Returns the greatest speed, or NaN. It must run as one pass. */
static double find_fastest(const itl_pass *pass)
{
    const itl_melt *m = pass->melt;
    vec fastest = {0}, check = {0};
    ITL_EACH_VECTOR(i, pass)
    for (int axis = 0; axis < 3; axis++) {
        const vec speed = vabs(load(m->velocity[axis] + i));
        fastest = vmax(speed, fastest);
        check += 0 * speed;
    }
    float most = 0;
    for (int lane = 0; lane < LANES; lane++)
        most = ITL_MAX(most, fastest[lane]);
    return most + vsum(check);
}

const itl_flow_kernels VARIANT(itl_flow_kernels) = {
    advect,  open_faces, diffuse, assemble, start,        multiply,
    descend, turn,       correct, extend,   extend_again, find_fastest};
