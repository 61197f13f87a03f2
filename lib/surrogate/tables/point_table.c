/* A table of points: reading it, and predicting the temperature at each. */
#include "formats/export/csv_writer.h"
#include "formats/table/number_columns.h"
#include "runtime/core/numeric.h"

#include <isitl/point_table.h>

/* In metres. No pool reaches this far, so points that all lie beyond it lack their unit. */
static constexpr double implausible_distance = 0.5;

struct isitl_point_table {
    itl_arena arena;
    int64_t count;
    double *points; /* [count][3] */
};

static isitl_status load(const char *path, isitl_point_table *table, isitl_error *error)
{
    itl_number_columns columns = {(const char *[]){"x", "y", "z"}, 3, "m"};
    ITL_TRY(itl_number_columns_read(&columns, path, &table->arena, error));
    table->count = (int64_t)columns.row_count;
    table->points = columns.values;
    double nearest = INFINITY;
    for (int64_t row = 0; row < table->count && nearest >= implausible_distance; row++) {
        const double *point = table->points + 3 * row;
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

static bool any_in_pool(const uint8_t *regions, size_t count)
{
    return memchr(regions, ISITL_INSIDE, count) || memchr(regions, ISITL_HOTTER, count);
}

static void warn_of_no_pool(const isitl_point_table *table)
{
    itl_note(table->arena.context, ISITL_NOTE_WARNING,
             "no point lies in the pool; points are measured from the beam, in metres unless "
             "the header gives a unit");
}

isitl_status isitl_point_table_predict(const isitl_point_table *table, const isitl_pool *pool,
                                       double *temperatures, uint8_t *regions, isitl_error *error)
{
    ITL_REQUIRE(table && regions, error);
    ITL_TRY(
        isitl_pool_temperature(pool, table->points, table->count, temperatures, regions, error));
    if (table->count && !any_in_pool(regions, (size_t)table->count))
        warn_of_no_pool(table);
    return ISITL_OK;
}

typedef struct {
    const isitl_point_table *table;
    const isitl_pool *pool;
} prediction;

static isitl_status put_point(itl_csv_writer *csv, const double point[3], double temperature,
                              isitl_region region, isitl_error *error)
{
    for (int axis = 0; axis < 3; axis++)
        itl_csv_number(csv, point[axis], 15);
    if (isnan(temperature))
        itl_csv_text(csv, "nan");
    else
        itl_csv_number(csv, temperature, 7);
    itl_csv_text(csv, isitl_region_name(region));
    return itl_csv_end_row(csv, error);
}

static isitl_status put_rows(itl_csv_writer *csv, const void *source, isitl_error *error)
{
    static const char *const headings[] = {"x", "y", "z", "temperature", "region"};
    constexpr int64_t block = 1024;
    const prediction *p = source;
    for (size_t i = 0; i < ITL_LENGTH(headings); i++)
        itl_csv_text(csv, headings[i]);
    ITL_TRY(itl_csv_end_row(csv, error));
    bool in_pool = !p->table->count;
    for (int64_t first = 0; first == 0 || first < p->table->count; first += block) {
        const int64_t count = ITL_MIN(block, p->table->count - first);
        const double *points = p->table->points + 3 * first;
        double temperatures[block];
        uint8_t regions[block];
        ITL_TRY(isitl_pool_temperature(p->pool, points, count, temperatures, regions, error));
        in_pool = in_pool || any_in_pool(regions, (size_t)count);
        for (int64_t i = 0; i < count; i++)
            ITL_TRY(put_point(csv, points + 3 * i, temperatures[i], regions[i], error));
    }
    if (!in_pool)
        warn_of_no_pool(p->table);
    return ISITL_OK;
}

isitl_status isitl_point_table_save(const isitl_point_table *table, const isitl_pool *pool,
                                    const char *path, isitl_error *error)
{
    ITL_REQUIRE(table && path, error);
    return itl_csv_write(table->arena.context, (itl_csv_target){.path = path}, put_rows,
                         &(prediction){table, pool}, error);
}

isitl_status isitl_point_table_write(const isitl_point_table *table, const isitl_pool *pool,
                                     isitl_write_fn write, void *user, isitl_error *error)
{
    ITL_REQUIRE(table && write, error);
    return itl_csv_write(table->arena.context, (itl_csv_target){.write = write, .user = user},
                         put_rows, &(prediction){table, pool}, error);
}
