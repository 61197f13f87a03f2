/* A level as a triangle mesh, and the volume inside it. Both cast rays from the ray basis's centre.
 */
#include "runtime/pool/pool.h"

enum {
    RINGS = 47, /* of vertices, between the poles at the front and the rear */
    AROUND = 33,
    RADIAL_CELLS = 32, /* in which a ray is tested for gas */
};

_Static_assert(ISITL_MESH_VERTICES == 2 + RINGS * AROUND, "the mesh's size is public");

/* No level lies farther from the centre than the diagonal of the ray basis's bounding box. */
static const float reach = 3.5f;

/* `polar` and `around` run from 0 to 1. */
static void aim(const itl_ray_basis *ray_basis, double polar, double around, int32_t i,
                itl_rays *rays)
{
    double direction[3];
    itl_ray_direction(polar * (ITL_SIDE - 1), around * (ITL_SIDE - 1), direction);
    for (int axis = 0; axis < 3; axis++) {
        rays->origin[axis][i] = (float)ray_basis->centre[axis];
        rays->direction[axis][i] = (float)(direction[axis] * ray_basis->semi_axes[axis]);
    }
}

static int32_t vertex_at(int32_t ring, int32_t around)
{
    return ring < 0 ? 0 : ring == RINGS ? ISITL_MESH_VERTICES - 1 : 1 + ring * AROUND + around;
}

static void connect(int32_t *triangles)
{
    for (int32_t ring = -1; ring < RINGS; ring++)
        for (int32_t i = 0; i + 1 < AROUND; i++) {
            const int32_t corners[2][3] = {
                {vertex_at(ring, i), vertex_at(ring, i + 1), vertex_at(ring + 1, i + 1)},
                {vertex_at(ring, i), vertex_at(ring + 1, i + 1), vertex_at(ring + 1, i)}};
            /* Each quadrilateral gives two triangles, except at a pole, where one would have no
             * area. */
            for (int half = ring < 0; half < (ring + 1 < RINGS ? 2 : 1); half++, triangles += 3)
                memcpy(triangles, corners[half], sizeof corners[half]);
        }
}

isitl_status isitl_pool_mesh(const isitl_pool *pool, int32_t level, double *vertices,
                             int32_t *triangles, isitl_error *error)
{
    ITL_REQUIRE(vertices, error);
    ITL_TRY(itl_pool_check(pool, level, error));
    const itl_surfaces *surfaces = &pool->surfaces;
    if (level >= surfaces->reached)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "this pool does not reach %g K",
                        surfaces->imaging->levels[level]);
    itl_rays rays = {0};
    for (int32_t first = 0; first < ISITL_MESH_VERTICES; first += ITL_BATCH) {
        rays.count = ITL_MIN(ISITL_MESH_VERTICES - first, ITL_BATCH);
        for (int32_t i = 0; i < rays.count; i++) {
            const int32_t ring = (first + i + AROUND - 1) / AROUND;
            aim(&surfaces->basis, ring / (RINGS + 1.0),
                (first + i + AROUND - 1) % AROUND / (AROUND - 1.0), i, &rays);
        }
        itl_surfaces_cast(surfaces, level, reach, &rays);
        for (int32_t i = 0; i < rays.count; i++) {
            double *vertex = vertices + 3 * (size_t)(first + i);
            for (int axis = 0; axis < 3; axis++)
                vertex[axis] = rays.origin[axis][i] + rays.distance[i] * rays.direction[axis][i];
            itl_pool_turn(pool, vertex);
            for (int axis = 0; axis < 3; axis++)
                vertex[axis] += pool->place.position[axis];
        }
    }
    if (triangles)
        connect(triangles);
    return ISITL_OK;
}

/* The share of each ray's cone that is metal, in cells of equal volume. */
static void metal_shares(const itl_surfaces *surfaces, const itl_rays *rays, double *shares)
{
    const int cells = surfaces->imaging->has_surface ? RADIAL_CELLS : 0;
    itl_batch batch = {.count = rays->count};
    for (int32_t i = 0; i < rays->count; i++)
        shares[i] = 1;
    for (int cell = 0; cell < cells; cell++) {
        const float along = cbrtf(((float)cell + 0.5f) / (float)cells);
        for (int axis = 0; axis < 3; axis++)
            for (int32_t i = 0; i < rays->count; i++)
                batch.at[axis][i] =
                    rays->origin[axis][i] + along * rays->distance[i] * rays->direction[axis][i];
        itl_surfaces_query(surfaces, &batch);
        for (int32_t i = 0; i < rays->count; i++)
            shares[i] -= (batch.region[i] == ISITL_GAS) / (double)cells;
    }
}

isitl_status isitl_pool_volume(const isitl_pool *pool, int32_t level, double *volume,
                               isitl_error *error)
{
    ITL_REQUIRE(volume, error);
    ITL_TRY(itl_pool_check(pool, level, error));
    const itl_ray_basis *ray_basis = &pool->surfaces.basis;
    const int32_t columns = 24;
    itl_rays rays = {.count = ITL_BATCH};
    double sum = 0, shares[ITL_BATCH];
    for (int32_t column = 0; column < columns; column++) {
        for (int32_t i = 0; i < ITL_BATCH; i++)
            aim(ray_basis, (i + 0.5) / ITL_BATCH, (column + 0.5) / columns, i, &rays);
        itl_surfaces_cast(&pool->surfaces, level, reach, &rays);
        metal_shares(&pool->surfaces, &rays, shares);
        for (int32_t i = 0; i < ITL_BATCH; i++)
            sum += shares[i] * pow(rays.distance[i], 3) / 3 * sin(ITL_PI * (i + 0.5) / ITL_BATCH);
    }
    *volume = sum * (ITL_PI / ITL_BATCH) * (ITL_PI / columns) * ray_basis->semi_axes[0] *
              ray_basis->semi_axes[1] * ray_basis->semi_axes[2];
    return ISITL_OK;
}
