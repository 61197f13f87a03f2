/* The point query. Angles and the temperature curve take a vector of points at a time; the bicubic
 * lookup takes one point at a time, with the channels across the vector. */
#include "backend/simd/vector.h"
#include "pool/surfaces.h"

enum {
    GROUP = LANES < 8 ? LANES : 8 /* channels looked up together */
};

typedef float group __attribute__((vector_size(4 * GROUP)));

/* Where each point of a batch reads an image: its first pixel, and Lagrange weights for four rows
 * and four columns. At the edges the stencil shifts inward and keeps its order of accuracy. */
typedef struct {
    _Alignas(64) float weights[2][4][ITL_BATCH];
    int32_t pixel[ITL_BATCH];
} stencils;

INLINE void set_stencil(stencils *s, int32_t point, vec row, vec column)
{
    ivec pixel = {0};
    UNROLL
    for (int axis = 0; axis < 2; axis++) {
        const vec place = vclamp(axis ? column : row, 0, ITL_SIDE - 1);
        const ivec first = __builtin_convertvector(vclamp(place - 1, 0, ITL_SIDE - 4), ivec);
        const vec t = place - __builtin_convertvector(first, vec);
        const vec early = t * (t - 1), late = (t - 2) * (t - 3);
        store(s->weights[axis][0] + point, (1 - t) * late * (1.0f / 6));
        store(s->weights[axis][1] + point, t * late * 0.5f);
        store(s->weights[axis][2] + point, early * (3 - t) * 0.5f);
        store(s->weights[axis][3] + point, early * (t - 2) * (1.0f / 6));
        pixel = pixel * ITL_SIDE + first;
    }
    memcpy(s->pixel + point, &pixel, sizeof pixel);
}

/* values[channel][point], for `count` channels from the start of `image`. */
static void look_up(const stencils *s, int32_t points, const float *image, size_t channels,
                    int32_t count, float values[][ITL_BATCH])
{
    for (int32_t first = 0; first < count; first += GROUP) {
        _Alignas(64) float found[ITL_BATCH][GROUP];
        for (int32_t point = 0; point < points; point++) {
            const float *corner = image + s->pixel[point] * channels + first;
            group sum = {0};
            UNROLL
            for (size_t row = 0; row < 4; row++) {
                group across = {0};
                UNROLL
                for (size_t column = 0; column < 4; column++) {
                    group pixel;
                    memcpy(&pixel, corner + (row * ITL_SIDE + column) * channels, sizeof pixel);
                    across += s->weights[1][column][point] * pixel;
                }
                sum += s->weights[0][row][point] * across;
            }
            memcpy(found[point], &sum, sizeof sum);
        }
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

/* The two knots around a point, and the curve's slope at each. */
typedef struct {
    vec outer, width, value, secant, outer_slope, inner_slope;
} interval;

/* A monotone cubic through (log radius, knot), continued straight beyond both ends. Each slope is
 * that of the parabola through three knots, limited as Fritsch and Carlson require. */
INLINE vec curve(const itl_surfaces *surfaces, float values[][ITL_BATCH], int32_t point,
                 vec log_radius, vec *innermost)
{
    const int32_t last = surfaces->reached - 1;
    vec at = *innermost = load(values[0] + point);
    if (last < 1)
        return surfaces->knots[0] + 2 * (log_radius - at);

    vec widths[ISITL_MAX_LEVELS], secants[ISITL_MAX_LEVELS], slopes[ISITL_MAX_LEVELS];
    for (int32_t k = 0; k < last; k++) {
        widths[k] = -vlog(vclamp(load(values[k + 1] + point) * surfaces->gains[k + 1],
                                 ITL_LEAST_RATIO, ITL_GREATEST_RATIO));
        slopes[k] = secants[k] = (surfaces->knots[k] - surfaces->knots[k + 1]) / widths[k];
        if (k)
            slopes[k] = vmin((secants[k - 1] * widths[k] + secants[k] * widths[k - 1]) /
                                 (widths[k - 1] + widths[k]),
                             3 * vmin(secants[k - 1], secants[k]));
    }
    slopes[last] = secants[last - 1];
    if (last > 1) {
        slopes[0] = vmax(2 * secants[0] - slopes[1], secants[0] / 4);
        slopes[last] = vmax(2 * secants[last - 1] - slopes[last - 1], secants[last - 1] / 4);
    }

    interval in = {at, widths[0], splat(surfaces->knots[0]), secants[0], slopes[0], slopes[1]};
    for (int32_t k = 1; k < last; k++) {
        at -= widths[k - 1];
        const ivec inside = log_radius < at;
        in = (interval){choose(inside, at, in.outer),
                        choose(inside, widths[k], in.width),
                        choose(inside, splat(surfaces->knots[k]), in.value),
                        choose(inside, secants[k], in.secant),
                        choose(inside, slopes[k], in.outer_slope),
                        choose(inside, slopes[k + 1], in.inner_slope)};
    }
    *innermost = at - widths[last - 1];
    const vec inward = in.outer - log_radius, t = vclamp(inward / in.width, 0, 1);
    const vec bend = (in.outer_slope - in.secant) * (1 - t) - (in.inner_slope - in.secant) * t;
    return in.value - in.width * t * (in.secant + (1 - t) * bend) -
           (inward - in.width * t) * choose(inward < 0, in.outer_slope, in.inner_slope);
}

/* The height of the free surface under each point. */
static void find_heights(const itl_surfaces *surfaces, const itl_batch *batch, int32_t points,
                         float *heights)
{
    const itl_frame *frame = &surfaces->frame;
    const int32_t channels = itl_channels(surfaces->imaging);
    const float top = (float)frame->centre[2], deep = (float)frame->semi_axes[2];
    const float middle = (ITL_SIDE - 1) / 2.0f;
    stencils s;
    s.pixel[0] = 0; /* an empty batch sets none */
    for (int32_t i = 0; i < points; i += LANES)
        set_stencil(&s, i,
                    ((float)frame->front - load(batch->at[0] + i)) *
                        (middle / (float)frame->semi_axes[0]),
                    (load(batch->at[1] + i) - (float)frame->centre[1]) *
                            (middle / (float)frame->semi_axes[1]) +
                        middle);
    look_up(&s, points, surfaces->image + channels - 1, channels, 1, (float(*)[ITL_BATCH])heights);
    for (int32_t i = 0; i < points; i += LANES) {
        const vec height = top - deep * vmax(load(heights + i), splat(0));
        /* A flat plate must stay flat, or noise would make gas of points on its surface. */
        store(heights + i, choose(vabs(height) < 0.005f * deep, splat(0), height));
    }
}

static void query_rays(const itl_surfaces *surfaces, itl_batch *batch)
{
    const itl_frame *frame = &surfaces->frame;
    const int32_t points = (int32_t)itl_round_up(batch->count, LANES);
    _Alignas(64) float log_radii[ITL_BATCH], heights[ITL_BATCH],
        values[ISITL_MAX_LEVELS][ITL_BATCH];
    float centre[3], inverse[3];
    for (int axis = 0; axis < 3; axis++) {
        centre[axis] = (float)frame->centre[axis];
        inverse[axis] = (float)(1 / frame->semi_axes[axis]);
    }
    stencils s;
    s.pixel[0] = 0; /* an empty batch sets none */
    for (int32_t i = 0; i < points; i += LANES) {
        const vec x = vclamp((load(batch->at[0] + i) - centre[0]) * inverse[0], -1e6f, 1e6f);
        const vec y = vclamp((load(batch->at[1] + i) - centre[1]) * inverse[1], -1e6f, 1e6f);
        const vec z = vmin(vabs(load(batch->at[2] + i) - centre[2]) * inverse[2], splat(1e6f));
        const vec off_axis = y * y + z * z;
        store(log_radii + i, vlog(vmax(x * x + off_axis, splat(1e-12f))) / 2);
        set_stencil(&s, i, angle_in_pixels(vsqrt(off_axis), x), angle_in_pixels(z, y));
    }
    look_up(&s, points, surfaces->image, itl_channels(surfaces->imaging),
            ITL_MAX(surfaces->reached, 1), values);
    if (surfaces->imaging->has_surface)
        find_heights(surfaces, batch, points, heights);

    const bool all_reached = surfaces->reached == surfaces->imaging->level_count;
    const float rounding = 1e-4f * (float)frame->semi_axes[2];
    for (int32_t i = 0; i < points; i += LANES) {
        const vec log_radius = load(log_radii + i);
        const vec top = surfaces->imaging->has_surface ? load(heights + i) : splat(centre[2]);
        vec innermost;
        const vec knot = curve(surfaces, values, i, log_radius, &innermost);
        store(batch->temperature + i, (float)frame->peak * vexp(-vexp(knot)));
        set_regions(batch, i, (log_radius > load(values[0] + i)) | -!surfaces->reached,
                    (log_radius < innermost) & -all_reached,
                    load(batch->at[2] + i) > top + rounding);
    }
}

/* Linear between adjacent surfaces in (depth^2 - z^2), which is as smooth at a rim as under it. */
static void query_depths(const itl_surfaces *surfaces, itl_batch *batch)
{
    const itl_imaging *imaging = surfaces->imaging;
    const int32_t points = (int32_t)itl_round_up(batch->count, LANES), count = imaging->level_count;
    const float deep = (float)surfaces->frame.semi_axes[2], least = 1e-5f * deep * deep;
    _Alignas(64) float beyond[ITL_BATCH], values[ISITL_MAX_LEVELS][ITL_BATCH];
    stencils s;
    s.pixel[0] = 0; /* an empty batch sets none */
    for (int32_t i = 0; i < points; i += LANES) {
        vec place[2], outside = {0};
        for (int axis = 0; axis < 2; axis++) {
            const itl_window *window = &imaging->window;
            place[axis] = (load(batch->at[axis] + i) - (float)window->low[axis]) *
                              (float)(ITL_SIDE / (window->high[axis] - window->low[axis])) -
                          0.5f;
            outside += vabs(place[axis] - vclamp(place[axis], 0, ITL_SIDE - 1));
        }
        set_stencil(&s, i, place[0], place[1]);
        store(beyond + i, vmin(outside, splat(1e6f)) * deep * deep);
    }
    look_up(&s, points, surfaces->image, count, count, values);

    for (int32_t i = 0; i < points; i += LANES) {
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
        set_regions(batch, i, outermost<0, outer> 0, z > 1e-4f * deep);
    }
}

const itl_query_kernels VARIANT(itl_query_kernels) = {query_rays, query_depths};
