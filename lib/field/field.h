/* A field's contents, and a view of a grid with rising axes. */
#ifndef ITL_FIELD_FIELD_H
#define ITL_FIELD_FIELD_H

#include "formats/files/limits.h"
#include "runtime/core/arena.h"
#include "runtime/model/images.h"

#include <isitl/field.h>

enum {
    ITL_PLANE_LAYERS = 4 /* copies of a single plane, which make it a volume */
};

typedef struct {
    const char *data; /* NULL if absent */
    isitl_scalar type;
    ptrdiff_t strides[3];
} itl_array;

static inline double itl_array_at(const itl_array *array, ptrdiff_t i, ptrdiff_t j, ptrdiff_t k)
{
    return itl_scalar_read(array->type, array->data + i * array->strides[0] +
                                            j * array->strides[1] + k * array->strides[2]);
}

typedef struct {
    int32_t counts[3];
    double *axes[3];
    bool cell_centred;
    itl_array temperature, metal;
} itl_grid;

/* Where pool coordinates lie in the host's. They have their origin under the beam at the substrate
 * surface, x along the scan and z up. */
typedef struct {
    double beam[2], heading, surface;
    bool has_beam, has_surface, has_heading;
    bool surface_is_top; /* it was not given, but is the top of a file's cells */
    bool has_no_bottom;  /* a single plane is being surveyed */
} itl_placement;

/* What one rank owns of a field. */
typedef struct {
    double low[3], high[3];
    isitl_reduce_fn reduce; /* NULL for a whole field */
    void *user;
} itl_share_box;

/* What a file says of its values, beyond where they lie. It is all zero for a host's own. */
typedef struct {
    bool is_read;
    bool is_plane; /* the values are the top plane's alone, repeated downward */
    bool has_box;  /* scattered values are at the centres of cells that fill `box` */
    double box[2][3];
    const char *gaps; /* in words, what the file means by gas at the bottom; or NULL */
    double known[2];  /* temperatures outside this range are only bounds; 0 for no limit */
} itl_provenance;

struct isitl_field {
    itl_arena arena;
    itl_grid grid;    /* for points: their count and values, with no axes */
    bool reversed[3]; /* the host's axis falls */
    itl_array positions[3];
    isitl_point_kind point_kind;
    double particle_spacing;
    itl_placement placement;
    bool points_down; /* the vertical axis of the file that it came from */
    itl_share_box share;
    itl_provenance file;
    itl_alloy alloy;
    bool alloy_is_read;
    char name[256];
};

static inline bool itl_field_is_grid(const isitl_field *field)
{
    return field->grid.axes[0] != NULL;
}

static inline size_t itl_grid_size(const int32_t counts[3])
{
    return (size_t)counts[0] * counts[1] * counts[2];
}

static inline size_t itl_grid_index(const int32_t counts[3], int32_t i, int32_t j, int32_t k)
{
    return ((size_t)k * counts[1] + j) * counts[0] + i;
}

/* The field's solidus. Without one, a guess from its range of temperatures, which is good enough
 * only for finding the pool. */
static inline double itl_likely_solidus(const isitl_field *field, double coldest, double peak)
{
    const double solidus = field->alloy.solidus;
    return solidus > coldest && solidus < peak ? solidus
                                               : coldest + fmin(0.5 * (peak - coldest), 1400);
}

static inline bool itl_is_gas(const itl_grid *grid, ptrdiff_t i, ptrdiff_t j, ptrdiff_t k)
{
    return grid->metal.data && itl_array_at(&grid->metal, i, j, k) < 0.5;
}

static inline bool itl_field_owns(const isitl_field *field, const double point[3])
{
    bool inside = true;
    for (int axis = 0; field->share.reduce && axis < 3; axis++)
        inside &= point[axis] >= field->share.low[axis] && point[axis] < field->share.high[axis];
    return inside;
}

/* Fails for a field that is a single plane. */
isitl_status itl_require_volume(const isitl_field *field, isitl_error *error);

/* Also fails for one rank's part of a field, for calls that are not collective. */
isitl_status itl_require_whole(const isitl_field *field, isitl_error *error);

/* The position of a node, or of point `i`. */
static inline void itl_field_position(const isitl_field *field, int32_t i, int32_t j, int32_t k,
                                      double at[3])
{
    const int32_t index[3] = {i, j, k};
    for (int axis = 0; axis < 3; axis++)
        at[axis] = itl_field_is_grid(field) ? field->grid.axes[axis][index[axis]]
                                            : itl_array_at(&field->positions[axis], i, 0, 0);
}

/* A dense array of floats on a grid of these counts. */
itl_array itl_dense_array(const float *values, const int32_t counts[3]);

/* Copies an array into dense floats, [z][y][x]. */
void itl_array_copy(const itl_array *array, const int32_t counts[3], float *dense);

isitl_status itl_alloy_set(itl_alloy *alloy, const char *name, double solidus, double liquidus,
                           isitl_error *error);

/* For a solidus that is given in place of the field's own. One that differs gets a note, and one
 * that is the field's own in Celsius is refused. */
isitl_status itl_alloy_override(const isitl_field *field, double solidus, isitl_error *error);

/* Refuses levels that do not rise, or that no metal has. */
isitl_status itl_levels_check(const double *levels, int32_t count, isitl_error *error);

#endif
