/* A depth model's results as CSV. */
#include "formats/files/output.h"
#include "formats/text/number.h"
#include "monitoring/frames/frames.h"

#include <isitl/depth_batch.h>

#include <stdio.h>

enum {
    LINE_SIZE = 1024
};

/* A cell with two decimals, and its comma. NaN is an empty cell. */
static char *put_cell(char *at, double value)
{
    if (isfinite(value))
        at += itl_number_fixed(fabs(value) < 0.005 ? 0 : value, 2, at);
    return stpcpy(at, ",");
}

size_t isitl_depth_results_line(const double *results, int64_t frame, char *text, size_t size)
{
    static const char header[] =
        "frame,length (um),width (um),depth (um),keyhole_length (um),"
        "keyhole_width (um),keyhole_depth (um),heading (deg),novelty,flags\n";
    static const char *const flag_names[] = {"no_pool", "length_is_lower_bound",
                                             "width_is_lower_bound", "unfamiliar", "refused"};
    if (!results || !text)
        return 0;
    char line[LINE_SIZE],
        *at = line + sprintf(line, "%s%lld,", frame ? "" : header, (long long)frame);
    for (int i = 0; i < ISITL_RESULT_FLAGS; i++)
        at = put_cell(at, 1e6 * results[i]);
    at = put_cell(at, results[ISITL_RESULT_HEADING] * 180 / ITL_PI);
    at = put_cell(at, results[ISITL_RESULT_NOVELTY]);
    const int32_t flags = (int32_t)itl_clamp(results[ISITL_RESULT_FLAGS], 0, INT32_MAX);
    for (size_t bit = 0, shown = 0; bit < ITL_LENGTH(flag_names); bit++)
        if (flags >> bit & 1)
            at = stpcpy(stpcpy(at, shown++ ? " " : ""), flag_names[bit]);
    const size_t length = stpcpy(at, "\n") - line;
    if (length >= size)
        return 0;
    memcpy(text, line, length + 1);
    return length;
}

isitl_status isitl_depth_results_save(const isitl_frames *frames, const double *results,
                                      const char *path, isitl_error *error)
{
    ITL_REQUIRE(frames && results && path, error);
    isitl_output *output;
    ITL_TRY(isitl_output_create(frames->arena.context, path, ISITL_OUTPUT_RESULTS, &output, error));
    for (int32_t frame = 0; frame < frames->count; frame++) {
        char line[LINE_SIZE];
        isitl_depth_results_line(results + (size_t)frame * ISITL_DEPTH_RESULTS, frame, line,
                                 sizeof line);
        itl_put_text(output, line);
    }
    return itl_output_close(output, ISITL_OK, error);
}
