#include "runtime/core/text.h"
#include "surrogate/calibration/calibration.h"

#include <stdio.h>

enum {
    MOST_NAMED = 5 /* outliers of one size that get a warning each; the rest share one */
};

size_t itl_calibration_errors(const itl_calibration_state *c, int size, int which)
{
    size_t count = 0;
    for (size_t track = 0; track < c->tracks->count; track++) {
        const double *sizes = c->sizes[track][size];
        if (sizes[ITL_MEASURED] > 0)
            c->scratch[count++] = fabs(sizes[which] / sizes[ITL_MEASURED] - 1);
    }
    return count;
}

static void name_track(const itl_calibration_state *c, size_t track, char *words, size_t size)
{
    const itl_track_record *record = &c->tracks->records[track];
    if (record->path)
        snprintf(words, size, "row %u", record->row);
    else
        snprintf(words, size, "track %zu", track + 1);
}

static void warn_of_track(const itl_calibration_state *c, size_t track, int size)
{
    const double *sizes = c->sizes[track][size];
    const char *path = c->tracks->records[track].path;
    char name[32];
    name_track(c, track, name, sizeof name);
    itl_note(c->tracks->arena.context, ISITL_NOTE_WARNING,
             "%s%s%s does not fit, so it has little weight: its %s is %.4g um, where %.4g um is "
             "expected without it; check its values and their units",
             path ? path : "", path ? ", " : "", name, itl_size_names[size],
             1e6 * sizes[ITL_MEASURED], 1e6 * sizes[ITL_AFTER]);
}

/* The worst first. It unmarks them as it goes. */
static void warn_of_outliers(const itl_calibration_state *c, int size, int32_t observed)
{
    char others[256] = "", name[32];
    int count = 0;
    for (;; count++) {
        itl_observation *worst = NULL;
        for (itl_observation *o = c->observations; o < c->observations + observed; o++)
            if (o->size == size && o->outlier &&
                (!worst || fabs(o->value - o->expected) > fabs(worst->value - worst->expected)))
                worst = o;
        if (!worst)
            break;
        worst->outlier = false;
        name_track(c, itl_track_of(c, worst), name, sizeof name);
        if (count < MOST_NAMED)
            warn_of_track(c, itl_track_of(c, worst), size);
        else if (strlen(others) + sizeof name < sizeof others)
            itl_list_append(others, sizeof others, name);
    }
    if (count > MOST_NAMED)
        itl_note(c->tracks->arena.context, ISITL_NOTE_WARNING,
                 "the %s does not fit in %d more, the worst first: %s", itl_size_names[size],
                 count - MOST_NAMED, others);
}

void itl_calibration_report(const itl_calibration_state *c, int size, int32_t observed)
{
    double *figures = c->model->correction->agreements[size].report, held = 0;
    for (const itl_observation *o = c->observations; o < c->observations + observed; o++)
        if (o->size == size) {
            c->sizes[itl_track_of(c, o)][size][ITL_AFTER] *= exp(o->expected);
            held += fabs(o->value - o->expected) <= o->half_width;
        }
    figures[ISITL_CALIBRATION_BEFORE] =
        itl_median(c->scratch, itl_calibration_errors(c, size, ITL_BEFORE));
    figures[ISITL_CALIBRATION_AFTER] =
        itl_median(c->scratch, itl_calibration_errors(c, size, ITL_AFTER));
    figures[ISITL_CALIBRATION_COVERAGE] = held / fmax(figures[ISITL_CALIBRATION_TRACKS], 1);
    warn_of_outliers(c, size, observed);
}

void itl_calibration_record(const itl_calibration_state *c, const char *origin, unsigned inherited)
{
    itl_correction *correction = c->model->correction;
    const char *old = correction->origin;
    size_t count = 0;
    for (size_t track = 0; track < c->tracks->count; track++)
        count += !c->seen[track] && !c->tracks->records[track].duplicate;
    const size_t outcomes = itl_outcome_count(c->model) - itl_outcome_count(c->tracks->model);
    char words[3 * sizeof correction->origin], tracks[40] = "", parts[48] = "";
    if (count)
        snprintf(tracks, sizeof tracks, "%zu track%s", count, count == 1 ? "" : "s");
    if (outcomes)
        snprintf(parts, sizeof parts, "%s%zu outcome%s", count ? " and " : "", outcomes,
                 outcomes == 1 ? "" : "s");
    if (count || outcomes)
        snprintf(words, sizeof words, "on %s%s%s%.1000s%s%s", tracks, parts,
                 origin && *origin ? " from " : "", origin ? origin : "",
                 *old ? "; before that " : "", old);
    else
        itl_text_copy(words, sizeof words, old);
    itl_text_copy(correction->origin, sizeof correction->origin, words);
    c->model->history->inherited = inherited;
}
