/* Where the arrays of a VTK XML file lie, and which other files it names. The only file that sees
 * Expat. */
#include "formats/files/files.h"
#include "formats/text/number.h"
#include "formats/vtk/vtk.h"
#include "runtime/core/text.h"

#include <expat.h>

typedef struct {
    itl_vtk_index *index;
    XML_Parser xml;
    isitl_status status;
    isitl_error *error;
    itl_vtk_syntax syntax;
    itl_vtk_piece whole;  /* what the pieces share */
    itl_vtk_piece *piece; /* the one that is open, or NULL */
    char parent[24];      /* of the arrays that follow */
    int depth, arrays_seen;
    itl_encoding appended;
    uint64_t appended_at;
} parser;

static const char *attribute(const char **attributes, const char *name, const char *otherwise)
{
    for (; *attributes; attributes += 2)
        if (!strcmp(*attributes, name))
            return attributes[1];
    return otherwise;
}

/* Leaves the values as they are if there is no such attribute. What is not a number is NaN. */
static void numbers_of(const char **attributes, const char *name, int count, double *values)
{
    const char *text = attribute(attributes, name, NULL);
    for (int i = 0; text && i < count; i++) {
        text += strspn(text, " \t\r\n");
        const char *end = itl_parse_double(text, strchr(text, 0), &values[i]);
        values[i] = end ? values[i] : NAN;
        text = end ? end : text;
    }
}

static isitl_status count_of(const char **attributes, const char *name, int64_t *count,
                             isitl_error *error)
{
    double value = 0;
    numbers_of(attributes, name, 1, &value);
    return itl_vtk_count(name + strlen("NumberOf"), value, count, error);
}

static uint64_t after_tag(const parser *p)
{
    return XML_GetCurrentByteIndex(p->xml) + XML_GetCurrentByteCount(p->xml);
}

static isitl_status start_file(parser *p, const char *name, const char **attributes)
{
    static const char *const compressors[] = {"", "vtkZLibDataCompressor", "vtkLZ4DataCompressor",
                                              "vtkLZMADataCompressor"};
    static const char *const kinds[] = {"ImageData", "RectilinearGrid", "StructuredGrid",
                                        "UnstructuredGrid", "PolyData"};
    const char *compressor = attribute(attributes, "compressor", ""),
               *type = attribute(attributes, "type", "");
    if (strcmp(name, "VTKFile") != 0)
        return ITL_FAIL(p->error, ISITL_ERROR_FORMAT, "this is XML, but not VTK's");
    p->syntax =
        (itl_vtk_syntax){!strcmp(attribute(attributes, "byte_order", ""), "BigEndian"),
                         strcmp(attribute(attributes, "header_type", ""), "UInt64") ? 4 : 8};
    while (p->syntax.compressor <= ITL_LZMA &&
           strcmp(compressor, compressors[p->syntax.compressor]) != 0)
        p->syntax.compressor++;
    if (p->syntax.compressor > ITL_LZMA)
        return ITL_FAIL(p->error, ISITL_ERROR_UNSUPPORTED,
                        "its compressor, %.60s, is not zlib, LZ4 or LZMA", compressor);
    for (size_t i = 0; i < ITL_LENGTH(kinds); i++)
        p->whole.kind = strcmp(type + (*type == 'P' && type[1] < 'a'), kinds[i]) ? p->whole.kind
                                                                                 : ITL_IMAGE + i;
    if (p->whole.kind || strstr(type, "MultiBlock") || strstr(type, "Partitioned"))
        return ISITL_OK;
    return ITL_FAIL(p->error, ISITL_ERROR_UNSUPPORTED,
                    "VTK's %.60s is not read: save one time step as a grid, polydata or multiblock",
                    type);
}

static isitl_status add_child(parser *p, const char *name)
{
    itl_vtk_index *index = p->index;
    char path[PATH_MAX], *copy;
    ITL_TRY(itl_path_beside(index->path, name, path, p->error));
    ITL_NEW(copy, strlen(path) + 1, index->arena, p->error);
    ITL_GROW(index->children, index->child_count, index->child_capacity, index->arena, p->error);
    index->children[index->child_count++] = memcpy(copy, path, strlen(path) + 1);
    return ISITL_OK;
}

static isitl_status start_piece(parser *p, const char **attributes)
{
    static const char *const lists[] = {"NumberOfVerts", "NumberOfLines", "NumberOfPolys",
                                        "NumberOfStrips"};
    ITL_TRY(itl_vtk_add_piece(p->index, p->whole.kind, p->syntax, &p->piece, p->error));
    itl_vtk_piece *piece = p->piece;
    memcpy(piece->origin, p->whole.origin, sizeof piece->origin);
    memcpy(piece->spacing, p->whole.spacing, sizeof piece->spacing);
    memcpy(piece->direction, p->whole.direction, sizeof piece->direction);
    double extent[3][2] = {{0, -1}, {0, -1}, {0, -1}};
    numbers_of(attributes, "Extent", 6, extent[0]);
    for (int axis = 0; axis < 3; axis++) {
        piece->first[axis] = (int64_t)itl_clamp(extent[axis][0], INT32_MIN, INT32_MAX);
        ITL_TRY(itl_vtk_count("points along an axis", extent[axis][1] - extent[axis][0] + 1,
                              &piece->counts[axis], p->error));
    }
    for (int i = 0; i < (piece->kind == ITL_POLYDATA ? 4 : 1); i++)
        ITL_TRY(count_of(attributes, piece->kind == ITL_POLYDATA ? lists[i] : "NumberOfCells",
                         &piece->cells[i].count, p->error));
    return count_of(attributes, "NumberOfPoints", &piece->point_count, p->error);
}

/* Where an array under the present parent belongs, or NULL. */
static itl_vtk_numbers *geometry_slot(parser *p, const char *name)
{
    static const char *const lists[] = {"Verts", "Lines", "Polys", "Strips", "Cells"};
    if (!strcmp(p->parent, "Points"))
        return &p->piece->points;
    if (!strcmp(p->parent, "Cells") && !strcmp(name, "types"))
        return &p->piece->cell_types;
    if (!strcmp(p->parent, "Coordinates") && p->arrays_seen < 3)
        return &p->piece->coordinates[p->arrays_seen++];
    for (size_t i = 0; i < ITL_LENGTH(lists); i++) {
        itl_vtk_cells *cells = &p->piece->cells[i % 4];
        if (!strcmp(p->parent, lists[i]))
            return !strcmp(name, "connectivity") ? &cells->connectivity
                   : !strcmp(name, "offsets")    ? &cells->offsets
                                                 : NULL;
    }
    return NULL;
}

static isitl_status start_array(parser *p, const char **attributes)
{
    const char *type = attribute(attributes, "type", "String"),
               *format = attribute(attributes, "format", "");
    const long bits = strtol(type + strcspn(type, "123456789"), NULL, 10);
    const int kind = !strncmp(type, "Float", 5) && bits >= 32 ? 'f'
                     : !strncmp(type, "Int", 3)               ? 'i'
                     : !strncmp(type, "UInt", 4)              ? 'u'
                                                              : 0;
    if (!kind || (bits != 8 && bits != 16 && bits != 32 && bits != 64))
        return ISITL_OK; /* strings and bits */
    double components = 1, offset = 0;
    numbers_of(attributes, "NumberOfComponents", 1, &components);
    numbers_of(attributes, "offset", 1, &offset);
    const bool appended = !strcmp(format, "appended");
    itl_vtk_array array = {
        .on_cells = !strcmp(p->parent, "CellData"),
        .components = (int32_t)itl_clamp(components, 0, 1 << 20),
        .numbers = {strcmp(format, "ascii") ? ITL_BASE64 : ITL_ASCII, (char)kind, (int)bits / 8,
                    appended, appended ? (uint64_t)itl_clamp(offset, 0, 0x1p60) : after_tag(p)}};
    itl_text_copy(array.label, sizeof array.label, attribute(attributes, "Name", ""));
    itl_vtk_numbers *slot = geometry_slot(p, array.label);
    if (slot)
        *slot = array.numbers;
    else if (array.on_cells || !strcmp(p->parent, "PointData"))
        return itl_vtk_add_array(p->index, p->piece, &array, p->error);
    return ISITL_OK;
}

static isitl_status start_element(parser *p, const char *name, const char **attributes)
{
    const char *child = attribute(attributes, "Source", attribute(attributes, "file", NULL));
    if (p->depth == 1)
        return start_file(p, name, attributes);
    if (child && (!strcmp(name, "Piece") || !strcmp(name, "DataSet")))
        return add_child(p, child);
    if (!strcmp(name, "Piece") && p->whole.kind)
        return start_piece(p, attributes);
    if (!strcmp(name, "DataArray"))
        return p->piece && p->depth == 5 ? start_array(p, attributes) : ISITL_OK;
    if (!strcmp(name, "AppendedData")) {
        p->appended = strcmp(attribute(attributes, "encoding", ""), "raw") ? ITL_BASE64 : ITL_RAW;
        p->appended_at = after_tag(p);
    } else if (p->depth == 2) {
        numbers_of(attributes, "Origin", 3, p->whole.origin);
        numbers_of(attributes, "Spacing", 3, p->whole.spacing);
        numbers_of(attributes, "Direction", 9, p->whole.direction[0]);
    } else if (p->depth == 4) {
        itl_text_copy(p->parent, sizeof p->parent, name);
        p->arrays_seen = 0;
    }
    return ISITL_OK;
}

/* What is appended is not XML, so parsing ends there. */
static void on_start(void *user, const char *name, const char **attributes)
{
    parser *p = user;
    p->depth++;
    if (!p->status && !p->appended)
        p->status = start_element(p, name, attributes);
    if (p->status || p->appended)
        XML_StopParser(p->xml, XML_FALSE);
}

static void on_end(void *user, const char *name)
{
    parser *p = user;
    p->depth--;
    p->piece = strcmp(name, "Piece") ? p->piece : NULL;
}

static void locate_appended(const parser *p, itl_vtk_numbers *numbers)
{
    if (numbers->appended) {
        numbers->encoding = p->appended;
        numbers->offset += p->appended_at;
    }
}

static isitl_status parse(parser *p, itl_input *input)
{
    const size_t first = p->index->piece_count;
    enum XML_Status outcome = XML_STATUS_OK;
    for (size_t ready = 1; ready && outcome == XML_STATUS_OK; input->at += ready) {
        ready = itl_input_ready(input, 1);
        outcome = XML_Parse(p->xml, input->window + input->at, (int)ready, !ready);
    }
    ITL_TRY(p->status);
    if (outcome != XML_STATUS_OK && !p->appended)
        return ITL_FAIL(p->error, ISITL_ERROR_FORMAT,
                        "the XML is cut short or damaged at line %lu: %s",
                        (unsigned long)XML_GetCurrentLineNumber(p->xml),
                        XML_ErrorString(XML_GetErrorCode(p->xml)));
    itl_input_seek(input, p->appended_at);
    itl_input_skip_space(input);
    p->appended_at = itl_input_tell(input) + 1; /* past an underscore */
    for (itl_vtk_piece *piece = p->index->pieces + first;
         piece < p->index->pieces + p->index->piece_count; piece++) {
        locate_appended(p, &piece->points);
        locate_appended(p, &piece->cell_types);
        for (int i = 0; i < 4; i++) {
            locate_appended(p, &piece->cells[i].connectivity);
            locate_appended(p, &piece->cells[i].offsets);
        }
        for (int axis = 0; axis < 3; axis++)
            locate_appended(p, &piece->coordinates[axis]);
        for (int32_t i = 0; i < piece->array_count; i++)
            locate_appended(p, &piece->arrays[i].numbers);
    }
    return ISITL_OK;
}

isitl_status itl_vtk_index_xml(itl_input *input, void *index, isitl_error *error)
{
    parser p = {index, XML_ParserCreate(NULL), .error = error,
                .whole = {.spacing = {1, 1, 1}, .direction = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}};
    if (!p.xml)
        return ITL_OUT_OF_MEMORY(error);
    XML_SetUserData(p.xml, &p);
    XML_SetElementHandler(p.xml, on_start, on_end);
    const isitl_status status = parse(&p, input);
    XML_ParserFree(p.xml);
    return status;
}
