/* Calibration: the prior on a model's errors, and the corrected model that the tracks give. */
#include "runtime/core/random.h"
#include "runtime/core/text.h"
#include "surrogate/calibration/calibration.h"
#include "surrogate/calibration/history.h"
#include "surrogate/calibration/outliers.h"

enum {
    SMOOTH_FEATURES = 12
};

/* The length scales of the random Fourier features, in normalised inputs, whose trained range spans
 * two. Log depth over spot enters them with the third number as its weight. */
static const double long_length_scale = 1.3, short_length_scale = 0.65,
                    depth_over_spot_weight = 1.5;

/* The prior standard deviation of each family of terms, for the logarithm of a width;
 * `axis_factors` enlarges it for a length or a depth. Without a free surface, much of the error is
 * the missing keyhole, and follows the pool's depth. With one, the error is local, so the
 * correction should fade away from the tracks. */
static const double prior_deviations[3][ITL_FAMILIES] = {
    /* without a free surface */
    {[ITL_BY_NOTHING] = 1e-6,
     [ITL_BY_CONSTANT] = 0.2,
     [ITL_BY_INPUTS] = 0.03,
     [ITL_BY_POOL] = 0.3,
     [ITL_BY_SMOOTH_FOURIER] = 0.08,
     [ITL_BY_ROUGH_FOURIER] = 0.03},
    /* with one */
    {[ITL_BY_NOTHING] = 1e-6,
     [ITL_BY_CONSTANT] = 0.2,
     [ITL_BY_INPUTS] = 0.015,
     [ITL_BY_POOL] = 0.015,
     [ITL_BY_SMOOTH_FOURIER] = 0.16,
     [ITL_BY_ROUGH_FOURIER] = 0.03},
    /* the model of all alloys, whose inputs span more, and which a laboratory's true power and spot
     * shift most where the keyhole forms */
    {[ITL_BY_NOTHING] = 1e-6,
     [ITL_BY_CONSTANT] = 0.14,
     [ITL_BY_INPUTS] = 0.06,
     [ITL_BY_POOL] = 0.08,
     [ITL_BY_SMOOTH_FOURIER] = 0.05,
     [ITL_BY_ROUGH_FOURIER] = 0.03},
};
static const double prior_scatter = 0.085,
                    axis_factors[3] = {[ISITL_LENGTH] = 1.5, [ISITL_WIDTH] = 1, [ISITL_DEPTH] = 2};

/* Beyond this factor between tracks and model, a unit or the alloy is wrong. */
static const double largest_factor = 10;

/* A correction that changes nothing yet. */
static void start_correction(const isitl_model *parent, itl_correction *correction)
{
    const itl_description *d = parent->description;
    double point[ISITL_MAX_INPUTS], sizes[ISITL_TRACK_SIZES];
    for (int32_t i = 0; i < d->input_count; i++) {
        const itl_setting *s = &d->settings[i];
        point[i] = (itl_normalise(s, s->low) + itl_normalise(s, s->high)) / 2;
    }
    itl_estimate middle;
    itl_model_estimate(parent, point, &middle);
    itl_estimate_sizes(parent, &middle, itl_pool_level(&d->imaging), sizes);
    correction->spot = isitl_model_find_setting(parent, "spot");
    itl_correction_logs(sizes, itl_setting_at(d, correction->spot, point), correction->middle);
    itl_text_copy(correction->origin, sizeof correction->origin,
                  isitl_model_calibration_origin(parent));
    itl_random random = itl_random_stream(1, 0, 0);
    for (int feature = 0; feature < ITL_FOURIER_FEATURES; feature++)
        for (int i = 0; i <= ISITL_MAX_INPUTS; i++)
            correction->frequencies[feature][i] =
                itl_random_normal(&random) * (i < ISITL_MAX_INPUTS ? 1 : depth_over_spot_weight) /
                (feature < SMOOTH_FEATURES ? long_length_scale : short_length_scale);
}

static void set_prior(const isitl_model *model, int axis, itl_discrepancy *problem)
{
    for (int term = 0; term < ITL_TERMS; term++)
        problem->families[term] =
            term >= ITL_TERM_FOURIER + 2 * SMOOTH_FEATURES ? ITL_BY_ROUGH_FOURIER
            : term >= ITL_TERM_FOURIER                     ? ITL_BY_SMOOTH_FOURIER
            : term >= ITL_TERM_DEPTH_OVER_SPOT || term == ITL_TERM_SIZES + axis ? ITL_BY_POOL
            : term >= ITL_TERM_SIZES                                            ? ITL_BY_NOTHING
            : term >= ITL_TERM_INPUTS                                           ? ITL_BY_INPUTS
                                                                                : ITL_BY_CONSTANT;
    /* Two machines differ less than a machine and a simulation do. */
    const double factor =
        axis_factors[axis] * (itl_axis_is_measured(model->correction, axis) ? 0.5 : 1);
    const double *deviations =
        prior_deviations[model->any_alloy ? 2 : isitl_model_has_free_surface(model)];
    double *variances = problem->prior.variances;
    for (int family = 0; family < ITL_FAMILIES; family++)
        variances[family] = itl_square(factor * deviations[family]);
    variances[ITL_BY_SMOOTH_FOURIER] /= SMOOTH_FEATURES;
    variances[ITL_BY_ROUGH_FOURIER] /= ITL_FOURIER_FEATURES - SMOOTH_FEATURES;
    for (int size = 0; size < ISITL_TRACK_SIZES; size++)
        problem->prior.scatter[size] = itl_square(axis_factors[axis] * prior_scatter);
}

static int by_settings(const void *a, const void *b)
{
    const itl_track_record *x = *(const itl_track_record *const *)a,
                           *y = *(const itl_track_record *const *)b;
    for (size_t i = 0; i < ISITL_MAX_INPUTS; i++)
        if (x->point[i] != y->point[i])
            return x->point[i] < y->point[i] ? -1 : 1;
    return 0;
}

static void predict_tracks(const itl_calibration_state *c)
{
    const itl_track_record *records = c->tracks->records;
    for (size_t track = 0; track < c->tracks->count; track++) {
        itl_estimate estimate;
        double sizes[ISITL_TRACK_SIZES];
        itl_model_estimate(c->model, records[track].point, &estimate);
        itl_estimate_sizes(c->model, &estimate, isitl_model_melt_level(c->model), sizes);
        memcpy(c->terms[track], estimate.terms, sizeof estimate.terms);
        for (int size = 0; size < ISITL_TRACK_SIZES; size++) {
            c->sizes[track][size][ITL_MEASURED] = records[track].sizes[size];
            c->sizes[track][size][ITL_BEFORE] = c->sizes[track][size][ITL_AFTER] = sizes[size];
        }
        c->order[track] = &records[track];
    }
    qsort(c->order, c->tracks->count, sizeof(void *), by_settings);
}

/* Takes out the sizes that the parent has already learnt from. */
static void exclude_seen(itl_calibration_state *c)
{
    const isitl_tracks *tracks = c->tracks;
    bool whole[ISITL_TRACK_SIZES];
    for (int size = 0; size < ISITL_TRACK_SIZES; size++)
        whole[size] = itl_history_matches_figures(tracks, size, c->scratch);
    for (size_t track = 0; track < tracks->count; track++) {
        bool old = false, fresh = false;
        for (int size = 0; size < ISITL_TRACK_SIZES; size++) {
            double *measured = &c->sizes[track][size][ITL_MEASURED];
            const bool seen = c->seen[track] || whole[size];
            old |= seen && *measured > 0;
            fresh |= !seen && *measured > 0;
            *measured = seen ? NAN : *measured;
        }
        c->seen[track] = old && !fresh;
        c->seen_count += old;
    }
    if (c->seen_count)
        itl_note(
            tracks->arena.context, ISITL_NOTE_WARNING,
            "the model is already calibrated on %zu of these %zu tracks, which are not counted "
            "again",
            c->seen_count, tracks->count);
}

/* The variance of a size's logarithm if the powder may be anywhere in its likely range. Most
 * tracks are at an end of it, on a bare plate or a full layer, so this takes the two ends. */
static double powder_variance(const itl_calibration_state *c, const itl_track_record *record,
                              int size)
{
    const int32_t powder = isitl_model_find_setting(c->model, "powder");
    if (!record->unknown_powder || powder >= isitl_model_full_input_count(c->model))
        return 0;
    const itl_setting *setting = &c->model->description->settings[powder];
    double point[ISITL_MAX_INPUTS], ends[2][ISITL_TRACK_SIZES], range[2];
    itl_unknown_powder_range(c->model, range);
    memcpy(point, record->point, sizeof point);
    for (int end = 0; end < 2; end++) {
        itl_estimate estimate;
        point[powder] = itl_normalise(setting, range[end]);
        itl_model_estimate(c->tracks->model, point, &estimate);
        itl_estimate_sizes(c->tracks->model, &estimate, isitl_model_melt_level(c->model),
                           ends[end]);
    }
    return fmin(itl_square(log(ends[1][size] / ends[0][size]) / 2), 1);
}

/* No factor can correct a predicted size of zero, so such a track counts in the errors but not in
 * the fit. */
static int32_t observe(const itl_calibration_state *c, int axis)
{
    int32_t count = 0, site = -1;
    const itl_track_record *last = NULL;
    for (size_t place = 0; place < c->tracks->count; place++)
        for (int size = 0; size < ISITL_TRACK_SIZES; size++) {
            const size_t track = c->order[place] - c->tracks->records;
            const double *sizes = c->sizes[track][size];
            if (itl_axis_of(size) != axis || !(sizes[ITL_MEASURED] * sizes[ITL_BEFORE] > 0))
                continue;
            site += !last || by_settings(&last, &c->order[place]);
            last = c->order[place];
            c->observations[count++] = (itl_observation){
                c->terms[track], site, size, log(sizes[ITL_MEASURED] / sizes[ITL_BEFORE]),
                powder_variance(c, last, size)};
        }
    return count;
}

static isitl_status check_scale(const itl_calibration_state *c, int axis, int32_t count,
                                isitl_error *error)
{
    const bool mostly_right = 2 * itl_mark_wrong_units(c->observations, count) <= count;
    size_t kept = 0;
    for (int32_t i = 0; i < count; i++)
        if (c->observations[i].outlier != mostly_right)
            c->scratch[kept++] = c->observations[i].value;
    const double factor = exp(itl_median(c->scratch, kept));
    if (factor > largest_factor || factor < 1 / largest_factor)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "the tracks' %s is about %.2g times the model's, which is no matter of "
                        "calibration: check its unit, and the alloy",
                        itl_size_names[axis], factor);
    return ISITL_OK;
}

/* An axis that these tracks say nothing about stays as an earlier calibration left it. */
static isitl_status fit_axis(const itl_calibration_state *c, int axis, int32_t *observed,
                             itl_arena *arena, isitl_error *error)
{
    itl_correction *correction = c->model->correction;
    itl_discrepancy problem = {.observations = c->observations, .count = observe(c, axis)};
    *observed = problem.count;
    if (!problem.count && c->tracks->model->description->calibrated)
        return ISITL_OK;
    ITL_TRY(check_scale(c, axis, problem.count, error));
    set_prior(c->model, axis, &problem);
    for (int size = axis; size < ISITL_TRACK_SIZES && itl_axis_of(size) == axis; size++)
        correction->agreements[size].report[ISITL_CALIBRATION_TRACKS] =
            (double)itl_calibration_errors(c, size, ITL_BEFORE);
    ITL_TRY(itl_fit_with_outliers(&problem, axis, correction, arena, error));
    for (int size = axis; size < ISITL_TRACK_SIZES && itl_axis_of(size) == axis; size++)
        itl_calibration_report(c, size, problem.count);
    return ISITL_OK;
}

static isitl_status calibrate(itl_calibration_state *c, const char *origin, double *comparison,
                              itl_arena *arena, isitl_error *error)
{
    const isitl_model *parent = c->tracks->model;
    const size_t count = c->tracks->count;
    ITL_NEW(c->seen, count, arena, error);
    ITL_TRY(itl_history_extend(c->tracks, c->seen, &c->model, arena, error));
    if (!parent->description->calibrated)
        start_correction(parent, c->model->correction);
    ITL_NEW(c->terms, count, arena, error);
    ITL_NEW(c->sizes, count, arena, error);
    ITL_NEW(c->observations, 2 * count, arena, error);
    ITL_NEW(c->scratch, 2 * count, arena, error);
    if (!(c->order = itl_allocate(arena, count, sizeof(void *))))
        return ITL_OUT_OF_MEMORY(error);
    predict_tracks(c);
    exclude_seen(c);
    int32_t observed[3] = {0};
    unsigned inherited = 0;
    for (int axis = 0; axis < 3; axis++)
        ITL_TRY(fit_axis(c, axis, &observed[axis], arena, error));
    for (int size = 0; size < ISITL_TRACK_SIZES; size++)
        inherited |= (unsigned)!observed[itl_axis_of(size)] << size;
    const bool learnt = observed[0] || observed[1] || observed[2];
    if (!learnt && !c->seen_count && !c->tracks->outcome_count)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "no track has a size that the model predicts there too%s",
                        isitl_model_has_free_surface(parent)
                            ? ""
                            : "; with no free surface, it cannot use keyhole depths");
    itl_calibration_record(c, origin, parent->description->calibrated ? inherited : 0);
    itl_blob_write_checksums(c->model->blob);
    /* With nothing new, the comparison still shows how the unchanged model meets the tracks. */
    for (size_t track = 0; !learnt && track < count; track++)
        for (int size = 0; size < ISITL_TRACK_SIZES; size++)
            c->sizes[track][size][ITL_MEASURED] = c->tracks->records[track].sizes[size];
    if (comparison)
        memcpy(comparison, c->sizes, count * sizeof *c->sizes);
    return itl_progress(arena->context, "calibrating", 1, error);
}

isitl_status isitl_tracks_calibrate(const isitl_tracks *tracks, const char *origin,
                                    double *comparison, isitl_model **model, isitl_error *error)
{
    ITL_REQUIRE(model, error);
    *model = NULL;
    ITL_REQUIRE(tracks, error);
    if (!tracks->count && !tracks->outcome_count)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "there are no tracks to calibrate on");
    itl_arena arena = itl_arena_on(tracks->arena.context);
    itl_calibration_state c = {tracks};
    const isitl_status status =
        itl_arena_end(&arena, calibrate(&c, origin, comparison, &arena, error));
    if (status == ISITL_OK)
        *model = c.model;
    else
        isitl_model_destroy(c.model);
    return status;
}
