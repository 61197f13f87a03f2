/* Places here are in cells, from the centre of the window's first. The surface is where the
 * trilinear volume is a half. */
#include "physics/fluid/rays.h"

enum {
    MAX_HITS = 12
};

static const float faintest = 0.05f; /* of a ray's power, below which its next hit takes it all */
static const float march = 0.8f;     /* between a ray's samples */

/* A surface that boils is rippled on a finer scale than the cells, so up to this share of the light
 * that it reflects hits it again at once. Fitted to measured tracks: see docs/solvers.md. */
static const float second_hit_share = 0.7f;

typedef float four __attribute__((vector_size(16)));
typedef int32_t whole __attribute__((vector_size(16)));

struct itl_ray {
    int32_t count;
    four hits[MAX_HITS]; /* a place, and the share of the ray's power that it takes */
};

typedef struct {
    const itl_laser *beam;
    const itl_melt *melt;
    float centre, spot, fresnel;
    four low, high; /* the box that rays stay in */
} tracing;

/* The eight cells around a place, as four pairs along x, and each pair's weight. */
typedef struct {
    ptrdiff_t rows[4];
    four weights;
    float along;
} corners;

isitl_status itl_laser_init(itl_laser *beam, double cell, itl_arena *arena, isitl_error *error)
{
    beam->count = (int32_t)itl_clamp(0.75 * itl_square(beam->spot / cell), 100, 1e6);
    ITL_NEW(beam->rays, beam->count, arena, error);
    return ISITL_OK;
}

/* A cell in the mirror stands for its original. */
static inline corners corners_of(const itl_melt *m, four at)
{
    const whole cell = __builtin_convertvector(at, whole);
    const four share = at - __builtin_convertvector(cell, four);
    const ptrdiff_t up = m->cells.strides[2],
                    far = itl_melt_index(m, cell[0], cell[1] + 1, cell[2]),
                    near = cell[1] < ITL_GHOSTS ? far : far - m->cells.strides[1];
    const float y = share[1], z = share[2];
    return (corners){{near, far, near + up, far + up},
                     (four){1 - y, y, 1 - y, y} * (four){1 - z, 1 - z, z, z},
                     share[0]};
}

static inline four gather(const corners *c, const float *values)
{
    return (four){values[c->rows[0]], values[c->rows[1]], values[c->rows[2]], values[c->rows[3]]};
}

static inline float sum(four values)
{
    return (values[0] + values[1]) + (values[2] + values[3]);
}

static inline float interpolate(const corners *c, const float *values)
{
    const four low = gather(c, values);
    return sum(c->weights * (low + c->along * (gather(c, values + 1) - low)));
}

static inline float volume_at(const itl_melt *m, four at)
{
    const corners c = corners_of(m, at);
    return interpolate(&c, m->cells.volume);
}

/* Reflects a ray that has passed the mirror. False if it has left the core. */
static inline bool stays(const tracing *t, four *at, four *way)
{
    const whole outside = (*at < t->low) | (*at > t->high);
    if (outside[1] && (*at)[1] < t->low[1]) {
        *at = *at * (four){1, -1, 1} + (four){0, 2 * t->low[1]};
        *way *= (four){1, -1, 1};
        return !(outside[0] | outside[2]);
    }
    return !(outside[0] | outside[1] | outside[2]);
}

static bool find_hit(const tracing *t, four *place, four *direction)
{
    const itl_melt *m = t->melt;
    four at = *place, way = *direction;
    float after = 0;
    while (after < 0.5f) {
        at += march * way;
        if (!stays(t, &at, &way))
            return false;
        const whole nearest = __builtin_convertvector(at + 0.5f, whole);
        if (m->cells.volume[itl_melt_index(m, nearest[0], nearest[1], nearest[2])] > 0)
            after = volume_at(m, at);
    }
    const float before = volume_at(m, at - march * way);
    *place = at - (before < 0.5f ? march * (after - 0.5f) / (after - before) : march) * way;
    *direction = way;
    return stays(t, place, direction);
}

/* From the cells' normals, or on cold metal, which has none, from the corners' volumes. */
static four normal_at(const itl_melt *m, four at, corners c)
{
    four normal = {interpolate(&c, m->cells.normal[0]), interpolate(&c, m->cells.normal[1]),
                   interpolate(&c, m->cells.normal[2])};
    if (sum(normal * normal) < 0.01f) {
        const four low = gather(&c, m->cells.volume), high = gather(&c, m->cells.volume + 1);
        normal = (four){sum(low - high), sum((low + high) * (four){1, -1, 1, -1}),
                        sum((low + high) * (four){1, 1, -1, -1})};
    }
    normal[1] *= ITL_MIN(2 * (at[1] - ITL_GHOSTS) + 1, 1);
    return normal / (sqrtf(sum(normal * normal)) + 1e-12f);
}

/* The largest of the corners', since only surface cells have one. */
static float roughness_at(const itl_melt *m, const corners *c)
{
    const four low = gather(c, m->cells.roughness), high = gather(c, m->cells.roughness + 1);
    float largest = 0;
    for (int row = 0; row < 4; row++)
        largest = ITL_MAX(largest, ITL_MAX(low[row], high[row]));
    return largest;
}

/* Fresnel's, for unpolarised light on a metal whose one constant is `e` (Schulz, Simon, Urbassek
 * and Decker 1987, known here second-hand). */
static float absorptance(float e, float cosine)
{
    const float c = cosine, product = e * c;
    return 2 * product *
           (1 / (2 + 2 * product + product * product) + 1 / (e * e + 2 * product + 2 * c * c));
}

/* The rays lie on a spiral with equal power each, which every tracing turns. Each starts just above
 * the highest metal under it. */
static four start_of(const tracing *t, int32_t index)
{
    const itl_melt *m = t->melt;
    const double round = (double)t->beam->tracings,
                 turn = 0.6180339887498949 * index + 0.7548776662466927 * round,
                 shift = 0.5698402909980532 * round;
    const float angle = (float)(ITL_PI * (turn - (double)(int64_t)turn)),
                share = (float)((index + shift - (double)(int64_t)shift) / t->beam->count),
                radius = t->spot * itl_profile_radius(t->beam->profile, share);
    four at = {t->centre + radius * cosf(angle), t->low[1] + radius * sinf(angle), t->high[2]};
    if (at[0] > t->low[0] && at[0] < t->high[0] && at[1] < t->high[1]) {
        const whole nearest = __builtin_convertvector(at + 0.5f, whole);
        const float *column = m->cells.volume + itl_melt_index(m, nearest[0], nearest[1], 0);
        int32_t k = nearest[2];
        while (k > (int32_t)t->low[2] + 1 && column[(k - 1) * m->cells.strides[2]] == 0)
            k--;
        at[2] = (float)k;
    }
    return at;
}

static void trace(const tracing *t, int32_t index, struct itl_ray *ray)
{
    four at = start_of(t, index), way = {0, 0, -1};
    float left = 1;
    for (ray->count = 0; ray->count < MAX_HITS && find_hit(t, &at, &way);) {
        four *hit = &ray->hits[ray->count++];
        *hit = (four){at[0], at[1], at[2], left < faintest ? left : (float)t->beam->absorptivity};
        if (!t->beam->reflects || left < faintest)
            return;
        const corners c = corners_of(t->melt, at);
        const four normal = normal_at(t->melt, at, c);
        const float cosine = ITL_MAX(-sum(way * normal), 0);
        const float first = absorptance(t->fresnel, cosine);
        const float second = second_hit_share * roughness_at(t->melt, &c) * (1 - first) * first;
        left -= (*hit)[3] = left * (first + second);
        way += 2 * cosine * normal;
        at += 0.3f * normal;
    }
}

/* Rays near the axis take longest, so the parts take turns. */
static void trace_part(void *user, int32_t part)
{
    const tracing *t = user;
    for (int32_t i = part; i < t->beam->count; i += ITL_TEAM_PARTS)
        trace(t, i, &t->beam->rays[i]);
}

/* Adds `amount` times each corner's own share to an array. */
static inline void scatter(const corners *c, float *values, four low, four high, float amount)
{
    for (int row = 0; row < 4; row++) {
        values[c->rows[row]] += amount * low[row];
        values[c->rows[row] + 1] += amount * high[row];
    }
}

static inline four positive(four values)
{
    return (four)((whole)values & (values > 0));
}

/* Surface cells share a hit by their areas, so that even light gives an even flux. */
static void absorb(itl_melt *m, four at, float power, float enthalpy_per_power)
{
    const corners c = corners_of(m, at);
    const four low = c.weights * (1 - c.along), high = c.weights * c.along,
               low_areas = low * positive(gather(&c, m->cells.area)),
               high_areas = high * positive(gather(&c, m->cells.area + 1));
    const float area = sum(low_areas + high_areas);
    if (area > 0.1f) {
        scatter(&c, m->cells.absorbed, low_areas, high_areas, power / area);
        return;
    }
    const float volume = interpolate(&c, m->cells.volume);
    if (volume > 0) {
        scatter(&c, m->cells.enthalpy, (four)((whole)low & (gather(&c, m->cells.volume) > 0)),
                (four)((whole)high & (gather(&c, m->cells.volume + 1) > 0)),
                power * enthalpy_per_power / volume);
        m->absorbed += power * enthalpy_per_power;
    }
}

void itl_laser_trace(itl_laser *beam, itl_melt *m, double x, double dt)
{
    /* At normal incidence the absorptance is 4 e / (2 + 2 e + e^2), which is at most 0.83. */
    const double half = 2 / beam->absorptivity - 1;
    tracing t = {beam,
                 m,
                 .centre = (float)(x / m->cell - m->first[0] - 0.5),
                 .spot = (float)(beam->spot / m->cell),
                 .fresnel = (float)(half - sqrt(fmax(half * half - 2, 0))),
                 .low = {ITL_GHOSTS, ITL_GHOSTS - 0.5f, (float)itl_core_first(m, 2), -INFINITY},
                 .high = {(float)itl_core_end(m, 0) - 1, (float)itl_core_end(m, 1) - 1.001f,
                          (float)itl_core_end(m, 2), INFINITY}};
    itl_team_for(m->team, trace_part, &t);
    const float power = (float)(beam->power / 2 / beam->count),
                enthalpy_per_power = (float)(dt / pow(m->cell, 3));
    for (const struct itl_ray *ray = beam->rays; ray < beam->rays + beam->count; ray++)
        for (int32_t hit = 0; hit < ray->count; hit++)
            absorb(m, ray->hits[hit], power * ray->hits[hit][3], enthalpy_per_power);
    beam->tracings++;
}
