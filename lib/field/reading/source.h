/* A source: the numbers read from a field's file, before they become an isitl_field. The reader of
 * each format lists the file's arrays, calls itl_source_choose to pick the temperature and the
 * metal fraction, and then fills in a grid or a point cloud. */
#ifndef ITL_FIELD_READING_SOURCE_H
#define ITL_FIELD_READING_SOURCE_H

#include "field/field.h"
#include "formats/files/detection.h"
#include "formats/files/input.h"
#include "runtime/settings/units.h"

#include <isitl/reader.h>

#include <float.h>
#include <stdatomic.h>

/* The temperature of a point at which the file says that there is nothing. */
#define ITL_ABSENT_VALUE (-FLT_MAX)

enum {
    ITL_MAX_METALS = 8,
    ITL_TEMPERATURE = 3, /* a source's columns, after x, y and z */
    ITL_METAL,
    ITL_SOURCE_COLUMNS
};

struct isitl_reader {
    itl_arena arena;
    char options[ISITL_BEAM + 1][ITL_LABEL]; /* empty for the default */
    atomic_int *assumed;                     /* a bit for each kind of unit */
};

typedef struct {
    char label[ITL_LABEL]; /* as the file has it */
    char name[ITL_LABEL], unit[24];
    bool on_cells;
    int32_t components;
    double range[2];
} itl_listed;

/* It is also the handle of a file's contents. */
typedef struct isitl_contents {
    itl_arena arena;
    const isitl_reader *reader; /* NULL to find every array's range and keep no values */
    const char *format;
    int64_t point_count, cell_count;
    itl_listed *arrays;
    int32_t array_count;
    size_t array_capacity;
    int32_t
        chosen[ITL_SOURCE_COLUMNS]; /* among the arrays, or -1; only text has any for x, y and z */
    int32_t metals[ITL_MAX_METALS], metal_count; /* the arrays whose sum is the metal fraction */
    bool metal_is_regions; /* that column holds the regions of a predicted pool instead */
    const char *gaps;      /* as in itl_provenance */
    char length_units[3][24];
    bool points_down[3];

    /* A grid has axes, and values [z][y][x]. A cloud has x, y and z less `origin`. */
    int64_t counts[3];
    double *axes[3], origin[3];
    float *columns[ITL_SOURCE_COLUMNS];
    size_t count, capacity;
    bool on_cells, has_box;
    double box[2][3];    /* around the corners of the cells that are present */
    bool box_is_grid;    /* it is around the absent ones too */
    bool pieces_overlap; /* or may do so */
} itl_source;

/* ---- reader.c ---- */

/* The two halves of isitl_reader_field, between which the caller may say what it knows. */
isitl_status itl_reader_read(const isitl_reader *reader, const char *path, isitl_field **field,
                             isitl_error *error);
isitl_status itl_reader_place(const isitl_reader *reader, isitl_field *field, isitl_error *error);

/* ---- source.c ---- */

/* Adds an array, unless it is there already, and gives its number. */
isitl_status itl_source_list(itl_source *source, const char *label, bool on_cells,
                             int32_t components, int32_t *number, isitl_error *error);

/* Whether programs call the coordinate along an axis so. */
bool itl_names_axis(const char *name, int axis);

/* Chooses the temperature and the metal fraction, unless the source is only being listed. */
isitl_status itl_source_choose(itl_source *source, isitl_error *error);

/* Makes room for `total` values in each column that is needed, from `first` on. */
isitl_status itl_source_reserve(itl_source *source, int first, size_t total, isitl_error *error);

static inline void itl_range_include(double range[2], double value)
{
    range[0] = value < range[0] ? value : range[0];
    range[1] = value > range[1] ? value : range[1];
}

/* ---- source_field.c: the field borrows the source's values. ---- */

isitl_status itl_source_to_field(itl_source *source, isitl_field *field, isitl_error *error);

/* ---- source_units.c ---- */

/* The unit of a `kind` that the file states, or else the reader's, or else SI. */
isitl_status itl_source_unit(const itl_source *source, isitl_reader_option kind, const char *stated,
                             const itl_unit **unit, isitl_error *error);

/* Also gives the file's vertical axis. */
bool itl_source_points_down(const itl_source *source, int *vertical);

/* For each of the field's axes, the file's, and what its coordinates are multiplied by. */
typedef struct {
    int axes[3];
    double scales[3];
    bool assumed;
} itl_conversion;

isitl_status itl_source_conversion(const itl_source *source, itl_conversion *conversion,
                                   isitl_error *error);

/* Refuses a field that is too large to be in metres, and names the likely unit. */
isitl_status itl_check_assumed_metres(const isitl_field *field, double cell, isitl_error *error);

/* ---- absent.c ---- */

/* The kinds of array with which VTK, ParaView and VisIt mark what is not data. */
typedef enum {
    ITL_NO_MARKING,
    ITL_GHOST_BITS,
    ITL_GHOST_LEVELS,
    ITL_VALID_MASK
} itl_marking;

typedef enum {
    ITL_PRESENT,
    ITL_HIDDEN,  /* there is nothing there */
    ITL_REPEATED /* another piece has the value */
} itl_presence;

itl_marking itl_marking_of(const char *label);
itl_presence itl_presence_of(itl_marking marking, double value, bool on_cells);

/* Drops the absent values that lie outside the rest, and makes gas of the others. */
isitl_status itl_source_drop_absent(itl_source *source, isitl_error *error);

/* Turns a column of regions into a metal fraction, and fills in the temperatures that they bound.
 * Sets `known` as in itl_provenance. */
void itl_source_use_regions(itl_source *source, double known[2]);

/* ---- lattice.c: makes a cloud a grid, if its points are all the nodes of one. ---- */

isitl_status itl_source_find_grid(itl_source *source, isitl_error *error);

/* ---- The formats. ---- */

isitl_status itl_read_text_field(itl_input *input, void *source, isitl_error *error);
isitl_status itl_read_vtk(itl_source *source, const char *path, isitl_error *error);

/* `field`, unless NULL, receives the file's placement and alloy. */
isitl_status itl_read_hdf5_field(itl_source *source, const char *path, isitl_field *field,
                                 isitl_error *error);

#endif
