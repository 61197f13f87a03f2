/* Frames: thermal images from one camera, with their true depth maps where those are known. */
#ifndef ISITL_FRAMES_H
#define ISITL_FRAMES_H

#include <isitl/camera.h>
#include <isitl/depth_model.h>
#include <isitl/field.h>
#include <isitl/model.h>

ISITL_BEGIN_DECLS

typedef struct isitl_frames isitl_frames;

/* What may be known of each frame. All are NaN until they are set. */
typedef enum isitl_frame_value {
    ISITL_FRAME_BEAM_COLUMN = 0, /* these three as isitl_depth_place takes them */
    ISITL_FRAME_BEAM_ROW = 1,
    ISITL_FRAME_HEADING = 2,
    ISITL_FRAME_RUN = 3, /* frames of one run stay on one side of every split */
    ISITL_FRAME_POWER = 4,
    ISITL_FRAME_SPEED = 5,
    ISITL_FRAME_TIME = 6,
    /* These three, the power and the speed are as isitl_depth_set_setting takes them. */
    ISITL_FRAME_VALUE_SPOT = 7,
    ISITL_FRAME_VALUE_POWDER = 8,
    ISITL_FRAME_VALUE_PREHEAT = 9
} isitl_frame_value;

/* No frames yet. The camera is copied. */
ISITL_API isitl_status isitl_frames_create(const isitl_camera *camera, isitl_frames **frames,
                                           isitl_error *error);
ISITL_API void isitl_frames_destroy(isitl_frames *frames);

/* Copies one dense frame, and maps on the same pixels. Either map may be NULL, if it is so for
 * every frame, and NaN is a depth that is not known. */
ISITL_API isitl_status isitl_frames_add(isitl_frames *frames, const float *frame,
                                        const float *melt_depth, const float *keyhole_depth,
                                        isitl_error *error);

/* Adds a field as the camera would see it from above, centred on the beam and heading along the
 * rising columns. Metal that does not touch the plate is left out, as spatter. The melt pool is
 * what is hotter than `solidus`, or with 0 than the field's own. Another solidus than its own gets
 * a note, and its own in Celsius is refused. The melt depth of any other pool is NaN. Beyond the
 * data the temperature goes on falling as at its edge. A pool that is cut off inside the frame
 * gives ISITL_ERROR_CLIPPED. */
ISITL_API isitl_status isitl_frames_add_field(isitl_frames *frames, const isitl_field *field,
                                              double solidus, isitl_error *error);

/* Opens HDF5, TIFF or .npy (docs/formats.md). Images are read from it as they are needed, so it may
 * be of any size, and must stay in place. No frames can be added. A `pixel_size` of 0 is the file's
 * own. */
ISITL_API isitl_status isitl_frames_load(const isitl_context *context, const char *path,
                                         double pixel_size, isitl_frames **frames,
                                         isitl_error *error);

/* The unit of images whose file states none: "K", the default, or "C". */
ISITL_API isitl_status isitl_frames_set_unit(isitl_frames *frames, const char *symbol,
                                             isitl_error *error);

/* Gives every frame this pose, as isitl_depth_place takes it, or gives their camera this range. A
 * NaN leaves that value as it is. Replacing a value that the file states gets a note. */
ISITL_API isitl_status isitl_frames_place(isitl_frames *frames, double column, double row,
                                          double heading, isitl_error *error);
ISITL_API isitl_status isitl_frames_set_range(isitl_frames *frames, double detection_limit,
                                              double saturation, isitl_error *error);

/* The same for a setting, as isitl_depth_set_setting takes it. */
ISITL_API isitl_status isitl_frames_set_setting(isitl_frames *frames, const char *name,
                                                double value, isitl_error *error);

/* Reads a table with a row for each frame (docs/tables.md). Its columns are any of the values
 * above. If it fails, nothing is changed. */
ISITL_API isitl_status isitl_frames_load_values(isitl_frames *frames, const char *path,
                                                isitl_error *error);

/* Predictions for these frames use their settings, unless those are ignored. The field model is
 * borrowed, as by isitl_depth_set_field_model. */
ISITL_API isitl_status isitl_frames_set_field_model(isitl_frames *frames, const isitl_model *model,
                                                    isitl_error *error);
ISITL_API void isitl_frames_ignore_settings(isitl_frames *frames, int32_t ignored);

/* Takes the frames as raw counts if the model has a table of them, unless their camera has its own
 * or they are stated to be temperatures. */
ISITL_API isitl_status isitl_frames_use_table_of(isitl_frames *frames,
                                                 const isitl_depth_model *model,
                                                 isitl_error *error);

/* Saves the frames as temperatures. An existing file is replaced whole or not at all. */
ISITL_API isitl_status isitl_frames_save(const isitl_frames *frames, const char *path,
                                         isitl_error *error);

/* The frames' own camera, to be told what the file does not say. */
ISITL_API isitl_camera *isitl_frames_camera(isitl_frames *frames);

ISITL_API int32_t isitl_frames_count(const isitl_frames *frames);

/* The planes stored for each frame, and whether the file calls them raw counts. */
ISITL_API int32_t isitl_frames_plane_count(const isitl_frames *frames);
ISITL_API int32_t isitl_frames_are_counts(const isitl_frames *frames);
ISITL_API int32_t isitl_frames_have_map(const isitl_frames *frames, isitl_map map);

ISITL_API double isitl_frames_value(const isitl_frames *frames, int32_t frame,
                                    isitl_frame_value which);
ISITL_API isitl_status isitl_frames_set_value(isitl_frames *frames, int32_t frame,
                                              isitl_frame_value which, double value,
                                              isitl_error *error);

/* Copies out `count` frames from `first` on. Any of the three may be NULL. A map that the frames
 * lack is NaN. */
ISITL_API isitl_status isitl_frames_read(const isitl_frames *frames, int32_t first, int32_t count,
                                         float *images, float *melt_depth, float *keyhole_depth,
                                         isitl_error *error);

ISITL_END_DECLS
#endif
