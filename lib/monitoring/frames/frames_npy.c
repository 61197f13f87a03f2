/* Frames in a NumPy array. */
#include "formats/numpy/npy.h"
#include "monitoring/frames/frames_format.h"

static isitl_status read_frames(itl_input *input, void *user, isitl_error *error)
{
    const itl_frames_request *r = user;
    const size_t size = itl_stack_size(r->frames, ITL_IMAGES);
    return itl_npy_read(input, r->frames->layout, r->first * size, r->count * size,
                        r->stacks[ITL_IMAGES], error);
}

static isitl_status read_images(const isitl_frames *frames, int32_t first, int32_t count,
                                float *const stacks[ITL_STACKS], isitl_error *error)
{
    return stacks[ITL_IMAGES]
               ? itl_input_read(frames->arena.context, frames->path, read_frames,
                                &(itl_frames_request){frames, first, count, stacks}, error)
               : ISITL_OK;
}

static isitl_status open_array(itl_input *input, void *user, isitl_error *error)
{
    isitl_frames *frames = user;
    itl_npy_header *h;
    ITL_NEW(h, 1, &frames->arena, error);
    ITL_TRY(itl_npy_open(input, h, error));
    frames->layout = h;
    return itl_frames_lay_out(frames, "the array", h->rank, h->dimensions, read_images, error);
}

isitl_status itl_frames_open_npy(isitl_frames *frames, isitl_error *error)
{
    return itl_input_read(frames->arena.context, frames->path, open_array, frames, error);
}
