/* Connected-component labelling of run-length encoded rows, by union-find. */
#include "field/grid/components.h"

enum {
    MAX_CELLS = 256, /* along one side of the grid that samples are binned on */
    BINS = 1024      /* in which their coordinates are counted */
};

static int32_t find_root(itl_run *runs, int32_t run)
{
    while (runs[run].component != run)
        run = runs[run].component = runs[runs[run].component].component;
    return run;
}

/* Joins the runs of one row to those of an earlier row. Each row is a range of runs. */
static void union_rows(itl_components *found, const int32_t row[2], const int32_t earlier[2])
{
    itl_run *runs = found->runs;
    for (int32_t a = row[0], b = earlier[0]; a < row[1] && b < earlier[1];) {
        if (runs[a].first <= runs[b].last + 1 && runs[b].first <= runs[a].last + 1) {
            const int32_t one = find_root(runs, a), other = find_root(runs, b);
            runs[ITL_MAX(one, other)].component = ITL_MIN(one, other);
            found->count -= one != other;
        }
        if (runs[a].last < runs[b].last)
            a++;
        else
            b++;
    }
}

static isitl_status add_row(const itl_grid *grid, const itl_array *values, double threshold,
                            itl_run row, itl_components *found, itl_arena *arena,
                            isitl_error *error)
{
    const itl_array own = *values;
    for (int32_t i = row.first; i <= row.last; i++) {
        while (i < row.last && itl_array_at(&own, i, row.j, row.k) < threshold)
            i++;
        const int32_t first = i;
        while (i <= row.last && itl_array_at(&own, i, row.j, row.k) >= threshold &&
               !itl_is_gas(grid, i, row.j, row.k))
            i++;
        if (i == first)
            continue;
        ITL_GROW(found->runs, found->run_count, found->capacity, arena, error);
        found->runs[found->run_count] = (itl_run){first, i - 1, row.j, row.k, found->run_count};
        found->run_count++;
        found->count++;
    }
    return ISITL_OK;
}

isitl_status itl_components_find(const itl_grid *grid, const itl_array *values, double threshold,
                                 const int32_t first[3], const int32_t last[3],
                                 itl_components *found, itl_arena *arena, isitl_error *error)
{
    const size_t rows = (size_t)last[1] - first[1] + 1;
    int32_t *starts;
    *found = (itl_components){0};
    ITL_NEW(starts, rows * (last[2] - first[2] + 1) + 1, arena, error);
    int32_t *row = starts;
    for (int32_t k = first[2]; k <= last[2]; k++)
        for (int32_t j = first[1]; j <= last[1]; j++, row++) {
            ITL_TRY(add_row(grid, values, threshold, (itl_run){first[0], last[0], j, k}, found,
                            arena, error));
            row[1] = found->run_count;
            if (j > first[1])
                union_rows(found, row, row - 1);
            for (int step = -(j > first[1]); k > first[2] && step <= (j < last[1]); step++)
                union_rows(found, row, row - rows + step);
        }
    for (int32_t run = 0; run < found->run_count; run++)
        found->runs[run].component = find_root(found->runs, run);
    itl_release(arena, starts);
    return ISITL_OK;
}

/* The length of an axis that some consecutive nodes stand for. */
static double span_of(const itl_grid *grid, int axis, int32_t first, int32_t last)
{
    const double *at = grid->axes[axis];
    return (at[ITL_MIN(last + 1, grid->counts[axis] - 1)] + at[last] - at[first] -
            at[ITL_MAX(first - 1, 0)]) /
           2;
}

typedef struct {
    double volume, distance; /* from the beam's axis */
    bool in_plate;
} summary;

static void include_run(const itl_grid *grid, const itl_placement *placement, double surface,
                        const itl_run *run, summary *s)
{
    const double *x = grid->axes[0], *beam = placement->beam;
    const double distance = placement->has_beam
                                ? hypot(beam[0] - itl_clamp(beam[0], x[run->first], x[run->last]),
                                        beam[1] - grid->axes[1][run->j])
                                : 0;
    s->distance = s->volume > 0 ? fmin(s->distance, distance) : distance;
    s->volume += span_of(grid, 0, run->first, run->last) * span_of(grid, 1, run->j, run->j) *
                 span_of(grid, 2, run->k, run->k);
    s->in_plate |= grid->axes[2][ITL_MAX(run->k - 1, 0)] <= surface;
}

/* The score weighs volume against distance from the beam. A new track's small pool then outranks
 * the last track's large one, and a molten speck under the beam does not outrank the pool just
 * behind it. */
isitl_status itl_components_choose(const itl_components *found, const itl_grid *grid,
                                   const itl_placement *placement, double surface, int32_t *run,
                                   itl_arena *arena, isitl_error *error)
{
    summary *summaries;
    double largest = 0, best = 0;
    ITL_NEW(summaries, found->run_count, arena, error);
    for (int32_t i = 0; i < found->run_count; i++) {
        summary *s = &summaries[found->runs[i].component];
        include_run(grid, placement, surface, &found->runs[i], s);
        largest = fmax(largest, s->volume);
    }
    *run = 0;
    for (int32_t i = 0; i < found->run_count; i++) {
        const summary *s = &summaries[i];
        const double score = s->volume / pow(1 + 8 * s->distance / cbrt(largest), 4);
        if (s->in_plate != summaries[*run].in_plate ? s->in_plate : score > best) {
            best = score;
            *run = i;
        }
    }
    itl_release(arena, summaries);
    return ISITL_OK;
}

static void find_range(const itl_sample *samples, size_t count, int axis, double range[2])
{
    range[0] = INFINITY, range[1] = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        range[0] = ITL_MIN(range[0], samples[i].at[axis]);
        range[1] = ITL_MAX(range[1], samples[i].at[axis]);
    }
}

/* The largest spacing between the planes of a mesh, in bins. A gap counts as mesh spacing if, on
 * one side of it, a thin plane of points is followed by a similar gap or by the end. That leaves
 * out the gap around a droplet. */
static int mesh_spacing(const bool occupied[BINS])
{
    int starts[BINS + 1], ends[BINS + 1], count = 0, largest = 0;
    for (int bin = 0; bin < BINS; bin++) {
        if (occupied[bin] && (!bin || !occupied[bin - 1]))
            starts[count++] = bin;
        if (occupied[bin] && count)
            ends[count - 1] = bin;
    }
    for (int i = 0; i + 1 < count; i++) {
        const int step = starts[i + 1] - ends[i];
        const bool before = ends[i] - starts[i] < 2 && (!i || 3 * (starts[i] - ends[i - 1]) > step),
                   after = ends[i + 1] - starts[i + 1] < 2 &&
                           (i + 2 == count || 3 * (starts[i + 2] - ends[i + 1]) > step);
        largest = before || after ? ITL_MAX(largest, step) : largest;
    }
    return largest;
}

void itl_samples_cell(const itl_sample *samples, size_t count, double cell[3])
{
    double volume = 1;
    for (int axis = 0; axis < 3; axis++) {
        bool occupied[BINS] = {false};
        double range[2];
        find_range(samples, count, axis, range);
        const double bin = (range[1] - range[0]) / (BINS - 1);
        for (size_t i = 0; i < count; i++)
            occupied[(int)itl_clamp((samples[i].at[axis] - range[0]) / bin, 0, BINS - 1)] = true;
        cell[axis] = 1.01 * bin * (mesh_spacing(occupied) + 2);
        volume *= range[1] - range[0];
    }
    /* A pool fills about half of its box. */
    for (int axis = 0; axis < 3; axis++)
        cell[axis] = fmax(cell[axis], 1.5 * cbrt(volume / 2 / (double)count));
}

/* An even grid around the samples, with a node on the lowest of them. */
static isitl_status lay_out(const itl_sample *samples, size_t count, const double cell[3],
                            itl_grid *grid, itl_arena *arena, isitl_error *error)
{
    for (int axis = 0; axis < 3; axis++) {
        double range[2];
        find_range(samples, count, axis, range);
        const double low = range[0], high = range[1];
        const double step = fmax(fmax(cell[axis], (high - low) / MAX_CELLS), 1e-9);
        grid->counts[axis] = (int32_t)itl_clamp((high - low) / step, 0, MAX_CELLS) + 2;
        ITL_NEW(grid->axes[axis], grid->counts[axis], arena, error);
        for (int32_t i = 0; i < grid->counts[axis]; i++)
            grid->axes[axis][i] = low + i * step;
    }
    return ISITL_OK;
}

static size_t nearest_node(const itl_grid *grid, const double point[3])
{
    size_t node = 0;
    for (int axis = 2; axis >= 0; axis--) {
        const double *at = grid->axes[axis];
        node = node * grid->counts[axis] +
               (size_t)itl_clamp((point[axis] - at[0]) / (at[1] - at[0]) + 0.5, 0,
                                 grid->counts[axis] - 1);
    }
    return node;
}

/* Empties the cells of the components that are not the pool's. `occupied` counts their samples. */
static isitl_status clear_others(const itl_components *found, int32_t pool, const int32_t counts[3],
                                 float *occupied, itl_arena *arena, isitl_error *error)
{
    struct {
        double samples, cells;
    } *sums;
    const itl_run *end = found->runs + found->run_count;
    ITL_NEW(sums, found->run_count, arena, error);
    for (const itl_run *run = found->runs; run < end; run++)
        for (int32_t i = run->first; i <= run->last; i++) {
            sums[run->component].samples += occupied[itl_grid_index(counts, i, run->j, run->k)];
            sums[run->component].cells++;
        }
    const double sparse = fmin(0.5 * sums[pool].samples / sums[pool].cells, 1.4);
    for (const itl_run *run = found->runs; run < end; run++)
        if (run->component != pool &&
            sums[run->component].samples >= sparse * sums[run->component].cells)
            memset(occupied + itl_grid_index(counts, run->first, run->j, run->k), 0,
                   (run->last - run->first + 1) * sizeof *occupied);
    return ISITL_OK;
}

isitl_status itl_samples_keep_pool(itl_sample *samples, size_t *count, const double cell[3],
                                   const itl_placement *placement, itl_arena *arena,
                                   isitl_error *error)
{
    itl_grid grid = {0};
    float *occupied;
    if (!*count)
        return ISITL_OK;
    ITL_TRY(lay_out(samples, *count, cell, &grid, arena, error));
    const int32_t *counts = grid.counts;
    ITL_NEW(occupied, itl_grid_size(counts), arena, error);
    for (size_t i = 0; i < *count; i++)
        occupied[nearest_node(&grid, samples[i].at)]++;
    const itl_array values = itl_dense_array(occupied, counts);
    itl_components found;
    int32_t pool;
    ITL_TRY(itl_components_find(&grid, &values, 1, (int32_t[3]){0},
                                (int32_t[]){counts[0] - 1, counts[1] - 1, counts[2] - 1}, &found,
                                arena, error));
    ITL_TRY(itl_components_choose(&found, &grid, placement,
                                  placement->has_surface ? placement->surface : INFINITY, &pool,
                                  arena, error));
    ITL_TRY(clear_others(&found, pool, counts, occupied, arena, error));
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++)
        if (occupied[nearest_node(&grid, samples[i].at)] > 0)
            samples[kept++] = samples[i];
    *count = kept;
    return ISITL_OK;
}
