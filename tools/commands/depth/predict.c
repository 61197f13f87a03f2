/* isitl depth predict, evaluate and stream. */
#include "commands/depth/depth.h"
#include "plots.h"

#include <errno.h>
#include <sys/stat.h>

static outcome open_model(app *a)
{
    struct stat file;
    CALL(isitl_depth_model_load(a->context, a->operands[0], &a->depth_model, &a->error));
    if (stat(a->operands[0], &file) || !S_ISREG(file.st_mode))
        note("the built-in model was %s", isitl_depth_model_origin(a->depth_model));
    return DONE;
}

static outcome open_model_and_frames(app *a, double **results)
{
    TRY(open_model(a));
    TRY(open_frames(a, a->operands[1], &a->frames));
    *results = own(a, isitl_frames_count(a->frames), ISITL_DEPTH_RESULTS * sizeof **results);
    return *results ? DONE : FAILED;
}

static outcome write_surfaces(app *a, const double *results, const char *path)
{
    int32_t frame;
    TRY(predict_frame(a, results, &frame));
    CALL(isitl_depth_save_mesh(a->depth, path, &a->error));
    return DONE;
}

static outcome write_results(app *a, const double *results, const char *path)
{
    if (path)
        return outcome_of(isitl_depth_results_save(a->frames, results, path, &a->error));
    TRY(begin_text(a, NULL, ISITL_OUTPUT_RESULTS));
    for (int32_t frame = 0; frame < isitl_frames_count(a->frames); frame++) {
        write_result(a->stream, frame, results + (size_t)frame * ISITL_DEPTH_RESULTS);
        TRY(drain_text(a));
    }
    return end_text(a);
}

static outcome print_results(app *a, const double *results)
{
    TRY(begin_json_list(a, "frames"));
    for (size_t frame = 0; frame < (size_t)isitl_frames_count(a->frames); frame++)
        TRY(print_json_item(a, describe_result(results + frame * ISITL_DEPTH_RESULTS)));
    end_json_list(a);
    return DONE;
}

static outcome predict(app *a)
{
    const char *output = option_text(a, "output");
    const bool table = !output || ends_with(output, ".csv"),
               surfaces = output && is_mesh_file(output);
    const char *grid = option_text(a, "grid");
    const bool on_window = grid && !strcmp(grid, "window");
    double *results;
    if (grid && !on_window && strcmp(grid, "camera") != 0)
        return MISUSE(a, "there is no grid '%s': choose camera or window", grid);
    TRY(forbid_unless(a, surfaces || option_text(a, "plot"), "frame",
                      "--plot, or -o with .vtp or .obj"));
    TRY(forbid_unless(a, !table && !surfaces, "grid", "the maps that -o saves as .h5"));
    TRY(check_output(a, "output",
                     table      ? ISITL_OUTPUT_RESULTS
                     : surfaces ? ISITL_OUTPUT_MESH
                                : ISITL_OUTPUT_DEPTHS));
    TRY(open_model_and_frames(a, &results));
    const int32_t count = isitl_frames_count(a->frames);
    CALL(isitl_depth_model_predict(a->depth_model, a->frames, table || surfaces ? NULL : output,
                                   on_window ? ISITL_WINDOW_GRID : ISITL_CAMERA_GRID, results,
                                   &a->error));
    TRY(surfaces ? write_surfaces(a, results, output) : DONE);
    TRY(plot_depths(a, results, false));
    a->result = json_object();
    report_flags(a, results, count);
    TRY(table && (output || !a->json) ? write_results(a, results, output) : DONE);
    if (output && !a->json)
        printf("%d frame%s predicted; wrote %s\n", count, count == 1 ? "" : "s", output);
    return a->json ? print_results(a, results) : DONE;
}

static outcome evaluate(app *a)
{
    double *results, scores[2 * ISITL_DEPTH_SCORES];
    TRY(forbid_unless(a, option_text(a, "plot"), "frame", "--plot"));
    TRY(open_model_and_frames(a, &results));
    CALL(isitl_depth_model_evaluate(a->depth_model, a->frames, scores, results, &a->error));
    TRY(plot_depths(a, results, true));
    a->result = describe_scores(scores);
    report_flags(a, results, isitl_frames_count(a->frames));
    if (!a->json) {
        printf("%-12s%d\n", "frames", isitl_frames_count(a->frames));
        print_scores(scores);
    }
    return DONE;
}

/* Makes the camera and the predictor, and says how a frame is laid out. */
static outcome set_up_stream(app *a, isitl_scalar *type, size_t *bytes)
{
    static const char *const types[] = {"float32", "float64", "uint8", "uint16"};
    static const size_t sizes[] = {4, 8, 1, 2};
    const char *name = option_text(a, "type") ? option_text(a, "type") : *types;
    double shape[3] = {0, 0, 1}, pixel = 0, pose[3];
    int count, index = 0;
    while (index < 4 && strcmp(name, types[index]) != 0)
        index++;
    if (index == 4)
        return MISUSE(a, "there is no type '%s': choose float32, float64, uint8 or uint16", name);
    TRY(option_quantities(a, "size", (const char *[]){"", "", ""}, 2, 3, shape, &count));
    TRY(option_quantity(a, "pixel", "m", &pixel));
    TRY(option_pose(a, pose));
    if (option_text(a, "temperature-unit"))
        return MISUSE(a, "a stream is in kelvins, or in counts with --table");
    if (!count || !pixel)
        return MISUSE(a, "--size and --pixel are required");
    for (int i = 0; i < 3; i++)
        if (shape[i] != round(shape[i]) || shape[i] < 1 || shape[i] > 1e6)
            return MISUSE(a, "--size takes whole numbers above 0");
    if (isitl_camera_create(a->context, (int32_t)shape[0], (int32_t)shape[1], pixel, &a->camera,
                            &a->error))
        return MISUSED;
    TRY(set_up_camera(a, NULL, (int32_t)shape[2]));
    TRY(open_model(a));
    CALL(isitl_depth_create(a->depth_model, a->camera, &a->depth, &a->error));
    CALL(isitl_depth_place(a->depth, pose[0], pose[1], pose[2], &a->error));
    *type = ISITL_FLOAT32 + index;
    *bytes = (size_t)(shape[0] * shape[1] * shape[2]) * sizes[index];
    return DONE;
}

static outcome answer(app *a, long long frame)
{
    double results[ISITL_DEPTH_RESULTS];
    isitl_depth_results(a->depth, results);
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
    isitl_scalar type;
    size_t bytes, got;
    TRY(set_up_stream(a, &type, &bytes));
    void *frame = own(a, bytes, 1);
    TRY(frame ? DONE : FAILED);
    /* Whoever sends frames through a pipe waits for each answer. */
    struct stat input;
    const bool live = fstat(fileno(stdin), &input) || !S_ISREG(input.st_mode);
    long long count = 0, refused = 0;
    for (; (got = fread(frame, 1, bytes, stdin)) == bytes && !ferror(stdout); count++) {
        const bool failed =
            isitl_depth_predict(a->depth, type, frame, 0, refused ? NULL : &a->error);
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
        return FAIL(a, "frame %lld ends after %zu of its %zu bytes: check --size and --type", count,
                    got, bytes);
    return count && refused == count ? FAIL(a, "every frame is refused") : DONE;
}

const command depth_predict_command = {
    "depth predict",
    "Predict melt and keyhole depth from thermal images",
    "MODEL FRAMES",
    2,
    (const option[]){
        {"output", "FILE",
         ".h5 for both maps and the sizes, .csv for the sizes, .vtp or .obj for the 3D surfaces"},
        {"grid", "NAME", "of the maps: camera (default), or the model's window along the scan"},
        {"plot", "FILE.png", "one frame's maps, and every frame's depths; also .svg or .pdf"},
        {"frame", "N", "to plot, or for the surfaces, counted from 0; default: the deepest"},
        CAMERA_OPTIONS,
        {0}},
    "isitl depth predict depth.h5 camera.h5 -o depths.h5",
    predict};

const command depth_evaluate_command = {
    "depth evaluate",
    "Score a depth model on frames with true maps",
    "MODEL FRAMES.h5",
    2,
    (const option[]){
        {"plot", "FILE.png", "one frame's errors, and parity plots; also .svg or .pdf"},
        {"frame", "N", "to plot, counted from 0; default: the deepest"},
        CAMERA_OPTIONS,
        {0}},
    "isitl depth evaluate depth.h5 test-frames.h5",
    evaluate};

const command depth_stream_command = {
    "depth stream",
    "Answer each raw frame on standard input with a line",
    "MODEL --size COLUMNS,ROWS --pixel SIZE",
    1,
    (const option[]){{"size", "COLUMNS,ROWS[,PLANES]",
                      "of a frame; two colours have two planes for each exposure"},
                     {"type", "NAME", "of a value: float32 (default), float64, uint8 or uint16"},
                     CAMERA_OPTIONS,
                     {0}},
    "isitl depth stream depth.h5 --size 128,64 --pixel 5.6um --type uint16 --table counts.csv < "
    "frames.raw",
    stream};
