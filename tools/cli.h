/* What the commands of the isitl program share. */
#ifndef TOOLS_CLI_H
#define TOOLS_CLI_H

#include <isitl/isitl.h>

#include <jansson.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What each function that can fail returns: the program's exit status. */
typedef enum {
    DONE = 0,
    FAILED = 1,
    MISUSED = 2
} outcome;

enum {
    MAX_GIVEN = 64,
    MAX_OWNED = 32
};

typedef struct {
    const char *name;  /* without the dashes */
    const char *value; /* the word that stands for it in the help; NULL for a switch */
    const char *help;
} option;

typedef struct app app;

typedef struct {
    const char *name, *summary;
    const char *operands; /* as in the help */
    int operand_count;
    const option *options; /* ended by a zeroed one */
    const char *example;
    outcome (*run)(app *a);
} command;

/* One run of the program. Whatever is put in it is freed at the end, however that comes. */
struct app {
    const command *command;
    const char *operands[3];
    struct {
        const char *name, *value;
    } given[MAX_GIVEN];
    int given_count;
    bool json;

    isitl_error error;
    isitl_context *context;
    isitl_material *material;
    isitl_simulation *simulation;
    isitl_reader *reader;
    isitl_contents *contents;
    isitl_field *field;
    isitl_table *table;
    isitl_runs *runs, *validation_runs;
    isitl_imager *imager;
    isitl_dataset *dataset, *validation;
    isitl_trainer *trainer;
    isitl_model *model, *parent;
    isitl_pool *pool;
    isitl_tracks *tracks;
    isitl_planner *planner;
    isitl_evaluation *evaluation;
    isitl_camera *camera;
    isitl_frames *frames, *validation_frames;
    isitl_depth_trainer *depth_trainer;
    isitl_depth_model *depth_model, *depth_parent;
    isitl_depth *depth;
    json_t *result; /* printed at the end, with --json */
    json_t *curves; /* of training: each a name, and then the losses */
    void *figure;   /* that is being drawn */
    void *owned[MAX_OWNED];
    int owned_count;
    FILE *stream; /* text on its way to a file */
    char *text;
    size_t text_size;
};

extern const command simulate_command, train_command, transfer_command, evaluate_command,
    predict_command, calibrate_command, map_command, solve_command, measure_command, export_command,
    info_command, depth_frames_command, depth_train_command, depth_calibrate_command,
    depth_predict_command, depth_evaluate_command, depth_stream_command;

/* ---- report.c: standard error ---- */

__attribute__((format(printf, 1, 2))) void note(const char *format, ...);
__attribute__((format(printf, 2, 3))) void set_message(app *a, const char *format, ...);
void show_note(void *user, isitl_note_kind kind, const char *message);
int32_t show_progress(void *user, const char *stage, double fraction);

#define FAIL(a, ...) (set_message(a, __VA_ARGS__), FAILED)
#define MISUSE(a, ...) (set_message(a, __VA_ARGS__), MISUSED)

#define TRY(call)                     \
    do {                              \
        const outcome tried = (call); \
        if (tried != DONE)            \
            return tried;             \
    } while (0)

/* For a call to the library, with &a->error. */
#define CALL(call) TRY((call) == ISITL_OK ? DONE : FAILED)

/* ---- options.c ---- */

outcome parse_arguments(app *a, int count, char **arguments);
void print_help(const command *c);

/* The option's value, "" for a switch that is on, or NULL. */
const char *option_text(const app *a, const char *name);

/* Each of these leaves the value alone if the option is absent. */
outcome option_quantity(app *a, const char *name, const char *unit, double *value);
outcome option_integer(app *a, const char *name, long long low, long long high, long long *value);

/* Splits an option's text at each `separator`, into a copy. */
outcome option_items(app *a, const char *name, char separator, char **items, int limit, int *count);
outcome parse_quantity(app *a, const char *name, const char *text, const char *unit, double *value);

/* From `least` to `most` quantities with commas between them, each in its own unit, or none. */
outcome option_quantities(app *a, const char *name, const char *const *units, int least, int most,
                          double *values, int *count);

/* clang-format off */
#define TRAINING_OPTIONS \
    {"effort", "FACTOR", "multiplies the number of training steps; default 1"}, \
    {"seed", "N", "default 1"}, \
    {"origin", "WORDS", "about the data, for the model to carry; default: the file's name"}, \
    {"plot", "FILE.png", "the training curves; also .svg or .pdf"}
/* clang-format on */

typedef struct {
    uint64_t seed;
    double effort;
    const char *origin; /* by default the name of `source` */
} training_options;

outcome option_training(app *a, const char *source, training_options *options);

/* From --material or --solidus, and --levels, which are sorted. What is not given is zero. */
typedef struct {
    const char *name;
    double solidus, liquidus, levels[ISITL_MAX_LEVELS + 1];
    int32_t level_count;
} thermal_options;

outcome option_thermal(app *a, thermal_options *thermal);
outcome require_solidus(app *a, double solidus, const thermal_options *thermal);

/* Zeroed memory that lasts until the end, or NULL with a message. */
void *own(app *a, size_t count, size_t size);

/* ---- output.c: standard output and files ---- */

/* null for NaN, and '?' for any byte of text that is not UTF-8. */
json_t *number(double value);
json_t *text(const char *value);
void put(json_t *object, const char *key, json_t *value);

/* By isitl_dimension. */
extern const char *const size_names[ISITL_TRACK_SIZES];

/* Adds length_m, width_m and depth_m, with `suffix` in place of "_m". */
void put_sizes(json_t *object, const char *suffix, const double sizes[3]);

/* Prints an object with "levels", as predict and measure make it. */
void print_pool(const json_t *pool);
void print_melt_pool(const json_t *pool); /* its first part */

/* Fails before any work is done if -o cannot be written, or would destroy an input. */
outcome check_output(app *a, const char *path);

/* The same, and if it is an HDF5 file of another kind. The second also needs -o to be given. */
outcome check_target(app *a, const char *path, isitl_file_kind wanted);
outcome require_target(app *a, const char *example, isitl_file_kind wanted);

bool ends_with(const char *path, const char *ending);
const char *base_name(const char *path);

/* Collects a->stream, and then replaces a file with it whole, or with NULL prints it. */
outcome begin_text(app *a);
outcome end_text(app *a, const char *path);

/* Quotes a cell, and keeps a spreadsheet from taking it for a formula. */
void write_cell(FILE *stream, const char *value);

/* A cell and its comma, several times faster than printf. NaN is an empty cell. */
void write_hundredths(FILE *stream, double value);

/* The same with up to 15 significant digits. */
void write_significant(FILE *stream, double value, int digits);

/* ---- meshes.c ---- */

typedef struct {
    char name[32];
    double value; /* at each of its vertices */
    double *vertices;
    int32_t *triangles, vertex_count, triangle_count;
} mesh;

bool is_mesh_file(const char *path);

/* `array` names their values. */
outcome write_meshes(app *a, const char *path, const mesh *meshes, int count, const char *array);

/* ---- info.c ---- */

json_t *describe_model(const isitl_model *model);
void print_model(const isitl_model *model);

/* ---- calibrate.c: null, and nothing, for a model that is not calibrated ---- */

json_t *describe_calibration(const isitl_model *model);
void print_calibration(const isitl_model *model);

/* ---- depth_output.c: each sets the result, and prints it unless that is to be JSON ---- */

void show_depth_model(app *a, const isitl_depth_model *model);
outcome show_frames(app *a, isitl_frames *frames, bool pixel_is_known);

#endif
