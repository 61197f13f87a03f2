/* A depth model's contents, which lie in the sections of its blob. The structs are stored as they
 * lie in memory, so they never change: new data goes into a new section. */
#ifndef ITL_RUNTIME_CAMERA_MODEL_H
#define ITL_RUNTIME_CAMERA_MODEL_H

#include "runtime/blob/blob.h"
#include "runtime/camera/view.h"
#include "runtime/nn/network.h"

#include <isitl/depth_model.h>

enum {
    ITL_MAPS = 2,
    ITL_MAX_REFERENCES = 1024
};

/* Both maps of a frame whose pool has depth d are multiplied by gain * d^slope, with d held within
 * `range`, which is that of the tracks. */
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

struct isitl_depth_model {
    itl_arena arena;
    itl_blob blob;
    itl_depth_description *description;
    float *weights;
    float *references, *reference_weights;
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

/* Makes a model with a copy of the description and of the weights. The caller fills in the
 * reference set, and then calls itl_blob_write_checksums. */
isitl_status itl_depth_model_create(const isitl_context *context,
                                    const itl_depth_description *description, const float *weights,
                                    isitl_depth_model **model, isitl_error *error);

/* Like isitl_depth_model_open_blob, into a new handle whose arena may already hold the blob. */
isitl_status itl_depth_model_attach(isitl_depth_model *model, itl_blob blob, isitl_error *error);

#endif
