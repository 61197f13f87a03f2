/* A path as a table, with a row for each vector. */
#include "formats/table/columns.h"
#include "scan/paths/path.h"

enum {
    REQUIRED = 4 /* the first columns */
};

/* By isitl_vector_value. */
static const struct {
    const char *name, *unit;
} headings[ITL_VECTOR_VALUES] = {{"x0", "m"},    {"y0", "m"},      {"x1", "m"},   {"y1", "m"},
                                 {"power", "W"}, {"speed", "m/s"}, {"spot", "m"}, {"delay", "s"},
                                 {"z", "m"},     {"exposure", "s"}};

/* In metres. Few machines mark so long a vector, so without a unit it was meant in millimetres. */
static constexpr double implausible_length = 0.8;

static isitl_status read_row(const isitl_table *table, const int32_t *columns, size_t row,
                             isitl_path *path, isitl_error *error)
{
    itl_vector vector = itl_bare_vector();
    for (int i = 0; i < ITL_VECTOR_VALUES; i++) {
        const bool needed = i < REQUIRED || (i == ISITL_VECTOR_VALUE_Z && columns[i] >= 0);
        if (needed || !itl_table_is_blank(table, row, columns[i]))
            ITL_TRY(itl_table_value(table, row, columns[i], &vector.values[i], error));
    }
    const bool bare = !*itl_column_symbol(&table->columns[columns[0]]) &&
                      !itl_cell_has_unit(itl_table_text(table, row, columns[0]));
    const double length = itl_vector_length(&vector);
    const isitl_status status =
        bare && length >= implausible_length
            ? ITL_FAIL(error, ISITL_ERROR_DATA,
                       "the vector is %g m long: give the coordinates' unit, as in 'x0 (mm)'",
                       length)
            : itl_path_append(path, &vector, error);
    return itl_table_blame(table, row, -1, status, error);
}

static isitl_status read_rows(isitl_table *table, isitl_path *path, isitl_error *error)
{
    int32_t columns[ITL_VECTOR_VALUES];
    for (int i = 0; i < ITL_VECTOR_VALUES; i++) {
        ITL_TRY(itl_table_take(table, headings[i].name, headings[i].unit, &columns[i], error));
        if (i < REQUIRED && columns[i] < 0)
            return itl_table_lacks(table, headings[i].name, ", which each vector needs", error);
    }
    ITL_TRY(itl_table_report(table, error));
    for (size_t row = 0; row < table->row_count; row++)
        ITL_TRY(read_row(table, columns, row, path, error));
    return ISITL_OK;
}

isitl_status itl_read_vector_table(const char *file, isitl_path *path, isitl_error *error)
{
    static const char *const keys[] = {"x0", "y0", "x1", "y1"};
    isitl_table *table;
    path->format = "table";
    ITL_TRY(itl_table_open(path->arena.context, file,
                           &(itl_table_request){keys, ITL_LENGTH(keys), .key_unit = "m"}, &table,
                           error));
    const isitl_status status = read_rows(table, path, error);
    isitl_table_destroy(table);
    return status;
}
