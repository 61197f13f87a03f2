/* Where the arrays of a legacy VTK file lie. */
#include "formats/text/number.h"
#include "formats/vtk/vtk.h"
#include "runtime/core/text.h"

#include <stdio.h>

enum {
    WORDS = 12
};

typedef struct {
    itl_input *input;
    itl_vtk_index *index;
    itl_vtk_piece *piece;
    bool binary, on_cells;
    int64_t tuples; /* of the arrays that follow, or -1 before any section of them */
    char line[1024];
    const char *words[WORDS]; /* empty beyond the last */
} parser;

/* Splits the next line that is not blank. */
static bool next_words(parser *p)
{
    const bool any =
        itl_input_skip_space(p->input) && itl_input_line(p->input, p->line, sizeof p->line);
    char *rest = NULL;
    for (int i = 0; i < WORDS; i++) {
        const char *word = any ? strtok_r(i ? NULL : p->line, " \t", &rest) : NULL;
        p->words[i] = word ? word : "";
    }
    return any;
}

static bool is(const parser *p, const char *keyword)
{
    return itl_same_letters(p->words[0], keyword);
}

static bool comes_next(const parser *p, const char *keyword)
{
    const uint64_t place = itl_input_tell(p->input);
    const bool found = itl_input_skip_space(p->input) && itl_input_ready(p->input, 32) &&
                       !strncasecmp(p->input->window + p->input->at, keyword, strlen(keyword));
    itl_input_seek(p->input, place);
    return found;
}

static double number(const parser *p, int word)
{
    double value;
    return itl_parse_double(p->words[word], strchr(p->words[word], 0), &value) ? value : NAN;
}

static isitl_status skip_text(parser *p, int64_t count, const char *name, isitl_error *error)
{
    itl_input *in = p->input;
    for (int64_t i = 0; i < count; i++) {
        if (!itl_input_skip_space(in))
            return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                            "%s is cut short at byte %llu, after %lld of its %lld numbers", name,
                            (unsigned long long)in->size, (long long)i, (long long)count);
        for (itl_input_ready(in, 400); (unsigned char)in->window[in->at] > ' ';)
            in->at++;
    }
    return ISITL_OK;
}

/* In binary, the top two bits of a string's length say how many bytes that has. */
static void skip_strings(parser *p, int64_t count)
{
    for (unsigned char byte; count > 0 && itl_input_ready(p->input, 1); count--) {
        if (!p->binary) {
            itl_input_line(p->input, (char[1]){0}, 1);
            continue;
        }
        itl_input_copy(p->input, &byte, 1);
        uint64_t length = byte & 63;
        for (int more = (8 >> (byte >> 6)) - 1; more > 0 && itl_input_copy(p->input, &byte, 1);
             more--)
            length = length << 8 | byte;
        itl_input_seek(p->input, itl_input_tell(p->input) + ITL_MIN(length, p->input->size));
    }
}

/* Notes where the next numbers lie, and moves past them. Bits and strings are only passed. */
static isitl_status take_numbers(parser *p, const char *type, double claimed, const char *name,
                                 itl_vtk_numbers *numbers, isitl_error *error)
{
    static const struct {
        const char *name;
        char kind;
        int size;
    } types[] = {{"float", 'f', 4},
                 {"double", 'f', 8},
                 {"int", 'i', 4},
                 {"unsigned_int", 'u', 4},
                 {"char", 'i', 1},
                 {"signed_char", 'i', 1},
                 {"unsigned_char", 'u', 1},
                 {"short", 'i', 2},
                 {"unsigned_short", 'u', 2},
                 {"long", 'i', 8},
                 {"unsigned_long", 'u', 8},
                 {"vtkIdType", 'i', 4},
                 {"vtktypeint32", 'i', 4},
                 {"vtktypeint64", 'i', 8},
                 {"vtktypeuint64", 'u', 8},
                 {"bit", 0, 0}};
    itl_input *in = p->input;
    if (!(claimed >= 0 && claimed < 0x1p40))
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "%s claims %.0f numbers", name, claimed);
    const int64_t count = (int64_t)claimed;
    size_t i = 0;
    while (i < ITL_LENGTH(types) && !itl_same_letters(types[i].name, type))
        i++;
    *numbers = (itl_vtk_numbers){0};
    if (i == ITL_LENGTH(types)) {
        if (!strcasestr(type, "string"))
            return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                            "%s has the unknown type '%s', near byte %llu", name, type,
                            (unsigned long long)itl_input_tell(in));
        skip_strings(p, count);
        return ISITL_OK;
    }
    if (types[i].size)
        *numbers = (itl_vtk_numbers){p->binary ? ITL_RAW : ITL_ASCII, types[i].kind, types[i].size,
                                     false, itl_input_tell(in)};
    if (!p->binary)
        return skip_text(p, count, name, error);
    const uint64_t end =
        itl_input_tell(in) + (types[i].size ? count * types[i].size : (count + 7) / 8);
    if (end > in->size)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "%s is cut short: it should end at byte %llu, and the file has %llu", name,
                        (unsigned long long)end, (unsigned long long)in->size);
    itl_input_seek(in, end);
    return ISITL_OK;
}

/* It ends at a blank line, though a component with no name also has one. */
static void skip_metadata(parser *p, int32_t components)
{
    if (!comes_next(p, "METADATA") || !next_words(p))
        return;
    for (int32_t names = 0;
         itl_input_line(p->input, p->line, sizeof p->line) && (*p->line || names > 0);)
        names = strcmp(p->line, "COMPONENT_NAMES") ? names - 1 : components;
}

/* `name` has spaces as %20. */
static isitl_status take_array(parser *p, const char *name, const char *type, double components,
                               double tuples, isitl_error *error)
{
    itl_vtk_array array = {.on_cells = p->on_cells,
                           .components = (int32_t)itl_clamp(components, 0, 1 << 20)};
    for (size_t length = 0; *name && length + 1 < sizeof array.label; length++) {
        const bool escaped = name[0] == '%' && name[1] && name[2];
        array.label[length] =
            (char)(escaped ? strtol((char[]){name[1], name[2], 0}, NULL, 16) : *name);
        name += escaped ? 3 : 1;
    }
    char kept[32];
    itl_text_copy(kept, sizeof kept, type);
    if (is(p, "SCALARS") && comes_next(p, "LOOKUP_TABLE"))
        next_words(p);
    ITL_TRY(take_numbers(p, kept, array.components * tuples, array.label, &array.numbers, error));
    skip_metadata(p, array.components);
    const bool listed = array.numbers.encoding && tuples == (double)p->tuples;
    return listed ? itl_vtk_add_array(p->index, p->piece, &array, error) : ISITL_OK;
}

static isitl_status take_field(parser *p, isitl_error *error)
{
    for (int32_t left = (int32_t)itl_clamp(number(p, 2), 0, 1e6); left > 0; left--) {
        if (!next_words(p))
            return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                            "it is cut short at byte %llu, with %d arrays still to come",
                            (unsigned long long)p->input->size, left);
        ITL_TRY(is(p, "NULL_ARRAY")
                    ? ISITL_OK
                    : take_array(p, p->words[0], p->words[3], number(p, 1), number(p, 2), error));
    }
    return ISITL_OK;
}

static isitl_status take_cells(parser *p, itl_vtk_cells *cells, isitl_error *error)
{
    const double length = number(p, 2);
    ITL_TRY(itl_vtk_count("cells", number(p, 1), &cells->count, error));
    cells->length = (int64_t)itl_clamp(length, 0, 0x1p40);
    if (!comes_next(p, "OFFSETS"))
        return take_numbers(p, "int", length, "the list of cells", &cells->connectivity, error);
    next_words(p);
    ITL_TRY(take_numbers(p, p->words[1], (double)cells->count, "the cells' offsets",
                         &cells->offsets, error));
    cells->leading_zero = cells->count > 0;
    cells->count -= cells->leading_zero;
    skip_metadata(p, 1);
    next_words(p);
    return take_numbers(p, p->words[1], length, "the cells' connectivity", &cells->connectivity,
                        error);
}

static isitl_status take_attribute(parser *p, isitl_error *error)
{
    static const struct {
        const char *keyword;
        int components;
    } fixed[] = {{"VECTORS", 3},    {"NORMALS", 3},      {"TENSORS", 9},   {"TENSORS6", 6},
                 {"GLOBAL_IDS", 1}, {"PEDIGREE_IDS", 1}, {"EDGE_FLAGS", 1}};
    const char *const *words = p->words, *colour = p->binary ? "unsigned_char" : "float";
    const double tuples = (double)p->tuples;
    for (size_t i = 0; i < ITL_LENGTH(fixed); i++)
        if (is(p, fixed[i].keyword))
            return take_array(p, words[1], words[2], fixed[i].components, tuples, error);
    if (is(p, "SCALARS"))
        return take_array(p, words[1], words[2], *words[3] ? number(p, 3) : 1, tuples, error);
    if (is(p, "COLOR_SCALARS") || is(p, "TEXTURE_COORDINATES"))
        return take_array(p, words[1], *words[3] ? words[3] : colour, number(p, 2), tuples, error);
    if (is(p, "LOOKUP_TABLE"))
        return take_numbers(p, colour, 4 * number(p, 2), "a table of colours",
                            &(itl_vtk_numbers){0}, error);
    if (is(p, "FIELD"))
        return take_field(p, error);
    return ITL_FAIL(
        error, ISITL_ERROR_FORMAT,
        "'%.40s', before byte %llu, is no keyword of VTK's: the file is damaged or cut short",
        words[0], (unsigned long long)itl_input_tell(p->input));
}

static isitl_status take_section(parser *p, isitl_error *error)
{
    static const char *const lists[] = {"VERTICES", "LINES", "POLYGONS", "TRIANGLE_STRIPS"};
    static const char *const axes[] = {"X_COORDINATES", "Y_COORDINATES", "Z_COORDINATES"};
    itl_vtk_piece *piece = p->piece;
    for (int i = 0; i < 4; i++)
        if (is(p, lists[i]) || (!i && is(p, "CELLS")))
            return take_cells(p, &piece->cells[i], error);
    for (int axis = 0; axis < 3; axis++)
        if (is(p, axes[axis]))
            return take_numbers(p, p->words[2], number(p, 1), axes[axis], &piece->coordinates[axis],
                                error);
    double *vector = is(p, "ORIGIN")                             ? piece->origin
                     : is(p, "SPACING") || is(p, "ASPECT_RATIO") ? piece->spacing
                                                                 : NULL;
    for (int i = 0; i < 9; i++) {
        if (vector && i < 3)
            vector[i] = number(p, 1 + i);
        if (is(p, "DIRECTION"))
            piece->direction[i / 3][i % 3] = number(p, 1 + i);
        if (i < 3 && is(p, "EXTENT"))
            piece->first[i] = (int64_t)itl_clamp(number(p, 1 + 2 * i), INT32_MIN, INT32_MAX);
        if (i < 3 && (is(p, "DIMENSIONS") || is(p, "EXTENT")))
            ITL_TRY(itl_vtk_count("points along an axis",
                                  is(p, "EXTENT") ? number(p, 2 + 2 * i) + 1 - number(p, 1 + 2 * i)
                                                  : number(p, 1 + i),
                                  &piece->counts[i], error));
    }
    if (vector || is(p, "DIRECTION") || is(p, "DIMENSIONS") || is(p, "EXTENT"))
        return ISITL_OK;
    if (is(p, "POINTS")) {
        ITL_TRY(itl_vtk_count("points", number(p, 1), &piece->point_count, error));
        return take_numbers(p, p->words[2], 3 * number(p, 1), "the list of points", &piece->points,
                            error);
    }
    if (is(p, "CELL_TYPES"))
        return take_numbers(p, "int", number(p, 1), "the cells' types", &piece->cell_types, error);
    if (!is(p, "POINT_DATA") && !is(p, "CELL_DATA"))
        return take_attribute(p, error);
    p->on_cells = is(p, "CELL_DATA");
    ITL_TRY(itl_vtk_count("values", number(p, 1), &p->tuples, error));
    ITL_TRY(itl_vtk_count_elements(piece, error));
    const int64_t expected = p->on_cells ? piece->cell_count : piece->point_count;
    return p->tuples == expected
               ? ISITL_OK
               : ITL_FAIL(error, ISITL_ERROR_FORMAT, "%s is for %lld, but there are %lld",
                          p->words[0], (long long)p->tuples, (long long)expected);
}

isitl_status itl_vtk_index_legacy(itl_input *input, void *index, isitl_error *error)
{
    static const char *const kinds[] = {"STRUCTURED_POINTS", "RECTILINEAR_GRID", "STRUCTURED_GRID",
                                        "UNSTRUCTURED_GRID", "POLYDATA"};
    parser p = {input, index, .tuples = -1};
    itl_input_line(input, p.line, sizeof p.line);
    itl_input_line(input, p.line, sizeof p.line); /* the title */
    next_words(&p);
    p.binary = is(&p, "BINARY");
    next_words(&p);
    size_t kind = 0;
    while (kind < ITL_LENGTH(kinds) && !itl_same_letters(p.words[1], kinds[kind]))
        kind++;
    if (!is(&p, "DATASET") || kind == ITL_LENGTH(kinds))
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "its fourth line should name a grid or polydata, but is '%.40s %.40s'",
                        p.words[0], p.words[1]);
    ITL_TRY(itl_vtk_add_piece(index, ITL_IMAGE + kind, (itl_vtk_syntax){.big_endian = true},
                              &p.piece, error));
    p.piece->lists_faces = true;
    for (; next_words(&p); skip_metadata(&p, 3))
        ITL_TRY(take_section(&p, error));
    return ISITL_OK;
}
