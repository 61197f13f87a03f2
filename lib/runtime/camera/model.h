/* A depth model's contents, which lie in the sections of its blob. The structs are stored as they
 * lie in memory, so they never change: new data goes into a new section. */
#ifndef ITL_RUNTIME_CAMERA_MODEL_H
#define ITL_RUNTIME_CAMERA_MODEL_H

#include "runtime/blob/blob.h"
#include "runtime/camera/head.h"
#include "runtime/model/any_alloy.h"

#include <isitl/depth_model.h>

enum {
    ITL_MAPS = 2,
    ITL_MAX_REFERENCES = 1024
};

/* A calibration's tracks and errors. In a model with no itl_depth_regression, both maps of a frame
 * whose pool has depth d are multiplied by gain * d^slope, with d held within `range`. */
typedef struct {
    int32_t track_count, unused;
    double gain, slope, range[2];
    double errors[2];
} itl_calibration;

typedef struct {
    itl_optics optics;
    int32_t architecture;
    int32_t frame_count, run_count, test_count;
    double test_scores[ITL_MAPS][ISITL_DEPTH_SCORES];
    double depth_scale; /* the networks' unit */
    itl_calibration calibration;

    /* The reference set: the number of descriptors of typical frames, the range of temperatures
     * that a descriptor covers, and the distance from the nearest one within which a frame is
     * familiar. */
    int32_t reference_count;
    float band[2], familiar;

    char origin[256];
    itl_network network; /* gives [y][x][map], or with a set of weights for each map, [y][x] */
} itl_depth_description;

/* The built-in model learned in a reduced temperature, in which every alloy has this solidus and
 * this boiling point. Room temperature stays as it is. */
#define ITL_REDUCED_SOLIDUS 1700.0
#define ITL_REDUCED_BOILING 3100.0

/* What a model that was made for a material knows of it. */
typedef struct {
    char name[64];
    float reduction[2]; /* see itl_view */
    itl_any_alloy field_model;
} itl_depth_alloy;

/* What a calibration learns. All is in logarithms of depth. */
typedef struct {
    /* A ridge regression on a frame's features, whose result is held within `limits`. */
    float centres[ITL_FRAME_FEATURES], scales[ITL_FRAME_FEATURES], weights[ITL_FRAME_FEATURES];
    float offset, slope, depth_range[2]; /* the slope is in the uncalibrated depth */
    float limits[2];
    float variance;       /* of its error on a new track */
    float head_variance;  /* the head's own, which was usual on the tracks */
    float usual_distance; /* of a new track's features from the centres, squared */

    /* The measured depths, as a straight line in those that the material's field model gives. The
     * variance is 0 if the tracks had no settings. `settings` are the tracks' mean, or NaN. */
    float prior_offset, prior_slope, prior_range[2], prior_variance, correlation;
    float settings[ITL_ALLOY_INPUTS];
} itl_depth_regression;

/* How the camera of a calibration turned its values into temperatures. */
typedef struct {
    int32_t exposures;
    float dark, least, full_scale;
    itl_response curve;
} itl_camera_table;

/* The sections that a model may lack, which are then NULL. */
typedef struct {
    const itl_depth_head *head;
    const itl_depth_alloy *alloy;
    const itl_depth_regression *regression;
    const itl_camera_table *table;
} itl_depth_parts;

struct isitl_depth_model {
    itl_arena arena;
    itl_blob blob;
    itl_depth_description *description;
    float *weights;
    float *references, *reference_weights;
    itl_depth_parts parts;
    uint32_t present; /* a bit for each part that a new blob is to have */
    bool damaged;     /* a part has the wrong size */
};

extern const itl_blob_format itl_depth_model_format;

static inline int32_t itl_weight_sets(const itl_depth_description *d)
{
    return d->architecture == ISITL_ARCHITECTURE_PAPER ? ITL_MAPS : 1;
}

static inline size_t itl_window_size(const itl_optics *optics)
{
    return (size_t)optics->side * optics->side;
}

static inline bool itl_side_valid(int32_t side)
{
    return side >= 32 && side <= ITL_MAX_WINDOW && side % 16 == 0;
}

/* A network's input from a window of temperatures; the two may be the same. */
static inline void itl_window_to_input(const itl_pixel_kernels *kernels, const itl_optics *optics,
                                       const float *window, float *input)
{
    kernels->rescale(itl_window_size(optics), window, 1, (float)(1.25 / optics->melting), -0.6f, -1,
                     input);
}

/* Makes a model with a copy of all that `source` points to, and with its checksums. */
isitl_status itl_depth_model_create(const isitl_context *context, const isitl_depth_model *source,
                                    isitl_depth_model **model, isitl_error *error);

/* Like isitl_depth_model_open_blob, into a new handle whose arena may already hold the blob. */
isitl_status itl_depth_model_attach(isitl_depth_model *model, itl_blob blob, isitl_error *error);

#endif
