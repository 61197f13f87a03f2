/* A simulation's parameters, and the domain that holds its pool. */
#include "core/units.h"
#include "pool/pool.h"
#include "sim/conduction.h"
#include "sim/material.h"

#include <isitl/simulation.h>

enum {
    PARAMETERS = ISITL_HEAT_CAPACITY + 1,
    MAX_NODES = 1 << 28,
    PROBE_SIDE = 33, /* nodes of the coarse grid that finds the domain */
};

struct isitl_simulation {
    itl_arena arena;
    itl_properties material;
    double values[PARAMETERS]; /* NaN where not set */
};

static const struct {
    const char *name;
    double low, high;
} limits[PARAMETERS] = {
    {"power", 1e-3, 1e5},        {"speed", 1e-5, 30},       {"spot", 1e-6, 0.02},
    {"absorptivity", 1e-3, 1},   {"source depth", 0, 0.02}, {"preheat", 250, 2500},
    {"time", 1e-9, INFINITY},    {"cell", 1e-8, 0.01},      {"conductivity", 0.01, 1e4},
    {"heat capacity", 1e4, 1e9},
};

isitl_status isitl_simulation_create(const isitl_context *context, const isitl_material *material,
                                     isitl_simulation **simulation, isitl_error *error)
{
    ITL_REQUIRE(simulation, error);
    *simulation = NULL;
    ITL_REQUIRE(context && material, error);
    isitl_simulation *made = *simulation = itl_handle_create(context, sizeof *made);
    if (!made)
        return ITL_OUT_OF_MEMORY(error);
    made->material = material->properties;
    for (int i = 0; i < PARAMETERS; i++)
        made->values[i] = NAN;
    made->values[ISITL_SOURCE_DEPTH] = 0;
    made->values[ISITL_PREHEAT] = 300;
    made->values[ISITL_TIME] = INFINITY;
    return ISITL_OK;
}

void isitl_simulation_destroy(isitl_simulation *simulation)
{
    if (simulation)
        itl_arena_free(&simulation->arena);
}

isitl_status isitl_simulation_set(isitl_simulation *simulation, isitl_parameter parameter,
                                  double value, isitl_error *error)
{
    ITL_REQUIRE(simulation && (unsigned)parameter < PARAMETERS, error);
    const char *name = limits[parameter].name;
    if (!(value >= limits[parameter].low && value <= limits[parameter].high)) {
        ITL_TRY(isitl_setting_check(name, value, error));
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "%s %g cannot be right: in SI units it must be from %g to %g", name, value,
                        limits[parameter].low, limits[parameter].high);
    }
    if (parameter == ISITL_PREHEAT && value > 0.95 * simulation->material.alloy.solidus)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "a preheat of %g K is too near the solidus, %g K",
                        value, simulation->material.alloy.solidus);
    simulation->values[parameter] = value;
    return ISITL_OK;
}

static double heat_capacity(const isitl_simulation *s)
{
    const itl_properties *m = &s->material;
    const double set = s->values[ISITL_HEAT_CAPACITY];
    return isnan(set) ? itl_curve_mean(&m->density, &m->specific_heat, s->values[ISITL_PREHEAT],
                                       m->alloy.solidus)
                      : set;
}

/* A deeper depression traps more light. The fit is that of Ye et al. 2019, which the second paper
 * gives as its Eq. 6 and 7. */
static double scaled_absorptivity(const isitl_simulation *s)
{
    const double flat = s->material.absorptivity, *v = s->values;
    const double to_melt = heat_capacity(s) * (s->material.alloy.liquidus - v[ISITL_PREHEAT]);
    const double dose =
        flat * v[ISITL_POWER] / (ITL_PI * to_melt * v[ISITL_SPEED] * itl_square(v[ISITL_SPOT] / 2));
    return isnan(dose) ? NAN : fmax(flat, 0.70 * (1 - exp(-0.66 * dose)));
}

double isitl_simulation_get(const isitl_simulation *simulation, isitl_parameter parameter)
{
    if (!simulation || (unsigned)parameter >= PARAMETERS)
        return NAN;
    const itl_properties *material = &simulation->material;
    const double *values = simulation->values;
    if (!isnan(values[parameter]))
        return values[parameter];
    if (parameter == ISITL_CONDUCTIVITY)
        return itl_curve_mean(&material->conductivity, NULL, values[ISITL_PREHEAT],
                              material->alloy.solidus);
    if (parameter == ISITL_HEAT_CAPACITY)
        return heat_capacity(simulation);
    return parameter == ISITL_ABSORPTIVITY ? scaled_absorptivity(simulation) : NAN;
}

static isitl_status source_of(const isitl_simulation *s, itl_source *source, isitl_error *error)
{
    for (int required = ISITL_POWER; required <= ISITL_SPOT; required++)
        if (isnan(s->values[required]))
            return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "the simulation's %s is not set",
                            limits[required].name);
    *source = (itl_source){
        .absorbed_power = s->values[ISITL_POWER] * isitl_simulation_get(s, ISITL_ABSORPTIVITY),
        .speed = s->values[ISITL_SPEED],
        .radial_deviation = s->values[ISITL_SPOT] / 4,
        .vertical_deviation = s->values[ISITL_SOURCE_DEPTH] / 2,
        .diffusivity = isitl_simulation_get(s, ISITL_CONDUCTIVITY) / heat_capacity(s),
        .heat_capacity = heat_capacity(s),
        .preheat = s->values[ISITL_PREHEAT],
        .time = s->values[ISITL_TIME]};
    return ISITL_OK;
}

/* How far the domain reaches behind, ahead, to each side and down. */
enum {
    REAR,
    FRONT,
    SIDE,
    DOWN,
    WAYS
};

/* Solves on a coarse grid within `reach`. `needed` receives how far the field is then above the
 * threshold, with one coarse cell to spare; the peak only ever rises. */
static isitl_status probe(const itl_source *source, double solidus, const double reach[WAYS],
                          double *peak, double needed[WAYS], itl_arena *arena, isitl_error *error)
{
    double axes[3][PROBE_SIDE];
    const double from[3] = {-reach[REAR], 0, 0}, to[3] = {reach[FRONT], reach[SIDE], reach[DOWN]};
    for (int i = 0; i < 3 * PROBE_SIDE; i++)
        axes[i / PROBE_SIDE][i % PROBE_SIDE] =
            from[i / PROBE_SIDE] +
            (to[i / PROBE_SIDE] - from[i / PROBE_SIDE]) * (i % PROBE_SIDE) / (PROBE_SIDE - 1);
    const itl_grid grid = {{PROBE_SIDE, PROBE_SIDE, PROBE_SIDE}, {axes[0], axes[1], axes[2]}};
    const size_t size = itl_grid_size(grid.counts);
    float *values;
    ITL_NEW(values, size, arena, error);
    ITL_TRY(itl_conduct_on_grid(source, &grid, values, arena, error));
    for (size_t i = 0; i < PROBE_SIDE; i++)
        *peak = fmax(*peak, values[i]);
    const double threshold =
        source->preheat + fmin(0.6 * (solidus - source->preheat), 0.45 * (*peak - source->preheat));
    memset(needed, 0, WAYS * sizeof(double));
    for (size_t i = 0; i < size; i++) {
        if (values[i] < threshold)
            continue;
        const double x = axes[0][i % PROBE_SIDE], step = axes[0][1] - axes[0][0];
        needed[REAR] = ITL_MAX(needed[REAR], step - x);
        needed[FRONT] = ITL_MAX(needed[FRONT], x + step);
        needed[SIDE] = ITL_MAX(needed[SIDE], axes[1][i / PROBE_SIDE % PROBE_SIDE] + axes[1][1]);
        needed[DOWN] = ITL_MAX(needed[DOWN], axes[2][i / PROBE_SIDE / PROBE_SIDE] + axes[2][1]);
    }
    return ISITL_OK;
}

static isitl_status find_domain(const itl_source *source, double solidus, double needed[WAYS],
                                itl_arena *arena, isitl_error *error)
{
    const double start = 4 * source->radial_deviation;
    double reach[WAYS] = {start, start, start, start}, peak = 0;
    for (bool grown = true; grown;) {
        ITL_TRY(probe(source, solidus, reach, &peak, needed, arena, error));
        grown = false;
        for (int way = 0; way < WAYS; way++)
            if (needed[way] > 1.001 * reach[way]) {
                reach[way] *= way == REAR ? 3 : 2;
                grown = true;
            }
        if (reach[REAR] > 1)
            return ITL_FAIL(error, ISITL_ERROR_DATA,
                            "the pool is over 100 mm long: check the units of power and speed");
    }
    return ISITL_OK;
}

static isitl_status run(const isitl_simulation *s, isitl_field *field, itl_arena *arena,
                        isitl_error *error)
{
    itl_source source;
    double reach[WAYS];
    ITL_TRY(source_of(s, &source, error));
    ITL_TRY(find_domain(&source, s->material.alloy.solidus, reach, arena, error));
    const double finest =
        fmax(s->values[ISITL_SPOT] / 16, cbrt(reach[REAR] * reach[SIDE] * reach[DOWN] / 4e5));
    const double cell = isnan(s->values[ISITL_CELL]) ? finest : s->values[ISITL_CELL];
    for (int way = 0; way < WAYS; way++)
        reach[way] = fmax(ceil(reach[way] / cell) + 2, 3);
    const double counts[3] = {reach[REAR] + reach[FRONT] + 1, 2 * reach[SIDE] + 1, reach[DOWN] + 1};
    if (counts[0] * counts[1] * counts[2] > MAX_NODES)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "%g m cells make %.3g nodes, and the limit is 2^28: use larger cells", cell,
                        counts[0] * counts[1] * counts[2]);
    ITL_TRY(isitl_field_set_grid(
        field, (int64_t[]){(int64_t)counts[0], (int64_t)counts[1], (int64_t)counts[2]},
        (double[]){-reach[REAR], -reach[SIDE], -reach[DOWN]}, (double[]){1, 1, 1}, ISITL_NODES,
        error));
    /* Scaling whole numbers keeps the beam's planes at exactly zero. */
    for (int axis = 0; axis < 3; axis++)
        for (int32_t i = 0; i < field->grid.counts[axis]; i++)
            field->grid.axes[axis][i] *= cell;
    float *temperatures;
    ITL_NEW(temperatures, itl_grid_size(field->grid.counts), &field->arena, error);
    field->grid.temperature = itl_dense_array(temperatures, field->grid.counts);
    field->placement = (itl_placement){.has_beam = true, .has_surface = true};
    field->alloy = s->material.alloy;
    isitl_field_set_name(field, "the simulation");
    return itl_conduct_on_grid(&source, &field->grid, temperatures, arena, error);
}

isitl_status isitl_simulation_run(const isitl_simulation *simulation, isitl_field **field,
                                  isitl_error *error)
{
    ITL_REQUIRE(field, error);
    *field = NULL;
    ITL_REQUIRE(simulation, error);
    itl_arena arena = itl_arena_on(simulation->arena.context);
    isitl_field *made = itl_handle_create(arena.context, sizeof *made);
    ITL_HAND_OVER(made, itl_arena_end(&arena, run(simulation, made, &arena, error)), field, error);
}

isitl_status isitl_simulation_temperature(const isitl_simulation *simulation, const double *points,
                                          int64_t count, double *temperatures, isitl_error *error)
{
    ITL_REQUIRE(simulation && temperatures, error);
    ITL_TRY(itl_points_check(points, count, error));
    itl_source source;
    ITL_TRY(source_of(simulation, &source, error));
    itl_arena arena = itl_arena_on(simulation->arena.context);
    return itl_arena_end(
        &arena, itl_conduct_at_points(&source, points, (size_t)count, temperatures, &arena, error));
}
