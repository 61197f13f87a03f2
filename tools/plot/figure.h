/* The pictures of the isitl program, as a library on the public API. The Python package loads it
 * too. It is not installed, and has no stable ABI. */
#ifndef TOOLS_PLOT_FIGURE_H
#define TOOLS_PLOT_FIGURE_H

#include <isitl/isitl.h>

/* It takes one picture, and holds that as the bytes of a file. */
typedef struct isitl_figure isitl_figure;

/* `format` is "png", "svg" or "pdf". */
ISITL_API isitl_status isitl_figure_create(const char *format, isitl_figure **figure,
                                           isitl_error *error);
ISITL_API void isitl_figure_destroy(isitl_figure *figure);

/* The file's bytes, once a picture has been drawn. */
ISITL_API const void *isitl_figure_data(const isitl_figure *figure, size_t *size);

/* Three sections of the pool at these inputs: its whole field, if the model has one. */
ISITL_API isitl_status isitl_figure_pool(isitl_figure *f, const isitl_model *model,
                                         const double *inputs, int32_t count, isitl_error *error);

/* The same of a field, with rising levels, of which number `melt` is the solidus, or is -1. */
ISITL_API isitl_status isitl_figure_field(isitl_figure *f, const isitl_field *field,
                                          const double *levels, int32_t count, int32_t melt,
                                          const char *title, isitl_error *error);

/* How a pool freezes, along one of its levels. */
ISITL_API isitl_status isitl_figure_front(isitl_figure *f, const isitl_model *model,
                                          isitl_pool *pool, int32_t level, isitl_error *error);

/* Parity plots of an evaluation on these runs, and the sections of the worst. */
ISITL_API isitl_status isitl_figure_evaluation(isitl_figure *f, const isitl_model *model,
                                               const isitl_runs *runs, isitl_evaluation *evaluation,
                                               isitl_error *error);

/* `comparison` is isitl_tracks_calibrate's, of `count` tracks. */
ISITL_API isitl_status isitl_figure_calibration(isitl_figure *f, const double *comparison,
                                                int32_t count, isitl_error *error);

/* The first is a context's monitor, with the figure as `user`. The second draws what it saw. */
ISITL_API void isitl_figure_record(void *user, const char *stage, int32_t step, double loss);
ISITL_API isitl_status isitl_figure_training(isitl_figure *f, isitl_error *error);

/* The inputs and results of isitl_planner_map. `name` is the title for a model with no material. */
ISITL_API isitl_status isitl_figure_map(isitl_figure *f, const isitl_model *model,
                                        const isitl_planner *planner, int32_t powers,
                                        int32_t speeds, const double *inputs, const double *results,
                                        const char *name, isitl_error *error);

/* The maps of a scan's last run. */
ISITL_API isitl_status isitl_figure_layer(isitl_figure *f, const isitl_scan *scan,
                                          const char *title, isitl_error *error);

/* The hot spots and the layers of its last run, on a path of several. */
ISITL_API isitl_status isitl_figure_build(isitl_figure *f, const isitl_scan *scan,
                                          const char *title, isitl_error *error);

enum {
    DEPTH_ROW = ISITL_DEPTH_RESULT_BEAM_ROW + 1 /* every isitl_depth_result */
};

/* The frame that `depth` predicted last, and the results of all, [frame][DEPTH_ROW]. With
 * `truth`, they are beside the frames' true maps. */
ISITL_API isitl_status isitl_figure_depths(isitl_figure *f, const isitl_depth_model *model,
                                           isitl_frames *frames, const isitl_depth *depth,
                                           int32_t frame, const double *results, int32_t truth,
                                           const char *name, isitl_error *error);

#endif
