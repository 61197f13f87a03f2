/* The columns that hold a model's settings, in a table of settings or of tracks. */
#ifndef ITL_SURROGATE_TABLES_MODEL_COLUMNS_H
#define ITL_SURROGATE_TABLES_MODEL_COLUMNS_H

#include "formats/table/columns.h"

#include <isitl/model.h>

/* Words that several readers' messages share. */
#define ITL_NEEDED_INPUT ", which is an input of the model: add one, or give its value as an option"
#define ITL_NO_EFFECT "these columns have no effect, because the model lacks them: "

typedef struct {
    isitl_table *table;
    const isitl_model *model;
    int32_t settings[ISITL_MAX_SETTINGS]; /* columns, or -1 for the model's default */
    int32_t part[2];                      /* the columns of the hatch and the layer, or -1 */
    int32_t alloy;                        /* the column that selects rows, or -1 */
    char alloy_names[128];                /* of the alloy to select, separated by '|' */
    char unused[128];                     /* settings that the table has and the model lacks */
} itl_model_columns;

/* Opens the table and takes those columns. `key` is another column that marks the header, or NULL.
 * With `options_must_apply`, a given value that a column overrides is an error. The caller destroys
 * `columns->table`, even after a failure. */
isitl_status itl_model_columns_open(itl_model_columns *columns, const isitl_model *model,
                                    const char *path, const char *key, const char *const *given,
                                    int32_t given_count, bool options_must_apply,
                                    isitl_error *error);

/* Also takes any columns of the hatch and the layer. The layer's may be the powder's too. */
isitl_status itl_model_columns_take_part(itl_model_columns *columns, isitl_error *error);

/* Replaces the hatch and the layer by a row's, where it has them. */
isitl_status itl_model_columns_part(const itl_model_columns *columns, size_t row, double part[2],
                                    isitl_error *error);

/* The model's inputs, with its optional ones if the table has them. */
int32_t itl_model_columns_input_count(const itl_model_columns *columns);

/* itl_table_report, with the settings that have no column or no effect. */
isitl_status itl_model_columns_report(const itl_model_columns *columns, isitl_error *error);

/* Whether the row is of the model's alloy, or does not say. */
bool itl_model_columns_select(const itl_model_columns *columns, size_t row);

/* One setting of a row, checked against the model. After a failure of that check, the value is
 * still the cell's. */
isitl_status itl_model_columns_value(const itl_model_columns *columns, size_t row, int32_t setting,
                                     double *value, isitl_error *error);

#endif
