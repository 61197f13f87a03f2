/* Choosing a table's columns, and saying what was chosen. Every kind of table is read this way:
 * open it, take a column for each quantity, report, and read the cells. */
#ifndef ITL_FORMATS_TABLE_COLUMNS_H
#define ITL_FORMATS_TABLE_COLUMNS_H

#include "formats/table/table.h"

/* Finds the column of a quantity, or gives -1, and fails if two have an equal claim. `name` is in
 * the vocabulary or is a setting of the user's own; `unit` is SI, or NULL for text. Both must
 * outlive the table. A value that was given for the quantity stands in for blank cells, or for the
 * whole column. */
isitl_status itl_table_take(isitl_table *table, const char *name, const char *unit, int32_t *column,
                            isitl_error *error);

/* The column of a layer's thickness, or -1. It may already stand in for the powder. */
int32_t itl_table_take_layer(isitl_table *table);

/* The failure for a quantity that must have a column. `why` continues the sentence. */
isitl_status itl_table_lacks(const isitl_table *table, const char *name, const char *why,
                             isitl_error *error);

/* Notes which column became what, and warns of ignored ones that may have been meant. Fails if a
 * given value was not taken. */
isitl_status itl_table_report(const isitl_table *table, isitl_error *error);

/* The best column of a quantity in the vocabulary, without taking it; -1 for none or a tie. */
int32_t itl_table_find_meaning(const isitl_table *table, const char *name);

/* The unit that a column's heading states, or "". */
const char *itl_column_symbol(const itl_column *column);

/* Whether a cell is a number followed by a unit. */
bool itl_cell_has_unit(const char *cell);

/* Whether a cell says that it has nothing, as "", "-" and "N/A" do. */
bool itl_is_blank(const char *text);

/* Whether the cell is blank, and nothing stands in for it. A column of -1 is blank. */
bool itl_table_is_blank(const isitl_table *table, size_t row, int32_t column);

/* A cell of a column that was taken, as its quantity. Messages name the file and the row. */
isitl_status itl_table_value(const isitl_table *table, size_t row, int32_t column, double *value,
                             isitl_error *error);

/* The same with `as` in place of what the column was taken as. */
isitl_status itl_table_value_as(const isitl_table *table, size_t row, int32_t column,
                                const itl_column *as, double *value, isitl_error *error);

/* Two columns as arrays in the table's arena, in rising order of the first. At most 2^20 rows. */
isitl_status itl_table_curve(isitl_table *table, int32_t x_column, int32_t y_column, double **x,
                             double **y, isitl_error *error);

/* Passes on the status of a check on a cell's value. A failure gets the file and the row, and
 * advice that fits how the cell gave its unit. `column` may be -1. */
isitl_status itl_table_blame(const isitl_table *table, size_t row, int32_t column,
                             isitl_status status, isitl_error *error);

#endif
