/* Working through frames a block at a time, while the next block is read. */
#include "monitoring/frames/frames.h"
#include "runtime/core/numeric.h"

#include <stdatomic.h>

enum {
    BLOCK_FLOATS = 1 << 19
};

int32_t itl_frames_per_block(const isitl_frames *frames)
{
    const size_t fitting = BLOCK_FLOATS / ITL_MAX(itl_stack_size(frames, ITL_IMAGES),
                                                  (size_t)ITL_MAX_WINDOW * ITL_MAX_WINDOW);
    return (int32_t)ITL_MIN(ITL_MAX(fitting, (size_t)frames->arena.context->threads),
                            (size_t)frames->count);
}

static isitl_status check_camera(const isitl_frames *frames, isitl_error *error)
{
    if (!frames->count)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "there are no frames");
    if (frames->planes != itl_camera_planes(frames->camera))
        return ITL_FAIL(
            error, ISITL_ERROR_DATA,
            "each frame has %d planes, and the camera %d: two colours have two for each exposure",
            frames->planes, itl_camera_planes(frames->camera));
    if (frames->calibrated && frames->camera->curve)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "the file's own calibration makes its counts temperatures, so give no "
                        "table of them");
    if (frames->counts && !frames->camera->curve)
        return ITL_FAIL(
            error, ISITL_ERROR_DATA,
            "these are raw counts, which need a table of temperatures or two colours' wavelengths");
    return ISITL_OK;
}

typedef struct {
    const isitl_frames *frames;
    const itl_frames_walk *walk;
    itl_frame_block block, next;
    atomic_int taken;    /* frames of the block */
    isitl_status status; /* of reading the next */
    isitl_error *error;
} walking;

static void read_next(walking *w)
{
    itl_frame_block *next = &w->next;
    next->first = w->block.first + w->block.count;
    next->count = ITL_MIN(itl_frames_per_block(w->frames), w->frames->count - next->first);
    w->status = isitl_frames_read(w->frames, next->first, next->count, next->stacks[ITL_IMAGES],
                                  next->stacks[ISITL_MELT_DEPTH], next->stacks[ISITL_KEYHOLE_DEPTH],
                                  w->error);
}

static void take_frames(void *job, int32_t worker)
{
    walking *w = job;
    if (worker == 0)
        read_next(w);
    for (int32_t i; w->walk->work && (i = atomic_fetch_add(&w->taken, 1)) < w->block.count;)
        w->walk->work(w->walk->user, &w->block, worker, w->block.first + i);
}

static isitl_status each_block(walking *w, itl_arena *arena, isitl_error *error)
{
    const isitl_frames *frames = w->frames;
    const itl_frames_walk *walk = w->walk;
    ITL_TRY_IN(check_camera(frames, error), error, "%s", itl_frames_name(frames));
    for (int stack = walk->with_maps ? 0 : ITL_IMAGES; stack < ITL_STACKS; stack++) {
        const size_t size = itl_frames_per_block(frames) * itl_stack_size(frames, stack);
        ITL_NEW(w->block.stacks[stack], size, arena, error);
        ITL_NEW(w->next.stacks[stack], size, arena, error);
    }
    for (read_next(w); w->status == ISITL_OK && w->next.count;) {
        const itl_frame_block spent = w->block;
        w->block = w->next;
        w->next = spent;
        ITL_TRY(itl_progress(arena->context, walk->stage, (double)w->block.first / frames->count,
                             error));
        atomic_store(&w->taken, 0);
        itl_parallel_for(arena->context, ITL_MAX(walk->workers, 1), take_frames, w);
        ITL_TRY(walk->finish ? walk->finish(walk->user, &w->block, error) : ISITL_OK);
    }
    return w->status ? w->status : itl_progress(arena->context, walk->stage, 1, error);
}

isitl_status itl_frames_each(const isitl_frames *frames, const itl_frames_walk *walk,
                             isitl_error *error)
{
    itl_arena arena = itl_arena_on(frames->arena.context);
    return itl_arena_end(&arena,
                         each_block(&(walking){frames, walk, .error = error}, &arena, error));
}
