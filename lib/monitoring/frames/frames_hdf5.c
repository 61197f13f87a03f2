#include "monitoring/frames/frames_hdf5.h"

#include "monitoring/frames/stack_axes.h"
#include "runtime/core/numeric.h"
#include "runtime/core/text.h"

const char *const itl_map_names[ITL_MAPS] = {"melt_depth", "keyhole_depth"};

static const char *stack_name(itl_hdf5 *file, int stack)
{
    if (stack != ITL_IMAGES)
        return itl_map_names[stack];
    return itl_hdf5_has(file, ITL_COUNTS_ARRAY) && !itl_hdf5_has(file, ITL_FRAMES_ARRAY)
               ? ITL_COUNTS_ARRAY
               : ITL_FRAMES_ARRAY;
}

/* The axes of a map or a mask. Beside images in another order, one that declares none could be in
 * either, and square images would hide the mistake. */
static isitl_status find_axes_beside_images(itl_hdf5 *file, const char *name, itl_stack_axes *axes,
                                            isitl_error *error)
{
    itl_stack_axes images;
    ITL_TRY(itl_stack_axes_find(file, stack_name(file, ITL_IMAGES), &images, error));
    ITL_TRY(itl_stack_axes_find(file, name, axes, error));
    if (images.permuted && !axes->declared)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "%s declares its own order of axes, and %s declares none: label its "
                        "dimensions too",
                        images.stored.name, name);
    return ISITL_OK;
}

/* Fails unless the stack is as it was when the file was opened. */
static isitl_status check_stack(itl_hdf5 *file, const isitl_frames *frames, int stack,
                                itl_stack_axes *axes, const itl_unit **unit, isitl_error *error)
{
    const size_t wanted[4] = {frames->count, stack == ITL_IMAGES ? frames->planes : 1,
                              frames->camera->rows, frames->camera->columns};
    const char *si = stack == ITL_IMAGES ? "K" : "m";
    size_t shape[4];
    const char *name = stack_name(file, stack);
    ITL_TRY((stack == ITL_IMAGES ? itl_stack_axes_find : find_axes_beside_images)(file, name, axes,
                                                                                  error));
    ITL_TRY(itl_frames_shape(name, axes->stored.rank, axes->dimensions, shape, error));
    if (memcmp(shape, wanted, sizeof shape) != 0)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "%s must have the images' %zu frames of %zu rows and %zu columns", name,
                        wanted[0], wanted[2], wanted[3]);
    *unit = itl_unit_find(si);
    return stack == ITL_IMAGES && frames->counts ? ISITL_OK
                                                 : itl_hdf5_unit(file, name, si, si, unit, error);
}

static isitl_status read_stacks(itl_hdf5 *file, void *user, isitl_error *error)
{
    const itl_frames_request *r = user;
    for (int stack = 0; stack < ITL_STACKS; stack++) {
        float *values = r->stacks[stack];
        itl_stack_axes axes;
        const itl_unit *unit;
        if (!values)
            continue;
        ITL_TRY(check_stack(file, r->frames, stack, &axes, &unit, error));
        itl_arena scratch = itl_arena_on(r->frames->arena.context);
        ITL_TRY(itl_arena_end(&scratch, itl_stack_read(file, &axes, ITL_FLOATS, r->first, r->count,
                                                       values, &scratch, error)));
        const size_t size = r->count * itl_stack_size(r->frames, stack);
        const float scale = (float)(unit->multiplier / unit->divisor), offset = (float)unit->offset;
        if (scale != 1 || offset != 0)
            for (size_t i = 0; i < size; i++)
                values[i] = values[i] * scale + offset;
    }
    return ISITL_OK;
}

static isitl_status read_from_file(const isitl_frames *frames, int32_t first, int32_t count,
                                   float *const stacks[ITL_STACKS], isitl_error *error)
{
    return itl_hdf5_read(frames->path, read_stacks,
                         &(itl_frames_request){frames, first, count, stacks}, error);
}

/* Each may be an array with a value for each frame, or one attribute for them all. */
static isitl_status read_values(itl_hdf5 *file, isitl_frames *frames, isitl_frame_value which,
                                double *values, isitl_error *error)
{
    const char *name = itl_frame_value_names[which].name;
    const itl_unit *unit = itl_unit_find(itl_frame_value_names[which].usual);
    const bool each = itl_hdf5_has(file, name);
    values[0] = NAN;
    ITL_TRY(each ? itl_hdf5_get(file, &(itl_hdf5_array){name, ITL_DOUBLES, 1, {frames->count}},
                                values, error)
                 : itl_hdf5_get_number(file, name, values, error));
    if (each && *itl_frame_value_names[which].si)
        ITL_TRY(itl_hdf5_unit(file, name, itl_frame_value_names[which].si,
                              itl_frame_value_names[which].usual, &unit, error));
    for (int32_t frame = 0; frame < frames->count; frame++)
        ITL_TRY_IN(isitl_frames_set_value(frames, frame, which,
                                          itl_unit_to_si(unit, values[each ? frame : 0]), error),
                   error, "%s of frame %d", name, frame);
    return ISITL_OK;
}

static isitl_status read_camera(itl_hdf5 *file, isitl_camera *camera, isitl_error *error)
{
    double limit = 0, saturation = 0;
    ITL_TRY(itl_hdf5_get_number(file, "detection_limit_K", &limit, error));
    ITL_TRY(itl_hdf5_get_number(file, "saturation_K", &saturation, error));
    ITL_TRY(isitl_camera_set_range(camera, limit, saturation, error));
    if (!itl_hdf5_has(file, "dead_pixels"))
        return ISITL_OK;
    itl_stack_axes axes;
    ITL_TRY(find_axes_beside_images(file, "dead_pixels", &axes, error));
    if (axes.stored.rank != 2 || axes.dimensions[0] != (size_t)camera->rows ||
        axes.dimensions[1] != (size_t)camera->columns)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "dead_pixels must have the images' %d rows and %d columns", camera->rows,
                        camera->columns);
    ITL_NEW(camera->dead, itl_camera_pixels(camera), &camera->arena, error);
    return itl_stack_read(file, &axes, ITL_BYTES, 0, 1, camera->dead, &camera->arena, error);
}

static isitl_status read_header(itl_hdf5 *file, void *user, isitl_error *error)
{
    isitl_frames *frames = user;
    const char *name = stack_name(file, ITL_IMAGES);
    itl_stack_axes axes;
    char units[32] = "";
    ITL_TRY(itl_stack_axes_find(file, name, &axes, error));
    ITL_TRY(itl_hdf5_get_text(file, name, "units", units, sizeof units, error));
    ITL_TRY(itl_hdf5_get_number(file, "pixel_size_m", &frames->stated_pixel_size, error));
    if (!frames->pixel_size && !frames->stated_pixel_size)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "it does not give the size of a pixel: add --pixel, or the root attribute "
                        "pixel_size_m");
    ITL_TRY(
        itl_frames_lay_out(frames, name, axes.stored.rank, axes.dimensions, read_from_file, error));
    ITL_TRY(read_camera(file, frames->camera, error));
    ITL_TRY(itl_hdf5_get_number(file, "solidus", &frames->solidus, error));
    frames->has_unit = *units;
    frames->counts = !strcmp(name, ITL_COUNTS_ARRAY) || itl_same_name(units, "counts") ||
                     itl_same_name(units, "DN");
    for (int stack = 0; stack < ITL_STACKS; stack++) {
        const itl_unit *unit;
        frames->present[stack] = itl_hdf5_has(file, stack_name(file, stack));
        ITL_TRY(frames->present[stack] ? check_stack(file, frames, stack, &axes, &unit, error)
                                       : ISITL_OK);
    }
    double *values;
    ITL_NEW(values, frames->count, &frames->arena, error);
    for (int which = 0; which < ISITL_FRAME_VALUE_SPOT; which++)
        ITL_TRY(read_values(file, frames, which, values, error));
    /* A file may use these common words for something else, such as the name of its powder. */
    isitl_error cause;
    for (int which = ISITL_FRAME_VALUE_SPOT; which < ITL_FRAME_VALUES; which++)
        if (read_values(file, frames, which, values, &cause) != ISITL_OK)
            itl_note(frames->arena.context, ISITL_NOTE_WARNING, "%s: its %s is not used: %s",
                     frames->path, itl_frame_value_names[which].name, cause.message);
    itl_release(&frames->arena, values);
    return ISITL_OK;
}

isitl_status itl_frames_open_hdf5(isitl_frames *frames, isitl_error *error)
{
    return itl_hdf5_read(frames->path, read_header, frames, error);
}

isitl_status itl_frames_put_values(itl_hdf5 *file, const isitl_frames *frames,
                                   isitl_frame_value first, itl_arena *arena, isitl_error *error)
{
    double *values;
    int32_t *runs;
    ITL_NEW(values, frames->count, arena, error);
    ITL_NEW(runs, frames->count, arena, error);

    for (int which = first; which < ITL_FRAME_VALUES; which++) {
        const itl_unit *unit = itl_unit_find(itl_frame_value_names[which].usual);
        bool known = false, whole = which == ISITL_FRAME_RUN;
        for (int32_t frame = 0; frame < frames->count; frame++) {
            values[frame] = frames->values[frame][which] / itl_unit_to_si(unit, 1);
            runs[frame] = (int32_t)itl_clamp(values[frame], INT32_MIN, INT32_MAX);
            known |= !isnan(values[frame]);
            whole &= runs[frame] == values[frame];
        }
        if (known)
            itl_hdf5_put(file,
                         &(itl_hdf5_array){itl_frame_value_names[which].name,
                                           whole ? ITL_INTEGERS : ITL_DOUBLES,
                                           1,
                                           {frames->count}},
                         whole ? (void *)runs : values, *unit->symbol ? unit->symbol : NULL);
    }
    return ISITL_OK;
}

typedef struct {
    const isitl_frames *frames;
    itl_arena arena;
    float *stacks[ITL_STACKS];
} saving;

static isitl_status collect(void *user, const itl_frame_block *block, isitl_error *error)
{
    const saving *s = user;
    const size_t size = itl_camera_pixels(s->frames->camera);
    for (int32_t frame = block->first; frame < block->first + block->count; frame++) {
        ITL_TRY(isitl_camera_convert(s->frames->camera, ISITL_FLOAT32,
                                     itl_block_frame(s->frames, block, ITL_IMAGES, frame), 0,
                                     s->stacks[ITL_IMAGES] + frame * size, error));
        for (int map = 0; map < ITL_MAPS; map++)
            for (size_t i = 0; s->stacks[map] && i < size; i++)
                s->stacks[map][frame * size + i] =
                    1e6f * itl_block_frame(s->frames, block, map, frame)[i];
    }
    return ISITL_OK;
}

static isitl_status write_frames(itl_hdf5 *file, void *user, isitl_error *error)
{
    saving *s = user;
    const isitl_camera *camera = s->frames->camera;
    for (int stack = 0; stack < ITL_STACKS; stack++)
        if (s->stacks[stack])
            itl_hdf5_put(
                file,
                &(itl_hdf5_array){stack == ITL_IMAGES ? ITL_FRAMES_ARRAY : itl_map_names[stack],
                                  ITL_FLOATS,
                                  3,
                                  {s->frames->count, camera->rows, camera->columns}},
                s->stacks[stack], stack == ITL_IMAGES ? "K" : "um");
    itl_hdf5_put_numbers(file, "pixel_size_m", &camera->pixel_size, 1);
    if (s->frames->solidus)
        itl_hdf5_put_numbers(file, "solidus", &s->frames->solidus, 1);
    return itl_frames_put_values(file, s->frames, 0, &s->arena, error);
}

static isitl_status save(saving *s, const char *path, isitl_error *error)
{
    for (int stack = 0; stack < ITL_STACKS; stack++)
        if (s->frames->present[stack])
            ITL_NEW(s->stacks[stack], s->frames->count * itl_camera_pixels(s->frames->camera),
                    &s->arena, error);
    ITL_TRY(itl_frames_each(
        s->frames, &(itl_frames_walk){"saving", true, .finish = collect, .user = s}, error));
    return itl_hdf5_write(path, write_frames, s, error);
}

isitl_status isitl_frames_save(const isitl_frames *frames, const char *path, isitl_error *error)
{
    ITL_REQUIRE(frames && path, error);
    const bool with_maps =
        frames->present[ISITL_MELT_DEPTH] || frames->present[ISITL_KEYHOLE_DEPTH];
    ITL_TRY(isitl_output_check(
        path, with_maps ? ISITL_OUTPUT_FRAMES_WITH_MAPS : ISITL_OUTPUT_FRAMES, error));
    /* They are saved as temperatures and as the camera sees them, which loses what was read. */
    if (isitl_file_is_same(path, frames->path))
        return ITL_FAIL(error, ISITL_ERROR_FILE,
                        "%s is where these frames are read from: choose another name", path);
    saving s = {frames, itl_arena_on(frames->arena.context)};
    return itl_arena_end(&s.arena, save(&s, path, error));
}
