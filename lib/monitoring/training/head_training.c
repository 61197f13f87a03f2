#include "monitoring/training/head_training.h"

#include "runtime/camera/depth.h"

#include <stdatomic.h>

constexpr int quantities = 2; /* the correction and the growth */
constexpr float error_weight = 0.25f;
constexpr float least_error = 0.002f;

/* The tolerances of a beam's place are never less than these. */
constexpr double least_tolerances[2] = {0.35, 0.25};

typedef struct {
    float features[ITL_FRAME_FEATURES];
    float targets[ITL_DEPTH_HEAD_OUTPUTS];
    float outputs[ITL_DEPTH_HEAD_OUTPUTS];
    float hot_spot[2]; /* from the beam, along and across, over the way from there to the front */
    bool has_pool, distorted;
} sample;

typedef struct {
    const itl_head_training *training;
    itl_depth_head *head;
    itl_arena arena;
    sample *samples;
    int32_t count;
    atomic_int taken;
    isitl_depth **predictors; /* one for each thread */
    double *scratch;          /* a number for each sample */
    bool errors_known;        /* the targets of the last two outputs are set */
} job;

static void take_sample(const job *j, isitl_depth *depth, int32_t index)
{
    const itl_depth_examples *e = j->training->examples;
    const itl_optics *optics = &e->set->optics;
    const int32_t frame = e->rows[itl_share(j->training->count, j->count, index)];
    itl_random random = itl_random_stream(j->training->seed, 3, index);
    float window[ITL_MAX_WINDOW * ITL_MAX_WINDOW];
    const itl_placement placement = itl_draw_window(e, frame, &random, window);
    sample *s = &j->samples[index];
    s->has_pool = isitl_depth_predict(depth, ISITL_FLOAT32, window, 0, nullptr) == ISITL_OK &&
                  depth->view.survey.molten >= ITL_LEAST_MOLTEN_PIXELS;
    if (!s->has_pool)
        return;
    memcpy(s->features, depth->features, sizeof s->features);
    const double truth = itl_log_depth(optics, placement.magnification * e->set->deepest[frame]);
    s->targets[ITL_HEAD_CORRECTION] = (float)(truth - depth->seen.mean);
    s->targets[ITL_HEAD_GROWTH] =
        (float)(truth - itl_log_depth(optics, placement.magnification * e->set->steady[frame]));
    const itl_landmarks found =
        itl_find_landmarks(e->kernels, optics, window, depth->view.survey.peak);
    s->hot_spot[0] = (float)(found.x / found.way);
    s->hot_spot[1] = (float)(found.y / found.way);
    s->distorted = placement.distorted;
}

static void take_samples(void *user, int32_t worker)
{
    job *j = user;
    for (int32_t index; (index = atomic_fetch_add(&j->taken, 1)) < j->count;)
        take_sample(j, j->predictors[worker], index);
}

/* Keeps only the samples with a pool. The paper's networks are a hundred times slower. */
static isitl_status draw_samples(job *j, double share, isitl_error *error)
{
    const itl_head_training *t = j->training;
    const int32_t threads = j->arena.context->threads;
    const double middle = (t->examples->set->optics.side - 1) / 2.0;
    const double most = t->examples->architecture == ISITL_ARCHITECTURE_PAPER ? 1500 : 30000;
    j->count = (int32_t)fmax(share * fmin(most * fmin(t->effort, 10), 40.0 * t->count), 16);
    ITL_NEW(j->samples, j->count, &j->arena, error);
    ITL_NEW(j->scratch, j->count, &j->arena, error);
    ITL_NEW(j->predictors, threads, &j->arena, error);
    isitl_status status = ISITL_OK;
    for (int32_t i = 0; i < threads && status == ISITL_OK; i++)
        if ((status = isitl_depth_create(t->model, nullptr, &j->predictors[i], error)) ==
            ISITL_OK) {
            j->predictors[i]->raw = true;
            j->predictors[i]->pose = (itl_pose){middle, middle, 0};
        }
    itl_parallel_for(j->arena.context, status == ISITL_OK ? threads : 0, take_samples, j);
    for (int32_t i = 0; i < threads; i++)
        isitl_depth_destroy(j->predictors[i]);
    int32_t kept = 0;
    for (int32_t i = 0; i < j->count; i++)
        if (j->samples[i].has_pool)
            j->samples[kept++] = j->samples[i];
    j->count = kept;
    return status;
}

static double quantile_of_scratch(const job *j, double share)
{
    itl_sort(j->scratch, j->count);
    return j->scratch[(size_t)(share * (j->count - 1))];
}

/* Spatter can put the hottest region anywhere, so distorted samples count as exact. */
static void find_beam_rule(const job *j, itl_beam_rule *rule)
{
    double plain = 0;
    for (int32_t i = 0; i < j->count; i++) {
        j->scratch[i] = -j->samples[i].hot_spot[0];
        plain += j->samples[i].distorted ? 0 : 1.0 / j->count;
    }
    rule->share = (float)quantile_of_scratch(j, 0.5);
    for (int axis = 0; axis < 2; axis++) {
        for (int32_t i = 0; i < j->count; i++) {
            const sample *s = &j->samples[i];
            j->scratch[i] = s->distorted ? 0 : fabsf(s->hot_spot[axis] + (axis ? 0 : rule->share));
        }
        rule->tolerances[axis] =
            (float)fmax(quantile_of_scratch(j, 1 - 0.03 * plain), least_tolerances[axis]);
    }
}

static void find_scales(const job *j)
{
    double sums[ITL_FRAME_FEATURES] = {}, squares[ITL_FRAME_FEATURES] = {};
    for (const sample *s = j->samples; s < j->samples + j->count; s++)
        for (int i = 0; i < ITL_FRAME_FEATURES; i++) {
            sums[i] += s->features[i];
            squares[i] += itl_square(s->features[i]);
        }
    for (int i = 0; i < ITL_FRAME_FEATURES; i++) {
        const double mean = sums[i] / j->count;
        j->head->centres[i] = (float)mean;
        j->head->scales[i] = (float)(1 / sqrt(fmax(squares[i] / j->count - mean * mean, 0) + 1e-3));
    }
}

static void give_example(const void *source, int32_t index, itl_random *,
                         const itl_example *example)
{
    const job *j = source;
    itl_head_standardise(j->head, j->samples[index].features, example->input);
    memcpy(example->target, j->samples[index].targets, sizeof j->samples->targets);
    for (int i = 0; i < quantities; i++)
        example->weight[ITL_HEAD_CORRECTION_ERROR + i] = j->errors_known ? error_weight : 0.01f;
}

static isitl_status run_head(job *j, const itl_network *network, isitl_error *error)
{
    itl_plan plan;
    ITL_TRY(itl_plan_init(&plan, network, 1, ITL_SINGLES, &j->arena, error));
    for (sample *s = j->samples; s < j->samples + j->count; s++) {
        itl_head_standardise(j->head, s->features, plan.tensors[0]);
        memcpy(s->outputs, itl_plan_forward(&plan, j->head->weights, 1), sizeof s->outputs);
    }
    return ISITL_OK;
}

/* The loss is close to the absolute error, so every output is a median. */
static isitl_status fit(job *j, const itl_network *network, isitl_error *error)
{
    const int32_t steps = j->count / 12 + (int32_t)fmin(2000 * j->training->effort, 200);
    const itl_fit fitting = {"intervals",
                             network,
                             j->head->weights,
                             network->layer_count,
                             give_example,
                             j,
                             j->count,
                             .schedule = {steps, 64, j->errors_known ? 2e-3 : 4e-3, 0.05},
                             .seed = j->training->seed + j->errors_known,
                             .knee = 0.01f};
    ITL_TRY(itl_fit_run(j->arena.context, &fitting, nullptr, error));
    return run_head(j, network, error);
}

static float error_of(const sample *s, int quantity)
{
    return fabsf(s->targets[quantity] - s->outputs[quantity]);
}

static double median_error_of(const sample *s, int quantity)
{
    return itl_head_median_error(s->outputs, quantity);
}

/* The head starts by leaving the maps' depth as it is. */
static void initialise(const job *j, const itl_network *network)
{
    itl_random random = itl_random_stream(j->training->seed, 4, 0);
    const itl_layer *last = &network->layers[network->layer_count - 1];
    itl_weights_initialise(network, &random, j->head->weights);
    memset(j->head->weights + last->weights, 0, last->weight_count * sizeof(float));
    for (int i = 0; i < quantities; i++) {
        j->head->weights[last->bias + ITL_HEAD_CORRECTION_ERROR + i] = -3;
        for (sample *s = j->samples; s < j->samples + j->count; s++)
            s->targets[ITL_HEAD_CORRECTION_ERROR + i] = -3;
    }
}

/* First the depths are learned, and then with them the errors that were left. */
static isitl_status learn(job *j, isitl_error *error)
{
    const itl_network network = itl_depth_head_network();
    ITL_TRY(draw_samples(j, 1, error));
    if (!j->count)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "too few of the runs have a melt pool to learn from");
    find_beam_rule(j, &j->head->beam_rule);
    find_scales(j);
    initialise(j, &network);
    ITL_TRY(fit(j, &network, error));
    for (sample *s = j->samples; s < j->samples + j->count; s++)
        for (int i = 0; i < quantities; i++)
            s->targets[ITL_HEAD_CORRECTION_ERROR + i] = logf(error_of(s, i) + least_error);
    j->errors_known = true;
    ITL_TRY(fit(j, &network, error));
    for (int i = 0; i < quantities; i++) {
        for (int32_t k = 0; k < j->count; k++)
            j->scratch[k] = error_of(&j->samples[k], i) / median_error_of(&j->samples[k], i);
        j->head->factors[i] = (float)(quantile_of_scratch(j, 0.9) / ITL_NORMAL_95);
    }
    return ISITL_OK;
}

/* The correction can learn what is particular to the training runs. It is dropped unless it cuts
 * the error on others by a tenth, and does no harm where they are not distorted. */
static bool correction_pays(const job *j)
{
    double with[2] = {}, without[2] = {};
    for (const sample *s = j->samples; s < j->samples + j->count; s++) {
        with[s->distorted] += error_of(s, ITL_HEAD_CORRECTION);
        without[s->distorted] += fabsf(s->targets[ITL_HEAD_CORRECTION]);
    }
    return with[0] <= without[0] && with[0] + with[1] < 0.9 * (without[0] + without[1]);
}

void itl_head_drop_correction(itl_depth_head *head)
{
    const itl_network network = itl_depth_head_network();
    const itl_layer *last = &network.layers[network.layer_count - 1];
    for (int32_t i = ITL_HEAD_CORRECTION; i < last->weight_count; i += ITL_DEPTH_HEAD_OUTPUTS)
        head->weights[last->weights + i] = 0;
    head->weights[last->bias + ITL_HEAD_CORRECTION] = 0;
}

static isitl_status validate(job *j, bool *corrects, isitl_error *error)
{
    const itl_network network = itl_depth_head_network();
    ITL_TRY(draw_samples(j, 0.2, error));
    ITL_TRY(run_head(j, &network, error));
    *corrects = correction_pays(j);
    if (!*corrects) {
        itl_head_drop_correction(j->head);
        ITL_TRY(run_head(j, &network, error));
    }
    for (int i = 0; j->count && i < quantities; i++) {
        for (int32_t k = 0; k < j->count; k++) {
            const sample *s = &j->samples[k];
            const double own = itl_head_variance(j->head, s->outputs, i, 0);
            j->scratch[k] = (itl_square(error_of(s, i) / ITL_NORMAL_95) - own) /
                            (itl_head_variance(j->head, s->outputs, i, 1) - own);
        }
        j->head->inflations[i] = (float)fmax(quantile_of_scratch(j, 0.9), 0);
    }
    return ISITL_OK;
}

isitl_status itl_head_learn(const itl_head_training *training, itl_depth_head *head,
                            isitl_error *error)
{
    job j = {training, head, itl_arena_on(training->model->arena.context)};
    return itl_arena_end(&j.arena, learn(&j, error));
}

isitl_status itl_head_validate(const itl_head_training *held_out, itl_depth_head *head,
                               bool *corrects, isitl_error *error)
{
    job j = {held_out, head, itl_arena_on(held_out->model->arena.context)};
    return itl_arena_end(&j.arena, validate(&j, corrects, error));
}
