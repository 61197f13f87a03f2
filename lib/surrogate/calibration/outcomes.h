/* The outcomes of parts: reading them from a table, and adding them to a model's. */
#ifndef ITL_SURROGATE_CALIBRATION_OUTCOMES_H
#define ITL_SURROGATE_CALIBRATION_OUTCOMES_H

#include "surrogate/calibration/tracks.h"
#include "surrogate/tables/model_columns.h"

enum {
    ITL_OUTCOME_COUNT = ISITL_OUTCOME_NOT_BALLED + 1,
    ITL_ROW_OUTCOMES = 2
};

/* Each is a column, or -1. */
typedef struct {
    int32_t label, density, balling;
} itl_outcome_columns;

isitl_status itl_outcome_columns_take(isitl_table *table, itl_outcome_columns *columns,
                                      isitl_error *error);

static inline bool itl_has_outcome_columns(const itl_outcome_columns *columns)
{
    return columns->label >= 0 || columns->density >= 0 || columns->balling >= 0;
}

/* A row's outcome by its label or else its density, and then by its column of balling. Each is -1
 * where the row does not say. */
isitl_status itl_read_outcomes(const isitl_table *table, const itl_outcome_columns *columns,
                               size_t row, int32_t outcomes[ITL_ROW_OUTCOMES], isitl_error *error);

/* The outcomes of the tracks' model, and then those of the tracks that are not among them. */
isitl_status itl_merge_outcomes(const isitl_tracks *tracks, itl_trial **all, size_t *count,
                                itl_arena *arena, isitl_error *error);

#endif
