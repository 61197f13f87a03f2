#include "physics/fluid/bed.h"

#include "runtime/core/random.h"

enum {
    PLACES = 12,  /* that a grain is dropped at, of which it keeps the lowest */
    REFUSALS = 20 /* in a row, after which the layer is full */
};

static const double median_diameter = 30e-6, spread = 0.25; /* of its logarithm */
static const double neck =
    0.9; /* grains rest this near, over touching, so that coarse cells join them */

static double resting_height(const itl_bed *bed, const struct itl_grain *grain)
{
    double height = neck * grain->radius;
    for (const struct itl_grain *other = bed->grains; other < bed->grains + bed->count; other++) {
        double rest = itl_square(neck * (grain->radius + other->radius));
        for (int axis = 0; axis < 2 && rest > 0; axis++) {
            const double gap = fabs(grain->at[axis] - other->at[axis]);
            rest -= itl_square(ITL_MIN(gap, bed->period[axis] - gap));
        }
        height = rest > 0 ? fmax(height, other->at[2] + sqrt(rest)) : height;
    }
    return height;
}

/* The blade takes away a grain that stands above the layer. */
isitl_status itl_bed_pack(itl_bed *bed, double thickness, uint64_t seed, itl_arena *arena,
                          isitl_error *error)
{
    *bed = (itl_bed){thickness, {15 * median_diameter, 8 * median_diameter}};
    itl_random random = itl_random_stream(seed, 0, 0);
    for (int refused = 0; thickness > 0 && refused < REFUSALS; refused++) {
        const double radius = fmin(median_diameter, 0.9 * thickness) / 2 *
                              exp(spread * itl_clamp(itl_random_normal(&random), -2, 2));
        struct itl_grain best = {{0, 0, INFINITY}, radius}, trial = best;
        for (int place = 0; place < PLACES && best.at[2] > radius; place++) {
            for (int axis = 0; axis < 2; axis++)
                trial.at[axis] = itl_random_between(&random, 0, bed->period[axis]);
            trial.at[2] = resting_height(bed, &trial);
            best = trial.at[2] < best.at[2] ? trial : best;
        }
        if (best.at[2] + radius > thickness)
            continue;
        ITL_GROW(bed->grains, bed->count, bed->capacity, arena, error);
        bed->grains[bed->count++] = best;
        refused = -1;
    }
    return ISITL_OK;
}

/* Its edge is a ramp one cell wide, at a radius that keeps its volume. All is in cells. */
static void add_grain(itl_melt *m, const double centre[3], double radius)
{
    const double edge = radius / cbrt(1 + 0.25 / (radius * radius + 0.1)) + 0.5;
    int32_t low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = (int32_t)fmax(ceil(centre[axis] - edge), 0);
        high[axis] = (int32_t)fmin(floor(centre[axis] + edge), m->counts[axis] - 1);
    }
    for (int32_t k = low[2]; k <= high[2]; k++)
        for (int32_t j = low[1]; j <= high[1]; j++)
            for (int32_t i = low[0]; i <= high[0]; i++) {
                float *volume = &m->cells.volume[itl_melt_index(m, i, j, k)];
                const double share =
                    edge - sqrt(itl_squared_distance(centre, (double[]){i, j, k}, 3));
                *volume = (float)fmin(*volume + (share > 1e-3 ? share : 0), 1);
            }
}

void itl_bed_fill(itl_melt *m, const void *user)
{
    const itl_bed *bed = user;
    const ptrdiff_t plate = -m->first[2] * m->cells.strides[2];
    for (ptrdiff_t row = 0; row < m->size; row += m->cells.strides[1])
        for (ptrdiff_t cell = row; cell < row + plate; cell++)
            m->cells.volume[cell] = 1;
    for (ptrdiff_t cell = 0; cell < m->size; cell++)
        m->cells.enthalpy[cell] = m->ambient_enthalpy;
    int32_t tiles[2][2];
    for (int axis = 0; axis < 2; axis++)
        for (int end = 0; end < 2; end++)
            tiles[axis][end] = (int32_t)floor((m->first[axis] + end * m->counts[axis]) * m->cell /
                                              bed->period[axis]);
    for (int32_t row = tiles[1][0] - 1; row <= tiles[1][1] + 1; row++)
        for (int32_t column = tiles[0][0] - 1; column <= tiles[0][1] + 1; column++)
            for (const struct itl_grain *grain = bed->grains; grain < bed->grains + bed->count;
                 grain++) {
                double centre[3] = {column * bed->period[0], row * bed->period[1], 0};
                for (int axis = 0; axis < 3; axis++)
                    centre[axis] =
                        (centre[axis] + grain->at[axis]) / m->cell - m->first[axis] - 0.5;
                add_grain(m, centre, grain->radius / m->cell);
            }
}
