/* A table of depths measured on cross-sections, matched to the frames of their tracks. */
#include "formats/table/columns.h"
#include "monitoring/frames/frames.h"
#include "runtime/core/numeric.h"

#include <isitl/depth_batch.h>
#include <isitl/depth_trainer.h>

/* Sections of one track that differ by more than this factor cannot both be right. */
static const double largest_spread = 4;

/* What a table's rows are matched by. */
typedef struct {
    int32_t count;
    const char *names[2], *units[2];
    isitl_frame_value values[2];
    int32_t columns[2];
} track_key;

/* The depths that the table gives for one frame. */
typedef struct {
    int32_t count;
    double sum, first;
    size_t first_row;
} sections;

static bool offers(const isitl_table *table, const char *name)
{
    for (int32_t i = 0; i < table->column_count; i++)
        if (table->columns[i].meaning.quantity == itl_quantity_named(name) &&
            table->columns[i].meaning.rank != ITL_AMBIGUOUS)
            return true;
    return false;
}

static isitl_status take_key(const isitl_frames *frames, isitl_table *table, track_key *key,
                             isitl_error *error)
{
    const track_key keys[] = {
        {1, {"run"}, {""}, {ISITL_FRAME_RUN}},
        {2, {"power", "speed"}, {"W", "m/s"}, {ISITL_FRAME_POWER, ISITL_FRAME_SPEED}}};
    for (size_t i = 0; i < ITL_LENGTH(keys); i++) {
        *key = keys[i];
        bool usable = true;
        for (int32_t k = 0; k < key->count; k++)
            usable &= offers(table, key->names[k]) &&
                      !isnan(isitl_frames_value(frames, 0, key->values[k]));
        for (int32_t k = 0; usable && k < key->count; k++)
            ITL_TRY(itl_table_take(table, key->names[k], key->units[k], &key->columns[k], error));
        if (usable)
            return ISITL_OK;
    }
    return ITL_FAIL(
        error, ISITL_ERROR_DATA,
        "%s and %s must both give a run, or both a power and a speed, to match tracks by",
        table->path, itl_frames_name(frames));
}

static isitl_status add_section(const isitl_table *table, size_t row, double depth, sections *s,
                                isitl_error *error)
{
    if (!s->count++) {
        s->first = depth;
        s->first_row = row;
    }
    s->sum += depth;
    if (fabs(log(depth / s->first)) <= log(largest_spread))
        return ISITL_OK;
    return ITL_FAIL(error, ISITL_ERROR_DATA,
                    "%s, rows %u and %u: one track cannot be both %g and %g um deep; mend or "
                    "remove one",
                    table->path, table->rows[s->first_row].line, table->rows[row].line,
                    1e6 * s->first, 1e6 * depth);
}

static isitl_status check_depth(double depth, isitl_error *error)
{
    if (depth > 1e-7 && depth < 0.02)
        return ISITL_OK;
    return ITL_FAIL(error, ISITL_ERROR_DATA, "a track %g m deep cannot be right%s", depth,
                    depth >= 0.02 ? ITL_BARE_NUMBER_ADVICE ", so give its unit, such as um" : "");
}

/* Adds one row's depth to each of its frames. */
static isitl_status match_row(const isitl_frames *frames, const isitl_table *table,
                              const track_key *key, size_t row, int32_t column, sections *found,
                              isitl_error *error)
{
    double depth, wanted[2];
    ITL_TRY(itl_table_value(table, row, column, &depth, error));
    ITL_TRY(itl_table_blame(table, row, column, check_depth(depth, error), error));
    for (int32_t k = 0; k < key->count; k++) {
        ITL_TRY(itl_table_value(table, row, key->columns[k], &wanted[k], error));
        ITL_TRY(itl_table_blame(table, row, key->columns[k],
                                isitl_setting_check(key->names[k], wanted[k], error), error));
    }
    bool matched = false;
    for (int32_t frame = 0; frame < frames->count; frame++) {
        bool same = true;
        for (int32_t k = 0; k < key->count; k++)
            same &= fabs(frames->values[frame][key->values[k]] - wanted[k]) <=
                    (key->count > 1 ? 1e-5 * wanted[k] : 0);
        ITL_TRY(same ? add_section(table, row, depth, &found[frame], error) : ISITL_OK);
        matched |= same;
    }
    if (matched)
        return ISITL_OK;
    return ITL_FAIL(error, ISITL_ERROR_DATA, "%s, row %u: no frame of %s has its %s", table->path,
                    table->rows[row].line, itl_frames_name(frames),
                    key->count > 1 ? "power and speed" : "run");
}

static isitl_status match_tracks(const isitl_frames *frames, isitl_table *table, double *depths,
                                 isitl_error *error)
{
    track_key key;
    sections *found;
    int32_t column;
    ITL_TRY(itl_table_take(table, "depth", "m", &column, error));
    if (column < 0)
        return itl_table_lacks(table, "depth", "", error);
    ITL_TRY(take_key(frames, table, &key, error));
    ITL_TRY(itl_table_report(table, error));
    ITL_NEW(found, frames->count, &table->arena, error);
    for (size_t row = 0; row < table->row_count; row++)
        if (!itl_table_is_blank(table, row, column))
            ITL_TRY(match_row(frames, table, &key, row, column, found, error));
    for (int32_t frame = 0; frame < frames->count; frame++)
        depths[frame] = found[frame].count ? found[frame].sum / found[frame].count : NAN;
    return ISITL_OK;
}

isitl_status isitl_frames_match_tracks_with(const isitl_frames *frames, const char *path,
                                            const char *const *given, int32_t given_count,
                                            double *track_depths, isitl_error *error)
{
    static const char *const keys[] = {"depth", "run", "power", "speed"};
    ITL_REQUIRE(frames && track_depths, error);
    isitl_table *table;
    ITL_TRY(itl_table_open(frames->arena.context, path,
                           &(itl_table_request){keys, ITL_LENGTH(keys), given, given_count}, &table,
                           error));
    return itl_arena_end(&table->arena, match_tracks(frames, table, track_depths, error));
}

isitl_status isitl_frames_match_tracks(const isitl_frames *frames, const char *path,
                                       double *track_depths, isitl_error *error)
{
    return isitl_frames_match_tracks_with(frames, path, NULL, 0, track_depths, error);
}
