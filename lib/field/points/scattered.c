#include "field/points/scattered.h"

#include "field/grid/isolate.h"
#include "field/points/local_fit.h"
#include "field/points/nearest.h"

enum {
    MARGIN = 6,          /* cells around the hot points */
    MAX_NODES = 1 << 25, /* past which the grid is coarser than the points */
    LEAST_CLOUD = 5,
    BAND = 2, /* nodes interpolated on each side of a level: the cubic's reach */
};

typedef struct {
    double low[3], high[3];
    double coldest, peak;
    int32_t count;
} bounds;

typedef struct {
    const isitl_field *field;
    itl_arena *arena;
    itl_grid *grid;
    size_t size;
    double origin[3], cell[3];
    bool at_face[3][2]; /* the grid ends where the points do */
    itl_nearest *nearest;
    float *temperature, *metal;
} resampler;

isitl_status itl_point_read(const isitl_field *field, int32_t index, double at[3],
                            double *temperature, isitl_error *error)
{
    const itl_array *metal = &field->grid.metal;
    itl_field_position(field, index, 0, 0, at);
    *temperature = itl_array_at(&field->grid.temperature, index, 0, 0);
    if (!isfinite(at[0] + at[1] + at[2]))
        return ITL_FAIL(error, ISITL_ERROR_DATA, "point %d is at (%g, %g, %g)", index, at[0], at[1],
                        at[2]);
    return itl_check_value(*temperature, metal->data ? itl_array_at(metal, index, 0, 0) : 1, at,
                           error);
}

/* The bounds of the points. With a threshold, only metal that is at least that hot counts. */
static isitl_status find_bounds(const isitl_field *field, double threshold, bounds *box,
                                isitl_error *error)
{
    *box = (bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, INFINITY};
    for (int32_t i = 0; i < field->grid.counts[0]; i++) {
        double at[3], temperature;
        ITL_TRY(itl_point_read(field, i, at, &temperature, error));
        const bool gas = itl_is_gas(&field->grid, i, 0, 0);
        if (threshold > 0 && (gas || temperature < threshold))
            continue;
        for (int axis = 0; axis < 3; axis++) {
            box->low[axis] = ITL_MIN(box->low[axis], at[axis]);
            box->high[axis] = ITL_MAX(box->high[axis], at[axis]);
        }
        box->count++;
        if (!gas) {
            box->coldest = ITL_MIN(box->coldest, temperature);
            box->peak = ITL_MAX(box->peak, temperature);
        }
    }
    return ISITL_OK;
}

static double volume_of(const bounds *box)
{
    return (box->high[0] - box->low[0]) * (box->high[1] - box->low[1]) *
           (box->high[2] - box->low[2]);
}

static double spacing_of(const isitl_field *field, const bounds *all, const bounds *hot)
{
    /* A pool fills about half of its bounding box. */
    const double estimate = hot->count >= 64 && volume_of(hot) > 0
                                ? cbrt(volume_of(hot) / 2 / hot->count)
                                : cbrt(volume_of(all) / all->count);
    const double spacing =
        field->point_kind == ISITL_PARTICLES ? field->particle_spacing : estimate;
    return fmax(spacing, cbrt(volume_of(hot) / MAX_NODES));
}

/* The centres of cells stop short of the mesh's faces, and of a surface that lies just above. */
static void extend_to_faces(const isitl_field *field, double spacing, bounds *all)
{
    const itl_placement *p = &field->placement;
    for (int axis = 0; field->file.has_box && axis < 3; axis++) {
        all->low[axis] = fmin(all->low[axis], field->file.box[0][axis]);
        all->high[axis] = fmax(all->high[axis], field->file.box[1][axis]);
    }
    if (field->point_kind == ISITL_SAMPLES && p->has_surface && p->surface < all->high[2] + spacing)
        all->high[2] = fmax(all->high[2], p->surface);
}

/* Nodes take the metal fraction of the nearest point, so a flat surface stays in its place only if
 * it lies midway between two planes of them. Returns the top of such a grid. */
static double align_with_surface(const isitl_field *field, double low, double high, double *spacing)
{
    if (!field->grid.metal.data || field->point_kind != ISITL_SAMPLES)
        return high;
    double surface = field->placement.surface;
    if (!field->placement.has_surface) {
        surface = itl_scattered_surface(field, (low + high) / 2, (high - low) / 4);
        surface = itl_scattered_surface(field, surface, *spacing);
    }
    if (!(surface > low + 3 * *spacing && surface < high - 1.5 * *spacing))
        return high;
    *spacing = (surface - low) / (floor((surface - low) / *spacing) + 0.5);
    return low + *spacing * floor((high - low) / *spacing);
}

static isitl_status lay_out(resampler *r, const bounds *all, const bounds *hot, isitl_error *error)
{
    const double spacing = spacing_of(r->field, all, hot);
    /* Points may thin out away from the pool, and the margin must reach the next ones. */
    const double margin =
        spacing * fmax(MARGIN, ceil(2 * cbrt(volume_of(all) / all->count) / spacing));
    double nodes = 1;
    *r->grid = (itl_grid){.cell_centred = r->field->point_kind == ISITL_PARTICLES};
    for (int axis = 0; axis < 3; axis++) {
        const double low = fmax(hot->low[axis] - margin, all->low[axis]);
        double step = spacing;
        const double high = axis == 2 ? align_with_surface(r->field, low, all->high[2], &step)
                                      : fmin(hot->high[axis] + margin, all->high[axis]);
        const double count = fmax(round((high - low) / step) + 1, 4);
        if (!((nodes *= count) <= 4.0 * MAX_NODES))
            return ITL_FAIL(
                error, ISITL_ERROR_DATA,
                "the points span too many of their own spacings: crop them to the pool");
        r->grid->counts[axis] = (int32_t)count;
        r->origin[axis] = low;
        r->cell[axis] = (high - low) / (count - 1);
        r->at_face[axis][0] = low == all->low[axis];
        r->at_face[axis][1] = high == all->high[axis];
        ITL_NEW(r->grid->axes[axis], count, r->arena, error);
        for (int32_t i = 0; i < count; i++)
            r->grid->axes[axis][i] = low + i * r->cell[axis];
    }
    r->size = itl_grid_size(r->grid->counts);
    return ISITL_OK;
}

/* Makes a point a candidate for the nearest to each corner of its cell, and spreads a particle's
 * volume over those corners. */
static void deposit(const resampler *r, int32_t point, double volume)
{
    const int32_t *counts = r->grid->counts;
    double at[3], share[3];
    float from_origin[3];
    int32_t cell[3];
    itl_field_position(r->field, point, 0, 0, at);
    for (int axis = 0; axis < 3; axis++) {
        const double place = (at[axis] - r->origin[axis]) / r->cell[axis];
        if (place < -1e-3 || place > counts[axis] - 1 + 1e-3)
            return;
        cell[axis] = (int32_t)itl_clamp(place, 0, counts[axis] - 2);
        share[axis] = place - cell[axis];
        from_origin[axis] = (float)(at[axis] - r->origin[axis]);
    }
    for (int corner = 0; corner < 8; corner++) {
        size_t index = 0;
        float node[3];
        double weight = volume;
        for (int axis = 2; axis >= 0; axis--) {
            const int beyond = corner >> axis & 1;
            index = index * counts[axis] + cell[axis] + beyond;
            node[axis] = (float)((cell[axis] + beyond) * r->cell[axis]);
            weight *= beyond ? share[axis] : 1 - share[axis];
        }
        itl_nearest_offer(&r->nearest[index], node, from_origin, point, NULL);
        if (volume > 0)
            r->metal[index] += (float)weight;
    }
}

/* Calls `step` on the grid along each axis in turn, for every line of nodes along it. */
typedef void (*line_fn)(void *values, size_t first, size_t stride, int32_t count);

static void each_line(const resampler *r, line_fn step, void *values)
{
    size_t stride = 1;
    for (int axis = 0; axis < 3; stride *= r->grid->counts[axis++])
        for (size_t outer = 0; outer < r->size; outer += stride * r->grid->counts[axis])
            for (size_t inner = 0; inner < stride; inner++)
                step(values, outer + inner, stride, r->grid->counts[axis]);
}

/* Evens out the scatter in particle counts. An end node sees only half of its surroundings, so it
 * is given no less than its neighbour. */
static void smooth_line(void *values, size_t first, size_t stride, int32_t count)
{
    float *line = (float *)values + first, *end = line + (count - 1) * stride;
    line[0] = ITL_MAX(line[0], ITL_MIN(2 * line[0], line[stride]));
    end[0] = ITL_MAX(end[0], ITL_MIN(2 * end[0], *(end - stride)));
    float before = line[0];
    for (float *node = line; node <= end; node += stride) {
        const float value = *node;
        *node = (before + 2 * value + (node < end ? node[stride] : value)) / 4;
        before = value;
    }
}

static void widen_line(void *values, size_t first, size_t stride, int32_t count)
{
    uint8_t *line = (uint8_t *)values + first, before = 0;
    for (int32_t i = 0; i < count; i++, line += stride) {
        const uint8_t value = *line;
        *line = before | value | (i + 1 < count ? line[stride] : 0);
        before = value;
    }
}

static isitl_status take_nearest(resampler *r, isitl_error *error)
{
    const itl_grid *points = &r->field->grid;
    const bool particles = r->field->point_kind == ISITL_PARTICLES;
    ITL_NEW(r->nearest, r->size, r->arena, error);
    ITL_NEW(r->temperature, r->size, r->arena, error);
    const itl_array metal = points->metal;
    const bool fractions = metal.data;
    if (particles || fractions)
        ITL_NEW(r->metal, r->size, r->arena, error);
    for (size_t i = 0; i < r->size; i++)
        r->nearest[i].source = -1;
    const double volume =
        particles ? pow(r->field->particle_spacing, 3) / (r->cell[0] * r->cell[1] * r->cell[2]) : 0;
    for (int32_t i = 0; i < points->counts[0]; i++)
        if (!particles || !itl_is_gas(points, i, 0, 0))
            deposit(r, i, volume);
    itl_nearest_spread(r->grid->counts, r->grid->axes, r->origin, NULL, r->nearest);
    if (particles)
        each_line(r, smooth_line, r->metal);

    for (size_t i = 0; i < r->size; i++) {
        const int32_t source = r->nearest[i].source;
        r->temperature[i] = (float)itl_array_at(&points->temperature, source, 0, 0);
        if (particles)
            r->metal[i] = ITL_MIN(r->metal[i], 1);
        else if (fractions)
            r->metal[i] = (float)itl_array_at(&metal, source, 0, 0);
    }
    r->grid->temperature = itl_dense_array(r->temperature, r->grid->counts);
    r->grid->metal = itl_dense_array(r->metal, r->grid->counts);
    return ISITL_OK;
}

/* Marks both nodes of each edge between metal nodes that a level crosses. */
static void mark_crossings(const resampler *r, const double *levels, int32_t count, uint8_t *ranks,
                           uint8_t *band)
{
    for (size_t i = 0; i < r->size; i++)
        while (ranks[i] < ITL_MIN(count, UINT8_MAX) && r->temperature[i] >= levels[ranks[i]])
            ranks[i]++;
    size_t stride = 1;
    for (int axis = 0; axis < 3; stride *= r->grid->counts[axis++])
        for (size_t i = stride; i < r->size; i++)
            if (ranks[i] != ranks[i - stride] && i / stride % r->grid->counts[axis] &&
                (!r->metal || (r->metal[i] >= 0.5f && r->metal[i - stride] >= 0.5f)))
                band[i] = band[i - stride] = 1;
}

typedef struct {
    itl_cloud cloud;
    float *values;
    size_t point_room, value_room;
} cloud_builder;

static isitl_status append(cloud_builder *b, const double place[3], float value, itl_arena *arena,
                           isitl_error *error)
{
    const size_t count = b->cloud.count++;
    ITL_GROW(b->cloud.points, 3 * count + 2, b->point_room, arena, error);
    ITL_GROW(b->values, count, b->value_room, arena, error);
    memcpy(b->cloud.points + 3 * count, place, 3 * sizeof(double));
    b->values[count] = value;
    b->cloud.values = b->values;
    return ISITL_OK;
}

/* Adds a point, and its images in any nearby face of the data. No heat crosses the top or a
 * symmetry plane, and without the images the nodes on those faces would lie outside the hull. */
static isitl_status add_point(const resampler *r, int32_t point, cloud_builder *b,
                              isitl_error *error)
{
    double at[3], place[3], image[3];
    itl_field_position(r->field, point, 0, 0, at);
    for (int axis = 0; axis < 3; axis++) {
        place[axis] = (at[axis] - r->origin[axis]) / r->cell[axis];
        const double last = r->grid->counts[axis] - 1;
        const int side = place[axis] > last / 2;
        const double gap = side ? last - place[axis] : place[axis];
        image[axis] =
            r->at_face[axis][side] && gap > 0.01 && gap < 2 ? 2 * side * last - place[axis] : NAN;
    }
    const float value = logf((float)itl_array_at(&r->field->grid.temperature, point, 0, 0));
    for (int mirrored = 0; mirrored < 8; mirrored++) {
        for (int axis = 0; axis < 3; axis++)
            at[axis] = mirrored >> axis & 1 ? image[axis] : place[axis];
        if (!isnan(at[0] + at[1] + at[2]))
            ITL_TRY(append(b, at, value, r->arena, error));
    }
    return ISITL_OK;
}

/* The points nearest to the nodes that are within `reach` of a marked one. */
static isitl_status gather_cloud(const resampler *r, const uint8_t *marks, int reach,
                                 cloud_builder *b, isitl_error *error)
{
    uint8_t *support, *taken;
    ITL_NEW(support, r->size, r->arena, error);
    ITL_NEW(taken, r->field->grid.counts[0], r->arena, error);
    memcpy(support, marks, r->size);
    for (int i = 0; i < reach; i++)
        each_line(r, widen_line, support);
    b->cloud.count = 0;
    for (size_t i = 0; i < r->size; i++) {
        const int32_t point = r->nearest[i].source;
        if (support[i] && !taken[point] && !itl_is_gas(&r->field->grid, point, 0, 0)) {
            taken[point] = 1;
            ITL_TRY(add_point(r, point, b, error));
        }
    }
    itl_release(r->arena, taken);
    itl_release(r->arena, support);
    return ISITL_OK;
}

/* Interpolates by moving least squares, and by Delaunay triangulation where the points are too
 * sparse for that. */
static isitl_status interpolate_near(const resampler *r, const double *levels, int32_t count,
                                     isitl_error *error)
{
    uint8_t *band, *ranks;
    float *logs;
    ITL_NEW(band, r->size, r->arena, error);
    ITL_NEW(ranks, r->size, r->arena, error);
    ITL_NEW(logs, r->size, r->arena, error);
    mark_crossings(r, levels, count, ranks, band);
    for (int i = 0; i < BAND; i++)
        each_line(r, widen_line, band);
    for (size_t i = 0; r->metal && i < r->size; i++)
        band[i] &= r->metal[i] >= 0.5f;

    cloud_builder b = {.cloud.dimension = 3};
    for (int reach = 2; reach <= 4 && memchr(band, 1, r->size); reach++) {
        ITL_TRY(gather_cloud(r, band, reach, &b, error));
        if (b.cloud.count)
            ITL_TRY(itl_local_fit(&b.cloud, r->grid->counts, reach, band, logs, r->arena, error));
    }
    if (memchr(band, 1, r->size)) {
        ITL_TRY(gather_cloud(r, band, BAND, &b, error));
        /* Fewer points would span no volume, so the nodes keep the nearest point's value. */
        if (b.cloud.count >= LEAST_CLOUD)
            ITL_TRY(
                itl_delaunay_interpolate(&b.cloud, r->grid->counts, band, logs, r->arena, error));
    }
    for (size_t i = 0; i < r->size; i++)
        if (logs[i] > 0)
            r->temperature[i] = (float)itl_clamp(expf(logs[i]), 250, 9e5);
    return ISITL_OK;
}

double itl_scattered_surface(const isitl_field *field, double near, double cell)
{
    enum {
        BINS = 128
    };
    struct {
        double count, height, metal;
    } bins[BINS] = {0};
    for (int32_t i = 0; i < field->grid.counts[0]; i++) {
        const double z = itl_array_at(&field->positions[2], i, 0, 0),
                     place = ((z - near) / cell + 2) / 4 * BINS;
        if (!(place >= 0 && place < BINS))
            continue;
        bins[(int)place].count++;
        bins[(int)place].height += z;
        bins[(int)place].metal += itl_array_at(&field->grid.metal, i, 0, 0) - 0.5;
    }
    /* Finds the height that best separates metal below from gas above. */
    int below = -1, above;
    double sum = 0, most = 0;
    for (int bin = 0; bin < BINS; bin++)
        if ((sum += bins[bin].metal) > most) {
            most = sum;
            below = bin;
        }
    for (above = below + 1; above < BINS && !bins[above].count;)
        above++;
    if (below < 0 || above == BINS)
        return near;
    const double low = bins[below].height / bins[below].count,
                 high = bins[above].height / bins[above].count,
                 excess = bins[below].metal / bins[below].count;
    return low + (high - low) * excess / (excess - bins[above].metal / bins[above].count);
}

/* Refuses points whose gas is marked only by a constant temperature, since interpolation would
 * smear that into the metal. */
static isitl_status refuse_cold_gas(const resampler *r, isitl_error *error)
{
    itl_grid_survey survey;
    if (r->metal)
        return ISITL_OK;
    ITL_TRY(itl_grid_survey_values(r->grid, &survey, r->arena, error));
    const double gas = itl_cold_gas_find(r->grid, &survey);
    return gas ? ITL_FAIL(error, ISITL_ERROR_DATA,
                          "points at %g K lie directly on hot metal, so they are gas: give a "
                          "metal fraction",
                          gas)
               : ISITL_OK;
}

isitl_status itl_scattered_to_grid(const isitl_field *field, const double *levels, int32_t count,
                                   itl_grid *grid, itl_arena *arena, isitl_error *error)
{
    bounds all, hot;
    ITL_TRY(find_bounds(field, 0, &all, error));
    if (all.peak == 0 || !(volume_of(&all) > 0))
        return ITL_FAIL(error, ISITL_ERROR_DATA, "the points must fill a volume and include metal");
    const double warm = all.coldest + 0.05 * (all.peak - all.coldest);
    ITL_TRY(find_bounds(field, count ? fmin(levels[0], all.peak) : warm, &hot, error));
    extend_to_faces(field, spacing_of(field, &all, &hot), &all);

    resampler r = {.field = field, .arena = arena, .grid = grid};
    ITL_TRY(lay_out(&r, &all, &hot, error));
    ITL_TRY(take_nearest(&r, error));
    ITL_TRY(refuse_cold_gas(&r, error));
    return count ? interpolate_near(&r, levels, count, error) : ISITL_OK;
}
