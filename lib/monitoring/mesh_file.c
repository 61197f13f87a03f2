/* Saving the pool's floor and free surface, as predicted from a frame, as a mesh. */
#include "formats/export/mesh_file.h"
#include "runtime/camera/depth.h"

static isitl_status save_surfaces(const isitl_depth *depth, const char *path, itl_arena *arena,
                                  isitl_error *error)
{
    const int32_t side = isitl_depth_model_side(depth->model);
    itl_mesh meshes[] = {{"pool_floor", 0, .vertex_count = side * side},
                         {"free_surface", 1, .vertex_count = side * side}};
    for (isitl_map map = ISITL_MELT_DEPTH; map <= ISITL_KEYHOLE_DEPTH; map++) {
        itl_mesh *m = &meshes[map];
        ITL_NEW(m->vertices, 3 * m->vertex_count, arena, error);
        ITL_NEW(m->triangles, 6 * m->vertex_count, arena, error);
        ITL_TRY(isitl_depth_mesh(depth, map, m->vertices, m->triangles, &m->triangle_count, error));
    }
    return itl_mesh_save(arena->context, path, meshes, 2, "free_surface", error);
}

isitl_status isitl_depth_save_mesh(const isitl_depth *depth, const char *path, isitl_error *error)
{
    ITL_REQUIRE(depth && path, error);
    itl_arena arena = itl_arena_on(depth->arena.context);
    return itl_arena_end(&arena, save_surfaces(depth, path, &arena, error));
}
