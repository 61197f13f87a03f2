/* The parts of one step, each as passes of the kernels over lists of blocks. */
#include "physics/fluid/kernels/kernels.h"
#include "runtime/backend/backend.h"

enum {
    MAX_ITERATIONS = 5000,
    LEAST_SHARED_BLOCKS = 128 /* for fewer, threads cost more than they save */
};

/* The step's shares of a cell's crossing time, and of the shortest capillary wave's time scale. */
static const double courant = 0.7, capillary_share = 0.4;

/* The divergence that the pressure may leave, as a share of a cell's volume in one step. */
static const double tolerance = 2.5e-3;

static const double largest_courant = 0.95; /* past which transport takes smaller steps */

ITL_VARIANT_TABLE(itl_transport_kernels, transport_kernels);
ITL_VARIANT_TABLE(itl_shape_kernels, shape_kernels);
ITL_VARIANT_TABLE(itl_exchange_kernels, exchange_kernels);
ITL_VARIANT_TABLE(itl_flow_kernels, flow_kernels);

#define KERNEL(m, table, name) ((table)[itl_variant((m)->arena.context)]->name)

typedef struct {
    itl_pass whole;
    itl_pass_kernel kernel;
    struct {
        _Alignas(64) itl_pass_result result;
    } parts[ITL_TEAM_PARTS];
} shared_pass;

static void run_part(void *user, int32_t part)
{
    shared_pass *shared = user;
    itl_pass pass = shared->whole;
    const size_t count = pass.end - pass.first;
    pass.end = pass.first + itl_share(count, ITL_TEAM_PARTS, part + 1);
    pass.first += itl_share(count, ITL_TEAM_PARTS, part);
    shared->parts[part].result = shared->kernel(&pass);
}

/* The parts do not depend on the number of threads, and so neither does the result. */
static itl_pass_result run_pass(const itl_melt *m, itl_blocks blocks, itl_pass_kernel kernel,
                                itl_pass_arguments given)
{
    const itl_pass whole = {m, blocks.items, blocks.items + blocks.count, given};
    if (blocks.count < LEAST_SHARED_BLOCKS)
        return kernel(&whole);
    shared_pass shared = {whole, kernel};
    itl_team_for(m->team, run_part, &shared);
    itl_pass_result total = {0};
    for (int32_t part = 0; part < ITL_TEAM_PARTS; part++) {
        const itl_pass_result *result = &shared.parts[part].result;
        for (size_t i = 0; i < ITL_LENGTH(total.sums); i++)
            total.sums[i] += result->sums[i];
        total.largest = ITL_MAX(total.largest, result->largest);
    }
    return total;
}

/* Above 1.5 times the speed limit, the step may be up to 1.8 times the Courant limit, and transport
 * then divides it. */
double itl_melt_flow_limit(const itl_melt *m)
{
    const itl_melt_properties *p = &m->metal->given.melt;
    const double h = m->cell, density = m->metal->density;
    const double capillary = capillary_share * sqrt(density * h * h * h / p->tension),
                 viscous = density * h * h / (10 * p->viscosity);
    /* In a longer step, the recoil could carry melt from rest across a whole cell. */
    const double recoil = h * sqrt(density / (m->strongest_recoil + 1));
    return fmin(fmin(fmin(capillary, viscous), recoil),
                courant * h / itl_clamp(1.5 * ITL_SPEED_LIMIT, m->fastest / 1.8, m->fastest));
}

double itl_melt_conduction_limit(const itl_melt *m)
{
    return itl_square(m->cell) / (6.5 * m->metal->diffusivity);
}

void itl_melt_find_surface(itl_melt *m, double dt)
{
    itl_melt_settle(m);
    itl_melt_activate(m);
    /* Volume defects from cells that do not flow are spread over the melt, a tenth in each step. */
    const itl_pass_arguments given = {
        (float)dt, .defect_share = (float)(0.1 * m->loose_defect / (m->molten + 100))};
    const itl_pass_result found =
        run_pass(m, m->active, KERNEL(m, shape_kernels, find_shape), given);
    m->molten = found.sums[0];
    m->loose_defect -= found.sums[1];
}

void itl_melt_exchange(itl_melt *m, itl_irradiation beam, double dt)
{
    const itl_pass_arguments given = {(float)dt, .beam = beam};
    const itl_pass_result balance =
        run_pass(m, m->surface, KERNEL(m, exchange_kernels, balance), given);
    m->absorbed += balance.sums[0];
    m->lost.enthalpy += balance.sums[1];
    m->lost.volume += balance.sums[2];
    itl_melt_find_vapour_forces(m);
    run_pass(m, m->surface, KERNEL(m, exchange_kernels, apply_balance), given);
}

/* By conjugate gradients, from the last step's pressure. What they leave unsolved becomes a volume
 * defect, which the next steps restore. */
static isitl_status solve_pressure(itl_melt *m, double dt, isitl_error *error)
{
    const itl_flow_kernels *kernels = flow_kernels[itl_variant(m->arena.context)];
    const double speed = fmin(tolerance * m->cell / dt, 3 * tolerance * m->fastest + 1e-7),
                 enough = itl_square(speed) * (m->molten + 1) / 6;
    itl_pass_arguments given = {(float)dt};
    run_pass(m, m->wet, kernels->assemble, given);
    double alpha = 1, last_norm = INFINITY;
    for (int32_t iteration = 0; iteration < MAX_ITERATIONS; iteration++, m->iterations++) {
        const itl_pass_result dots = run_pass(m, m->wet, kernels->apply_laplacian, given);
        const double norm = dots.sums[0], beta = norm / last_norm;
        if (norm <= enough)
            return ISITL_OK;
        if (!isfinite(norm))
            break;
        alpha = norm / (dots.sums[1] - beta * norm / alpha);
        given.alpha = (float)alpha;
        given.beta = (float)beta;
        run_pass(m, m->wet, kernels->update_pressure, given);
        last_norm = norm;
    }
    return ITL_FAIL(error, ISITL_ERROR_DATA, "the pressure solver did not converge");
}

isitl_status itl_melt_accelerate(itl_melt *m, double dt, isitl_error *error)
{
    const itl_flow_kernels *kernels = flow_kernels[itl_variant(m->arena.context)];
    const itl_pass_arguments given = {(float)dt};
    run_pass(m, m->active, kernels->predict, given);
    ITL_TRY(solve_pressure(m, dt, error));
    const itl_pass_result speeds = run_pass(m, m->active, kernels->project, given);
    run_pass(m, m->surface, kernels->extend, given);
    run_pass(m, m->surface, kernels->extend_again, given);
    m->fastest = speeds.largest + (float)speeds.sums[0];
    return isfinite(m->fastest)
               ? ISITL_OK
               : ITL_FAIL(error, ISITL_ERROR_DATA, "the melt's velocity is not a number");
}

/* One axis at a time, in an order that alternates. The step was chosen before the projection, which
 * now and then makes a jet that is too fast for it. */
void itl_melt_transport(itl_melt *m, double dt)
{
    const int parts = (int)fmax(ceil(m->fastest * dt / (largest_courant * m->cell)), 1);
    for (int part = 0; part < parts; part++, m->steps++) {
        if (part)
            itl_melt_activate(m);
        for (int sweep = 0; sweep < 3; sweep++) {
            const itl_pass_arguments given = {(float)(dt / parts), sweep,
                                              m->steps % 2 ? sweep : 2 - sweep};
            run_pass(m, m->active, KERNEL(m, transport_kernels, find_fluxes), given);
            run_pass(m, m->active, KERNEL(m, transport_kernels, apply_fluxes), given);
        }
    }
}

void itl_melt_conduct(itl_melt *m, double dt)
{
    const itl_pass_arguments given = {(float)dt};
    run_pass(m, m->all, KERNEL(m, transport_kernels, find_potential), given);
    run_pass(m, m->all, KERNEL(m, transport_kernels, conduct), given);
}
