#include "field/points/outline.h"

#include "field/grid/components.h"
#include "field/points/scattered.h"

typedef struct {
    double low[3], high[3];
} box;

static const box empty = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static void include(box *b, const double point[3])
{
    for (int axis = 0; axis < 3; axis++) {
        b->low[axis] = ITL_MIN(b->low[axis], point[axis]);
        b->high[axis] = ITL_MAX(b->high[axis], point[axis]);
    }
}

/* Gives the point in pool coordinates, and returns its temperature, which is 0 for gas and beyond
 * the pool. */
static double point_of(const itl_outline *o, int32_t index, const double turn[2], double point[3])
{
    double at[3];
    itl_field_position(o->field, index, 0, 0, at);
    const double x = at[0] - o->origin[0], y = at[1] - o->origin[1];
    point[0] = turn[0] * x + turn[1] * y;
    point[1] = turn[0] * y - turn[1] * x;
    point[2] = at[2] - o->origin[2];
    for (int axis = 0; o->has_others && axis < 3; axis++)
        if (at[axis] < o->kept[0][axis] || at[axis] > o->kept[1][axis])
            return 0;
    const itl_grid *values = &o->field->grid;
    return itl_is_gas(values, index, 0, 0) ? 0 : itl_array_at(&values->temperature, index, 0, 0);
}

/* Points that were saved on an isotherm have rounded temperatures, so the level has a tolerance. */
static box box_of(const itl_outline *o, double level, double ceiling, const double turn[2])
{
    box b = empty;
    for (int32_t i = 0; i < o->field->grid.counts[0]; i++) {
        double point[3];
        if (point_of(o, i, turn, point) >= level - 0.5 && point[2] <= ceiling)
            include(&b, point);
    }
    return b;
}

/* A rectangular extract of a field has points in all four lower corners of its bounding box, and a
 * rounded pool has not. */
static bool fills_its_box(const itl_outline *o, const box *all)
{
    int corners = 0;
    for (int32_t i = 0; i < o->field->grid.counts[0] && corners != 15; i++) {
        double point[3], share[3];
        point_of(o, i, (double[]){1, 0}, point);
        for (int axis = 0; axis < 3; axis++)
            share[axis] = (point[axis] - all->low[axis]) / (all->high[axis] - all->low[axis]);
        if (share[2] < 0.2 && fabs(share[0] - 0.5) > 0.3 && fabs(share[1] - 0.5) > 0.3)
            corners |= 1 << ((share[0] > 0.5) + 2 * (share[1] > 0.5));
    }
    return corners == 15;
}

static isitl_status survey(itl_outline *o, box *all, double *coldest, double hottest[3],
                           isitl_error *error)
{
    const isitl_field *field = o->field;
    *all = empty;
    *coldest = INFINITY;
    for (int32_t i = 0; i < field->grid.counts[0]; i++) {
        double at[3], temperature;
        ITL_TRY(itl_point_read(field, i, at, &temperature, error));
        include(all, at);
        if (itl_is_gas(&field->grid, i, 0, 0))
            continue;
        *coldest = ITL_MIN(*coldest, temperature);
        if (temperature > o->peak) {
            o->peak = temperature;
            memcpy(hottest, at, sizeof at);
        }
    }
    /* A pool fills about half of its box. */
    o->spacing = cbrt((all->high[0] - all->low[0]) * (all->high[1] - all->low[1]) *
                      (all->high[2] - all->low[2]) / 2 / field->grid.counts[0]);
    return ISITL_OK;
}

/* A half model is cut where the pool is longest and deepest, so a side that is nearly as long and
 * as deep as the whole is its symmetry plane. The hottest point can be a cell or two away from
 * it. */
static void find_mirror(itl_outline *o, const double turn[2])
{
    const box whole = box_of(o, 1, INFINITY, turn);
    box sides[2] = {empty, empty};
    const double near = 0.1 * (whole.high[1] - whole.low[1]);
    for (int32_t i = 0; i < o->field->grid.counts[0]; i++) {
        double point[3];
        if (point_of(o, i, turn, point) > 0 &&
            ITL_MIN(point[1] - whole.low[1], whole.high[1] - point[1]) <= near)
            include(&sides[point[1] - whole.low[1] > near], point);
    }
    double areas[2];
    for (int side = 0; side < 2; side++)
        areas[side] = (sides[side].high[0] - sides[side].low[0]) *
                      (sides[side].high[2] - sides[side].low[2]) /
                      ((whole.high[0] - whole.low[0]) * (whole.high[2] - whole.low[2]));
    const int side = areas[1] > areas[0];
    if (!(areas[side] > 0.85 && areas[!side] < 0.85))
        return;
    /* Cell centres stop half a cell short of the plane, which is under the beam or else at zero. */
    const double edge = side ? whole.high[1] : whole.low[1];
    const double plane =
        o->field->placement.has_beam ? 0 : turn[1] * o->origin[0] - turn[0] * o->origin[1];
    o->mirror = fabs(plane - edge) < o->spacing ? plane : edge;
}

/* Finds the box around the points of the pool itself, and the hottest of them. */
static isitl_status find_pool(itl_outline *o, double level, box *pool, double hottest[3],
                              itl_arena *arena, isitl_error *error)
{
    itl_sample *samples;
    size_t all = 0;
    ITL_NEW(samples, o->field->grid.counts[0], arena, error);
    for (int32_t i = 0; i < o->field->grid.counts[0]; i++) {
        samples[all].temperature = point_of(o, i, (double[]){1, 0}, samples[all].at);
        all += samples[all].temperature >= level - 0.5;
    }
    double cell[3];
    size_t count = all;
    itl_samples_cell(samples, count, cell);
    ITL_TRY(itl_samples_keep_pool(samples, &count, cell, &o->field->placement, arena, error));
    if (count == all)
        return ISITL_OK;
    *pool = empty;
    o->peak = 0;
    for (size_t i = 0; i < count; i++) {
        include(pool, samples[i].at);
        if (samples[i].temperature > o->peak) {
            o->peak = samples[i].temperature;
            memcpy(hottest, samples[i].at, sizeof samples[i].at);
        }
    }
    memcpy(o->kept, pool, sizeof o->kept);
    o->has_others = true;
    return ISITL_OK;
}

isitl_status itl_outline_find(const isitl_field *field, double level, itl_outline *o,
                              bool *is_outline, isitl_error *error)
{
    const bool surface = field->point_kind == ISITL_ISOSURFACES;
    *o = (itl_outline){field, .mirror = NAN};
    *is_outline = false;
    if (itl_field_is_grid(field) || field->share.reduce || !field->grid.temperature.data ||
        field->point_kind == ISITL_PARTICLES)
        return ISITL_OK;
    box all;
    double coldest, hottest[3] = {0};
    ITL_TRY(survey(o, &all, &coldest, hottest, error));
    if (!surface &&
        (!(coldest > 0.7 * level && o->spacing > 0) ||
         box_of(o, level, INFINITY, (double[]){1, 0}).low[2] > all.low[2] + o->spacing ||
         fills_its_box(o, &all)))
        return ISITL_OK;
    /* The coldest point lies a little inside the isotherm at which the points were cut. */
    const double slack = fmax(0.005 * level, 8 * (o->peak - coldest) / field->grid.counts[0]);
    if (coldest > level + (surface ? 0.5 : fmin(slack, 0.03 * level)))
        return ITL_FAIL(error, ISITL_ERROR_CLIPPED,
                        "its points cover only what is at %.0f K or hotter, so the %g K isotherm "
                        "is beyond them: export a larger region, or measure at that level",
                        coldest, level);
    itl_arena arena = itl_arena_on(field->arena.context);
    ITL_TRY(itl_arena_end(&arena, find_pool(o, level, &all, hottest, &arena, error)));
    const itl_placement *p = &field->placement;
    for (int axis = 0; axis < 2; axis++)
        o->origin[axis] = p->has_beam ? p->beam[axis] : hottest[axis];
    o->origin[2] = p->has_surface ? p->surface : all.high[2];
    o->surface = p->has_surface && !p->surface_is_top ? "as the file or the user gives it"
                                                      : "the top of the data";
    find_mirror(o, (double[]){cos(p->heading), sin(p->heading)});
    *is_outline = true;
    return ISITL_OK;
}

static void unfold(const itl_outline *o, box *b)
{
    const double low = b->low[1];
    b->low[1] = fmin(low, 2 * o->mirror - b->high[1]);
    b->high[1] = fmax(b->high[1], 2 * o->mirror - low);
}

itl_extent itl_outline_extent(const itl_outline *o, double level)
{
    const double turn[2] = {cos(o->field->placement.heading), sin(o->field->placement.heading)};
    box whole = box_of(o, level, INFINITY, turn), below = box_of(o, level, 0.05 * o->spacing, turn);
    itl_extent extent = {0};
    if (whole.low[0] > whole.high[0])
        return extent;
    unfold(o, &whole);
    memcpy(extent.low, whole.low, sizeof extent.low);
    memcpy(extent.high, whole.high, sizeof extent.high);
    if (below.low[1] <= below.high[1]) {
        unfold(o, &below);
        extent.width = below.high[1] - below.low[1];
    }
    return extent;
}

enum {
    NODES = 64 /* along each side of the lattice that the points are spread on */
};

typedef struct {
    double low[3], cell;
    double (*sums)[2]; /* of weights, and of weighted temperatures */
} lattice;

/* Adds a temperature to the corners of the point's cell, or with 0 gathers their sums. */
static void scatter_or_gather(const lattice *l, const double point[3], double temperature,
                              double gathered[2])
{
    for (int corner = 0; corner < 8; corner++) {
        size_t node = 0;
        double weight = 1;
        for (int axis = 0; axis < 3; axis++) {
            const double place =
                             itl_clamp((point[axis] - l->low[axis]) / l->cell, 0, NODES - 1.001),
                         share = place - floor(place);
            node = node * NODES + (size_t)place + (corner >> axis & 1);
            weight *= corner >> axis & 1 ? share : 1 - share;
        }
        l->sums[node][0] += temperature > 0 ? weight : 0;
        l->sums[node][1] += weight * temperature;
        gathered[0] += weight * l->sums[node][0];
        gathered[1] += weight * l->sums[node][1];
    }
}

isitl_status itl_outline_sample(const itl_outline *o, const double *points, int64_t count,
                                double *temperatures, itl_arena *arena, isitl_error *error)
{
    const double turn[2] = {cos(o->field->placement.heading), sin(o->field->placement.heading)};
    box all = box_of(o, 1, INFINITY, turn);
    unfold(o, &all);
    lattice l = {.cell = fmax(1.5 * o->spacing, 1e-9)};
    for (int axis = 0; axis < 3; axis++)
        l.cell = fmax(l.cell, (all.high[axis] - all.low[axis]) / (NODES - 5));
    for (int axis = 0; axis < 3; axis++)
        l.low[axis] = all.low[axis] - 2 * l.cell;
    ITL_NEW(l.sums, (size_t)NODES * NODES * NODES, arena, error);
    for (int32_t i = 0; i < o->field->grid.counts[0]; i++) {
        double point[3];
        const double temperature = point_of(o, i, turn, point);
        scatter_or_gather(&l, point, temperature, (double[2]){0});
        if (!isnan(point[1] = 2 * o->mirror - point[1]))
            scatter_or_gather(&l, point, temperature, (double[2]){0});
    }
    for (int64_t i = 0; i < count; i++) {
        double gathered[2] = {0};
        scatter_or_gather(&l, points + 3 * i, 0, gathered);
        temperatures[i] =
            gathered[0] > 0.05 * pow(l.cell / o->spacing, 2) ? gathered[1] / gathered[0] : NAN;
    }
    return ISITL_OK;
}

int32_t isitl_field_is_outline(const isitl_field *field, double level)
{
    itl_outline outline;
    bool is_outline;
    return field && !itl_outline_find(field, level, &outline, &is_outline, NULL) && is_outline;
}
