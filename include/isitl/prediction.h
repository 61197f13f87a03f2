/* The sizes of many pools in one call. */
#ifndef ISITL_PREDICTION_H
#define ISITL_PREDICTION_H

#include <isitl/model.h>

ISITL_BEGIN_DECLS

/* A result that the model does not have is NaN, as the pool's getters describe. */
typedef enum isitl_prediction_result {
    ISITL_PREDICTION_RESULT_LENGTH = 0,
    ISITL_PREDICTION_RESULT_WIDTH = 1,
    ISITL_PREDICTION_RESULT_DEPTH = 2,
    ISITL_PREDICTION_RESULT_KEYHOLE_DEPTH = 3,
    ISITL_PREDICTION_RESULT_LENGTH_LOW = 4, /* the ends of their 90% intervals */
    ISITL_PREDICTION_RESULT_WIDTH_LOW = 5,
    ISITL_PREDICTION_RESULT_DEPTH_LOW = 6,
    ISITL_PREDICTION_RESULT_KEYHOLE_DEPTH_LOW = 7,
    ISITL_PREDICTION_RESULT_LENGTH_HIGH = 8,
    ISITL_PREDICTION_RESULT_WIDTH_HIGH = 9,
    ISITL_PREDICTION_RESULT_DEPTH_HIGH = 10,
    ISITL_PREDICTION_RESULT_KEYHOLE_DEPTH_HIGH = 11,
    ISITL_PREDICTION_RESULT_PEAK = 12,
    ISITL_PREDICTION_RESULT_EXTRAPOLATED = 13, /* 1 or 0 */
    ISITL_PREDICTION_RESULT_STATUS = 14,       /* an isitl_status; a refused row's others are NaN */
    ISITL_PREDICTION_RESULT_ABSORBED_POWER = 15,
    ISITL_PREDICTION_RESULT_BEAD_HEIGHT = 16,
    ISITL_PREDICTION_RESULT_KEYHOLE_FLUCTUATION = 17
} isitl_prediction_result;

/* Predicts one level for each row of inputs[row_count][input_count], and puts the results that
 * `wanted` lists into values[row_count][wanted_count]. They are those that a pool would give, but
 * the nested recipe computes no temperature field for them.
 *
 * A refused row does not stop the others, and a warning counts the refused and the extrapolated
 * rows. If every row is refused, the call fails with the last one's cause. */
ISITL_API isitl_status isitl_model_predict(const isitl_model *model, const double *inputs,
                                           int64_t row_count, int32_t input_count, int32_t level,
                                           const int32_t *wanted, int32_t wanted_count,
                                           double *values, isitl_error *error);

ISITL_END_DECLS
#endif
