/* Max pooling, and the gradients that come back through it. */
#include "runtime/backend/simd/kernels.h"

enum {
    NARROW_PATCH = 64, /* floats */
    NARROW_TAPS = 9    /* of the pooling */
};

INLINE void pool_vector(const isitl_window *window, const int kernel, const float *input,
                        size_t some, float *output, int32_t *argmax)
{
    vec best = load_some(input, some);
    ivec largest_at = {0};
    for (int32_t ky = 0; ky < kernel; ky++)
        for (int32_t kx = ky == 0; kx < kernel; kx++) {
            const vec value = load_some(input + itl_pixel_at(window, 0, ky, kx), some);
            const ivec wins = value > best;
            largest_at = (wins & (ky * kernel + kx)) | (~wins & largest_at);
            best = vmax(best, value);
        }
    store_some(output, best, some);
    if (argmax)
        store_some((float *)(void *)argmax, (vec)largest_at, some);
}

INLINE void route_vector(const isitl_window *window, const int kernel, const float *gradient,
                         const int32_t *argmax, size_t some, float *target)
{
    const vec value = load_some(gradient, some);
    const ivec largest_at = (ivec)load_some((const float *)(const void *)argmax, some);
    for (int32_t ky = 0; ky < kernel; ky++)
        for (int32_t kx = 0; kx < kernel; kx++)
            store_some(target + itl_pixel_at(window, 0, ky, kx),
                       choose(largest_at == ky * kernel + kx, value, splat(0)), some);
}

/* Runs `body` on each vector of each window: at `corner` in the image, and `at` in the result. */
#define EACH_WINDOW(window, kernel, body)                                                          \
    do {                                                                                           \
        size_t position = 0;                                                                       \
        for (int32_t line = 0; line < (window).batch * (window).rows; line++) {                    \
            size_t start =                                                                         \
                itl_pixel_at(&(window), line / (window).rows, line % (window).rows * (kernel), 0); \
            for (int32_t column = 0; column < (window).columns; column++) {                        \
                EACH_PIECE((size_t)(window).channels, {                                            \
                    const size_t corner = start + i;                                               \
                    const size_t at = position + i;                                                \
                    body;                                                                          \
                });                                                                                \
                start += (size_t)(kernel) * (window).channels;                                     \
                position += (window).channels;                                                     \
            }                                                                                      \
        }                                                                                          \
    } while (0)

INLINE void pool(const isitl_window window, const int kernel, const float *input, float *output,
                 int32_t *argmax)
{
    if (argmax)
        EACH_WINDOW(window, kernel,
                    pool_vector(&window, kernel, input + corner, some, output + at, argmax + at));
    else
        EACH_WINDOW(window, kernel,
                    pool_vector(&window, kernel, input + corner, some, output + at, NULL));
}

void VARIANT(itl_max_pool)(const isitl_window *window, const float *input, float *output,
                           int32_t *argmax)
{
    if (window->kernel == 2)
        pool(*window, 2, input, output, argmax);
    else if (window->kernel == 3)
        pool(*window, 3, input, output, argmax);
    else
        pool(*window, window->kernel, input, output, argmax);
}

INLINE void route(const isitl_window window, const int kernel, const int32_t *argmax,
                  const float *gradient, float *target)
{
    EACH_WINDOW(window, kernel,
                route_vector(&window, kernel, gradient + at, argmax + at, some, target + corner));
}

void VARIANT(itl_max_pool_gradient)(const isitl_window *window, const int32_t *argmax,
                                    const float *output_gradient, float *input_gradient)
{
    if (window->height % window->kernel || window->width % window->kernel)
        memset(input_gradient, 0, itl_window_pixels(window) * window->channels * sizeof(float));
    if (window->kernel == 2)
        route(*window, 2, argmax, output_gradient, input_gradient);
    else
        route(*window, window->kernel, argmax, output_gradient, input_gradient);
}

/* The part of a convolution's window that lies on the image, as runs of floats. */
typedef struct {
    size_t in_image, in_patch, length;
    int32_t count;
} runs;

INLINE runs runs_under(const isitl_pooled_gradient *g, int32_t image, int32_t position, int32_t tap)
{
    const isitl_window *w = &g->window;
    const int32_t side = g->pooling.kernel, columns = g->pooling.columns;
    const itl_span down = itl_window_span(w, position / columns * side + tap / side, w->height);
    const itl_span across = itl_window_span(w, position % columns * side + tap % side, w->width);
    return (runs){itl_pixel_at(w, image, down.origin + down.first, across.origin + across.first),
                  (size_t)(down.first * w->kernel + across.first) * w->channels,
                  (size_t)(across.last - across.first) * w->channels, down.last - down.first};
}

INLINE void add_scaled(size_t count, float factor, const float *values, float *sums)
{
    EACH_PIECE(count,
               store_some(sums + i,
                          load_some(sums + i, some) + factor * load_some(values + i, some), some));
}

/* Each output's weights, and their gradient, as a row of its own. */
typedef struct {
    float *weights, *sums;
    size_t patch, stride;
} by_output;

/* Wide patches are worth a test for a gradient of zero, as most are behind a rectifier. */
static void wide_image(const isitl_pooled_gradient *g, const by_output *rows, int32_t image)
{
    const size_t outputs = g->pooling.channels, piece = rows->patch / g->window.kernel;
    const size_t line = itl_pixel_at(&g->window, 0, 1, 0);
    const int32_t positions = g->pooling.rows * g->pooling.columns;
    for (size_t output = 0; output < outputs; output++)
        for (int32_t position = 0; position < positions; position++) {
            const size_t at = ((size_t)image * positions + position) * outputs + output;
            const float factor = g->gradient[at];
            if (factor == 0)
                continue;
            const runs under = runs_under(g, image, position, g->winners[at]);
            for (int32_t run = 0; run < under.count; run++) {
                const size_t pixel = under.in_image + run * line;
                const size_t weight = output * rows->stride + under.in_patch + run * piece;
                if (g->weight_gradient)
                    add_scaled(under.length, factor, g->input + pixel, rows->sums + weight);
                if (g->input_gradient)
                    add_scaled(under.length, factor, rows->weights + weight,
                               g->input_gradient + pixel);
            }
        }
}

/* Narrow ones are unfolded to whole vectors, once for all the outputs. */
INLINE void narrow_image(const isitl_pooled_gradient *g, const by_output *rows, int32_t image,
                         const size_t stride)
{
    const size_t outputs = g->pooling.channels, piece = rows->patch / g->window.kernel;
    const size_t line = itl_pixel_at(&g->window, 0, 1, 0);
    const int32_t positions = g->pooling.rows * g->pooling.columns;
    _Alignas(64) float patches[NARROW_TAPS * NARROW_PATCH];
    for (int32_t position = 0; position < positions; position++) {
        for (int32_t tap = 0; tap < g->pooling.kernel * g->pooling.kernel; tap++) {
            const runs under = runs_under(g, image, position, tap);
            memset(patches + tap * stride, 0, stride * sizeof(float));
            for (int32_t run = 0; run < under.count; run++)
                copy_floats(patches + tap * stride + under.in_patch + run * piece,
                            g->input + under.in_image + run * line, under.length);
        }
        const size_t at = ((size_t)image * positions + position) * outputs;
        const float *gradient = g->gradient + at;
        const int32_t *argmax = g->winners + at;
        float *sums = rows->sums;
        for (size_t output = 0; output < outputs; output++, sums += stride)
            add_scaled(stride, gradient[output], patches + argmax[output] * stride, sums);
    }
}

void VARIANT(itl_pooled_gradient)(const isitl_pooled_gradient *gradient)
{
    const isitl_pooled_gradient g = *gradient;
    const size_t outputs = g.pooling.channels;
    const size_t patch = (size_t)g.window.kernel * g.window.kernel * g.window.channels;
    const size_t stride = itl_round_up(patch, ISITL_PATCH_MULTIPLE);
    const by_output rows = {g.scratch, g.scratch + outputs * stride, patch, stride};
    const bool narrow = !g.input_gradient && patch <= NARROW_PATCH &&
                        g.pooling.kernel * g.pooling.kernel <= NARROW_TAPS;
    memset(rows.sums, 0, outputs * stride * sizeof(float));
    if (g.input_gradient) {
        memset(g.input_gradient, 0,
               itl_window_pixels(&g.window) * g.window.channels * sizeof(float));
        VARIANT(itl_transpose)(patch, outputs, g.weights, outputs, rows.weights, stride);
    }
    for (int32_t image = 0; image < g.window.batch; image++)
        if (!narrow)
            wide_image(&g, &rows, image);
        else if (stride == 32) /* 5x5 on one channel */
            narrow_image(&g, &rows, image, 32);
        else
            narrow_image(&g, &rows, image, stride);
    if (!g.weight_gradient)
        return;
    VARIANT(itl_transpose)(outputs, patch, rows.sums, stride, g.scratch, outputs);
    VARIANT(itl_add)(patch * outputs, g.weight_gradient, g.scratch, g.weight_gradient);
}
