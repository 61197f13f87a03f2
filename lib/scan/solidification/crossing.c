#include "scan/solidification/crossing.h"

/* In kelvin. Merging puffs moves a temperature by a small part of one, which would spoil a rate
 * that was taken from a smaller difference. */
static constexpr double reliable_drop = 5;

/* Ahead of the beam the temperature rises about exponentially. */
double itl_melting_time(const itl_crossing_step *step, const double rises[2])
{
    const double level = step->threshold, now = rises[0], before = rises[1];
    const double share = before > 0.05 * level ? log(level / before) / log(now / before)
                                               : (level - before) / (now - before);
    return step->times[1] + (before < level ? share : 0) * (step->times[0] - step->times[1]);
}

void itl_describe_freezing(const itl_crossing_step *step, const double rises[3], double depth,
                           double results[ITL_MELTING_RESULTS])
{
    const double *t = step->times, span = t[0] - t[1], drop = rises[1] - rises[0];
    const double share = (rises[1] - step->threshold) / drop, time = t[1] + share * span;
    const double *place = results + ISITL_MELTING_RESULT_X;
    const bool by_parabola = drop > reliable_drop && t[1] - t[2] > 0.2 * span;
    /* Where the beam does not heat, the rate is also the diffusivity times the Laplacian. */
    const bool by_laplacian = !by_parabola && itl_distance(place, step->beam) >= 1.5 * step->spot;
    double gradient[3] = {}, laplacian = 0;
    for (int i = 0; i < 2 && (by_laplacian || step->wants_gradient); i++) {
        const itl_heat_sample sample = itl_terms_sample(step->terms[i], place, depth);
        const double weight = i ? 1 - share : share;
        laplacian += weight * sample.laplacian;
        for (int axis = 0; axis < 3; axis++)
            gradient[axis] += weight * sample.gradient[axis];
    }
    const double mean = drop / span;
    double rate = by_laplacian ? -step->diffusivity * laplacian : mean;
    if (by_parabola)
        rate += (mean - (rises[2] - rises[1]) / (t[1] - t[2])) * (2 * time - t[0] - t[1]) /
                (t[0] - t[2]);
    /* A node that barely melts freezes just after its peak, where an estimate may have either sign.
     */
    rate = rate > 0 ? rate : mean;
    const double steepness = sqrt(itl_dot(gradient, gradient, 3));
    results[ISITL_MELTING_RESULT_FREEZE_TIME] = time;
    results[ISITL_MELTING_RESULT_COOLING_RATE] = rate;
    results[ISITL_MELTING_RESULT_GRADIENT] = steepness;
    results[ISITL_MELTING_RESULT_GROWTH_RATE] = rate / steepness;
}
