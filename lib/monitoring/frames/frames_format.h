/* What the reader of each format of frames provides, and what it may use. */
#ifndef ITL_MONITORING_FRAMES_FRAMES_FORMAT_H
#define ITL_MONITORING_FRAMES_FRAMES_FORMAT_H

#include "monitoring/frames/frames.h"

/* Each opens the file at the frames' path, and calls itl_frames_lay_out. */
isitl_status itl_frames_open_hdf5(isitl_frames *frames, isitl_error *error);
isitl_status itl_frames_open_npy(isitl_frames *frames, isitl_error *error);
isitl_status itl_frames_open_tiff(isitl_frames *frames, isitl_error *error);

/* The frames, planes, rows and columns of an array of images. A lone image is one frame. */
isitl_status itl_frames_shape(const char *name, int rank, const size_t *dimensions, size_t shape[4],
                              isitl_error *error);

/* Takes the frames' number and shape from that array, and gives them a camera and `read`. */
isitl_status itl_frames_lay_out(isitl_frames *frames, const char *name, int rank,
                                const size_t *dimensions, itl_frames_reader read,
                                isitl_error *error);

/* The arguments of an itl_frames_reader, to pass through a container's callback. */
typedef struct {
    const isitl_frames *frames;
    size_t first, count;
    float *const *stacks;
} itl_frames_request;

#endif
