#include "planning/hatch.h"

#include "runtime/history/stepper.h"

enum {
    MOST_TRACKS = 128, /* earlier ones that count */
    SLICES = 32,       /* through a layer */
    MOST_LAYERS = 12   /* that can melt one place */
};

static const double most_unfused = 0.001;

/* Of the overlap's nodes. */
static const double least_log_depth = -3.5, log_depth_step = 0.15;

/* Layers whose tracks are within this angle of parallel leave the same gaps. */
static const double least_crossing = 0.05;

/* Each track is an instantaneous Gaussian line source of finite length, in a half-space. */
double itl_hatch_rise(const itl_alloy_constants *c, const itl_alloy_pool *pool,
                      const itl_hatch *hatch)
{
    const double diffusivity = itl_solid_conductivity(c) / c->solid_capacity;
    const double period = hatch->vector_length / pool->speed + hatch->turn;
    const double half_side = hatch->vector_length / 2, depth = pool->sizes[ISITL_DEPTH];
    double sum = 0;
    for (int n = 1; n <= MOST_TRACKS && n * hatch->spacing < half_side; n++) {
        const double spread = 2 * diffusivity * n * period;
        const double across = spread + itl_square(pool->radius / 2),
                     down = spread + itl_square(ITL_SOURCE_OVER_POOL_DEPTH * depth / 2);
        sum += exp(-itl_square(n * hatch->spacing) / (2 * across)) / sqrt(across * down) *
               erf(half_side / sqrt(2 * across));
    }
    return sum * pool->absorptance * pool->power / (pool->speed * c->solid_capacity * M_PI);
}

/* For each slice of a layer, the share of their full width that the pools of this and later layers
 * have there. */
typedef struct {
    int layer_count;
    double widths[MOST_LAYERS][SLICES];
} remelting;

/* A pool's section is half an ellipse, from the top of its bead, which is a layer high, to its
 * depth below the substrate. */
static void find_remelting(double depth_over_layer, double rotation, remelting *r)
{
    r->layer_count = 0;
    for (int layer = 0; layer < MOST_LAYERS && layer < depth_over_layer + 1; layer++) {
        if (layer && fabs(sin(layer * rotation)) < least_crossing)
            break;
        for (int slice = 0; slice < SLICES; slice++) {
            const double below = (layer + (slice + 0.5) / SLICES) / (depth_over_layer + 1);
            r->widths[layer][slice] = sqrt(fmax(1 - below * below, 0));
        }
        r->layer_count++;
    }
}

/* Tracks that cross cover a place independently. */
static double unfused_share(const remelting *r, double width_over_hatch)
{
    double sum = 0;
    for (int slice = 0; slice < SLICES; slice++) {
        double missed = 1;
        for (int layer = 0; layer < r->layer_count; layer++)
            missed *= ITL_MAX(1 - width_over_hatch * r->widths[layer][slice], 0);
        sum += missed;
    }
    return sum / SLICES;
}

double itl_unfused_share(double width_over_hatch, double depth_over_layer, double rotation)
{
    remelting r;
    find_remelting(depth_over_layer, rotation, &r);
    return unfused_share(&r, width_over_hatch);
}

void itl_overlap_init(itl_overlap *overlap, double rotation)
{
    for (int node = 0; node < ITL_OVERLAP_NODES; node++) {
        remelting r;
        find_remelting(exp(least_log_depth + node * log_depth_step), rotation, &r);
        double narrow = 0, wide = 8;
        for (int halving = 0; halving < 14; halving++) {
            const double middle = (narrow + wide) / 2;
            *(unfused_share(&r, middle) > most_unfused ? &narrow : &wide) = middle;
        }
        overlap->least_width[node] = log(wide);
    }
}

/* A deeper pool than the last node's gains nothing, and a shallower one than the first's goes on
 * losing. */
double itl_least_width(const itl_overlap *overlap, double log_depth_over_layer)
{
    const double at =
        fmin((log_depth_over_layer - least_log_depth) / log_depth_step, ITL_OVERLAP_NODES - 1);
    const int node = (int)itl_clamp(at, 0, ITL_OVERLAP_NODES - 2);
    const double *pair = overlap->least_width + node;
    return pair[0] + (at - node) * (pair[1] - pair[0]);
}
