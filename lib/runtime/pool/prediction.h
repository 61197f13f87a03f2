/* Predicting the sizes for each row of settings, wherever the rows come from. */
#ifndef ITL_RUNTIME_POOL_PREDICTION_H
#define ITL_RUNTIME_POOL_PREDICTION_H

#include <isitl/prediction.h>

enum {
    ITL_PREDICTION_RESULTS = ISITL_PREDICTION_RESULT_KEYHOLE_FLUCTUATION + 1
};

typedef struct {
    const isitl_model *model;
    int32_t level, input_count;
    int64_t row_count;

    /* Fills in a row's inputs. A failure refuses that row alone. */
    isitl_status (*read)(const void *source, int64_t row, double *inputs, isitl_error *error);
    const void *source;

    const int32_t *wanted;
    int32_t wanted_count;
    double *values; /* [row_count][wanted_count] */

    /* Unless NULL, receives each row in turn. `results` has them all but the intervals, and `cause`
     * is why the row is refused, or "". A failure ends the batch. */
    isitl_status (*receive)(void *user, const double *inputs, const double *results,
                            const char *cause, isitl_error *error);
    void *user;
} itl_prediction_batch;

/* Does what isitl_model_predict promises. If every row is refused, none is received. */
isitl_status itl_prediction_batch_run(const itl_prediction_batch *batch, isitl_error *error);

#endif
