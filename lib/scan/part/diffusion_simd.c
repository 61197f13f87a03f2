/* The seven-point stencil of conduction, a vector of cells at a time. */
#include "runtime/backend/simd/vector.h"
#include "scan/part/diffusion.h"

INLINE vec stepped(const itl_stencil *s, float dt, const float *now, size_t at)
{
    const float *own = now + at, *x = s->links[0] + at, *y = s->links[1] + at,
                *z = s->links[2] + at;
    const size_t row = s->strides[1], plane = s->strides[2];
    const vec rise = load(own);
    const vec along_x = load(x) * (load(own + 1) - rise) + load(x - 1) * (load(own - 1) - rise);
    const vec along_y =
        load(y) * (load(own + row) - rise) + load(y - row) * (load(own - row) - rise);
    const vec along_z =
        load(z) * (load(own - plane) - rise) + load(z + plane) * (load(own + plane) - rise);
    return rise + dt * load(s->inverse_capacities + at) * (along_x + along_y + along_z);
}

static void step(const itl_stencil *stencil, float dt, const float *now, float *next)
{
    const itl_stencil s = *stencil;
    for (size_t at = 0; at < s.size; at += LANES)
        store(next + at, stepped(&s, dt, now, at));
}

static void recur(const itl_stencil *stencil, float dt, const float *now, float *other,
                  float weight, float *sum)
{
    const itl_stencil s = *stencil;
    for (size_t at = 0; at < s.size; at += LANES) {
        const vec term = 2 * stepped(&s, dt, now, at) - load(other + at);
        store(other + at, term);
        store(sum + at, load(sum + at) + weight * term);
    }
}

const itl_diffusion_kernels VARIANT(itl_diffusion_kernels) = {step, recur};
