/* What the commands under isitl depth share. */
#ifndef TOOLS_COMMANDS_DEPTH_DEPTH_H
#define TOOLS_COMMANDS_DEPTH_DEPTH_H

#include "cli.h"
#include "plot/figure.h"

/* clang-format off */
#define CAMERA_OPTIONS \
    {"pixel", "SIZE", "one pixel on the plate; default: the file's"}, \
    {"temperature-unit", "UNIT", "of frames that give none: K (default) or C"}, \
    {"beam", "COLUMN,ROW", "the beam's pixel; default: the file's, or else found"}, \
    {"heading", "DEGREES", "of the scan, from +x toward +y; default: the file's, or else found"}, \
    {"saturation", "T", "the camera reads nothing hotter"}, \
    {"detection-limit", "T", "the camera reads nothing colder"}, \
    {"table", "FILE.csv", "converts raw counts, or the ratio of two colours, to temperature"}, \
    {"wavelengths", "A,B[,GAIN]", "converts the ratio of two colours by Planck's law"}, \
    {"counts", "DARK,LEAST,FULL", "two colours: the dark level, the least signal, and full scale"}

#define FILE_OF_FRAMES_OPTIONS \
    {"frame-table", "FILE.csv", "a row for each frame, with its beam_column, beam_row, power and so on"}, \
    CAMERA_OPTIONS

/* The settings that a table of tracks is never matched by. */
#define MACHINE_OPTIONS \
    {"spot", "D", "the beam's 1/e^2 diameter; default: the file's"}, \
    {"powder", "H", "the powder's thickness; default: the file's"}, \
    {"preheat", "T", "the plate's temperature; default: the file's"}

#define IGNORE_SETTINGS_OPTION {"ignore-settings", NULL, "use the images alone, whatever the file gives"}

#define PRIOR_OPTIONS \
    {"power", "P", "with the speed, it gives the depth to expect; default: the file's"}, \
    {"speed", "V", "default: the file's"}, \
    MACHINE_OPTIONS, \
    {"field-model", "MODEL", "gives that depth; default: a built-in depth model's material"}
/* clang-format on */

/* ---- camera.c ---- */

/* Applies the options above, except the pose, to the frames' camera, or with NULL to a->camera.
 * `planes` are those of one frame. */
outcome set_up_camera(app *a, const isitl_depth_model *model, isitl_frames *frames, int32_t planes);

/* The beam's column and row and the heading, with NaN for what is not given. */
outcome option_pose(app *a, double pose[3]);

/* Opens a file of frames, as all those options describe it. `model`, which may be NULL, may have
 * their table of counts. */
outcome open_frames(app *a, const char *path, const isitl_depth_model *model,
                    isitl_frames **frames);

/* ---- prior.c ---- */

/* Gives the options' settings, and any field model, to a->frames or else to a->depth. The power and
 * the speed are left out if they are `for_tracks`. */
outcome set_up_prior(app *a, bool for_tracks);

/* ---- predict.c ---- */

/* Loads a->depth_model. */
outcome open_depth_model(app *a);

/* ---- one_frame.c ---- */

/* Reads the frame of --frame, or else the deepest of the `results`, and predicts it in a->depth. */
outcome predict_frame(app *a, const double *results, int32_t *frame);

/* ---- output.c ---- */

/* `scores` is [2][count]. */
json_t *describe_scores(const double *scores, int count);
void print_scores(const double *scores, int count);

/* A frame's results as a line of CSV, with the header before frame 0, or as an object. */
void write_result(FILE *stream, long long frame, const double results[DEPTH_ROW]);
json_t *describe_result(const double results[DEPTH_ROW]);

/* Counts the frames that have each flag into the result, and notes those that need care. */
void report_flags(app *a, const double *results, int32_t count);

#endif
