/* Grouping frames by the run that they come from, and ordering them in it. */
#include "monitoring/frames/frames.h"
#include "runtime/core/numeric.h"

enum {
    UNLABELLED_RUNS = 10
};

int itl_compare_frame_keys(const void *a, const void *b)
{
    int order = 0;
    for (int i = 0; i < 4 && !order; i++)
        order = itl_compare_doubles(&((const itl_frame_key *)a)->key[i],
                                    &((const itl_frame_key *)b)->key[i]);
    return order;
}

isitl_status itl_frames_number_runs(const isitl_frames *frames, int32_t *runs, int32_t *run_count,
                                    itl_arena *arena, isitl_error *error)
{
    itl_frame_key *labels;
    ITL_NEW(labels, frames->count, arena, error);
    for (int32_t i = 0; i < frames->count; i++) {
        const double *v = frames->values[i], run = v[ISITL_FRAME_RUN];
        const int64_t part = (int64_t)i * UNLABELLED_RUNS / frames->count;
        labels[i] = !isnan(run) ? (itl_frame_key){{0, run}, i}
                    : itl_frame_is_labelled(frames, i)
                        ? (itl_frame_key){{1, v[ISITL_FRAME_POWER], v[ISITL_FRAME_SPEED]}, i}
                        : (itl_frame_key){{2, (double)part}, i};
    }
    qsort(labels, frames->count, sizeof *labels, itl_compare_frame_keys);
    *run_count = 0;
    for (int32_t i = 0; i < frames->count; i++) {
        *run_count += !i || itl_compare_frame_keys(&labels[i - 1], &labels[i]);
        runs[labels[i].frame] = *run_count - 1;
    }
    itl_release(arena, labels);
    return ISITL_OK;
}

isitl_status itl_frames_drop_start_up(const isitl_frames *frames, const int32_t *runs, bool *kept,
                                      itl_arena *arena, isitl_error *error)
{
    itl_frame_key *labels;
    int32_t count = 0;
    ITL_NEW(labels, frames->count, arena, error);
    for (int32_t i = 0; i < frames->count; i++) {
        const double time = frames->values[i][ISITL_FRAME_TIME];
        if (kept[i])
            labels[count++] = (itl_frame_key){{runs[i], isnan(time) ? 0 : time, i}, i};
    }
    qsort(labels, count, sizeof *labels, itl_compare_frame_keys);
    for (int32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && labels[end].key[0] == labels[first].key[0])
            end++;
        for (int32_t i = first; i < (first + end) / 2; i++)
            kept[labels[i].frame] = false;
    }
    itl_release(arena, labels);
    return ISITL_OK;
}
