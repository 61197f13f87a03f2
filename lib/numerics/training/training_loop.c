/* Training on the CPU's threads, each with a shard of every batch, or kernel by kernel on a device
 * that the host wrote. */
#include "numerics/training/gpu_choice.h"
#include "numerics/training/gpu_training.h"
#include "numerics/training/steps.h"

enum {
    /* A shard takes as many samples at once as keep its tensors about this small. */
    CACHED_FLOATS = 48 * 1024,
    /* Less work than this in a step does not repay waking another thread. */
    FLOATS_PER_SHARD = 8 * 1024,
    WEIGHTS_PER_UPDATE = 16 * 1024,
};

/* One thread's share of each batch. A device has all of it. */
typedef struct {
    itl_tape tape;
    itl_example arrays,
        staged;      /* where the kernels read examples, and where the host writes them */
    float *gradient; /* of the weights as they are trained: the tape's own, unless it is folded */
    double loss;
} shard;

typedef struct {
    const itl_fit *fit;
    const isitl_context *context;
    const isitl_device *device;
    shard *shards;
    int32_t shard_count, step;
    itl_sampler sampler;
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
    ITL_NEW_ON(s->device, part->arrays.target, outputs, arena, error);
    ITL_NEW_ON(s->device, part->arrays.weight, outputs, arena, error);
    ITL_TRY(itl_stage(s->device, part->tape.plan.tensors[0], capacity * itl_tensor_size(network, 0),
                      &part->staged.input, arena, error));
    ITL_TRY(itl_stage(s->device, part->arrays.target, outputs, &part->staged.target, arena, error));
    ITL_TRY(itl_stage(s->device, part->arrays.weight, outputs, &part->staged.weight, arena, error));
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

    *s = (session){.fit = fit,
                   .context = arena->context,
                   .device = itl_device(arena->context),
                   .trained = itl_weights_before(network, fit->trainable),
                   .adamw = itl_optimiser_of(fit)};
    s->adamw.weights = fit->weights;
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
    ITL_NEW(s->batch, batch, arena, error);
    ITL_NEW_ON(s->device, s->adamw.mean, s->trained, arena, error);
    ITL_NEW_ON(s->device, s->adamw.square, s->trained, arena, error);
    return itl_sampler_init(&s->sampler, fit, arena, error);
}

typedef struct {
    const session *s;
    const shard *part;
    int32_t first_slot;
} drawing;

static void draw_example(void *job, int32_t i)
{
    const drawing *d = job;
    const int32_t slot = d->first_slot + i;
    itl_random random =
        itl_make_example(d->s->fit, d->s->step, slot, d->s->batch[slot], &d->part->staged, i);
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
    itl_copy(s->device, part->arrays.target, part->staged.target, count * outputs);
    itl_copy(s->device, part->arrays.weight, part->staged.weight, count * outputs);
    itl_tape_send(&part->tape, count);
    const isitl_loss loss = itl_forward_to_loss(fit, &part->tape, s->weights, count, &part->arrays);
    part->loss += itl_output_share(fit) * plan->backend.loss(count * outputs, &loss);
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
    const itl_step_factors factors = itl_factors_of_step(s->fit, s->step);
    s->adamw.rate = factors.rate;
    s->adamw.correction1 = factors.correction1;
    s->adamw.correction2 = factors.correction2;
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
    for (s.step = 0; s.step < fit->schedule.steps; s.step++) {
        itl_sampler_draw(&s.sampler, s.step, s.batch);
        itl_parallel_for(arena->context, s.shard_count, run_shard, &s);
        const double batch_loss = update(&s);
        ITL_TRY(itl_device_check(s.device, error));
        ITL_TRY(itl_report_step(arena->context, fit, s.step, batch_loss, loss, error));
    }
    itl_copy(s.device, fit->weights, s.adamw.weights, s.trained);
    return itl_device_check(s.device, error);
}

isitl_status itl_fit_run(const isitl_context *context, const itl_fit *fit, double *loss,
                         isitl_error *error)
{
    ITL_TRY(itl_progress(context, fit->stage, 0, error));
    isitl_context on_cpu;
    itl_arena arena = itl_arena_on(itl_context_for_training(context, fit, &on_cpu));
    const bool on_gpu = itl_gpu_of(itl_device(arena.context));
    double mean_loss = 0;
    ITL_TRY(itl_arena_end(&arena, (on_gpu ? itl_fit_on_gpu : run)(fit, &arena, &mean_loss, error)));
    if (loss)
        *loss = mean_loss;
    return itl_progress(context, fit->stage, 1, error);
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
