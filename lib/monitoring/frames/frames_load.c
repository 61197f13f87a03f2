/* Opening frames of any format. */
#include "formats/files/detection.h"
#include "monitoring/frames/frames_format.h"

static isitl_status open_file(isitl_frames *frames, const char *path, double pixel_size,
                              isitl_error *error)
{
    ITL_NEW(frames->path, strlen(path) + 1, &frames->arena, error);
    memcpy(frames->path, path, strlen(path) + 1);
    frames->pixel_size = pixel_size;
    itl_format format;
    ITL_TRY(itl_file_format(path, &format, error));
    if (format != ITL_NPY && format != ITL_TIFF && format != ITL_HDF5)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "%s is not frames in HDF5, TIFF or .npy", path);
    const isitl_status status = format == ITL_NPY    ? itl_frames_open_npy(frames, error)
                                : format == ITL_TIFF ? itl_frames_open_tiff(frames, error)
                                                     : itl_frames_open_hdf5(frames, error);
    const double stated = frames->stated_pixel_size;
    if (status != ISITL_OK)
        isitl_camera_destroy(frames->camera);
    else if (pixel_size && stated && fabs(pixel_size / stated - 1) > 1e-3)
        itl_note(frames->arena.context, ISITL_NOTE_WARNING,
                 "%s has pixels of %g um, and the %g um that was given is used instead", path,
                 1e6 * stated, 1e6 * pixel_size);
    return status;
}

isitl_status isitl_frames_load(const isitl_context *context, const char *path, double pixel_size,
                               isitl_frames **frames, isitl_error *error)
{
    ITL_REQUIRE(frames, error);
    *frames = NULL;
    ITL_REQUIRE(context && path, error);
    isitl_frames *made = itl_handle_create(context, sizeof *made);
    ITL_HAND_OVER(made, open_file(made, path, pixel_size, error), frames, error);
}
