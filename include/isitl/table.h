/* A table: UTF-8 text separated by commas, semicolons or tabs, as spreadsheets write it. A header
 * may give its unit, as in "speed (mm/s)", and so may a cell. docs/formats.md has the details. */
#ifndef ISITL_TABLE_H
#define ISITL_TABLE_H

#include <isitl/context.h>

ISITL_BEGIN_DECLS

typedef struct isitl_table isitl_table;

/* The header is the first row that has a column named `key`. */
ISITL_API isitl_status isitl_table_load(const isitl_context *context, const char *path,
                                        const char *key, isitl_table **table, isitl_error *error);
ISITL_API void isitl_table_destroy(isitl_table *table);

ISITL_API int64_t isitl_table_row_count(const isitl_table *table);

/* The column's number, or -1. Case and separators do not count, and "velocity" finds "speed". */
ISITL_API int32_t isitl_table_find(const isitl_table *table, const char *name);

/* A cell in `unit`, as isitl_quantity_parse takes it. Messages name the file, the row and the
 * column. */
ISITL_API isitl_status isitl_table_number(const isitl_table *table, int64_t row, int32_t column,
                                          const char *unit, double *value, isitl_error *error);

ISITL_END_DECLS
#endif
