/* A camera's table of temperatures against its counts, or against the ratio of two colours. */
#include "formats/table/columns.h"
#include "runtime/camera/camera.h"
#include "runtime/core/numeric.h"

static isitl_status take_signal(isitl_table *table, int32_t *column, isitl_error *error)
{
    const bool ratio = itl_table_find_meaning(table, "ratio") >= 0;
    const int32_t counts = itl_table_find_meaning(table, "counts");
    const bool by_counts =
        !ratio || (counts >= 0 && table->columns[counts].meaning.rank == ITL_ORDINARY);
    ITL_TRY(itl_table_take(table, by_counts ? "counts" : "ratio", "", column, error));
    if (*column < 0)
        ITL_TRY(itl_table_take(table, "intensity", "", column, error));
    if (*column < 0)
        return itl_table_lacks(table, "counts", " or ratio", error);
    /* Whatever the heading calls the camera's unit, the numbers are used as they are. */
    table->columns[*column].unit = table->columns[*column].symbol;
    return ISITL_OK;
}

static isitl_status read_curve(isitl_camera *camera, isitl_table *table, isitl_error *error)
{
    int32_t signal, temperature;
    const size_t count = table->row_count;
    ITL_TRY(take_signal(table, &signal, error));
    ITL_TRY(itl_table_take(table, "temperature", "K", &temperature, error));
    if (temperature < 0)
        return itl_table_lacks(table, "temperature", "", error);
    ITL_TRY(itl_table_report(table, error));
    double *signals, *temperatures;
    ITL_TRY(itl_table_curve(table, signal, temperature, &signals, &temperatures, error));
    ITL_TRY_IN(isitl_camera_set_table(camera, signals, temperatures, (int32_t)count, error), error,
               "%s", table->path);
    return ISITL_OK;
}

isitl_status isitl_camera_load_table(isitl_camera *camera, const char *path, isitl_error *error)
{
    ITL_REQUIRE(camera, error);
    isitl_table *table;
    ITL_TRY(itl_table_open(camera->arena.context, path,
                           &(itl_table_request){(const char *[]){"temperature"}, 1}, &table,
                           error));
    return itl_arena_end(&table->arena, read_curve(camera, table, error));
}
