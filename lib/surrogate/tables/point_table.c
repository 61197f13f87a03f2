/* A table of points: reading it, and predicting the temperature at each. */
#include "formats/export/csv_writer.h"
#include "runtime/core/arena.h"
#include "runtime/core/numeric.h"

#include <isitl/point_table.h>

/* In metres. No pool reaches this far, so points that all lie beyond it lack their unit. */
static constexpr double implausible_distance = 0.5;

struct isitl_point_table {
    itl_arena arena;
    int64_t count;
    double *points; /* [count][3] */
};

static isitl_status read_points(const isitl_table *cells, const char *path,
                                isitl_point_table *table, isitl_error *error)
{
    static const char *const axes[] = {"x", "y", "z"};
    int32_t columns[3];
    for (int axis = 0; axis < 3; axis++) {
        columns[axis] = isitl_table_find(cells, axes[axis]);
        if (columns[axis] < 0)
            return ITL_FAIL(error, ISITL_ERROR_DATA, "%s has no column named %s", path, axes[axis]);
    }
    table->count = isitl_table_row_count(cells);
    ITL_NEW(table->points, 3 * table->count, &table->arena, error);
    double nearest = INFINITY;
    for (int64_t row = 0; row < table->count; row++) {
        double *point = table->points + 3 * row;
        for (int axis = 0; axis < 3; axis++)
            ITL_TRY(isitl_table_number(cells, row, columns[axis], "m", &point[axis], error));
        const double distance = fabs(point[0]) + fabs(point[1]) + fabs(point[2]);
        nearest = distance > 0 && distance < nearest ? distance : nearest;
    }
    if (isfinite(nearest) && nearest >= implausible_distance)
        return ITL_FAIL(
            error, ISITL_ERROR_DATA,
            "every point of %s is at least %g m from the beam: give their unit, as in 'x (um)'",
            path, nearest);
    return ISITL_OK;
}

static isitl_status load(const char *path, isitl_point_table *table, isitl_error *error)
{
    isitl_table *cells;
    ITL_TRY(isitl_table_load(table->arena.context, path, "x", &cells, error));
    const isitl_status status = read_points(cells, path, table, error);
    isitl_table_destroy(cells);
    return status;
}

isitl_status isitl_point_table_load(const isitl_context *context, const char *path,
                                    isitl_point_table **table, isitl_error *error)
{
    ITL_REQUIRE(table, error);
    *table = nullptr;
    ITL_REQUIRE(context && path, error);
    isitl_point_table *made = itl_handle_create(context, sizeof *made);
    ITL_HAND_OVER(made, load(path, made, error), table, error);
}

void isitl_point_table_destroy(isitl_point_table *table)
{
    if (table)
        itl_arena_free(&table->arena);
}

int64_t isitl_point_table_count(const isitl_point_table *table)
{
    return table ? table->count : 0;
}

const double *isitl_point_table_points(const isitl_point_table *table)
{
    return table ? table->points : nullptr;
}

const char *isitl_region_name(isitl_region region)
{
    static const char *const names[] = {[ISITL_INSIDE] = "inside",
                                        [ISITL_COLDER] = "colder",
                                        [ISITL_HOTTER] = "hotter",
                                        [ISITL_GAS] = "gas"};
    return (uint32_t)region < ITL_LENGTH(names) ? names[region] : nullptr;
}

isitl_status isitl_point_table_predict(const isitl_point_table *table, const isitl_pool *pool,
                                       double *temperatures, uint8_t *regions, isitl_error *error)
{
    ITL_REQUIRE(table && regions, error);
    ITL_TRY(
        isitl_pool_temperature(pool, table->points, table->count, temperatures, regions, error));
    const size_t count = (size_t)table->count;
    if (count && !memchr(regions, ISITL_INSIDE, count) && !memchr(regions, ISITL_HOTTER, count))
        itl_note(table->arena.context, ISITL_NOTE_WARNING,
                 "no point lies in the pool; points are measured from the beam, in metres unless "
                 "the header gives a unit");
    return ISITL_OK;
}

typedef struct {
    const isitl_point_table *table;
    double *temperatures;
    uint8_t *regions;
} predicted_points;

static isitl_status put_rows(itl_csv_writer *csv, const void *source, isitl_error *error)
{
    static const char *const headings[] = {"x", "y", "z", "temperature", "region"};
    const predicted_points *p = source;
    for (size_t i = 0; i < ITL_LENGTH(headings); i++)
        itl_csv_text(csv, headings[i]);
    ITL_TRY(itl_csv_end_row(csv, error));
    for (int64_t i = 0; i < p->table->count; i++) {
        for (int axis = 0; axis < 3; axis++)
            itl_csv_number(csv, p->table->points[3 * i + axis], 15);
        if (isnan(p->temperatures[i]))
            itl_csv_text(csv, "nan");
        else
            itl_csv_number(csv, p->temperatures[i], 7);
        itl_csv_text(csv, isitl_region_name(p->regions[i]));
        ITL_TRY(itl_csv_end_row(csv, error));
    }
    return ISITL_OK;
}

static isitl_status write_table(const isitl_point_table *table, const isitl_pool *pool,
                                itl_csv_target target, itl_arena *arena, isitl_error *error)
{
    predicted_points p = {.table = table};
    ITL_NEW(p.temperatures, table->count, arena, error);
    ITL_NEW(p.regions, table->count, arena, error);
    ITL_TRY(isitl_point_table_predict(table, pool, p.temperatures, p.regions, error));
    return itl_csv_write(arena->context, target, put_rows, &p, error);
}

isitl_status isitl_point_table_save(const isitl_point_table *table, const isitl_pool *pool,
                                    const char *path, isitl_error *error)
{
    ITL_REQUIRE(table && path, error);
    itl_arena arena = itl_arena_on(table->arena.context);
    return itl_arena_end(&arena,
                         write_table(table, pool, (itl_csv_target){.path = path}, &arena, error));
}

isitl_status isitl_point_table_write(const isitl_point_table *table, const isitl_pool *pool,
                                     isitl_write_fn write, void *user, isitl_error *error)
{
    ITL_REQUIRE(table && write, error);
    itl_arena arena = itl_arena_on(table->arena.context);
    const itl_csv_target target = {.write = write, .user = user};
    return itl_arena_end(&arena, write_table(table, pool, target, &arena, error));
}
