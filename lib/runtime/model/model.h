/* A field model's contents, which lie in the sections of its blob (model_blob.c). The structs are
 * stored as they lie in memory, so they never change: new data goes into a new section. */
#ifndef ITL_RUNTIME_MODEL_MODEL_H
#define ITL_RUNTIME_MODEL_MODEL_H

#include "runtime/blob/blob.h"
#include "runtime/model/any_alloy.h"
#include "runtime/model/correction.h"
#include "runtime/model/outcome.h"
#include "runtime/nn/plan.h"

enum {
    ITL_MAX_STAGES = 8, /* one regression, and one more for each transfer */
    ITL_MAX_MODES = 48,
    ITL_MAX_FEATURES = 1 + ISITL_MAX_INPUTS + ITL_MAX_MODES,
    ITL_MAX_SAMPLES = 1 << 20, /* snapshots in a dataset */
};

typedef struct {
    char name[64], unit[16];
} itl_label;

enum {
    ITL_HEADING_SIZE = sizeof(itl_label) + 4
};

/* The name with any unit in brackets, as in "speed (m/s)". */
void itl_label_heading(const itl_label *label, char heading[ITL_HEADING_SIZE]);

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

    /* For the paper recipe only. The network's output times `depth_scale` is a depth, and losses[i]
     * is the training loss of level i. */
    double depth_scale, losses[ISITL_MAX_LEVELS];

    /* Nested recipe: the stages' predictions add up. The half-width of a scalar's 90% interval is
     * its interval factor times the last stage's standard deviation. */
    int32_t mode_count, calibrated;
    itl_matern_kernel stages[ITL_MAX_STAGES];
    double interval_factors[ITL_MAX_SCALARS];

    itl_network network; /* all zero if a nested model has none */
} itl_description;

struct isitl_model {
    itl_arena arena;
    itl_blob blob;
    itl_description *description;
    float *weights; /* paper: a set for each level */
    union {
        float *trend;       /* nested: [features][pixels][channels] */
        float *shape_modes; /* with no stages: an itl_shape_modes */
    };
    double *samples;                      /* the training inputs, normalised */
    double *support[ITL_MAX_STAGES];      /* [count][inputs] */
    double *coefficients[ITL_MAX_STAGES]; /* [basis][scalars] */
    double *modes;                        /* [last stage's basis][modes] */
    /* Intervals come from the correction if the model is calibrated, and otherwise from the
     * whitener (see itl_variance). The other is NULL. */
    double *whitener;
    itl_correction *correction;
    /* A nested model with no stages has this in place of the other arrays. */
    itl_any_alloy *any_alloy;
    itl_history *history;                 /* or NULL */
    itl_trial *outcomes;                  /* that it was calibrated on, or NULL */
    uint32_t history_size, outcomes_size; /* in bytes */
};

extern const itl_blob_format itl_model_format;

/* Makes a model with a copy of the description and arrays of zeros. The caller fills them, and then
 * calls itl_blob_write_checksums. */
isitl_status itl_model_create(const isitl_context *context, const itl_description *description,
                              isitl_model **model, isitl_error *error);

/* The same for a calibrated copy of `parent`. Its correction is the parent's, or zeros if that has
 * none. Its history and its outcomes are zeros, with room for these counts. */
isitl_status itl_model_create_calibrated(const isitl_model *parent, size_t track_count,
                                         size_t outcome_count, isitl_model **model,
                                         isitl_error *error);

/* Like isitl_model_open_blob, into a new handle whose arena may already hold the blob. */
isitl_status itl_model_attach(isitl_model *model, itl_blob blob, isitl_error *error);

/* The number of fingerprints in the model's history. */
static inline size_t itl_history_count(const isitl_model *model)
{
    return model->history ? (model->history_size - sizeof(itl_history)) / sizeof(uint64_t) : 0;
}

static inline size_t itl_outcome_count(const isitl_model *model)
{
    return model->outcomes ? model->outcomes_size / sizeof(itl_trial) : 0;
}

static inline bool itl_takes_input_count(const isitl_model *model, int32_t count)
{
    return itl_within(count, isitl_model_input_count(model), model->description->input_count);
}

static inline size_t itl_image_size(const itl_imaging *imaging)
{
    return (size_t)ITL_PIXELS * itl_channels(imaging);
}

/* A setting whose range is normalised to -1 to 1, unless it is one value. */
itl_setting itl_setting_spanning(const itl_label *label, double low, double high, bool logarithmic);

double itl_normalise(const itl_setting *setting, double value);
double itl_denormalise(const itl_setting *setting, double normalised);

/* A setting's value at a normalised point, or NaN for -1. */
double itl_setting_at(const itl_description *description, int32_t setting, const double *point);

/* A normalised point's distance from the trained range, which is 0 inside it. */
double itl_model_beyond(const isitl_model *model, const double *point);

/* The training inputs nearest to a normalised point, and their squared distance. */
const double *itl_model_nearest(const isitl_model *model, const double *point, double *distance);
#define ITL_SAME_POINT 1e-14

/* Nested recipe: the first `count` scalars at a normalised point, before any calibration. */
void itl_model_scalars(const isitl_model *model, const double *point, int32_t count,
                       double *scalars);

/* Nested recipe: the last stage's standard deviation at that point, enlarged outside the trained
 * range. */
double itl_model_deviation(const isitl_model *model, const double *point);

/* Nested recipe: the number of features that each pixel's trend is linear in. They are 1, the
 * inputs, and the amplitudes of any principal modes (surrogate/nested/modes.h). */
static inline int32_t itl_feature_count(const itl_description *description)
{
    return 1 + description->input_count + description->mode_count;
}

void itl_model_features(const isitl_model *model, const double *point, float *features);

/* Prepares a plan for itl_model_images. For a model with no network, it holds only the backend and
 * the memory for the images. */
isitl_status itl_model_plan_init(const isitl_model *model, itl_plan *plan, itl_arena *arena,
                                 isitl_error *error);

/* The images at a normalised point: all channels for the nested recipe, and `level` alone for the
 * paper's. They lie in the plan's memory. */
float *itl_model_images(const isitl_model *model, const itl_plan *plan, const double *point,
                        int32_t level);

#endif
