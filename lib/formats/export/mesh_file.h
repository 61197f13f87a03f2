/* Triangle meshes, as Wavefront objects (.obj) or as VTK's polydata (.vtp). */
#ifndef ITL_FORMATS_EXPORT_MESH_FILE_H
#define ITL_FORMATS_EXPORT_MESH_FILE_H

#include "formats/text/number.h"

#include <isitl/context.h>

typedef struct {
    char name[ITL_NUMBER_TEXT + 2]; /* of its Wavefront object */
    double value;                   /* which polydata gives to each of its vertices */
    double *vertices;               /* [vertex_count][3] */
    int32_t *triangles;             /* [triangle_count][3] */
    int32_t vertex_count, triangle_count;
} itl_mesh;

/* The path's ending chooses the format. `array` names the meshes' values in polydata. */
isitl_status itl_mesh_save(const isitl_context *context, const char *path, const itl_mesh *meshes,
                           int32_t count, const char *array, isitl_error *error);

#endif
