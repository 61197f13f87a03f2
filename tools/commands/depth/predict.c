/* isitl depth predict and evaluate. */
#include "commands/depth/depth.h"
#include "plots.h"

#include <sys/stat.h>

static const int32_t in_order[DEPTH_ROW] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13};

outcome open_depth_model(app *a)
{
    struct stat file;
    CALL(isitl_depth_model_load(a->context, a->operands[0], &a->depth_model, &a->error));
    if (stat(a->operands[0], &file) || !S_ISREG(file.st_mode))
        note("the built-in model was %s", isitl_depth_model_origin(a->depth_model));
    return DONE;
}

/* Predicts every frame. A `path` gets the maps. */
static outcome predict_all(app *a, const char *path, isitl_depth_grid grid, double **results)
{
    TRY(open_depth_model(a));
    TRY(open_frames(a, a->operands[1], a->depth_model, &a->frames));
    TRY(set_up_prior(a, false));
    *results = own(a, isitl_frames_count(a->frames), DEPTH_ROW * sizeof **results);
    TRY(*results ? DONE : FAILED);
    CALL(isitl_depth_model_results(a->depth_model, a->frames, path, grid, in_order, DEPTH_ROW,
                                   *results, &a->error));
    bool expected = false;
    for (size_t frame = 0; frame < (size_t)isitl_frames_count(a->frames); frame++)
        expected |= !isnan((*results)[frame * DEPTH_ROW + ISITL_DEPTH_RESULT_EXPECTED]);
    if (!expected && *isitl_depth_model_material(a->depth_model) &&
        !isitl_depth_model_calibration(a->depth_model, NULL))
        note("an image alone can mislead this model several times over: give --power and --speed, "
             "or calibrate it");
    return DONE;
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
        return outcome_of(isitl_depth_table_save(a->frames, results, DEPTH_ROW, path, &a->error));
    TRY(begin_text(a, NULL, ISITL_OUTPUT_RESULTS));
    for (int32_t frame = 0; frame < isitl_frames_count(a->frames); frame++) {
        write_result(a->stream, frame, results + (size_t)frame * DEPTH_ROW);
        TRY(drain_text(a));
    }
    return end_text(a);
}

static outcome print_results(app *a, const double *results)
{
    TRY(begin_json_list(a, "frames"));
    for (size_t frame = 0; frame < (size_t)isitl_frames_count(a->frames); frame++)
        TRY(print_json_item(a, describe_result(results + frame * DEPTH_ROW)));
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
    TRY(predict_all(a, table || surfaces ? NULL : output,
                    on_window ? ISITL_WINDOW_GRID : ISITL_CAMERA_GRID, &results));
    const int32_t count = isitl_frames_count(a->frames);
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
    constexpr int count = ISITL_DEPTH_SCORE_COVERAGE + 1;
    double *results, scores[2 * count];
    TRY(forbid_unless(a, option_text(a, "plot"), "frame", "--plot"));
    TRY(predict_all(a, NULL, ISITL_CAMERA_GRID, &results));
    CALL(isitl_depth_model_scores(a->depth_model, a->frames, in_order, count, scores, &a->error));
    TRY(plot_depths(a, results, true));
    a->result = describe_scores(scores, count);
    report_flags(a, results, isitl_frames_count(a->frames));
    if (a->json)
        return DONE;
    printf("%-12s%d\n", "frames", isitl_frames_count(a->frames));
    print_scores(scores, count);
    printf("%-12smedian error %.1f%%", "pool depth", 100 * scores[ISITL_DEPTH_SCORE_MEDIAN_ERROR]);
    printf(isnan(scores[ISITL_DEPTH_SCORE_COVERAGE]) ? "\n"
                                                     : "; %.0f%% are in their 90%% intervals\n",
           100 * scores[ISITL_DEPTH_SCORE_COVERAGE]);
    return DONE;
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
        PRIOR_OPTIONS,
        IGNORE_SETTINGS_OPTION,
        FILE_OF_FRAMES_OPTIONS,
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
        PRIOR_OPTIONS,
        IGNORE_SETTINGS_OPTION,
        FILE_OF_FRAMES_OPTIONS,
        {0}},
    "isitl depth evaluate depth.h5 test-frames.h5",
    evaluate};
