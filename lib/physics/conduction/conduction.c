#include "physics/conduction/conduction.h"

#include "runtime/backend/backend.h"

ITL_VARIANT_TABLE(itl_conduction_kernels, conduction_kernels);

enum {
    NODES_PER_PANEL = 4,
    WIDEST_VECTOR = 16,
    MAX_PANELS = 4096,
    ROWS_AT_ONCE = 48,
};

/* Panels are in the root of time, which removes a surface source's singularity at zero. Each is at
 * most 1.6 times the last, and short enough for the Gaussian to move 1.5 deviations. */
static double panel_end(const itl_heat_source *s, double start)
{
    const double finest =
        s->radial_deviation / (s->profile ? 16 : 1); /* a shape may have an edge */
    const double width = sqrt(itl_square(finest) + 2 * s->diffusivity * start * start);
    const double first =
        (s->profile ? 0.01 : 0.02) * s->radial_deviation / sqrt(2 * s->diffusivity);
    const double moved = sqrt(start * start + 1.5 * width / s->speed);
    return fmin(fmin(start > 0 ? 1.6 * start : first, moved), sqrt(s->time));
}

/* Heat older than this is more than six deviations behind the rear. */
static bool is_spent(const itl_heat_source *s, double rear, double root_time)
{
    const double time = root_time * root_time;
    const double width = sqrt(itl_square(s->radial_deviation) + 2 * s->diffusivity * time);
    const double reach = s->profile ? 4 * s->radial_deviation * s->profile->reach : 0;
    return root_time >= sqrt(s->time) || s->speed * time + fmin(rear, 0) > 6 * width + reach;
}

static void add_panel(const itl_heat_source *s, double start, double end, itl_quadrature *rule)
{
    static const double places[] = {0.0694318442029737, 0.3300094782075719, 0.6699905217924281,
                                    0.9305681557970263};
    static const double shares[] = {0.1739274225687269, 0.3260725774312731, 0.3260725774312731,
                                    0.1739274225687269};
    for (int i = 0; i < NODES_PER_PANEL; i++, rule->count++) {
        const double root = start + (end - start) * places[i], time = root * root;
        const double radial =
            (s->profile ? 0 : itl_square(s->radial_deviation)) + 2 * s->diffusivity * time;
        const double vertical = itl_square(s->vertical_deviation) + 2 * s->diffusivity * time;
        const double heat = 2 * s->absorbed_power * 2 * root * (end - start) * shares[i];
        rule->weights[rule->count] =
            (float)(heat / s->heat_capacity / (pow(2 * ITL_PI, 1.5) * radial * sqrt(vertical)));
        rule->lags[rule->count] = (float)(s->speed * time);
        rule->radial[rule->count] = (float)(0.5 / radial);
        rule->vertical[rule->count] = (float)(0.5 / vertical);
    }
}

isitl_status itl_quadrature_build(const itl_heat_source *source, double rear, itl_quadrature *rule,
                                  itl_arena *arena, isitl_error *error)
{
    int32_t panels = 0;
    double start = 0;
    for (; !is_spent(source, rear, start) && panels <= MAX_PANELS; panels++)
        start = panel_end(source, start);
    if (panels > MAX_PANELS)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "%g m behind the beam is too far to integrate",
                        -rear);
    const size_t count = itl_round_up((size_t)panels * NODES_PER_PANEL, WIDEST_VECTOR);
    *rule = (itl_quadrature){.preheat = (float)source->preheat};
    ITL_NEW(rule->weights, 4 * count, arena, error);
    rule->lags = rule->weights + count;
    rule->radial = rule->lags + count;
    rule->vertical = rule->radial + count;
    for (start = 0; panels > 0; panels--) {
        const double end = panel_end(source, start);
        add_panel(source, start, end, rule);
        start = end;
    }
    const int32_t terms = rule->count;
    rule->count = (int32_t)count;
    return source->profile ? itl_tabulate_terms(source, terms, rule, arena, error) : ISITL_OK;
}

/* On a grid each term is a product of three factors, so the sum over terms is a matrix product:
 * (y and z factors)[row][term] times (x factors)[term][x]. */
typedef struct {
    isitl_backend backend;
    const int32_t *counts;
    int32_t terms, parts;
    float *factors[3], *preheat, *rows, *temperatures;
} grid_job;

static void conduct_rows(void *argument, int32_t part)
{
    const grid_job *job = argument;
    const size_t terms = job->terms, total = (size_t)job->counts[1] * job->counts[2];
    const size_t end = itl_share(total, job->parts, part + 1);
    float *rows = job->rows + (size_t)part * ROWS_AT_ONCE * terms;
    for (size_t first = itl_share(total, job->parts, part); first < end; first += ROWS_AT_ONCE) {
        const size_t count = ITL_MIN(end - first, ROWS_AT_ONCE);
        for (size_t row = first; row < first + count; row++)
            job->backend.multiply(terms, job->factors[1] + row % job->counts[1] * terms,
                                  job->factors[2] + row / job->counts[1] * terms,
                                  rows + (row - first) * terms);
        job->backend.matmul(&(isitl_matmul){.m = (int32_t)count,
                                            .n = job->counts[0],
                                            .k = job->terms,
                                            .a = rows,
                                            .b = job->factors[0],
                                            .c = job->temperatures + first * job->counts[0],
                                            .epilogue.bias = job->preheat});
    }
}

/* Cut off early enough that a product of three is never a denormal. */
static float gaussian(float steepness, double distance)
{
    const float exponent = steepness * (float)(distance * distance);
    return exponent < 22 ? expf(-exponent) : 0;
}

/* A shaped term is no product along x and y, so each row along x is one matrix product over the
 * layers: (z factors)[layer][term] times (surface values)[term][x]. */
static isitl_status conduct_shaped_grid(const itl_quadrature *rule, const itl_grid *grid,
                                        float *temperatures, itl_arena *arena, isitl_error *error)
{
    const size_t terms = rule->count, across = grid->counts[0], layers = grid->counts[2];
    const isitl_backend backend = itl_backend_resolve(arena->context);
    float *vertical, *surface, *rises;
    ITL_NEW(vertical, layers * terms, arena, error);
    ITL_NEW(surface, terms * across, arena, error);
    ITL_NEW(rises, layers * across, arena, error);
    for (size_t i = 0; i < layers * terms; i++)
        vertical[i] = gaussian(rule->vertical[i % terms], grid->axes[2][i / terms]);
    for (size_t j = 0; j < (size_t)grid->counts[1]; j++) {
        for (size_t q = 0; q < terms; q++)
            for (size_t i = 0; i < across; i++)
                surface[q * across + i] = itl_shaped_term(rule, (int32_t)q, (float)grid->axes[0][i],
                                                          (float)grid->axes[1][j]);
        backend.matmul(&(isitl_matmul){.m = (int32_t)layers,
                                       .n = (int32_t)across,
                                       .k = (int32_t)terms,
                                       .a = vertical,
                                       .b = surface,
                                       .c = rises});
        for (size_t k = 0; k < layers; k++)
            for (size_t i = 0; i < across; i++)
                temperatures[(k * grid->counts[1] + j) * across + i] =
                    rule->preheat + rises[k * across + i];
    }
    return ISITL_OK;
}

isitl_status itl_conduct_on_grid(const itl_heat_source *source, const itl_grid *grid,
                                 float *temperatures, itl_arena *arena, isitl_error *error)
{
    itl_quadrature rule;
    ITL_TRY(itl_quadrature_build(source, grid->axes[0][0], &rule, arena, error));
    if (rule.tables)
        return conduct_shaped_grid(&rule, grid, temperatures, arena, error);
    const size_t terms = rule.count, across = grid->counts[0];
    grid_job job = {itl_backend_resolve(arena->context), grid->counts, rule.count,
                    arena->context->threads, .temperatures = temperatures};
    for (int axis = 0; axis < 3; axis++)
        ITL_NEW(job.factors[axis], terms * grid->counts[axis], arena, error);
    ITL_NEW(job.preheat, across, arena, error);
    ITL_NEW(job.rows, (size_t)job.parts * ROWS_AT_ONCE * terms, arena, error);
    for (size_t i = 0; i < across; i++)
        job.preheat[i] = rule.preheat;
    for (size_t q = 0; q < terms; q++) {
        for (size_t i = 0; i < across; i++)
            job.factors[0][q * across + i] =
                rule.weights[q] * gaussian(rule.radial[q], grid->axes[0][i] + rule.lags[q]);
        for (int axis = 1; axis < 3; axis++)
            for (size_t i = 0; i < (size_t)grid->counts[axis]; i++)
                job.factors[axis][i * terms + q] =
                    gaussian((axis == 1 ? rule.radial : rule.vertical)[q], grid->axes[axis][i]);
    }
    itl_parallel_for(arena->context, job.parts, conduct_rows, &job);
    return ISITL_OK;
}

typedef struct {
    const itl_conduction_kernels *kernels;
    itl_quadrature rule;
    const double *points;
    double *temperatures;
    size_t count;
    int32_t parts;
} point_job;

static void shaped_at_points(const itl_quadrature *rule, const double *points, size_t count,
                             double *temperatures)
{
    for (size_t i = 0; i < count; i++, points += 3) {
        temperatures[i] = rule->preheat;
        for (int32_t q = 0; q < rule->count; q++)
            temperatures[i] += itl_shaped_term(rule, q, (float)points[0], (float)points[1]) *
                               gaussian(rule->vertical[q], points[2]);
    }
}

static void conduct_points(void *argument, int32_t part)
{
    const point_job *job = argument;
    const size_t first = itl_share(job->count, job->parts, part);
    (job->rule.tables ? shaped_at_points : job->kernels->at_points)(
        &job->rule, job->points + 3 * first, itl_share(job->count, job->parts, part + 1) - first,
        job->temperatures + first);
}

isitl_status itl_conduct_at_points(const itl_heat_source *source, const double *points,
                                   size_t count, double *temperatures, itl_arena *arena,
                                   isitl_error *error)
{
    double rear = 0;
    for (size_t i = 0; i < count; i++)
        rear = ITL_MIN(rear, points[3 * i]);
    point_job job = {conduction_kernels[itl_variant(arena->context)], .points = points,
                     .temperatures = temperatures, .count = count,
                     .parts = count < 1024 ? 1 : arena->context->threads};
    ITL_TRY(itl_quadrature_build(source, rear, &job.rule, arena, error));
    itl_parallel_for(arena->context, job.parts, conduct_points, &job);
    return ISITL_OK;
}
