#include "surrogate/calibration/history.h"

#include "surrogate/calibration/outcomes.h"

#include <stdlib.h>

static int compare_fingerprints(const void *a, const void *b)
{
    const uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

isitl_status itl_history_extend(const isitl_tracks *tracks, bool *seen, isitl_model **model,
                                itl_arena *arena, isitl_error *error)
{
    const isitl_model *parent = tracks->model;
    const size_t old_count = itl_history_count(parent);
    size_t count = old_count;
    uint64_t *all;
    ITL_NEW(all, old_count + tracks->count, arena, error);
    if (old_count)
        memcpy(all, parent->history->fingerprints, old_count * sizeof *all);
    for (size_t i = 0; i < tracks->count; i++) {
        const itl_track_record *record = &tracks->records[i];
        seen[i] = bsearch(&record->fingerprint, all, old_count, sizeof *all,
                          compare_fingerprints) != nullptr;
        if (!seen[i] && !record->duplicate)
            all[count++] = record->fingerprint;
    }
    qsort(all, count, sizeof *all, compare_fingerprints);
    itl_trial *outcomes;
    size_t outcome_count;
    ITL_TRY(itl_merge_outcomes(tracks, &outcomes, &outcome_count, arena, error));
    ITL_TRY(itl_model_create_calibrated(parent, count, outcome_count, model, error));
    if (outcome_count)
        memcpy((*model)->outcomes, outcomes, outcome_count * sizeof *outcomes);
    memcpy((*model)->history->fingerprints, all, count * sizeof *all);
    return ISITL_OK;
}

bool itl_history_matches_figures(const isitl_tracks *tracks, int size, double *scratch)
{
    const isitl_model *model = tracks->model;
    size_t count = 0;
    for (size_t i = 0; i < tracks->count; i++)
        count += tracks->records[i].sizes[size] > 0;
    if (!count || (double)count != isitl_model_calibration(model, size, ISITL_CALIBRATION_TRACKS))
        return false;
    count = 0;
    for (const itl_track_record *r = tracks->records; r < tracks->records + tracks->count; r++) {
        if (!(r->sizes[size] > 0))
            continue;
        itl_estimate uncorrected;
        double sizes[ISITL_TRACK_SIZES];
        itl_model_scalars(model, r->point, itl_scalar_count(&model->description->imaging),
                          uncorrected.scalars);
        itl_estimate_sizes(model, &uncorrected, isitl_model_melt_level(model), sizes);
        scratch[count++] = fabs(sizes[size] / r->sizes[size] - 1);
    }
    /* An error of exactly 1 is that of any track for which the model predicts no pool. */
    const double before = isitl_model_calibration(model, size, ISITL_CALIBRATION_BEFORE);
    return before != 1 && fabs(itl_median(scratch, count) - before) <= 1e-7 * before;
}
