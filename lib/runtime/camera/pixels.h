/* The loops over a frame's pixels, built once per vector variant. */
#ifndef ITL_RUNTIME_CAMERA_PIXELS_H
#define ITL_RUNTIME_CAMERA_PIXELS_H

#include "runtime/backend/backend.h"

enum {
    ITL_MAX_WINDOW = 64,    /* pixels along a side, in steps of 16 */
    ITL_DESCRIPTOR_BIN = 4, /* pixels along the side of one value in a descriptor */
    ITL_ISOTHERMS = 5,
    ITL_CURVE_SHIFT = 16, /* 128 entries to an octave */
    ITL_CURVE_OCTAVES = 20,
    ITL_CURVE_ENTRIES = (ITL_CURVE_OCTAVES << (23 - ITL_CURVE_SHIFT)) + 2
};

#define ITL_COLDEST_METAL 250.0f
#define ITL_HOTTEST_METAL 12000.0f

typedef struct {
    const float *pixels;
    int32_t columns, rows; /* at least 2 of each */
    size_t line;           /* floats from one row to the next */
} itl_image;

/* Target pixel (x, y) lies at origin + x across + y down, as a column and a row of the source. */
typedef struct {
    double origin[2], across[2], down[2];
} itl_affine;

/* A function of a signal, tabulated at the floats 1 + (signal - first) * scale whose low bits are
 * zero. That spaces the entries as a logarithm would, which suits radiance, and costs a shift. */
typedef struct {
    float first, scale;
    float below; /* the result at or under `first` */
    float values[ITL_CURVE_ENTRIES];
} itl_response;

/* What one pass over a window finds. */
typedef struct {
    int32_t hidden;            /* NaN, and what `impossible` counts */
    int32_t impossible;        /* above `hottest` */
    int32_t lit, cold, molten; /* pixels above 0; of those, colder than any metal; above melting */
    float heat, tail[2];       /* a total, and its first moments about the centre */
    float peak;
} itl_survey;

/* In pixels, of the regions that are hotter than 0.85, 1, 1.15, 1.3 and 1.45 times the melting
 * point. Their edges are soft, so that the sizes change smoothly. */
typedef struct {
    float areas[ITL_ISOTHERMS], widths[ITL_ISOTHERMS];
} itl_isotherm_sizes;

/* Columns or rows, from `first` up to `end`. */
typedef struct {
    int32_t first, end;
} itl_run;

/* Of the pixels deeper than a threshold, with columns and rows counted from the centre. */
typedef struct {
    float count, x, y, xx, xy, yy;
    float deepest;
    itl_run rows;
} itl_moments;

typedef struct {
    void (*widen)(isitl_scalar type, const void *values, size_t count, float *floats);
    void (*look_up)(const itl_response *curve, size_t count, float *values);

    /* Sets values at or below `low` to 0, and clamps those above `high`. NaN stays NaN, and a pixel
     * becomes NaN where `dead`, if given, is set. */
    void (*limit)(float low, float high, const uint8_t *dead, size_t count, float *values);

    /* Adds one exposure to both sums, where neither colour reaches the full scale. */
    void (*add_exposure)(float dark, float full_scale, const float *first, const float *second,
                         size_t count, float *first_sums, float *second_sums);

    /* Bilinear, with the edges continued outward.  */
    void (*warp)(const itl_image *source, const itl_affine *map, int32_t columns, int32_t rows,
                 float *target);

    /* The rest take square windows. This one also replaces any value above `hottest` by NaN. */
    itl_survey (*survey)(int32_t side, float melting, float hottest, float *window);

    /* Computes a window's descriptor: block means of the temperature, with `band` mapped to 0 to 1,
     * averaged over the two sides of the track. Returns the squared norm of the difference between
     * those sides. */
    float (*describe_window)(int32_t side, const float band[2], const float *window,
                             float *descriptor);

    itl_isotherm_sizes (*measure_isotherms)(int32_t side, float melting, const float *window);

    /* Multiplies each value's distance from `melting` by the first slope if it is below, and by the
     * second if it is above. */
    void (*reduce)(size_t count, float melting, const float slopes[2], float *window);

    /* Nearest-neighbour search: the minimum, over the reference set, of the squared distance plus
     * `extra`, times that reference's weight. */
    float (*nearest)(const float *references, const float *weights, int32_t count, size_t size,
                     const float *descriptor, float extra);

    /* output = max(input * scale + offset, least), reading every `step`th float, for 1 or 2. */
    void (*rescale)(size_t count, const float *input, int32_t step, float scale, float offset,
                    float least, float *output);

    itl_moments (*moments)(int32_t side, const float *map, const itl_run *runs, float threshold);
} itl_pixel_kernels;

const itl_pixel_kernels *itl_pixel_kernels_of(const isitl_context *context);

static inline size_t itl_descriptor_size(int32_t side)
{
    return (size_t)(side / ITL_DESCRIPTOR_BIN) * (side / ITL_DESCRIPTOR_BIN) / 2;
}

static inline size_t itl_scalar_size(isitl_scalar type)
{
    return type == ISITL_FLOAT32 ? 4 : type == ISITL_FLOAT64 ? 8 : type == ISITL_UINT16 ? 2 : 1;
}

#endif
