/* What the commands of the isitl program share. */
#ifndef TOOLS_CLI_H
#define TOOLS_CLI_H

#include "plot/figure.h"
#include "plot/words.h"

#include <jansson.h>
#include <math.h>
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
    MAX_OPTIONS = 96,
    MAX_GIVEN = 64,
    MAX_OWNED = 64
};

typedef struct {
    const char *name;  /* without the dashes */
    const char *value; /* the word that stands for it in the help; NULL for a switch */
    const char *help;
} option;

/* These two stand in a command's list for an option for each of the library's process settings, or
 * for each that a sweep can vary. A setting that the command lists by name is not added again. */
#define EVERY_SETTING {"*"}
#define EVERY_SWEPT_SETTING {"*", "VALUES"}

/* A command's options with those settings spelled out, and then the options of every command. */
typedef struct {
    option items[MAX_OPTIONS];
    struct {
        char name[32], help[128];
    } texts[MAX_OPTIONS]; /* of the settings */
    int count;
} option_set;

typedef struct app app;

typedef struct {
    const char *name, *summary;
    const char *operands; /* as in the help */
    int operand_count;
    const option *options; /* ended by a zeroed one */
    const char *example;
    outcome (*run)(app *a);
    bool operands_are_optional;
} command;

/* One run of the program. Whatever is put in it is freed at the end, however that comes. */
struct app {
    const command *command;
    option_set options;
    const char *operands[3];
    struct {
        const char *name, *value;
    } given[MAX_GIVEN];
    int given_count;
    bool json;
    long long json_items; /* printed so far, of a list */
    bool json_list_is_member;

    isitl_error error;
    isitl_context *context;
    isitl_material *material;
    isitl_simulation *simulation;
    isitl_reader *reader;
    isitl_contents *contents;
    isitl_field *field;
    isitl_table *table;
    isitl_runs *runs;
    isitl_dataset *dataset;
    isitl_trainer *trainer;
    isitl_model *model, *parent;
    isitl_pool *pool;
    isitl_tracks *tracks;
    isitl_planner *planner;
    isitl_path *path, *scheduled;
    isitl_scan *scan;
    isitl_evaluation *evaluation;
    isitl_camera *camera;
    isitl_frames *frames, *validation_frames;
    isitl_depth_trainer *depth_trainer;
    isitl_depth_model *depth_model, *depth_parent;
    isitl_depth *depth;
    json_t *result;       /* printed at the end, with --json */
    isitl_figure *figure; /* for --plot, or NULL */
    void *owned[MAX_OWNED];
    int owned_count;
    isitl_sweep *sweep;
    isitl_output *output; /* the file that is being written, or NULL for standard output */
    FILE *stream;         /* in memory: text on its way there */
    char *text;
    size_t text_size, rows_held;
};

extern const command simulate_command, train_command, transfer_command, evaluate_command,
    predict_command, check_command, calibrate_command, map_command, solve_command, scan_command,
    schedule_command, measure_command, export_command, info_command, depth_frames_command,
    depth_train_command, depth_calibrate_command, depth_predict_command, depth_evaluate_command,
    depth_stream_command;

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

/* For a call to the library whose wrong argument is a wrong option. */
static inline outcome outcome_of(isitl_status status)
{
    return status == ISITL_OK ? DONE : status == ISITL_ERROR_ARGUMENT ? MISUSED : FAILED;
}

/* For a call to the library, with &a->error. */
#define CALL(call) TRY((call) == ISITL_OK ? DONE : FAILED)

/* ---- option_set.c ---- */

void list_options(const command *c, option_set *options);
const option *find_option(const option_set *options, const char *name, size_t length);

/* The option of a setting or a parameter: "source_depth" is given as --source-depth. */
void option_name(const char *setting, char name[32]);

/* ---- options.c ---- */

outcome parse_arguments(app *a, int count, char **arguments);
void print_help(const app *a);

/* The option's value, "" for a switch that is on, or NULL. */
const char *option_text(const app *a, const char *name);

/* Each of these leaves the value alone if the option is absent. */
outcome option_quantity(app *a, const char *name, const char *unit, double *value);
outcome option_integer(app *a, const char *name, long long low, long long high, long long *value);

outcome parse_quantity(app *a, const char *name, const char *text, const char *unit, double *value);

/* Fails if the option is given though it would have no effect. `purpose` says what it is for. */
outcome forbid_unless(app *a, bool used, const char *name, const char *purpose);

/* Zeroed memory that lasts until the end, or NULL with a message. */
void *own(app *a, size_t count, size_t size);

/* ---- shared_options.c ---- */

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

/* ---- lists.c: options with several values ---- */

/* Splits an option's text at its commas, into a copy. */
outcome option_items(app *a, const char *name, char **items, int limit, int *count);

/* From `least` to `most` quantities with commas between them, each in its own unit, or none. */
outcome option_quantities(app *a, const char *name, const char *const *units, int least, int most,
                          double *values, int *count);

/* Up to `limit` quantities of one unit, with commas between them. */
outcome option_list(app *a, const char *name, const char *unit, double *values, int limit,
                    int *count);

/* VALUE, FIRST:LAST or FIRST:LAST:COUNT. `count` is 0 where none is given. */
outcome parse_range(app *a, const char *name, const char *given, const char *unit, double ends[2],
                    int limit, int *count);

/* ---- paths.c ---- */

/* Fails before any work is done if the option's file cannot be written, holds other data, or is
 * also one of this command's inputs or outputs. An absent option passes. */
outcome check_output(app *a, const char *name, isitl_output_kind kind);

/* The same for -o, which must be given. */
outcome require_output(app *a, const char *example, isitl_output_kind kind);

bool ends_with(const char *path, const char *ending);
bool is_mesh_file(const char *path);

/* ---- json.c ---- */

/* Has Jansson's failed allocations noticed, since they would only leave members out. */
void watch_json_memory(void);
outcome check_json_memory(app *a);

/* null for NaN, and '?' for any byte of text that is not UTF-8. */
json_t *number(double value);
json_t *text(const char *value);
void put(json_t *object, const char *key, json_t *value);

/* A result with a long list is printed as it is made, so that memory does not grow with it. This
 * prints a->result's members and starts the member `key`, or with NULL a list that stands alone. */
outcome begin_json_list(app *a, const char *key);
outcome print_json_item(app *a, json_t *item); /* which it takes over */
void end_json_list(app *a);

/* The same for a result with several long members, which the caller prints, each after a comma. */
outcome begin_json_object(app *a);
outcome print_json_value(app *a, json_t *value); /* which it takes over */
void end_json_object(void);

/* Prints a->result, if it has not been printed in one of those ways. */
outcome print_json(app *a);

/* ---- output.c: text ---- */

/* Adds length_m, width_m and depth_m, with `suffix` in place of "_m". */
void put_sizes(json_t *object, const char *suffix, const double sizes[3]);

/* Prints an object with "levels", as predict and measure make it. */
void print_pool(const json_t *pool);

/* Says what the model's intervals are for, if it has any. */
void put_reference(json_t *object, const isitl_model *model);
void print_melt_pool(const json_t *pool); /* its first part */

/* Starts a->stream, for a file or with NULL for standard output. The file appears only at the end.
 * Calling `drain_text` after each row keeps little of it in memory. */
outcome begin_text(app *a, const char *path, isitl_output_kind kind);
outcome drain_text(app *a);
outcome end_text(app *a);

/* A cell and its comma. A value that is not finite is an empty cell. */
void write_significant(FILE *stream, double value, int digits);

/* ---- commands/info/model.c ---- */

json_t *describe_model(const isitl_model *model);
void print_model(const isitl_model *model);

/* ---- calibrate.c: null, and nothing, for a model that is not calibrated ---- */

json_t *describe_calibration(const isitl_model *model);
void print_calibration(const isitl_model *model);

/* ---- commands/depth/output.c: each sets the result, and prints it unless that is to be JSON ----
 */

void show_depth_model(app *a, const isitl_depth_model *model);
outcome show_frames(app *a, isitl_frames *frames, bool pixel_is_known);

#endif
