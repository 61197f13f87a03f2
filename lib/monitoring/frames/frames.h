/* The contents of a set of frames. */
#ifndef ITL_MONITORING_FRAMES_FRAMES_H
#define ITL_MONITORING_FRAMES_FRAMES_H

#include "runtime/camera/model.h"
#include "runtime/core/numeric.h"

#include <isitl/frames.h>

enum {
    ITL_FRAME_VALUES = ISITL_FRAME_VALUE_PREHEAT + 1,
    ITL_MAX_FRAMES = 1 << 24,
    ITL_IMAGES = ITL_MAPS, /* the stack after the maps' */
    ITL_STACKS
};

/* Fills each of `stacks` that is not NULL with `count` frames from `first` on. */
typedef isitl_status (*itl_frames_reader)(const isitl_frames *frames, int32_t first, int32_t count,
                                          float *const stacks[ITL_STACKS], isitl_error *error);

struct isitl_frames {
    itl_arena arena;
    isitl_camera *camera; /* has an arena of its own, since users may change it */
    int32_t count, planes;
    bool counts, present[ITL_STACKS];
    double (*values)[ITL_FRAME_VALUES];
    size_t capacity;
    double solidus;                 /* that bounds the true maps, or 0 if it is not known */
    const isitl_model *field_model; /* or NULL */
    bool settings_ignored;

    itl_frames_reader read;
    char *path;               /* of a file, or NULL */
    const void *layout;       /* what `read` knows of that file */
    double pixel_size;        /* as the caller gave it, or 0 */
    double stated_pixel_size; /* as the file gives it, or 0 */
    float offset;             /* from what `read` gives to kelvins */
    bool has_unit;            /* the file states the images' unit */
    bool unit_given;          /* the caller has */
    bool calibrated;          /* the file turns its own counts into temperatures */
    float **added;            /* otherwise: for each frame, its stacks one after another */
    size_t added_capacity;
};

/* Floats of one frame in a stack. */
static inline size_t itl_stack_size(const isitl_frames *frames, int stack)
{
    return itl_camera_pixels(frames->camera) * (stack == ITL_IMAGES ? frames->planes : 1);
}

static inline itl_pose itl_frame_pose(const isitl_frames *frames, int32_t frame)
{
    const double *values = frames->values[frame];
    return (itl_pose){values[ISITL_FRAME_BEAM_COLUMN], values[ISITL_FRAME_BEAM_ROW],
                      values[ISITL_FRAME_HEADING]};
}

/* Whether it is known which run the frame belongs to. */
static inline bool itl_frame_is_labelled(const isitl_frames *frames, int32_t frame)
{
    const double *values = frames->values[frame];
    return !isnan(values[ISITL_FRAME_RUN]) ||
           !isnan(values[ISITL_FRAME_POWER] + values[ISITL_FRAME_SPEED]);
}

/* Some frames in memory. */
typedef struct {
    int32_t first, count;
    float *stacks[ITL_STACKS];
} itl_frame_block;

typedef isitl_status (*itl_block_fn)(void *user, const itl_frame_block *block, isitl_error *error);

/* The most frames in one block. */
int32_t itl_frames_per_block(const isitl_frames *frames);

/* What to do with each block: `work` on each frame, by one of the `workers`, while the next is
 * being read, and then `finish` on the caller's thread. Either may be NULL. */
typedef struct {
    const char *stage;
    bool with_maps;
    void (*work)(void *user, const itl_frame_block *block, int32_t worker, int32_t frame);
    int32_t workers;
    itl_block_fn finish;
    void *user;
} itl_frames_walk;

/* Takes all the frames in order. Fails first if the camera cannot turn them into temperatures. */
isitl_status itl_frames_each(const isitl_frames *frames, const itl_frames_walk *walk,
                             isitl_error *error);

static inline const float *itl_block_frame(const isitl_frames *frames, const itl_frame_block *block,
                                           int stack, int32_t frame)
{
    return block->stacks[stack] + (frame - block->first) * itl_stack_size(frames, stack);
}

/* A frame with the keys to sort it by, the first of which counts most. */
typedef struct {
    double key[4];
    int32_t frame;
} itl_frame_key;

/* For qsort. It is 0 for frames of one group. */
int itl_compare_frame_keys(const void *a, const void *b);

/* Numbers the frames' runs from 0: by their run, or else by their power and speed. Frames with
 * neither are taken to be in time order, and are cut into ten runs. */
isitl_status itl_frames_number_runs(const isitl_frames *frames, int32_t *runs, int32_t *run_count,
                                    itl_arena *arena, isitl_error *error);

/* A track starts shallow. Of the frames of each run that are `kept`, this keeps the later half, by
 * their time or else in their order. */
isitl_status itl_frames_drop_start_up(const isitl_frames *frames, const int32_t *runs, bool *kept,
                                      itl_arena *arena, isitl_error *error);

/* The name of each of a frame's values, its SI unit, and the unit of a bare number in a file. */
typedef struct {
    const char *name, *si, *usual;
} itl_frame_value_name;

extern const itl_frame_value_name itl_frame_value_names[ITL_FRAME_VALUES];

/* Refuses a beam that is outside the frame. */
isitl_status itl_frame_value_check(const isitl_frames *frames, isitl_frame_value which,
                                   double value, isitl_error *error);

/* The values that are the inputs of the model of all alloys, in its order. */
extern const isitl_frame_value itl_frame_settings[ITL_ALLOY_INPUTS];

/* One frame's settings, with NaN for any that is not known, cannot be right or is to be ignored. */
void itl_frame_settings_of(const isitl_frames *frames, int32_t frame,
                           double settings[ITL_ALLOY_INPUTS]);

/* The file's name, or words for frames in memory. */
static inline const char *itl_frames_name(const isitl_frames *frames)
{
    return frames->path ? frames->path : "the frames";
}

#endif
