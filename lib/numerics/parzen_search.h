/* Bayesian search over a few discrete choices, by the tree-structured Parzen estimator. */
#ifndef ITL_NUMERICS_PARZEN_SEARCH_H
#define ITL_NUMERICS_PARZEN_SEARCH_H

#include "runtime/core/random.h"

enum {
    ITL_SEARCH_AXES = 4,
    ITL_MAX_TRIALS = 200
};

typedef struct {
    int32_t choices[ITL_SEARCH_AXES];
    double loss;
} itl_trial;

typedef struct {
    int32_t sizes[ITL_SEARCH_AXES]; /* the options along each axis, which are in some order */
    int32_t count;
    itl_trial trials[ITL_MAX_TRIALS]; /* best first */
} itl_search;

/* Fills in choices that have not been tried. False if there are none. */
bool itl_search_propose(const itl_search *search, itl_random *random, itl_trial *trial);

void itl_search_record(itl_search *search, const itl_trial *trial);

#endif
