/* Frames in HDF5, and what a file of predicted depths has in common with them. */
#ifndef ITL_MONITORING_FRAMES_FRAMES_HDF5_H
#define ITL_MONITORING_FRAMES_FRAMES_HDF5_H

#include "formats/hdf5/h5.h"
#include "monitoring/frames/frames_format.h"

extern const char *const itl_map_names[ITL_MAPS];

/* Writes those of the frames' values from `first` on that are known. */
isitl_status itl_frames_put_values(itl_hdf5 *file, const isitl_frames *frames,
                                   isitl_frame_value first, itl_arena *arena, isitl_error *error);

#endif
