#include "monitoring/batch.h"

#include "numerics/training/batch_inference.h"
#include "numerics/training/gpu_choice.h"

typedef struct {
    isitl_depth *depth;
    float *scratch;
    int32_t predicted, first_refused;
    isitl_status status; /* of that frame, with its cause */
    isitl_error cause;
} worker;

typedef struct {
    const itl_depth_batch *batch;
    worker *workers;
    int32_t worker_count;

    /* With a device: the networks there, and what they take and give for one block. */
    itl_runner *runners;
    float *inputs, *outputs[ITL_MAPS];
    const itl_frame_block *block;
} session;

void itl_depth_aim(isitl_depth *depth, const isitl_frames *frames, int32_t frame)
{
    double settings[ITL_ALLOY_INPUTS];
    depth->pose = itl_frame_pose(frames, frame);
    itl_frame_settings_of(frames, frame, settings);
    for (int i = 0; i < ITL_ALLOY_INPUTS; i++)
        itl_prior_set(&depth->prior, i, settings[i]);
    depth->prior.current &= depth->prior.field_model == frames->field_model;
    depth->prior.field_model = frames->field_model;
}

/* Such a value is most often in another unit than the file says. */
static void warn_of_impossible_settings(const itl_depth_batch *batch)
{
    const isitl_frames *frames = batch->frames;
    if (frames->settings_ignored || !(frames->field_model || batch->model->parts.alloy))
        return;
    for (int32_t frame = 0; frame < frames->count; frame++) {
        double settings[ITL_ALLOY_INPUTS];
        itl_frame_settings_of(frames, frame, settings);
        for (int i = 0, input; i < ITL_ALLOY_INPUTS; i++) {
            const double given = frames->values[frame][itl_frame_settings[i]];
            isitl_error cause;
            if (isnan(settings[i]) && !isnan(given) &&
                itl_prior_check(itl_frame_value_names[itl_frame_settings[i]].name, given, &input,
                                &cause)) {
                itl_note(frames->arena.context, ISITL_NOTE_WARNING,
                         "%s, frame %d: %s, so it is not used", itl_frames_name(frames), frame,
                         cause.message);
                return;
            }
        }
    }
}

static isitl_status predict(const session *s, const itl_frame_block *block, isitl_depth *depth,
                            int32_t frame, isitl_error *error)
{
    itl_depth_aim(depth, s->batch->frames, frame);
    return isitl_depth_predict(depth, ISITL_FLOAT32,
                               itl_block_frame(s->batch->frames, block, ITL_IMAGES, frame), 0,
                               error);
}

static void run_frame(void *user, const itl_frame_block *block, int32_t index, int32_t frame)
{
    const session *s = user;
    const itl_depth_batch *batch = s->batch;
    worker *w = &s->workers[index];
    if (batch->chosen && !batch->chosen[frame])
        return;
    const isitl_status status = predict(s, block, w->depth, frame, w->status ? NULL : &w->cause);
    w->predicted += status == ISITL_OK;
    if (!w->status) {
        w->status = status;
        w->first_refused = frame;
    }
    if (batch->results)
        isitl_depth_get_row(w->depth, batch->result_count,
                            batch->results + (size_t)frame * batch->result_count);
    if (batch->visit)
        batch->visit(batch->user, &(itl_predicted){w->depth, block, frame, w->scratch});
}

static void stage_frame(void *user, const itl_frame_block *block, int32_t index, int32_t frame)
{
    const session *s = user;
    isitl_depth *depth = s->workers[index].depth;
    depth->input = s->inputs + (frame - block->first) * itl_window_size(&depth->view.optics);
    predict(s, block, depth, frame, NULL);
    depth->input = NULL;
}

static void answer_frames(void *user, int32_t index)
{
    const session *s = user;
    const itl_depth_description *d = s->batch->model->description;
    for (int32_t i = index; i < s->block->count; i += s->worker_count) {
        for (int32_t set = 0; set < itl_weight_sets(d); set++)
            s->workers[index].depth->outputs[set] =
                s->outputs[set] + i * itl_output_size(&d->network);
        run_frame(user, s->block, index, s->block->first + i);
    }
}

static isitl_status finish_block(void *user, const itl_frame_block *block, isitl_error *error)
{
    session *s = user;
    const itl_depth_batch *batch = s->batch;
    s->block = block;
    for (int32_t set = 0; s->runners && set < itl_weight_sets(batch->model->description); set++)
        ITL_TRY(itl_runner_run(&s->runners[set], s->inputs, block->count, s->outputs[set], error));
    itl_parallel_for(batch->model->arena.context, s->runners ? s->worker_count : 0, answer_frames,
                     s);
    return batch->finish ? batch->finish(batch->user, block, error) : ISITL_OK;
}

static isitl_status use_device(session *s, itl_arena *arena, isitl_error *error)
{
    const itl_depth_description *d = s->batch->model->description;
    const size_t frames = itl_frames_per_block(s->batch->frames);
    ITL_NEW(s->runners, itl_weight_sets(d), arena, error);
    ITL_NEW(s->inputs, frames * itl_window_size(&d->optics), arena, error);
    for (size_t set = 0; set < (size_t)itl_weight_sets(d); set++) {
        ITL_NEW(s->outputs[set], frames * itl_output_size(&d->network) + ITL_OUTPUT_SLACK, arena,
                error);
        ITL_TRY(itl_runner_init(&s->runners[set], &d->network,
                                s->batch->model->weights + set * d->network.weight_count, arena,
                                error));
    }
    return ISITL_OK;
}

static isitl_status run(session *s, itl_arena *arena, isitl_error *error)
{
    const itl_depth_batch *batch = s->batch;
    const isitl_camera *camera = batch->frames->camera;
    for (worker *w = s->workers; w < s->workers + s->worker_count; w++) {
        ITL_TRY_IN(isitl_depth_create(batch->model, camera, &w->depth, error), error, "%s",
                   itl_frames_name(batch->frames));
        ITL_NEW(w->scratch,
                ITL_MAX(itl_camera_pixels(camera), itl_window_size(&w->depth->view.optics)), arena,
                error);
        w->depth->raw = batch->raw;
    }
    /* The head needs the compact network's inner state, which a device would not return. */
    if (itl_device(arena->context) &&
        batch->model->description->architecture == ISITL_ARCHITECTURE_PAPER)
        ITL_TRY(use_device(s, arena, error));
    warn_of_impossible_settings(batch);
    ITL_TRY(itl_frames_each(batch->frames,
                            &(itl_frames_walk){batch->stage, batch->with_maps,
                                               s->runners ? stage_frame : run_frame,
                                               s->worker_count, finish_block, s},
                            error));
    const worker *first = NULL;
    for (const worker *w = s->workers; w < s->workers + s->worker_count; w++) {
        if (w->predicted)
            return ISITL_OK;
        if (w->status && (!first || w->first_refused < first->first_refused))
            first = w;
    }
    return first ? ITL_FAIL(error, first->status, "%s: every frame is refused; frame %d: %s",
                            itl_frames_name(batch->frames), first->first_refused,
                            first->cause.message)
                 : ISITL_OK;
}

isitl_status itl_depth_batch_run(const itl_depth_batch *batch, isitl_error *error)
{
    const itl_depth_description *d = batch->model->description;
    double runs = 0;
    for (int32_t frame = 0; frame < batch->frames->count; frame++)
        runs += !batch->chosen || batch->chosen[frame] ? itl_weight_sets(d) : 0;
    isitl_context on_cpu;
    itl_arena arena = itl_arena_on(
        itl_context_for_inference(batch->model->arena.context, &d->network, runs, &on_cpu));
    session s = {batch,
                 .worker_count = ITL_MIN(arena.context->threads, ITL_MAX(batch->frames->count, 1))};
    ITL_NEW(s.workers, s.worker_count, &arena, error);
    const isitl_status status = run(&s, &arena, error);
    for (int32_t i = 0; i < s.worker_count; i++)
        isitl_depth_destroy(s.workers[i].depth);
    for (int32_t set = 0; s.runners && set < itl_weight_sets(d); set++)
        itl_runner_finish(&s.runners[set]);
    return itl_arena_end(&arena, status);
}
