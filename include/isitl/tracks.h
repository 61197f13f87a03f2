/* Measured single tracks and the outcomes of parts, and calibrating a model on them. */
#ifndef ISITL_TRACKS_H
#define ISITL_TRACKS_H

#include <isitl/model.h>

ISITL_BEGIN_DECLS

enum {
    ISITL_MAX_TRACKS = 10000
};

typedef struct isitl_tracks isitl_tracks;

typedef enum isitl_outcome {
    ISITL_OUTCOME_DENSE = 0,  /* with none of the three defects */
    ISITL_OUTCOME_POROUS = 1, /* by lack of fusion or by a keyhole, whichever is likelier */
    ISITL_OUTCOME_LACK_OF_FUSION = 2,
    ISITL_OUTCOME_KEYHOLING = 3,
    ISITL_OUTCOME_BALLED = 4,
    ISITL_OUTCOME_NOT_BALLED = 5
} isitl_outcome;

/* The model must be of the nested recipe, know its solidus, and outlive the tracks. */
ISITL_API isitl_status isitl_tracks_create(const isitl_model *model, isitl_tracks **tracks,
                                           isitl_error *error);
ISITL_API void isitl_tracks_destroy(isitl_tracks *tracks);

/* `inputs` are in the model's order, and `sizes` by isitl_dimension. A size that is NaN or 0 is not
 * used, nor is a keyhole's depth if the model has no free surface. Settings may repeat, but a track
 * with the same settings and sizes as an earlier one is not used. */
ISITL_API isitl_status isitl_tracks_add(isitl_tracks *tracks, const double *inputs, int32_t count,
                                        const double sizes[4], isitl_error *error);

/* How a part came out. With a hatch of 0 it is a single track, which can only be balled or not, or
 * have a keyhole's pores. A calibrated model keeps its outcomes, and they move its planner's
 * limits. */
ISITL_API isitl_status isitl_tracks_add_outcome(isitl_tracks *tracks, const double *inputs,
                                                int32_t count, double hatch, double layer,
                                                isitl_outcome outcome, isitl_error *error);

/* Adds the rows of a table (docs/tables.md), or after a failure none. It leaves out, with a
 * warning, rows of other alloys, exact repeats, and rows with settings that are blank or that the
 * model cannot answer for. A blank preheat is room temperature, and a blank powder is unknown. */
ISITL_API isitl_status isitl_tracks_add_table(isitl_tracks *tracks, const char *path,
                                              isitl_error *error);

/* The same with settings that have no column, as table.h describes `given`. "alloy=NAME" selects
 * that alloy's rows in place of the model's. */
ISITL_API isitl_status isitl_tracks_add_table_with(isitl_tracks *tracks, const char *path,
                                                   const char *const *given, int32_t given_count,
                                                   isitl_error *error);

/* What the last table left out, in lines of words, or "". The context's notes have it too. */
ISITL_API const char *isitl_tracks_remarks(const isitl_tracks *tracks);

ISITL_API int32_t isitl_tracks_count(const isitl_tracks *tracks);

/* A new model, whose whole field is stretched to agree with the tracks, and whose intervals are for
 * a new measurement. It builds on any earlier calibration, and does not need the old model.
 * Tracks that the model was already calibrated on are not used again, and tracks that do not fit
 * the rest get little weight. Both get a warning.
 *
 * `origin` is words about the tracks, or NULL. `comparison`, unless NULL, is [tracks][4][3]: each
 * size as measured, as the old model gives it, and as the new one does when that track and its
 * repeats are left out. A size that is not used has NaN as measured. If the model has seen every
 * track, both predictions are its own. */
ISITL_API isitl_status isitl_tracks_calibrate(const isitl_tracks *tracks, const char *origin,
                                              double *comparison, isitl_model **model,
                                              isitl_error *error);

/* The outcomes that a model is calibrated on. `inputs` has room for all the model's inputs, with
 * its optional ones, and `part` gets the hatch and the layer. */
ISITL_API int32_t isitl_model_outcome_count(const isitl_model *model);
ISITL_API isitl_status isitl_model_outcome(const isitl_model *model, int32_t index, double *inputs,
                                           double part[2], isitl_outcome *outcome,
                                           isitl_error *error);

ISITL_END_DECLS
#endif
