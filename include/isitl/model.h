/* A trained model: process settings in, isotherms out. It never changes, so threads may
 * share it. */
#ifndef ISITL_MODEL_H
#define ISITL_MODEL_H

#include <isitl/material.h>

ISITL_BEGIN_DECLS

enum {
    ISITL_MAX_INPUTS = 8,
    ISITL_MAX_SETTINGS = 24, /* inputs and constants together */
    ISITL_MAX_LEVELS = 16,
    ISITL_IMAGE_SIDE = 32,
    ISITL_TRACK_SIZES = 4, /* by isitl_dimension */
    ISITL_CALIBRATION_FIGURES = 4
};

typedef struct isitl_model isitl_model;

typedef enum isitl_recipe {
    ISITL_RECIPE_NESTED = 1, /* ray images and one network; surfaces cannot cross */
    ISITL_RECIPE_PAPER = 2   /* depth images and one network per level, as published */
} isitl_recipe;

/* What a model's predictions and 90% intervals are for. */
typedef enum isitl_reference {
    ISITL_REFERENCE_SOLVER = 0,         /* the solver that made its runs; real tracks differ more */
    ISITL_REFERENCE_NEW_LABORATORY = 1, /* a track measured on a machine that it knows nothing of */
    ISITL_REFERENCE_OWN_LABORATORY = 2  /* a new track like those that it was calibrated on */
} isitl_reference;

/* How a model agrees with the tracks that it was calibrated on. Errors are median relative ones. */
typedef enum isitl_calibration_figure {
    ISITL_CALIBRATION_TRACKS = 0,  /* how many had this size */
    ISITL_CALIBRATION_BEFORE = 1,  /* the error before the calibration */
    ISITL_CALIBRATION_AFTER = 2,   /* after it, with each track and its repeats left out in turn */
    ISITL_CALIBRATION_COVERAGE = 3 /* the share that then fell in their 90% intervals */
} isitl_calibration_figure;

/* The name of a built-in model, counting from 0, or NULL past the last. Those that end in "-depth"
 * take thermal images. */
ISITL_API const char *isitl_built_in_model(int32_t index);

/* `path` is a saved model, an exported blob or a material's JSON file, or if there is no such file
 * a built-in alloy, such as "316L". libisitl-runtime loads only blobs and built-in alloys. */
ISITL_API isitl_status isitl_model_load(const isitl_context *context, const char *path,
                                        isitl_model **model, isitl_error *error);

/* The model of any alloy, from its properties alone, for a Gaussian beam. A `wavelength` of 0 means
 * 1070 nm. `reference` is the solver or a new laboratory; isitl_model_load gives the second.
 *
 * Properties that are unlike those of its training get a warning that names them, and every
 * prediction is then extrapolated. Further out they fail with ISITL_ERROR_RANGE. The material may
 * be destroyed afterwards. This is not in libisitl-runtime. */
ISITL_API isitl_status isitl_model_from_material(const isitl_material *material, double wavelength,
                                                 isitl_reference reference, isitl_model **model,
                                                 isitl_error *error);

/* An existing file is replaced whole or not at all. */
ISITL_API isitl_status isitl_model_save(const isitl_model *model, const char *path,
                                        isitl_error *error);

/* The model's one serialisation: flat, versioned and checksummed. */
ISITL_API const void *isitl_model_blob(const isitl_model *model, size_t *size);

/* Uses a blob in place. It must be aligned to 8 bytes, at best to 64, and outlive the model. */
ISITL_API isitl_status isitl_model_open_blob(const isitl_context *context, const void *blob,
                                             size_t size, isitl_model **model, isitl_error *error);

ISITL_API void isitl_model_destroy(isitl_model *model);

ISITL_API isitl_recipe isitl_model_recipe(const isitl_model *model);

/* The first settings are the inputs, in the order that a prediction takes them. The rest were
 * constant in training, and the model holds for those values only. */
ISITL_API int32_t isitl_model_input_count(const isitl_model *model);

/* The same with any optional inputs, which follow the others and have defaults. A material's model
 * has one, the preheat. Every call that takes inputs with their count accepts either count. */
ISITL_API int32_t isitl_model_full_input_count(const isitl_model *model);

ISITL_API int32_t isitl_model_setting_count(const isitl_model *model);
ISITL_API const char *isitl_model_setting_name(const isitl_model *model, int32_t setting);
ISITL_API const char *isitl_model_setting_unit(const isitl_model *model, int32_t setting);

/* The lowest and highest value in training. */
ISITL_API void isitl_model_setting_range(const isitl_model *model, int32_t setting,
                                         double range[2]);

/* What a setting is if it is not given: a constant's value, no powder, and for an optional preheat
 * 300 K. Otherwise NaN. */
ISITL_API double isitl_model_setting_default(const isitl_model *model, int32_t setting);

/* The setting's number, or -1. Case and separators do not count, "velocity" finds "speed", and
 * "layer" finds "powder" if there is no layer. */
ISITL_API int32_t isitl_model_find_setting(const isitl_model *model, const char *name);

/* Fails with ISITL_ERROR_RANGE for another value of a constant, or for an input that lies beyond
 * its range by more than half of that range (in logarithms, if it is positive). A temperature
 * within 10 K of a constant is that constant. */
ISITL_API isitl_status isitl_model_check_setting(const isitl_model *model, int32_t setting,
                                                 double value, isitl_error *error);

/* Isotherms, coldest first. */
ISITL_API int32_t isitl_model_level_count(const isitl_model *model);
ISITL_API double isitl_model_level(const isitl_model *model, int32_t level);

/* The level of the solidus, which bounds the melt pool, or -1. */
ISITL_API int32_t isitl_model_melt_level(const isitl_model *model);

/* Whether keyholes and beads are modelled. */
ISITL_API int32_t isitl_model_has_free_surface(const isitl_model *model);

/* Either may be empty. */
ISITL_API const char *isitl_model_material(const isitl_model *model);
ISITL_API const char *isitl_model_origin(const isitl_model *model);

ISITL_API int32_t isitl_model_run_count(const isitl_model *model);

/* The mean relative error of the melt pool's length, width and depth (or the coldest level's) on
 * runs that were held out of training, before any calibration. Returns their number; with none, the
 * errors are NaN. */
ISITL_API int32_t isitl_model_test_error(const isitl_model *model, double errors[3]);

ISITL_API isitl_reference isitl_model_reference(const isitl_model *model);

/* Which tracks the model was calibrated on, in words, or "" if it was not. */
ISITL_API const char *isitl_model_calibration_origin(const isitl_model *model);

/* For one isitl_dimension, from the last calibration that measured it. With no tracks, the other
 * figures are NaN. For a new laboratory, each laboratory was left out in turn, not each track. */
ISITL_API double isitl_model_calibration(const isitl_model *model, int32_t dimension,
                                         isitl_calibration_figure figure);

/* Whether those figures are from an earlier calibration, because the last had no new track with
 * that size. */
ISITL_API int32_t isitl_model_calibration_inherited(const isitl_model *model, int32_t dimension);

/* The largest share of a training pool's volume that its images misrepresent. */
ISITL_API double isitl_model_misrepresented(const isitl_model *model);

ISITL_END_DECLS
#endif
