/* The head of a depth model: a small network that reads a frame's features. It corrects
 * the pool's depth, and says how uncertain that is. */
#ifndef ITL_RUNTIME_CAMERA_HEAD_H
#define ITL_RUNTIME_CAMERA_HEAD_H

#include "runtime/camera/view.h"
#include "runtime/core/numeric.h"
#include "runtime/nn/network.h"

enum {
    ITL_STATE_LAYERS = 6, /* of the compact network; the last of them gives its state */
    ITL_STATE_SIZE = 96,  /* the paper's network has none, and leaves zeros */

    /* A frame's features are that state, then the logarithms of both maps' widths and depths, and
     * then the isotherm features: the logarithms of each isotherm's area and width, of the peak
     * temperature, and of the mean superheat. */
    ITL_MAP_FEATURES = ITL_STATE_SIZE,
    ITL_ISOTHERM_FEATURES = ITL_MAP_FEATURES + 4,
    ITL_FRAME_FEATURES = ITL_ISOTHERM_FEATURES + 2 * ITL_ISOTHERMS + 2,

    ITL_DEPTH_HEAD_UNITS = 32,
    ITL_DEPTH_HEAD_WEIGHTS = 5872 /* those of itl_depth_head_network */
};

/* All are in logarithms of depth (itl_log_depth). A track starts shallow, and the settings give
 * only its steady depth. So the head also estimates how far the frame is from that. */
typedef enum {
    ITL_HEAD_CORRECTION, /* the true depth over the map's */
    ITL_HEAD_GROWTH,     /* the true depth over the track's steady depth */
    ITL_HEAD_CORRECTION_ERROR,
    ITL_HEAD_GROWTH_ERROR, /* these two are the logarithms of median absolute errors */
    ITL_DEPTH_HEAD_OUTPUTS
} itl_head_output;

typedef struct {
    float weights[ITL_DEPTH_HEAD_WEIGHTS];
    float centres[ITL_FRAME_FEATURES], scales[ITL_FRAME_FEATURES]; /* standardise inputs */
    /* For the correction and the growth: from a median error to a standard deviation on the
     * training runs, and how much larger the variance is on other runs (see itl_head_variance). */
    float factors[2], inflations[2];
    itl_beam_rule beam_rule;
} itl_depth_head;

static inline itl_network itl_depth_head_network(void)
{
    const itl_shape hidden = {1, 1, ITL_DEPTH_HEAD_UNITS};
    itl_network network = {.input = {1, 1, ITL_FRAME_FEATURES}};
    itl_add_dense(&network, hidden, ISITL_IDENTITY);
    for (int32_t tensor = 1; tensor <= 2; tensor++)
        itl_network_add(&network,
                        (itl_layer){ITL_DENSE, ISITL_SWISH, tensor, tensor, 1, 1, .shape = hidden});
    itl_add_dense(&network, (itl_shape){1, 1, ITL_DEPTH_HEAD_OUTPUTS}, ISITL_IDENTITY);
    return network;
}

static inline void itl_head_standardise(const itl_depth_head *head, const float *inputs,
                                        float *standardised)
{
    for (int i = 0; i < ITL_FRAME_FEATURES; i++)
        standardised[i] = (inputs[i] - head->centres[i]) * head->scales[i];
}

/* Of the correction or of the growth. */
static inline double itl_head_median_error(const float *outputs, int quantity)
{
    return exp(itl_clamp(outputs[ITL_HEAD_CORRECTION_ERROR + quantity], -7, 0));
}

/* The inflation also scales a small constant, because errors that are tiny on the training runs
 * grow by a larger factor on others. */
static inline double itl_head_variance(const itl_depth_head *head, const float *outputs,
                                       int quantity, double inflation)
{
    const double own =
        itl_square(head->factors[quantity] * itl_head_median_error(outputs, quantity));
    return own + inflation * (own + itl_square(0.02));
}

#endif
