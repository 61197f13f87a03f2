/* The tracks' contents. */
#ifndef ITL_SURROGATE_CALIBRATION_TRACKS_H
#define ITL_SURROGATE_CALIBRATION_TRACKS_H

#include "runtime/model/estimate.h"

#include <isitl/tracks.h>

typedef struct {
    double point[ISITL_MAX_INPUTS];
    double sizes[ISITL_TRACK_SIZES]; /* positive, or NaN */
    uint64_t fingerprint;            /* of the point and the sizes */
    const char *path;                /* of its table, or NULL */
    uint32_t row;
    bool duplicate;      /* of an earlier track; its sizes are then all NaN */
    bool unknown_powder; /* the point has the middle of the powder's likely range */
} itl_track_record;

struct isitl_tracks {
    itl_arena arena;
    const isitl_model *model;
    itl_track_record *records;
    size_t count, capacity;
    itl_trial *outcomes;
    size_t outcome_count, outcome_capacity;
    char remarks[4096];
};

extern const char *const itl_size_names[ISITL_TRACK_SIZES];

/* What the powder may have been where a track does not say. The model must have that setting. */
void itl_unknown_powder_range(const isitl_model *model, double range[2]);

/* Fails for a hatch or a layer that no part can have. `name` is one of those two words. */
isitl_status itl_check_spacing(const char *name, double value, isitl_error *error);

/* Checks a part's settings, and fills all but its outcome. */
isitl_status itl_trial_init(const isitl_model *model, const double *inputs, int32_t count,
                            double hatch, double layer, itl_trial *part, isitl_error *error);

/* Fails for a size that no pool can have. NaN passes. */
isitl_status itl_check_size(int size, double value, isitl_error *error);

#endif
