/* A VTK file and all those that it names, as one source. */
#include "field/vtk/vtk.h"

enum {
    MAX_FILES = 1 << 16
};

isitl_status itl_vtk_add_piece(itl_vtk_index *index, itl_vtk_kind kind, itl_vtk_syntax syntax,
                               itl_vtk_piece **piece, isitl_error *error)
{
    if (index->piece_count == MAX_FILES)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "there are more than %d pieces", MAX_FILES);
    ITL_GROW(index->pieces, index->piece_count, index->piece_capacity, index->arena, error);
    *piece = &index->pieces[index->piece_count++];
    **piece = (itl_vtk_piece){index->path, kind, syntax, .spacing = {1, 1, 1},
                              .direction = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    return ISITL_OK;
}

isitl_status itl_vtk_add_array(itl_vtk_index *index, itl_vtk_piece *piece,
                               const itl_vtk_array *array, isitl_error *error)
{
    if (piece->array_count == ITL_MAX_ARRAYS || array->components < 1)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "%s has no components, or comes after %d other arrays", array->label,
                        ITL_MAX_ARRAYS);
    ITL_GROW(piece->arrays, piece->array_count, piece->array_capacity, index->arena, error);
    piece->arrays[piece->array_count++] = *array;
    return ISITL_OK;
}

isitl_status itl_vtk_count(const char *what, double claimed, int64_t *count, isitl_error *error)
{
    if (!(claimed >= 0 && claimed < (double)ITL_MAX_VALUES))
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "it claims %.0f %s, and the limit is 2^31",
                        claimed, what);
    *count = (int64_t)claimed;
    return ISITL_OK;
}

static isitl_status index_file(itl_input *input, void *index, isitl_error *error)
{
    itl_input_ready(input, 64);
    return (strncasecmp(input->window, "# vtk", 5) ? itl_vtk_index_xml
                                                   : itl_vtk_index_legacy)(input, index, error);
}

isitl_status itl_vtk_count_elements(itl_vtk_piece *piece, isitl_error *error)
{
    double points = 1, cells = 1;
    for (int axis = 0; axis < 3; axis++) {
        points *= (double)piece->counts[axis];
        cells *= fmax((double)piece->counts[axis] - 1, 1);
    }
    if (piece->kind <= ITL_STRUCTURED)
        ITL_TRY(itl_vtk_count("points", points, &piece->point_count, error));
    else
        cells = (double)(piece->cells[0].count + piece->cells[1].count + piece->cells[2].count +
                         piece->cells[3].count);
    return itl_vtk_count("cells", piece->point_count ? cells : 0, &piece->cell_count, error);
}

/* Surfaces beside a volume are its boundary patches, which repeat it. A listing passes over only
 * those that are polydata. */
static isitl_status keep_volumes(const itl_source *source, itl_vtk_index *index, isitl_error *error)
{
    bool *surfaces, volumes = false;
    size_t kept = 0;
    ITL_NEW(surfaces, index->piece_count + 1, index->arena, error);
    for (size_t i = 0; i < index->piece_count; i++) {
        const itl_vtk_piece *piece = &index->pieces[i];
        surfaces[i] = piece->kind == ITL_POLYDATA;
        if (source->reader && index->piece_count > 1 && !surfaces[i] && piece->point_count)
            ITL_TRY(itl_vtk_is_surface(index->arena->context, piece, &surfaces[i], error));
        volumes |= !surfaces[i] && piece->point_count;
    }
    for (size_t i = 0; i < index->piece_count; i++)
        if (index->pieces[i].point_count && !(volumes && surfaces[i]))
            index->pieces[kept++] = index->pieces[i];
    index->piece_count = kept;
    return ISITL_OK;
}

static isitl_status list_pieces(itl_source *source, itl_vtk_index *index, isitl_error *error)
{
    for (size_t i = 0; i < index->piece_count; i++)
        ITL_TRY(itl_vtk_count_elements(&index->pieces[i], error));
    ITL_TRY(keep_volumes(source, index, error));
    source->pieces_overlap = index->piece_count > 1;
    for (const itl_vtk_piece *piece = index->pieces; piece < index->pieces + index->piece_count;
         piece++) {
        ITL_TRY(itl_vtk_count("points", (double)(source->point_count + piece->point_count),
                              &source->point_count, error));
        ITL_TRY(itl_vtk_count("cells", (double)(source->cell_count + piece->cell_count),
                              &source->cell_count, error));
        for (int32_t i = 0, number; i < piece->array_count; i++)
            ITL_TRY(itl_source_list(source, piece->arrays[i].label, piece->arrays[i].on_cells,
                                    piece->arrays[i].components, &number, error));
    }
    return itl_source_choose(source, error);
}

static isitl_status read_all(itl_source *source, itl_vtk_index *index, isitl_error *error)
{
    const char *path = index->path;
    ITL_GROW(index->pieces, 0, index->piece_capacity, index->arena, error);
    ITL_TRY(itl_input_read(index->arena->context, path, index_file, index, error));
    for (size_t child = 0; child < index->child_count; child++) {
        if (index->child_count > MAX_FILES)
            return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                            "%s: it names more than %d files, or names itself", path, MAX_FILES);
        index->path = index->children[child];
        ITL_TRY_IN(itl_input_read(index->arena->context, index->path, index_file, index, error),
                   error, "%s", path);
    }
    ITL_TRY_IN(list_pieces(source, index, error), error, "%s", path);
    for (size_t i = 0; i < index->piece_count; i++)
        ITL_TRY(itl_vtk_load_piece(source, &index->pieces[i], index->piece_count == 1, error));
    return ISITL_OK;
}

isitl_status itl_read_vtk(itl_source *source, const char *path, isitl_error *error)
{
    itl_arena arena = itl_arena_on(source->arena.context);
    source->format = "VTK";
    return itl_arena_end(&arena, read_all(source, &(itl_vtk_index){&arena, path}, error));
}
