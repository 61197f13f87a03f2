#include "field/measure/heading.h"

#include "field/grid/components.h"

enum {
    SAMPLES = 1 << 16,  /* the first subsample of a larger grid */
    ENOUGH_MOLTEN = 300 /* samples, below which the subsample is refined */
};

/* Every node whose indices are multiples of `step`, or every point. */
typedef struct {
    const isitl_field *field;
    int32_t step;
    itl_arena *arena;
    double peak, coldest, low[3], high[3];
    itl_sample *samples;
    size_t count, capacity;
} subsample;

static itl_sample sample_at(const isitl_field *field, const int32_t node[3])
{
    const itl_grid *grid = &field->grid;
    itl_sample sample = {.temperature = itl_array_at(&grid->temperature, node[0], node[1], node[2]),
                         .area = 1};
    itl_field_position(field, node[0], node[1], node[2], sample.at);
    for (int axis = 0; itl_field_is_grid(field) && axis < 2; axis++) {
        const double *after = grid->axes[axis] + ITL_MAX(node[axis], 1);
        sample.area *= after[0] - after[-1];
    }
    return sample;
}

/* Finds the range of the metal's temperatures, and keeps the samples above the level. */
static isitl_status gather(subsample *v, double level, isitl_error *error)
{
    const itl_grid *grid = &v->field->grid;
    v->count = 0;
    for (int32_t k = grid->counts[2] - 1; k >= 0; k -= v->step)
        for (int32_t j = 0; j < grid->counts[1]; j += v->step)
            for (int32_t i = 0; i < grid->counts[0]; i += v->step) {
                const double temperature = itl_array_at(&grid->temperature, i, j, k);
                if (!(temperature > 0 && temperature < 1e6) || itl_is_gas(grid, i, j, k))
                    continue;
                v->peak = ITL_MAX(v->peak, temperature);
                v->coldest = ITL_MIN(v->coldest, temperature);
                if (temperature <= level)
                    continue;
                ITL_GROW(v->samples, v->count, v->capacity, v->arena, error);
                v->samples[v->count++] = sample_at(v->field, (int32_t[]){i, j, k});
            }
    return ISITL_OK;
}

static void include(double low[3], double high[3], const double at[3])
{
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = ITL_MIN(low[axis], at[axis]);
        high[axis] = ITL_MAX(high[axis], at[axis]);
    }
}

static void find_bounds(subsample *v)
{
    const int32_t *counts = v->field->grid.counts;
    double at[3];
    itl_field_position(v->field, 0, 0, 0, v->low);
    memcpy(v->high, v->low, sizeof v->high);
    for (int32_t i = itl_field_is_grid(v->field) ? counts[0] - 1 : 0; i < counts[0]; i++) {
        itl_field_position(v->field, i, counts[1] - 1, counts[2] - 1, at);
        include(v->low, v->high, at);
    }
}

/* The largest step between neighbouring samples. */
static void find_cell(const subsample *v, double cell[3])
{
    if (!itl_field_is_grid(v->field)) {
        itl_samples_cell(v->samples, v->count, cell);
        return;
    }
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < v->count; i++)
        include(low, high, v->samples[i].at);
    for (int axis = 0; axis < 3; axis++) {
        const double *at = v->field->grid.axes[axis];
        cell[axis] = 0;
        for (int32_t i = 1; i < v->field->grid.counts[axis]; i++)
            if (at[i] >= low[axis] && at[i - 1] <= high[axis])
                cell[axis] = fmax(cell[axis], v->step * (at[i] - at[i - 1]));
    }
}

/* The hottest sample at a side of the data. */
static double hottest_at_sides(const subsample *v, const double cell[3])
{
    double hottest = 0;
    for (const itl_sample *s = v->samples; s < v->samples + v->count; s++)
        for (int axis = 0; axis < 2; axis++)
            if (ITL_MIN(s->at[axis] - v->low[axis], v->high[axis] - s->at[axis]) < 0.9 * cell[axis])
                hottest = ITL_MAX(hottest, s->temperature);
    return hottest;
}

/* The principal axes of the samples above a level. */
typedef struct {
    double angle;         /* of the long one */
    double along, across; /* variances */
    double lead;          /* of the hottest sample over the centroid, along the long axis */
    int32_t count;
} principal_axes;

static principal_axes find_principal_axes(const subsample *v, double level)
{
    const itl_sample *hottest = v->samples, *end = v->samples + v->count;
    for (const itl_sample *s = v->samples; s < end; s++)
        hottest = s->temperature > hottest->temperature ? s : hottest;
    principal_axes found = {0};
    double total = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
    for (const itl_sample *s = v->samples; s < end; s++) {
        /* Weights that fall smoothly at the level place the boundary between the nodes. */
        const double weight = s->area * itl_clamp((s->temperature - level) / (0.15 * level), 0, 1);
        const double dx = s->at[0] - hottest->at[0], dy = s->at[1] - hottest->at[1];
        found.count += weight > 0;
        total += weight, x += weight * dx, y += weight * dy;
        xx += weight * dx * dx, xy += weight * dx * dy, yy += weight * dy * dy;
    }
    x /= total, y /= total;
    xx = xx / total - x * x, xy = xy / total - x * y, yy = yy / total - y * y;
    const double spread = hypot(xx - yy, 2 * xy);
    found.along = (xx + yy + spread) / 2;
    found.across = found.along - spread;
    found.angle = atan2(2 * xy, xx - yy) / 2;
    found.lead = -x * cos(found.angle) - y * sin(found.angle);
    return found;
}

static double heading_of(const principal_axes *s, bool whole)
{
    const bool leads = s->lead * s->lead > 0.09 * s->along;
    if (!(s->count >= 20 && s->along > (leads && whole ? 1.4 : 2) * s->across && (leads || whole)))
        return 0;
    const double angle = s->angle + (!leads || s->lead > 0 ? 0 : s->angle > 0 ? -ITL_PI : ITL_PI);
    const double nearest_axis = round(angle / (ITL_PI / 2)) * ITL_PI / 2,
                 off = fabs(angle - nearest_axis);
    /* The share by which an ellipse of this shape is too wide, if measured across that axis. */
    const double widening = (s->along / s->across - 1) * itl_square(sin(off)) / 2;
    return off < (whole ? ITL_PI / 180 : ITL_PI / 9) || widening < 0.01 ? nearest_axis + 0 : angle;
}

/* Takes the molten samples, at a finer step if the pool is a small part of the grid. */
static isitl_status gather_molten(subsample *v, double *molten, isitl_error *error)
{
    for (;; v->step = (v->step + 1) / 2) {
        ITL_TRY(gather(v, INFINITY, error));
        *molten = itl_likely_solidus(v->field, v->coldest, v->peak);
        ITL_TRY(gather(v, *molten, error));
        if (v->count >= ENOUGH_MOLTEN || v->step == 1)
            return ISITL_OK;
    }
}

static isitl_status find_heading(subsample *v, double *heading, isitl_error *error)
{
    double molten, cell[3];
    ITL_TRY(gather_molten(v, &molten, error));
    const double range = v->peak - v->coldest, warm = v->coldest + fmin(0.3 * range, 1300);
    if (!(range > 0))
        return ISITL_OK;
    /* The warm region is longer than the pool and so shows the axis better, but it may also hold
     * another pool. */
    const size_t all = v->count;
    find_cell(v, cell);
    ITL_TRY(
        itl_samples_keep_pool(v->samples, &v->count, cell, &v->field->placement, v->arena, error));
    const bool alone = (double)v->count > 0.98 * (double)all;
    if (alone) {
        ITL_TRY(gather(v, warm, error));
        find_cell(v, cell);
        ITL_TRY(itl_samples_keep_pool(v->samples, &v->count, cell, &v->field->placement, v->arena,
                                      error));
    }
    /* A side that cuts the region would bias its principal axis, so use a level that closes inside
     * the data. */
    find_bounds(v);
    const double level = alone ? warm : molten, cut = hottest_at_sides(v, cell);
    const bool whole = cut < v->coldest + 0.7 * range;
    const principal_axes s = find_principal_axes(v, whole ? fmax(level, cut) : level);
    *heading = heading_of(&s, whole);
    return ISITL_OK;
}

isitl_status itl_find_heading(const isitl_field *field, double *heading, isitl_error *error)
{
    itl_arena arena = itl_arena_on(field->arena.context);
    const double size = (double)itl_grid_size(field->grid.counts);
    subsample v = {field, itl_field_is_grid(field) ? (int32_t)ceil(cbrt(size / SAMPLES)) : 1,
                   &arena, .coldest = INFINITY};
    *heading = 0;
    return itl_arena_end(&arena, find_heading(&v, heading, error));
}
