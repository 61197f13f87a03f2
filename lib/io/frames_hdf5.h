/* Frames in HDF5, and what a file of predicted depths has in common with them. */
#ifndef ITL_IO_FRAMES_HDF5_H
#define ITL_IO_FRAMES_HDF5_H

#include "io/frames_format.h"
#include "io/h5.h"

extern const char *const itl_map_names[ITL_MAPS];

/* Writes those of the frames' values from `first` on that are known. */
isitl_status itl_frames_put_values(itl_hdf5 *file, const isitl_frames *frames,
                                   isitl_frame_value first, itl_arena *arena, isitl_error *error);

#endif
