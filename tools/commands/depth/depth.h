/* What the commands under isitl depth share. */
#ifndef TOOLS_COMMANDS_DEPTH_DEPTH_H
#define TOOLS_COMMANDS_DEPTH_DEPTH_H

#include "cli.h"

/* clang-format off */
#define CAMERA_OPTIONS \
    {"pixel", "SIZE", "one pixel on the plate; default: the file's"}, \
    {"temperature-unit", "UNIT", "of frames that give none: K (default) or C"}, \
    {"beam", "COLUMN,ROW", "the beam's pixel; default: the file's, or else the centre"}, \
    {"heading", "DEGREES", "of the scan, from +x toward +y; default: the file's, or else found"}, \
    {"saturation", "T", "the camera reads nothing hotter"}, \
    {"detection-limit", "T", "the camera reads nothing colder"}, \
    {"table", "FILE.csv", "converts raw counts, or the ratio of two colours, to temperature"}, \
    {"wavelengths", "A,B[,GAIN]", "converts the ratio of two colours by Planck's law"}, \
    {"counts", "DARK,LEAST,FULL", "two colours: the dark level, the least signal, and full scale"}
/* clang-format on */

/* ---- camera.c ---- */

/* Applies the options above, except the pose, to the frames' camera, or with NULL to a->camera.
 * `planes` are those of one frame. */
outcome set_up_camera(app *a, isitl_frames *frames, int32_t planes);

/* The beam's column and row and the heading, with NaN for what is not given. */
outcome option_pose(app *a, double pose[3]);

/* Opens a file of frames, as all those options describe it. */
outcome open_frames(app *a, const char *path, isitl_frames **frames);

/* ---- one_frame.c ---- */

/* Reads the frame of --frame, or else the deepest of the `results`, and predicts it in a->depth. */
outcome predict_frame(app *a, const double *results, int32_t *frame);

/* ---- output.c ---- */

json_t *describe_scores(const double *scores);
void print_scores(const double *scores);

/* A frame's results as a line of CSV, with the header before frame 0, or as an object. */
void write_result(FILE *stream, long long frame, const double results[ISITL_DEPTH_RESULTS]);
json_t *describe_result(const double results[ISITL_DEPTH_RESULTS]);

/* Counts the frames that have each flag into the result, and notes those that need care. */
void report_flags(app *a, const double *results, int32_t count);

#endif
