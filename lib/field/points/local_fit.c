/* Quadratic moving least squares. Points are sorted into cells, and each node solves its own normal
 * equations. */
#include "field/points/local_fit.h"

#include "runtime/core/numeric.h"

typedef float four __attribute__((vector_size(16)));

enum {
    TERMS = 10,
    MOST_NEAR = 512
};

/* A fit is accepted if the variance of its value at the node is at most this many times a single
 * point's. */
static const float largest_variance = 4;

/* Points in the order of their cells, each as x, y, z and its value. */
typedef struct {
    four *points;
    int32_t *starts; /* of each cell, in a grid that has `reach` more on every side */
    size_t counts[3], reach;
} bins;

static size_t cell_of(const bins *b, const double *point)
{
    size_t cell = 0;
    for (int axis = 2; axis >= 0; axis--)
        cell = cell * b->counts[axis] +
               (size_t)itl_clamp(point[axis] + (double)b->reach, 0, (double)b->counts[axis] - 1);
    return cell;
}

static isitl_status sort_points(const itl_cloud *cloud, bins *b, itl_arena *arena,
                                isitl_error *error)
{
    const size_t cells = b->counts[0] * b->counts[1] * b->counts[2];
    ITL_NEW(b->points, cloud->count, arena, error);
    ITL_NEW(b->starts, cells + 1, arena, error);
    for (size_t i = 0; i < (size_t)cloud->count; i++)
        b->starts[cell_of(b, cloud->points + 3 * i)]++;
    for (size_t cell = 0; cell < cells; cell++)
        b->starts[cell + 1] += b->starts[cell];
    for (size_t i = 0; i < (size_t)cloud->count; i++) {
        const double *at = cloud->points + 3 * i;
        b->points[--b->starts[cell_of(b, at)]] =
            (four){(float)at[0], (float)at[1], (float)at[2], cloud->values[i]};
    }
    return ISITL_OK;
}

/* Collects the points within `reach` of the node. Their offsets are in units of that reach, and
 * their values are relative to a first guess at the node's. */
static int gather(const bins *b, const int32_t node[3], float guess, four *near)
{
    const four origin = {(float)node[0], (float)node[1], (float)node[2], guess};
    const float inverse = 1 / (float)b->reach;
    const four scale = {inverse, inverse, inverse, 1};
    int count = 0;
    for (size_t k = node[2]; k < (size_t)node[2] + 2 * b->reach; k++)
        for (size_t j = node[1]; j < (size_t)node[1] + 2 * b->reach; j++) {
            const int32_t *row = b->starts + (k * b->counts[1] + j) * b->counts[0] + node[0];
            for (int32_t i = row[0]; i < row[2 * b->reach] && count < MOST_NEAR; i++) {
                const four d = near[count] = (b->points[i] - origin) * scale;
                count += d[0] * d[0] + d[1] * d[1] + d[2] * d[2] < 1;
            }
        }
    return count;
}

/* The normal equations, with the constant last and then the value. Each row has three vectors, of
 * which those left of its diagonal are not kept. */
static void add_point(four rows[TERMS][3], four d)
{
    const float x = d[0], y = d[1], z = d[2];
    const float fade = 1 - (x * x + y * y + z * z), weight = fade * fade * fade;
    const four terms[3] = {{x * x, y * y, z * z, x * y}, {y * z, z * x, x, y}, {z, 1, d[3], 0}};
    const four weighted[3] = {weight * terms[0], weight * terms[1], weight * terms[2]};
#pragma GCC unroll 10
    for (int row = 0; row < TERMS; row++)
        for (int part = row / 4; part < 3; part++)
            rows[row][part] += terms[row / 4][row % 4] * weighted[part];
}

/* Solves for the fit's constant by Gaussian elimination. A curvature that the points do not
 * determine is held at zero. Returns NaN if the constant's variance is too large. */
static float solve(four rows[TERMS][3])
{
#pragma GCC unroll 9
    for (int pivot = 0; pivot < TERMS - 1; pivot++) {
        const float inverse = 1 / (rows[pivot][pivot / 4][pivot % 4] + (pivot < 6 ? 2e-4f : 1e-6f));
#pragma GCC unroll 9
        for (int row = pivot + 1; row < TERMS; row++) {
            const float factor = rows[pivot][row / 4][row % 4] * inverse;
            for (int part = row / 4; part < 3; part++)
                rows[row][part] -= factor * rows[pivot][part];
        }
    }
    const four last = rows[TERMS - 1][2];
    return last[1] * largest_variance > 1 ? last[2] / last[1] : NAN;
}

static float fit_node(const bins *b, const int32_t node[3], float guess)
{
    four near[MOST_NEAR], rows[TERMS][3] = {{{0}}};
    const int count = gather(b, node, guess, near);
    for (int i = 0; i < count; i++)
        add_point(rows, near[i]);
    return count >= TERMS && count < MOST_NEAR ? guess + solve(rows) : NAN;
}

isitl_status itl_local_fit(const itl_cloud *cloud, const int32_t counts[3], int reach,
                           uint8_t *wanted, float *grid, itl_arena *arena, isitl_error *error)
{
    bins b = {.counts = {counts[0] + 2 * reach, counts[1] + 2 * reach, counts[2] + 2 * reach},
              .reach = reach};
    ITL_TRY(sort_points(cloud, &b, arena, error));
    float guess = cloud->values[0];
    int32_t node[3];
    for (node[2] = 0; node[2] < counts[2]; node[2]++)
        for (node[1] = 0; node[1] < counts[1]; node[1]++)
            for (node[0] = 0; node[0] < counts[0]; node[0]++, wanted++, grid++) {
                const float value = *wanted ? fit_node(&b, node, guess) : NAN;
                if (!isnan(value)) {
                    *grid = guess = value;
                    *wanted = 0;
                }
            }
    itl_release(arena, b.starts);
    itl_release(arena, b.points);
    return ISITL_OK;
}
