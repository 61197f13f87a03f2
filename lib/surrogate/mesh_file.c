/* Saving a predicted pool's isotherms as a mesh. */
#include "formats/export/mesh_file.h"
#include "runtime/pool/pool.h"

#include <stdio.h>

static isitl_status save_isotherms(const isitl_pool *pool, const char *path, itl_arena *arena,
                                   isitl_error *error)
{
    const itl_imaging *imaging = pool->surfaces.imaging;
    itl_mesh meshes[ISITL_MAX_LEVELS];
    int32_t count = 0, *triangles;
    ITL_NEW(triangles, 3 * ISITL_MESH_TRIANGLES, arena, error);
    for (; count < imaging->level_count; count++) {
        itl_mesh *m = &meshes[count];
        *m = (itl_mesh){.value = imaging->levels[count],
                        .triangles = triangles,
                        .vertex_count = ISITL_MESH_VERTICES,
                        .triangle_count = ISITL_MESH_TRIANGLES};
        ITL_NEW(m->vertices, 3 * ISITL_MESH_VERTICES, arena, error);
        if (isitl_pool_mesh(pool, count, m->vertices, triangles, NULL))
            break; /* neither this level nor any hotter one is reached */
        snprintf(m->name, sizeof m->name, "%sK",
                 itl_number_text(m->value, 6, (char[ITL_NUMBER_TEXT]){0}));
    }
    return itl_mesh_save(arena->context, path, meshes, count, "temperature", error);
}

isitl_status isitl_pool_save_mesh(const isitl_pool *pool, const char *path, isitl_error *error)
{
    ITL_REQUIRE(path, error);
    ITL_TRY(itl_pool_check(pool, 0, error));
    itl_arena arena = itl_arena_on(pool->arena.context);
    return itl_arena_end(&arena, save_isotherms(pool, path, &arena, error));
}
