#include "runtime/pool/pool.h"
#include "surrogate/evaluation/metrics.h"
#include "surrogate/imaging/imager.h"
#include "surrogate/imaging/images.h"

/* Whole-field metrics are kept with level 0. */
typedef struct {
    double of[2][ISITL_MAX_LEVELS][ITL_METRICS];
    double inputs[ISITL_MAX_INPUTS], measured[ISITL_MAX_LEVELS][3], predicted[ISITL_MAX_LEVELS][3];
} scorecard;

struct isitl_evaluation {
    itl_arena arena;
    const isitl_model *model;
    isitl_pool *pool;
    /* Each level is scored in the window that holds it in every run, over its largest depth. */
    itl_window pools[ISITL_MAX_LEVELS];
    double deepest[ISITL_MAX_LEVELS];
    scorecard *cards;
    double *sorted;
    size_t card_capacity, sorted_capacity;
    int32_t surveyed, count, seen;
};

isitl_status isitl_evaluation_create(const isitl_model *model, isitl_evaluation **evaluation,
                                     isitl_error *error)
{
    ITL_REQUIRE(evaluation, error);
    *evaluation = NULL;
    ITL_REQUIRE(model, error);
    isitl_evaluation *made = itl_handle_create(model->arena.context, sizeof *made);
    if (made)
        made->model = model;
    ITL_HAND_OVER(made, isitl_pool_create(model, &made->pool, error), evaluation, error);
}

void isitl_evaluation_destroy(isitl_evaluation *evaluation)
{
    if (!evaluation)
        return;
    isitl_pool_destroy(evaluation->pool);
    itl_arena_free(&evaluation->arena);
}

/* The measurements of one field, which predictions are scored against. */
typedef struct {
    const isitl_field *field;
    itl_block block;
    itl_measurement gauge;
    int32_t first; /* the coldest level that closes in this field */
    itl_extent extents[ISITL_MAX_LEVELS];
    double keyhole_depth;
    float (*images)[ITL_PIXELS];
    isitl_field of_alloy; /* so that the pool is found at the model's solidus, as in training */
} truth;

static isitl_status measure(const itl_imaging *imaging, truth *t, itl_arena *arena,
                            isitl_error *error)
{
    ITL_TRY(itl_require_whole(t->field, error));
    ITL_TRY(itl_require_beam(t->field, error));
    /* A field may be cropped more tightly than those of training. Levels outside the pool that it
     * cuts off are left out of its scores. */
    t->of_alloy = *t->field;
    t->of_alloy.alloy = imaging->alloy;
    isitl_error cause;
    isitl_status status;
    while ((status = itl_measure_field(&t->of_alloy, imaging->levels + t->first,
                                       imaging->level_count - t->first, &t->block, &t->gauge, arena,
                                       &cause)) == ISITL_ERROR_CLIPPED &&
           t->first < itl_pool_level(imaging))
        t->first++;
    if (status != ISITL_OK)
        return ITL_FAIL(error, status, "%s", cause.message);
    for (int32_t level = t->first; level < imaging->level_count; level++)
        t->extents[level] = itl_measure_extent(&t->gauge, imaging->levels[level]);
    return itl_keyhole_depth(&t->block, &t->keyhole_depth, arena, error);
}

isitl_status isitl_evaluation_survey(isitl_evaluation *evaluation, const isitl_field *field,
                                     isitl_error *error)
{
    ITL_REQUIRE(evaluation && field, error);
    if (evaluation->count)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "survey every field before adding any");
    const itl_imaging *imaging = &evaluation->model->description->imaging;
    itl_arena arena = itl_arena_on(evaluation->arena.context);
    truth t = {field};
    ITL_TRY_IN(itl_arena_end(&arena, measure(imaging, &t, &arena, error)), error, "%s",
               field->name);
    for (int32_t level = 0; level < imaging->level_count; level++) {
        itl_window_include(&evaluation->pools[level], &t.extents[level]);
        evaluation->deepest[level] = fmax(evaluation->deepest[level], -t.extents[level].low[2]);
    }
    evaluation->surveyed++;
    return ISITL_OK;
}

/* 5% larger than the pools. */
static itl_window scoring_window(const isitl_evaluation *evaluation, int32_t level)
{
    itl_window window = evaluation->pools[level];
    for (int axis = 0; axis < 2; axis++) {
        const double margin = 0.025 * (window.high[axis] - window.low[axis]);
        window.low[axis] -= margin;
        window.high[axis] += margin;
    }
    return window;
}

static void score_sizes(const isitl_pool *pool, int32_t level, const itl_extent *extent,
                        double *scores)
{
    double wanted[3], sizes[3], low[3], high[3];
    itl_extent_sizes(extent, wanted);
    if (isitl_pool_size(pool, level, sizes, NULL))
        return;
    scores[ISITL_MISCALLED] = (sizes[0] > 0) != (wanted[0] > 0);
    if (!(wanted[0] > 0))
        return;
    for (int i = 0; i < 3; i++)
        scores[ISITL_LENGTH_ERROR + i] = wanted[i] > 0 ? fabs(sizes[i] / wanted[i] - 1) : NAN;
    scores[ISITL_SIZE_ERROR] =
        (scores[ISITL_LENGTH_ERROR] + scores[ISITL_WIDTH_ERROR] + scores[ISITL_DEPTH_ERROR]) / 3;
    if (isitl_pool_size_interval(pool, level, low, high, NULL))
        return;
    scores[ISITL_COVERAGE] = 0;
    for (int i = 0; i < 3; i++)
        scores[ISITL_COVERAGE] += (wanted[i] >= low[i] && wanted[i] <= high[i]) / 3.0;
}

static isitl_status score(const isitl_evaluation *evaluation, const truth *t,
                          double scores[][ITL_METRICS], itl_arena *arena, isitl_error *error)
{
    const isitl_pool *pool = evaluation->pool;
    const itl_imaging *imaging = pool->surfaces.imaging;
    const int32_t count = imaging->level_count;
    itl_overlay overlay;
    ITL_TRY(itl_overlay_build(t->field, &t->block, &t->extents[t->first], &pool->surfaces, &overlay,
                              arena, error));
    for (int32_t level = 0; level < count; level++) {
        for (int metric = 0; metric < ITL_METRICS; metric++)
            scores[level][metric] = NAN;
        if (level < t->first)
            continue;
        const itl_window window = scoring_window(evaluation, level);
        double depths[ITL_PIXELS];
        itl_surfaces_depth_image(&pool->surfaces, level, &window, depths);
        itl_score_images(t->images[level], depths, evaluation->deepest[level], scores[level]);
        score_sizes(pool, level, &t->extents[level], scores[level]);
        const itl_volumes v = itl_overlay_volumes(&overlay, imaging->levels[level]);
        if (v.truth + v.guess > 0)
            scores[level][ISITL_IOU] = v.both / (v.truth + v.guess - v.both);
    }
    if (count > t->first + 1 && t->gauge.peak > imaging->levels[t->first])
        itl_score_field(t->field, &overlay, imaging->levels[t->first], imaging->levels[count - 1],
                        scores[0]);
    scores[0][ISITL_PENETRATION] = isitl_pool_penetration(pool);
    scores[0][ISITL_KEYHOLE_ERROR] = fabs(isitl_pool_keyhole_depth(pool) - t->keyhole_depth);
    scores[0][ISITL_EXTRAPOLATED] = isitl_pool_extrapolated(pool);
    return ISITL_OK;
}

/* The model of all alloys has no runs of its own, and so no such scores. */
static isitl_status score_nearest_run(isitl_evaluation *e, const truth *t,
                                      double scores[][ITL_METRICS], itl_arena *arena,
                                      isitl_error *error)
{
    const itl_description *d = e->model->description;
    if (d->sample_count) {
        double distance;
        memcpy(e->pool->point, itl_model_nearest(e->model, e->pool->point, &distance),
               d->input_count * sizeof(double));
        itl_pool_evaluate(e->pool, e->pool->point);
        ITL_TRY(score(e, t, scores, arena, error));
        e->seen += distance < ITL_SAME_POINT;
    }
    for (int32_t level = 0; level < d->imaging.level_count; level++)
        for (int metric = 0; metric < ITL_METRICS; metric++)
            if (!d->sample_count || metric == ISITL_COVERAGE)
                scores[level][metric] = NAN;
    return ISITL_OK;
}

static isitl_status add(isitl_evaluation *e, const isitl_field *field, const double *inputs,
                        int32_t count, itl_arena *arena, isitl_error *error)
{
    const itl_imaging *imaging = &e->model->description->imaging;
    ITL_TRY(isitl_pool_predict(e->pool, inputs, count, error));
    truth t = {field};
    ITL_TRY(measure(imaging, &t, arena, error));
    ITL_NEW(t.images, imaging->level_count, arena, error);
    for (int32_t level = t.first; level < imaging->level_count; level++) {
        const itl_window window = scoring_window(e, level);
        ITL_TRY(itl_depth_images(&t.block, &window, &imaging->levels[level], 1, t.images[level],
                                 arena, error));
    }
    ITL_GROW(e->cards, e->count, e->card_capacity, &e->arena, error);
    ITL_GROW(e->sorted, e->count, e->sorted_capacity, &e->arena, error);
    scorecard *card = &e->cards[e->count];
    ITL_TRY(score(e, &t, card->of[ISITL_MODEL], arena, error));
    for (int32_t i = 0; i < isitl_model_full_input_count(e->model); i++)
        card->inputs[i] = i < count ? inputs[i] : isitl_model_setting_default(e->model, i);
    for (int32_t level = 0; level < imaging->level_count; level++) {
        itl_extent_sizes(&t.extents[level], card->measured[level]);
        ITL_TRY(isitl_pool_size(e->pool, level, card->predicted[level], error));
        for (int i = 0; level < t.first && i < 3; i++)
            card->measured[level][i] = NAN;
    }
    ITL_TRY(score_nearest_run(e, &t, card->of[ISITL_NEAREST_RUN], arena, error));
    e->count++;
    return ISITL_OK;
}

isitl_status isitl_evaluation_add(isitl_evaluation *evaluation, const isitl_field *field,
                                  const double *inputs, int32_t count, isitl_error *error)
{
    ITL_REQUIRE(evaluation && field, error);
    if (!evaluation->surveyed)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "survey every field before adding any");
    itl_arena arena = itl_arena_on(evaluation->arena.context);
    ITL_TRY_IN(itl_arena_end(&arena, add(evaluation, field, inputs, count, &arena, error)), error,
               "%s", field->name);
    return ISITL_OK;
}

int32_t isitl_evaluation_count(const isitl_evaluation *evaluation)
{
    return evaluation ? evaluation->count : 0;
}

int32_t isitl_evaluation_seen(const isitl_evaluation *evaluation)
{
    return evaluation ? evaluation->seen : 0;
}

double isitl_evaluation_score(const isitl_evaluation *evaluation, int32_t field,
                              isitl_predictor predictor, isitl_metric metric, int32_t level)
{
    level = metric >= ISITL_BOX_MAE ? 0 : level;
    if (!evaluation || field < 0 || field >= evaluation->count ||
        (unsigned)predictor > ISITL_NEAREST_RUN || (unsigned)metric >= ITL_METRICS || level < 0 ||
        level >= isitl_model_level_count(evaluation->model))
        return NAN;
    return evaluation->cards[field].of[predictor][level][metric];
}

static bool has_field(const isitl_evaluation *evaluation, int32_t field)
{
    return field >= 0 && field < isitl_evaluation_count(evaluation);
}

const double *isitl_evaluation_inputs(const isitl_evaluation *evaluation, int32_t field)
{
    return has_field(evaluation, field) ? evaluation->cards[field].inputs : NULL;
}

void isitl_evaluation_sizes(const isitl_evaluation *evaluation, int32_t field, int32_t level,
                            double measured[3], double predicted[3])
{
    const bool known = has_field(evaluation, field) && level >= 0 &&
                       level < isitl_model_level_count(evaluation->model);
    for (int i = 0; measured && predicted && i < 3; i++) {
        measured[i] = known ? evaluation->cards[field].measured[level][i] : NAN;
        predicted[i] = known ? evaluation->cards[field].predicted[level][i] : NAN;
    }
}

double isitl_evaluation_summary(isitl_evaluation *evaluation, isitl_statistic statistic,
                                isitl_predictor predictor, isitl_metric metric, int32_t level)
{
    size_t count = 0;
    double sum = 0;
    for (int32_t field = 0; field < isitl_evaluation_count(evaluation); field++) {
        const double value = isitl_evaluation_score(evaluation, field, predictor, metric, level);
        if (!isnan(value))
            sum += evaluation->sorted[count++] = value;
    }
    if (!count)
        return NAN;
    const double median = itl_median(evaluation->sorted, count);
    return statistic == ISITL_MEAN      ? sum / (double)count
           : statistic == ISITL_MEDIAN  ? median
           : statistic == ISITL_MAXIMUM ? evaluation->sorted[count - 1]
                                        : NAN;
}
