/* Saving a predicted pool's solidification front as a table. */
#include "formats/export/csv_writer.h"
#include "runtime/pool/pool.h"

typedef struct {
    double vertices[ISITL_MESH_VERTICES][3], front[ISITL_MESH_VERTICES][3];
} front_table;

static isitl_status put_rows(itl_csv_writer *csv, const void *source, isitl_error *error)
{
    static const char *const headings[] = {
        "x_m", "y_m", "z_m", "gradient_K_per_m", "growth_rate_m_per_s", "cooling_rate_K_per_s"};
    const front_table *table = source;
    for (size_t i = 0; i < ITL_LENGTH(headings); i++)
        itl_csv_text(csv, headings[i]);
    ITL_TRY(itl_csv_end_row(csv, error));
    for (int32_t vertex = 0; vertex < ISITL_MESH_VERTICES; vertex++) {
        if (!(table->front[vertex][1] > 0))
            continue;
        for (int i = 0; i < 6; i++)
            itl_csv_number(csv, (i < 3 ? table->vertices : table->front)[vertex][i % 3], 6);
        ITL_TRY(itl_csv_end_row(csv, error));
    }
    return ISITL_OK;
}

static isitl_status save_front(isitl_pool *pool, int32_t level, const char *path, itl_arena *arena,
                               isitl_error *error)
{
    front_table *table;
    ITL_NEW(table, 1, arena, error);
    ITL_TRY(isitl_pool_solidification(pool, level, table->vertices[0], table->front[0], error));
    return itl_csv_write(arena->context, (itl_csv_target){.path = path}, put_rows, table, error);
}

isitl_status isitl_pool_save_solidification(isitl_pool *pool, int32_t level, const char *path,
                                            isitl_error *error)
{
    ITL_REQUIRE(path, error);
    ITL_TRY(itl_pool_check(pool, level, error));
    itl_arena arena = itl_arena_on(pool->arena.context);
    return itl_arena_end(&arena, save_front(pool, level, path, &arena, error));
}
