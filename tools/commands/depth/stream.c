/* isitl depth stream. */
#include "commands/depth/depth.h"

#include <errno.h>
#include <sys/stat.h>

/* What a frame's header may hold. The first three are its pose, and the rest are settings. */
static const char *const header_names[] = {"beam_column", "beam_row", "heading", "power",
                                           "speed",       "spot",     "powder",  "preheat"};

enum {
    POSE = 3,
    HEADER_NAMES = sizeof header_names / sizeof *header_names
};

typedef struct {
    isitl_scalar type;
    size_t bytes; /* of a frame, with its header */
    int header_count, header[HEADER_NAMES];
    double pose[POSE]; /* by the options */
} layout;

static outcome option_header(app *a, layout *l)
{
    bool taken[HEADER_NAMES] = {};
    for (const char *name = option_text(a, "header"); name;) {
        const size_t length = strcspn(name, ",");
        int which = 0;
        while (which < HEADER_NAMES && (strlen(header_names[which]) != length ||
                                        strncmp(name, header_names[which], length) != 0))
            which++;
        if (which == HEADER_NAMES || taken[which])
            return MISUSE(a,
                          "--header cannot have '%.*s': it takes beam_column, beam_row, heading, "
                          "power, speed, spot, powder and preheat, each once",
                          (int)length, name);
        taken[l->header[l->header_count++] = which] = true;
        name = name[length] ? name + length + 1 : nullptr;
    }
    return taken[0] == taken[1]
               ? DONE
               : MISUSE(a, "--header needs both beam_column and beam_row, or neither");
}

/* Makes the camera and the predictor, and says how a frame is laid out. */
static outcome set_up_stream(app *a, layout *l)
{
    static const char *const types[] = {"float32", "float64", "uint8", "uint16"};
    static const size_t sizes[] = {4, 8, 1, 2};
    const char *name = option_text(a, "type") ? option_text(a, "type") : *types;
    double shape[3] = {0, 0, 1}, pixel = 0;
    int count, index = 0;
    while (index < 4 && strcmp(name, types[index]) != 0)
        index++;
    if (index == 4)
        return MISUSE(a, "there is no type '%s': choose float32, float64, uint8 or uint16", name);
    TRY(option_quantities(a, "size", (const char *[]){"", "", ""}, 2, 3, shape, &count));
    TRY(option_quantity(a, "pixel", "m", &pixel));
    TRY(option_pose(a, l->pose));
    TRY(option_header(a, l));
    const char *unit = option_text(a, "temperature-unit");
    if (unit && strcmp(unit, "K") != 0)
        return MISUSE(a, "a stream is in kelvins, or in counts with --table");
    if (!count || !pixel)
        return MISUSE(a, "--size and --pixel are required");
    for (int i = 0; i < 3; i++)
        if (shape[i] != round(shape[i]) || shape[i] < 1 || shape[i] > 1e6)
            return MISUSE(a, "--size takes whole numbers above 0");
    if (isitl_camera_create(a->context, (int32_t)shape[0], (int32_t)shape[1], pixel, &a->camera,
                            &a->error))
        return MISUSED;
    TRY(open_depth_model(a));
    TRY(set_up_camera(a, a->depth_model, NULL, (int32_t)shape[2]));
    if (isitl_depth_model_has_table(a->depth_model) && !option_text(a, "table") &&
        !option_text(a, "wavelengths") && !unit)
        CALL(isitl_depth_model_copy_table(a->depth_model, a->camera, &a->error));
    int32_t own_shape[3];
    isitl_camera_shape(a->camera, own_shape);
    if (own_shape[2] != shape[2])
        return MISUSE(a, "the model's camera has %d planes in a frame, and --size gives %g",
                      own_shape[2], shape[2]);
    CALL(isitl_depth_create(a->depth_model, a->camera, &a->depth, &a->error));
    CALL(isitl_depth_place(a->depth, l->pose[0], l->pose[1], l->pose[2], &a->error));
    l->type = ISITL_FLOAT32 + index;
    l->bytes =
        l->header_count * sizeof(double) + (size_t)(shape[0] * shape[1] * shape[2]) * sizes[index];
    return set_up_prior(a, false);
}

static isitl_status read_header(const app *a, const layout *l, const double *header,
                                isitl_error *error)
{
    double pose[POSE];
    memcpy(pose, l->pose, sizeof pose);
    for (int i = 0; i < l->header_count; i++) {
        const int which = l->header[i];
        if (which < POSE)
            pose[which] = header[i] * (which == ISITL_FRAME_HEADING ? M_PI / 180 : 1);
        else if (isitl_depth_set_setting(a->depth, header_names[which], header[i], error))
            return ISITL_ERROR_DATA;
    }
    return isitl_depth_place(a->depth, pose[0], pose[1], pose[2], error);
}

static outcome answer(app *a, long long frame)
{
    double results[DEPTH_ROW];
    isitl_depth_get_row(a->depth, DEPTH_ROW, results);
    if (!a->json) {
        write_result(stdout, frame, results);
        return DONE;
    }
    TRY(print_json_value(a, describe_result(results)));
    putchar('\n');
    return DONE;
}

static outcome stream(app *a)
{
    layout l = {ISITL_FLOAT32};
    TRY(set_up_stream(a, &l));
    const size_t bytes = l.bytes;
    size_t got;
    double *frame = own(a, bytes, 1);
    TRY(frame ? DONE : FAILED);
    /* Whoever sends frames through a pipe waits for each answer. */
    struct stat input;
    const bool live = fstat(fileno(stdin), &input) || !S_ISREG(input.st_mode);
    long long count = 0, refused = 0;
    for (; (got = fread(frame, 1, bytes, stdin)) == bytes && !ferror(stdout); count++) {
        /* A frame whose header is wrong is refused, as one with no image is. */
        isitl_error *cause = refused ? nullptr : &a->error;
        const bool failed =
            read_header(a, &l, frame, cause)
                ? isitl_depth_predict(a->depth, l.type, nullptr, 0, nullptr)
                : isitl_depth_predict(a->depth, l.type, frame + l.header_count, 0, cause);
        refused += failed;
        if (failed && refused == 1)
            note("frame %lld is the first to be refused: %s", count, a->error.message);
        TRY(answer(a, count));
        if (live)
            fflush(stdout);
    }
    if (ferror(stdin))
        return FAIL(a, "cannot read frame %lld: %s", count, strerror(errno));
    if (got && got < bytes)
        return FAIL(a,
                    "frame %lld ends after %zu of its %zu bytes: check --size, --type and --header",
                    count, got, bytes);
    return count && refused == count ? FAIL(a, "every frame is refused") : DONE;
}

const command depth_stream_command = {
    "depth stream",
    "Answer each raw frame on standard input with a line",
    "MODEL --size COLUMNS,ROWS --pixel SIZE",
    1,
    (const option[]){
        {"size", "COLUMNS,ROWS[,PLANES]",
         "of a frame; two colours have two planes for each exposure"},
        {"type", "NAME", "of a value: float32 (default), float64, uint8 or uint16"},
        {"header", "NAMES",
         "float64 values before each frame, such as beam_column,beam_row,heading,power"},
        PRIOR_OPTIONS,
        CAMERA_OPTIONS,
        {0}},
    "isitl depth stream depth.h5 --size 128,64 --pixel 5.6um --type uint16 --table counts.csv < "
    "frames.raw",
    stream};
