/* A table of runs' contents. */
#ifndef ITL_SURROGATE_TABLES_RUNS_H
#define ITL_SURROGATE_TABLES_RUNS_H

#include "formats/table/columns.h"

#include <isitl/runs.h>

enum {
    ITL_LASER_X,
    ITL_LASER_Y,
    ITL_SURFACE_Z,
    ITL_HEADING,
    ITL_PLACEMENT_COLUMNS
};

/* Columns are the table's, or -1. */
struct isitl_runs {
    isitl_table *table;         /* whose arena holds the runs too */
    const isitl_reader *reader; /* or NULL */
    int32_t count;
    int32_t file, group, placement[ITL_PLACEMENT_COLUMNS];
    int32_t *settings, setting_count;
    int32_t *numbers; /* of each row's run, or -1 throughout */
};

/* The SI unit of a setting's column, or its label. */
const char *itl_runs_unit(const isitl_runs *runs, int32_t column);

/* Whether a column has another purpose than a setting. */
bool itl_runs_is_reserved(const isitl_runs *runs, int32_t column);

/* The column that was read as this setting, or else that is headed so, or -1. */
int32_t itl_runs_find(const isitl_runs *runs, const char *name);

/* That column as one of a model's settings. A model may know it by its heading, such as "spot_um",
 * and then takes its numbers as they are. */
itl_column itl_runs_column_as(const isitl_runs *runs, int32_t column, const isitl_model *model,
                              int32_t setting);

/* Passes on a status, naming the row if it is a failure. */
isitl_status itl_runs_blame(const isitl_runs *runs, int32_t row, isitl_status status,
                            isitl_error *error);

#endif
