#include "field/measure/measure.h"

#include "field/parts/part.h"
#include "field/points/outline.h"

enum {
    ALONG_X = 1,
    ALONG_Y = 2,
    ALONG_Z = 4
};

static double cell_along(const itl_block *block, int axis)
{
    if (axis == 2)
        return block->cell[2];
    return fabs(block->cosine) * block->cell[axis] + fabs(block->sine) * block->cell[1 - axis];
}

/* A compass search for the hottest point near `point`, moving along the `free` axes only. */
static double compass_search(const itl_block *block, int free, double point[3])
{
    double best = itl_block_sample(block, point), step = 0.5;
    for (int round = 0; round < 60 && step > 0.01; round++) {
        const double before = best;
        for (int move = 0; move < 6; move++) {
            const int axis = move / 2;
            if (!(free >> axis & 1))
                continue;
            double trial[3] = {point[0], point[1], point[2]};
            trial[axis] += (move % 2 ? step : -step) * cell_along(block, axis);
            trial[2] = fmin(trial[2], block->ceiling);
            const double value = itl_block_sample(block, trial);
            if (value > best) {
                best = value;
                memcpy(point, trial, sizeof trial);
            }
        }
        step *= best > before ? 1.2 : 0.4;
    }
    return best;
}

/* Beyond the block the interpolant keeps the value at its face, which says nothing of the pool. */
static bool is_hot(const itl_block *block, const double point[3], double log_level)
{
    return itl_block_holds(block, point, 1e-3) && itl_block_sample(block, point) >= log_level;
}

/* The farthest reach of a level along one axis, from a seed inside it. At the extreme, the
 * isotherm touches a plane across the axis at that plane's hottest point, so the search alternates
 * between the hottest point of a plane and the crossing beyond it. */
static double farthest_crossing(const itl_block *block, double log_level, int axis, int sign,
                                int free, const double seed[3])
{
    double point[3] = {seed[0], seed[1], seed[2]}, step = sign * cell_along(block, axis);
    for (int round = 0; round < 3; round++) {
        compass_search(block, free, point);
        const double inside = point[axis];
        double near = 0, far = 1;
        /* The crossing lies within the cell beyond the last hot node, which may be a long one. */
        for (int cells = 1; !block->metal && cells < 64; cells++) {
            point[axis] = inside + cells * step;
            if (!is_hot(block, point, log_level))
                break;
            near = far++;
        }
        for (int halving = 0; halving < 16; halving++) {
            const double middle = (near + far) / 2;
            point[axis] = inside + middle * step;
            *(is_hot(block, point, log_level) ? &near : &far) = middle;
        }
        point[axis] = inside + near * step;
        /* Gas has the temperature of the nearest metal, so it may be hot for many cells. Where
         * there is gas, the search therefore stops within one cell. */
        if (block->metal)
            step *= fmax(1 - near, 0.1);
    }
    return point[axis];
}

/* The points that lie farthest along each direction so far. */
typedef struct {
    double at[3][2][3];
    double values[3][2];
} extremes;

static void update_extremes(extremes *found, const double point[3], double value)
{
    for (int axis = 0; axis < 3; axis++)
        for (int side = 0; side < 2; side++) {
            const double gain = (side ? 1 : -1) * (point[axis] - found->at[axis][side][axis]);
            if (gain > 1e-12 || (gain > -1e-12 && value > found->values[axis][side]) ||
                found->values[axis][side] == 0) {
                memcpy(found->at[axis][side], point, 3 * sizeof(double));
                found->values[axis][side] = value;
            }
        }
}

/* For any heading, a row's extreme points are at the two ends of its hot part. Its hottest node
 * breaks ties. `k` is -1 for the surface plane. */
static void update_extremes_from_row(const itl_measurement *measurement, double log_level,
                                     int32_t j, int32_t k, extremes *found)
{
    const itl_block *block = measurement->block;
    const size_t start = itl_block_index(block, 0, j, ITL_MAX(k, 0));
    const float *row = (k < 0 ? measurement->surface : block->log_temperature) + start;
    const int32_t hottest = measurement->hottest_in_row[(size_t)(k + 1) * block->counts[1] + j];
    if (hottest < 0 || row[hottest] < log_level)
        return;
    int32_t nodes[3] = {0, block->counts[0] - 1, hottest};
    for (int n = 0; n < 3; n++) {
        while (row[nodes[n]] < log_level || (k >= 0 && itl_block_is_gas(block, start + nodes[n])))
            nodes[n] += n ? -1 : 1;
        double point[3];
        itl_block_node(block, nodes[n], j, ITL_MAX(k, 0), point);
        point[2] = k < 0 ? 0 : fmin(point[2], block->ceiling);
        update_extremes(found, point, row[nodes[n]]);
    }
}

static double surface_width(const itl_measurement *measurement, double log_level)
{
    extremes found = {0};
    double centre[3] = {measurement->peak_at[0], measurement->peak_at[1], 0};
    const double value = itl_block_sample(measurement->block, centre);
    if (value >= log_level)
        update_extremes(&found, centre, value);
    for (int32_t j = 0; j < measurement->block->counts[1]; j++)
        update_extremes_from_row(measurement, log_level, j, -1, &found);
    if (found.values[1][0] == 0)
        return 0;
    return farthest_crossing(measurement->block, log_level, 1, 1, ALONG_X, found.at[1][1]) -
           farthest_crossing(measurement->block, log_level, 1, -1, ALONG_X, found.at[1][0]);
}

itl_extent itl_measure_extent(const itl_measurement *measurement, double level)
{
    const itl_block *block = measurement->block;
    itl_extent extent = {0};
    if (level >= measurement->peak)
        return extent;
    for (int32_t i = 0; block->part && i < block->part->level_count; i++)
        extent = block->part->levels[i] == level ? block->part->extents[i] : extent;
    if (block->part)
        return extent;
    const double log_level = log(level);
    extremes found = {0};
    update_extremes(&found, measurement->peak_at, log(measurement->peak));
    for (int32_t k = 0; k < block->counts[2]; k++)
        for (int32_t j = 0; j < block->counts[1]; j++)
            update_extremes_from_row(measurement, log_level, j, k, &found);
    for (int axis = 0; axis < 3; axis++) {
        const int free = (ALONG_X | ALONG_Y | ALONG_Z) & ~(1 << axis);
        extent.low[axis] = farthest_crossing(block, log_level, axis, -1, free, found.at[axis][0]);
        extent.high[axis] = farthest_crossing(block, log_level, axis, 1, free, found.at[axis][1]);
    }
    const double *top = found.at[2][1];
    extent.high[2] = fmin(extent.high[2], itl_block_height(block, top[0], top[1]));
    extent.width = surface_width(measurement, log_level);
    return extent;
}

static int32_t hottest_of(const itl_block *block, const float *row, const float *metal)
{
    int32_t hottest = -1;
    for (int32_t i = 0; i < block->counts[0]; i++)
        if ((!metal || metal[i] >= 0.5f) && (hottest < 0 || row[i] > row[hottest]))
            hottest = i;
    return hottest;
}

isitl_status itl_measure_field(const isitl_field *field, const double *levels, int32_t count,
                               itl_block *block, itl_measurement *measurement, itl_arena *arena,
                               isitl_error *error)
{
    ITL_TRY(itl_block_build(field, levels, count, block, arena, error));
    const int32_t *counts = block->counts;
    *measurement = (itl_measurement){.block = block};
    if (block->part) {
        measurement->peak = block->part->peak;
        memcpy(measurement->peak_at, block->part->peak_at, sizeof measurement->peak_at);
        return ISITL_OK;
    }
    ITL_NEW(measurement->surface, (size_t)counts[0] * counts[1], arena, error);
    ITL_NEW(measurement->hottest_in_row, (size_t)counts[1] * (counts[2] + 1), arena, error);
    int32_t *hottest = measurement->hottest_in_row;
    for (int32_t j = 0; j < counts[1]; j++) {
        float *row = measurement->surface + itl_block_index(block, 0, j, 0);
        for (int32_t i = 0; i < counts[0]; i++) {
            double point[3];
            itl_block_node(block, i, j, 0, point);
            point[2] = 0;
            row[i] = (float)itl_block_sample(block, point);
        }
        *hottest++ = hottest_of(block, row, NULL);
    }
    float best = 0;
    for (int32_t k = 0; k < counts[2]; k++)
        for (int32_t j = 0; j < counts[1]; j++, hottest++) {
            const size_t start = itl_block_index(block, 0, j, k);
            const float *row = block->log_temperature + start;
            *hottest = hottest_of(block, row, block->metal ? block->metal + start : NULL);
            if (*hottest >= 0 && row[*hottest] > best) {
                best = row[*hottest];
                itl_block_node(block, *hottest, j, k, measurement->peak_at);
            }
        }
    /* The cubic overshoots beside gas, so there the peak is that of the nodes. */
    measurement->peak = exp(
        block->metal ? best
                     : compass_search(block, ALONG_X | ALONG_Y | ALONG_Z, measurement->peak_at));
    return ISITL_OK;
}

isitl_status itl_keyhole_depth(const itl_block *block, double *depth, itl_arena *arena,
                               isitl_error *error)
{
    *depth = block->part ? block->part->keyhole_depth : 0;
    if (!block->metal)
        return ISITL_OK;
    const size_t layer = (size_t)block->counts[0] * block->counts[1];
    bool *open;
    ITL_TRY(itl_block_flood(block, true, &open, arena, error));
    for (size_t node = layer; node < itl_grid_size(block->counts); node++)
        if (open[node] && !itl_block_is_gas(block, node - layer)) {
            const double *z = block->axes[2] + node / layer, below = block->metal[node - layer];
            *depth = fmax(*depth,
                          -z[-1] - (z[0] - z[-1]) * (below - 0.5) / (below - block->metal[node]));
        }
    return ISITL_OK;
}

typedef struct {
    const double *levels;
    int32_t count;
    itl_extent *extents;
    double keyhole_depth, peak;
    double surface_height;
    const char *surface; /* how the surface was found, in words; NULL for a part */
    bool has_others;
} field_sizes;

static isitl_status measure(const isitl_field *field, field_sizes *m, itl_arena *arena,
                            isitl_error *error)
{
    itl_outline outline;
    itl_block block;
    itl_measurement measurement;
    bool is_outline;
    ITL_NEW(m->extents, m->count, arena, error);
    ITL_TRY(itl_outline_find(field, m->levels[0], &outline, &is_outline, error));
    ITL_TRY(is_outline ? ISITL_OK
                       : itl_measure_field(field, m->levels, m->count, &block, &measurement, arena,
                                           error));
    for (int32_t level = 0; level < m->count; level++)
        m->extents[level] = is_outline ? itl_outline_extent(&outline, m->levels[level])
                                       : itl_measure_extent(&measurement, m->levels[level]);
    m->peak = is_outline ? outline.peak : measurement.peak;
    m->keyhole_depth = NAN;
    m->surface_height = is_outline ? outline.origin[2] : block.origin[2];
    m->surface = is_outline ? outline.surface : block.surface;
    m->has_others = is_outline ? outline.has_others : block.other_regions;
    return is_outline ? ISITL_OK : itl_keyhole_depth(&block, &m->keyhole_depth, arena, error);
}

static isitl_status measure_collectively(const isitl_field *field, field_sizes *m, itl_arena *arena,
                                         isitl_error *error)
{
    ITL_TRY(itl_levels_check(m->levels, m->count, error));
    ITL_TRY_IN(itl_field_agree(field, measure(field, m, arena, error), error), error, "%s",
               field->name);
    return ISITL_OK;
}

static void note_measurement(const isitl_field *field, const field_sizes *m)
{
    const isitl_context *context = field->arena.context;
    if (field->file.is_read && !field->file.is_plane)
        itl_note(context, ISITL_NOTE_READING, "the surface is at %g um: %s",
                 round(m->surface_height * (field->points_down ? -1e8 : 1e8)) / 100 + 0,
                 m->surface);
    if (m->has_others)
        itl_note(
            context, ISITL_NOTE_WARNING,
            "%s has separate hot regions, such as spatter or another pool: only %s is measured",
            field->name, field->placement.has_beam ? "the one at the beam" : "the largest");
}

isitl_status isitl_field_measure(const isitl_field *field, const double *levels, int32_t count,
                                 double *sizes, double *keyhole_depth, double *peak,
                                 isitl_error *error)
{
    ITL_REQUIRE(field && levels && count > 0 && sizes, error);
    itl_arena arena = itl_arena_on(field->arena.context);
    field_sizes m = {levels, count};
    const isitl_status status = measure_collectively(field, &m, &arena, error);
    for (int32_t level = 0; status == ISITL_OK && level < count; level++) {
        itl_extent_sizes(&m.extents[level], sizes + 3 * (size_t)level);
        if (field->file.is_plane)
            sizes[3 * (size_t)level + ISITL_DEPTH] = m.keyhole_depth = NAN;
    }
    if (status == ISITL_OK)
        note_measurement(field, &m);
    if (status == ISITL_OK && peak)
        *peak = m.peak;
    if (status == ISITL_OK && keyhole_depth)
        *keyhole_depth = m.keyhole_depth;
    return itl_arena_end(&arena, status);
}

isitl_status isitl_field_extent(const isitl_field *field, double level, double low[3],
                                double high[3], isitl_error *error)
{
    ITL_REQUIRE(field && low && high, error);
    ITL_TRY(itl_require_whole(field, error));
    itl_arena arena = itl_arena_on(field->arena.context);
    field_sizes m = {&level, 1};
    const isitl_status status = measure_collectively(field, &m, &arena, error);
    for (int axis = 0; status == ISITL_OK && axis < 3; axis++) {
        low[axis] = m.extents->low[axis];
        high[axis] = m.extents->high[axis];
    }
    return itl_arena_end(&arena, status);
}
