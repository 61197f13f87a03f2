/* A field as delimited text. It may have millions of rows, so those of plain numbers are read
 * straight from the file, and only the others go through a table. */
#include "field/reading/source.h"
#include "formats/files/files.h"
#include "formats/table/table.h"
#include "formats/text/number.h"
#include "runtime/core/text.h"

#include <stdio.h>

enum {
    HEAD = 1 << 16, /* bytes that hold the header, and the most in any line */
    SKIPPED = -1
};

typedef struct {
    itl_source *source;
    itl_input *input;
    isitl_table *head;
    char delimiter, mark;           /* a delimiter of ' ' is any white space */
    int32_t count, needed;          /* columns, and those up to the last that is wanted */
    int32_t arrays[ITL_MAX_ARRAYS]; /* each column's, or SKIPPED */
    double values[ITL_MAX_ARRAYS];  /* of one row, by array */
    int64_t line, promised;
    char *header;        /* its line */
    int32_t region;      /* the array that may hold the words for a predicted pool's regions */
    int32_t marks, time; /* the arrays that mark absent rows and that number time steps, or -1 */
    itl_marking marking;
    double first_time;
} reading;

/* Puts tabs between the names of a header that has only spaces, some of which lie inside a name. */
static void tabulate(char *line)
{
    char *out = line;
    int depth = 0;
    for (const char *in = line + strspn(line, " \t"); *in; in++) {
        depth += (*in == '(' || *in == '[') - (*in == ')' || *in == ']');
        if (*in != ' ' && *in != '\t') {
            *out++ = *in;
            continue;
        }
        in += strspn(in, " \t") - 1;
        const bool within = depth > 0 || (in[1] && strchr("([@", in[1])) || strchr("@,", out[-1]);
        *out++ = (char)(within ? ' ' : '\t');
    }
    *out = 0;
}

/* Takes the line as the header if, so split, it names the three coordinates. */
static isitl_status try_header(reading *r, const char *line, char delimiter, char *copy,
                               isitl_error *error)
{
    itl_text_copy(copy, HEAD, line + strspn(line, "%#/ "));
    if (delimiter == ' ')
        tabulate(copy);
    ITL_TRY(itl_table_split(r->head, copy, strlen(copy),
                            (char)(delimiter == ' ' ? '\t' : delimiter), error));
    if (r->head->row_count != 1)
        return ISITL_OK;
    const int32_t count = (int32_t)r->head->rows->count;
    int32_t axes[3] = {-1, -1, -1};
    for (int32_t i = 3 * count - 1; i >= 0; i--) {
        itl_text_copy(copy, ITL_LABEL, itl_table_text(r->head, 0, i / 3));
        axes[i % 3] = itl_names_axis(itl_name_and_unit(copy).name, i % 3) ? i / 3 : axes[i % 3];
    }
    if (axes[0] < 0 || axes[1] < 0 || axes[2] < 0)
        return ISITL_OK;
    if (count > ITL_MAX_ARRAYS)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "it has %d columns, and the limit is %d", count,
                        ITL_MAX_ARRAYS);
    itl_source *source = r->source;
    for (int32_t column = 0; column < count; column++) {
        const char *label = itl_table_text(r->head, 0, column);
        const int32_t before = source->array_count;
        r->arrays[column] = SKIPPED;
        ITL_TRY(*label ? itl_source_list(source, label, false, 1, &r->arrays[column], error)
                       : ISITL_OK);
        if (*label && source->array_count == before)
            return ITL_FAIL(error, ISITL_ERROR_FORMAT, "two columns are named %s: rename one",
                            label);
        source->on_cells |=
            itl_same_name(label, "cellnumber") || !strncasecmp(label, "cellcenters", 11);
    }
    for (int axis = 0; axis < 3; axis++)
        source->chosen[axis] = r->arrays[axes[axis]];
    r->delimiter = delimiter;
    r->count = count;
    return ISITL_OK;
}

/* COMSOL gives the unit and the number of rows above the header, and OpenFOAM the number. */
static void read_preamble(reading *r, const char *line)
{
    static const char *const keys[] = {"% Length unit", "% Nodes", "POINT_DATA", "FACE_DATA"};
    for (size_t key = 0; key < ITL_LENGTH(keys); key++) {
        const char *value = strstr(line, keys[key]);
        if (!value)
            continue;
        value += strlen(keys[key]);
        value += strspn(value, ":,; \t");
        for (int axis = 0; key == 0 && axis < 3; axis++)
            snprintf(r->source->length_units[axis], sizeof r->source->length_units[axis], "%.*s",
                     (int)strcspn(value, ",; \t"), value);
        r->promised = key ? strtoll(value, NULL, 10) : r->promised;
    }
}

/* The next line, ended by a zero in place. Returns its end, or NULL. */
static inline char *next_line(reading *r, char **line)
{
    itl_input *in = r->input;
    const size_t ready = itl_input_ready(in, HEAD);
    if (!ready)
        return NULL;
    *line = in->window + in->at;
    char *end = *line + strcspn(*line, "\r\n");
    in->at += ITL_MIN((size_t)(end - *line) + 1 + (end[0] == '\r' && end[1] == '\n'), ready);
    r->line++;
    *end = 0;
    return end;
}

static isitl_status find_header(reading *r, itl_arena *scratch, isitl_error *error)
{
    itl_input *in = r->input;
    char *line, *copy, first[81] = "";
    ITL_NEW(copy, HEAD, scratch, error);
    ITL_NEW(r->header, HEAD, scratch, error);
    if (memchr(in->window, 0, itl_input_ready(in, HEAD)))
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "this is not HDF5, VTK or UTF-8 text: save it as one of those");
    in->at = itl_skip_mark(in->window) - in->window;
    while (!r->count && itl_input_tell(in) < HEAD && next_line(r, &line)) {
        if (!*first)
            itl_text_copy(first, sizeof first, line);
        read_preamble(r, line);
        for (const char *delimiter = "\t;, "; *delimiter && !r->count; delimiter++)
            ITL_TRY(try_header(r, line, *delimiter, copy, error));
        itl_text_copy(r->header, r->count ? HEAD : 1, line);
    }
    if (!r->count)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "it needs a header with columns named x, y and z, or Points:0 and so on, "
                        "but it starts '%s'",
                        first);
    /* The first rows tell which decimal mark the rest use. */
    const size_t ready = itl_input_ready(in, HEAD);
    memcpy(copy, in->window + in->at, ITL_MIN(ready, HEAD));
    ITL_TRY(itl_table_split(r->head, copy, ITL_MIN(ready, HEAD), r->delimiter, error));
    r->head->column_count = r->count;
    itl_table_find_marks(r->head);
    r->mark = r->head->decimal_comma && r->delimiter != ',' ? ',' : '.';
    return ISITL_OK;
}

/* The isitl_region that the text starts with, or NaN. */
static double region_of(const char *text)
{
    static const char *const names[] = {"inside", "colder", "hotter", "gas"};
    for (size_t i = 0; i < ITL_LENGTH(names); i++)
        if (!strncmp(text, names[i], strlen(names[i])))
            return (double)i;
    return NAN;
}

/* The fast path. It returns false unless every wanted cell is a plain number, and the row has no
 * more cells than columns. */
static inline bool read_plain_row(reading *r, const char *at, const char *end)
{
    const bool spaced = r->delimiter == ' ';
    for (int32_t column = 0; column < r->count; column++) {
        while (*at == ' ' || (spaced && *at == '\t'))
            at++;
        if (r->arrays[column] == SKIPPED || r->arrays[column] == r->region) {
            const char *start = at;
            if (r->arrays[column] != SKIPPED)
                r->values[r->region] = region_of(at);
            while (*at && *at != r->delimiter && *at != '"' && (!spaced || *at != '\t'))
                at++;
            if (spaced && at == start)
                return false;
        } else if (!(at = itl_parse_marked(at + (*at == '+'), end, r->mark,
                                           &r->values[r->arrays[column]]))) {
            return false;
        }
        while (!spaced && *at == ' ')
            at++;
        if (column + 1 < r->count && *at != r->delimiter && (!spaced || *at != '\t'))
            return false;
        at += column + 1 < r->count;
    }
    return !at[strspn(at, " \t")];
}

static isitl_status take_units(reading *r, isitl_error *error)
{
    for (int32_t column = 0; column < r->count; column++) {
        const char *symbol = itl_row_unit(r->head, 0, column);
        if (r->arrays[column] == SKIPPED || !*symbol)
            continue;
        itl_listed *array = &r->source->arrays[r->arrays[column]];
        if (*array->unit && strcmp(symbol, array->unit) != 0)
            return ITL_FAIL(error, ISITL_ERROR_FORMAT, "it gives %s another unit, %s", array->label,
                            symbol);
        itl_text_copy(array->unit, sizeof array->unit, symbol);
    }
    return ISITL_OK;
}

/* The slow path, for a row with quotes, grouped digits, units in its cells, a comment or a mistake.
 * `*empty` is set for a row to skip. */
static isitl_status read_other_row(reading *r, char *line, bool *empty, isitl_error *error)
{
    const itl_source *source = r->source;
    if (strlen(line) >= HEAD - 1)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "it is longer than %d bytes", HEAD);
    if (r->delimiter == ' ')
        tabulate(line);
    ITL_TRY(itl_table_split(r->head, line, strlen(line),
                            (char)(r->delimiter == ' ' ? '\t' : r->delimiter), error));
    if ((*empty = !r->head->row_count || itl_row_is_remark(r->head, 0, r->count)))
        return ISITL_OK;
    if ((*empty = !source->point_count && itl_row_is_units(r->head, 0)))
        return take_units(r, error);
    const int32_t cells = (int32_t)r->head->rows->count;
    if (cells > r->count || (cells < r->needed && source->reader))
        return ITL_FAIL(
            error, ISITL_ERROR_FORMAT, "it has %d cells and the header has %d%s", cells, r->count,
            cells < r->count && !itl_input_ready(r->input, 1) ? ": the file is cut short" : "");
    for (int32_t column = 0; column < r->count; column++) {
        const int32_t array = r->arrays[column];
        if (array == SKIPPED)
            continue;
        const char *text = itl_table_text(r->head, 0, column), *unit = source->arrays[array].unit;
        if (array == r->region) {
            r->values[array] = region_of(text);
            continue;
        }
        /* Gas often has no temperature, and a listing passes over text. */
        const bool missing =
            array == source->chosen[ITL_TEMPERATURE] && (!*text || itl_same_letters(text, "nan"));
        if (missing || itl_cell_number(r->head, text, unit, unit, &r->values[array], error)) {
            r->values[array] = NAN;
            if (array == r->time) { /* it is no number of a time step */
                r->arrays[column] = SKIPPED;
                r->time = -1;
                continue;
            }
            ITL_TRY_IN(missing || !source->reader ? ISITL_OK : ISITL_ERROR_DATA, error, "%s",
                       source->arrays[array].label);
        }
    }
    return ISITL_OK;
}

/* ParaView writes all time steps to one file, with a column that tells them apart. A time may also
 * be each point's own, as that of melting is, but then the first point does not come again. */
static isitl_status check_time(reading *r, isitl_error *error)
{
    const itl_source *source = r->source;
    bool again = source->count && r->values[r->time] != r->first_time;
    r->first_time = source->count ? r->first_time : r->values[r->time];
    for (int axis = 0; again && axis < 3; axis++)
        again = r->values[source->chosen[axis]] == source->origin[axis];
    return again ? ITL_FAIL(error, ISITL_ERROR_DATA,
                            "the first point comes again with another %s, so it holds several time "
                            "steps: export one time step to each file",
                            source->arrays[r->time].label)
                 : ISITL_OK;
}

static inline isitl_status keep_row(reading *r, isitl_error *error)
{
    itl_source *source = r->source;
    const size_t row = source->count;
    source->point_count++;
    for (int32_t array = 0; !source->reader && array < source->array_count; array++)
        itl_range_include(source->arrays[array].range, r->values[array]);
    if (!source->reader)
        return ISITL_OK;
    ITL_TRY(r->time >= 0 ? check_time(r, error) : ISITL_OK);
    const itl_presence presence =
        r->marks >= 0 ? itl_presence_of(r->marking, r->values[r->marks], source->on_cells)
                      : ITL_PRESENT;
    if (presence == ITL_REPEATED)
        return ISITL_OK;
    if (presence == ITL_HIDDEN)
        r->values[source->chosen[ITL_TEMPERATURE]] = ITL_ABSENT_VALUE;
    for (int32_t i = 0; i < source->metal_count - 1; i++)
        r->values[source->chosen[ITL_METAL]] += r->values[source->metals[i]];
    if (row == source->capacity) {
        /* Estimate the file's number of rows from those so far, and reserve a little more. */
        const double share = (double)itl_input_tell(r->input) / (double)r->input->size;
        ITL_TRY(itl_source_reserve(
            source, 0,
            row < 4096 ? 4096
                       : (size_t)fmin((double)row * (fmin(1.05 / share, 64) + 0.1),
                                      fmax((double)ITL_MAX_VALUES - 1, (double)row + 1)),
            error));
    }
    for (int column = 0; column < ITL_SOURCE_COLUMNS && source->chosen[column] >= 0; column++) {
        const double value = r->values[source->chosen[column]];
        if (column < 3 && !(fabs(value) < 1e30))
            return ITL_FAIL(error, ISITL_ERROR_DATA, "its %c is %g", "xyz"[column], value);
        if (column < 3 && !row)
            source->origin[column] = value;
        source->columns[column][row] = (float)(column < 3 ? value - source->origin[column] : value);
    }
    source->count++;
    return ISITL_OK;
}

/* Skips the columns that are not needed. */
static void select_columns(reading *r)
{
    const itl_source *source = r->source;
    r->region = source->metal_is_regions ? source->chosen[ITL_METAL] : ITL_MAX_ARRAYS;
    r->marks = r->time = -1;
    for (int32_t i = 0; source->reader && i < source->array_count; i++) {
        const itl_listed *array = &source->arrays[i];
        if (itl_marking_of(array->label) > r->marking) {
            r->marking = itl_marking_of(array->label);
            r->marks = i;
        }
        if (i != source->chosen[ITL_TEMPERATURE] && i != source->chosen[ITL_METAL] &&
            (itl_same_name(array->name, "time step") || itl_same_name(array->name, "time")))
            r->time = i;
    }
    for (int32_t column = 0; column < r->count; column++) {
        const int32_t array = r->arrays[column];
        bool wanted = !source->reader || array == r->marks || array == r->time;
        for (int i = 0; i < ITL_SOURCE_COLUMNS; i++)
            wanted |= source->chosen[i] == array;
        for (int32_t i = 0; i < source->metal_count; i++)
            wanted |= source->metals[i] == array;
        r->arrays[column] = wanted ? array : SKIPPED;
        if (wanted && array != SKIPPED && array != source->chosen[ITL_TEMPERATURE])
            r->needed = column + 1;
    }
}

/* A row that cannot be read may be the title of the next time step, or its header. */
static isitl_status explain_row(reading *r, bool is_header, isitl_status status, isitl_error *error)
{
    const int64_t row = r->line;
    char *line;
    while (!is_header && r->line < row + 16 && next_line(r, &line))
        is_header = !strcmp(line, r->header);
    if (is_header)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "row %lld repeats the header, so it holds several time steps or blocks: "
                        "export one time step to each file, under one header",
                        (long long)r->line);
    itl_error_prefix(error, "row %lld", (long long)row);
    return status;
}

static isitl_status read_text(reading *r, itl_arena *scratch, isitl_error *error)
{
    itl_source *source = r->source;
    ITL_NEW(r->head, 1, scratch, error);
    r->head->arena = itl_arena_on(scratch->context);
    ITL_NEW(r->head->text, HEAD + 2, scratch, error);
    ITL_TRY(find_header(r, scratch, error));
    ITL_TRY(itl_source_choose(source, error));
    select_columns(r);
    char *line;
    for (const char *end; (end = next_line(r, &line));) {
        bool empty = false;
        if (!read_plain_row(r, line, end)) {
            const bool is_header = !strcmp(line, r->header);
            const isitl_status status = read_other_row(r, line, &empty, error);
            if (status != ISITL_OK || is_header)
                return explain_row(r, is_header, status, error);
        }
        ITL_TRY_IN(empty ? ISITL_OK : keep_row(r, error), error, "row %lld", (long long)r->line);
    }
    for (int axis = 0; axis < 3; axis++)
        if (*source->arrays[source->chosen[axis]].unit)
            itl_text_copy(source->length_units[axis], sizeof source->length_units[axis],
                          source->arrays[source->chosen[axis]].unit);
    if (source->point_count < r->promised)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "it is cut short: it ends at row %lld with %lld of its %lld points",
                        (long long)r->line, (long long)source->point_count, (long long)r->promised);
    return ISITL_OK;
}

isitl_status itl_read_text_field(itl_input *input, void *user, isitl_error *error)
{
    itl_source *source = user;
    itl_arena scratch = itl_arena_on(source->arena.context);
    reading *r;
    ITL_NEW(r, 1, &scratch, error);
    r->source = source;
    r->input = input;
    source->format = "text";
    const isitl_status status = read_text(r, &scratch, error);
    if (r->head)
        itl_arena_free(&r->head->arena);
    return itl_arena_end(&scratch, status);
}
