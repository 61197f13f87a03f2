#include "runtime/pool/prediction.h"

#include "runtime/core/results.h"
#include "runtime/pool/pool.h"

enum {
    ROWS_BETWEEN_REPORTS = 4096
};

typedef struct {
    const itl_prediction_batch *batch;
    isitl_pool *pool; /* only for sizes that come from images */
    bool with_intervals;
    double inputs[ISITL_MAX_INPUTS], results[ITL_PREDICTION_RESULTS];
    isitl_error cause;
} predictor;

static void put_details(predictor *p, const itl_estimate *estimate)
{
    if (!p->batch->model->any_alloy) {
        p->results[ISITL_PREDICTION_RESULT_PEAK] = exp(estimate->scalars[ITL_LOG_PEAK]);
        return;
    }
    const itl_alloy_pool *pool = &estimate->alloy;
    p->results[ISITL_KEYHOLE] = pool->sizes[ISITL_KEYHOLE];
    p->results[ISITL_PREDICTION_RESULT_PEAK] = pool->peak;
    p->results[ISITL_PREDICTION_RESULT_ABSORBED_POWER] = pool->absorptance * pool->power;
    p->results[ISITL_PREDICTION_RESULT_BEAD_HEIGHT] = pool->bead_height;
    p->results[ISITL_PREDICTION_RESULT_KEYHOLE_FLUCTUATION] = pool->keyhole_fluctuation;
}

static isitl_status predict_by_regression(predictor *p)
{
    const isitl_model *model = p->batch->model;
    double point[ISITL_MAX_INPUTS];
    bool extrapolated;
    ITL_TRY(
        itl_model_point(model, p->inputs, p->batch->input_count, point, &extrapolated, &p->cause));
    itl_estimate estimate;
    itl_model_estimate(model, point, &estimate);
    itl_estimate_sizes(model, &estimate, p->batch->level, p->results);
    if (p->with_intervals)
        itl_estimate_intervals(model, point, &estimate, p->batch->level,
                               p->results + ISITL_PREDICTION_RESULT_LENGTH_LOW,
                               p->results + ISITL_PREDICTION_RESULT_LENGTH_HIGH);
    put_details(p, &estimate);
    p->results[ISITL_PREDICTION_RESULT_EXTRAPOLATED] =
        extrapolated || itl_estimate_is_unfamiliar(model, &estimate);
    return ISITL_OK;
}

static isitl_status predict_by_pool(predictor *p)
{
    ITL_TRY(isitl_pool_predict(p->pool, p->inputs, p->batch->input_count, &p->cause));
    itl_pool_sizes(p->pool, p->batch->level, p->results);
    p->results[ISITL_PREDICTION_RESULT_EXTRAPOLATED] = isitl_pool_extrapolated(p->pool);
    if (!p->batch->model->any_alloy)
        return ISITL_OK;
    put_details(p, &p->pool->estimate);
    return itl_pool_intervals(p->pool, p->batch->level,
                              p->results + ISITL_PREDICTION_RESULT_LENGTH_LOW,
                              p->results + ISITL_PREDICTION_RESULT_LENGTH_HIGH, &p->cause);
}

static isitl_status predict_row(predictor *p, int64_t row)
{
    for (int i = 0; i < ITL_PREDICTION_RESULTS; i++)
        p->results[i] = NAN;
    isitl_status status = p->batch->read(p->batch->source, row, p->inputs, &p->cause);
    if (status == ISITL_OK)
        status = p->pool ? predict_by_pool(p) : predict_by_regression(p);
    p->results[ISITL_PREDICTION_RESULT_STATUS] = status;
    return status;
}

/* Rows may be printed as they are received, so this is checked before the first. */
static isitl_status require_an_answer(predictor *p, isitl_error *error)
{
    isitl_status status = ISITL_OK;
    for (int64_t row = 0; row < p->batch->row_count; row++) {
        status = predict_row(p, row);
        if (status == ISITL_OK)
            break;
    }
    return status == ISITL_OK ? ISITL_OK
                              : ITL_FAIL(error, status, "every row is refused; the last because %s",
                                         p->cause.message);
}

static isitl_status predict_rows(predictor *p, isitl_error *error)
{
    const itl_prediction_batch *b = p->batch;
    const isitl_context *context = b->model->arena.context;
    const bool reports = b->row_count > ROWS_BETWEEN_REPORTS;
    long long refused = 0, extrapolated = 0;
    ITL_TRY(require_an_answer(p, error));
    for (int64_t row = 0; row < b->row_count; row++) {
        if (reports && row % ROWS_BETWEEN_REPORTS == 0)
            ITL_TRY(itl_progress(context, "predicting", (double)row / (double)b->row_count, error));
        const bool answered = predict_row(p, row) == ISITL_OK;
        refused += !answered;
        extrapolated += p->results[ISITL_PREDICTION_RESULT_EXTRAPOLATED] > 0;
        itl_copy_wanted(p->results, b->wanted, b->wanted_count, b->values, (size_t)row);
        if (b->receive)
            ITL_TRY(b->receive(b->user, p->inputs, p->results, answered ? "" : p->cause.message,
                               error));
    }
    ITL_TRY(reports ? itl_progress(context, "predicting", 1, error) : ISITL_OK);
    if (refused || extrapolated)
        itl_note(context, ISITL_NOTE_WARNING,
                 "of %lld rows, %lld are refused and %lld extrapolated", (long long)b->row_count,
                 refused, extrapolated);
    return ISITL_OK;
}

isitl_status itl_prediction_batch_run(const itl_prediction_batch *batch, isitl_error *error)
{
    ITL_TRY(itl_check_level(&batch->model->description->imaging, batch->level, error));
    ITL_TRY(itl_check_wanted(batch->wanted, batch->wanted_count, ITL_PREDICTION_RESULTS, error));
    predictor p = {.batch = batch};
    for (int32_t i = 0; i < batch->wanted_count; i++)
        p.with_intervals |= itl_within(batch->wanted[i], ISITL_PREDICTION_RESULT_LENGTH_LOW,
                                       ISITL_PREDICTION_RESULT_KEYHOLE_DEPTH_HIGH);
    if (!itl_estimates_level(batch->model, batch->level))
        ITL_TRY(isitl_pool_create(batch->model, &p.pool, error));
    const isitl_status status = predict_rows(&p, error);
    isitl_pool_destroy(p.pool);
    return status;
}

typedef struct {
    const double *inputs;
    size_t count;
} input_rows;

static isitl_status read_array(const void *source, int64_t row, double *inputs, isitl_error *error)
{
    (void)error;
    const input_rows *rows = source;
    memcpy(inputs, rows->inputs + (size_t)row * rows->count, rows->count * sizeof *inputs);
    return ISITL_OK;
}

isitl_status isitl_model_predict(const isitl_model *model, const double *inputs, int64_t row_count,
                                 int32_t input_count, int32_t level, const int32_t *wanted,
                                 int32_t wanted_count, double *values, isitl_error *error)
{
    ITL_REQUIRE(model && inputs && (values || !wanted_count), error);
    ITL_REQUIRE(row_count >= 0 && row_count <= ITL_MAX_POINTS, error);
    ITL_REQUIRE(itl_takes_input_count(model, input_count), error);
    const itl_prediction_batch batch = {.model = model,
                                        .level = level,
                                        .input_count = input_count,
                                        .row_count = row_count,
                                        .read = read_array,
                                        .source = &(input_rows){inputs, (size_t)input_count},
                                        .wanted = wanted,
                                        .wanted_count = wanted_count,
                                        .values = values};
    return itl_prediction_batch_run(&batch, error);
}
