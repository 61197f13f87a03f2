/* A scan path: the vectors that a beam marks, in order and in layers. docs/scan.md has the file
 * formats and their limits. */
#ifndef ISITL_PATH_H
#define ISITL_PATH_H

#include <isitl/stepper.h>

ISITL_BEGIN_DECLS

typedef struct isitl_path isitl_path;

typedef enum isitl_shape {
    ISITL_SHAPE_RECTANGLE = 0,
    ISITL_SHAPE_CIRCLE = 1
} isitl_shape;

/* Where each value is in the description of a pattern. One that is left out, or is NaN, has its
 * default. The first layer's bounding box has a corner at the origin. */
typedef enum isitl_pattern_value {
    ISITL_PATTERN_VALUE_WIDTH = 0,     /* along x, or a circle's diameter; required */
    ISITL_PATTERN_VALUE_HEIGHT = 1,    /* along y; default: the width */
    ISITL_PATTERN_VALUE_HATCH = 2,     /* the spacing of the tracks; required */
    ISITL_PATTERN_VALUE_ANGLE = 3,     /* of the tracks, anticlockwise from +x; default 0 */
    ISITL_PATTERN_VALUE_STRIPE = 4,    /* the longest track; default: no stripes */
    ISITL_PATTERN_VALUE_ONE_WAY = 5,   /* 1, or by default 0 for a serpentine */
    ISITL_PATTERN_VALUE_CONTOUR = 6,   /* 1 to mark the outline after the hatching; default 0 */
    ISITL_PATTERN_VALUE_LAYERS = 7,    /* default 1 */
    ISITL_PATTERN_VALUE_THICKNESS = 8, /* of a layer; required for several */
    ISITL_PATTERN_VALUE_ROTATION = 9,  /* of the tracks from layer to layer; default 67 degrees */
    ISITL_PATTERN_VALUE_LEAN = 10 /* of the stack from upright toward +x, an overhang; default 0 */
} isitl_pattern_value;

typedef enum isitl_path_form {
    /* .csv or .cli; any other name gets the form of the 3DThesis or AdditiveFOAM file that the path
     * came from. */
    ISITL_PATH_FORM_BY_NAME = 0,
    ISITL_PATH_FORM_TABLE = 1,
    ISITL_PATH_FORM_CLI = 2,    /* ASCII, with $$POWER and $$SPEED; it holds no delays */
    ISITL_PATH_FORM_THESIS = 3, /* 3DThesis's; a note says what its Pmod multiplies */
    ISITL_PATH_FORM_ADDITIVEFOAM = 4
} isitl_path_form;

/* An empty path, for isitl_path_add. */
ISITL_API isitl_status isitl_path_create(const isitl_context *context, isitl_path **path,
                                         isitl_error *error);

/* Reads Common Layer Interface, ILT, the text of 3DThesis or AdditiveFOAM, or a table. */
ISITL_API isitl_status isitl_path_load(const isitl_context *context, const char *file,
                                       isitl_path **path, isitl_error *error);

/* Whether a file starts as one of those does. */
ISITL_API int32_t isitl_path_recognise(const char *file);

/* A hatched shape. `values` are the first `count` of isitl_pattern_value. */
ISITL_API isitl_status isitl_path_create_pattern(const isitl_context *context, isitl_shape shape,
                                                 const double *values, int32_t count,
                                                 isitl_path **path, isitl_error *error);

/* Writes a file that reads back with the same vectors. A note names any value that the form cannot
 * hold. The last two forms need every power, speed and delay. */
ISITL_API isitl_status isitl_path_save(const isitl_path *path, const char *file,
                                       isitl_path_form form, isitl_error *error);

/* The form in which that call would write, or ISITL_PATH_FORM_BY_NAME if the name does not say. */
ISITL_API isitl_path_form isitl_path_form_of(const isitl_path *path, const char *file);

ISITL_API void isitl_path_destroy(isitl_path *path);

/* Appends a vector, by isitl_vector_value. A higher z starts a layer, and a lower one fails. */
ISITL_API isitl_status isitl_path_add(isitl_path *path, const double *vector, int32_t count,
                                      isitl_error *error);

/* The format that it was read from, in words. */
ISITL_API const char *isitl_path_format(const isitl_path *path);

ISITL_API int64_t isitl_path_vector_count(const isitl_path *path);

/* Layers with no vectors count too. */
ISITL_API int32_t isitl_path_layer_count(const isitl_path *path);

/* The number of a layer's first vector. Past the last layer it is the count of vectors. */
ISITL_API int64_t isitl_path_layer_start(const isitl_path *path, int32_t layer);

/* The z of a layer's top, or NaN if there is no such layer. */
ISITL_API double isitl_path_layer_height(const isitl_path *path, int32_t layer);

ISITL_API double isitl_path_marked_length(const isitl_path *path);

/* NaN unless the path itself gives every speed and delay. */
ISITL_API double isitl_path_duration(const isitl_path *path);

/* Whether its powers are factors on a power that is given elsewhere, as 3DThesis's are. */
ISITL_API int32_t isitl_path_has_power_factors(const isitl_path *path);

/* Fills values[vectors][wanted_count] with what `wanted` lists, by isitl_vector_value. What the
 * path does not give is NaN. */
ISITL_API isitl_status isitl_path_vectors(const isitl_path *path, const int32_t *wanted,
                                          int32_t wanted_count, double *values, isitl_error *error);

ISITL_END_DECLS
#endif
