/* Showing depth models, their scores and their results. */
#include "commands/depth/depth.h"

static const char *const map_names[2] = {"melt", "keyhole"};
static const char *const flag_names[] = {
    "no_pool", "length_is_lower_bound", "width_is_lower_bound", "unfamiliar",
    "refused", "contradicts_settings"};
static const char *const result_names[] = {
    "length_m", "width_m", "depth_m", "keyhole_length_m", "keyhole_width_m", "keyhole_depth_m"};

enum {
    FLAGS = sizeof flag_names / sizeof *flag_names
};

static bool has_flag(const double *results, int bit)
{
    return (int32_t)results[ISITL_RESULT_FLAGS] >> bit & 1;
}

json_t *describe_scores(const double *scores, int count)
{
    static const char *const names[] = {
        "mae_m",    "footprint_mae_m", "deepest_mae_m",      "length_r2",
        "width_r2", "depth_r2",        "depth_median_error", "depth_coverage"};
    json_t *maps = json_object();
    for (int map = 0; map < 2; map++) {
        json_t *entry = json_object();
        for (int i = 0; i < count; i++)
            put(entry, names[i], number(*scores++));
        put(maps, map_names[map], entry);
    }
    return maps;
}

void print_scores(const double *scores, int count)
{
    printf("              mean absolute error (um)              R2\n"
           "                map  footprint  deepest   length   width   depth\n");
    for (int map = 0; map < 2; map++, scores += count)
        printf("%-12s%7.3f %10.2f %8.2f %8.4f %7.4f %7.4f\n", map_names[map], 1e6 * scores[0],
               1e6 * scores[1], 1e6 * scores[2], scores[3], scores[4], scores[5]);
}

void write_result(FILE *stream, long long frame, const double results[DEPTH_ROW])
{
    char line[1024];
    fwrite(line, 1, isitl_depth_table_line(results, DEPTH_ROW, frame, line, sizeof line), stream);
}

json_t *describe_result(const double results[DEPTH_ROW])
{
    json_t *entry = json_object();
    for (int i = 0; i < ISITL_RESULT_FLAGS; i++)
        put(entry, result_names[i], number(results[i]));
    put(entry, "depth_low_m", number(results[ISITL_DEPTH_RESULT_LOW]));
    put(entry, "depth_high_m", number(results[ISITL_DEPTH_RESULT_HIGH]));
    put(entry, "expected_depth_m", number(results[ISITL_DEPTH_RESULT_EXPECTED]));
    put(entry, "beam_column", number(results[ISITL_DEPTH_RESULT_BEAM_COLUMN]));
    put(entry, "beam_row", number(results[ISITL_DEPTH_RESULT_BEAM_ROW]));
    put(entry, "heading_rad", number(results[ISITL_RESULT_HEADING]));
    put(entry, "novelty", number(results[ISITL_RESULT_NOVELTY]));
    for (int bit = 0; bit < FLAGS; bit++)
        put(entry, flag_names[bit], json_boolean(has_flag(results, bit)));
    return entry;
}

void report_flags(app *a, const double *results, int32_t count)
{
    int32_t totals[FLAGS] = {0};
    json_t *counts = json_object();
    for (int bit = 0; bit < FLAGS; bit++) {
        for (size_t frame = 0; frame < (size_t)count; frame++)
            totals[bit] += has_flag(results + frame * DEPTH_ROW, bit);
        put(counts, flag_names[bit], json_integer(totals[bit]));
    }
    put(a->result, "frame_count", json_integer(count));
    put(a->result, "flag_counts", counts);
    const int32_t refused = totals[__builtin_ctz(ISITL_REFUSED)],
                  unfamiliar = totals[__builtin_ctz(ISITL_UNFAMILIAR)] - refused,
                  contradicting = totals[__builtin_ctz(ISITL_DEPTH_FLAG_CONTRADICTS_SETTINGS)];
    if (totals[__builtin_ctz(ISITL_NO_POOL)] == count)
        note("no frame has a molten pool: check the unit of their temperatures, and any --beam");
    if (contradicting)
        note("%d of %d frames show another depth than their settings should give", contradicting,
             count);
    if (unfamiliar)
        note("%d of %d frames are unlike anything in training: do not rely on their depths",
             unfamiliar, count);
    if (refused)
        note("%d of %d frames are refused and have no depths: they are not temperatures, or are "
             "far from all in training",
             refused, count);
}

static const char *architecture_name(const isitl_depth_model *model)
{
    return isitl_depth_model_architecture(model) == ISITL_ARCHITECTURE_PAPER ? "paper" : "compact";
}

static void print_depth_model(const isitl_depth_model *model)
{
    const int32_t side = isitl_depth_model_side(model);
    int32_t kernels[2], channels[2];
    double scores[2 * ISITL_DEPTH_SCORES], errors[2];
    printf("%-12s%s architecture, %d frames of %d runs\n", "depth model", architecture_name(model),
           isitl_depth_model_frame_count(model), isitl_depth_model_run_count(model));
    isitl_depth_model_convolutions(model, kernels, channels);
    if (kernels[0])
        printf("%-12skernels %d,%d and channels %d,%d\n", "network", kernels[0], kernels[1],
               channels[0], channels[1]);
    printf("%-12s%d x %d pixels of %g um; molten above %g K\n", "window", side, side,
           1e6 * isitl_depth_model_pixel_size(model), isitl_depth_model_melting_point(model));
    if (*isitl_depth_model_material(model))
        printf("%-12s%s\n", "material", isitl_depth_model_material(model));
    if (isitl_depth_model_has_table(model))
        printf("%-12sraw counts, by the table that it was calibrated with\n", "camera");
    printf("%-12s%s\n", "origin", isitl_depth_model_origin(model));
    const int32_t tracks = isitl_depth_model_calibration(model, errors),
                  tested = isitl_depth_model_test_scores(model, scores);
    if (tracks)
        printf(
            "%-12son %d tracks: error %.1f%% before, and %.1f%% after with each left out in turn\n",
            "calibrated", tracks, 100 * errors[0], 100 * errors[1]);
    if (!tested) {
        printf("%-12sunknown: no run could be held out; --validate measures it\n", "test error");
        return;
    }
    printf("%-12son %d frames of held-out runs%s\n", "test error", tested,
           tracks ? ", before calibration" : "");
    print_scores(scores, ISITL_DEPTH_SCORES);
}

void show_depth_model(app *a, const isitl_depth_model *model)
{
    int32_t kernels[2], channels[2];
    double scores[2 * ISITL_DEPTH_SCORES], errors[2];
    const int32_t tested = isitl_depth_model_test_scores(model, scores),
                  tracks = isitl_depth_model_calibration(model, errors);
    json_t *test = describe_scores(scores, ISITL_DEPTH_SCORES);
    put(test, "frames", json_integer(tested));
    a->result =
        json_pack("{ss ss si sf sf si si so so}", "kind", "depth model", "architecture",
                  architecture_name(model), "side", isitl_depth_model_side(model), "pixel_size_m",
                  isitl_depth_model_pixel_size(model), "melting_point_K",
                  isitl_depth_model_melting_point(model), "frames",
                  isitl_depth_model_frame_count(model), "runs", isitl_depth_model_run_count(model),
                  "test_error", test, "origin", text(isitl_depth_model_origin(model)));
    put(a->result, "material", text(isitl_depth_model_material(model)));
    put(a->result, "table_of_counts", json_boolean(isitl_depth_model_has_table(model)));
    isitl_depth_model_convolutions(model, kernels, channels);
    if (kernels[0])
        json_object_update_new(a->result,
                               json_pack("{s[ii] s[ii]}", "kernels", kernels[0], kernels[1],
                                         "channels", channels[0], channels[1]));
    if (tracks)
        put(a->result, "calibration",
            json_pack("{si so so}", "tracks", tracks, "error_before", number(errors[0]),
                      "error_after", number(errors[1])));
    if (!a->json)
        print_depth_model(model);
}

/* Of up to 64 frames, spread through the file. */
static outcome find_range(app *a, const isitl_frames *frames, size_t size, double range[2])
{
    float *image = own(a, size, sizeof *image);
    TRY(image ? DONE : FAILED);
    range[0] = range[1] = NAN;
    for (int32_t frame = 0; frame < isitl_frames_count(frames);
         frame += (isitl_frames_count(frames) + 63) / 64) {
        CALL(isitl_frames_read(frames, frame, 1, image, NULL, NULL, &a->error));
        for (size_t i = 0; i < size; i++) {
            range[0] = fmin(range[0], image[i]);
            range[1] = fmax(range[1], image[i]);
        }
    }
    return DONE;
}

outcome show_frames(app *a, isitl_frames *frames, bool pixel_is_known)
{
    int32_t shape[3];
    double range[2];
    isitl_camera_shape(isitl_frames_camera(frames), shape);
    TRY(find_range(a, frames, (size_t)shape[0] * shape[1] * isitl_frames_plane_count(frames),
                   range));
    const double pixel =
        pixel_is_known ? isitl_camera_pixel_size(isitl_frames_camera(frames)) : NAN;
    const bool melt = isitl_frames_have_map(frames, ISITL_MELT_DEPTH),
               keyhole = isitl_frames_have_map(frames, ISITL_KEYHOLE_DEPTH);
    a->result =
        json_pack("{ss si si si si so so so sb sb sb}", "kind", "frames", "frames",
                  isitl_frames_count(frames), "columns", shape[0], "rows", shape[1], "planes",
                  isitl_frames_plane_count(frames), "pixel_size_m", number(pixel), "min",
                  number(range[0]), "max", number(range[1]), "counts",
                  isitl_frames_are_counts(frames), "melt_depth", melt, "keyhole_depth", keyhole);
    if (a->json)
        return DONE;
    printf("%-12s%d of %d x %d pixels", "frames", isitl_frames_count(frames), shape[0], shape[1]);
    printf(pixel_is_known ? " of %g um\n" : ", whose size --pixel must give\n", 1e6 * pixel);
    printf("%-12s%g to %g%s%s%s\n", isitl_frames_are_counts(frames) ? "raw counts" : "values",
           range[0], range[1], isitl_frames_count(frames) > 64 ? " in a sample of them" : "",
           melt ? "; with melt depth" : "", keyhole ? " and keyhole depth" : "");
    return DONE;
}
