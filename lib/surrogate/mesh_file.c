/* Surfaces of triangles, as Wavefront objects or as VTK's polydata. */
#include "formats/files/output.h"
#include "formats/text/number.h"
#include "runtime/camera/depth.h"
#include "runtime/pool/pool.h"

#include <stdio.h>

typedef struct {
    char name[ITL_NUMBER_TEXT + 2];
    double value; /* at each of its vertices */
    double *vertices;
    int32_t *triangles, vertex_count, triangle_count;
} mesh;

static void put_vertices(isitl_output *output, const mesh *m, const char *before)
{
    for (size_t i = 0; i < 3 * (size_t)m->vertex_count; i++) {
        itl_put_text(output, i % 3 ? "" : before);
        itl_put_number(output, m->vertices[i], 7, i % 3 == 2 ? '\n' : ' ');
    }
}

static void put_triangles(isitl_output *output, const mesh *m, const char *before, int32_t first)
{
    for (size_t i = 0; i < 3 * (size_t)m->triangle_count; i += 3)
        itl_put_format(output, "%s%d %d %d\n", before, first + m->triangles[i],
                       first + m->triangles[i + 1], first + m->triangles[i + 2]);
}

static void put_piece(isitl_output *output, const mesh *m, const char *array)
{
    itl_put_format(output,
                   "<Piece NumberOfPoints='%d' NumberOfPolys='%d'>\n<PointData Scalars='%s'>\n"
                   "<DataArray type='Float32' Name='%s' format='ascii'>\n",
                   m->vertex_count, m->triangle_count, array, array);
    for (int32_t i = 0; i < m->vertex_count; i++)
        itl_put_number(output, m->value, 7, '\n');
    itl_put_text(output, "</DataArray>\n</PointData>\n<Points>\n"
                         "<DataArray type='Float32' NumberOfComponents='3' format='ascii'>\n");
    put_vertices(output, m, "");
    itl_put_text(output, "</DataArray>\n</Points>\n<Polys>\n"
                         "<DataArray type='Int32' Name='connectivity' format='ascii'>\n");
    put_triangles(output, m, "", 0);
    itl_put_text(output, "</DataArray>\n<DataArray type='Int32' Name='offsets' format='ascii'>\n");
    for (int32_t i = 1; i <= m->triangle_count; i++)
        itl_put_format(output, "%d\n", 3 * i);
    itl_put_text(output, "</DataArray>\n</Polys>\n</Piece>\n");
}

static void put_polydata(isitl_output *output, const mesh *meshes, int32_t count, const char *array)
{
    itl_put_text(output,
                 "<?xml version='1.0'?>\n<VTKFile type='PolyData' version='1.0'>\n<PolyData>\n");
    for (int32_t i = 0; i < count; i++)
        put_piece(output, &meshes[i], array);
    if (!count) /* VTK wants at least one piece */
        put_piece(output, &(mesh){0}, array);
    itl_put_text(output, "</PolyData>\n</VTKFile>\n");
}

static void put_objects(isitl_output *output, const mesh *meshes, int32_t count)
{
    itl_put_text(output, "# in the pool's frame, in metres\n");
    for (int32_t i = 0, first = 1; i < count; first += meshes[i++].vertex_count) {
        itl_put_format(output, "o %s\n", meshes[i].name);
        put_vertices(output, &meshes[i], "v ");
        put_triangles(output, &meshes[i], "f ", first);
    }
}

/* `array` names the meshes' values. */
static isitl_status save(const isitl_context *context, const char *path, const mesh *meshes,
                         int32_t count, const char *array, isitl_error *error)
{
    const bool polydata = itl_path_ends_with(path, ".vtp");
    if (!polydata && !itl_path_ends_with(path, ".obj"))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "a mesh is saved as .vtp or .obj, not as %s",
                        path);
    isitl_output *output;
    ITL_TRY(isitl_output_create(context, path, ISITL_OUTPUT_MESH, &output, error));
    if (polydata)
        put_polydata(output, meshes, count, array);
    else
        put_objects(output, meshes, count);
    return itl_output_close(output, ISITL_OK, error);
}

static isitl_status save_isotherms(const isitl_pool *pool, const char *path, itl_arena *arena,
                                   isitl_error *error)
{
    const itl_imaging *imaging = pool->surfaces.imaging;
    mesh meshes[ISITL_MAX_LEVELS];
    int32_t count = 0, *triangles;
    ITL_NEW(triangles, 3 * ISITL_MESH_TRIANGLES, arena, error);
    for (; count < imaging->level_count; count++) {
        mesh *m = &meshes[count];
        *m = (mesh){.value = imaging->levels[count],
                    .triangles = triangles,
                    .vertex_count = ISITL_MESH_VERTICES,
                    .triangle_count = ISITL_MESH_TRIANGLES};
        ITL_NEW(m->vertices, 3 * ISITL_MESH_VERTICES, arena, error);
        if (isitl_pool_mesh(pool, count, m->vertices, triangles, NULL))
            break; /* neither this level nor any hotter one is reached */
        snprintf(m->name, sizeof m->name, "%sK",
                 itl_number_text(m->value, 6, (char[ITL_NUMBER_TEXT]){0}));
    }
    return save(arena->context, path, meshes, count, "temperature", error);
}

isitl_status isitl_pool_save_mesh(const isitl_pool *pool, const char *path, isitl_error *error)
{
    ITL_REQUIRE(path, error);
    ITL_TRY(itl_pool_check(pool, 0, error));
    itl_arena arena = itl_arena_on(pool->arena.context);
    return itl_arena_end(&arena, save_isotherms(pool, path, &arena, error));
}

static isitl_status save_surfaces(const isitl_depth *depth, const char *path, itl_arena *arena,
                                  isitl_error *error)
{
    const int32_t side = isitl_depth_model_side(depth->model);
    mesh meshes[] = {{"pool_floor", 0, .vertex_count = side * side},
                     {"free_surface", 1, .vertex_count = side * side}};
    for (isitl_map map = ISITL_MELT_DEPTH; map <= ISITL_KEYHOLE_DEPTH; map++) {
        mesh *m = &meshes[map];
        ITL_NEW(m->vertices, 3 * m->vertex_count, arena, error);
        ITL_NEW(m->triangles, 6 * m->vertex_count, arena, error);
        ITL_TRY(isitl_depth_mesh(depth, map, m->vertices, m->triangles, &m->triangle_count, error));
    }
    return save(arena->context, path, meshes, 2, "free_surface", error);
}

isitl_status isitl_depth_save_mesh(const isitl_depth *depth, const char *path, isitl_error *error)
{
    ITL_REQUIRE(depth && path, error);
    itl_arena arena = itl_arena_on(depth->arena.context);
    return itl_arena_end(&arena, save_surfaces(depth, path, &arena, error));
}
