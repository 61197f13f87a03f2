/* Indexing a VTK file in either syntax, and the files that a parallel or multiblock one names. */
#include "formats/vtk/vtk.h"

#include <strings.h>

static isitl_status index_file(itl_input *input, void *index, isitl_error *error)
{
    itl_input_ready(input, 64);
    return (strncasecmp(input->window, "# vtk", 5) ? itl_vtk_index_xml
                                                   : itl_vtk_index_legacy)(input, index, error);
}

isitl_status itl_vtk_index_files(itl_vtk_index *index, isitl_error *error)
{
    const char *path = index->path;
    ITL_GROW(index->pieces, 0, index->piece_capacity, index->arena, error);
    ITL_TRY(itl_input_read(index->arena->context, path, index_file, index, error));
    for (size_t child = 0; child < index->child_count; child++) {
        if (index->child_count > ITL_VTK_MAX_FILES)
            return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                            "%s: it names more than %d files, or names itself", path,
                            ITL_VTK_MAX_FILES);
        index->path = index->children[child];
        ITL_TRY_IN(itl_input_read(index->arena->context, index->path, index_file, index, error),
                   error, "%s", path);
    }
    return ISITL_OK;
}
