/* Ridge regression, whose penalty is chosen by leaving out each track in turn. A track counts once,
 * by the mean of its frames. Its frames all have one depth, so the weights are also penalised for
 * following their flicker. */
#include "monitoring/track_fit.h"

#include "numerics/algebra.h"

/* The features, then the uncalibrated depth, then 1. */
constexpr int own_term = ITL_FRAME_FEATURES;
constexpr int terms = ITL_FRAME_FEATURES + 2;

/* From the stiffest, which leaves only a constant factor. A softer one must do this much better. */
static const double penalties[] = {1e4, 8, 2, 0.5, 0.12, 0.03, 0.008};
constexpr double required_gain = 0.95;
constexpr double flicker_weight = 0.7;

/* A few tracks can agree by chance. Their variance is drawn toward this one, as by one more track.
 */
constexpr double usual_variance = 0.15 * 0.15;

/* The calibration's factor stays within this much of those of the tracks, in logarithms. */
constexpr double reach = 0.35;

typedef struct {
    const itl_measured_tracks *tracks;
    itl_depth_regression *regression;
    double own_centre, own_scale;
    int32_t *counts;        /* of each track's frames */
    double (*means)[terms]; /* of their terms */
    double *targets;        /* each track's measured depth less its uncalibrated one */
    double *normal, *root;  /* [terms][terms]: with no penalty, and the factor's inverse with one */
    double sums[terms], weights[terms];
} fit;

static const itl_track_frame *end_of(const fit *f)
{
    return f->tracks->frames + f->tracks->frame_count;
}

/* Every track has the same share. */
static double share_of(const fit *f, const itl_track_frame *frame)
{
    return 1 / ((double)f->counts[frame->track] * f->tracks->track_count);
}

static double raw_term(const itl_track_frame *frame, int term)
{
    return term == own_term ? frame->seen.mean : frame->features[term];
}

/* The network's state and the isotherms each get a variance of 1 in all. The state keeps its own
 * proportions, since most of its directions hardly vary. */
static void standardise(fit *f)
{
    double means[own_term + 1] = {}, variances[own_term + 1] = {}, state_variance = 1e-4;
    for (auto frame = f->tracks->frames; frame < end_of(f); frame++)
        for (int i = 0; i <= own_term; i++)
            means[i] += share_of(f, frame) * raw_term(frame, i);
    for (auto frame = f->tracks->frames; frame < end_of(f); frame++)
        for (int i = 0; i <= own_term; i++)
            variances[i] += share_of(f, frame) * itl_square(raw_term(frame, i) - means[i]);
    for (int i = 0; i < ITL_STATE_SIZE; i++)
        state_variance += variances[i];
    const double plain = sqrt(ITL_FRAME_FEATURES - ITL_STATE_SIZE);
    for (int i = 0; i < ITL_FRAME_FEATURES; i++) {
        f->regression->centres[i] = (float)means[i];
        f->regression->scales[i] =
            (float)(1 / (i < ITL_STATE_SIZE ? sqrt(state_variance)
                                            : plain * (sqrt(variances[i]) + 0.02)));
    }
    f->own_centre = means[own_term];
    f->own_scale = 2 / (sqrt(variances[own_term]) + 0.05);
}

static void terms_of(const fit *f, const itl_track_frame *frame, double *values)
{
    for (int i = 0; i < ITL_FRAME_FEATURES; i++)
        values[i] = (frame->features[i] - f->regression->centres[i]) * f->regression->scales[i];
    values[own_term] = (frame->seen.mean - f->own_centre) * f->own_scale;
    values[terms - 1] = 1;
}

static void build_normal_equations(fit *f)
{
    double values[terms];
    for (auto frame = f->tracks->frames; frame < end_of(f); frame++) {
        terms_of(f, frame, values);
        const double share = 1.0 / f->counts[frame->track];
        for (int i = 0; i < terms; i++)
            f->means[frame->track][i] += share * values[i];
        f->targets[frame->track] += share * (f->tracks->measured[frame->track] - frame->seen.mean);
    }
    for (int32_t track = 0; track < f->tracks->track_count; track++)
        itl_add_to_normal(f->means[track], terms, &f->targets[track], 1, f->normal, f->sums);
    for (auto frame = f->tracks->frames; frame < end_of(f); frame++) {
        const double weight = sqrt(flicker_weight / f->counts[frame->track]);
        terms_of(f, frame, values);
        for (int i = 0; i < terms; i++)
            values[i] = weight * (values[i] - f->means[frame->track][i]);
        const double target = -values[own_term] / f->own_scale;
        itl_add_to_normal(values, terms, &target, 1, f->normal, f->sums);
    }
}

/* Sets the weights, and returns the mean absolute leave-one-out error. */
static double solve(fit *f, double penalty, double *errors)
{
    memcpy(f->root, f->normal, sizeof(double[terms][terms]));
    for (size_t i = 0; i < terms - 1; i++)
        f->root[i * (terms + 1)] += penalty;
    if (!itl_cholesky(f->root, terms, terms) || !itl_invert_triangle(f->root, terms))
        return INFINITY;
    double whitened[terms], total = 0;
    memset(f->weights, 0, sizeof f->weights);
    for (size_t i = 0; i < terms; i++) {
        const double projection = itl_dot(f->root + i * terms, f->sums, (int32_t)i + 1);
        for (size_t k = 0; k <= i; k++)
            f->weights[k] += projection * f->root[i * terms + k];
    }
    for (int32_t track = 0; track < f->tracks->track_count; track++) {
        memcpy(whitened, f->means[track], sizeof whitened);
        itl_multiply_triangle(f->root, terms, whitened, 1);
        const double leverage = fmin(itl_dot(whitened, whitened, terms), 1 - 1e-9);
        errors[track] =
            (itl_dot(f->weights, f->means[track], terms) - f->targets[track]) / (1 - leverage);
        total += fabs(errors[track]);
    }
    return total / f->tracks->track_count;
}

/* If the model is right as it is, no fit can beat it. */
static void choose_weights(fit *f, double *errors)
{
    double least = 0, chosen = 0;
    for (int32_t track = 0; track < f->tracks->track_count; track++)
        least += fabs(f->targets[track]) / f->tracks->track_count;
    for (size_t i = 0; i < ITL_LENGTH(penalties); i++) {
        const double found = solve(f, penalties[i], errors);
        if (found < required_gain * least) {
            least = found;
            chosen = penalties[i];
        }
    }
    if (chosen) {
        solve(f, chosen, errors);
        return;
    }
    memset(f->weights, 0, sizeof f->weights);
    for (int32_t track = 0; track < f->tracks->track_count; track++)
        errors[track] = -f->targets[track];
}

/* With the heavier tails of Student's distribution, at its 95th percentile. */
static double new_track_variance(double sum_of_squares, int32_t count)
{
    return (sum_of_squares + usual_variance) / (count + 1) * itl_square(1 + 1.0 / count);
}

static void widen(float range[2], double value)
{
    range[0] = fminf(range[0], (float)value);
    range[1] = fmaxf(range[1], (float)value);
}

static void store(const fit *f, const double *errors)
{
    itl_depth_regression *r = f->regression;
    const int32_t count = f->tracks->track_count;
    for (int i = 0; i < ITL_FRAME_FEATURES; i++)
        r->weights[i] = (float)f->weights[i];
    r->slope = (float)(f->weights[own_term] * f->own_scale);
    r->offset = (float)(f->weights[terms - 1] - r->slope * f->own_centre);
    r->depth_range[0] = r->limits[0] = INFINITY;
    r->depth_range[1] = r->limits[1] = -INFINITY;
    double flicker = 0, distance = 0, head_variance = 0, values[terms];
    for (auto frame = f->tracks->frames; frame < end_of(f); frame++) {
        terms_of(f, frame, values);
        const double shift = itl_dot(f->weights, values, terms);
        const double usual = itl_dot(f->weights, f->means[frame->track], terms) +
                             f->tracks->measured[frame->track] - f->targets[frame->track];
        flicker += share_of(f, frame) * itl_square(frame->seen.mean + shift - usual);
        distance += share_of(f, frame) * itl_dot(values, values, ITL_FRAME_FEATURES);
        head_variance += share_of(f, frame) * frame->seen.variance;
        for (int sign = -1; sign <= 1; sign += 2) {
            widen(r->limits, shift + sign * reach);
            widen(r->depth_range, frame->seen.mean + sign * reach);
        }
    }
    r->variance = (float)(new_track_variance(itl_dot(errors, errors, count), count) + flicker);
    r->usual_distance = (float)(2 * distance + 1);
    r->head_variance = (float)(2 * head_variance);
}

/* The measured depths as a line in the expected ones, with a slope that stays near 1 while the
 * tracks are few or alike. `priors` has room for each track's. */
static void fit_prior(const fit *f, const double *errors, double *priors)
{
    constexpr double slope_penalty = 0.09;
    itl_depth_regression *r = f->regression;
    const int32_t count = f->tracks->track_count;
    for (auto frame = f->tracks->frames; frame < end_of(f); frame++)
        priors[frame->track] += frame->prior / f->counts[frame->track];
    double centre = 0, offset = 0, spread = slope_penalty, product = 0;
    for (int32_t i = 0; i < count; i++) {
        centre += priors[i] / count;
        offset += (f->tracks->measured[i] - priors[i]) / count;
    }
    if (isnan(centre))
        return;
    r->prior_range[0] = INFINITY;
    r->prior_range[1] = -INFINITY;
    for (int32_t i = 0; i < count; i++) {
        spread += itl_square(priors[i] - centre);
        product += (priors[i] - centre) * (f->tracks->measured[i] - priors[i]);
        widen(r->prior_range, priors[i]);
    }
    r->prior_slope = (float)fmax(product / spread, -0.9);
    r->prior_offset = (float)(offset - r->prior_slope * centre);
    double squares = 0, together = 0;
    for (int32_t i = 0; i < count; i++) {
        const double leverage = 1.0 / count + itl_square(priors[i] - centre) / spread;
        const double miss =
            (priors[i] * (1 + r->prior_slope) + r->prior_offset - f->tracks->measured[i]) /
            fmax(1 - leverage, 0.05);
        squares += miss * miss;
        together += miss * errors[i];
    }
    r->prior_variance = (float)new_track_variance(squares, count);
    /* Both errors hold that of the section, so they are never taken as independent. */
    r->correlation =
        (float)itl_clamp(together / sqrt(squares * itl_dot(errors, errors, count)), 0.2, 0.8);
}

isitl_status itl_fit_tracks(const itl_measured_tracks *tracks, itl_depth_regression *regression,
                            double *errors, itl_arena *arena, isitl_error *error)
{
    fit f = {tracks, regression};
    double *priors;
    ITL_NEW(f.counts, tracks->track_count, arena, error);
    ITL_NEW(f.means, tracks->track_count, arena, error);
    ITL_NEW(f.targets, tracks->track_count, arena, error);
    ITL_NEW(priors, tracks->track_count, arena, error);
    ITL_NEW(f.normal, (size_t)terms * terms, arena, error);
    ITL_NEW(f.root, (size_t)terms * terms, arena, error);
    for (auto frame = tracks->frames; frame < end_of(&f); frame++)
        f.counts[frame->track]++;
    standardise(&f);
    build_normal_equations(&f);
    choose_weights(&f, errors);
    store(&f, errors);
    fit_prior(&f, errors, priors);
    return ISITL_OK;
}
