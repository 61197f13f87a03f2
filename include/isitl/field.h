/* A field: one snapshot of a simulation, on a grid or at points, in host coordinates with z up.
 *
 * Values and point positions are borrowed: they must stay valid and unchanged while a call that
 * takes the field runs. A host may keep one field and point it at new data for each snapshot.
 * Strides are in bytes and may be negative.
 */
#ifndef ISITL_FIELD_H
#define ISITL_FIELD_H

#include <isitl/context.h>

ISITL_BEGIN_DECLS

typedef struct isitl_field isitl_field;

typedef enum isitl_centring {
    ISITL_NODES = 0, /* the data ends at the outermost coordinates */
    ISITL_CELLS = 1  /* the coordinates are cell centres, and the data ends half a cell beyond */
} isitl_centring;

typedef enum isitl_point_kind {
    ISITL_SAMPLES = 0,    /* samples of a field that fills their bounding box, as a mesh's nodes */
    ISITL_PARTICLES = 1,  /* material points: where there are none, there is gas */
    ISITL_ISOSURFACES = 2 /* each lies on one of the imager's levels; for the paper recipe only */
} isitl_point_kind;

/* The order of the three sizes of an isotherm. Width is at the substrate surface and depth is below
 * it, as in a cross-section. */
typedef enum isitl_dimension {
    ISITL_LENGTH = 0,
    ISITL_WIDTH = 1,
    ISITL_DEPTH = 2,
    ISITL_KEYHOLE = 3 /* only where four sizes are asked for */
} isitl_dimension;

ISITL_API isitl_status isitl_field_create(const isitl_context *context, isitl_field **field,
                                          isitl_error *error);
ISITL_API void isitl_field_destroy(isitl_field *field);

/* Each of the next three sets where the values lie, and forgets the values set before. */

/* An even grid with at least 4 values along each axis, of which the first is at `origin`. */
ISITL_API isitl_status isitl_field_set_grid(isitl_field *field, const int64_t counts[3],
                                            const double origin[3], const double spacing[3],
                                            isitl_centring centring, isitl_error *error);

/* A rectilinear grid. The axes are copied; each may rise or fall. */
ISITL_API isitl_status isitl_field_set_axes(isitl_field *field, const int64_t counts[3],
                                            const double *x, const double *y, const double *z,
                                            isitl_centring centring, isitl_error *error);

/* Scattered points, which are ISITL_SAMPLES until said otherwise. A whole field needs at least
 * 4. */
ISITL_API isitl_status isitl_field_set_points(isitl_field *field, int64_t count, isitl_scalar type,
                                              const void *x, const void *y, const void *z,
                                              int64_t stride, isitl_error *error);

/* `spacing` is the cube root of a particle's volume. The other kinds ignore it. */
ISITL_API isitl_status isitl_field_set_point_kind(isitl_field *field, isitl_point_kind kind,
                                                  double spacing, isitl_error *error);

/* `strides` has three entries (x, y, z) for a grid and one for points. NULL means a dense array,
 * which for a grid is values[z][y][x]. */
ISITL_API isitl_status isitl_field_set_temperature(isitl_field *field, isitl_scalar type,
                                                   const void *values, const int64_t *strides,
                                                   isitl_error *error);

/* Optional. Below 0.5 is gas, whose temperature is never read. Without it, a constant cold value
 * that lies directly on hot metal is taken for gas on a grid, and refused among points. */
ISITL_API isitl_status isitl_field_set_metal_fraction(isitl_field *field, isitl_scalar type,
                                                      const void *values, const int64_t *strides,
                                                      isitl_error *error);

/* The beam's position. Training needs it; measuring does not. */
ISITL_API isitl_status isitl_field_set_beam(isitl_field *field, double x, double y,
                                            isitl_error *error);

/* The scan direction, anticlockwise from +x. Default 0. */
ISITL_API isitl_status isitl_field_set_heading(isitl_field *field, double heading,
                                               isitl_error *error);
ISITL_API double isitl_field_heading(const isitl_field *field);

/* The height of the substrate surface. Default: the top of the data or, if that is mostly gas, of
 * the plate under it. */
ISITL_API isitl_status isitl_field_set_surface(isitl_field *field, double z, isitl_error *error);

typedef enum isitl_reduction {
    ISITL_REDUCE_MAX = 0,
    ISITL_REDUCE_SUM = 1
} isitl_reduction;

/* Replaces each value by its largest, or its sum, over the ranks, as MPI_Allreduce does in place.
 * Returns 0 for success. */
typedef int32_t (*isitl_reduce_fn)(void *user, isitl_reduction reduction, double *values,
                                   int32_t count);

/* Makes this one rank's part of a larger field; a NULL `reduce` makes it whole again.
 *
 * The rank owns what lies from `low` up to but not including `high`, which may be infinite. The
 * boxes must tile the field. A grid also holds one layer of ghost nodes, edges and corners
 * included, and particles hold ghosts to 3.5 spacings beyond the box. Set the part first if a rank
 * may have no particles.
 *
 * isitl_field_measure, isitl_imager_survey and isitl_dataset_add are then collective: every rank
 * calls them, with the same beam, surface, levels and settings, and gets the same result. A failure
 * on one rank is ISITL_ERROR_ELSEWHERE on the rest. Other calls refuse a part. In a part, spatter
 * and other pools are not told from the pool: mark them as gas. */
ISITL_API isitl_status isitl_field_set_part(isitl_field *field, const double low[3],
                                            const double high[3], isitl_reduce_fn reduce,
                                            void *user, isitl_error *error);

/* What is not known is NULL or 0, as it is by default. A solidus that replaces the one in the
 * field's file gets a note, and one that is the file's in Celsius is refused. */
ISITL_API isitl_status isitl_field_set_alloy(isitl_field *field, const char *name, double solidus,
                                             double liquidus, isitl_error *error);
ISITL_API double isitl_field_solidus(const isitl_field *field);

/* What messages call this field. It is copied. */
ISITL_API void isitl_field_set_name(isitl_field *field, const char *name);

/* The values along each axis; for points, their number, 1 and 1. */
ISITL_API void isitl_field_counts(const isitl_field *field, int64_t counts[3]);
ISITL_API int32_t isitl_field_has_metal_fraction(const isitl_field *field);

typedef enum isitl_field_array {
    ISITL_FIELD_ARRAY_X = 0,
    ISITL_FIELD_ARRAY_Y = 1,
    ISITL_FIELD_ARRAY_Z = 2,
    ISITL_FIELD_ARRAY_TEMPERATURE = 3,
    ISITL_FIELD_ARRAY_METAL_FRACTION = 4 /* 1 throughout if none was set */
} isitl_field_array;

/* Copies an array out, in the order in which it was set. A grid's coordinates are its axes, and its
 * values are [z][y][x]. Points have one entry each. `count` must be the array's length. */
ISITL_API isitl_status isitl_field_read(const isitl_field *field, isitl_field_array which,
                                        double *values, int64_t count, isitl_error *error);

typedef enum isitl_field_value {
    ISITL_FIELD_VALUE_BEAM_X = 0,
    ISITL_FIELD_VALUE_BEAM_Y = 1,
    ISITL_FIELD_VALUE_SURFACE = 2,
    ISITL_FIELD_VALUE_LIQUIDUS = 3,
    ISITL_FIELD_VALUE_CENTRING = 4,   /* a grid's isitl_centring */
    ISITL_FIELD_VALUE_POINT_KIND = 5, /* the isitl_point_kind of points */
    ISITL_FIELD_VALUE_PARTICLE_SPACING = 6,
    ISITL_FIELD_VALUE_IS_PLANE = 7 /* 1 for a single plane from a file, and otherwise 0 */
} isitl_field_value;

/* NaN for what the field has not been told, or what does not apply to it. */
ISITL_API double isitl_field_get(const isitl_field *field, isitl_field_value which);

/* The alloy's name, or "". */
ISITL_API const char *isitl_field_material(const isitl_field *field);

/* Measures isotherms to a fraction of a cell. `levels` rise; `sizes` is [count][3], with zeros for
 * a level that is not reached. `keyhole_depth` and `peak` may be NULL.
 *
 * They are those of the pool: the connected region at the beam or, with no beam position, the
 * largest. Other regions are left out, with a note. Levels above the field's solidus may have
 * several parts within the pool. A single plane from a file has NaN for its depths.
 *
 * A side face along the scan is mirrored if it passes through the beam or, with no beam position,
 * holds the hottest value. Any other side that cuts a level gives ISITL_ERROR_CLIPPED. */
ISITL_API isitl_status isitl_field_measure(const isitl_field *field, const double *levels,
                                           int32_t count, double *sizes, double *keyhole_depth,
                                           double *peak, isitl_error *error);

/* Whether the points cover only the pool, or lie on its surface. At this level and above, such a
 * field is measured by the box around the points that reach each level, and its keyhole depth is
 * NaN. */
ISITL_API int32_t isitl_field_is_outline(const isitl_field *field, double level);

/* The box around one isotherm, in pool coordinates (pool.h). With no beam position, their
 * origin is above the hottest metal. */
ISITL_API isitl_status isitl_field_extent(const isitl_field *field, double level, double low[3],
                                          double high[3], isitl_error *error);

/* Interpolates at `points`, [count][3] in pool coordinates. It is NaN in gas, beyond the data, and
 * well beyond half of the first level. Scattered points are exact only near the rising `levels`.
 * Each call prepares the field anew, so ask for all points at once. */
ISITL_API isitl_status isitl_field_temperature(const isitl_field *field, const double *levels,
                                               int32_t level_count, const double *points,
                                               int64_t count, double *temperatures,
                                               isitl_error *error);

/* isitl_reader_field, with a reader's defaults. */
ISITL_API isitl_status isitl_field_load(const isitl_context *context, const char *path,
                                        isitl_field **field, isitl_error *error);

/* Writes a grid as a VTK image if the path ends in .vti, as a table if in .csv, and otherwise as
 * HDF5 (docs/formats.md). An existing file is replaced whole or not at all. */
ISITL_API isitl_status isitl_field_save(const isitl_field *field, const char *path,
                                        isitl_error *error);

ISITL_END_DECLS
#endif
