#include "monitoring/training/distortion.h"

/* Every CPU has vectors of this width. */
#define ITL_LANES 4
#include "runtime/backend/simd/vector.h"

constexpr int reach = 10; /* of a blur, in pixels */
constexpr int padded_side = ITL_MAX_WINDOW + 2 * reach;
constexpr double micron = 1e-6;

/* Radiance is 1 at the melting point. By Wien's law it is exp(steepness * (1 - melting / T)). A
 * steepness of 0 stands for a signal in proportion to the temperature, as at long wavelengths or
 * where a camera's software smooths the temperatures. */
typedef struct {
    int32_t side;
    double pixel;
    float melting, steepness;
    float *values;
} scene;

static double log_uniform(itl_random *random, double low, double high)
{
    return low * pow(high / low, itl_random_between(random, 0, 1));
}

/* At this multiple of the melting point. */
static float radiance_at(const scene *s, double reduced)
{
    return (float)(s->steepness ? exp(s->steepness * (1 - 1 / reduced)) : reduced);
}

/* The solid is rough or oxidised, and so emits more than the melt. */
static void radiate(const scene *s, float of_melt, float of_solid)
{
    for (int32_t i = 0; i < s->side * s->side; i += LANES) {
        const vec reduced = vmax(load(s->values + i) / s->melting, splat(0.01f));
        const vec molten = vclamp((reduced - 0.98f) * 16, 0, 1);
        store(s->values + i, (s->steepness ? vexp(s->steepness * (1 - 1 / reduced)) : reduced) *
                                 (of_solid + (of_melt - of_solid) * molten));
    }
}

static void read_temperatures(const scene *s)
{
    for (int32_t i = 0; i < s->side * s->side; i += LANES) {
        const vec radiance = load(s->values + i);
        store(s->values + i,
              s->steepness ? s->melting / vmax(1 - vlog(radiance) / s->steepness, splat(0.15f))
                           : s->melting * radiance);
    }
}

/* A Gaussian cloud, in metres from the beam. */
typedef struct {
    double centre[2], deviations[2];
    float opacity, radiance; /* at its centre */
} cloud;

static void add_cloud(const scene *s, const cloud *c)
{
    float profiles[2][ITL_MAX_WINDOW] = {};
    for (int axis = 0; axis < 2; axis++)
        for (int32_t i = 0; i < s->side; i++) {
            const double place = (i - (s->side - 1) / 2.0) * s->pixel - c->centre[axis];
            const double exponent = itl_square(place / c->deviations[axis]) / 2;
            profiles[axis][i] = exponent < 20 ? expf((float)-exponent) : 0;
        }
    for (size_t y = 0; y < (size_t)s->side; y++)
        for (int32_t x = 0; profiles[1][y] > 0 && x < s->side; x += LANES) {
            float *at = s->values + y * s->side + x;
            store(at, load(at) + (c->radiance - c->opacity * load(at)) * profiles[1][y] *
                                     load(profiles[0] + x));
        }
}

static void add_plume(const scene *s, itl_random *random)
{
    const double width = log_uniform(random, 20 * micron, 90 * micron);
    cloud plume = {.centre[0] = itl_random_between(random, -70 * micron, 20 * micron),
                   .deviations[1] = width};
    plume.centre[1] = 0.15 * width * itl_random_normal(random);
    plume.deviations[0] = width * itl_random_between(random, 0.9, 2);
    const double thickness = log_uniform(random, 0.02, 0.5);
    plume.radiance = (float)thickness * radiance_at(s, itl_random_between(random, 1.1, 1.9));
    plume.radiance *= s->steepness ? 1 : 0.6f;
    plume.opacity = itl_chance(random, 0.5) ? (float)thickness : 0;
    add_cloud(s, &plume);
}

static void add_spatter(const scene *s, itl_random *random)
{
    const double half = s->side * s->pixel / 2;
    for (int drops = 1 + (int)(itl_random_bits(random) % 4); drops > 0; drops--) {
        const double size = log_uniform(random, 4 * micron, 14 * micron);
        cloud drop = {.deviations = {size, size}, .opacity = 1};
        for (int axis = 0; axis < 2; axis++)
            drop.centre[axis] = itl_random_between(random, -half, half);
        drop.radiance = radiance_at(s, itl_random_between(random, 1, 1.7));
        add_cloud(s, &drop);
    }
}

/* A Gaussian that is swept over `travel`, both in pixels. Returns its reach. */
static int32_t blur_kernel(double deviation, double travel, float taps[2 * reach + 1])
{
    const double half = fmax(travel / 2, 0.05), scale = 1 / fmax(deviation, 0.2);
    const int32_t used = (int32_t)fmin(4 * deviation + half + 0.5, reach);
    float total = 0;
    for (int32_t i = -used; i <= used; i++)
        total += taps[i + used] = (float)(itl_normal_below((half - abs(i)) * scale) -
                                          itl_normal_below((-half - abs(i)) * scale));
    for (int32_t i = 0; i <= 2 * used; i++)
        taps[i] /= total;
    return used;
}

static void convolve(const float *source, size_t step, const float *taps, int32_t used,
                     int32_t count, float *target)
{
    for (int32_t i = 0; i < count; i += 4 * LANES) {
        vec sums[4] = {};
        for (size_t tap = 0; tap <= 2 * (size_t)used; tap++)
            for (size_t part = 0; part < 4; part++)
                sums[part] += taps[tap] * load(source + tap * step + i + part * LANES);
        memcpy(target + i, sums, sizeof sums);
    }
}

/* The pool moves along x during the exposure. The edges are continued outward. */
static void blur(const scene *s, double deviation, double travel)
{
    const int32_t side = s->side;
    float along[2 * reach + 1] = {}, across[2 * reach + 1] = {}, line[padded_side];
    float rows[padded_side][ITL_MAX_WINDOW];
    const int32_t x_reach = blur_kernel(deviation / s->pixel, travel / s->pixel, along);
    const int32_t y_reach = blur_kernel(deviation / s->pixel, 0, across);
    for (int32_t y = 0; y < side; y++) {
        const float *source = s->values + (size_t)y * side;
        for (int32_t x = 0; x < x_reach; x++) {
            line[x] = source[0];
            line[x_reach + side + x] = source[side - 1];
        }
        memcpy(line + x_reach, source, side * sizeof(float));
        convolve(line, 1, along, x_reach, side, rows[y_reach + y]);
    }
    for (int32_t y = 0; y < y_reach; y++) {
        memcpy(rows[y], rows[y_reach], sizeof *rows);
        memcpy(rows[y_reach + side + y], rows[y_reach + side - 1], sizeof *rows);
    }
    for (int32_t y = 0; y < side; y++)
        convolve((float *)rows + (size_t)y * ITL_MAX_WINDOW, ITL_MAX_WINDOW, across, y_reach, side,
                 s->values + (size_t)y * side);
}

void itl_distort(const itl_optics *optics, itl_random *random, float *window)
{
    const double wavelength = log_uniform(random, 0.55 * micron, 2.5 * micron);
    const double steepness = ITL_SECOND_RADIATION_CONSTANT / (wavelength * optics->melting);
    const scene s = {optics->side, optics->pixel_size, (float)optics->melting,
                     itl_chance(random, 0.3) ? 0 : (float)fmin(steepness, 15), window};
    float of_melt = 1, of_solid = 1;
    if (itl_chance(random, 0.6)) {
        of_melt =
            (float)(s.steepness ? log_uniform(random, 0.3, 2) : log_uniform(random, 0.87, 1.1));
        of_solid = of_melt;
        of_solid *= s.steepness && itl_chance(random, 0.3) ? (float)log_uniform(random, 1, 2) : 1;
    }
    radiate(&s, of_melt, of_solid);
    if (itl_chance(random, 0.4))
        add_plume(&s, random);
    if (itl_chance(random, 0.25))
        add_spatter(&s, random);
    if (itl_chance(random, 0.65)) {
        const double deviation = itl_random_between(random, 2 * micron, 17 * micron);
        blur(&s, deviation,
             itl_chance(random, 0.4) ? itl_random_between(random, 0, 50 * micron) : 0);
    }
    read_temperatures(&s);
}
