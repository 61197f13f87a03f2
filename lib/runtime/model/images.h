/* What a model's images mean. Imaging writes them, the networks learn them and a pool reads them.
 *
 * Images are [row][column][channel].
 *
 * Depth images (paper recipe) have a channel per level: the isotherm's depth below the substrate
 * surface at the pixel centres of a fixed window, rows along x and columns along y.
 *
 * Ray images (nested recipe) look from the ray basis's centre, in coordinates divided by its
 * semi-axes. Rows turn from +x to -x, and columns from +y through -z to -y, ends included. Channel
 * 0 is the log of the coldest level's radius. Each further one is its level's radius over the next
 * colder one's, divided by the same ratio of itl_level_scale. The last may be the free surface: its
 * depth below the top plane over the vertical semi-axis, on rows from the coldest level's front to
 * its rear and on columns across its width.
 *
 * The model of all alloys has pools up to a hundred times as long as their keyholes, so its images
 * differ in two ways. Distance along x is warped (itl_warp), which gives the front as many rows as
 * the tail. And each further channel is the logarithm of its shell's thickness in log radius, over
 * that thickness in a Gaussian spot, so that no sum of modes can make a gradient infinite.
 */
#ifndef ITL_RUNTIME_MODEL_IMAGES_H
#define ITL_RUNTIME_MODEL_IMAGES_H

#include "runtime/core/numeric.h"

#include <isitl/model.h>

#include <stdbool.h>

enum {
    ITL_SIDE = ISITL_IMAGE_SIDE,
    ITL_PIXELS = ITL_SIDE * ITL_SIDE,
    ITL_MAX_CHANNELS = ISITL_MAX_LEVELS + 1
};

typedef struct {
    double low[2], high[2];
} itl_window;

typedef struct {
    char name[64];
    double solidus, liquidus; /* 0 if unknown */
} itl_alloy;

/* How fields become images. */
typedef struct {
    int32_t recipe, level_count;
    int32_t has_surface; /* ray images end with the free surface */
    int32_t unused;
    double levels[ISITL_MAX_LEVELS];
    itl_window window; /* of depth images */
    itl_alloy alloy;
} itl_imaging;

/* The ray basis: the centre from which one run's rays are cast, and the semi-axes that scale them,
 * which are those of the coldest level. */
typedef struct {
    double centre[3], semi_axes[3];
    double front; /* the coldest level's largest x */
    double peak, keyhole_depth;
} itl_ray_basis;

ITL_ANYWHERE static inline int32_t itl_channels(const itl_imaging *imaging)
{
    return imaging->level_count + imaging->has_surface;
}

/* The scaled coordinate of a place is (x - centre) / nose ahead of the centre. Behind it, the
 * distance is nose (s + bend s^2) at -s. Where `bend` is 0, `nose` is the semi-axis. */
typedef struct {
    double nose, bend;
} itl_warp;

static inline double itl_warp_distance(itl_warp warp, double scaled)
{
    return warp.nose * scaled * (1 - warp.bend * ITL_MIN(scaled, 0));
}

/* An alloy is known by its solidus. One with none could be any. */
static inline bool itl_same_alloy(const itl_alloy *a, const itl_alloy *b)
{
    return !a->solidus || !b->solidus || fabs(a->solidus - b->solidus) <= 0.5;
}

/* The level within half a kelvin of a temperature, or -1. */
static inline int32_t itl_find_level(const itl_imaging *imaging, double temperature)
{
    for (int32_t level = 0; level < imaging->level_count; level++)
        if (fabs(imaging->levels[level] - temperature) <= 0.5)
            return level;
    return -1;
}

/* The level that stands for the pool: the solidus, or else the coldest. */
static inline int32_t itl_pool_level(const itl_imaging *imaging)
{
    const int32_t level = itl_find_level(imaging, imaging->alloy.solidus);
    return level < 0 ? 0 : level;
}

/* A level's radius in a Gaussian spot. As the peak falls to a level, its surface shrinks with an
 * infinite slope. Dividing by this leaves something smooth to learn; multiplying by it makes a
 * predicted level vanish exactly when the predicted peak says so. */
static inline double itl_level_scale(double peak, double level)
{
    return peak > level ? sqrt(log(peak / level)) : 0;
}

static inline void itl_ray_direction(double row, double column, double direction[3])
{
    const double polar = ITL_PI * row / (ITL_SIDE - 1), around = ITL_PI * column / (ITL_SIDE - 1);
    direction[0] = cos(polar);
    direction[1] = sin(polar) * cos(around);
    direction[2] = -sin(polar) * sin(around);
}

/* The place along `axis` of a depth image's pixel. */
static inline double itl_window_place(const itl_window *window, int axis, double pixel)
{
    return window->low[axis] +
           (window->high[axis] - window->low[axis]) * (pixel + 0.5) / (double)ITL_SIDE;
}

#endif
