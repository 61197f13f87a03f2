#include "field/files/vtk_piece.h"

enum {
    POLYHEDRON = 42
};

typedef struct {
    itl_source *source;
    const itl_vtk_piece *piece;
    bool only, is_surface;
    itl_input *input;
    itl_arena arena;
    double *axes[3], *points;
    uint8_t
        *marks[2]; /* an itl_presence for each point, and for each cell; NULL if all are present */
    uint8_t *uses; /* for each point, the best presence among its cells, from 1 */
    size_t first;  /* the piece's place in the source's columns */
    int64_t done;  /* cells or points so far */
} loading;

static isitl_status open_numbers(loading *l, const itl_vtk_numbers *numbers, const char *name,
                                 int64_t count, itl_vtk_decoder *decoder, isitl_error *error)
{
    *decoder = (itl_vtk_decoder){l->input, &l->arena, name, l->piece->syntax, *numbers};
    return itl_vtk_open(decoder, count, error);
}

static isitl_status read_whole(loading *l, const itl_vtk_numbers *numbers, const char *name,
                               int64_t count, double **values, isitl_error *error)
{
    itl_vtk_decoder decoder;
    ITL_TRY(open_numbers(l, numbers, name, count, &decoder, error));
    ITL_NEW(*values, count, &l->arena, error);
    for (int64_t done = 0; done < count; done += ITL_VTK_BATCH)
        ITL_TRY(
            itl_vtk_decode(&decoder, ITL_MIN(count - done, ITL_VTK_BATCH), *values + done, error));
    itl_vtk_close(&decoder);
    return ISITL_OK;
}

static bool stays_grid(const loading *l)
{
    const double (*turn)[3] = l->piece->direction;
    return l->only && !l->marks[0] && !l->marks[1] && l->piece->kind <= ITL_RECTILINEAR &&
           !turn[0][1] && !turn[0][2] && !turn[1][0] && !turn[1][2] && !turn[2][0] && !turn[2][1];
}

/* Into a column of the source, or with `add` onto it, or with -1 into the array's range. */
static isitl_status read_array(loading *l, const itl_vtk_array *array, int column, bool add,
                               isitl_error *error)
{
    itl_source *source = l->source;
    const int64_t count =
        (array->on_cells ? l->piece->cell_count : l->piece->point_count) * array->components;
    itl_vtk_decoder decoder;
    int32_t number;
    ITL_TRY(
        itl_source_list(source, array->label, array->on_cells, array->components, &number, error));
    ITL_TRY(open_numbers(l, &array->numbers, array->label, count, &decoder, error));
    /* Memory grows only with the values that were read, since a damaged header may claim any
     * number. */
    const size_t needed = source->count + count,
                 claimed = source->on_cells ? source->cell_count : source->point_count;
    if (column >= 0 && needed > source->capacity)
        ITL_TRY(itl_source_reserve(source, stays_grid(l) ? ITL_TEMPERATURE : 0,
                                   ITL_MIN(4 * needed, claimed), error));
    for (int64_t done = 0; done < count; done += ITL_VTK_BATCH) {
        double values[ITL_VTK_BATCH];
        const size_t some = ITL_MIN(count - done, ITL_VTK_BATCH);
        ITL_TRY(itl_vtk_decode(&decoder, some, values, error));
        for (size_t i = 0; column < 0 && i < some; i++)
            itl_range_include(source->arrays[number].range, values[i]);
        for (size_t i = 0; column >= 0 && i < some; i++) {
            float *to = &source->columns[column][source->count + done + i];
            *to = (float)(add ? *to + values[i] : values[i]);
        }
    }
    itl_vtk_close(&decoder);
    return ISITL_OK;
}

static isitl_status read_chosen(loading *l, int32_t number, int column, bool add,
                                isitl_error *error)
{
    const itl_listed *wanted = &l->source->arrays[number];
    for (int32_t i = 0; i < l->piece->array_count; i++) {
        const itl_vtk_array *array = &l->piece->arrays[i];
        if (array->on_cells == wanted->on_cells && array->components == 1 &&
            !strcmp(array->label, wanted->label))
            return read_array(l, array, column, add, error);
    }
    return ITL_FAIL(error, ISITL_ERROR_FORMAT, "it lacks %s, which other pieces have",
                    wanted->label);
}

static isitl_status read_marks(loading *l, const itl_vtk_array *array, isitl_error *error)
{
    const itl_marking marking = itl_marking_of(array->label);
    const int64_t count = array->on_cells ? l->piece->cell_count : l->piece->point_count;
    uint8_t **marks = &l->marks[array->on_cells];
    double *values;
    if (!marking || array->components != 1 || !count)
        return ISITL_OK;
    ITL_TRY(read_whole(l, &array->numbers, array->label, count, &values, error));
    for (int64_t i = 0; i < count; i++) {
        const uint8_t presence = (uint8_t)itl_presence_of(marking, values[i], array->on_cells);
        if (presence && !*marks)
            ITL_NEW(*marks, count, &l->arena, error);
        if (presence)
            (*marks)[i] = ITL_MAX((*marks)[i], presence);
    }
    itl_release(&l->arena, values);
    return ISITL_OK;
}

static isitl_status read_geometry(loading *l, isitl_error *error)
{
    const itl_vtk_piece *piece = l->piece;
    if (piece->kind > ITL_RECTILINEAR)
        return read_whole(l, &piece->points, "the list of points", 3 * piece->point_count,
                          &l->points, error);
    for (int axis = 0; axis < 3; axis++) {
        if (piece->kind == ITL_RECTILINEAR) {
            ITL_TRY(read_whole(l, &piece->coordinates[axis], "a list of coordinates",
                               piece->counts[axis], &l->axes[axis], error));
            continue;
        }
        ITL_NEW(l->axes[axis], piece->counts[axis], &l->arena, error);
        for (int64_t i = 0; i < piece->counts[axis]; i++)
            l->axes[axis][i] = (double)(piece->first[axis] + i) * piece->spacing[axis];
    }
    return ISITL_OK;
}

static void point_at(const loading *l, int64_t index, double point[3])
{
    const itl_vtk_piece *piece = l->piece;
    if (l->points) {
        memcpy(point, l->points + 3 * index, 3 * sizeof *point);
        return;
    }
    const int64_t row = index / piece->counts[0];
    const double along[3] = {l->axes[0][index % piece->counts[0]],
                             l->axes[1][row % piece->counts[1]],
                             l->axes[2][row / piece->counts[1]]};
    for (int axis = 0; axis < 3; axis++) {
        const double *turn = piece->direction[axis];
        point[axis] =
            piece->origin[axis] + turn[0] * along[0] + turn[1] * along[1] + turn[2] * along[2];
    }
}

static void include_in_box(itl_source *source, const double point[3])
{
    for (int axis = 0; axis < 3; axis++) {
        source->box[0][axis] =
            source->has_box ? ITL_MIN(source->box[0][axis], point[axis]) : point[axis];
        source->box[1][axis] =
            source->has_box ? ITL_MAX(source->box[1][axis], point[axis]) : point[axis];
    }
    source->has_box = true;
}

/* A cell or a point, one corner at a time. */
typedef struct {
    double sum[3], count, low[3], high[3];
    itl_presence presence;
} element;

static element begin_element(const loading *l, bool cell)
{
    const uint8_t *marks = l->marks[cell];
    return (element){.low = {INFINITY, INFINITY, INFINITY},
                     .high = {-INFINITY, -INFINITY, -INFINITY},
                     .presence = marks ? marks[l->done] : ITL_PRESENT};
}

/* As in VTK, a hidden point hides its cells, and a point is present if any of its cells is. */
static void add_corner(loading *l, int64_t index, element *e)
{
    double point[3];
    point_at(l, index, point);
    for (int axis = 0; axis < 3; axis++) {
        e->sum[axis] += point[axis];
        e->low[axis] = ITL_MIN(e->low[axis], point[axis]);
        e->high[axis] = ITL_MAX(e->high[axis], point[axis]);
    }
    e->count++;
    if (l->uses && (!l->uses[index] || e->presence < l->uses[index]))
        l->uses[index] = (uint8_t)(e->presence + 1);
    else if (!l->uses && !e->presence && l->marks[0] && l->marks[0][index] == ITL_HIDDEN)
        e->presence = ITL_HIDDEN;
}

/* Gives the element's values their position, and closes the gap that repeated ones have left. */
static isitl_status place(loading *l, const element *e, isitl_error *error)
{
    itl_source *source = l->source;
    float **columns = source->columns;
    const size_t from = l->first + l->done++, to = source->count;
    if (l->uses || e->presence == ITL_REPEATED)
        return ISITL_OK;
    for (int axis = 0; axis < 3; axis++) {
        const double value = e->sum[axis] / e->count;
        if (!(fabs(value) < 1e30))
            return ITL_FAIL(error, ISITL_ERROR_DATA, "%s %zu has no position",
                            source->on_cells ? "cell" : "point", from);
        source->origin[axis] = to ? source->origin[axis] : value;
        columns[axis][to] = (float)(value - source->origin[axis]);
    }
    const float temperature = e->presence ? ITL_ABSENT_VALUE : columns[ITL_TEMPERATURE][from];
    columns[ITL_TEMPERATURE][to] = temperature;
    if (columns[ITL_METAL])
        columns[ITL_METAL][to] = columns[ITL_METAL][from];
    if (source->on_cells && !e->presence && (temperature != 0 || columns[ITL_METAL])) {
        include_in_box(source, e->low);
        include_in_box(source, e->high);
    }
    source->count++;
    return ISITL_OK;
}

static isitl_status place_regular(loading *l, bool cells, isitl_error *error)
{
    const int64_t *counts = l->piece->counts,
                  across[2] = {ITL_MAX(counts[0] - 1, 1), ITL_MAX(counts[1] - 1, 1)};
    for (int64_t i = 0; i < (cells ? l->piece->cell_count : l->piece->point_count); i++) {
        element e = begin_element(l, cells);
        const int64_t first =
            !cells
                ? i
                : (i / across[0] / across[1] * counts[1] + i / across[0] % across[1]) * counts[0] +
                      i % across[0];
        for (int corner = 0; corner < (cells ? 8 : 1); corner++)
            add_corner(l,
                       first + (corner & 1 && counts[0] > 1) +
                           (corner & 2 && counts[1] > 1) * counts[0] +
                           (corner & 4 && counts[2] > 1) * counts[0] * counts[1],
                       &e);
        ITL_TRY(place(l, &e, error));
    }
    return ISITL_OK;
}

/* A connectivity, one entry at a time. */
typedef struct {
    itl_vtk_decoder decoder;
    double values[ITL_VTK_BATCH];
    size_t at, end;
} entries;

static isitl_status next_entry(entries *e, int64_t limit, int64_t *entry, isitl_error *error)
{
    if (e->at == e->end) {
        e->at = 0;
        e->end = ITL_MIN(e->decoder.count - e->decoder.done, ITL_VTK_BATCH);
        ITL_TRY(itl_vtk_decode(&e->decoder, e->end, e->values, error));
    }
    if (e->at == e->end || !(e->values[e->at] >= 0 && e->values[e->at] < (double)limit))
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "its cells do not agree with its points, near byte %llu",
                        (unsigned long long)itl_input_tell(e->decoder.input));
    *entry = (int64_t)e->values[e->at++];
    return ISITL_OK;
}

/* In the legacy syntax, a polyhedron is the number of its faces, and then for each face the number
 * of its points and their indices. */
static isitl_status place_cell(loading *l, entries *e, int64_t length, bool faces,
                               isitl_error *error)
{
    element c = begin_element(l, true);
    for (int64_t i = 0, next_count = faces ? 0 : -1, entry; i < length; i++) {
        ITL_TRY(
            next_entry(e, i == next_count ? ITL_MAX_VALUES : l->piece->point_count, &entry, error));
        if (i == next_count)
            next_count += i ? entry + 1 : 1;
        else
            add_corner(l, entry, &c);
    }
    return place(l, &c, error);
}

static isitl_status place_cells(loading *l, const itl_vtk_cells *cells, const double *types,
                                isitl_error *error)
{
    double *ends = NULL;
    int64_t total = cells->length;
    if (cells->offsets.encoding || !total) {
        ITL_TRY(read_whole(l, &cells->offsets, "the cells' offsets",
                           cells->count + cells->leading_zero, &ends, error));
        ends += cells->leading_zero;
        total = (int64_t)itl_clamp(ends[cells->count - 1], 0, 0x1p40);
    }
    entries *e;
    ITL_NEW(e, 1, &l->arena, error);
    ITL_TRY(open_numbers(l, &cells->connectivity, "the cells' connectivity", total, &e->decoder,
                         error));
    for (int64_t i = 0, length; i < cells->count; i++) {
        if (ends)
            length = (int64_t)itl_clamp(ends[i] - (i ? ends[i - 1] : 0), 0, 0x1p40);
        else
            ITL_TRY(next_entry(e, total, &length, error));
        ITL_TRY(place_cell(l, e, length, types && types[i] == POLYHEDRON, error));
    }
    return ISITL_OK;
}

static isitl_status keep_grid(loading *l, isitl_error *error)
{
    itl_source *source = l->source;
    const itl_vtk_piece *piece = l->piece;
    for (int end = 0; end < 2; end++) {
        double corner[3];
        point_at(l, end * (piece->point_count - 1), corner);
        include_in_box(source, corner);
    }
    source->box_is_grid = true;
    for (int axis = 0; axis < 3; axis++) {
        const int halfway = source->on_cells && piece->counts[axis] > 1;
        source->counts[axis] = piece->counts[axis] - halfway;
        ITL_NEW(source->axes[axis], source->counts[axis], &source->arena, error);
        for (int64_t i = 0; i < source->counts[axis]; i++)
            source->axes[axis][i] =
                piece->origin[axis] +
                piece->direction[axis][axis] * (l->axes[axis][i] + l->axes[axis][i + halfway]) / 2;
    }
    source->count = source->on_cells ? piece->cell_count : piece->point_count;
    return ISITL_OK;
}

static isitl_status place_all_cells(loading *l, isitl_error *error)
{
    const itl_vtk_piece *piece = l->piece;
    if (piece->kind <= ITL_STRUCTURED)
        return place_regular(l, true, error);
    double *types = NULL;
    if (piece->lists_faces && piece->cell_types.encoding && piece->kind == ITL_UNSTRUCTURED)
        ITL_TRY(read_whole(l, &piece->cell_types, "the cells' types", piece->cell_count, &types,
                           error));
    for (int i = 0; i < 4; i++)
        ITL_TRY(piece->cells[i].count ? place_cells(l, &piece->cells[i], types, error) : ISITL_OK);
    return ISITL_OK;
}

/* Marks the points that belong only to marked cells. */
static isitl_status mark_by_cells(loading *l, isitl_error *error)
{
    const int64_t count = l->piece->point_count;
    ITL_NEW(l->uses, count, &l->arena, error);
    ITL_TRY(place_all_cells(l, error));
    uint8_t *marks = l->uses;
    for (int64_t i = 0; i < count; i++)
        marks[i] = (uint8_t)ITL_MAX(marks[i] - 1, l->marks[0] ? l->marks[0][i] : ITL_PRESENT);
    l->marks[0] = marks;
    l->uses = NULL;
    l->done = 0;
    return ISITL_OK;
}

static isitl_status load(itl_input *input, void *user, isitl_error *error)
{
    loading *l = user;
    const itl_source *source = l->source;
    const itl_vtk_piece *piece = l->piece;
    l->input = input;
    for (int32_t i = 0; !source->reader && i < piece->array_count; i++)
        ITL_TRY(read_array(l, &piece->arrays[i], -1, false, error));
    if (!source->reader)
        return piece->kind == ITL_IMAGE ? ISITL_OK : read_geometry(l, error);
    for (int32_t i = 0; i < piece->array_count; i++)
        ITL_TRY(read_marks(l, &piece->arrays[i], error));
    ITL_TRY(read_chosen(l, source->chosen[ITL_TEMPERATURE], ITL_TEMPERATURE, false, error));
    for (int32_t i = 0; i < source->metal_count; i++)
        ITL_TRY(read_chosen(l, source->metals[i], ITL_METAL, i > 0, error));
    ITL_TRY(read_geometry(l, error));
    if (stays_grid(l))
        return keep_grid(l, error);
    if (source->on_cells)
        return place_all_cells(l, error);
    ITL_TRY(l->marks[1] ? mark_by_cells(l, error) : ISITL_OK);
    return place_regular(l, false, error);
}

/* VTK numbers its lines and faces from 3 to 9, and their quadratic kin from 21 to 23. */
static isitl_status find_surface(itl_input *input, void *user, isitl_error *error)
{
    loading *l = user;
    itl_vtk_decoder decoder;
    l->input = input;
    ITL_TRY(open_numbers(l, &l->piece->cell_types, "the cells' types", l->piece->cell_count,
                         &decoder, error));
    for (int64_t done = 0; l->is_surface && done < decoder.count; done += ITL_VTK_BATCH) {
        double types[ITL_VTK_BATCH];
        const size_t some = ITL_MIN(decoder.count - done, ITL_VTK_BATCH);
        ITL_TRY(itl_vtk_decode(&decoder, some, types, error));
        for (size_t i = 0; i < some; i++)
            l->is_surface &= (types[i] >= 3 && types[i] <= 9) || (types[i] >= 21 && types[i] <= 23);
    }
    return ISITL_OK;
}

isitl_status itl_vtk_is_surface(const isitl_context *context, const itl_vtk_piece *piece,
                                bool *is_surface, isitl_error *error)
{
    const int64_t *counts = piece->counts;
    *is_surface =
        piece->kind <= ITL_STRUCTURED && (counts[0] == 1 || counts[1] == 1 || counts[2] == 1);
    if (piece->kind != ITL_UNSTRUCTURED || !piece->cell_types.encoding || !piece->cell_count)
        return ISITL_OK;
    loading l = {.piece = piece, .arena = itl_arena_on(context), .is_surface = true};
    const isitl_status status = itl_input_read(context, piece->path, find_surface, &l, error);
    *is_surface = l.is_surface;
    return itl_arena_end(&l.arena, status);
}

isitl_status itl_vtk_load_piece(itl_source *source, const itl_vtk_piece *piece, bool only,
                                isitl_error *error)
{
    loading l = {source, piece, only, .arena = itl_arena_on(source->arena.context),
                 .first = source->count};
    return itl_arena_end(&l.arena,
                         itl_input_read(source->arena.context, piece->path, load, &l, error));
}
