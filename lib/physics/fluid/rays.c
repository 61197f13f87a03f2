/* Places here are in cells, from the centre of the window's first. The surface is where the
 * trilinear volume is a half. */
#include "physics/fluid/rays.h"

enum {
    MAX_HITS = 12,
    PARTS = 8
};

static const float faintest = 0.03f; /* of a ray's power, below which its next hit takes it all */

typedef float four __attribute__((vector_size(16)));
typedef int32_t whole __attribute__((vector_size(16)));

struct itl_ray {
    int32_t count;
    four hits[MAX_HITS]; /* a place, and the share of the ray's power that it takes */
};

typedef struct {
    const itl_beam *beam;
    const itl_melt *melt;
    float centre, radius, fresnel;
} tracing;

/* The eight cells around a place, and their weights. */
typedef struct {
    ptrdiff_t cells[8];
    float weights[8];
} corners;

isitl_status itl_beam_init(itl_beam *beam, double cell, itl_arena *arena, isitl_error *error)
{
    beam->count = (int32_t)itl_clamp(12 * itl_square(beam->radius / cell), 160, 1e6);
    ITL_NEW(beam->rays, beam->count, arena, error);
    return ISITL_OK;
}

static inline corners corners_of(const itl_melt *m, four at)
{
    const int32_t i = (int32_t)at[0], j = (int32_t)at[1], k = (int32_t)at[2];
    const float x = at[0] - (float)i, y = at[1] - (float)j, z = at[2] - (float)k;
    corners c;

#pragma GCC unroll 8
    for (int n = 0; n < 8; n++) {
        c.cells[n] =
            itl_melt_index(m, i + (n & 1), ITL_MAX(j + (n >> 1 & 1), ITL_GHOSTS), k + (n >> 2));
        c.weights[n] = (n & 1 ? x : 1 - x) * (n & 2 ? y : 1 - y) * (n & 4 ? z : 1 - z);
    }
    return c;
}

static inline float volume_at(const itl_melt *m, four at)
{
    const whole cell = __builtin_convertvector(at, whole);
    const four share = at - __builtin_convertvector(cell, four);
    const float *a = m->volume + itl_melt_index(m, cell[0], cell[1], cell[2]),
                *b = a + m->strides[1], *c = a + m->strides[2], *d = c + m->strides[1];
    const four low = {a[0], b[0], c[0], d[0]},
               rows = low + share[0] * ((four){a[1], b[1], c[1], d[1]} - low);
    const float under = rows[0] + share[1] * (rows[1] - rows[0]),
                over = rows[2] + share[1] * (rows[3] - rows[2]);
    return under + share[2] * (over - under);
}

/* Reflects a ray that has passed the mirror. False if it is out of the window. */
static inline bool stays(const itl_melt *m, four *at, four *way)
{
    if ((*at)[1] < ITL_GHOSTS - 0.5f) {
        *at = *at * (four){1, -1, 1} + (four){0, 2 * ITL_GHOSTS - 1};
        *way *= (four){1, -1, 1};
    }
    const whole cell = __builtin_convertvector(*at, whole);
    return cell[0] > 0 && cell[2] > 0 && cell[0] < m->counts[0] - ITL_GHOSTS &&
           cell[1] < m->counts[1] - ITL_GHOSTS && cell[2] <= m->counts[2] - ITL_GHOSTS;
}

static bool find_hit(const itl_melt *m, four *place, four *direction)
{
    const float step = 0.8f;
    four at = *place, way = *direction;
    float after = 0;
    while (after < 0.5f) {
        at += step * way;
        if (!stays(m, &at, &way))
            return false;
        const whole nearest = __builtin_convertvector(at + 0.5f, whole);
        after = m->volume[itl_melt_index(m, nearest[0], nearest[1], nearest[2])] > 0
                    ? volume_at(m, at)
                    : 0;
    }
    const float before = volume_at(m, at - step * way);
    *place = at - (before < 0.5f ? step * (after - 0.5f) / (after - before) : step) * way;
    *direction = way;
    return stays(m, place, direction);
}

static inline float dot(four a, four b)
{
    const four products = a * b;
    return products[0] + products[1] + products[2];
}

/* From the patches around, or else from the corners alone. */
static four normal_at(const itl_melt *m, four at)
{
    const corners c = corners_of(m, at);
    four normal = {0};

#pragma GCC unroll 8
    for (int n = 0; n < 8; n++) {
        const int32_t number = m->patch_numbers[c.cells[n]];
        const float *own = number ? m->patches[number - 1].normal : (const float[3]){0};
        normal +=
            c.weights[n] * (four){own[0], own[1], own[2]} +
            1e-3f * m->volume[c.cells[n]] * (four){n & 1 ? -1 : 1, n & 2 ? -1 : 1, n & 4 ? -1 : 1};
    }
    normal[1] *= ITL_MIN(2 * (at[1] - ITL_GHOSTS) + 1, 1);
    return normal / (sqrtf(dot(normal, normal)) + 1e-12f);
}

/* Fresnel's, for unpolarised light on a metal whose one constant is `e` (Schulz, Simon, Urbassek
 * and Decker 1987, known here second-hand). */
static float absorptance(float e, float cosine)
{
    const float c = cosine, product = e * c;
    return 2 * product *
           (1 / (2 + 2 * product + product * product) + 1 / (e * e + 2 * product + 2 * c * c));
}

/* The rays of one step lie on a spiral with equal power each, which the next steps turn. */
static void trace(const tracing *t, int32_t index, struct itl_ray *ray)
{
    const itl_melt *m = t->melt;
    const double round = (double)t->beam->sent,
                 turn = 0.6180339887498949 * index + 0.7548776662466927 * round,
                 shift = 0.5698402909980532 * round;
    const float angle = (float)(ITL_PI * (turn - floor(turn)));
    const float radius =
        t->radius *
        sqrtf(-0.5f * logf((float)(1 - 0.9999 * (index + shift - floor(shift)) / t->beam->count)));
    four at = {t->centre + radius * cosf(angle), ITL_GHOSTS - 0.5f + radius * sinf(angle),
               (float)(m->counts[2] - ITL_GHOSTS)},
         way = {0, 0, -1};
    float left = 1;
    for (ray->count = 0; ray->count < MAX_HITS && find_hit(m, &at, &way);) {
        four *hit = &ray->hits[ray->count++];
        *hit = (four){at[0], at[1], at[2], left < faintest ? left : (float)t->beam->absorptivity};
        if (!t->beam->reflects || left < faintest)
            return;
        const four normal = normal_at(m, at);
        const float cosine = ITL_MAX(-dot(way, normal), 0);
        left -= (*hit)[3] = left * absorptance(t->fresnel, cosine);
        way += 2 * cosine * normal;
        at += 0.3f * normal;
    }
}

static void trace_part(void *user, int32_t part)
{
    const tracing *t = user;
    for (size_t i = itl_share(t->beam->count, PARTS, part);
         i < itl_share(t->beam->count, PARTS, part + 1); i++)
        trace(t, (int32_t)i, &t->beam->rays[i]);
}

/* Patches share it by their areas, so that even light gives an even flux. */
static void absorb(itl_melt *m, four at, float power, float heat_per_power)
{
    const corners c = corners_of(m, at);
    float areas[8], area = 0, volume = 0;

#pragma GCC unroll 8
    for (int n = 0; n < 8; n++) {
        const int32_t number = m->patch_numbers[c.cells[n]];
        area += areas[n] = number ? c.weights[n] * m->patches[number - 1].area : 0;
        volume += c.weights[n] * m->volume[c.cells[n]];
    }
    for (int n = 0; n < 8; n++)
        if (area > 0.1f && areas[n] > 0)
            m->patches[m->patch_numbers[c.cells[n]] - 1].absorbed += power * areas[n] / area;
        else if (area <= 0.1f && volume > 0)
            m->heat[c.cells[n]] += power * heat_per_power * c.weights[n] / volume;
    m->absorbed += area > 0.1f || volume > 0 ? power * heat_per_power : 0;
}

void itl_beam_shine(itl_beam *beam, itl_melt *m, double x, double dt)
{
    /* At normal incidence the absorptance is 4 e / (2 + 2 e + e^2), which is at most 0.83. */
    const double half = 2 / beam->absorptivity - 1;
    tracing t = {beam, m, (float)(x / m->cell - m->first[0] - 0.5), (float)(beam->radius / m->cell),
                 (float)(half - sqrt(fmax(half * half - 2, 0)))};
    itl_parallel_for(m->arena.context, PARTS, trace_part, &t);
    const float power = (float)(beam->power / 2 / beam->count),
                heat_per_power = (float)(dt / pow(m->cell, 3));
    for (const struct itl_ray *ray = beam->rays; ray < beam->rays + beam->count; ray++)
        for (int32_t hit = 0; hit < ray->count; hit++)
            absorb(m, ray->hits[hit], power * ray->hits[hit][3], heat_per_power);
    beam->sent++;
}
