/* The pool's depth and its interval, from a frame's maps and features, a calibration, and the depth
 * that the settings lead one to expect. Each is a normal distribution of the depth's logarithm. */
#include "runtime/camera/depth.h"
#include "runtime/core/numeric.h"

#include <float.h>

/* Past this novelty the standard deviation grows by the second number for each unit of it. */
static const double usual_novelty = 1, novelty_deviation = 0.5;

/* With no head, a frame may be anywhere in its track's start. */
static const itl_belief unknown_growth = {-0.05, 0.04};

/* A frame contradicts its settings if they differ by this many standard deviations and by this much
 * more, in the logarithm. The margin keeps a well calibrated model from flagging a 20% change. */
static const double contradiction_deviations = 2, contradiction_margin = 0.08;

/* A model of format 1 has no head, so its error on held-out runs stands for every frame. */
static void read_test_error(isitl_depth *depth, double mapped)
{
    const itl_depth_description *d = depth->model->description;
    const double error =
        d->test_count ? d->test_scores[ISITL_MELT_DEPTH][ISITL_DEEPEST_ERROR] : NAN;
    const double deviation = sqrt(ITL_PI / 2) * error / (mapped + itl_depth_offset(&d->optics));
    depth->seen = (itl_belief){itl_log_depth(&d->optics, mapped), itl_square(deviation)};
    depth->growth = unknown_growth;
}

static void read_head(isitl_depth *depth, double mapped)
{
    const itl_depth_head *head = depth->model->parts.head;
    itl_head_standardise(head, depth->features, depth->head_plan.tensors[0]);
    const float *outputs = itl_plan_forward(&depth->head_plan, head->weights, 1);
    itl_belief *beliefs[] = {&depth->seen, &depth->growth};
    for (int i = 0; i < 2; i++)
        *beliefs[i] = (itl_belief){itl_clamp(outputs[i], -1.5, 1.5),
                                   itl_head_variance(head, outputs, i, head->inflations[i])};
    depth->seen.mean += itl_log_depth(&depth->view.optics, mapped);
}

static itl_belief by_power_law(const isitl_depth *depth, const itl_calibration *law)
{
    const itl_optics *optics = &depth->view.optics;
    const double found = itl_depth_from_log(optics, depth->seen.mean);
    /* pow would add 2 kB to firmware. */
    const double held = fmax(itl_clamp(found, law->range[0], law->range[1]), DBL_MIN);
    return (itl_belief){itl_log_depth(optics, found * law->gain * exp(law->slope * log(held))),
                        ITL_PI / 2 * itl_square(law->errors[1])};
}

/* The error grows for features further from the tracks' than a new track's usually are, and for a
 * frame that the head trusts less than it did theirs. */
static itl_belief by_regression(const isitl_depth *depth, const itl_depth_regression *r)
{
    float shift = r->offset, distance = 0;
    for (int i = 0; i < ITL_FRAME_FEATURES; i++) {
        const float standardised = (depth->features[i] - r->centres[i]) * r->scales[i];
        shift += r->weights[i] * standardised;
        distance += standardised * standardised;
    }
    const double doubt =
        fmax(distance / r->usual_distance, depth->seen.variance / r->head_variance);
    const double own = itl_clamp(depth->seen.mean, r->depth_range[0], r->depth_range[1]);
    return (itl_belief){depth->seen.mean +
                            itl_clamp(shift + r->slope * own, r->limits[0], r->limits[1]),
                        r->variance * itl_clamp(doubt, 1, 25)};
}

itl_belief itl_depth_calibrated(const isitl_depth *depth)
{
    const isitl_depth_model *model = depth->model;
    const itl_calibration *law = &model->description->calibration;
    return model->parts.regression ? by_regression(depth, model->parts.regression)
           : law->track_count      ? by_power_law(depth, law)
                                   : depth->seen;
}

static void set_interval(isitl_depth *depth, itl_belief belief)
{
    const double half_width = ITL_NORMAL_95 * sqrt(belief.variance);
    depth->interval[0] = itl_depth_from_log(&depth->view.optics, belief.mean - half_width);
    depth->interval[1] = itl_depth_from_log(&depth->view.optics, belief.mean + half_width);
}

/* The least-variance blend of the frame's depth and the prior. If they contradict each other,
 * either may be wrong: the frame's stands, and the interval takes in the prior. */
static itl_belief apply_prior(isitl_depth *depth, itl_belief seen)
{
    itl_prior_update(depth);
    const itl_belief prior = {depth->prior.steady.mean + depth->growth.mean,
                              depth->prior.steady.variance + depth->growth.variance};
    depth->expected = itl_depth_from_log(&depth->view.optics, depth->prior.steady.mean);
    set_interval(depth, seen);
    if (!isfinite(prior.mean + prior.variance + seen.variance))
        return seen;
    const double covariance = depth->prior.correlation * sqrt(prior.variance * seen.variance);
    const double gap = prior.mean - seen.mean;
    const double gap_variance = prior.variance + seen.variance - 2 * covariance;
    if (fabs(gap) > contradiction_deviations * sqrt(gap_variance) + contradiction_margin) {
        depth->flags |= ISITL_DEPTH_FLAG_CONTRADICTS_SETTINGS;
        const double expected = itl_depth_from_log(&depth->view.optics, prior.mean);
        depth->interval[0] = fmin(depth->interval[0], expected);
        depth->interval[1] = fmax(depth->interval[1], expected);
        return seen;
    }
    const double gain = itl_clamp((seen.variance - covariance) / gap_variance, 0, 1);
    const itl_belief blend = {seen.mean + gain * gap, seen.variance + gain * gain * gap_variance -
                                                          2 * gain * (seen.variance - covariance)};
    set_interval(depth, blend);
    return blend;
}

double itl_depth_infer(isitl_depth *depth)
{
    const isitl_depth_model *model = depth->model;
    const double mapped = depth->sizes[ISITL_MELT_DEPTH][ISITL_DEPTH];
    (model->parts.head ? read_head : read_test_error)(depth, mapped);
    if (depth->raw) {
        set_interval(depth, depth->seen);
        return itl_depth_from_log(&depth->view.optics, depth->seen.mean);
    }
    itl_belief seen = itl_depth_calibrated(depth);
    seen.variance += itl_square(novelty_deviation * fmax(depth->novelty - usual_novelty, 0));
    return itl_depth_from_log(&depth->view.optics, apply_prior(depth, seen).mean);
}

void itl_depth_infer_no_pool(isitl_depth *depth)
{
    if (depth->raw)
        return;
    itl_prior_update(depth);
    const itl_optics *optics = &depth->view.optics;
    const itl_belief *prior = &depth->prior.steady;
    depth->expected = itl_depth_from_log(optics, prior->mean);
    if (prior->mean - contradiction_deviations * sqrt(prior->variance) >
        itl_log_depth(optics, optics->pixel_size))
        depth->flags |= ISITL_DEPTH_FLAG_CONTRADICTS_SETTINGS;
}
