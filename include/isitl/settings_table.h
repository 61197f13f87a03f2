/* A table with a row of process settings for each prediction. docs/tables.md has the format. */
#ifndef ISITL_SETTINGS_TABLE_H
#define ISITL_SETTINGS_TABLE_H

#include <isitl/prediction.h>
#include <isitl/table.h>

ISITL_BEGIN_DECLS

typedef struct isitl_settings_table isitl_settings_table;

/* Finds a column for each of the model's settings, and says which in the context's notes. The model
 * must outlive the table. `given` is as table.h describes; a value that no row would use is an
 * error. */
ISITL_API isitl_status isitl_settings_table_load(const isitl_model *model, const char *path,
                                                 const char *const *given, int32_t given_count,
                                                 isitl_settings_table **table, isitl_error *error);
ISITL_API void isitl_settings_table_destroy(isitl_settings_table *table);

/* The first also takes any hatch and layer, for isitl_planner_check. The second gives a row's, in
 * that order, with NaN for one that the table lacks. A blank hatch is an error. */
ISITL_API isitl_status isitl_settings_table_load_parts(const isitl_model *model, const char *path,
                                                       const char *const *given,
                                                       int32_t given_count,
                                                       isitl_settings_table **table,
                                                       isitl_error *error);
ISITL_API isitl_status isitl_settings_table_part(const isitl_settings_table *table, int64_t row,
                                                 double part[2], isitl_error *error);

/* The model's inputs, with its optional ones if the table or `given` has them. */
ISITL_API int32_t isitl_settings_table_input_count(const isitl_settings_table *table);

ISITL_API int64_t isitl_settings_table_row_count(const isitl_settings_table *table);

/* A row's `count` inputs, ready for isitl_pool_predict. It fails for a row that the model cannot
 * answer for, such as one of another alloy. The inputs are filled even then, with NaN for a cell
 * that cannot be read, and the other rows stay usable. */
ISITL_API isitl_status isitl_settings_table_row(const isitl_settings_table *table, int64_t row,
                                                double *inputs, int32_t count, isitl_error *error);

/* isitl_model_predict for the table's rows. */
ISITL_API isitl_status isitl_settings_table_predict(const isitl_settings_table *table,
                                                    int32_t level, const int32_t *wanted,
                                                    int32_t wanted_count, double *values,
                                                    isitl_error *error);

/* The same as CSV, to a file or to a callback. A row has the inputs, the sizes of the melt pool (or
 * with no solidus, of the coldest level), whether it is extrapolated, and why it is refused. Memory
 * does not grow with the rows. */
ISITL_API isitl_status isitl_settings_table_save(const isitl_settings_table *table,
                                                 const char *path, isitl_error *error);
ISITL_API isitl_status isitl_settings_table_write(const isitl_settings_table *table,
                                                  isitl_write_fn write, void *user,
                                                  isitl_error *error);

ISITL_END_DECLS
#endif
