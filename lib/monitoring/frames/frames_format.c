#include "monitoring/frames/frames_format.h"

isitl_status itl_frames_shape(const char *name, int rank, const size_t *dimensions, size_t shape[4],
                              isitl_error *error)
{
    shape[0] = rank > 2 ? dimensions[0] : 1;
    shape[1] = (rank > 3 ? ITL_MIN(dimensions[1], 1024) : 1) *
               (rank > 4 ? ITL_MIN(dimensions[2], 1024) : 1);
    if (rank < 2 || !shape[1] || shape[1] > 2 * (size_t)ISITL_MAX_EXPOSURES)
        return ITL_FAIL(
            error, ISITL_ERROR_FORMAT,
            "%s must be [frame][y][x], or for two colours [frame][exposure][colour][y][x]", name);
    shape[2] = dimensions[rank - 2];
    shape[3] = dimensions[rank - 1];
    if (!shape[0] || shape[0] > ITL_MAX_FRAMES)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "%s has %zu frames, and there may be 1 to 2^24",
                        name, shape[0]);
    return ISITL_OK;
}

isitl_status itl_frames_lay_out(isitl_frames *frames, const char *name, int rank,
                                const size_t *dimensions, itl_frames_reader read,
                                isitl_error *error)
{
    size_t shape[4];
    ITL_TRY(itl_frames_shape(name, rank, dimensions, shape, error));
    const double pixel_size = frames->pixel_size ? frames->pixel_size : frames->stated_pixel_size;
    if (!pixel_size)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "it does not give the size of a pixel: add --pixel");
    ITL_TRY(isitl_camera_create(frames->arena.context, (int32_t)ITL_MIN(shape[3], INT32_MAX),
                                (int32_t)ITL_MIN(shape[2], INT32_MAX), pixel_size, &frames->camera,
                                error));
    frames->count = (int32_t)shape[0];
    frames->planes = (int32_t)shape[1];
    frames->present[ITL_IMAGES] = true;
    frames->read = read;
    ITL_NEW(frames->values, frames->count, &frames->arena, error);
    for (int32_t frame = 0; frame < frames->count; frame++)
        for (int i = 0; i < ITL_FRAME_VALUES; i++)
            frames->values[frame][i] = NAN;
    return ISITL_OK;
}
