#include "scan/walk.h"

#include "scan/batch.h"

#include <stdatomic.h>

static constexpr double most_steps = 2e9;

/* Beyond this, one task cannot fill batches as fast as the others finish them. */
static constexpr int32_t most_tasks = 16;

/* The stages through which a batch goes, one in each round. */
enum {
    FILLING,
    FINDING,
    HANDING_OVER,
    STAGES
};

typedef struct {
    itl_pool_finder finder;
    isitl_status status;
    isitl_error error;
} task;

struct itl_walk {
    itl_cursor cursor;
    itl_visitor visitor;
    itl_step_batch batches[STAGES];
    task *tasks;
    int32_t task_count;
    atomic_size_t next_stretch; /* whose pools are to be found */
};

double itl_count_steps(const isitl_scan *scan, size_t first, size_t end)
{
    double count = 0;
    for (size_t i = first; i < end; i++)
        count += (double)itl_step_count(scan, itl_vector_length(&scan->path->vectors[i]));
    return count;
}

isitl_status itl_walk_create(const itl_timeline *t, itl_part *part, const itl_visitor *visitor,
                             itl_arena *arena, itl_walk **walk, isitl_error *error)
{
    const double steps = itl_count_steps(t->scan, t->first, t->end);
    if (steps > most_steps)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "the scan would take %.3g steps, and the limit is %g: lengthen the step, "
                        "or choose fewer layers",
                        steps, most_steps);
    ITL_NEW(*walk, 1, arena, error);
    itl_walk *w = *walk;
    w->cursor = (itl_cursor){t, part};
    w->visitor = *visitor;
    w->task_count = ITL_MIN(arena->context->threads, most_tasks);
    ITL_NEW(w->tasks, w->task_count, arena, error);
    for (int32_t i = 0; i < w->task_count; i++)
        ITL_TRY(itl_pool_finder_init(&w->tasks[i].finder, &t->scan->stepper, arena, error));
    for (int i = 0; i < STAGES; i++)
        ITL_TRY(itl_step_batch_init(&w->batches[i], (size_t)itl_clamp(steps / 32, 512, 16384),
                                    arena, error));
    return ISITL_OK;
}

static isitl_status hand_over(const itl_walk *w, isitl_error *error)
{
    const itl_step_batch *b = &w->batches[HANDING_OVER];
    const itl_visitor *v = &w->visitor;
    if (!isnan(b->temperature))
        ITL_TRY(v->begin_layer(v->user, b->layer, b->temperature, error));
    for (const itl_stretch *s = b->stretches; s < b->stretches + b->stretch_count; s++)
        for (size_t i = 0; i < s->row_count; i++) {
            itl_step step = {b->layer, &s->pass, b->results[s->first_row + i]};
            step.distance = itl_step_place(w->cursor.timeline->scan, s->pass.length,
                                           s->first_step + (int64_t)i, step.span);
            ITL_TRY(v->take_step(v->user, &step, error));
        }
    return ISITL_OK;
}

static isitl_status work(itl_walk *w, int32_t index, isitl_error *error)
{
    if (index == 0)
        ITL_TRY(itl_step_batch_fill(&w->batches[FILLING], &w->cursor, error));
    if (index + 1 == w->task_count && w->visitor.on_any_thread)
        ITL_TRY(hand_over(w, error));
    const itl_step_batch *b = &w->batches[FINDING];
    for (size_t i = w->next_stretch++; i < b->stretch_count; i = w->next_stretch++)
        ITL_TRY(itl_find_pools(&w->tasks[index].finder, w->cursor.timeline, w->cursor.part, b,
                               &b->stretches[i], error));
    return ISITL_OK;
}

static void run_task(void *job, int32_t index)
{
    itl_walk *w = job;
    w->tasks[index].status = work(w, index, &w->tasks[index].error);
}

static isitl_status run_round(itl_walk *w, isitl_error *error)
{
    const itl_step_batch spare = w->batches[HANDING_OVER];
    w->batches[HANDING_OVER] = w->batches[FINDING];
    w->batches[FINDING] = w->batches[FILLING];
    w->batches[FILLING] = spare;
    w->next_stretch = 0;
    itl_parallel_for(w->cursor.timeline->scan->arena.context, w->task_count, run_task, w);
    for (const task *t = w->tasks; t < w->tasks + w->task_count; t++)
        if (t->status != ISITL_OK)
            return ITL_FAIL(error, t->status, "%s", t->error.message);
    return w->visitor.on_any_thread ? ISITL_OK : hand_over(w, error);
}

isitl_status itl_walk_layers(itl_walk *w, size_t first_layer, size_t end_layer, isitl_error *error)
{
    itl_cursor *c = &w->cursor;
    const isitl_scan *scan = c->timeline->scan;
    c->layer = first_layer;
    c->vector = scan->path->layers[first_layer].first;
    c->end_vector = itl_layer_end(scan->path, end_layer - 1);
    for (int i = 0; i < STAGES; i++) {
        w->batches[i].stretch_count = 0;
        w->batches[i].temperature = NAN;
    }
    for (int idle = 0; idle < STAGES - 1;) {
        ITL_TRY(itl_progress(scan->arena.context, w->visitor.stage,
                             (double)c->vector / (double)(c->timeline->end + 1), error));
        idle += c->vector == c->end_vector;
        ITL_TRY(run_round(w, error));
    }
    return ISITL_OK;
}
