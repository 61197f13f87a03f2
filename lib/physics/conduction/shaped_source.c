/* The Green's function of a beam that is not Gaussian.
 *
 * A thin ring of radius a, blurred by a variance s^2, is exp(-(r^2 + a^2) / 2s^2) I0(r a / s^2)
 * over 2 pi s^2. The beam is a sum of such rings. */
#include "physics/conduction/conduction.h"

constexpr int32_t ENTRIES = 512;
constexpr int RINGS = 24;   /* within reach of one entry */
constexpr double REACH = 5; /* of the blur, in deviations */

/* I0(x) exp(-x), within 2e-7 (Abramowitz and Stegun 9.8.1 and 9.8.2). */
static float scaled_bessel(float x)
{
    if (x < 3.75f) {
        const float t = x * x / (3.75f * 3.75f);
        return expf(-x) *
               (1 + t * (3.5156229f +
                         t * (3.0899424f +
                              t * (1.2067492f +
                                   t * (0.2659732f + t * (0.0360768f + t * 0.0045813f))))));
    }
    const float t = 3.75f / x;
    return (0.39894228f +
            t * (0.01328592f +
                 t * (0.00225319f +
                      t * (-0.00157565f +
                           t * (0.00916281f + t * (-0.02057706f +
                                                   t * (0.02635537f + t * (-0.01647633f +
                                                                           t * 0.00392377f)))))))) /
           sqrtf(x);
}

/* The blurred beam at a radius, times 2 pi s^2. Lengths are in spots. */
static double blurred(const itl_beam_profile *profile, double deviation, double radius)
{
    const double first = fmax(radius - REACH * deviation, 0);
    const double step = (fmin(radius + REACH * deviation, profile->reach) - first) / RINGS;
    const double per_variance = 1 / (deviation * deviation);
    double sum = 0, inside = itl_profile_enclosed(profile, first);
    for (int ring = 0; ring < RINGS && step > 0; ring++) {
        const double middle = first + (ring + 0.5) * step,
                     within = itl_profile_enclosed(profile, middle + step / 2);
        sum += (within - inside) *
               expf((float)(-0.5 * per_variance * itl_square(radius - middle))) *
               scaled_bessel((float)(radius * middle * per_variance));
        inside = within;
    }
    return sum;
}

typedef struct {
    const itl_heat_source *source;
    itl_quadrature *rule;
} tabulation;

static void tabulate(void *user, int32_t term)
{
    const tabulation *job = user;
    const itl_beam_profile *profile = job->source->profile;
    const double spot = 4 * job->source->radial_deviation,
                 deviation = sqrt(0.5 / job->rule->radial[term]) / spot;
    const double step = (profile->reach + REACH * deviation) / (ENTRIES - 2);
    for (int32_t entry = 0; entry < ENTRIES - 2; entry++)
        job->rule->tables[(size_t)term * ENTRIES + entry] =
            (float)blurred(profile, deviation, entry * step);
    job->rule->radial[term] = (float)(1 / (step * spot));
}

isitl_status itl_tabulate_terms(const itl_heat_source *source, int32_t terms, itl_quadrature *rule,
                                itl_arena *arena, isitl_error *error)
{
    ITL_NEW(rule->tables, (size_t)rule->count * ENTRIES, arena, error);
    itl_parallel_for(arena->context, terms, tabulate, &(tabulation){source, rule});
    return ISITL_OK;
}

float itl_shaped_term(const itl_quadrature *rule, int32_t term, float x, float y)
{
    const float along = x + rule->lags[term];
    const float place = ITL_MIN(sqrtf(along * along + y * y) * rule->radial[term], ENTRIES - 2);
    const float *entry = rule->tables + (size_t)term * ENTRIES + (int32_t)place;
    return rule->weights[term] *
           (entry[0] + (place - (float)(int32_t)place) * (entry[1] - entry[0]));
}
