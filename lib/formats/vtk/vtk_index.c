/* Adding to the index of a VTK file, for the parsers of both syntaxes. */
#include "formats/vtk/vtk.h"

isitl_status itl_vtk_add_piece(itl_vtk_index *index, itl_vtk_kind kind, itl_vtk_syntax syntax,
                               itl_vtk_piece **piece, isitl_error *error)
{
    if (index->piece_count == ITL_VTK_MAX_FILES)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "there are more than %d pieces",
                        ITL_VTK_MAX_FILES);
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
