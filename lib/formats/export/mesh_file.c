#include "formats/export/mesh_file.h"

#include "formats/files/output.h"

static void put_vertices(isitl_output *output, const itl_mesh *m, const char *before)
{
    for (size_t i = 0; i < 3 * (size_t)m->vertex_count; i++) {
        itl_put_text(output, i % 3 ? "" : before);
        itl_put_number(output, m->vertices[i], 7, i % 3 == 2 ? '\n' : ' ');
    }
}

static void put_triangles(isitl_output *output, const itl_mesh *m, const char *before,
                          int32_t first)
{
    for (size_t i = 0; i < 3 * (size_t)m->triangle_count; i += 3)
        itl_put_format(output, "%s%d %d %d\n", before, first + m->triangles[i],
                       first + m->triangles[i + 1], first + m->triangles[i + 2]);
}

static void put_piece(isitl_output *output, const itl_mesh *m, const char *array)
{
    itl_put_format(output,
                   "<Piece NumberOfPoints='%d' NumberOfPolys='%d'>\n<PointData Scalars='%s'>\n"
                   "<DataArray type='Float32' Name='%s' format='ascii'>\n",
                   m->vertex_count, m->triangle_count, array, array);
    for (int32_t i = 0; i < m->vertex_count; i++)
        itl_put_number(output, m->value, 7, '\n');
    itl_put_text(output, "</DataArray>\n</PointData>\n<Points>\n"
                         "<DataArray type='Float32' NumberOfComponents='3' format='ascii'>\n");
    put_vertices(output, m, "");
    itl_put_text(output, "</DataArray>\n</Points>\n<Polys>\n"
                         "<DataArray type='Int32' Name='connectivity' format='ascii'>\n");
    put_triangles(output, m, "", 0);
    itl_put_text(output, "</DataArray>\n<DataArray type='Int32' Name='offsets' format='ascii'>\n");
    for (int32_t i = 1; i <= m->triangle_count; i++)
        itl_put_format(output, "%d\n", 3 * i);
    itl_put_text(output, "</DataArray>\n</Polys>\n</Piece>\n");
}

static void put_polydata(isitl_output *output, const itl_mesh *meshes, int32_t count,
                         const char *array)
{
    itl_put_text(output,
                 "<?xml version='1.0'?>\n<VTKFile type='PolyData' version='1.0'>\n<PolyData>\n");
    for (int32_t i = 0; i < count; i++)
        put_piece(output, &meshes[i], array);
    if (!count) /* VTK wants at least one piece */
        put_piece(output, &(itl_mesh){}, array);
    itl_put_text(output, "</PolyData>\n</VTKFile>\n");
}

static void put_objects(isitl_output *output, const itl_mesh *meshes, int32_t count)
{
    itl_put_text(output, "# in the pool's frame, in metres\n");
    for (int32_t i = 0, first = 1; i < count; first += meshes[i++].vertex_count) {
        itl_put_format(output, "o %s\n", meshes[i].name);
        put_vertices(output, &meshes[i], "v ");
        put_triangles(output, &meshes[i], "f ", first);
    }
}

isitl_status itl_mesh_save(const isitl_context *context, const char *path, const itl_mesh *meshes,
                           int32_t count, const char *array, isitl_error *error)
{
    const bool polydata = itl_path_ends_with(path, ".vtp");
    if (!polydata && !itl_path_ends_with(path, ".obj"))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "a mesh is saved as .vtp or .obj, not as %s",
                        path);
    isitl_output *output;
    ITL_TRY(isitl_output_create(context, path, ISITL_OUTPUT_MESH, &output, error));
    if (polydata)
        put_polydata(output, meshes, count, array);
    else
        put_objects(output, meshes, count);
    return itl_output_close(output, ISITL_OK, error);
}
