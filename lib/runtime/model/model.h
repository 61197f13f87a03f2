/* A model's contents. Its blob is a header, the description as it lies in memory, and then the
 * arrays, each aligned to 64 bytes. Changing any of these structs changes the format's version. */
#ifndef ITL_RUNTIME_MODEL_MODEL_H
#define ITL_RUNTIME_MODEL_MODEL_H

#include "runtime/model/correction.h"
#include "runtime/nn/plan.h"

enum {
    ITL_BLOB_VERSION = 1,
    ITL_MAX_STAGES = 8, /* one regression, and one more for each transfer */
    ITL_MAX_MODES = 48,
    ITL_MAX_FEATURES = 1 + ISITL_MAX_INPUTS + ITL_MAX_MODES,
    ITL_MAX_SAMPLES = 1 << 20, /* snapshots in a dataset */
};

typedef struct {
    char name[64], unit[16];
} itl_label;

/* An input is normalised as (value - centre) / scale, or the same of its logarithm. */
typedef struct {
    itl_label label;
    double low, high;
    double centre, scale;
    int32_t logarithmic, unused;
} itl_setting;

typedef struct {
    itl_imaging imaging;
    int32_t input_count, setting_count;
    itl_setting settings[ISITL_MAX_SETTINGS];
    int32_t sample_count, run_count, test_count, stage_count;
    double test_error[3], misrepresented;
    char origin[256];

    /* Paper recipe: images are in units of `depth_scale`, and `losses` are those of training. */
    double depth_scale, losses[ISITL_MAX_LEVELS];

    /* Nested recipe: the stages' predictions add up. A scalar's 90% interval is its spread times
     * the root of the last stage's variance. */
    int32_t mode_count, calibrated;
    itl_kernel stages[ITL_MAX_STAGES];
    double spreads[ITL_MAX_SCALARS];

    itl_network network;
} itl_description;

struct isitl_model {
    itl_arena arena;
    char *blob; /* written only between itl_model_create and itl_model_write_checksum */
    size_t size;
    itl_description *description;
    float *weights;                       /* paper: a set for each level */
    float *trend;                         /* nested: [features][pixels][channels] */
    double *samples;                      /* the training inputs, normalised */
    double *support[ITL_MAX_STAGES];      /* [count][inputs] */
    double *coefficients[ITL_MAX_STAGES]; /* [basis][scalars] */
    double *modes;                        /* [last stage's basis][modes] */
    /* Intervals come from one of these, as the model is calibrated or not, and the other is
     * empty. */
    double *whitener;
    itl_correction *correction;
};

/* A model with a copy of the description and with arrays of zeros, to be filled and then sealed. */
isitl_status itl_model_create(const isitl_context *context, const itl_description *description,
                              isitl_model **model, isitl_error *error);

/* A copy with room for a correction, which is the parent's or else zeros. It is not yet sealed. */
isitl_status itl_model_create_calibrated(const isitl_model *parent, isitl_model **model,
                                         isitl_error *error);
void itl_model_write_checksum(isitl_model *model);

/* Like isitl_model_open_blob, into a new handle whose arena may already hold the blob. */
isitl_status itl_model_attach(isitl_model *model, const void *blob, size_t size,
                              isitl_error *error);

static inline size_t itl_image_size(const itl_imaging *imaging)
{
    return (size_t)ITL_PIXELS * itl_channels(imaging);
}

double itl_normalise(const itl_setting *setting, double value);
double itl_denormalise(const itl_setting *setting, double normalised);

/* A setting's value at a normalised point, or NaN for -1. */
double itl_setting_at(const itl_description *description, int32_t setting, const double *point);

/* How far that lies outside the trained range. */
double itl_model_beyond(const isitl_model *model, const double *point);

/* The training inputs nearest to a normalised point, and their squared distance. */
const double *itl_model_nearest(const isitl_model *model, const double *point, double *distance);
#define ITL_SAME_POINT 1e-14

/* Nested recipe: the first `count` scalars at a normalised point, before any calibration. */
void itl_model_scalars(const isitl_model *model, const double *point, int32_t count,
                       double *scalars);

/* Nested recipe: the factor from spreads to half-widths at that point. */
double itl_model_deviation(const isitl_model *model, const double *point);

/* Nested recipe: what each pixel's trend is linear in. They are 1, the inputs, and the amplitudes
 * of any modes (surrogate/nested/modes.h). */
static inline int32_t itl_feature_count(const itl_description *description)
{
    return 1 + description->input_count + description->mode_count;
}

void itl_model_features(const isitl_model *model, const double *point, float *features);

/* The images at a normalised point: all channels for the nested recipe, and `level` alone for the
 * paper's. They lie in the plan's memory. */
float *itl_model_images(const isitl_model *model, const itl_plan *plan, const double *point,
                        int32_t level);

#endif
