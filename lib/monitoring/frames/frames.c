#include "monitoring/frames/frames.h"

#include "runtime/core/numeric.h"

const itl_frame_value_name itl_frame_value_names[ITL_FRAME_VALUES] = {
    {"beam_column", "", ""}, {"beam_row", "", ""},    {"heading", "rad", "deg"}, {"run", "", ""},
    {"power", "W", "W"},     {"speed", "m/s", "m/s"}, {"time", "s", "s"},        {"spot", "m", "m"},
    {"powder", "m", "m"},    {"preheat", "K", "K"}};

const isitl_frame_value itl_frame_settings[ITL_ALLOY_INPUTS] = {
    ISITL_FRAME_POWER, ISITL_FRAME_SPEED, ISITL_FRAME_VALUE_SPOT, ISITL_FRAME_VALUE_POWDER,
    ISITL_FRAME_VALUE_PREHEAT};

void itl_frame_settings_of(const isitl_frames *frames, int32_t frame,
                           double settings[ITL_ALLOY_INPUTS])
{
    static const itl_setting_id ids[ITL_ALLOY_INPUTS] = {ITL_ALLOY_SETTING_IDS};
    for (int i = 0; i < ITL_ALLOY_INPUTS; i++) {
        const double value = frames->values[frame][itl_frame_settings[i]];
        const itl_known_setting *known = &itl_known_settings[ids[i]];
        settings[i] =
            !frames->settings_ignored && value >= known->low && value <= known->high ? value : NAN;
    }
}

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

isitl_status itl_frame_value_check(const isitl_frames *frames, isitl_frame_value which,
                                   double value, isitl_error *error)
{
    return itl_pose_check(frames->camera,
                          (itl_pose){which == ISITL_FRAME_BEAM_COLUMN ? value : 0,
                                     which == ISITL_FRAME_BEAM_ROW ? value : 0,
                                     which == ISITL_FRAME_HEADING ? value : 0},
                          error);
}

isitl_status isitl_frames_set_value(isitl_frames *frames, int32_t frame, isitl_frame_value which,
                                    double value, isitl_error *error)
{
    ITL_REQUIRE(has_value(frames, frame, which) && !isinf(value), error);
    ITL_TRY(itl_frame_value_check(frames, which, value, error));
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
