/* One piece of a VTK file: its values, and where its points or the centres of its cells lie. */
#ifndef ITL_FIELD_FILES_VTK_PIECE_H
#define ITL_FIELD_FILES_VTK_PIECE_H

#include "field/reading/source.h"
#include "formats/vtk/vtk.h"

/* Whether the piece is made of lines and faces, as a boundary patch is. */
isitl_status itl_vtk_is_surface(const isitl_context *context, const itl_vtk_piece *piece,
                                bool *is_surface, isitl_error *error);

/* Adds the piece's chosen values and their places to the source, or with no reader its ranges.
 * The `only` piece may stay a grid. */
isitl_status itl_vtk_load_piece(itl_source *source, const itl_vtk_piece *piece, bool only,
                                isitl_error *error);

#endif
