/* The model of all alloys. Two small networks map dimensionless groups of an alloy and its process
 * to the pool's sizes and to its shape. They learned from the fluid solver's runs of invented
 * alloys (scripts/any_alloy), and docs/built-in.md has the method.
 *
 * A model of one alloy holds these structs in its blob, so they never change.
 */
#ifndef ITL_RUNTIME_MODEL_ANY_ALLOY_H
#define ITL_RUNTIME_MODEL_ANY_ALLOY_H

#include "runtime/model/images.h"
#include "runtime/settings/settings.h"

#include <isitl/field.h>

/* The inputs of such a model, in their order. */
enum {
    ITL_ALLOY_POWER,
    ITL_ALLOY_SPEED,
    ITL_ALLOY_SPOT,
    ITL_ALLOY_POWDER,
    ITL_ALLOY_PREHEAT,
    ITL_ALLOY_INPUTS
};

#define ITL_ALLOY_SETTING_IDS \
    ITL_SETTING_POWER, ITL_SETTING_SPEED, ITL_SETTING_SPOT, ITL_SETTING_POWDER, ITL_SETTING_PREHEAT

/* The networks' inputs. Only the first five depend on power, speed or preheat, and none of those
 * falls with power or preheat, or rises with speed. The depth's weights from them are never
 * negative, which makes it monotonic. */
enum {
    ITL_GROUP_MELTING, /* the absorbed power, over what conduction needs to melt the surface */
    ITL_GROUP_BOILING, /* and to boil it */
    ITL_GROUP_SLOWNESS,
    ITL_GROUP_POWDER_LOAD,   /* minus the share of the power that melting the powder takes */
    ITL_GROUP_STILL_BOILING, /* as the second, for a beam at rest */
    ITL_DYNAMIC_GROUPS,
    ITL_GROUP_CAPILLARITY = ITL_DYNAMIC_GROUPS,
    ITL_GROUP_INERTIA,
    ITL_GROUP_POWDER,
    ITL_GROUP_PACKING,
    ITL_GROUP_MATERIAL, /* the first of those that depend on the material alone */
    ITL_MATERIAL_GROUPS = 11,
    ITL_GROUPS = ITL_GROUP_MATERIAL + ITL_MATERIAL_GROUPS
};

/* The size network's outputs. any_alloy.c decodes them. */
enum {
    ITL_OUTPUT_DEPTH,
    ITL_OUTPUT_WIDTH,
    ITL_OUTPUT_LENGTH,
    ITL_OUTPUT_KEYHOLE,
    ITL_OUTPUT_PEAK,
    ITL_OUTPUT_ABSORPTANCE,
    ITL_OUTPUT_BEAD,
    ITL_OUTPUT_FLUCTUATION,
    ITL_SIZE_OUTPUTS
};

/* The shape network's outputs: the coldest level's outline, and the amplitudes of the images'
 * principal modes. pool/alloy_shape.c decodes them. */
enum {
    ITL_SHAPE_CENTRE,
    ITL_SHAPE_TOP,
    ITL_SHAPE_NOSE,
    ITL_SHAPE_TAIL,
    ITL_SHAPE_HALF_WIDTH,
    ITL_SHAPE_DEPTH,
    ITL_SHAPE_AMPLITUDES,
    ITL_SHAPE_MODES = 22,
    ITL_SHAPE_OUTPUTS = ITL_SHAPE_AMPLITUDES + ITL_SHAPE_MODES
};

enum {
    ITL_HIDDEN_UNITS = 48,
    ITL_HEAD_INPUTS = ITL_GROUPS + 1 + ITL_HIDDEN_UNITS, /* the groups skip to the head too */
    ITL_ALLOY_LEVELS = 7,
    ITL_ALLOY_MELT_LEVEL = 1,
    /* A pool is symmetric, so the modes hold only the columns on the side of +y. */
    ITL_HALF_IMAGE = ITL_PIXELS / 2 * (ITL_ALLOY_LEVELS + 1),
    ITL_MEASURED_TERMS = 8
};

/* What the model needs of a material (material/alloy_constants.c). */
typedef struct {
    double solidus, liquidus, boiling;
    double absorptivity;
    /* Means over the colder and the hotter half of the solid's range, and over the liquid's. */
    double cold_conductivity, hot_conductivity, liquid_conductivity;
    double solid_capacity, liquid_capacity, fusion; /* for each cubic metre */
    double diffusivity;                             /* around the melting range */
    double capillary_length;                        /* the tension over the vapour's pressure */
    double inertial_length; /* density times diffusivity squared, over the tension */
    double groups[ITL_MATERIAL_GROUPS];
    /* What estimated properties add to the variance of the logarithm of the effective power. */
    double estimate_variance;
} itl_alloy_constants;

/* In each layer the last row is the bias. */
typedef struct {
    double first[ITL_GROUPS + 1][ITL_HIDDEN_UNITS], second[ITL_HIDDEN_UNITS + 1][ITL_HIDDEN_UNITS];
} itl_hidden_layers;

typedef struct {
    itl_hidden_layers for_sizes, for_shape;
    double size_head[ITL_HEAD_INPUTS][ITL_SIZE_OUTPUTS];
    double shape_head[ITL_HEAD_INPUTS][ITL_SHAPE_OUTPUTS];
    double limits[ITL_DYNAMIC_GROUPS][2]; /* in training */
    double greatest_depth_over_spot, greatest_length_over_spot;
} itl_alloy_networks;

/* How measured tracks differ from the solver's, in logarithms. The power and the spot are scaled
 * before the networks see them, and then each axis by a sum of terms. The variances are of what is
 * left in a new laboratory. */
typedef struct {
    double power, spot, weights[3][ITL_MEASURED_TERMS];
    /* The vapour blows loose powder away (denudation), which the solver does not do. A layer counts
     * for at most one over this thickness. */
    double denudation;
    double power_variance, spot_variance, variances[ISITL_TRACK_SIZES];
    double reports[ISITL_TRACK_SIZES][ISITL_CALIBRATION_FIGURES];
} itl_measured_law;

typedef struct {
    itl_alloy_constants constants;
    itl_alloy_networks networks;
    itl_measured_law law;
    int32_t reference;  /* an isitl_reference */
    int32_t unfamiliar; /* whether a property is outside those of training */
    char credits[1024]; /* of the measurements */
} itl_any_alloy;

/* The mean, and then each mode. */
typedef float itl_shape_modes[1 + ITL_SHAPE_MODES][ITL_HALF_IMAGE];

/* A pool's sizes, and what its shape is found from. */
typedef struct {
    double groups[ITL_GROUPS];
    double radius;         /* of the spot */
    double thermal_length; /* the radius over the root of 1 plus the Peclet number */
    double heating;        /* 1 plus depth over thermal length; below 1, nothing melts */
    double power, speed, preheat;
    double stretch[3]; /* that calibration has applied to each axis */
    double sizes[ISITL_TRACK_SIZES];
    double peak, absorptance, bead_height, keyhole_fluctuation;
} itl_alloy_pool;

/* Sets the pool's members up to `thermal_length`, and its settings. */
void itl_alloy_groups(const itl_alloy_constants *constants, const double inputs[ITL_ALLOY_INPUTS],
                      itl_alloy_pool *pool);

/* The terms that the measured law's weights multiply, before any stretch. */
void itl_measured_terms(const itl_alloy_pool *pool, double terms[ITL_MEASURED_TERMS]);

void itl_alloy_predict(const itl_any_alloy *model, const double inputs[ITL_ALLOY_INPUTS],
                       itl_alloy_pool *pool);

void itl_alloy_stretch(itl_alloy_pool *pool, int axis, double factor);

/* The ends of the 90% intervals, for the pool that itl_alloy_predict gave at these inputs. */
void itl_alloy_intervals(const itl_any_alloy *model, const double inputs[ITL_ALLOY_INPUTS],
                         const itl_alloy_pool *pool, double widening, double low[ISITL_TRACK_SIZES],
                         double high[ISITL_TRACK_SIZES]);

/* How far the pool lies outside those of training, in logarithms, or 0. */
double itl_alloy_beyond(const itl_any_alloy *model, const itl_alloy_pool *pool);

void itl_alloy_shape(const itl_any_alloy *model, const itl_alloy_pool *pool,
                     double outputs[ITL_SHAPE_OUTPUTS]);

/* The share of its full width that a pool has, which is 0 at the onset of melting. */
static inline double itl_onset_share(double heating)
{
    return heating > 1 ? sqrt((heating - 1) / (heating - 0.7)) : 0;
}

static inline double itl_solid_conductivity(const itl_alloy_constants *constants)
{
    return (constants->cold_conductivity + constants->hot_conductivity) / 2;
}

/* Where the colder half of the solid's range ends. */
static inline double itl_warm_temperature(double solidus)
{
    return (fmin(ITL_ROOM_TEMPERATURE, solidus / 2) + solidus) / 2;
}

void itl_alloy_levels(const itl_alloy_constants *constants, double levels[ITL_ALLOY_LEVELS]);

#endif
