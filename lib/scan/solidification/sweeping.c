#include "scan/solidification/sweeping.h"

#include "scan/solidification/pending.h"
#include "scan/walk.h"

#include <isitl/pool.h>

enum {
    BATCH = 256,
    SAMPLES = 24, /* along the line on which a node passes through the pool */
    HALVINGS = 7,
    FRONT = 0,
    REAR = 1
};

typedef struct {
    isitl_scan *scan;
    isitl_pool *pool;
    itl_lattice lattice;
    itl_pending pending;
    itl_summary summary;

    /* The step that is being swept. */
    const itl_pass *pass;
    const double *step;
    double speed;
    double length, scale; /* of the steady pool, and the step's size over that */

    /* Its nodes: where they are in the steady pool, and when the beam is abreast of them. */
    int32_t count;
    itl_melting meltings[BATCH];
    double points[BATCH][3], times[BATCH];
    double inside[2][BATCH], outside[2][BATCH]; /* the x on either side of each crossing */
    bool molten[BATCH];
} sweep;

/* Gas counts as melt only where it is the keyhole. */
static isitl_status test_points(sweep *s, isitl_error *error)
{
    double temperatures[BATCH];
    uint8_t regions[BATCH];
    ITL_TRY(isitl_pool_temperature(s->pool, *s->points, s->count, temperatures, regions, error));
    const double spot = s->pass->vector.spot;
    for (int32_t i = 0; i < s->count; i++)
        s->molten[i] = regions[i] == ISITL_HOTTER || temperatures[i] >= s->scan->liquidus ||
                       (regions[i] == ISITL_GAS && hypot(s->points[i][0], s->points[i][1]) < spot);
    return ISITL_OK;
}

/* Brackets the first and the last place on each node's line that is molten, or leaves NaN. */
static isitl_status bracket(sweep *s, isitl_error *error)
{
    const double front = fmin(s->length, 2 * s->pass->vector.spot);
    const double gap = (front + 1.2 * s->length) / SAMPLES;
    for (int32_t i = 0; i < s->count; i++)
        s->inside[FRONT][i] = s->inside[REAR][i] = NAN;
    for (int sample = 0; sample < SAMPLES; sample++) {
        const double x = front - sample * gap;
        for (int32_t i = 0; i < s->count; i++)
            s->points[i][0] = x;
        ITL_TRY(test_points(s, error));
        for (int32_t i = 0; i < s->count; i++)
            if (s->molten[i]) {
                s->inside[FRONT][i] = fmax(s->inside[FRONT][i], x);
                s->inside[REAR][i] = x;
            }
    }
    for (int32_t i = 0; i < s->count; i++) {
        s->outside[FRONT][i] = s->inside[FRONT][i] + gap;
        s->outside[REAR][i] = s->inside[REAR][i] - gap;
    }
    return ISITL_OK;
}

static isitl_status bisect(sweep *s, int end, isitl_error *error)
{
    for (int halving = 0; halving < HALVINGS; halving++) {
        for (int32_t i = 0; i < s->count; i++)
            s->points[i][0] =
                isnan(s->inside[end][i]) ? 0 : (s->inside[end][i] + s->outside[end][i]) / 2;
        ITL_TRY(test_points(s, error));
        for (int32_t i = 0; i < s->count; i++)
            if (!isnan(s->inside[end][i]))
                (s->molten[i] ? s->inside : s->outside)[end][i] = s->points[i][0];
    }
    return ISITL_OK;
}

/* Where the pool's field has no gradient, as at a free surface, the cooling is that of Rosenthal's
 * tail, whose rise falls inversely with the distance behind the beam. */
static void describe(sweep *s, int32_t i, const double gradient[3])
{
    const double per_length = s->scale / s->speed, rear = s->outside[REAR][i];
    const double tail = (s->scan->liquidus - s->step[ISITL_STEP_RESULT_PREHEAT]) /
                        fmax(-rear, s->pass->vector.spot / 2);
    const double slope = gradient[0] > 0 ? gradient[0] : tail;
    const double steepness = gradient[0] > 0 ? sqrt(itl_dot(gradient, gradient, 3)) : tail;
    const double rest = s->pass->length > 0 ? 0 : s->pass->segment.end;
    double *results = s->meltings[i].results;
    results[ISITL_MELTING_RESULT_MELT_TIME] =
        fmax(s->times[i] - s->inside[FRONT][i] * per_length, s->pass->stroke.onset);
    results[ISITL_MELTING_RESULT_FREEZE_TIME] = fmax(s->times[i] - rear * per_length, rest);
    results[ISITL_MELTING_RESULT_COOLING_RATE] = slope / per_length;
    results[ISITL_MELTING_RESULT_GRADIENT] = steepness / s->scale;
    results[ISITL_MELTING_RESULT_GROWTH_RATE] = s->speed * slope / steepness;
}

static isitl_status finish_batch(sweep *s, isitl_error *error)
{
    double gradients[BATCH][3];
    if (!s->count)
        return ISITL_OK;
    ITL_TRY(bracket(s, error));
    ITL_TRY(bisect(s, FRONT, error));
    ITL_TRY(bisect(s, REAR, error));
    ITL_TRY(isitl_pool_gradient(s->pool, *s->points, s->count, *gradients, error));
    const double lead = s->scan->options[ISITL_SCAN_OPTION_STEP] + 2 * s->pass->vector.spot;
    for (int32_t i = 0; i < s->count; i++) {
        if (isnan(s->inside[REAR][i]))
            continue;
        describe(s, i, gradients[i]);
        ITL_TRY(itl_pending_add(&s->pending, &s->meltings[i],
                                s->step[ISITL_STEP_RESULT_TIME] - lead / s->speed, error));
    }
    s->count = 0;
    return ISITL_OK;
}

/* `along` is the nearest point of the vector, and `aside` the distance from that. */
static isitl_status add_column(sweep *s, int32_t column, int32_t row, double along, double aside,
                               isitl_error *error)
{
    const itl_lattice *lattice = &s->lattice;
    const itl_segment *segment = &s->pass->segment;
    const double time = s->pass->length > 0 ? segment->start + along / s->speed
                                            : (segment->start + segment->end) / 2;
    for (int32_t level = 0; itl_level_depth(lattice, level) < s->step[ISITL_STEP_RESULT_DEPTH];
         level++) {
        const int32_t i = s->count++;
        s->meltings[i] = (itl_melting){{column, row, level},
                                       .results = {column * lattice->cell, row * lattice->cell,
                                                   itl_level_height(lattice, level)}};
        s->points[i][1] = aside / s->scale;
        s->points[i][2] = -itl_level_depth(lattice, level) / s->scale;
        s->times[i] = time;
        if (s->count == BATCH)
            ITL_TRY(finish_batch(s, error));
    }
    return ISITL_OK;
}

static isitl_status sweep_span(sweep *s, const double span[2], isitl_error *error)
{
    const double half = s->step[ISITL_STEP_RESULT_WIDTH] / 2, cell = s->lattice.cell;
    const double *from = s->pass->vector.from, *d = s->pass->direction;
    if (s->step[ISITL_STEP_RESULT_DEPTH] > ITL_MOST_LEVELS * cell ||
        2 * half > ITL_MOST_LEVELS * cell)
        return itl_too_many_nodes(error);
    int32_t low[2], high[2];
    for (int axis = 0; axis < 2; axis++) {
        const double a = from[axis] + span[0] * d[axis], b = from[axis] + span[1] * d[axis];
        low[axis] = (int32_t)ceil((fmin(a, b) - half) / cell);
        high[axis] = (int32_t)floor((fmax(a, b) + half) / cell);
    }
    for (int32_t row = low[1]; row <= high[1]; row++)
        for (int32_t column = low[0]; column <= high[0]; column++) {
            const double x = column * cell - from[0], y = row * cell - from[1];
            const double along = itl_clamp(x * d[0] + y * d[1], 0, s->pass->length);
            const double aside = hypot(x - along * d[0], y - along * d[1]);
            if (aside < half && along >= span[0] && along <= span[1])
                ITL_TRY(add_column(s, column, row, along, aside, error));
        }
    return finish_batch(s, error);
}

static isitl_status sweep_step(void *user, const itl_step *step, isitl_error *error)
{
    sweep *s = user;
    const isitl_stepper *stepper = &s->scan->stepper;
    const isitl_model *model = stepper->model;
    const itl_pass *pass = s->pass = step->pass;
    s->step = step->results;
    s->speed = pass->length > 0 ? pass->vector.speed : pass->vector.spot / pass->vector.exposure;
    itl_summary_add(&s->summary, stepper, pass, s->step, false);
    double inputs[ISITL_MAX_SETTINGS], sizes[3];
    memcpy(inputs, pass->inputs, sizeof inputs);
    inputs[stepper->places[ITL_SETTING_PREHEAT]] =
        fmin(s->step[ISITL_STEP_RESULT_PREHEAT], itl_highest_preheat(stepper));
    ITL_TRY(isitl_pool_predict(s->pool, inputs, isitl_model_full_input_count(model), error));
    ITL_TRY(isitl_pool_size(s->pool, isitl_model_melt_level(model), sizes, error));
    s->length = sizes[ISITL_LENGTH];
    s->scale = s->step[ISITL_STEP_RESULT_DEPTH] / sizes[ISITL_DEPTH];
    return s->scale > 0 ? sweep_span(s, step->span, error) : ISITL_OK;
}

static isitl_status begin_layer(void *user, size_t layer, [[maybe_unused]] double temperature,
                                isitl_error *error)
{
    sweep *s = user;
    s->lattice = itl_lattice_under(s->scan->path->layers[layer].z, s->lattice.cell);
    return itl_pending_flush(&s->pending, error);
}

static isitl_status sweep_layers(sweep *s, const itl_timeline *t, itl_arena *arena,
                                 isitl_error *error)
{
    const itl_visitor visitor = {s, begin_layer, sweep_step, .stage = "solidifying"};
    itl_part *part;
    itl_walk *walk;
    ITL_TRY(itl_part_create(t, arena, &part, error));
    ITL_TRY(itl_walk_create(t, part, &visitor, arena, &walk, error));
    ITL_TRY(itl_walk_layers(walk, 0, t->end_layer, error));
    itl_note_doubts(s->scan, s->summary.sums);
    return itl_pending_flush(&s->pending, error);
}

isitl_status itl_sweep_model(const itl_timeline *timeline, double cell, itl_result_rows *rows,
                             itl_arena *arena, isitl_error *error)
{
    const isitl_model *model = timeline->scan->stepper.model;
    const double hottest = isitl_model_level(model, isitl_model_level_count(model) - 1);
    if (hottest < timeline->scan->liquidus - 0.5)
        return ITL_FAIL(
            error, ISITL_ERROR_UNSUPPORTED,
            "the model's levels end at %g K: train it with the liquidus, %g K, among them", hottest,
            timeline->scan->liquidus);
    sweep *s;
    ITL_NEW(s, 1, arena, error);
    s->scan = timeline->scan;
    s->lattice.cell = cell;
    s->pending = (itl_pending){.arena = arena, .rows = rows};
    ITL_TRY(isitl_pool_create(model, &s->pool, error));
    const isitl_status status = sweep_layers(s, timeline, arena, error);
    isitl_pool_destroy(s->pool);
    return status;
}
