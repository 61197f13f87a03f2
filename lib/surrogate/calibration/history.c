#include "surrogate/calibration/history.h"

enum {
    MOST_PARTS = 60 /* spans for one calibration, besides the whole */
};

const itl_history *itl_history_of(const itl_correction *correction)
{
    static const itl_history none;
    const itl_history *history = &correction->with_history.history;
    const bool present =
        memchr(correction->origin, 0, sizeof correction->with_history.origin) != NULL;
    return present && history->count <= ITL_HISTORY_SPANS ? history : &none;
}

static size_t span_length(const itl_history *history, size_t span)
{
    return history->lengths[span] & ~ITL_WHOLE_TABLE;
}

/* A span's sum does not depend on the order within it, so it is looked for by a sliding window. */
void itl_history_find(const itl_correction *correction, const isitl_tracks *tracks, bool *seen)
{
    const itl_history *history = itl_history_of(correction);
    for (size_t span = 0; span < history->count; span++) {
        const size_t length = span_length(history, span);
        uint32_t sum = 0;
        for (size_t end = 0; length && end < tracks->count; end++) {
            sum += (uint32_t)tracks->records[end].fingerprint;
            sum -= end >= length ? (uint32_t)tracks->records[end - length].fingerprint : 0;
            if (end + 1 >= length && sum == history->sums[span])
                memset(seen + end + 1 - length, true, length);
        }
    }
}

/* A full history forgets the oldest part of a table, and only then the oldest whole table. */
static void add_span(itl_history *history, const itl_track_record *records, size_t length,
                     unsigned flags)
{
    if (history->count >= ITL_HISTORY_SPANS) {
        size_t oldest = 0;
        while (oldest < ITL_HISTORY_SPANS && history->lengths[oldest] & ITL_WHOLE_TABLE)
            oldest++;
        if (oldest == ITL_HISTORY_SPANS && !flags)
            return;
        history->count = ITL_HISTORY_SPANS - 1;
        for (size_t i = oldest % ITL_HISTORY_SPANS; i < history->count; i++) {
            history->sums[i] = history->sums[i + 1];
            history->lengths[i] = history->lengths[i + 1];
        }
    }
    uint32_t sum = 0;
    for (size_t i = 0; i < length; i++)
        sum += (uint32_t)records[i].fingerprint;
    history->sums[history->count] = sum;
    history->lengths[history->count++] = (uint16_t)(length | flags);
}

void itl_history_add(itl_history *history, const isitl_tracks *tracks, const bool *seen)
{
    size_t fresh = 0;
    for (size_t i = 0; i < tracks->count; i++)
        fresh += !seen[i];
    if (!fresh)
        return;
    add_span(history, tracks->records, tracks->count, ITL_WHOLE_TABLE);
    const size_t most = (fresh + MOST_PARTS - 1) / MOST_PARTS;
    for (size_t first = 0, length; tracks->count > 1 && first < tracks->count;
         first += ITL_MAX(length, 1)) {
        for (length = 0; length < most && first + length < tracks->count && !seen[first + length];)
            length++;
        if (length)
            add_span(history, tracks->records + first, length, 0);
    }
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

int32_t isitl_model_calibration_inherited(const isitl_model *model, int32_t dimension)
{
    return isitl_model_calibration(model, dimension, ISITL_CALIBRATION_TRACKS) > 0 &&
           itl_history_of(model->correction)->inherited >> dimension & 1;
}
