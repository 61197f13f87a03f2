/* Fitting a depth model to the measured depths of tracks. */
#include "monitoring/batch.h"
#include "monitoring/novelty.h"

#include <stdio.h>

/* The ridge penalty on the power law's slope: the variance of a cross-section's log depth (about
 * 0.1 squared) over the slope's prior variance (about 1/3 squared). It matters while the tracks are
 * few or alike. */
static const double ridge_penalty = 0.09;

/* A track is an outlier if the power law of the others misses it both by this factor, and by this
 * many of their own robust standard deviations. */
static const double outlier_factor = 2.5, outlier_deviations = 4;

typedef struct {
    int32_t run, frame; /* one of its frames, to name it by */
    double measured, predicted;
} track;

typedef struct {
    track *frames; /* one for each; `predicted` is 0 where it has no pool */
    float *descriptors;
    size_t descriptor_size;
} survey;

static void record_prediction(void *user, const itl_predicted *p)
{
    const survey *s = user;
    if (p->depth->flags & (ISITL_REFUSED | ISITL_NO_POOL))
        return;
    s->frames[p->frame].predicted = p->depth->sizes[ISITL_MELT_DEPTH][2];
    memcpy(s->descriptors + p->frame * s->descriptor_size, p->depth->descriptor,
           s->descriptor_size * sizeof(float));
}

static int by_track(const void *first, const void *second)
{
    const track *a = first, *b = second;
    return a->run != b->run             ? a->run - b->run
           : a->measured != b->measured ? itl_compare_doubles(&a->measured, &b->measured)
                                        : itl_compare_doubles(&a->predicted, &b->predicted);
}

static int by_depth(const void *first, const void *second)
{
    const track *a = first, *b = second;
    return a->measured != b->measured ? itl_compare_doubles(&a->measured, &b->measured)
                                      : a->frame - b->frame;
}

/* Replaces each track's frames by their median, and returns the number of tracks. */
static int32_t merge_tracks(track *frames, int32_t count)
{
    qsort(frames, count, sizeof *frames, by_track);
    int32_t tracks = 0;
    for (int32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && frames[end].run == frames[first].run &&
               frames[end].measured == frames[first].measured)
            end++;
        const double median =
            (frames[(first + end - 1) / 2].predicted + frames[(first + end) / 2].predicted) / 2;
        frames[tracks++] =
            (track){frames[first].run, frames[first].frame, frames[first].measured, median};
    }
    return tracks;
}

/* A power law by least squares in logarithms, on all tracks but `skipped`. */
static itl_calibration fit_tracks(const track *tracks, int32_t count, int32_t skipped)
{
    itl_calibration fit = {.range = {INFINITY, 0}};
    double x = 0, y = 0, xx = 0, xy = 0;
    for (int32_t i = 0; i < count; i++) {
        if (i == skipped)
            continue;
        const double from = log(tracks[i].predicted), ratio = log(tracks[i].measured) - from;
        x += from;
        y += ratio;
        xx += from * from;
        xy += from * ratio;
        fit.range[0] = fmin(fit.range[0], tracks[i].predicted);
        fit.range[1] = fmax(fit.range[1], tracks[i].predicted);
        fit.track_count++;
    }
    const double n = fit.track_count;
    /* Keep the calibration monotonic. */
    fit.slope = fmax((xy - x * y / n) / (xx - x * x / n + ridge_penalty), -0.9);
    fit.gain = exp((y - fit.slope * x) / n);
    return fit;
}

/* The logarithm of the measured depth over the fitted one. */
static double residual(const itl_calibration *fit, const track *t)
{
    return log(t->measured / (t->predicted * itl_calibration_factor(fit, t->predicted)));
}

/* The track whose ratio of measured to predicted is furthest from the median, if it does not fit.
 * Otherwise -1. */
static int32_t find_outlier(const track *tracks, int32_t count, double *scratch)
{
    for (int32_t i = 0; i < count; i++)
        scratch[i] = log(tracks[i].measured / tracks[i].predicted);
    const double median = itl_median(scratch, count);
    int32_t worst = 0;
    for (int32_t i = 0; i < count; i++) {
        scratch[i] = fabs(log(tracks[i].measured / tracks[i].predicted) - median);
        worst = scratch[i] > scratch[worst] ? i : worst;
    }
    const double from_median = scratch[worst];
    /* The median absolute deviation keeps a second outlier from hiding the first. The factor 1.48
     * makes it a standard deviation. */
    const double deviation = 1.48 * itl_median(scratch, count);
    const itl_calibration without = fit_tracks(tracks, count, worst);
    const double miss = fmin(from_median, fabs(residual(&without, &tracks[worst])));
    return miss > log(outlier_factor) && miss > outlier_deviations * deviation ? worst : -1;
}

static void name_track(const isitl_frames *frames, const track *t, char *words, size_t size)
{
    const double run = isitl_frames_value(frames, t->frame, ISITL_FRAME_RUN),
                 power = isitl_frames_value(frames, t->frame, ISITL_FRAME_POWER),
                 speed = isitl_frames_value(frames, t->frame, ISITL_FRAME_SPEED);
    const int used = isnan(run) ? snprintf(words, size, "the track of frame %d", t->frame)
                                : snprintf(words, size, "the track of run %g", run);
    if (!isnan(power + speed))
        snprintf(words + used, size - (size_t)used, " (%g W, %g mm/s)", power, 1e3 * speed);
}

/* Returns how many tracks remain, which is at least two thirds. */
static int32_t drop_outliers(const isitl_frames *frames, track *tracks, int32_t count,
                             double *scratch)
{
    for (int32_t spare = count / 3, worst;
         spare && (worst = find_outlier(tracks, count, scratch)) >= 0; spare--) {
        const track outlier = tracks[worst];
        const itl_calibration without = fit_tracks(tracks, count, worst);
        char name[128];
        name_track(frames, &outlier, name, sizeof name);
        itl_note(frames->arena.context, ISITL_NOTE_WARNING,
                 "%s does not fit, so it is left out: its depth is %.4g um, where %.4g um is "
                 "expected without it; check its value and its unit",
                 name, 1e6 * outlier.measured,
                 1e6 * outlier.measured / exp(residual(&without, &outlier)));
        tracks[worst] = tracks[--count];
    }
    return count;
}

/* A section that was matched to several runs by its power and speed is still one measurement, so
 * their frames become one track. */
static void join_runs(const isitl_frames *frames, track *list, int32_t count)
{
    static const isitl_frame_value settings[] = {ISITL_FRAME_POWER, ISITL_FRAME_SPEED};
    qsort(list, count, sizeof *list, by_depth);
    for (int32_t i = 1, first = 0; i < count; i++) {
        first = list[i].measured == list[first].measured ? first : i;
        for (int32_t earlier = i - 1; earlier >= first; earlier--) {
            bool same = true;
            for (size_t k = 0; k < ITL_LENGTH(settings); k++)
                same &= frames->values[list[i].frame][settings[k]] ==
                        frames->values[list[earlier].frame][settings[k]];
            if (same)
                list[i].run = list[earlier].run;
            if (same || isnan(frames->values[list[i].frame][ISITL_FRAME_POWER] +
                              frames->values[list[i].frame][ISITL_FRAME_SPEED]))
                break;
        }
    }
}

static itl_calibration calibration_of(const track *tracks, int32_t count)
{
    itl_calibration calibration = fit_tracks(tracks, count, -1);
    for (int32_t i = 0; i < count; i++) {
        const itl_calibration without = fit_tracks(tracks, count, i);
        const double ratio = tracks[i].predicted / tracks[i].measured;
        calibration.errors[0] += fabs(ratio - 1) / count;
        calibration.errors[1] +=
            fabs(ratio * itl_calibration_factor(&without, tracks[i].predicted) - 1) / count;
    }
    return calibration;
}

/* `runs` numbers each frame's run from 0. */
static isitl_status warn_of_unseen(const isitl_frames *frames, const track *list,
                                   const int32_t *runs, int32_t run_count, itl_arena *arena,
                                   isitl_error *error)
{
    bool *has_pool;
    ITL_NEW(has_pool, run_count, arena, error);
    for (int32_t i = 0; i < frames->count; i++)
        has_pool[runs[i]] |= list[i].predicted > 0;
    for (int32_t i = 0; i < frames->count; i++)
        if (list[i].run >= 0 && !isnan(list[i].measured) && !has_pool[runs[i]]) {
            char name[128];
            name_track(frames, &list[i], name, sizeof name);
            itl_note(arena->context, ISITL_NOTE_WARNING,
                     "%s is left out, because the model finds no pool in its frames", name);
            has_pool[runs[i]] = true;
        }
    return ISITL_OK;
}

static isitl_status survey_tracks(const isitl_depth_model *model, const isitl_frames *frames,
                                  const double *depths, survey *s, int32_t *kept, itl_arena *arena,
                                  isitl_error *error)
{
    bool *chosen;
    int32_t *runs, run_count;
    ITL_NEW(s->frames, frames->count, arena, error);
    ITL_NEW(s->descriptors, frames->count * s->descriptor_size, arena, error);
    ITL_NEW(chosen, frames->count, arena, error);
    ITL_NEW(runs, frames->count, arena, error);
    ITL_TRY(itl_frames_number_runs(frames, runs, &run_count, arena, error));
    for (int32_t i = 0; i < frames->count; i++) {
        chosen[i] = !isnan(depths[i]);
        if (chosen[i] && !(depths[i] > 1e-7 && depths[i] < 0.02))
            return ITL_FAIL(error, ISITL_ERROR_DATA,
                            "a track %g m deep cannot be right: depths are in metres", depths[i]);
        s->frames[i] = (track){itl_frame_is_labelled(frames, i) ? runs[i] : -1, i, depths[i]};
    }
    ITL_TRY(itl_depth_batch_run(&(itl_depth_batch){model, frames, "predicting", chosen, .raw = true,
                                                   .visit = record_prediction, .user = s},
                                error));
    ITL_TRY(warn_of_unseen(frames, s->frames, runs, run_count, arena, error));
    for (int32_t i = 0; i < frames->count; i++)
        if (s->frames[i].predicted > 0) {
            memmove(s->descriptors + *kept * s->descriptor_size,
                    s->descriptors + i * s->descriptor_size, s->descriptor_size * sizeof(float));
            s->frames[(*kept)++] = s->frames[i];
        }
    return ISITL_OK;
}

static isitl_status calibrate(const isitl_depth_model *model, const isitl_frames *frames,
                              const double *depths, isitl_depth_model **calibrated,
                              itl_arena *arena, isitl_error *error)
{
    itl_depth_description description = *model->description;
    survey s = {.descriptor_size = itl_descriptor_size(description.optics.side)};
    int32_t kept = 0;
    ITL_TRY(survey_tracks(model, frames, depths, &s, &kept, arena, error));
    join_runs(frames, s.frames, kept);
    const int32_t count = merge_tracks(s.frames, kept);
    if (count < 2 || count > 10000)
        return ITL_FAIL(
            error, ISITL_ERROR_DATA,
            "%s: %d measured tracks have frames with a pool, and calibration takes 2 to 10000",
            itl_frames_name(frames), count);
    double *scratch;
    ITL_NEW(scratch, count, arena, error);
    description.calibration =
        calibration_of(s.frames, drop_outliers(frames, s.frames, count, scratch));
    itl_reference_set references;
    ITL_TRY(itl_reference_set_choose(&references, model, s.descriptors, kept,
                                     description.optics.side, arena, error));
    return itl_depth_model_assemble(arena->context, &description, model->weights, &references,
                                    calibrated, error);
}

isitl_status isitl_depth_model_calibrate(const isitl_depth_model *model, const isitl_frames *frames,
                                         const double *track_depths, isitl_depth_model **calibrated,
                                         isitl_error *error)
{
    ITL_REQUIRE(calibrated, error);
    *calibrated = NULL;
    ITL_REQUIRE(model && frames && track_depths, error);
    itl_arena arena = itl_arena_on(model->arena.context);
    return itl_arena_end(&arena, calibrate(model, frames, track_depths, calibrated, &arena, error));
}
