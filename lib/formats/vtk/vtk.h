/* VTK files. Either syntax is first read for where its arrays lie, and only those that are wanted
 * are then decoded. */
#ifndef ITL_FORMATS_VTK_VTK_H
#define ITL_FORMATS_VTK_VTK_H

#include "formats/files/input.h"
#include "formats/files/limits.h"
#include "runtime/core/numeric.h"

enum {
    ITL_VTK_MAX_FILES = 1 << 16, /* and pieces */
    ITL_VTK_BATCH = 3072         /* numbers that are decoded at once */
};

typedef enum {
    ITL_ABSENT,
    ITL_ASCII,
    ITL_RAW,
    ITL_BASE64
} itl_encoding;

typedef enum {
    ITL_UNCOMPRESSED,
    ITL_ZLIB,
    ITL_LZ4,
    ITL_LZMA
} itl_compressor;

/* Where some numbers lie in a file. */
typedef struct {
    itl_encoding encoding;
    char kind; /* 'i', 'u' or 'f' */
    int size;  /* of one, in bytes */
    bool appended;
    uint64_t offset;
} itl_vtk_numbers;

/* What holds for all the binary numbers of a file. */
typedef struct {
    bool big_endian;
    int header_size; /* of the counts before them; 0 for none */
    itl_compressor compressor;
} itl_vtk_syntax;

typedef struct {
    char label[ITL_LABEL];
    bool on_cells;
    int32_t components;
    itl_vtk_numbers numbers;
} itl_vtk_array;

/* With no offsets, each cell's points follow their own count. */
typedef struct {
    int64_t count, length; /* cells, and entries of the connectivity if that is known */
    bool leading_zero;     /* before the offsets of the cells' ends */
    itl_vtk_numbers connectivity, offsets;
} itl_vtk_cells;

typedef enum {
    ITL_NO_GEOMETRY, /* not yet known, or a file that only lists others */
    ITL_IMAGE,
    ITL_RECTILINEAR,
    ITL_STRUCTURED,
    ITL_UNSTRUCTURED,
    ITL_POLYDATA
} itl_vtk_kind;

typedef struct {
    const char *path;
    itl_vtk_kind kind;
    itl_vtk_syntax syntax;
    int64_t first[3], counts[3]; /* of a structured piece's points */
    double origin[3], spacing[3], direction[3][3];
    int64_t point_count, cell_count;
    itl_vtk_numbers coordinates[3], points, cell_types;
    bool lists_faces; /* a polyhedron's connectivity is that of its faces, as in legacy files */
    itl_vtk_cells cells[4]; /* polydata has vertices, lines, polygons and strips, in that order */
    itl_vtk_array *arrays;
    int32_t array_count;
    size_t array_capacity;
} itl_vtk_piece;

/* What a file and those that it names hold. */
typedef struct {
    itl_arena *arena;
    const char *path; /* of the file that is being read */
    itl_vtk_piece *pieces;
    const char **children; /* paths, of which each is read in its turn */
    size_t piece_count, piece_capacity, child_count, child_capacity;
} itl_vtk_index;

/* ---- vtk_files.c ---- */

/* Indexes the file at `index->path`, and every file that it names. */
isitl_status itl_vtk_index_files(itl_vtk_index *index, isitl_error *error);

/* ---- vtk_index.c ---- */

isitl_status itl_vtk_add_piece(itl_vtk_index *index, itl_vtk_kind kind, itl_vtk_syntax syntax,
                               itl_vtk_piece **piece, isitl_error *error);
isitl_status itl_vtk_add_array(itl_vtk_index *index, itl_vtk_piece *piece,
                               const itl_vtk_array *array, isitl_error *error);

/* Refuses a count that is negative, or is 2^31 or more. */
isitl_status itl_vtk_count(const char *what, double claimed, int64_t *count, isitl_error *error);

/* Sets the piece's numbers of points and cells from its extent, or its lists. */
isitl_status itl_vtk_count_elements(itl_vtk_piece *piece, isitl_error *error);

/* ---- vtk_legacy.c and vtk_xml.c: each is an itl_input_fn that adds to an index. ---- */

isitl_status itl_vtk_index_legacy(itl_input *input, void *index, isitl_error *error);
isitl_status itl_vtk_index_xml(itl_input *input, void *index, isitl_error *error);

/* ---- vtk_numbers.c ---- */

typedef struct {
    itl_input *input;
    itl_arena *arena;
    const char *name; /* for messages */
    itl_vtk_syntax syntax;
    itl_vtk_numbers numbers;
    int64_t count, done;
    unsigned char spare[3]; /* of base64 */
    int spare_count;
    uint64_t *block_sizes, block, block_count, block_size, last_size;
    unsigned char *packed, *unpacked;
    size_t unpacked_at, unpacked_end;
} itl_vtk_decoder;

/* Fails, having allocated little, unless the file can hold `count` numbers there. */
isitl_status itl_vtk_open(itl_vtk_decoder *decoder, int64_t count, isitl_error *error);

/* The next numbers, up to a batch of them. */
isitl_status itl_vtk_decode(itl_vtk_decoder *decoder, size_t count, double *values,
                            isitl_error *error);
void itl_vtk_close(itl_vtk_decoder *decoder);

#endif
