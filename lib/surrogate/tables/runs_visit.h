/* Reading each field of a table of runs, several at once, and passing it to a callback. */
#ifndef ITL_SURROGATE_TABLES_RUNS_VISIT_H
#define ITL_SURROGATE_TABLES_RUNS_VISIT_H

#include "surrogate/tables/runs.h"

/* Which settings to read from each row, and the object that the callback adds the fields to. */
typedef struct {
    const isitl_runs *runs;
    int32_t count, columns[ISITL_MAX_SETTINGS];
    itl_column as[ISITL_MAX_SETTINGS]; /* the meaning and the unit to read each column with */
    const isitl_model *model;          /* or NULL; it checks the values against its ranges */
    int32_t model_settings[ISITL_MAX_SETTINGS]; /* the model's setting for each column */
    void *target;
    bool concurrent; /* the callback may run for several rows at once */
} itl_runs_visit;

/* `values` has the row's settings, in the order of the visit's columns. */
typedef isitl_status (*itl_field_visitor)(const itl_runs_visit *v, int32_t row,
                                          const isitl_field *field, const double *values,
                                          isitl_error *error);

/* Sets up a visit that reads all of the table's own settings. */
isitl_status itl_runs_visit_init(const isitl_runs *runs, void *target, itl_runs_visit *v,
                                 isitl_error *error);

/* Checks every row's settings before it reads the first field. `stage` names the progress. */
isitl_status itl_runs_each_field(const itl_runs_visit *v, const char *stage,
                                 itl_field_visitor action, isitl_error *error);

#endif
