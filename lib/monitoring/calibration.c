/* Calibrating a depth model on the measured depths of tracks. */
#include "monitoring/batch.h"
#include "monitoring/novelty.h"
#include "monitoring/track_fit.h"

#include <stdio.h>

constexpr int32_t most_tracks = 10000;
constexpr int32_t most_frames_of_a_track = 64;

/* A track is an outlier if the fit to the others misses it both by this factor, and by this many of
 * their own robust standard deviations. */
constexpr double outlier_factor = 2.5;
constexpr double outlier_deviations = 4;

/* A calibration's error must be under this share of a constant depth's, which it could match by
 * chance. */
constexpr double share_of_constant = 0.8;

/* A track's frames become familiar if the fit to the others comes within this factor of it. */
constexpr double familiar_factor = 1.35;

typedef struct {
    const isitl_depth_model *model;
    const isitl_frames *frames;
    const double *depths; /* measured, for each frame */
    itl_arena *arena;
    bool *chosen;    /* the frames to predict */
    bool *has_pool;  /* of those */
    int32_t *tracks; /* each frame's */
    int32_t *places; /* of each chosen frame in `used` */
    int32_t track_count;

    itl_track_frame *used;
    float *descriptors;        /* of the used frames, by their places */
    double *measured, *errors; /* for each track, as itl_fit_tracks has them */
    double *scratch;
    itl_measured_tracks fitted;
    itl_depth_regression *regression;
} calibrating;

static void name_track(const isitl_frames *frames, int32_t frame, char *words, size_t size)
{
    const double run = isitl_frames_value(frames, frame, ISITL_FRAME_RUN),
                 power = isitl_frames_value(frames, frame, ISITL_FRAME_POWER),
                 speed = isitl_frames_value(frames, frame, ISITL_FRAME_SPEED);
    const int used = isnan(run) ? snprintf(words, size, "the track of frame %d", frame)
                                : snprintf(words, size, "the track of run %g", run);
    if (!isnan(power + speed))
        snprintf(words + used, size - (size_t)used, " (%g W, %g mm/s)", power, 1e3 * speed);
}

/* Frames with the same depth and run are one track. A section that was matched to several runs by
 * its power and speed is still one measurement, so those stand for the run where they are known. */
static isitl_status number_tracks(calibrating *c, isitl_error *error)
{
    itl_frame_key *labels;
    int32_t count = 0;
    ITL_NEW(labels, c->frames->count, c->arena, error);
    for (int32_t i = 0; i < c->frames->count; i++) {
        const double *v = c->frames->values[i], depth = c->depths[i];
        if (isnan(depth))
            continue;
        if (!(depth > 1e-7 && depth < 0.02))
            return ITL_FAIL(error, ISITL_ERROR_DATA,
                            "a track %g m deep cannot be right: depths are in metres", depth);
        c->chosen[i] = true;
        labels[count++] =
            !isnan(v[ISITL_FRAME_POWER] + v[ISITL_FRAME_SPEED])
                ? (itl_frame_key){{depth, 2, v[ISITL_FRAME_POWER], v[ISITL_FRAME_SPEED]}, i}
            : !isnan(v[ISITL_FRAME_RUN]) ? (itl_frame_key){{depth, 1, v[ISITL_FRAME_RUN]}, i}
                                         : (itl_frame_key){{depth}, i};
    }
    qsort(labels, count, sizeof *labels, itl_compare_frame_keys);
    for (int32_t i = 0; i < count; i++) {
        c->track_count += !i || itl_compare_frame_keys(&labels[i - 1], &labels[i]);
        c->tracks[labels[i].frame] = c->track_count - 1;
    }
    return c->track_count <= most_tracks
               ? ISITL_OK
               : ITL_FAIL(error, ISITL_ERROR_DATA,
                          "%s has %d measured tracks, and calibration takes up to %d",
                          itl_frames_name(c->frames), c->track_count, most_tracks);
}

static void record_pool(void *user, const itl_predicted *p)
{
    const calibrating *c = user;
    c->has_pool[p->frame] = !(p->depth->flags & (ISITL_REFUSED | ISITL_NO_POOL));
}

static void record_frame(void *user, const itl_predicted *p)
{
    const calibrating *c = user;
    const isitl_depth *depth = p->depth;
    const size_t place = c->places[p->frame], size = itl_descriptor_size(depth->view.optics.side);
    itl_track_frame *used = &c->used[place];
    *used = (itl_track_frame){c->tracks[p->frame], p->frame, .seen = depth->seen,
                              .parent = itl_depth_calibrated(depth).mean, .prior = NAN};
    if (c->model->parts.alloy)
        used->prior = itl_alloy_prior(c->model, depth->prior.settings).mean + depth->growth.mean;
    memcpy(used->features, depth->features, sizeof used->features);
    memcpy(c->descriptors + place * size, depth->descriptor, size * sizeof(float));
}

static isitl_status visit_chosen(calibrating *c, void (*visit)(void *, const itl_predicted *),
                                 isitl_error *error)
{
    return itl_depth_batch_run(&(itl_depth_batch){c->model, c->frames, "predicting", c->chosen,
                                                  .raw = true, .visit = visit, .user = c},
                               error);
}

/* Keeps the frames with a pool, without the start of each pass of each track. */
static isitl_status drop_start_up(const calibrating *c, isitl_error *error)
{
    int32_t *passes, run_count;
    ITL_NEW(passes, c->frames->count, c->arena, error);
    ITL_TRY(itl_frames_number_runs(c->frames, passes, &run_count, c->arena, error));
    for (int32_t i = 0; i < c->frames->count; i++) {
        if (isnan(c->frames->values[i][ISITL_FRAME_RUN]))
            passes[i] = run_count + c->tracks[i];
        c->chosen[i] = c->has_pool[i];
    }
    return itl_frames_drop_start_up(c->frames, passes, c->chosen, c->arena, error);
}

/* Thins each track's frames evenly, and numbers only the tracks that have any. */
static isitl_status choose_frames(calibrating *c, isitl_error *error)
{
    struct {
        int32_t count, seen, number;
    } *tracks;
    ITL_NEW(tracks, c->track_count, c->arena, error);
    ITL_NEW(c->measured, c->track_count, c->arena, error);
    ITL_TRY(drop_start_up(c, error));
    for (int32_t i = 0; i < c->frames->count; i++)
        if (c->chosen[i])
            tracks[c->tracks[i]].count++;
    for (int32_t i = 0; i < c->frames->count; i++) {
        if (isnan(c->depths[i]))
            continue;
        auto track = &tracks[c->tracks[i]];
        if (!track->count && !track->seen++) {
            char name[128];
            name_track(c->frames, i, name, sizeof name);
            itl_note(c->arena->context, ISITL_NOTE_WARNING,
                     "%s is left out, because the model finds no pool in its frames", name);
        }
        if (!c->chosen[i])
            continue;
        if (!track->seen) {
            track->number = c->fitted.track_count++;
            c->measured[track->number] =
                itl_log_depth(&c->model->description->optics, c->depths[i]);
        }
        c->tracks[i] = track->number;
        c->chosen[i] = track->seen++ % ((track->count - 1) / most_frames_of_a_track + 1) == 0;
        c->places[i] = c->fitted.frame_count;
        c->fitted.frame_count += c->chosen[i];
    }
    return c->fitted.track_count >= 2
               ? ISITL_OK
               : ITL_FAIL(error, ISITL_ERROR_DATA,
                          "%s: %d measured tracks have frames with a pool, and calibration takes 2 "
                          "to %d",
                          itl_frames_name(c->frames), c->fitted.track_count, most_tracks);
}

static isitl_status survey(calibrating *c, isitl_error *error)
{
    const size_t count = c->frames->count;
    ITL_NEW(c->chosen, count, c->arena, error);
    ITL_NEW(c->has_pool, count, c->arena, error);
    ITL_NEW(c->tracks, count, c->arena, error);
    ITL_NEW(c->places, count, c->arena, error);
    ITL_TRY(number_tracks(c, error));
    ITL_TRY(visit_chosen(c, record_pool, error));
    ITL_TRY(choose_frames(c, error));
    ITL_NEW(c->used, c->fitted.frame_count, c->arena, error);
    ITL_NEW(c->descriptors,
            c->fitted.frame_count * itl_descriptor_size(c->model->description->optics.side),
            c->arena, error);
    ITL_NEW(c->errors, c->track_count, c->arena, error);
    ITL_NEW(c->scratch, 2 * (size_t)c->track_count, c->arena, error);
    ITL_NEW(c->regression, 1, c->arena, error);
    c->fitted.frames = c->used;
    c->fitted.measured = c->measured;
    return visit_chosen(c, record_frame, error);
}

static isitl_status fit(const calibrating *c, isitl_error *error)
{
    itl_arena arena = itl_arena_on(c->arena->context);
    *c->regression = (itl_depth_regression){};
    return itl_arena_end(&arena,
                         itl_fit_tracks(&c->fitted, c->regression, c->errors, &arena, error));
}

/* The track that is furthest from the median error, if it does not fit. Otherwise -1. The median
 * absolute deviation keeps a second outlier from hiding the first. */
static int32_t find_outlier(const calibrating *c)
{
    const int32_t count = c->fitted.track_count;
    memcpy(c->scratch, c->errors, count * sizeof *c->scratch);
    const double median = itl_median(c->scratch, count);
    int32_t worst = 0;
    for (int32_t i = 0; i < count; i++) {
        c->scratch[i] = fabs(c->errors[i] - median);
        worst = c->scratch[i] > c->scratch[worst] ? i : worst;
    }
    const double miss = fmin(c->scratch[worst], fabs(c->errors[worst]));
    const double deviation = 1.48 * itl_median(c->scratch, count);
    return miss > log(outlier_factor) && miss > outlier_deviations * deviation ? worst : -1;
}

static void drop_track(calibrating *c, int32_t dropped)
{
    const itl_optics *optics = &c->model->description->optics;
    const int32_t last = --c->fitted.track_count;
    int32_t kept = 0;
    char name[128] = "";
    for (int32_t i = 0; i < c->fitted.frame_count; i++) {
        itl_track_frame frame = c->used[i];
        if (frame.track == dropped) {
            name_track(c->frames, frame.frame, name, sizeof name);
            continue;
        }
        frame.track = frame.track == last ? dropped : frame.track;
        c->used[kept++] = frame;
    }
    itl_note(c->arena->context, ISITL_NOTE_WARNING,
             "%s does not fit, so it is left out: its depth is %.4g um, where %.4g um is "
             "expected without it; check its value and its unit",
             name, 1e6 * itl_depth_from_log(optics, c->measured[dropped]),
             1e6 * itl_depth_from_log(optics, c->measured[dropped] + c->errors[dropped]));
    c->measured[dropped] = c->measured[last];
    c->fitted.frame_count = kept;
}

/* At least two thirds of the tracks remain. */
static isitl_status fit_without_outliers(calibrating *c, isitl_error *error)
{
    ITL_TRY(fit(c, error));
    for (int32_t spare = c->fitted.track_count / 3, worst; spare && (worst = find_outlier(c)) >= 0;
         spare--) {
        drop_track(c, worst);
        ITL_TRY(fit(c, error));
    }
    return ISITL_OK;
}

/* Mean errors over the tracks. */
typedef struct {
    double relative, logarithmic;
} mean_error;

static void add_error(const calibrating *c, int32_t track, double depth, mean_error *mean)
{
    const itl_optics *optics = &c->model->description->optics;
    const double measured = c->measured[track];
    mean->relative +=
        fabs(itl_depth_from_log(optics, depth) / itl_depth_from_log(optics, measured) - 1) /
        c->fitted.track_count;
    mean->logarithmic += fabs(depth - measured) / c->fitted.track_count;
}

/* Refuses a calibration that loses to its parent or to a constant depth. */
static isitl_status judge(const calibrating *c, itl_calibration *report, isitl_error *error)
{
    const int32_t count = c->fitted.track_count;
    double (*parents)[2] = memset(c->scratch, 0, count * sizeof *parents), total = 0;
    for (int32_t i = 0; i < c->fitted.frame_count; i++) {
        parents[c->used[i].track][0] += c->used[i].parent;
        parents[c->used[i].track][1]++;
    }
    for (int32_t i = 0; i < count; i++)
        total += c->measured[i];
    mean_error before = {}, after = {}, constant = {};
    for (int32_t i = 0; i < count; i++) {
        add_error(c, i, parents[i][0] / parents[i][1], &before);
        add_error(c, i, c->measured[i] + c->errors[i], &after);
        add_error(c, i, (total - c->measured[i]) / (count - 1), &constant);
    }
    *report = (itl_calibration){count, .errors = {before.relative, after.relative}};
    if (!(after.logarithmic < share_of_constant * constant.logarithmic))
        return ITL_FAIL(
            error, ISITL_ERROR_DATA,
            "the frames do not tell these depths apart: with each of the %d tracks left out, "
            "the error is %.0f%%, and that of a constant depth %.0f%%. Check which depth "
            "is whose, or add tracks that differ more",
            count, 100 * after.relative, 100 * constant.relative);
    if (after.logarithmic > before.logarithmic * (1 + 1e-6))
        return ITL_FAIL(
            error, ISITL_ERROR_DATA,
            "the model errs by %.1f%% on these %d tracks, and calibrated on them it would "
            "err by %.1f%% with each left out: keep it, or add its earlier tracks",
            100 * before.relative, count, 100 * after.relative);
    return ISITL_OK;
}

static void find_usual_settings(const calibrating *c)
{
    double sums[ITL_ALLOY_INPUTS] = {}, settings[ITL_ALLOY_INPUTS];
    for (int32_t i = 0; i < c->fitted.frame_count; i++) {
        itl_frame_settings_of(c->frames, c->used[i].frame, settings);
        for (int k = 0; k < ITL_ALLOY_INPUTS; k++)
            sums[k] += settings[k];
    }
    for (int k = 0; k < ITL_ALLOY_INPUTS; k++)
        c->regression->settings[k] = (float)(sums[k] / c->fitted.frame_count);
}

static isitl_status choose_references(const calibrating *c, itl_reference_set *references,
                                      isitl_error *error)
{
    const int32_t side = c->model->description->optics.side;
    const size_t size = itl_descriptor_size(side);
    int32_t count = 0;
    for (int32_t i = 0; i < c->fitted.frame_count; i++)
        if (fabs(c->errors[c->used[i].track]) < log(familiar_factor))
            memmove(c->descriptors + count++ * size,
                    c->descriptors + c->places[c->used[i].frame] * size, size * sizeof(float));
    return itl_reference_set_choose(references, c->model, c->descriptors, count, side, c->arena,
                                    error);
}

static isitl_status calibrate(calibrating *c, isitl_depth_model **calibrated, isitl_error *error)
{
    itl_depth_description description = *c->model->description;
    isitl_depth_model source = *c->model;
    itl_reference_set references;
    ITL_TRY(survey(c, error));
    ITL_TRY(fit_without_outliers(c, error));
    ITL_TRY(judge(c, &description.calibration, error));
    ITL_TRY(choose_references(c, &references, error));
    find_usual_settings(c);
    source.description = &description;
    source.parts.regression = c->regression;
    const isitl_camera *camera = c->frames->camera;
    if (camera->curve) {
        itl_camera_table *table;
        ITL_NEW(table, 1, c->arena, error);
        *table = (itl_camera_table){camera->exposures, camera->dark, camera->least,
                                    camera->full_scale, *camera->curve};
        source.parts.table = table;
    }
    return itl_depth_model_assemble(c->arena->context, source, &references, calibrated, error);
}

isitl_status isitl_depth_model_calibrate(const isitl_depth_model *model, const isitl_frames *frames,
                                         const double *track_depths, isitl_depth_model **calibrated,
                                         isitl_error *error)
{
    ITL_REQUIRE(calibrated, error);
    *calibrated = nullptr;
    ITL_REQUIRE(model && frames && track_depths, error);
    itl_arena arena = itl_arena_on(model->arena.context);
    return itl_arena_end(
        &arena, calibrate(&(calibrating){model, frames, track_depths, &arena}, calibrated, error));
}
