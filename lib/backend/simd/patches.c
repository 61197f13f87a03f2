/* Moving pixels between images and windows: unfolding, folding and pooling. */
#include "backend/simd/kernels.h"

INLINE void zero_floats(float *target, size_t count)
{
    if (count)
        memset(target, 0, count * sizeof(float));
}

INLINE size_t pixel_at(const isitl_window *window, int32_t image, int32_t y, int32_t x)
{
    return (((size_t)image * window->height + y) * window->width + x) * window->channels;
}

void VARIANT(itl_unfold)(const isitl_window *shared, const float *images, float *patches)
{
    const isitl_window window = *shared;
    const size_t channels = window.channels, patch_row = window.kernel * channels;
    for (int32_t line = 0; line < window.batch * window.rows; line++) {
        const itl_span down = itl_window_span(&window, line % window.rows, window.height);
        for (int32_t column = 0; column < window.columns; column++) {
            const itl_span across = itl_window_span(&window, column, window.width);
            const size_t inside = (across.last - across.first) * channels;
            for (int32_t ky = 0; ky < window.kernel; ky++, patches += patch_row) {
                const bool on_image = ky >= down.first && ky < down.last;
                if (!on_image || inside < patch_row)
                    zero_floats(patches, patch_row);
                if (on_image)
                    copy_floats(patches + across.first * channels,
                                images + pixel_at(&window, line / window.rows, down.origin + ky,
                                                  across.origin + across.first),
                                inside);
            }
        }
    }
}

/* Windows that tile the image: each pixel has one source, so folding only moves it. */
INLINE void move_row(const isitl_window *window, const float *patches, int32_t y,
                     const isitl_epilogue *epilogue, float *row)
{
    const size_t channels = window->channels, piece = window->kernel * channels;
    const float *source =
        patches +
        ((size_t)(y / window->kernel) * window->columns * window->kernel + y % window->kernel) *
            piece;
    for (int32_t column = 0; column < window->columns; column++) {
        const float *from = source + (size_t)column * window->kernel * piece;
        float *to = row + column * piece;
        if (!epilogue->bias)
            copy_floats(to, from, piece);
        else
            for (size_t pixel = 0; pixel < piece; pixel += channels)
                for (size_t c = 0; c < channels; c += LANES)
                    store(to + pixel + c, load(from + pixel + c) + load(epilogue->bias + c));
    }
}

/* Adds every window's share of image row `y` to `row`. */
static void gather_row(const isitl_window *window, const float *patches, int32_t y, float *row)
{
    const size_t channels = window->channels, patch_row = window->kernel * channels;
    for (int32_t ky = (y + window->padding) % window->stride; ky < window->kernel;
         ky += window->stride) {
        const int32_t line = (y + window->padding - ky) / window->stride;
        if (line < 0 || line >= window->rows)
            continue;
        for (int32_t column = 0; column < window->columns; column++) {
            const itl_span across = itl_window_span(window, column, window->width);
            const float *source =
                patches +
                (((size_t)line * window->columns + column) * window->kernel + ky) * patch_row;
            float *target = row + (across.origin + across.first) * channels;
            VARIANT(itl_add)
            ((across.last - across.first) * channels, target, source + across.first * channels,
             target);
        }
    }
}

void VARIANT(itl_fold)(const isitl_window *shared, const float *patches,
                       const isitl_epilogue *epilogue, float *images)
{
    const isitl_window window = *shared;
    const size_t row_size = (size_t)window.width * window.channels;
    const size_t image_patches =
        (size_t)window.rows * window.columns * window.kernel * window.kernel * window.channels;
    const bool accumulate = epilogue->addend == images;
    const bool tiled = !accumulate && window.kernel == window.stride && window.padding == 0 &&
                       window.height == window.rows * window.kernel &&
                       window.width == window.columns * window.kernel;
    /* The bias is added on the move if it is whole vectors, and otherwise afterwards. */
    isitl_epilogue early = {0}, late = *epilogue;
    if (tiled && window.channels % LANES == 0) {
        early.bias = late.bias;
        late.bias = NULL;
    }
    if (accumulate)
        late.addend = NULL;

    for (int32_t line = 0; line < window.batch * window.height; line++) {
        const float *source = patches + (size_t)(line / window.height) * image_patches;
        float *row = images + line * row_size;
        if (tiled) {
            move_row(&window, source, line % window.height, &early, row);
        } else {
            zero_floats(row, accumulate ? 0 : row_size);
            gather_row(&window, source, line % window.height, row);
        }
        VARIANT(itl_finish_rows)
        (&late, row, window.width, window.channels, line * row_size, images);
    }
}

/* The largest value in the window whose corner is `input`, for `some` channels. */
INLINE vec largest(const isitl_window *window, const int kernel, const float *input, size_t some)
{
    vec best = load_some(input, some);
    for (int32_t ky = 0; ky < kernel; ky++)
        for (int32_t kx = ky == 0; kx < kernel; kx++)
            best = vmax(best, load_some(input + pixel_at(window, 0, ky, kx), some));
    return best;
}

INLINE void route_gradient(const isitl_window *window, const int kernel, const float *input,
                           vec gradient, size_t some, float *target)
{
    const vec best = largest(window, kernel, input, some);
    for (int32_t ky = 0; ky < kernel; ky++)
        for (int32_t kx = 0; kx < kernel; kx++) {
            const size_t tap = pixel_at(window, 0, ky, kx);
            const ivec wins = load_some(input + tap, some) == best;
            store_some(target + tap, choose(wins, gradient, splat(0)), some);
            gradient = choose(wins, splat(0), gradient);
        }
}

/* Pools into `target`, or with `gradient` routes that into `target`. */
INLINE void pool(const isitl_window window, const int kernel, const float *input,
                 const float *gradient, float *target)
{
    const size_t channels = window.channels;
    size_t position = 0;
    for (int32_t line = 0; line < window.batch * window.rows; line++)
        for (int32_t column = 0; column < window.columns; column++, position += channels) {
            const size_t corner =
                pixel_at(&window, line / window.rows, line % window.rows * kernel, column * kernel);
            for (size_t c = 0; c < channels; c += LANES) {
                const size_t some = channels - c;
                if (gradient)
                    route_gradient(&window, kernel, input + corner + c,
                                   load_some(gradient + position + c, some), some,
                                   target + corner + c);
                else
                    store_some(target + position + c,
                               largest(&window, kernel, input + corner + c, some), some);
            }
        }
}

void VARIANT(itl_max_pool)(const isitl_window *window, const float *input, float *output)
{
    if (window->kernel == 2)
        pool(*window, 2, input, NULL, output);
    else
        pool(*window, window->kernel, input, NULL, output);
}

void VARIANT(itl_max_pool_gradient)(const isitl_window *window, const float *input,
                                    const float *output_gradient, float *input_gradient)
{
    if (window->height % window->kernel || window->width % window->kernel)
        zero_floats(input_gradient, itl_window_pixels(window) * window->channels);
    if (window->kernel == 2)
        pool(*window, 2, input, output_gradient, input_gradient);
    else
        pool(*window, window->kernel, input, output_gradient, input_gradient);
}
