#include "physics/beam.h"

#include "runtime/core/numeric.h"

/* A Gaussian has all but a thousandth of its power within this many 1/e^2 radii. */
constexpr double GAUSSIAN_REACH = 1.86;

typedef double (*intensity_fn)(double radius, const void *shape);

/* Adds `share` of the power, spread in proportion to the intensity. Returns the intensity's
 * integral over the disc, without its factor of 2 pi. */
static double add_power(itl_beam_profile *profile, double share, intensity_fn intensity,
                        const void *shape)
{
    constexpr int SAMPLES = 8; /* in each ring, by the midpoint rule */
    const double step = profile->reach / (ITL_ANNULI * SAMPLES);
    double enclosed[ITL_ANNULI + 1] = {}, sum = 0;
    for (int i = 0; i < ITL_ANNULI * SAMPLES; i++) {
        const double radius = (i + 0.5) * step;
        enclosed[i / SAMPLES + 1] = sum += intensity(radius, shape) * radius * step;
    }
    for (int i = 0; i <= ITL_ANNULI && sum > 0; i++)
        profile->enclosed[i] += (float)(share * enclosed[i] / sum);
    return sum;
}

typedef struct {
    double centre, half_width;
} bell;

static double bell_intensity(double radius, const void *shape)
{
    const bell *b = shape;
    return exp(-2 * itl_square((radius - b->centre) / b->half_width));
}

void itl_profile_gaussian(itl_beam_profile *profile)
{
    *profile = (itl_beam_profile){.reach = GAUSSIAN_REACH / 2};
    add_power(profile, 1, bell_intensity, &(bell){0, 0.5});
}

void itl_profile_top_hat(itl_beam_profile *profile)
{
    profile->reach = 0.5;
    for (int i = 0; i <= ITL_ANNULI; i++)
        profile->enclosed[i] = (float)itl_square((double)i / ITL_ANNULI);
}

void itl_profile_ring(itl_beam_profile *profile, double ring_width, double core_share,
                      double core_width)
{
    const bell ring = {0.5 - ring_width / 2, ring_width / 2}, core = {0, core_width / 2};
    /* A little further than for one Gaussian, since a ring's outer side holds more of its power. */
    const double tail = 1.1 * GAUSSIAN_REACH;
    *profile = (itl_beam_profile){
        .reach = fmax(ring.centre + tail * ring.half_width, tail * core.half_width)};
    add_power(profile, 1 - core_share, bell_intensity, &ring);
    add_power(profile, core_share, bell_intensity, &core);
}

typedef struct {
    const double *radii, *intensities;
    int32_t count;
} samples;

static double sampled_intensity(double radius, const void *shape)
{
    const samples *s = shape;
    int32_t low = 0, high = s->count - 1;
    while (high - low > 1)
        *(s->radii[(low + high) / 2] <= radius ? &low : &high) = (low + high) / 2;
    const double along = fmax((radius - s->radii[low]) / (s->radii[high] - s->radii[low]), 0);
    return s->intensities[low] + along * (s->intensities[high] - s->intensities[low]);
}

static isitl_status check_samples(const samples *s, isitl_error *error)
{
    if (s->count < 2)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "a beam profile needs at least two radii");
    for (int32_t i = 0; i < s->count; i++) {
        if (!(i ? s->radii[i] > s->radii[i - 1] : s->radii[i] >= 0) || !isfinite(s->radii[i]))
            return ITL_FAIL(
                error, ISITL_ERROR_DATA,
                "the radii of a beam profile must rise from its centre, and number %d is %g m",
                i + 1, s->radii[i]);
        if (!(s->intensities[i] >= 0 && s->intensities[i] < 1e100))
            return ITL_FAIL(error, ISITL_ERROR_DATA,
                            "intensity number %d of the beam profile is %g: it must be 0 or more",
                            i + 1, s->intensities[i]);
    }
    return ISITL_OK;
}

isitl_status itl_profile_measured(itl_beam_profile *profile, const double *radii,
                                  const double *intensities, int32_t count, double *diameter,
                                  isitl_error *error)
{
    samples given = {radii, intensities, count};
    ITL_TRY(check_samples(&given, error));
    while (given.count > 2 && intensities[given.count - 2] == 0 &&
           intensities[given.count - 1] == 0)
        given.count--;
    *profile = (itl_beam_profile){.reach = radii[given.count - 1]};
    if (!(add_power(profile, 1, sampled_intensity, &given) > 0))
        return ITL_FAIL(error, ISITL_ERROR_DATA, "the beam profile is dark at every radius");
    *diameter = itl_profile_diameter(profile);
    profile->reach /= *diameter;
    return ISITL_OK;
}

double itl_profile_diameter(const itl_beam_profile *profile)
{
    double mean_square = 0; /* of the radius, in rings */
    for (int i = 0; i < ITL_ANNULI; i++)
        mean_square += (profile->enclosed[i + 1] - profile->enclosed[i]) * (i * (i + 1.0) + 0.5);
    return sqrt(8 * mean_square) * profile->reach / ITL_ANNULI;
}

double itl_profile_enclosed(const itl_beam_profile *profile, double radius)
{
    const double place = itl_clamp(radius / profile->reach, 0, 1) * ITL_ANNULI;
    const int ring = ITL_MIN((int)place, ITL_ANNULI - 1);
    const float *edges = profile->enclosed + ring;
    return edges[0] + (edges[1] - edges[0]) * (place * place - ring * ring) / (2 * ring + 1);
}

float itl_profile_radius(const itl_beam_profile *profile, float share)
{
    int ring = 0;
    for (int step = ITL_ANNULI / 2; step > 0; step /= 2)
        ring += profile->enclosed[ring + step] <= share ? step : 0;
    const float *edges = profile->enclosed + ring;
    const float along = ITL_MIN((share - edges[0]) / (edges[1] - edges[0] + 1e-12f), 1);
    return (float)profile->reach / ITL_ANNULI *
           sqrtf((float)(ring * ring) + along * (float)(2 * ring + 1));
}
