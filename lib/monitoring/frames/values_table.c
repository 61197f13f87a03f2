/* A table with a row for each frame, which gives its beam's place and its settings. */
#include "formats/table/columns.h"
#include "monitoring/frames/frames.h"
#include "runtime/camera/depth.h"
#include "runtime/core/text.h"

typedef struct {
    isitl_frames *frames;
    isitl_table *table;
    int32_t numbers, columns[ITL_FRAME_VALUES]; /* `numbers` is the column of frame numbers */
    double (*values)[ITL_FRAME_VALUES];
} reading;

static isitl_status take_columns(reading *r, isitl_error *error)
{
    bool any = false;
    ITL_TRY(itl_table_take(r->table, "frame", "", &r->numbers, error));
    for (int which = 0; which < ITL_FRAME_VALUES; which++) {
        const itl_frame_value_name *value = &itl_frame_value_names[which];
        ITL_TRY(itl_table_take(r->table, value->name, value->si, &r->columns[which], error));
        any |= r->columns[which] >= 0;
    }
    const int32_t heading = r->columns[ISITL_FRAME_HEADING];
    if (heading >= 0 && !*r->table->columns[heading].symbol)
        r->table->columns[heading].symbol = "deg";
    for (int which = ISITL_FRAME_BEAM_COLUMN; which <= ISITL_FRAME_BEAM_ROW; which++) {
        itl_column *place = r->columns[which] < 0 ? nullptr : &r->table->columns[r->columns[which]];
        if (place && itl_name_among(place->symbol, "px|pixel|pixels"))
            place->symbol = "";
    }
    if (!any)
        return itl_table_lacks(r->table, "beam_column", ", nor any other value of a frame", error);
    if ((r->columns[ISITL_FRAME_BEAM_COLUMN] < 0) != (r->columns[ISITL_FRAME_BEAM_ROW] < 0))
        return itl_table_lacks(r->table,
                               r->columns[ISITL_FRAME_BEAM_ROW] < 0 ? "beam_row" : "beam_column",
                               ", and a beam's place needs both", error);
    if (r->table->row_count != (size_t)r->frames->count)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "%s has %zu rows, for the %d frames of %s",
                        r->table->path, r->table->row_count, r->frames->count,
                        itl_frames_name(r->frames));
    return itl_table_report(r->table, error);
}

/* A camera numbers its frames from anywhere, so only the order of the numbers counts. */
static isitl_status order_rows(const reading *r, double (*order)[2], isitl_error *error)
{
    for (size_t row = 0; row < r->table->row_count; row++) {
        order[row][0] = order[row][1] = (double)row;
        ITL_TRY(r->numbers < 0 ? ISITL_OK
                               : itl_table_value(r->table, row, r->numbers, order[row], error));
    }
    qsort(order, r->table->row_count, sizeof *order, itl_compare_doubles);
    for (size_t i = 1; i < r->table->row_count; i++)
        if (order[i][0] == order[i - 1][0])
            return ITL_FAIL(error, ISITL_ERROR_DATA, "%s has two rows for frame %g", r->table->path,
                            order[i][0]);
    return ISITL_OK;
}

static isitl_status check_value(const reading *r, int which, double value, isitl_error *error)
{
    int input;
    if (which >= ISITL_FRAME_POWER && which != ISITL_FRAME_TIME)
        return itl_prior_check(itl_frame_value_names[which].name, value, &input, error);
    return itl_frame_value_check(r->frames, which, value, error);
}

static isitl_status read_rows(reading *r, isitl_error *error)
{
    const size_t count = r->frames->count;
    double (*order)[2];
    ITL_TRY(take_columns(r, error));
    ITL_NEW(order, count, &r->table->arena, error);
    ITL_NEW(r->values, count, &r->table->arena, error);
    ITL_TRY(order_rows(r, order, error));
    memcpy(r->values, r->frames->values, count * sizeof *r->values);
    for (size_t frame = 0; frame < count; frame++)
        for (int which = 0; which < ITL_FRAME_VALUES; which++) {
            const size_t row = (size_t)order[frame][1];
            const int32_t column = r->columns[which];
            double *value = &r->values[frame][which];
            if (itl_table_is_blank(r->table, row, column))
                continue;
            ITL_TRY(itl_table_value(r->table, row, column, value, error));
            ITL_TRY(itl_table_blame(r->table, row, column, check_value(r, which, *value, error),
                                    error));
        }
    memcpy(r->frames->values, r->values, count * sizeof *r->values);
    return ISITL_OK;
}

isitl_status isitl_frames_load_values(isitl_frames *frames, const char *path, isitl_error *error)
{
    ITL_REQUIRE(frames && frames->count, error);
    const char *names[ITL_FRAME_VALUES];
    for (int which = 0; which < ITL_FRAME_VALUES; which++)
        names[which] = itl_frame_value_names[which].name;
    reading r = {frames};
    ITL_TRY(itl_table_open(frames->arena.context, path,
                           &(itl_table_request){names, ITL_FRAME_VALUES}, &r.table, error));
    return itl_arena_end(&r.table->arena, read_rows(&r, error));
}
