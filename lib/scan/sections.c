/* A section goes on growing after the beam has crossed it. So its two sides and its bottom are
 * followed in time, each until it first recedes. */
#include "scan/sections.h"

enum {
    LEFT,
    RIGHT,
    BOTTOM,
    EDGES
};

/* At a corner the section's plane runs along the adjoining track, whose melt is not this pass's. So
 * one side counts for at most this many times the other. */
static constexpr double most_lopsided = 1.5;

/* Terms whose deviation is this many times the pool's reach are summed once, at the place. */
static constexpr double smooth_ratio = 5;

/* The rise around a place: its sharp terms, and a Taylor series for the smooth ones. */
typedef struct {
    itl_terms sharp;
    itl_heat_sample smooth;
    double melting_rise;
} field;

/* The oldest terms come first. With a `reach` of infinity none is smooth. */
static field field_within(const itl_sections *s, double reach)
{
    const itl_terms *t = &s->terms;
    const float sharpest = (float)(0.5 / itl_square(smooth_ratio * reach));
    int32_t smooth = 0;
    while (smooth + ITL_TERM_LANES <= s->history.puff_count &&
           t->zz[smooth + ITL_TERM_LANES - 1] < sharpest)
        smooth += ITL_TERM_LANES;
    const itl_terms old = itl_terms_between(*t, 0, smooth);
    return (field){itl_terms_between(*t, smooth, t->count), itl_terms_sample(&old, t->origin, 0),
                   s->melting_rise};
}

/* Gives only the rise and its gradient. */
static itl_heat_sample sample_field(const field *f, const double place[2], double depth)
{
    itl_heat_sample at = itl_terms_sample(&f->sharp, place, depth);
    at.rise += f->smooth.rise - f->smooth.sharpness * depth * depth;
    at.gradient[2] -= 2 * f->smooth.sharpness * depth;
    for (int axis = 0; axis < 2; axis++) {
        at.rise += f->smooth.gradient[axis] * (place[axis] - f->sharp.origin[axis]);
        at.gradient[axis] += f->smooth.gradient[axis];
    }
    return at;
}

/* From a point on the surface, along a unit vector of x, y and depth. */
typedef struct {
    double from[2], direction[3];
} ray;

typedef struct {
    double times[2], distances[2]; /* of the last two samples, the later first */
    double farthest;
    bool receded;
} edge;

/* Where a ray that starts in the melt leaves it, by Newton's method on the logarithm of the rise.
 * Outward steps are at most `stride` or a quarter of the way so far, so as not to cross into
 * another pool. `last` gets the last sample. */
static double melt_end(const field *f, const ray *r, double guess, double stride,
                       itl_heat_sample *last)
{
    double inside = 0, outside = INFINITY, at = guess;
    for (int i = 0; i < 100; i++) {
        const double place[] = {r->from[0] + at * r->direction[0],
                                r->from[1] + at * r->direction[1]};
        *last = sample_field(f, place, at * r->direction[2]);
        const double excess = log(fmax(last->rise, 1e-30) / f->melting_rise);
        const double slope = itl_dot(last->gradient, r->direction, 3) / last->rise;
        *(excess > 0 ? &inside : &outside) = at;
        const double limit = fmin(outside, at + fmax(stride, at / 4));
        const double next = slope < 0 ? at - excess / slope : INFINITY;
        if (fabs(next - at) < 0.02 * at)
            return next;
        at = next > inside && next < limit ? next : isinf(outside) ? limit : (inside + outside) / 2;
        if (outside - inside < 1e-3 * stride)
            break;
    }
    return at;
}

/* The first time that an edge recedes, its farthest is the top of a parabola in time. */
static void follow(edge *e, int sample, double time, double distance)
{
    const double *t = e->times, *d = e->distances;
    e->farthest = fmax(e->farthest, distance);
    e->receded = sample > 0 && distance < d[0];
    if (e->receded && sample > 1 && distance > 0 && d[1] > 0) {
        const double rising = (d[0] - d[1]) / (t[0] - t[1]),
                     falling = (distance - d[0]) / (time - t[0]);
        const double curvature = (falling - rising) / (time - t[1]);
        const double slope = rising + curvature * (t[0] - t[1]);
        e->farthest = fmax(e->farthest, d[0] - slope * slope / (4 * curvature));
    }
    *e = (edge){{time, t[0]}, {distance, d[0]}, e->farthest, e->receded};
}

/* Heat from one side moves the deepest point off the centre line. The bottom's slope there says how
 * far, if the section is taken for an ellipse. */
static double bottom(const field *f, const ray *left, double half_width, double guess,
                     double stride)
{
    ray down = {{left->from[0], left->from[1]}, {0, 0, 1}};
    itl_heat_sample at;
    double depth = melt_end(f, &down, guess, stride, &at);
    for (int i = 0; i < 4; i++) {
        const double slope = -itl_dot(at.gradient, left->direction, 2) / at.gradient[2];
        const double shift =
            itl_clamp(slope * half_width * half_width / depth, -half_width / 2, half_width / 2);
        if (!(slope * shift > 1e-3 * depth))
            break;
        for (int axis = 0; axis < 2; axis++)
            down.from[axis] += shift * left->direction[axis];
        const double next = melt_end(f, &down, depth, stride, &at);
        if (!(next > depth))
            break;
        depth = next;
    }
    return depth;
}

static void sample_edges(const field *f, const ray sides[2], bool molten, int sample, double stride,
                         edge edges[EDGES])
{
    const double half_width = (edges[LEFT].farthest + edges[RIGHT].farthest) / 2;
    for (int i = 0; i < EDGES; i++) {
        edge *e = &edges[i];
        if (e->receded)
            continue;
        const double guess = e->distances[0] > 0 ? e->distances[0] : stride / 2;
        itl_heat_sample last;
        const double distance = !molten       ? 0
                                : i == BOTTOM ? bottom(f, &sides[LEFT], half_width, guess, stride)
                                              : melt_end(f, &sides[i], guess, stride, &last);
        follow(e, sample, f->sharp.time, distance);
    }
}

static double pool_length(const field *f, const itl_pass *pass, const double place[2])
{
    const double *d = pass->direction, stride = pass->vector.spot;
    /* The hottest point lags behind the beam, and a faint pool may not reach its centre. */
    for (int lag = 0; lag < 3; lag++) {
        const double from[] = {place[0] - lag * stride / 4 * d[0],
                               place[1] - lag * stride / 4 * d[1]};
        itl_heat_sample last = sample_field(f, from, 0);
        if (last.rise > f->melting_rise)
            return melt_end(f, &(ray){{from[0], from[1]}, {d[0], d[1]}}, stride / 2, stride,
                            &last) +
                   melt_end(f, &(ray){{from[0], from[1]}, {-d[0], -d[1]}}, stride, stride, &last);
    }
    return 0;
}

/* Whether the beam stays on into, or from, another vector close to this place. */
static bool is_near_joint(const itl_sections *s, const itl_pass *pass, const double place[2])
{
    const double reach = 2 * pass->vector.spot;
    return (pass->stroke.length > 0 && itl_distance(place, pass->vector.from) < reach) ||
           (s->later_count && itl_segments_join(&pass->segment, s->later) &&
            itl_distance(place, pass->vector.to) < reach);
}

static isitl_status move_to(itl_sections *s, double time, const double place[2], isitl_error *error)
{
    const itl_terms_request request = {time, time, place, s->later, s->later_count};
    return itl_terms_build(&s->terms, &s->history, &request, error);
}

isitl_status itl_sections_measure(itl_sections *s, const itl_pass *pass,
                                  double results[ITL_STEP_RESULTS], isitl_error *error)
{
    const double place[] = {results[ISITL_STEP_RESULT_X], results[ISITL_STEP_RESULT_Y]};
    const double *d = pass->direction, spot = pass->vector.spot;
    const ray sides[] = {{{place[0], place[1]}, {-d[1], d[0]}},
                         {{place[0], place[1]}, {d[1], -d[0]}}};
    const bool moves = pass->length > 0;
    double time = moves ? results[ISITL_STEP_RESULT_TIME] : pass->segment.end;
    double step = moves ? spot / 4 / pass->vector.speed
                        : fmin(pass->segment.variance / s->history.medium.diffusivity,
                               pass->vector.exposure) /
                              4;
    itl_heat_history_compress(&s->history, time, time - ITL_RECENT_AGE);
    edge edges[EDGES] = {};
    double last_rise = 0;
    for (int sample = 0; sample < 60; sample++) {
        ITL_TRY(move_to(s, time, place, error));
        if (!sample) {
            const field whole = field_within(s, INFINITY);
            results[ISITL_STEP_RESULT_LENGTH] = pool_length(&whole, pass, place);
        }
        const field near =
            field_within(s, fmax(spot, fmax(edges[LEFT].farthest, edges[RIGHT].farthest)));
        const double rise = sample_field(&near, place, 0).rise;
        const bool molten = rise > s->melting_rise;
        sample_edges(&near, sides, molten, sample, spot / 2, edges);
        if ((edges[LEFT].receded && edges[RIGHT].receded && edges[BOTTOM].receded) ||
            (!molten && sample && rise <= last_rise))
            break;
        last_rise = rise;
        time += step;
        step *= 1.3;
    }
    const double limit = is_near_joint(s, pass, place)
                             ? most_lopsided * fmin(edges[LEFT].farthest, edges[RIGHT].farthest)
                             : INFINITY;
    const double left = fmin(edges[LEFT].farthest, limit),
                 right = fmin(edges[RIGHT].farthest, limit);
    results[ISITL_STEP_RESULT_WIDTH] = left + right;
    results[ISITL_STEP_RESULT_OFFSET] = (left - right) / 2;
    results[ISITL_STEP_RESULT_DEPTH] = edges[BOTTOM].farthest;
    return ISITL_OK;
}
