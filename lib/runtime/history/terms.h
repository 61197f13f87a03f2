/* The rise in temperature at one time, as a sum of Gaussians that are centred on the surface. */
#ifndef ITL_RUNTIME_HISTORY_TERMS_H
#define ITL_RUNTIME_HISTORY_TERMS_H

#include "runtime/history/history.h"

typedef struct itl_term_kernels itl_term_kernels;

/* With (dx, dy) from its centre (x, y), a term adds
 * weight exp(-xx dx^2 - xy dx dy - yy dy^2 - zz depth^2). Centres are from `origin`, which is near
 * the beam so that floats resolve them. The count is a multiple of ITL_TERM_LANES. */
typedef struct {
    const itl_term_kernels *kernels;
    double time, origin[2];
    int32_t count, capacity;
    float *weight, *x, *y, *xx, *xy, *yy, *zz;
} itl_terms;

typedef struct {
    double rise;
    double gradient[3]; /* along x, y and depth */
    double laplacian;
    double sharpness; /* the sum of each term times its zz, which gives their mean width */
} itl_heat_sample;

struct itl_term_kernels {
    /* Replaces the terms by the history's puffs, at the terms' time and origin. */
    void (*from_puffs)(const itl_heat_history *history, itl_terms *terms);
    itl_heat_sample (*sample)(const itl_terms *terms, const double place[2], double depth);
};

/* With room for a history of this many puffs, and for this many nodes of quadrature. */
isitl_status itl_terms_init(itl_terms *terms, int32_t puffs, int32_t nodes, itl_arena *arena,
                            isitl_error *error);

/* Which heat a sum has, and where it will be sampled. */
typedef struct {
    double time;
    double until; /* it leaves out recent heat from after this, which is at most `time` */
    const double *near;
    const itl_segment *later; /* these follow the history's own */
    size_t later_count;
} itl_terms_request;

/* Fails if the quadrature needs more nodes than there is room for. */
isitl_status itl_terms_build(itl_terms *terms, const itl_heat_history *history,
                             const itl_terms_request *request, isitl_error *error);

static inline itl_heat_sample itl_terms_sample(const itl_terms *terms, const double place[2],
                                               double depth)
{
    return terms->kernels->sample(terms, place, depth);
}

/* A view of the terms from one up to another, both multiples of ITL_TERM_LANES. */
static inline itl_terms itl_terms_between(itl_terms terms, int32_t first, int32_t end)
{
    float **arrays[] = {&terms.weight, &terms.x,  &terms.y, &terms.xx,
                        &terms.xy,     &terms.yy, &terms.zz};
    for (size_t i = 0; i < ITL_LENGTH(arrays); i++)
        *arrays[i] += first;
    terms.count = end - first;
    return terms;
}

/* A unit of energy in a Gaussian of unit variances peaks at this over the heat capacity. It is
 * doubled because the surface reflects. */
#define ITL_GAUSSIAN_PEAK 0.12698727186848194

#endif
