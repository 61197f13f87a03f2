#include "monitoring/frames/frames.h"

#include "runtime/core/numeric.h"

#include <stdatomic.h>

enum {
    BLOCK_FLOATS = 1 << 19,
    UNLABELLED_RUNS = 10
};

static isitl_status read_added(const isitl_frames *frames, int32_t first, int32_t count,
                               float *const stacks[ITL_STACKS], isitl_error *error)
{
    (void)error;
    for (int32_t i = 0; i < count; i++) {
        const float *source = frames->added[first + i];
        for (int stack = 0; stack < ITL_STACKS; stack++) {
            const size_t size = frames->present[stack] ? itl_stack_size(frames, stack) : 0;
            if (stacks[stack])
                memcpy(stacks[stack] + i * size, source, size * sizeof(float));
            source += size;
        }
    }
    return ISITL_OK;
}

isitl_status isitl_frames_create(const isitl_camera *camera, isitl_frames **frames,
                                 isitl_error *error)
{
    ITL_REQUIRE(frames, error);
    *frames = NULL;
    ITL_REQUIRE(camera, error);
    isitl_frames *made = itl_handle_create(camera->arena.context, sizeof *made);
    if (made) {
        made->planes = itl_camera_planes(camera);
        made->read = read_added;
    }
    ITL_HAND_OVER(made, isitl_camera_copy(camera, &made->camera, error), frames, error);
}

void isitl_frames_destroy(isitl_frames *frames)
{
    if (!frames)
        return;
    isitl_camera_destroy(frames->camera);
    itl_arena_free(&frames->arena);
}

isitl_status isitl_frames_add(isitl_frames *frames, const float *frame, const float *melt_depth,
                              const float *keyhole_depth, isitl_error *error)
{
    ITL_REQUIRE(frames && frame && frames->count < ITL_MAX_FRAMES, error);
    if (frames->path)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "frames cannot be added to those of %s",
                        frames->path);
    const float *const stacks[ITL_STACKS] = {melt_depth, keyhole_depth, frame};
    size_t total = 0;
    for (int stack = 0; stack < ITL_STACKS; stack++) {
        if (frames->count && frames->present[stack] != (stacks[stack] != NULL))
            return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                            "every frame must come with the same maps");
        total += stacks[stack] ? itl_stack_size(frames, stack) : 0;
    }
    float *copy;
    ITL_GROW(frames->values, frames->count, frames->capacity, &frames->arena, error);
    ITL_GROW(frames->added, frames->count, frames->added_capacity, &frames->arena, error);
    ITL_NEW(copy, total, &frames->arena, error);
    frames->added[frames->count] = copy;
    for (int stack = 0; stack < ITL_STACKS; stack++) {
        frames->present[stack] = stacks[stack] != NULL;
        if (stacks[stack]) {
            memcpy(copy, stacks[stack], itl_stack_size(frames, stack) * sizeof(float));
            copy += itl_stack_size(frames, stack);
        }
    }
    for (int i = 0; i < ITL_FRAME_VALUES; i++)
        frames->values[frames->count][i] = NAN;
    frames->count++;
    return ISITL_OK;
}

isitl_camera *isitl_frames_camera(isitl_frames *frames)
{
    return frames ? frames->camera : NULL;
}

int32_t isitl_frames_count(const isitl_frames *frames)
{
    return frames ? frames->count : 0;
}

int32_t isitl_frames_plane_count(const isitl_frames *frames)
{
    return frames ? frames->planes : 0;
}

int32_t isitl_frames_are_counts(const isitl_frames *frames)
{
    return frames && frames->counts;
}

int32_t isitl_frames_have_map(const isitl_frames *frames, isitl_map map)
{
    return frames && (uint32_t)map < ITL_MAPS && frames->present[map];
}

static bool has_value(const isitl_frames *frames, int32_t frame, isitl_frame_value which)
{
    return frame >= 0 && frame < isitl_frames_count(frames) && (uint32_t)which < ITL_FRAME_VALUES;
}

double isitl_frames_value(const isitl_frames *frames, int32_t frame, isitl_frame_value which)
{
    return has_value(frames, frame, which) ? frames->values[frame][which] : NAN;
}

isitl_status isitl_frames_set_value(isitl_frames *frames, int32_t frame, isitl_frame_value which,
                                    double value, isitl_error *error)
{
    ITL_REQUIRE(has_value(frames, frame, which) && !isinf(value), error);
    ITL_TRY(itl_pose_check(frames->camera,
                           (itl_pose){which == ISITL_FRAME_BEAM_COLUMN ? value : 0,
                                      which == ISITL_FRAME_BEAM_ROW ? value : 0,
                                      which == ISITL_FRAME_HEADING ? value : 0},
                           error));
    frames->values[frame][which] = value;
    return ISITL_OK;
}

isitl_status isitl_frames_read(const isitl_frames *frames, int32_t first, int32_t count,
                               float *images, float *melt_depth, float *keyhole_depth,
                               isitl_error *error)
{
    ITL_REQUIRE(frames && first >= 0 && count >= 0 && count <= frames->count - first, error);
    float *stacks[ITL_STACKS] = {melt_depth, keyhole_depth, images};
    for (int map = 0; map < ITL_MAPS; map++)
        if (stacks[map] && !frames->present[map]) {
            for (size_t i = 0; i < count * itl_stack_size(frames, map); i++)
                stacks[map][i] = NAN;
            stacks[map] = NULL;
        }
    ITL_TRY(count ? frames->read(frames, first, count, stacks, error) : ISITL_OK);
    for (size_t i = 0;
         images && frames->offset != 0 && i < count * itl_stack_size(frames, ITL_IMAGES); i++)
        images[i] += frames->offset;
    return ISITL_OK;
}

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

typedef struct {
    double key[3];
    int32_t frame;
} label;

static int by_key(const void *a, const void *b)
{
    int order = 0;
    for (int i = 0; i < 3 && !order; i++)
        order = itl_compare_doubles(&((const label *)a)->key[i], &((const label *)b)->key[i]);
    return order;
}

isitl_status itl_frames_number_runs(const isitl_frames *frames, int32_t *runs, int32_t *run_count,
                                    itl_arena *arena, isitl_error *error)
{
    label *labels;
    ITL_NEW(labels, frames->count, arena, error);
    for (int32_t i = 0; i < frames->count; i++) {
        const double *v = frames->values[i], run = v[ISITL_FRAME_RUN];
        const int64_t part = (int64_t)i * UNLABELLED_RUNS / frames->count;
        labels[i] = !isnan(run) ? (label){{0, run}, i}
                    : itl_frame_is_labelled(frames, i)
                        ? (label){{1, v[ISITL_FRAME_POWER], v[ISITL_FRAME_SPEED]}, i}
                        : (label){{2, (double)part}, i};
    }
    qsort(labels, frames->count, sizeof *labels, by_key);
    *run_count = 0;
    for (int32_t i = 0; i < frames->count; i++) {
        *run_count += !i || by_key(&labels[i - 1], &labels[i]);
        runs[labels[i].frame] = *run_count - 1;
    }
    itl_release(arena, labels);
    return ISITL_OK;
}
