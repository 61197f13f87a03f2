/* A table of measured tracks, or of the outcomes of parts. */
#include "runtime/core/text.h"
#include "surrogate/calibration/outcomes.h"

#include <stdio.h>

/* Rows that are not used as they stand, for one reason. */
typedef struct {
    size_t count;
    char examples[256];
} tally;

typedef struct {
    isitl_tracks *tracks;
    itl_model_columns columns;
    const char *path;                 /* a copy that lasts as long as the tracks */
    int32_t sizes[ISITL_TRACK_SIZES]; /* columns, or -1 */
    itl_outcome_columns outcomes;
    tally other_alloys, repeats, unknown_powder;
    size_t refused;
    isitl_error first_refusal;
} reading;

static void count_row(tally *t, const char *example)
{
    t->count++;
    if (!strstr(t->examples, example) && strlen(t->examples) < 60)
        itl_list_append(t->examples, sizeof t->examples, example);
}

/* One length of a millimetre or more throughout is that of the scanned line. */
static bool is_scan_length(const isitl_table *table, int32_t column)
{
    double first = NAN, value;
    size_t count = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        if (itl_table_is_blank(table, row, column))
            continue;
        if (itl_table_value(table, row, column, &value, NULL) || (count++ && value != first))
            return false;
        first = value;
    }
    return count > 1 && first >= 1e-3;
}

static isitl_status take_sizes(reading *r, isitl_error *error)
{
    isitl_table *table = r->columns.table;
    bool measured = false;
    for (int size = 0; size < ISITL_TRACK_SIZES; size++) {
        ITL_TRY(itl_table_take(table, itl_quantity_named(itl_size_names[size])->name, "m",
                               &r->sizes[size], error));
        if (r->sizes[size] >= 0 && table->columns[r->sizes[size]].given)
            return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                            "the %s is measured, so it must be a column and not an option",
                            itl_size_names[size]);
        if (size == ISITL_LENGTH && r->sizes[size] >= 0 && is_scan_length(table, r->sizes[size])) {
            itl_column *column = &table->columns[r->sizes[size]];
            itl_note(table->arena.context, ISITL_NOTE_WARNING,
                     "%s: '%s' is the same in every row, so it is taken as the length of the "
                     "scanned line and not of the pool",
                     table->path, column->name);
            column->role = NULL;
            r->sizes[size] = -1;
        }
        measured |= r->sizes[size] >= 0;
    }
    if (r->sizes[ISITL_KEYHOLE] >= 0 && !isitl_model_has_free_surface(r->tracks->model))
        itl_list_append(r->columns.unused, sizeof r->columns.unused, "keyhole_depth");
    ITL_TRY(itl_outcome_columns_take(table, &r->outcomes, error));
    if (itl_has_outcome_columns(&r->outcomes))
        return itl_model_columns_take_part(&r->columns, error);
    return measured ? ISITL_OK
                    : itl_table_lacks(
                          table, "width",
                          ", depth, length or keyhole_depth, nor an outcome or a relative density",
                          error);
}

static isitl_status read_sizes(const reading *r, size_t row, double *sizes, bool *measured,
                               isitl_error *error)
{
    const isitl_table *table = r->columns.table;
    *measured = false;
    for (int size = 0; size < ISITL_TRACK_SIZES; size++) {
        sizes[size] = NAN;
        if (itl_table_is_blank(table, row, r->sizes[size]))
            continue;
        ITL_TRY(itl_table_value(table, row, r->sizes[size], &sizes[size], error));
        ITL_TRY(itl_table_blame(table, row, r->sizes[size],
                                itl_check_size(size, sizes[size], error), error));
        *measured |= sizes[size] > 0;
    }
    return ISITL_OK;
}

/* A blank powder is unknown. It gets the middle of its likely range, and `unknown` is set. */
static isitl_status read_settings(const reading *r, size_t row, double *values, bool *unknown,
                                  isitl_error *error)
{
    const itl_model_columns *c = &r->columns;
    *unknown = false;
    for (int32_t i = 0; i < isitl_model_setting_count(c->model); i++) {
        const char *name = isitl_model_setting_name(c->model, i);
        if (c->settings[i] < 0 || !itl_table_is_blank(c->table, row, c->settings[i])) {
            ITL_TRY(itl_model_columns_value(c, row, i, &values[i], error));
        } else if (itl_setting_find(name) == ITL_SETTING_POWDER) {
            double range[2];
            itl_unknown_powder_range(c->model, range);
            values[i] = (range[0] + range[1]) / 2;
            *unknown = true;
        } else if (i >= isitl_model_input_count(c->model)) {
            values[i] = isitl_model_setting_default(c->model, i);
        } else {
            return itl_table_blame(c->table, row, -1,
                                   ITL_FAIL(error, ISITL_ERROR_RANGE, "its %s is blank", name),
                                   error);
        }
    }
    return ISITL_OK;
}

static isitl_status add_outcomes(const reading *r, size_t row, const double *values,
                                 const int32_t outcomes[ITL_ROW_OUTCOMES], isitl_error *error)
{
    double part[2] = {0, 0};
    const itl_model_columns *c = &r->columns;
    const int32_t powder = isitl_model_find_setting(c->model, "powder");
    if (powder >= 0 && !itl_table_is_blank(c->table, row, c->settings[powder]))
        part[1] = values[powder];
    ITL_TRY(itl_model_columns_part(c, row, part, error));
    for (int i = 0; i < ITL_ROW_OUTCOMES; i++)
        if (outcomes[i] >= 0)
            ITL_TRY(itl_table_blame(c->table, row, -1,
                                    isitl_tracks_add_outcome(r->tracks, values,
                                                             itl_model_columns_input_count(c),
                                                             part[0], part[1], outcomes[i], error),
                                    error));
    return ISITL_OK;
}

/* ISITL_ERROR_RANGE is for a row to leave out. One with no size or outcome is passed over. */
static isitl_status read_row(reading *r, size_t row, isitl_error *error)
{
    const isitl_table *table = r->columns.table;
    isitl_tracks *tracks = r->tracks;
    if (!itl_model_columns_select(&r->columns, row)) {
        count_row(&r->other_alloys, itl_table_text(table, row, r->columns.alloy));
        return ISITL_OK;
    }
    double values[ISITL_MAX_SETTINGS], sizes[ISITL_TRACK_SIZES];
    bool measured, unknown;
    ITL_TRY(read_sizes(r, row, sizes, &measured, error));
    int32_t outcomes[ITL_ROW_OUTCOMES];
    ITL_TRY(itl_read_outcomes(table, &r->outcomes, row, outcomes, error));
    const bool judged = outcomes[0] >= 0 || outcomes[1] >= 0;
    if (!measured && !judged)
        return ISITL_OK;
    ITL_TRY(read_settings(r, row, values, &unknown, error));
    ITL_TRY(judged ? add_outcomes(r, row, values, outcomes, error) : ISITL_OK);
    if (!measured)
        return ISITL_OK;
    ITL_TRY(itl_table_blame(
        table, row, -1,
        isitl_tracks_add(tracks, values, isitl_model_full_input_count(tracks->model), sizes, error),
        error));
    itl_track_record *record = &tracks->records[tracks->count - 1];
    record->path = r->path;
    record->row = table->rows[row].line;
    record->unknown_powder = unknown;
    char label[24];
    snprintf(label, sizeof label, "row %u", record->row);
    if (record->duplicate || unknown)
        count_row(record->duplicate ? &r->repeats : &r->unknown_powder, label);
    tracks->count -= record->duplicate;
    return ISITL_OK;
}

/* A warning, which isitl_tracks_remarks also keeps. */
static void remark(const reading *r, size_t count, const char *what, const char *detail)
{
    char *all = r->tracks->remarks, *line = strchr(all, 0);
    if (!count)
        return;
    const char *verb = count == 1 ? "is" : "are";
    snprintf(line, sizeof r->tracks->remarks - (size_t)(line - all), "%zu of the rows %s %s%s\n",
             count, verb, what, detail);
    itl_note(r->tracks->arena.context, ISITL_NOTE_WARNING, "%s: %zu of the rows %s %s%s", r->path,
             count, verb, what, detail);
}

static void remark_on_rows(const reading *r)
{
    char *all = r->tracks->remarks;
    remark(r, r->refused, "left out, as is ", r->first_refusal.message);
    remark(r, r->other_alloys.count, "left out for being of another alloy, such as ",
           r->other_alloys.examples);
    remark(r, r->repeats.count,
           "left out for repeating an earlier track's settings and sizes exactly, such as ",
           r->repeats.examples);
    remark(r, r->unknown_powder.count,
           "blank in the powder, which is taken as unknown and not as 0; write 0 for a bare plate, "
           "or give the powder as an option. See ",
           r->unknown_powder.examples);
    if (*r->columns.unused)
        snprintf(strchr(all, 0), sizeof r->tracks->remarks - strlen(all), ITL_NO_EFFECT "%s\n",
                 r->columns.unused);
}

static isitl_status refuse_table(const reading *r, isitl_error *error)
{
    const char *names = r->columns.alloy_names;
    if (r->refused)
        return ITL_FAIL(error, ISITL_ERROR_RANGE, "no row can be used: %s",
                        r->first_refusal.message);
    if (r->other_alloys.count)
        return ITL_FAIL(
            error, ISITL_ERROR_RANGE,
            "%s has no track of %.*s, but has %s: to calibrate on one of those, give it "
            "as the alloy (--alloy NAME)",
            r->path, *names ? (int)strcspn(names, "|") : INT32_MAX,
            *names ? names : "the model's unnamed alloy", r->other_alloys.examples);
    return ITL_FAIL(error, ISITL_ERROR_DATA, "no row of %s has a size%s", r->path,
                    itl_has_outcome_columns(&r->outcomes) ? " or a clear outcome" : "");
}

static isitl_status read_tracks(reading *r, isitl_error *error)
{
    const isitl_table *table = r->columns.table;
    const size_t before = r->tracks->count + r->tracks->outcome_count;
    char *path;
    ITL_NEW(path, strlen(table->path) + 1, &r->tracks->arena, error);
    r->path = memcpy(path, table->path, strlen(table->path) + 1);
    ITL_TRY(take_sizes(r, error));
    ITL_TRY(itl_model_columns_report(&r->columns, error));
    for (size_t row = 0; row < table->row_count; row++) {
        isitl_error cause;
        const isitl_status status = read_row(r, row, &cause);
        if (status != ISITL_OK && status != ISITL_ERROR_RANGE)
            return ITL_FAIL(error, status, "%s", cause.message);
        if (status != ISITL_OK && !r->refused++)
            r->first_refusal = cause;
    }
    if (r->tracks->count + r->tracks->outcome_count == before && !r->repeats.count)
        return refuse_table(r, error);
    remark_on_rows(r);
    return ISITL_OK;
}

isitl_status isitl_tracks_add_table_with(isitl_tracks *tracks, const char *path,
                                         const char *const *given, int32_t given_count,
                                         isitl_error *error)
{
    ITL_REQUIRE(tracks, error);
    const size_t before = tracks->count, outcomes_before = tracks->outcome_count;
    tracks->remarks[0] = 0;
    reading r = {tracks};
    isitl_status status = itl_model_columns_open(&r.columns, tracks->model, path, "depth", given,
                                                 given_count, false, error);
    if (status == ISITL_OK)
        status = read_tracks(&r, error);
    isitl_table_destroy(r.columns.table);
    if (status != ISITL_OK) {
        tracks->count = before;
        tracks->outcome_count = outcomes_before;
    }
    return status;
}

isitl_status isitl_tracks_add_table(isitl_tracks *tracks, const char *path, isitl_error *error)
{
    return isitl_tracks_add_table_with(tracks, path, NULL, 0, error);
}
