/* A trained depth model: a thermal image in, melt and keyhole depth out. It never changes, so
 * threads may share it.
 *
 * It sees a square window centred on the beam, whose columns run along the scan.
 */
#ifndef ISITL_DEPTH_MODEL_H
#define ISITL_DEPTH_MODEL_H

#include <isitl/camera.h>
#include <isitl/material.h>

ISITL_BEGIN_DECLS

typedef struct isitl_depth_model isitl_depth_model;

typedef enum isitl_architecture {
    ISITL_ARCHITECTURE_COMPACT = 1, /* one small network for both maps */
    ISITL_ARCHITECTURE_PAPER = 2    /* one network for each map, as published */
} isitl_architecture;

/* Depths below the substrate surface. */
typedef enum isitl_map {
    ISITL_MELT_DEPTH = 0,
    ISITL_KEYHOLE_DEPTH = 1
} isitl_map;

/* How a map compares with the truth over some frames. Errors are mean absolute ones, in metres. */
typedef enum isitl_depth_score {
    ISITL_MAP_ERROR = 0,       /* over the whole window */
    ISITL_FOOTPRINT_ERROR = 1, /* over the pixels whose true depth is not zero */
    ISITL_DEEPEST_ERROR = 2,   /* of each frame's largest depth */
    ISITL_LENGTH_R2 = 3,
    ISITL_WIDTH_R2 = 4,
    ISITL_DEPTH_R2 = 5,
    /* These two are over the frames whose true depth is not zero, and a model does not store them.
     */
    ISITL_DEPTH_SCORE_MEDIAN_ERROR = 6, /* of each frame's largest depth, as a share of it */
    ISITL_DEPTH_SCORE_COVERAGE = 7 /* the share of melt pools whose interval holds their depth */
} isitl_depth_score;

enum {
    ISITL_DEPTH_SCORES = 6 /* in a row; later scores come from the calls that name a score */
};

/* As isitl_model_load, so `path` may be a material. A built-in one may also be named as
 * "316L-depth". */
ISITL_API isitl_status isitl_depth_model_load(const isitl_context *context, const char *path,
                                              isitl_depth_model **model, isitl_error *error);

/* The built-in depth model, for any alloy that isitl_model_from_material accepts. The material may
 * be destroyed afterwards. This is not in libisitl-runtime. */
ISITL_API isitl_status isitl_depth_model_from_material(const isitl_material *material,
                                                       isitl_depth_model **model,
                                                       isitl_error *error);

/* An existing file is replaced whole or not at all. */
ISITL_API isitl_status isitl_depth_model_save(const isitl_depth_model *model, const char *path,
                                              isitl_error *error);

/* As isitl_model_blob and isitl_model_open_blob. */
ISITL_API const void *isitl_depth_model_blob(const isitl_depth_model *model, size_t *size);
ISITL_API isitl_status isitl_depth_model_open_blob(const isitl_context *context, const void *blob,
                                                   size_t size, isitl_depth_model **model,
                                                   isitl_error *error);

ISITL_API void isitl_depth_model_destroy(isitl_depth_model *model);

ISITL_API isitl_architecture isitl_depth_model_architecture(const isitl_depth_model *model);

/* The paper architecture's two convolutions. Zeros for the compact one. */
ISITL_API void isitl_depth_model_convolutions(const isitl_depth_model *model, int32_t kernels[2],
                                              int32_t channels[2]);

/* The window: pixels along each side, and the size of one. */
ISITL_API int32_t isitl_depth_model_side(const isitl_depth_model *model);
ISITL_API double isitl_depth_model_pixel_size(const isitl_depth_model *model);

/* The surface temperature above which the training frames were molten. */
ISITL_API double isitl_depth_model_melting_point(const isitl_depth_model *model);

ISITL_API int32_t isitl_depth_model_frame_count(const isitl_depth_model *model);
ISITL_API int32_t isitl_depth_model_run_count(const isitl_depth_model *model);
ISITL_API const char *isitl_depth_model_origin(const isitl_depth_model *model);

/* The name of the material that it was made for, or "" if it was trained from nothing. */
ISITL_API const char *isitl_depth_model_material(const isitl_depth_model *model);

/* A model that was calibrated on raw counts keeps the table that converted them, with any
 * two-colour set-up. The second call gives those to a camera. */
ISITL_API int32_t isitl_depth_model_has_table(const isitl_depth_model *model);
ISITL_API isitl_status isitl_depth_model_copy_table(const isitl_depth_model *model,
                                                    isitl_camera *camera, isitl_error *error);

/* [2][ISITL_DEPTH_SCORES] by isitl_map, on runs that were held out of training and before any
 * calibration. Returns the number of their frames; with none, the scores are NaN. */
ISITL_API int32_t isitl_depth_model_test_scores(const isitl_depth_model *model, double *scores);

/* One of those scores, or NaN for one that the model or this library does not have. */
ISITL_API double isitl_depth_model_test_score(const isitl_depth_model *model, isitl_map map,
                                              isitl_depth_score score);

/* The mean relative error of the depths of the tracks that it was calibrated on: before, and after
 * with each track left out in turn. Returns their number; with none, the errors are NaN. */
ISITL_API int32_t isitl_depth_model_calibration(const isitl_depth_model *model, double errors[2]);

ISITL_END_DECLS
#endif
