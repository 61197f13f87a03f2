/* Turns a model's outcomes into sightings of each defect. */
#include "planning/planner.h"

#include <isitl/tracks.h>

typedef enum {
    UNKNOWN,
    ABSENT,
    PRESENT
} finding;

/* Pores of no stated kind are put down to the likelier cause. */
static finding find(const itl_trial *part, const double margins[ITL_DEFECTS], int defect)
{
    const int likelier = margins[ISITL_LACK_OF_FUSION] > margins[ISITL_KEYHOLING]
                             ? ISITL_LACK_OF_FUSION
                             : ISITL_KEYHOLING;
    switch (part->outcome) {
    case ISITL_OUTCOME_DENSE:
        return ABSENT;
    case ISITL_OUTCOME_POROUS:
        return defect == likelier ? PRESENT : UNKNOWN;
    case ISITL_OUTCOME_LACK_OF_FUSION:
        return defect == ISITL_LACK_OF_FUSION ? PRESENT : UNKNOWN;
    case ISITL_OUTCOME_KEYHOLING:
        return defect == ISITL_KEYHOLING ? PRESENT : UNKNOWN;
    case ISITL_OUTCOME_BALLED:
        return defect == ISITL_BALLING ? PRESENT : UNKNOWN;
    case ISITL_OUTCOME_NOT_BALLED:
        return defect == ISITL_BALLING ? ABSENT : UNKNOWN;
    default:
        return UNKNOWN;
    }
}

static isitl_status learn(isitl_planner *planner, itl_arena *arena, isitl_error *error)
{
    const size_t count = itl_outcome_count(planner->model);
    const itl_trial *parts = planner->model->outcomes;
    double (*margins)[ITL_DEFECTS], results[ITL_PLAN_RESULTS];
    itl_sighting *sightings;
    ITL_NEW(margins, count, arena, error);
    ITL_NEW(sightings, count, arena, error);
    for (size_t i = 0; i < count; i++)
        itl_planner_margins(planner, &parts[i], margins[i], results);
    for (int defect = 0; defect < ITL_DEFECTS; defect++) {
        size_t seen = 0;
        for (size_t i = 0; i < count; i++) {
            const finding found = find(&parts[i], margins[i], defect);
            /* Where the model has no pool or no keyhole, no limit can agree with the outcome. */
            if (found != UNKNOWN && fabs(margins[i][defect]) < ITL_CERTAIN_MARGIN)
                sightings[seen++] =
                    (itl_sighting){parts[i].point, margins[i][defect], found == PRESENT};
        }
        itl_experience_fit(&planner->experience[defect], sightings, seen);
    }
    return ISITL_OK;
}

isitl_status itl_planner_learn(isitl_planner *planner, isitl_error *error)
{
    if (!itl_outcome_count(planner->model))
        return ISITL_OK;
    itl_arena arena = itl_arena_on(planner->arena.context);
    return itl_arena_end(&arena, learn(planner, &arena, error));
}
