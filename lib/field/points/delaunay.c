/* The only file that sees Qhull. */
#include "field/points/delaunay.h"

#include "runtime/core/random.h"

#include <libqhull_r/libqhull_r.h>
#include <stdlib.h>

typedef struct {
    const int32_t *counts;
    const uint8_t *wanted;
    float *values;
} target;

/* A simplex as its first corner and the inverse of its edges, which gives barycentric weights.
 * A triangle has the z axis for its third edge. */
typedef struct {
    double corner[3], inverse[3][3], values[4];
    int32_t low[3], high[3]; /* the nodes in its bounding box */
} simplex;

static bool invert(double edges[3][3], double inverse[3][3])
{
    for (int i = 0; i < 3; i++) {
        const double *a = edges[(i + 1) % 3], *b = edges[(i + 2) % 3];
        for (int j = 0; j < 3; j++)
            inverse[i][j] = a[(j + 1) % 3] * b[(j + 2) % 3] - a[(j + 2) % 3] * b[(j + 1) % 3];
    }
    const double determinant =
        edges[0][0] * inverse[0][0] + edges[0][1] * inverse[0][1] + edges[0][2] * inverse[0][2];
    if (fabs(determinant) < 1e-12)
        return false;
    for (int i = 0; i < 9; i++)
        inverse[i / 3][i % 3] /= determinant;
    return true;
}

static bool prepare(const itl_cloud *cloud, const int32_t *corners, const int32_t counts[3],
                    simplex *shape)
{
    const int dimension = cloud->dimension;
    double edges[3][3] = {[2][2] = 1};
    *shape = (simplex){0};
    for (int axis = 0; axis < dimension; axis++) {
        double low = shape->corner[axis] = cloud->points[(size_t)corners[0] * dimension + axis];
        double high = low;
        for (int i = 1; i <= dimension; i++) {
            const double at = cloud->points[(size_t)corners[i] * dimension + axis];
            edges[i - 1][axis] = at - shape->corner[axis];
            low = ITL_MIN(low, at);
            high = ITL_MAX(high, at);
        }
        shape->low[axis] = (int32_t)itl_clamp(ceil(low - 1e-9), 0, counts[axis]);
        shape->high[axis] = (int32_t)itl_clamp(floor(high + 1e-9), -1, counts[axis] - 1);
        if (shape->low[axis] > shape->high[axis])
            return false;
    }
    for (int i = 0; i <= dimension; i++)
        shape->values[i] = cloud->values[corners[i]];
    return invert(edges, shape->inverse);
}

/* Clips one row of nodes to the simplex, on which each weight is linear, and fills what is left. */
static void fill_row(const simplex *shape, int32_t j, int32_t k, const target *grid)
{
    double at_zero[4] = {1}, slope[4] = {0}, first = shape->low[0], last = shape->high[0];
    for (int i = 0; i < 3; i++) {
        const double *row = shape->inverse[i];
        at_zero[i + 1] = -row[0] * shape->corner[0] + row[1] * (j - shape->corner[1]) +
                         row[2] * (k - shape->corner[2]);
        slope[i + 1] = row[0];
        at_zero[0] -= at_zero[i + 1];
        slope[0] -= row[0];
    }
    double value = 0, rise = 0;
    for (int i = 0; i < 4; i++) {
        const double allowed = at_zero[i] + 1e-7;
        if (slope[i] > 0)
            first = ITL_MAX(first, -allowed / slope[i]);
        else if (slope[i] < 0)
            last = ITL_MIN(last, -allowed / slope[i]);
        else if (allowed < 0)
            return;
        value += at_zero[i] * shape->values[i];
        rise += slope[i] * shape->values[i];
    }
    if (first > last)
        return;
    const size_t start = ((size_t)k * grid->counts[1] + j) * grid->counts[0];
    for (int32_t i = (int32_t)ceil(first); i <= last; i++)
        if (!grid->wanted || grid->wanted[start + i])
            grid->values[start + i] = (float)(value + i * rise);
}

static void fill_simplices(qhT *qh, const itl_cloud *cloud, const target *grid)
{
    facetT *facet;
    FORALLfacets
    {
        int32_t corners[4] = {0};
        bool usable = !facet->upperdelaunay;
        for (int i = 0; usable && i <= cloud->dimension; i++) {
            corners[i] = qh_pointid(qh, SETelemt_(facet->vertices, i, vertexT)->point);
            usable = corners[i] >= 0 && corners[i] < cloud->count;
        }
        simplex shape;
        if (!usable || !prepare(cloud, corners, grid->counts, &shape))
            continue;
        for (int32_t k = shape.low[2]; k <= shape.high[2]; k++)
            for (int32_t j = shape.low[1]; j <= shape.high[1]; j++)
                fill_row(&shape, j, k, grid);
    }
}

/* Qhull drops points far from the origin, so they are centred and scaled. They are also joggled: on
 * a lattice every cell's corners lie on one sphere, and merging those facets would be several times
 * slower. */
static void normalise_and_joggle(const itl_cloud *cloud, const int32_t counts[3], double *points)
{
    const double size = ITL_MAX(counts[0], ITL_MAX(counts[1], counts[2]));
    itl_random random = itl_random_stream(0, 0, 0);
    for (size_t i = 0; i < (size_t)cloud->count * cloud->dimension; i++)
        points[i] = (cloud->points[i] + itl_random_between(&random, -1e-4, 1e-4) -
                     counts[i % cloud->dimension] / 2.0) /
                    size;
}

isitl_status itl_delaunay_interpolate(const itl_cloud *cloud, const int32_t counts[3],
                                      const uint8_t *wanted, float *grid, itl_arena *arena,
                                      isitl_error *error)
{
    if (cloud->count < cloud->dimension + 2)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "%d points are too few to triangulate",
                        cloud->count);
    double *points;
    qhT *qh;
    ITL_NEW(points, (size_t)cloud->count * cloud->dimension, arena, error);
    ITL_NEW(qh, 1, arena, error);
    normalise_and_joggle(cloud, counts, points);
    char complaint[200] = "", options[] = "qhull d Qt Qbb Qc Qz";
    FILE *complaints = fmemopen(complaint, sizeof complaint - 1, "w");
    if (!complaints)
        return ITL_OUT_OF_MEMORY(error);

    /* Qhull reports errors by longjmp, which only qh_new_qhull sets up. Nothing that is called
     * after it can jump. */
    qh_zero(qh, complaints);
    const int failure =
        qh_new_qhull(qh, cloud->dimension, cloud->count, points, False, options, NULL, complaints);
    if (!failure)
        fill_simplices(qh, cloud, &(target){counts, wanted, grid});
    int long_blocks, long_bytes;
    qh_freeqhull(qh, !qh_ALL);
    qh_memfreeshort(qh, &long_blocks, &long_bytes);
    fclose(complaints);
    if (failure == qh_ERRmem)
        return ITL_OUT_OF_MEMORY(error);
    if (failure)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "the points cannot be triangulated: %.*s",
                        (int)strcspn(complaint, "\n"), complaint);
    return ISITL_OK;
}
