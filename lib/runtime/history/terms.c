/* Recent heat is integrated over its age by Gauss-Legendre quadrature. Panels are in the root of
 * the age, which removes a surface source's singularity at zero. */
#include "runtime/history/terms.h"

#include "runtime/backend/backend.h"

ITL_VARIANT_TABLE(itl_term_kernels, term_kernels);

typedef struct {
    int count;
    double places[4], shares[4];
} gauss_rule;

static const gauss_rule short_rule = {2, {0.2113248654051871, 0.7886751345948129}, {0.5, 0.5}};
static const gauss_rule long_rule = {
    4,
    {0.0694318442029737, 0.3300094782075719, 0.6699905217924281, 0.9305681557970263},
    {0.1739274225687269, 0.3260725774312731, 0.3260725774312731, 0.1739274225687269}};

isitl_status itl_terms_init(itl_terms *terms, int32_t puffs, int32_t nodes, itl_arena *arena,
                            isitl_error *error)
{
    terms->kernels = term_kernels[itl_variant(arena->context)];
    terms->capacity = (int32_t)itl_round_up((size_t)puffs + (size_t)nodes, ITL_TERM_LANES);
    float **arrays[] = {&terms->weight, &terms->x,  &terms->y, &terms->xx,
                        &terms->xy,     &terms->yy, &terms->zz};
    for (size_t i = 0; i < ITL_LENGTH(arrays); i++)
        ITL_NEW(*arrays[i], terms->capacity, arena, error);
    return ISITL_OK;
}

/* A panel ends at twice its start, or sooner if the source would move by three deviations. */
static double panel_end(const itl_segment *s, double rate, double speed, double start)
{
    const double first = 0.1 * sqrt(s->variance / rate), end = fmax(2 * start, first);
    const double deviation = sqrt(s->variance + rate * start * start);
    return speed > 0 ? fmin(end, sqrt(start * start + 3 * deviation / speed)) : end;
}

static void add_term(itl_terms *t, double weight, const double place[2], double in_plane,
                     double in_depth)
{
    const int32_t i = t->count++;
    t->weight[i] = (float)weight;
    t->x[i] = (float)(place[0] - t->origin[0]);
    t->y[i] = (float)(place[1] - t->origin[1]);
    t->xx[i] = t->yy[i] = (float)in_plane;
    t->xy[i] = 0;
    t->zz[i] = (float)in_depth;
}

static void add_panel(itl_terms *t, const itl_medium *medium, const itl_segment *s,
                      const gauss_rule *rule, double start, double end)
{
    const double scale = ITL_GAUSSIAN_PEAK * s->power * 2 * (end - start) / medium->heat_capacity;
    for (int i = 0; i < rule->count; i++) {
        const double root = start + (end - start) * rule->places[i], age = root * root;
        const double in_plane = 1 / (s->variance + 2 * medium->diffusivity * age);
        const double in_depth = 1 / (medium->depth_variance + 2 * medium->diffusivity * age);
        double place[2];
        itl_segment_place(s, t->time - age, place);
        add_term(t, scale * root * rule->shares[i] * in_plane * sqrt(in_depth), place, in_plane / 2,
                 in_depth / 2);
    }
}

/* False if there is no room. */
static bool add_segment(itl_terms *t, const itl_medium *medium, const itl_segment *s, double until)
{
    if (!(s->power > 0))
        return true;
    const double oldest = sqrt(t->time - s->start), speed = itl_segment_speed(s);
    double start = sqrt(t->time - fmin(s->end, until));
    while (start < oldest) {
        const double longest = panel_end(s, 2 * medium->diffusivity, speed, start);
        const double end = fmin(longest, oldest);
        const gauss_rule *rule = end - start < 0.2 * (longest - start) ? &short_rule : &long_rule;
        if (t->count + rule->count > t->capacity)
            return false;
        add_panel(t, medium, s, rule, start, end);
        start = end;
    }
    return true;
}

static bool add_segments(itl_terms *t, const itl_medium *medium, const itl_segment *segments,
                         size_t count, double until)
{
    for (size_t i = 0; i < count && segments[i].start < until; i++)
        if (!add_segment(t, medium, &segments[i], until))
            return false;
    return true;
}

isitl_status itl_terms_build(itl_terms *terms, const itl_heat_history *history,
                             const itl_terms_request *request, isitl_error *error)
{
    const itl_medium *medium = &history->medium;
    terms->time = request->time;
    memcpy(terms->origin, request->near, sizeof terms->origin);
    terms->kernels->from_puffs(history, terms);
    if (!add_segments(terms, medium, history->recent, (size_t)history->recent_count,
                      request->until) ||
        !add_segments(terms, medium, request->later, request->later_count, request->until))
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "the heat of the path at %g s is too finely divided to integrate: check "
                        "its speeds and its spot",
                        request->time);
    while (terms->count % ITL_TERM_LANES)
        add_term(terms, 0, terms->origin, 0, 0);
    return ISITL_OK;
}
