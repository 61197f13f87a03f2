/* A depth model's results as CSV. */
#include "formats/files/output.h"
#include "formats/text/number.h"
#include "monitoring/frames/frames.h"

#include <isitl/depth_batch.h>

#include <stdio.h>

enum {
    LINE_SIZE = 1024
};

typedef struct {
    const char *heading;
    int32_t result;
    double factor; /* 0 for the flags */
} column;

static const column columns[] = {
    {"length (um)", ISITL_RESULT_MELT_SIZES + ISITL_LENGTH, 1e6},
    {"width (um)", ISITL_RESULT_MELT_SIZES + ISITL_WIDTH, 1e6},
    {"depth (um)", ISITL_RESULT_MELT_SIZES + ISITL_DEPTH, 1e6},
    {"keyhole_length (um)", ISITL_RESULT_KEYHOLE_SIZES + ISITL_LENGTH, 1e6},
    {"keyhole_width (um)", ISITL_RESULT_KEYHOLE_SIZES + ISITL_WIDTH, 1e6},
    {"keyhole_depth (um)", ISITL_RESULT_KEYHOLE_SIZES + ISITL_DEPTH, 1e6},
    {"heading (deg)", ISITL_RESULT_HEADING, 180 / ITL_PI},
    {"novelty", ISITL_RESULT_NOVELTY, 1},
    {"flags", ISITL_RESULT_FLAGS},
    {"depth_low (um)", ISITL_DEPTH_RESULT_LOW, 1e6},
    {"depth_high (um)", ISITL_DEPTH_RESULT_HIGH, 1e6},
    {"expected_depth (um)", ISITL_DEPTH_RESULT_EXPECTED, 1e6},
    {"beam_column", ISITL_DEPTH_RESULT_BEAM_COLUMN, 1},
    {"beam_row", ISITL_DEPTH_RESULT_BEAM_ROW, 1}};

/* A cell with two decimals, and its comma. NaN is an empty cell. */
static char *put_cell(char *at, double value)
{
    if (isfinite(value))
        at += itl_number_fixed(fabs(value) < 0.005 ? 0 : value, 2, at);
    return stpcpy(at, ",");
}

static char *put_flags(char *at, double sum)
{
    static const char *const names[] = {
        "no_pool", "length_is_lower_bound", "width_is_lower_bound", "unfamiliar",
        "refused", "contradicts_settings"};
    const int32_t flags = (int32_t)itl_clamp(sum, 0, INT32_MAX);
    for (size_t bit = 0, shown = 0; bit < ITL_LENGTH(names); bit++)
        if (flags >> bit & 1)
            at = stpcpy(stpcpy(at, shown++ ? " " : ""), names[bit]);
    return stpcpy(at, ",");
}

size_t isitl_depth_table_line(const double *results, int32_t count, int64_t frame, char *text,
                              size_t size)
{
    if (!results || !text)
        return 0;
    char line[LINE_SIZE], *at = line;
    for (size_t i = 0; !frame && i <= ITL_LENGTH(columns); i++)
        if (i == ITL_LENGTH(columns))
            at = stpcpy(at, "\n");
        else if (columns[i].result < count)
            at = stpcpy(stpcpy(at, i ? "," : "frame,"), columns[i].heading);
    at += sprintf(at, "%lld,", (long long)frame);
    for (const column *c = columns; c < columns + ITL_LENGTH(columns); c++)
        if (c->result < count)
            at = c->factor ? put_cell(at, c->factor * results[c->result])
                           : put_flags(at, results[c->result]);
    const size_t length = stpcpy(at - 1, "\n") - line;
    if (length >= size)
        return 0;
    memcpy(text, line, length + 1);
    return length;
}

size_t isitl_depth_results_line(const double *results, int64_t frame, char *text, size_t size)
{
    return isitl_depth_table_line(results, ISITL_DEPTH_RESULTS, frame, text, size);
}

isitl_status isitl_depth_table_save(const isitl_frames *frames, const double *results,
                                    int32_t count, const char *path, isitl_error *error)
{
    ITL_REQUIRE(frames && results && path && count >= ISITL_DEPTH_RESULTS, error);
    isitl_output *output;
    ITL_TRY(isitl_output_create(frames->arena.context, path, ISITL_OUTPUT_RESULTS, &output, error));
    for (int32_t frame = 0; frame < frames->count; frame++) {
        char line[LINE_SIZE];
        isitl_depth_table_line(results + (size_t)frame * count, count, frame, line, sizeof line);
        itl_put_text(output, line);
    }
    return itl_output_close(output, ISITL_OK, error);
}

isitl_status isitl_depth_results_save(const isitl_frames *frames, const double *results,
                                      const char *path, isitl_error *error)
{
    return isitl_depth_table_save(frames, results, ISITL_DEPTH_RESULTS, path, error);
}
