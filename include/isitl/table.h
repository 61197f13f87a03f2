/* A table: UTF-8 text separated by commas, semicolons or tabs, as spreadsheets write it. A header
 * may give its unit, as in "speed (mm/s)", and so may a cell. docs/tables.md has the details.
 *
 * The calls that read tables of runs, tracks and settings say how they read them in the context's
 * notes. Their argument `given` has texts such as "spot=80um", for settings that have no column. A
 * column overrides such a value, with a warning, except in its blank cells. A value that is
 * malformed, or is for nothing that the call uses, fails with ISITL_ERROR_ARGUMENT. */
#ifndef ISITL_TABLE_H
#define ISITL_TABLE_H

#include <isitl/context.h>

ISITL_BEGIN_DECLS

typedef struct isitl_table isitl_table;

/* Receives the next piece of a table's text. Any result but 0 fails the call that is writing. */
typedef int32_t (*isitl_write_fn)(void *user, const char *text, size_t size);

typedef enum isitl_table_kind {
    ISITL_TABLE_UNKNOWN = 0,
    ISITL_TABLE_RUNS = 1,
    ISITL_TABLE_TRACKS = 2,   /* measured sizes */
    ISITL_TABLE_SECTIONS = 3, /* the measured depths of a camera's runs */
    ISITL_TABLE_SETTINGS = 4,
    ISITL_TABLE_POINTS = 5,
    ISITL_TABLE_CAMERA = 6 /* temperature against counts or a ratio */
} isitl_table_kind;

/* The header is a row that has a column named `key`: of several, the one that names the most
 * quantities. */
ISITL_API isitl_status isitl_table_load(const isitl_context *context, const char *path,
                                        const char *key, isitl_table **table, isitl_error *error);

/* The same for a table of any kind that the library reads. */
ISITL_API isitl_status isitl_table_inspect(const isitl_context *context, const char *path,
                                           isitl_table **table, isitl_error *error);
ISITL_API void isitl_table_destroy(isitl_table *table);

ISITL_API int64_t isitl_table_row_count(const isitl_table *table);

/* What the table is for, by its columns. */
ISITL_API isitl_table_kind isitl_table_identify(const isitl_table *table);

/* A column's heading without a unit in brackets; its unit; and the quantity that it holds, such as
 * "depth". The last two may be "", and each is NULL if there is no such column. */
ISITL_API int32_t isitl_table_column_count(const isitl_table *table);
ISITL_API const char *isitl_table_column_name(const isitl_table *table, int32_t column);
ISITL_API const char *isitl_table_column_unit(const isitl_table *table, int32_t column);
ISITL_API const char *isitl_table_column_meaning(const isitl_table *table, int32_t column);

/* The number of the column with this name, in which case and separators do not count, or else of
 * the only one that holds this quantity: "depth" finds "melt_depth_um". Otherwise -1. */
ISITL_API int32_t isitl_table_find(const isitl_table *table, const char *name);

/* A cell in `unit`, as isitl_quantity_parse takes it. Messages name the file, the row and the
 * column. */
ISITL_API isitl_status isitl_table_number(const isitl_table *table, int64_t row, int32_t column,
                                          const char *unit, double *value, isitl_error *error);

/* Writes text as a cell of CSV: in quotes if need be, and after an apostrophe if a spreadsheet
 * would take it for a formula. Returns the cell's length, which is 0 if it does not fit. Twice the
 * text's length and 4 bytes are always enough. */
ISITL_API size_t isitl_table_format_text(const char *text, char *cell, size_t size);

ISITL_END_DECLS
#endif
