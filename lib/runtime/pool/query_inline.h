/* The point query. Angles and the temperature curve take a vector of points at a time; the bicubic
 * lookup takes one point at a time, with the channels across the vector. It is C and C++, and is
 * compiled for each vector variant and for the GPU. */
#ifndef ITL_RUNTIME_POOL_QUERY_INLINE_H
#define ITL_RUNTIME_POOL_QUERY_INLINE_H

#include "runtime/backend/simd/vector.h"
#include "runtime/pool/query.h"

/* The lookup reads a group of channels at once. The GPU has its own layout of the image, so
 * query_cuda.cu defines these for it. */
#ifndef __cplusplus
#define UNROLLED /* marks loops over levels, whose number is a constant only on the GPU */

enum {
    GROUP = LANES < 8 ? LANES : 8
};

#if LANES == 1
typedef float group;
#else
typedef float group __attribute__((vector_size(4 * GROUP)));
#endif

/* A pixel's channels from `first` on, or with `surface` its last channel. */
INLINE group read_pixel(const float *image, size_t channels, size_t pixel, int32_t first,
                        bool surface)
{
    group values;
    memcpy(&values, image + pixel * channels + (surface ? channels - 1 : (size_t)first),
           sizeof values);
    return values;
}
#endif

/* Where each point of a batch reads an image: its first pixel, and Lagrange weights for four rows
 * and four columns. At the edges the stencil shifts inward and keeps its order of accuracy. */
typedef struct {
    ITL_BATCH_ALIGNED float weights[2][4][ITL_BATCH];
    int32_t pixel[ITL_BATCH];
} stencils;

INLINE void set_stencil(stencils *s, int32_t point, vec row, vec column)
{
    ivec pixel = {0};
    UNROLL
    for (int axis = 0; axis < 2; axis++) {
        const vec place = vclamp(axis ? column : row, 0, ITL_SIDE - 1);
        const ivec first = to_integers(vclamp(place - 1, 0, ITL_SIDE - 4));
        const vec t = place - to_floats(first);
        const vec early = t * (t - 1), late = (t - 2) * (t - 3);
        store(s->weights[axis][0] + point, (1 - t) * late * (1.0f / 6));
        store(s->weights[axis][1] + point, t * late * 0.5f);
        store(s->weights[axis][2] + point, early * (3 - t) * 0.5f);
        store(s->weights[axis][3] + point, early * (t - 2) * (1.0f / 6));
        pixel = pixel * ITL_SIDE + first;
    }
    memcpy(s->pixel + point, &pixel, sizeof pixel);
}

/* values[channel][point], for the first `count` channels or for the free surface. */
OUTLINE void look_up(const stencils *s, int32_t points, const itl_surfaces *surfaces, bool surface,
                     int32_t count, float values[][ITL_BATCH])
{
    const float *image = surfaces->image;
    const size_t channels = itl_channels(surfaces->imaging);
    UNROLLED
    for (int32_t first = 0; first < count; first += GROUP) {
        ITL_BATCH_ALIGNED float found[ITL_BATCH][GROUP];
        for (int32_t point = 0; point < points; point++) {
            const size_t corner = s->pixel[point];
            group sum = {0};
            UNROLL
            for (size_t row = 0; row < 4; row++) {
                group across = {0};
                UNROLL
                for (size_t column = 0; column < 4; column++)
                    across += s->weights[1][column][point] *
                              read_pixel(image, channels, corner + row * ITL_SIDE + column, first,
                                         surface);
                sum += s->weights[0][row][point] * across;
            }
            memcpy(found[point], &sum, sizeof sum);
        }
        UNROLLED
        for (int32_t channel = 0; channel < ITL_MIN(count - first, GROUP); channel++)
            for (int32_t point = 0; point < points; point++)
                values[first + channel][point] = found[point][channel];
    }
}

/* The angle of (x, y) for y >= 0, in pixels: 0 along +x, and ITL_SIDE - 1 along -x. */
INLINE vec angle_in_pixels(vec y, vec x)
{
    const vec wide = vabs(x), t = vmin(wide, y) / vmax(vmax(wide, y), splat(1e-20f)), u = t * t;
    vec angle =
        t *
        (0.99999611f +
         u * (-0.33317369f +
              u * (0.19807821f +
                   u * (-0.13233361f + u * (0.07962400f + u * (-0.03360449f + u * 0.00681188f))))));
    angle = choose(y > wide, (float)(ITL_PI / 2) - angle, angle);
    return choose(x < 0, (float)ITL_PI - angle, angle) * (float)((ITL_SIDE - 1) / ITL_PI);
}

INLINE void set_regions(itl_batch *batch, int32_t point, ivec colder, ivec hotter, ivec gas)
{
    const ivec region =
        (gas & ISITL_GAS) | (colder & ISITL_COLDER) | (hotter & ~colder & ISITL_HOTTER);
    memcpy(batch->region + point, &region, sizeof region);
}

typedef float per_point[ITL_BATCH];

INLINE int32_t in_whole_vectors(const itl_batch *batch)
{
    return (int32_t)itl_round_up(itl_batch_count(batch), LANES);
}

/* Each step below is a short loop over the batch, because one long loop would wait on its own chain
 * of divisions. */
#define EACH_VECTOR(i) for (int32_t i = 0; (i) < points; (i) += LANES)

/* A monotone cubic through each point's (log radius, knot). Interval k lies inside level k. */
typedef struct {
    ITL_BATCH_ALIGNED per_point widths[ISITL_MAX_LEVELS], secants[ISITL_MAX_LEVELS],
        slopes[ISITL_MAX_LEVELS];
} curves;

/* Each slope is that of the parabola through three knots, limited as Fritsch and
 * Carlson require. */
OUTLINE void fit_curves(const itl_surfaces *surfaces, per_point *values, int32_t points, curves *c)
{
    const int32_t last = surfaces->reached - 1;
    UNROLLED
    for (int32_t k = 0; k < last; k++) {
        const float gain = surfaces->gains[k + 1],
                    drop = surfaces->knots[k] - surfaces->knots[k + 1];
        if (surfaces->log_thicknesses)
            EACH_VECTOR (i)
                store(c->widths[k] + i, drop / 2 * vexp(vclamp(load(values[k + 1] + i), -9, 9)));
        else
            EACH_VECTOR (i)
                store(c->widths[k] + i, -vlog(vclamp(load(values[k + 1] + i) * gain,
                                                     ITL_LEAST_RATIO, ITL_GREATEST_RATIO)));
        EACH_VECTOR (i)
            store(c->secants[k] + i, drop / load(c->widths[k] + i));
    }
    UNROLLED
    for (int32_t k = 1; k < last; k++)
        EACH_VECTOR (i) {
            const vec outer = load(c->secants[k - 1] + i), inner = load(c->secants[k] + i);
            const vec before = load(c->widths[k - 1] + i), after = load(c->widths[k] + i);
            store(c->slopes[k] + i, vmin((outer * after + inner * before) / (before + after),
                                         3 * vmin(outer, inner)));
        }
    for (int32_t end = 0; end < 2; end++)
        EACH_VECTOR (i) {
            const vec secant = load(c->secants[end ? last - 1 : 0] + i);
            const vec next = last > 1 ? load(c->slopes[end ? last - 1 : 1] + i) : secant;
            store(c->slopes[end ? last : 0] + i, vmax(2 * secant - next, secant / 4));
        }
}

/* Turns each point's distance inside the coldest level, in log radius, into its knot, continuing
 * straight beyond both ends. `beyond` receives its distance inside the hottest level. */
OUTLINE void follow_curves(const itl_surfaces *surfaces, const curves *c, int32_t points,
                           float *place, float *beyond)
{
    const int32_t last = surfaces->reached - 1;
    EACH_VECTOR (i) {
        vec inward = load(place + i), rest = inward - load(c->widths[0] + i);
        vec width = load(c->widths[0] + i), secant = load(c->secants[0] + i),
            value = splat(surfaces->knots[0]);
        vec outer = load(c->slopes[0] + i), inner = load(c->slopes[1] + i);
        UNROLLED
        for (int32_t k = 1; k < last; k++) {
            const ivec inside = rest > 0;
            inward = choose(inside, rest, inward);
            width = choose(inside, load(c->widths[k] + i), width);
            secant = choose(inside, load(c->secants[k] + i), secant);
            value = choose(inside, splat(surfaces->knots[k]), value);
            outer = choose(inside, inner, outer);
            inner = choose(inside, load(c->slopes[k + 1] + i), inner);
            rest -= load(c->widths[k] + i);
        }
        const vec t = vclamp(inward / width, 0, 1),
                  bend = (outer - secant) * (1 - t) - (inner - secant) * t;
        store(place + i, value - width * t * (secant + (1 - t) * bend) -
                             (inward - width * t) * choose(inward < 0, outer, inner));
        store(beyond + i, rest);
    }
}

/* The height of the free surface over each point, given its scaled x and y. */
OUTLINE void find_heights(const itl_surfaces *surfaces, per_point *scaled, int32_t points,
                          float *heights)
{
    const itl_ray_basis *basis = &surfaces->basis;
    const float top = (float)basis->centre[2], deep = (float)basis->semi_axes[2];
    const float front = (float)(basis->front - basis->centre[0]) / (float)surfaces->warp.nose;
    const float middle = (ITL_SIDE - 1) / 2.0f;
    stencils s;
    s.pixel[0] = 0; /* an empty batch sets none */
    EACH_VECTOR (i)
        set_stencil(&s, i, (front - load(scaled[0] + i)) * middle,
                    (load(scaled[1] + i) + 1) * middle);
    look_up(&s, points, surfaces, true, 1, (per_point *)heights);
    EACH_VECTOR (i) {
        const vec height = top - deep * vmax(load(heights + i), splat(0));
        /* A flat plate must stay flat, or noise would make gas of points on its surface. */
        store(heights + i, choose(vabs(height) < 0.005f * deep, splat(0), height));
    }
}

/* Most of a host's mesh is far from the pool. A batch that is wholly outside the coldest level's
 * box, enlarged by a third, needs no lookup. Returns whether it was. */
OUTLINE bool answer_far_batch(const itl_surfaces *surfaces, itl_batch *batch, int32_t points,
                              float top)
{
    const itl_ray_basis *basis = &surfaces->basis;
    const float middle[3] = {(float)(basis->front - basis->semi_axes[0]), (float)basis->centre[1],
                             (float)basis->centre[2]};
    vec near = {0};
    EACH_VECTOR (i) {
        ivec inside = load(batch->at[2] + i) > 0;
        inside &= -surfaces->imaging->has_surface; /* where there may be metal or gas */
        ivec in_box = ~ZEROS(ivec);
        for (int axis = 0; axis < 3; axis++)
            in_box &= vabs(load(batch->at[axis] + i) - middle[axis]) <
                      (axis == 1 ? 2.0f : 1.33f) * (float)basis->semi_axes[axis];
        near += choose(inside | in_box, splat(1), splat(0));
    }
    if (vsum(near) > 0)
        return false;
    EACH_VECTOR (i) {
        store(batch->temperature + i, splat(0));
        set_regions(batch, i, ~ZEROS(ivec), ZEROS(ivec), load(batch->at[2] + i) > top);
    }
    return true;
}

OUTLINE void scale_points(const itl_surfaces *surfaces, const itl_batch *batch, int32_t points,
                          per_point *scaled)
{
    const itl_ray_basis *basis = &surfaces->basis;
    for (int axis = 0; axis < 3; axis++) {
        const float centre = (float)basis->centre[axis],
                    inverse = 1 / (float)(axis ? basis->semi_axes[axis] : surfaces->warp.nose);
        EACH_VECTOR (i)
            store(scaled[axis] + i,
                  vclamp((load(batch->at[axis] + i) - centre) * inverse, -1e6f, 1e6f));
    }
    const float bend = (float)surfaces->warp.bend;
    if (bend > 0)
        EACH_VECTOR (i) {
            const vec x = load(scaled[0] + i);
            store(scaled[0] + i, x / (0.5f + vsqrt(0.25f - bend * vmin(x, splat(0)))));
        }
}

OUTLINE void aim(per_point *scaled, int32_t points, stencils *s, float *log_radii)
{
    ITL_BATCH_ALIGNED per_point off_axis, rows, columns;
    EACH_VECTOR (i) {
        const vec x = load(scaled[0] + i), y = load(scaled[1] + i), z = load(scaled[2] + i);
        store(off_axis + i, vsqrt(y * y + z * z));
        store(log_radii + i, vlog(vmax(x * x + y * y + z * z, splat(1e-12f))) / 2);
    }
    EACH_VECTOR (i) {
        store(rows + i, angle_in_pixels(load(off_axis + i), load(scaled[0] + i)));
        store(columns + i, angle_in_pixels(vabs(load(scaled[2] + i)), load(scaled[1] + i)));
    }
    EACH_VECTOR (i)
        set_stencil(s, i, load(rows + i), load(columns + i));
}

/* The logarithm of the far field's rise over its strength, at a place whose x and y are measured
 * from the ray basis's centre. The source stands near the pool's front, and has a core that keeps
 * it finite. The wake of a deep source spreads only sideways at first, and so cools more slowly. */
INLINE vec log_far_field(const itl_surfaces *surfaces, vec x, vec y, vec z)
{
    const itl_far_field *far = &surfaces->far;
    const float reach = (float)(surfaces->basis.front - surfaces->basis.centre[0]);
    const vec below = vmin(z + far->depth, splat(0));
    const vec across = y * y + below * below + 0.16f * reach * reach;
    x -= 0.7f * reach;
    const vec distance = vsqrt(x * x + across) + 1e-9f;
    const vec ahead = choose(x < 0, across / (distance + vabs(x)), x + distance);
    return -far->decay * ahead -
           vlog(distance * (distance + 0.64f * far->decay * far->depth * far->depth)) / 2;
}

/* Outside the coldest level the rise is the far field's, times a factor. On that level the factor
 * makes the two agree, and along each ray it fades to 1. `inward` is negative there. */
OUTLINE void join_far_field(const itl_surfaces *surfaces, per_point *scaled, const float *inward,
                            int32_t points, itl_batch *batch)
{
    const itl_ray_basis *basis = &surfaces->basis;
    const itl_far_field *far = &surfaces->far;
    const float rise =
        (float)ITL_MIN(surfaces->imaging->levels[0], basis->peak) - far->preheat + 1e-6f;
    const vec log_rise = vlog(splat(rise));
    EACH_VECTOR (i) {
        const vec share = vexp(vmin(load(inward + i), splat(0))),
                  along = share * load(scaled[0] + i);
        const vec on_level = log_far_field(
            surfaces,
            (float)surfaces->warp.nose * along *
                (1 - (float)surfaces->warp.bend * vmin(along, splat(0))),
            share * load(scaled[1] + i) * (float)basis->semi_axes[1],
            share * load(scaled[2] + i) * (float)basis->semi_axes[2] + (float)basis->centre[2]);
        const vec here = log_far_field(
            surfaces, vclamp(load(batch->at[0] + i) - (float)basis->centre[0], -1e3f, 1e3f),
            vclamp(load(batch->at[1] + i) - (float)basis->centre[1], -1e3f, 1e3f),
            vclamp(load(batch->at[2] + i), -1e3f, 1e3f));
        const vec joined = here + share * (log_rise - on_level) + (1 - share) * far->log_strength;
        store(batch->temperature + i,
              choose((load(inward + i) < 0) | -!surfaces->reached,
                     far->preheat + vexp(vmax(vmin(joined, log_rise), splat(-80))),
                     load(batch->temperature + i)));
    }
}

OUTLINE void query_rays(const itl_surfaces *surfaces, itl_batch *batch)
{
    const itl_imaging *imaging = surfaces->imaging;
    const int32_t points = in_whole_vectors(batch);
    const float rounding = 1e-4f * (float)surfaces->basis.semi_axes[2],
                top = (float)surfaces->basis.centre[2];
    if (!surfaces->whole && answer_far_batch(surfaces, batch, points, top + rounding))
        return;
    ITL_BATCH_ALIGNED per_point scaled[3], inward, beyond, heights, values[ISITL_MAX_LEVELS];
    float *knots = batch->temperature;
    stencils s;
    s.pixel[0] = 0; /* an empty batch sets none */
    scale_points(surfaces, batch, points, scaled);
    aim(scaled, points, &s, inward);
    look_up(&s, points, surfaces, false, ITL_MAX(surfaces->reached, 1), values);
    EACH_VECTOR (i) {
        const vec distance = load(values[0] + i) - load(inward + i);
        store(inward + i, distance);
        store(beyond + i, distance);
        /* With one level there is no curve, and the spot is taken for a Gaussian. */
        store(knots + i, surfaces->reached > 1 ? distance : surfaces->knots[0] - 2 * distance);
        store(heights + i, splat(top));
    }
    if (surfaces->reached > 1) {
        curves c;
        fit_curves(surfaces, values, points, &c);
        follow_curves(surfaces, &c, points, knots, beyond);
    }
    if (imaging->has_surface)
        find_heights(surfaces, scaled, points, heights);
    EACH_VECTOR (i)
        store(knots + i, -vexp(load(knots + i)));
    EACH_VECTOR (i) {
        store(batch->temperature + i, (float)surfaces->basis.peak * vexp(load(knots + i)));
        set_regions(batch, i, (load(inward + i) < 0) | -!surfaces->reached,
                    (load(beyond + i) > 0) & -(surfaces->reached == imaging->level_count),
                    load(batch->at[2] + i) > load(heights + i) + rounding);
    }
    if (surfaces->whole)
        join_far_field(surfaces, scaled, inward, points, batch);
}

/* Linear between adjacent surfaces in (depth^2 - z^2), which is as smooth at a rim as under it. */
OUTLINE void query_depths(const itl_surfaces *surfaces, itl_batch *batch)
{
    const itl_imaging *imaging = surfaces->imaging;
    const int32_t points = in_whole_vectors(batch), count = imaging->level_count;
    const float deep = (float)surfaces->basis.semi_axes[2], least = 1e-5f * deep * deep;
    ITL_BATCH_ALIGNED float beyond[ITL_BATCH], values[ISITL_MAX_LEVELS][ITL_BATCH];
    stencils s;
    s.pixel[0] = 0; /* an empty batch sets none */
    EACH_VECTOR (i) {
        vec place[2], outside = {0};
        for (int axis = 0; axis < 2; axis++) {
            const itl_window *window = &imaging->window;
            place[axis] = (load(batch->at[axis] + i) - (float)window->low[axis]) *
                              (float)((double)ITL_SIDE / (window->high[axis] - window->low[axis])) -
                          0.5f;
            outside += vabs(place[axis] - vclamp(place[axis], 0, ITL_SIDE - 1));
        }
        set_stencil(&s, i, place[0], place[1]);
        store(beyond + i, vmin(outside, splat(1e6f)) * deep * deep);
    }
    look_up(&s, points, surfaces, false, count, values);

    EACH_VECTOR (i) {
        const vec z = vclamp(load(batch->at[2] + i), -1, 1), offset = z * z + load(beyond + i);
        const vec outermost = load(values[0] + i) - offset;
        vec outer = outermost;
        vec temperature = (float)imaging->levels[0] * (1 + outer / (deep * deep));
        for (int32_t k = 1; k < count; k++) {
            const vec gap = vmax(outer - (load(values[k] + i) - offset), splat(least));
            const float step = (float)(imaging->levels[k] - imaging->levels[k - 1]);
            temperature = choose((outer >= 0) | -(k == 1),
                                 (float)imaging->levels[k - 1] + step * outer / gap, temperature);
            outer -= gap;
        }
        store(batch->temperature + i, temperature);
        set_regions(batch, i, (outermost < 0), (outer > 0), z > 1e-4f * deep);
    }
}

#endif
