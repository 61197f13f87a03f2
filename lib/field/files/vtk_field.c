/* A VTK file and all those that it names, as one source. */
#include "field/files/vtk_piece.h"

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
    ITL_TRY(itl_vtk_index_files(index, error));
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
