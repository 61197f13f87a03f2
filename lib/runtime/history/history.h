/* The heat that a scan has put into a half-space, compressed by age.
 *
 * Heat given off a time t ago is now a Gaussian whose variance has grown by 2 alpha t along each
 * axis. Recent heat is kept as the segments that gave it, and is integrated by quadrature
 * (terms.h). Older heat is cut into puffs: Gaussians with the energy, mean and covariance of what
 * they stand for. As puffs widen, neighbours of a similar age merge, which conserves those moments.
 * Their number then grows only with the logarithm of the time.
 */
#ifndef ITL_RUNTIME_HISTORY_HISTORY_H
#define ITL_RUNTIME_HISTORY_HISTORY_H

#include "runtime/core/arena.h"
#include "runtime/history/vector.h"

enum {
    ITL_RECENT_SEGMENTS = 128,
    ITL_TERM_LANES = 16 /* arrays of puffs and of terms are padded to the widest vector */
};

/* In seconds: heat that is younger is cheaper to integrate than to keep as puffs. */
#define ITL_RECENT_AGE 1e-3

typedef struct {
    double diffusivity, heat_capacity;
    double depth_variance; /* of the source */
} itl_medium;

/* A puff's values. Places are from the history's origin, and variances are at its epoch. */
enum {
    ITL_PUFF_ENERGY,
    ITL_PUFF_X,
    ITL_PUFF_Y,
    ITL_PUFF_XX, /* the covariance */
    ITL_PUFF_XY,
    ITL_PUFF_YY,
    ITL_PUFF_ZZ,
    ITL_PUFF_OWN,     /* the mean variance in the plane of the Gaussians that it stands for */
    ITL_PUFF_SCATTER, /* the variance of their variances */
    ITL_PUFF_VALUES
};

typedef struct {
    itl_medium medium;
    double origin[2], epoch;
    float *puffs[ITL_PUFF_VALUES]; /* roughly from the oldest to the newest */
    int32_t puff_count, puff_capacity;
    int32_t next_merge; /* the count at which puffs are next merged */
    bool coarsened;     /* they did not fit, and were merged beyond the tolerance */
    int32_t recent_count;
    itl_segment recent[ITL_RECENT_SEGMENTS];
} itl_heat_history;

/* `capacity` is a multiple of ITL_TERM_LANES. */
isitl_status itl_heat_history_init(itl_heat_history *history, int32_t capacity, itl_arena *arena,
                                   isitl_error *error);

void itl_heat_history_clear(itl_heat_history *history, itl_medium medium);

/* Segments come in the order of time. The history then holds only from this one's start on. */
void itl_heat_history_add(itl_heat_history *history, const itl_segment *segment);

/* Compresses the heat that was given off before `until`, which is earlier than `now`. The history
 * then holds only from `now` on. */
void itl_heat_history_compress(itl_heat_history *history, double now, double until);

static inline bool itl_heat_history_is_empty(const itl_heat_history *history)
{
    return !history->puff_count && !history->recent_count;
}

#endif
