/* A depth model on many frames at once, on the context's threads. */
#ifndef ISITL_DEPTH_BATCH_H
#define ISITL_DEPTH_BATCH_H

#include <isitl/depth.h>
#include <isitl/frames.h>

ISITL_BEGIN_DECLS

/* The pixels of a saved map. */
typedef enum isitl_depth_grid {
    ISITL_CAMERA_GRID = 0, /* as isitl_depth_project */
    ISITL_WINDOW_GRID = 1  /* as isitl_depth_map */
} isitl_depth_grid;

/* Predicts every frame into `results`, [frames][ISITL_DEPTH_RESULTS]. Unless `path` is NULL it
 * also writes them, and both maps, to that file (docs/formats.md), which is
 * replaced whole or not at all. Memory does not grow with the maps.
 *
 * A refused frame is marked as such. If all are refused, the call fails with the first one's
 * cause. */
ISITL_API isitl_status isitl_depth_model_predict(const isitl_depth_model *model,
                                                 const isitl_frames *frames, const char *path,
                                                 isitl_depth_grid grid, double *results,
                                                 isitl_error *error);

/* The same with the results that `wanted` lists, by isitl_depth_result. `values` is
 * [frames][wanted_count]. */
ISITL_API isitl_status isitl_depth_model_results(const isitl_depth_model *model,
                                                 const isitl_frames *frames, const char *path,
                                                 isitl_depth_grid grid, const int32_t *wanted,
                                                 int32_t wanted_count, double *values,
                                                 isitl_error *error);

/* Predicts one of the frames, with its own pose and settings. The predictor must have been made for
 * their camera.
 */
ISITL_API isitl_status isitl_depth_predict_frame(isitl_depth *depth, const isitl_frames *frames,
                                                 int32_t frame, isitl_error *error);

/* One frame's results as a line of CSV, with the header before frame 0. Returns the text's length,
 * which is 0 if it does not fit. 1024 bytes are enough. */
ISITL_API size_t isitl_depth_results_line(const double *results, int64_t frame, char *text,
                                          size_t size);

/* Writes the results of all the frames in that form. A file is replaced whole or not at all. */
ISITL_API isitl_status isitl_depth_results_save(const isitl_frames *frames, const double *results,
                                                const char *path, isitl_error *error);

/* The same two for rows of the first `count` of isitl_depth_result, which may take in the
 * intervals. */
ISITL_API size_t isitl_depth_table_line(const double *results, int32_t count, int64_t frame,
                                        char *text, size_t size);
ISITL_API isitl_status isitl_depth_table_save(const isitl_frames *frames, const double *results,
                                              int32_t count, const char *path, isitl_error *error);

/* Scores the model on frames with true maps, on the camera's pixels that lie in its window.
 * `scores` is [2][ISITL_DEPTH_SCORES] by isitl_map, and leaves out refused frames. `results` is as
 * above, or NULL. */
ISITL_API isitl_status isitl_depth_model_evaluate(const isitl_depth_model *model,
                                                  const isitl_frames *frames, double *scores,
                                                  double *results, isitl_error *error);

/* The same with the scores that `wanted` lists, by isitl_depth_score. `values` is
 * [2][wanted_count]. */
ISITL_API isitl_status isitl_depth_model_scores(const isitl_depth_model *model,
                                                const isitl_frames *frames, const int32_t *wanted,
                                                int32_t wanted_count, double *values,
                                                isitl_error *error);

/* A copy of the model whose depths are fitted to measured ones. `track_depths` has for each frame
 * the depth of its track's cross-section, or NaN. Frames with the same depth and run are one track,
 * of which the later half is used. The frames of tracks that fit become familiar, and the model
 * keeps their camera's table.
 *
 * It fails with ISITL_ERROR_DATA if, with each track left out in turn, the copy is less accurate
 * than the model or hardly more so than a constant depth. */
ISITL_API isitl_status isitl_depth_model_calibrate(const isitl_depth_model *model,
                                                   const isitl_frames *frames,
                                                   const double *track_depths,
                                                   isitl_depth_model **calibrated,
                                                   isitl_error *error);

/* Fills `track_depths` from a table with a column `depth`, and either `run`, or `power` and
 * `speed`, to match the frames by. Repeats are averaged and blanks are passed over. */
ISITL_API isitl_status isitl_frames_match_tracks(const isitl_frames *frames, const char *path,
                                                 double *track_depths, isitl_error *error);

ISITL_END_DECLS
#endif
