/* One calibration in progress, which calibrate.c carries out and calibration_report.c describes. */
#ifndef ITL_SURROGATE_CALIBRATION_CALIBRATION_H
#define ITL_SURROGATE_CALIBRATION_CALIBRATION_H

#include "surrogate/calibration/discrepancy.h"
#include "surrogate/calibration/tracks.h"

/* In a row of the comparison. */
enum {
    ITL_MEASURED,
    ITL_BEFORE,
    ITL_AFTER
};

typedef struct {
    const isitl_tracks *tracks;
    isitl_model *model; /* the new one */
    double (*terms)[ITL_TERMS];
    double (*sizes)[ISITL_TRACK_SIZES][3]; /* measured is NaN for a size that is not used */
    bool *seen;                            /* by an earlier calibration, in all of its sizes */
    size_t seen_count;
    const itl_track_record **order; /* with repeats together */
    itl_observation *observations;
    double *scratch;
} itl_calibration_state;

static inline size_t itl_track_of(const itl_calibration_state *c,
                                  const itl_observation *observation)
{
    return (size_t)(observation->terms - c->terms[0]) / ITL_TERMS;
}

/* Returns the number of tracks with this size. It leaves in the scratch the relative errors of
 * their predictions `which`: ITL_BEFORE or ITL_AFTER. */
size_t itl_calibration_errors(const itl_calibration_state *c, int size, int which);

/* After the fit of its axis, which had `observed` observations: stores a size's figures, and warns
 * of its outliers. */
void itl_calibration_report(const itl_calibration_state *c, int size, int32_t observed);

/* Stores the origin, and `inherited`, which has a bit for each size that was not fitted. */
void itl_calibration_record(const itl_calibration_state *c, const char *origin, unsigned inherited);

#endif
