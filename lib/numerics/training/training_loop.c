#include "numerics/training/training_loop.h"

enum {
    /* A shard takes as many samples at once as keep its tensors about this small. */
    CACHED_FLOATS = 48 * 1024,
    /* Less work than this in a step does not repay waking another thread. */
    FLOATS_PER_SHARD = 8 * 1024,
    WEIGHTS_PER_UPDATE = 16 * 1024,
    PROGRESS_STEPS = 16,
};

/* One thread's share of each batch. A device has all of it. */
typedef struct {
    itl_tape tape;
    float *target, *weight;
    itl_example staged; /* those two and the input, where the host writes them */
    float *gradient; /* of the weights as they are trained: the tape's own, unless it is folded */
    double loss;
} shard;

typedef struct {
    const itl_fit *fit;
    const isitl_context *context;
    const isitl_device *device;
    shard *shards;
    int32_t shard_count, step;
    int32_t *order, next; /* this epoch's permutation, and the place in it */
    int32_t *batch;
    size_t trained; /* weights */
    /* What is run. If every layer is trained on the CPU, it is folded anew at each step. */
    itl_network network;
    float *weights;
    isitl_adamw adamw;
} session;

static bool is_folded(const session *s)
{
    return s->weights != s->adamw.weights;
}

static isitl_status choose_network(session *s, itl_arena *arena, isitl_error *error)
{
    const itl_fit *fit = s->fit;
    s->network = *fit->network;
    s->weights = fit->weights;
    if (s->device) {
        ITL_NEW_ON(s->device, s->weights, fit->network->weight_count, arena, error);
        itl_copy(s->device, s->adamw.weights = s->weights, fit->weights,
                 fit->network->weight_count);
    } else if (fit->trainable == fit->network->layer_count && itl_network_foldable(fit->network)) {
        ITL_NEW(s->weights, fit->network->weight_count, arena, error);
        itl_network_fold(fit->network, fit->weights, &s->network, s->weights);
    }
    return ISITL_OK;
}

static isitl_status shard_init(const session *s, shard *part, int32_t capacity, itl_arena *arena,
                               isitl_error *error)
{
    const itl_network *network = &s->network;
    const size_t outputs = capacity * itl_output_size(network);
    ITL_TRY(itl_tape_init(&part->tape, network, capacity, arena, error));
    part->gradient = part->tape.weight_gradient;
    if (is_folded(s))
        ITL_NEW(part->gradient, s->trained, arena, error);
    ITL_NEW_ON(s->device, part->target, outputs, arena, error);
    ITL_NEW_ON(s->device, part->weight, outputs, arena, error);
    ITL_TRY(itl_stage(s->device, part->tape.plan.tensors[0], capacity * itl_tensor_size(network, 0),
                      &part->staged.input, arena, error));
    ITL_TRY(itl_stage(s->device, part->target, outputs, &part->staged.target, arena, error));
    ITL_TRY(itl_stage(s->device, part->weight, outputs, &part->staged.weight, arena, error));
    for (size_t i = 0; i < outputs; i++)
        part->staged.weight[i] = 1;
    return ISITL_OK;
}

static isitl_status session_init(session *s, const itl_fit *fit, itl_arena *arena,
                                 isitl_error *error)
{
    const itl_network *network = fit->network;
    const int32_t batch = fit->schedule.batch;
    size_t floats = 1;
    for (int32_t tensor = 0; tensor <= network->layer_count; tensor++)
        floats += itl_tensor_size(network, tensor);

    *s = (session){
        .fit = fit,
        .context = arena->context,
        .device = itl_device(arena->context),
        .next = fit->example_count,
        .trained = itl_weights_before(network, fit->trainable),
        .adamw = {.decay = (float)fit->schedule.decay,
                  .beta1 = 0.9f,
                  .beta2 = fit->schedule.memory ? 1 - 1 / (float)fit->schedule.memory : 0.999f,
                  .epsilon = 1e-8f,
                  .weights = fit->weights}};
    s->shard_count = (int32_t)itl_clamp((double)floats * batch / FLOATS_PER_SHARD, 1,
                                        s->device ? 1 : ITL_MIN(arena->context->threads, batch));
    const int32_t largest_share = (batch + s->shard_count - 1) / s->shard_count;
    /* Weights that are larger still are read once for each pass, so make fewer passes. */
    const double room = fmax(CACHED_FLOATS, 2.0 * network->weight_count);
    const int32_t passes = (int32_t)ceil(largest_share / floor(fmax(room / (double)floats, 1)));
    const int32_t capacity = s->device ? batch : (largest_share + passes - 1) / passes;

    ITL_TRY(choose_network(s, arena, error));
    ITL_NEW(s->shards, s->shard_count, arena, error);
    for (int32_t i = 0; i < s->shard_count; i++)
        ITL_TRY(shard_init(s, &s->shards[i], capacity, arena, error));
    ITL_NEW(s->order, fit->example_count, arena, error);
    ITL_NEW(s->batch, batch, arena, error);
    ITL_NEW_ON(s->device, s->adamw.mean, s->trained, arena, error);
    ITL_NEW_ON(s->device, s->adamw.square, s->trained, arena, error);
    for (int32_t i = 0; i < fit->example_count; i++)
        s->order[i] = i;
    return ISITL_OK;
}

static void draw_batch(session *s)
{
    for (int32_t slot = 0; slot < s->fit->schedule.batch; slot++) {
        if (s->next == s->fit->example_count) {
            itl_random random = itl_random_stream(~s->fit->seed, s->step, slot);
            itl_random_shuffle(&random, s->order, s->fit->example_count);
            s->next = 0;
        }
        s->batch[slot] = s->order[s->next++];
    }
}

typedef struct {
    const session *s;
    const shard *part;
    int32_t first_slot;
} drawing;

static void draw_example(void *job, int32_t i)
{
    const drawing *d = job;
    const itl_fit *fit = d->s->fit;
    const itl_example *staged = &d->part->staged;
    const size_t inputs = itl_tensor_size(fit->network, 0), outputs = itl_output_size(fit->network);
    itl_random random = itl_random_stream(fit->seed, d->s->step, (uint64_t)d->first_slot + i);
    fit->example(fit->source, d->s->batch[d->first_slot + i], &random,
                 &(itl_example){staged->input + i * inputs, staged->target + i * outputs,
                                staged->weight + i * outputs});
    itl_tape_draw(&d->part->tape, i, &random);
}

static void learn_from(const session *s, shard *part, int32_t first_slot, int32_t count)
{
    const itl_fit *fit = s->fit;
    const itl_plan *plan = &part->tape.plan;
    const size_t outputs = itl_output_size(fit->network);
    drawing d = {s, part, first_slot};
    if (s->device)
        itl_parallel_for(s->context, count, draw_example, &d);
    for (int32_t i = 0; !s->device && i < count; i++)
        draw_example(&d, i);
    itl_copy(s->device, plan->tensors[0], part->staged.input,
             count * itl_tensor_size(fit->network, 0));
    itl_copy(s->device, part->target, part->staged.target, count * outputs);
    itl_copy(s->device, part->weight, part->staged.weight, count * outputs);
    itl_tape_send(&part->tape, count);
    const double mean = 1 / ((double)outputs * fit->schedule.batch);
    const isitl_loss loss = {.output = itl_plan_forward(plan, s->weights, count),
                             .target = part->target,
                             .weight = part->weight,
                             .gradient = part->tape.tensor_gradients[fit->network->layer_count],
                             .scale = (float)(2 * mean),
                             .knee = fit->knee,
                             .rectified = fit->rectified};
    part->loss += mean * plan->backend.loss(count * outputs, &loss);
    itl_tape_backward(&part->tape, s->weights, count, fit->trainable);
}

static void run_shard(void *job, int32_t index)
{
    const session *s = job;
    shard *part = &s->shards[index];
    const int32_t batch = s->fit->schedule.batch, capacity = part->tape.plan.capacity;
    const int32_t end = (int32_t)itl_share(batch, s->shard_count, index + 1);

    part->loss = 0;
    for (int32_t slot = (int32_t)itl_share(batch, s->shard_count, index); slot < end;
         slot += capacity)
        learn_from(s, part, slot, ITL_MIN(capacity, end - slot));
    if (!is_folded(s))
        return;
    itl_unfold_gradient(s->fit->network, s->fit->weights, &s->network, part->tape.weight_gradient,
                        part->gradient);
    memset(part->tape.weight_gradient, 0, s->network.weight_count * sizeof(float));
}

static size_t piece_size(const session *s)
{
    return s->device ? ITL_MAX(s->trained, 1) : WEIGHTS_PER_UPDATE;
}

/* Sums the shards' gradients of some weights in a fixed order, steps those, and clears the sums. */
static void update_piece(void *job, int32_t piece)
{
    const session *s = job;
    const isitl_backend *backend = &s->shards->tape.plan.backend;
    const size_t first = piece * piece_size(s);
    const size_t count = ITL_MIN(s->trained - first, piece_size(s));
    float *sum = s->shards->gradient + first;
    for (const shard *part = s->shards + 1; part < s->shards + s->shard_count; part++)
        backend->add(count, sum, part->gradient + first, sum);
    isitl_adamw step = s->adamw;
    step.weights += first;
    step.mean += first;
    step.square += first;
    backend->adamw(count, &step, sum);
    for (const shard *part = s->shards; part < s->shards + s->shard_count; part++)
        itl_copy(s->device, part->gradient + first, NULL, count);
}

/* Steps the weights, and returns the batch's loss. */
static double update(session *s)
{
    double loss = 0;
    for (const shard *part = s->shards; part < s->shards + s->shard_count; part++)
        loss += part->loss;
    const itl_schedule *schedule = &s->fit->schedule;
    const double warm = fmin(1, (s->step + 1) / (0.03 * schedule->steps));
    const double cool = (1 + cos(ITL_PI * s->step / schedule->steps)) / 2;
    s->adamw.rate = (float)(schedule->rate * warm * cool);
    s->adamw.correction1 = (float)(1 / (1 - pow(s->adamw.beta1, s->step + 1)));
    s->adamw.correction2 = (float)(1 / (1 - pow(s->adamw.beta2, s->step + 1)));
    itl_parallel_for(s->context, (int32_t)((s->trained + piece_size(s) - 1) / piece_size(s)),
                     update_piece, s);
    if (is_folded(s))
        itl_network_fold(s->fit->network, s->fit->weights, &s->network, s->weights);
    return loss;
}

static isitl_status run(const itl_fit *fit, itl_arena *arena, double *loss, isitl_error *error)
{
    session s;
    ITL_TRY(session_init(&s, fit, arena, error));
    const int32_t steps = fit->schedule.steps, tail = steps / 20 + 1;
    for (s.step = 0; s.step < steps; s.step++) {
        if (s.step % PROGRESS_STEPS == 0)
            ITL_TRY(itl_progress(arena->context, fit->stage, (double)s.step / steps, error));
        draw_batch(&s);
        itl_parallel_for(arena->context, s.shard_count, run_shard, &s);
        const double batch_loss = update(&s);
        ITL_TRY(itl_device_check(s.device, error));
        if (!isfinite(batch_loss))
            return ITL_FAIL(error, ISITL_ERROR_DATA, "%s diverged at step %d: try another seed",
                            fit->stage, s.step);
        if (arena->context->monitor)
            arena->context->monitor(arena->context->monitor_user, fit->stage, s.step, batch_loss);
        if (s.step >= steps - tail)
            *loss += batch_loss / tail;
    }
    itl_copy(s.device, fit->weights, s.adamw.weights, s.trained);
    ITL_TRY(itl_device_check(s.device, error));
    return itl_progress(arena->context, fit->stage, 1, error);
}

isitl_status itl_fit_run(const isitl_context *context, const itl_fit *fit, double *loss,
                         isitl_error *error)
{
    itl_arena arena = itl_arena_on(context);
    double mean_loss = 0;
    const isitl_status status = itl_arena_end(&arena, run(fit, &arena, &mean_loss, error));
    if (loss)
        *loss = mean_loss;
    return status;
}

void itl_rows_example(const void *source, int32_t index, itl_random *random,
                      const itl_example *example)
{
    (void)random;
    const itl_rows *rows = source;
    const size_t size = rows->target_size;
    memcpy(example->input, rows->inputs + index * rows->input_size,
           rows->input_size * sizeof(float));
    memcpy(example->target, rows->targets + index * size, size * sizeof(float));
}
