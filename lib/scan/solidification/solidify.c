/* Solidification data, by callback and in ExaCA's two formats. */
#include "formats/files/output.h"
#include "scan/solidification/lattice.h"
#include "scan/solidification/marching.h"
#include "scan/solidification/sweeping.h"

static isitl_status solidify(isitl_scan *scan, itl_result_rows *rows, itl_arena *arena,
                             isitl_error *error)
{
    const double given = scan->options[ISITL_SCAN_OPTION_CELL];
    const double cell = isnan(given) ? ITL_USUAL_CELL : given;
    itl_timeline timeline;
    ITL_TRY(itl_result_rows_begin(rows, ITL_MELTING_RESULTS, arena, error));
    ITL_TRY(itl_timeline_build(scan, &timeline, arena, error));
    ITL_TRY((scan->stepper.model ? itl_sweep_model : itl_march_conduction)(&timeline, cell, rows,
                                                                           arena, error));
    ITL_TRY(itl_result_rows_flush(rows, error));
    return itl_progress(arena->context, "solidifying", 1, error);
}

isitl_status isitl_scan_solidify(isitl_scan *scan, const int32_t *wanted, int32_t wanted_count,
                                 isitl_rows_fn take, void *user, isitl_error *error)
{
    ITL_REQUIRE(scan, error);
    itl_arena arena = itl_arena_on(scan->arena.context);
    itl_result_rows rows = {wanted, wanted_count, take, user};
    return itl_arena_end(&arena, solidify(scan, &rows, &arena, error));
}

enum {
    COORDINATE_BITS = 9
};

typedef struct {
    double value;
    ptrdiff_t length;
    char text[16]; /* at its end; enough for a nanometre within the path's reach */
} coordinate;

typedef struct {
    coordinate coordinates[1 << COORDINATE_BITS];
    isitl_output *output;
    int32_t columns;
    bool binary;
    size_t rows;
} writer;

/* Writes a number to `decimals` places, with no zeros at the end, so that it ends at `end`, and
 * returns its start. These files have millions of numbers, and this is several times as fast as a
 * conversion to a number of significant digits. */
static char *format_backwards(char *end, double value, int decimals)
{
    static const double scales[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    uint64_t digits = (uint64_t)llrint(fmin(fabs(value) * scales[decimals], 9e18));
    const bool negative = value < 0 && digits;
    for (; decimals && digits % 10 == 0; decimals--)
        digits /= 10;
    for (int place = 0; digits || place <= decimals; place++, digits /= 10) {
        if (place && place == decimals)
            *--end = '.';
        *--end = (char)('0' + digits % 10);
    }
    if (negative)
        *--end = '-';
    return end;
}

/* Successive rows are of nearby nodes, so the text of each coordinate is kept for the next time. */
static char *put_coordinate(writer *w, char *end, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    coordinate *known = &w->coordinates[bits * 0x9e3779b97f4a7c15 >> (64 - COORDINATE_BITS)];
    char *const text_end = known->text + sizeof known->text;
    if (known->value != value || !known->length) {
        known->value = value;
        known->length = text_end - format_backwards(text_end, value, 9);
    }
    memcpy(end - sizeof known->text, known->text, sizeof known->text);
    return end - known->length;
}

static void put_row(writer *w, const double *values)
{
    static const int decimals[ITL_MELTING_RESULTS] = {9, 9, 9, 9, 9, 2, 1, 7};
    char line[ITL_MELTING_RESULTS * 24], *const end = line + sizeof line, *start = end;
    for (int32_t i = w->columns - 1; i >= 0; i--) {
        start--;
        *start = start + 1 == end ? '\n' : ',';
        start = i <= ISITL_MELTING_RESULT_Z ? put_coordinate(w, start, values[i])
                                            : format_backwards(start, values[i], decimals[i]);
    }
    itl_put(w->output, start, (size_t)(end - start));
}

static int32_t put_rows(void *user, const double *values, int32_t row_count)
{
    static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a .catemp file is little-endian");
    writer *w = user;
    const size_t count = (size_t)row_count * (size_t)w->columns;
    w->rows += (size_t)row_count;
    for (size_t i = 0; i < count && !w->binary; i += (size_t)w->columns)
        put_row(w, values + i);
    return isitl_output_write(w->output, values, w->binary ? count * sizeof *values : 0, nullptr) !=
           ISITL_OK;
}

static isitl_status write_rows(isitl_scan *scan, writer *w, isitl_error *error)
{
    static const int32_t all[ITL_MELTING_RESULTS] = {0, 1, 2, 3, 4, 5, 6, 7};
    if (!w->binary)
        itl_put_text(w->output, w->columns == ITL_MELTING_RESULTS ? "x,y,z,tm,tl,cr,G,R\n"
                                                                  : "x,y,z,tm,tl,cr\n");
    const isitl_status status = isitl_scan_solidify(scan, all, w->columns, put_rows, w, error);
    /* A write that fails cancels the run, and its own message is the one to give. */
    if (status == ISITL_ERROR_CANCELLED)
        ITL_TRY(isitl_output_write(w->output, nullptr, 0, error));
    if (status == ISITL_OK && !w->rows)
        itl_note(scan->arena.context, ISITL_NOTE_WARNING, "no node reaches the liquidus");
    return status;
}

isitl_status isitl_scan_save_solidification(isitl_scan *scan, const char *file, int32_t gradients,
                                            isitl_error *error)
{
    ITL_REQUIRE(scan && file && (gradients == 0 || gradients == 1), error);
    writer w = {.columns = gradients ? ITL_MELTING_RESULTS : ISITL_MELTING_RESULT_GRADIENT,
                .binary = itl_path_ends_with(file, ".catemp")};
    if (w.binary && gradients)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "a .catemp file has no room for G and R: write a .csv file");
    ITL_TRY(isitl_output_create(scan->arena.context, file, ISITL_OUTPUT_SOLIDIFICATION, &w.output,
                                error));
    return itl_output_close(w.output, write_rows(scan, &w, error), error);
}
