/* A depth predictor: one thread's stream of frames from one camera.
 *
 * isitl_depth_create is the last allocation. Results stand until the next frame.
 */
#ifndef ISITL_DEPTH_H
#define ISITL_DEPTH_H

#include <isitl/camera.h>
#include <isitl/depth_model.h>
#include <isitl/model.h>

ISITL_BEGIN_DECLS

typedef struct isitl_depth isitl_depth;

typedef enum isitl_depth_flag {
    ISITL_NO_POOL = 1,    /* nothing melts, and every depth is 0 */
    ISITL_LENGTH_CUT = 2, /* the pool leaves the frame or the window: its length is a lower bound */
    ISITL_WIDTH_CUT = 4,  /* the same across the scan */
    ISITL_UNFAMILIAR = 8, /* unlike anything in training: do not rely on the depths */
    ISITL_REFUSED = 16,   /* there is no result, and every depth is NaN */
    /* The frame shows another depth than its settings should give. The depth is then the frame's
     * own, and its interval takes in the expected one. */
    ISITL_DEPTH_FLAG_CONTRADICTS_SETTINGS = 32
} isitl_depth_flag;

/* Where each of a frame's results is in a row of them. */
typedef enum isitl_depth_result {
    ISITL_RESULT_MELT_SIZES = 0, /* three, by isitl_dimension */
    ISITL_RESULT_KEYHOLE_SIZES = 3,
    ISITL_RESULT_FLAGS = 6,
    ISITL_RESULT_NOVELTY = 7,
    ISITL_RESULT_HEADING = 8,
    /* The ends of a 90% interval for the melt pool's depth. They are NaN for an uncalibrated model
     * of format 1 that has no test error. */
    ISITL_DEPTH_RESULT_LOW = 9,
    ISITL_DEPTH_RESULT_HIGH = 10,
    ISITL_DEPTH_RESULT_EXPECTED = 11,    /* a steady track's depth by the settings alone, or NaN */
    ISITL_DEPTH_RESULT_BEAM_COLUMN = 12, /* these two as given, or as found */
    ISITL_DEPTH_RESULT_BEAM_ROW = 13
} isitl_depth_result;

enum {
    ISITL_DEPTH_RESULTS = 9 /* in a row; later results come from isitl_depth_get */
};

/* The model and the camera must outlive the predictor, and the camera must not change. NULL is one
 * that sees exactly the model's window, in kelvins. */
ISITL_API isitl_status isitl_depth_create(const isitl_depth_model *model,
                                          const isitl_camera *camera, isitl_depth **depth,
                                          isitl_error *error);

/* The same in the caller's memory, of which it needs exactly isitl_depth_memory bytes. That is 0
 * for a camera that cannot serve the model. */
ISITL_API size_t isitl_depth_memory(const isitl_depth_model *model, const isitl_camera *camera);
ISITL_API isitl_status isitl_depth_create_in(const isitl_depth_model *model,
                                             const isitl_camera *camera, void *memory, size_t size,
                                             isitl_depth **depth, isitl_error *error);

ISITL_API void isitl_depth_destroy(isitl_depth *depth);

/* The beam's pixel, and its heading from rising columns toward rising rows, for the frames to come.
 * All are NaN by default. The beam is then at the frame's centre if the pool allows that, and is
 * otherwise searched for. The heading is along the rising columns unless the pool's tail shows that
 * it is more than 6 degrees from that. */
ISITL_API isitl_status isitl_depth_place(isitl_depth *depth, double column, double row,
                                         double heading, isitl_error *error);

/* The "power", "speed", "spot", "powder" or "preheat" of the frames to come, or NaN, the default,
 * if it is not known. Given the first two, a field model's depth is the prior, which each frame
 * corrects. Settings for which that model has no answer give no prior. */
ISITL_API isitl_status isitl_depth_set_setting(isitl_depth *depth, const char *name, double value,
                                               isitl_error *error);

/* That field model, which is borrowed. With NULL, the default, it is the one that a material's
 * depth model carries, and any other depth model has none. */
ISITL_API isitl_status isitl_depth_set_field_model(isitl_depth *depth, const isitl_model *model,
                                                   isitl_error *error);

/* Takes a frame as isitl_camera_convert does. Fails with ISITL_ERROR_DATA if it does not hold
 * temperatures, and with ISITL_ERROR_RANGE if it is far from all the training frames. The stream
 * may go on after either. */
ISITL_API isitl_status isitl_depth_predict(isitl_depth *depth, isitl_scalar type, const void *frame,
                                           int64_t row_stride, isitl_error *error);

/* A sum of isitl_depth_flag. */
ISITL_API int32_t isitl_depth_flags(const isitl_depth *depth);

/* The distance to the nearest training frame, over the largest that training gave cause to expect.
 * Above 1 a frame is unfamiliar, and above 3 it is refused. */
ISITL_API double isitl_depth_novelty(const isitl_depth *depth);

/* The heading that was used. */
ISITL_API double isitl_depth_heading(const isitl_depth *depth);

/* Length, width and largest depth. The first two are the axes of the ellipse with the same second
 * moments as the pixels in view that are deeper than a fifth of a pixel. */
ISITL_API isitl_status isitl_depth_size(const isitl_depth *depth, isitl_map map, double sizes[3],
                                        isitl_error *error);

/* All of the above in one row. */
ISITL_API void isitl_depth_results(const isitl_depth *depth, double results[ISITL_DEPTH_RESULTS]);

/* One result, by isitl_depth_result, or NaN for one that this library does not have. */
ISITL_API double isitl_depth_get(const isitl_depth *depth, int32_t result);

/* The first `count` of them, or as many as this library has. */
ISITL_API void isitl_depth_get_row(const isitl_depth *depth, int32_t count, double *results);

/* A map on the model's window, [side][side]. */
ISITL_API const float *isitl_depth_map(const isitl_depth *depth, isitl_map map);

/* A map on the camera's pixels, [row][column]. Beyond the window it is 0 where the pool has closed,
 * and NaN where it goes on. */
ISITL_API isitl_status isitl_depth_project(const isitl_depth *depth, isitl_map map, float *pixels,
                                           isitl_error *error);

/* A map as a surface in pool coordinates: the pool's floor, or the free surface with its keyhole.
 * There are [side * side][3] vertices and, unless NULL, room for [2 * side * side][3] triangles.
 * They face up and cover the melt pool, and `triangle_count` receives their number. */
ISITL_API isitl_status isitl_depth_mesh(const isitl_depth *depth, isitl_map map, double *vertices,
                                        int32_t *triangles, int32_t *triangle_count,
                                        isitl_error *error);

/* Writes both of those surfaces as VTK's polydata (.vtp) or Wavefront objects (.obj). This
 * allocates. */
ISITL_API isitl_status isitl_depth_save_mesh(const isitl_depth *depth, const char *path,
                                             isitl_error *error);

ISITL_END_DECLS
#endif
